"""Tenant isolation: after random writes, no tenant (one agent of one space) can read or modify another's data."""

import gzip
import random
import re
from functools import partial

import pytest
from helpers import UNRELATED_TEXTS, make_user_message

from graphmem.errors import NotFoundError

RANDOM_WRITE_COUNT = 8
SCOPE_KEYS_QUERY = "MATCH (s:Space), (c:Scope {space: s.key}) WHERE s.name STARTS WITH $name RETURN collect(c.key)"
SNAPSHOT_QUERY = """MATCH (n:Item|Fact|Document|Session) WHERE n.scope IN $scopes AND NOT n:Entity
RETURN n {.*, embedding_a: null}, COUNT { (n)--() } ORDER BY n.uid"""


def populate_tenant(space, marker, rng):
    """Write random private records that contain `marker`, and return a dict with one id of each record kind.

    Every tenant mentions the name "Mira", so that their entities could be confused.
    """
    audience = [space.agent]

    def generate_text():
        return f"Mira {marker} {rng.choice(UNRELATED_TEXTS)}"

    def add_message():
        message = make_user_message(generate_text(), name="Mira", metadata={"m": marker})
        return space.add(message, session=rng.choice(["s", marker]))[0]

    def add_event():
        return space.events.record(generate_text(), people=["Mira"], places=[f"Port {marker}"], topics=["boats"])

    def add_fact():
        predicate = rng.choice(["lives in", "likes"])
        return space.facts.set("Mira", predicate, generate_text(), pinned=True, agents=audience)

    def add_document():
        return space.documents.add(generate_text(), f"Notes {marker}", agents=audience)

    add_functions = {"message": add_message, "event": add_event, "fact": add_fact, "document": add_document}
    remove_functions = {
        "message": space.messages.delete,
        "event": space.events.archive,
        "fact": space.facts.retract,
        "document": space.documents.delete,
    }

    space.add(make_user_message(generate_text()), session=marker)
    for _ in range(RANDOM_WRITE_COUNT):
        kind = rng.choice(list(add_functions))
        record = add_functions[kind]()
        if rng.choice(["keep", "keep", "remove"]) == "remove":
            remove_functions[kind](record.id)

    ids = {kind: add_record().id for kind, add_record in add_functions.items()}
    space.entities.alias("Mira", f"Mimi {marker}", agents=audience)
    space.events.relate(add_event().id, ids["event"], "CAUSED_BY")
    space.diary()
    ids["entity"] = space.entities.find(f"Port {marker}")[0].id
    ids["session"] = marker
    return ids


def iter_read_results(space, workspace_directory):
    """Yield the result of every read operation of `space`, including the tools and the workspace files."""
    tools = space.tools()
    session_names = [session.name for session in space.sessions.list()]

    yield space.sessions.list()
    yield space.events.list()
    yield space.events.list(archived=True)
    yield space.facts.list(state="all")
    yield space.entities.list()
    yield space.entities.show("Mira")
    yield space.entities.propose_merges()
    yield space.diaries()
    yield space.graph("Mira", depth=4)
    yield space.documents.list()
    for event in space.events.list():
        yield space.events.show(event.id)
    for session_name in session_names:
        yield space.messages.list(session_name)
        yield space.history(session_name)
        yield list(space.sessions.export(session_name))
    for query in ("Mira", "Mimi", "Port", "Where did Mira live before?", "boats today"):
        yield space.recall(query, budget=4000)
        yield space.search(query, limit=None)
        yield space.entities.search(query)
        for mode in ("both", "regex"):
            yield space.documents.search(query, mode)
        for tool_name in ("memory_search", "document_search"):
            yield tools.call(tool_name, {"query": query})
    yield tools.call("fact_query")
    yield space.workspace(workspace_directory).sync()
    for path in workspace_directory.rglob("*.md"):
        yield path.read_text()


def build_cross_tenant_calls(space, tenant_ids, foreign_ids):
    """Return the API calls of `space` that take an id, each bound to one of another tenant's `foreign_ids`.

    `tenant_ids` are the ids of `space` itself, for the calls that take two.
    """
    event_id = foreign_ids["event"]
    fact_id = foreign_ids["fact"]
    document_id = foreign_ids["document"]
    entity_id = foreign_ids["entity"]
    message_id = foreign_ids["message"]
    session_name = foreign_ids["session"]
    return [
        partial(space.events.show, event_id),
        partial(space.events.archive, event_id),
        partial(space.events.restore, event_id),
        partial(space.events.delete, event_id),
        partial(space.events.edit, event_id, text="x"),
        partial(space.events.relate, tenant_ids["event"], event_id, "SAME_TOPIC"),
        partial(space.events.unrelate, event_id, tenant_ids["event"]),
        partial(space.events.record, "x", sources=[message_id]),
        partial(space.facts.history, fact_id),
        partial(space.facts.retract, fact_id),
        partial(space.facts.restore, fact_id),
        partial(space.facts.pin, fact_id),
        partial(space.facts.delete, fact_id),
        partial(space.facts.edit, fact_id, "x"),
        partial(space.facts.share, fact_id, None),
        partial(space.facts.add, "a", "b", "c", sources=[message_id]),
        partial(space.facts.add, "a", "b", "c", sources=[event_id]),
        partial(space.documents.get, document_id),
        partial(space.documents.read, document_id),
        partial(space.documents.original, document_id),
        partial(space.documents.retry, document_id),
        partial(space.documents.delete, document_id),
        partial(space.documents.update, document_id, "x"),
        partial(space.documents.share, document_id, None),
        partial(space.entities.show, entity_id),
        partial(space.entities.rename, entity_id, "x"),
        partial(space.entities.alias, entity_id, "x"),
        partial(space.entities.merge, entity_id, "Mira"),
        partial(space.entities.merge, "Mira", entity_id),
        partial(space.entities.unmerge, entity_id),
        partial(space.messages.delete, message_id),
        partial(space.messages.replace, message_id, "x"),
        partial(space.sessions.delete, session_name),
        partial(space.sessions.rewind, session_name, message_id),
        partial(space.add, make_user_message("x"), "next", continues=session_name),
        partial(space.graph, event_id),
        partial(space.graph, message_id),
    ]


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.soak) for seed in range(1, 10))])
def test_tenant_cannot_read_export_or_modify_data_of_other_tenants(memory, server, space_name, tmp_path, seed):
    rng = random.Random(seed)
    # A tenant's marker is "zq", its space letter, its agent letter and "x".
    tenants_by_marker = {
        f"zq{space_letter}{agent_letter}x": memory.space(f"{space_name}/{space_letter}", f"agent {agent_letter}")
        for space_letter in "ab"
        for agent_letter in "cd"
    }
    ids_by_marker = {marker: populate_tenant(tenant, marker, rng) for marker, tenant in tenants_by_marker.items()}

    def find_markers(text):
        return [marker for marker in tenants_by_marker if marker in text]

    # Reads return only the tenant's data.
    for marker, tenant in tenants_by_marker.items():
        read_results = list(iter_read_results(tenant, tmp_path / marker))
        assert find_markers(repr(read_results).lower()) == [marker]

    # An export has both agents of its space, and nothing of the other space.
    space = tenants_by_marker["zqacx"]
    archive_path = tmp_path / "archive"
    memory.export(archive_path, space.name)
    archive_text = gzip.decompress(archive_path.read_bytes()).decode()
    # Remove the vectors, whose base64 can contain "zqb" by chance.
    archive_text = re.sub(r'"vector":\{.*?\}', "", archive_text)
    assert "zqb" not in archive_text
    assert find_markers(archive_text) == ["zqacx", "zqadx"]

    # Calls with the ids of another agent, or of another space, fail and modify nothing.
    [(scope_keys,)] = server.run_query(SCOPE_KEYS_QUERY, name=space_name)
    snapshot = server.run_query(SNAPSHOT_QUERY, scopes=scope_keys)
    tools = space.tools()
    for foreign_marker in ("zqadx", "zqbcx"):
        foreign_ids = ids_by_marker[foreign_marker]
        for call in build_cross_tenant_calls(space, ids_by_marker["zqacx"], foreign_ids):
            with pytest.raises(NotFoundError):
                call()
        for tool_name in ("memory_get", "document_open", "event_revise", "fact_retract"):
            for foreign_id in foreign_ids.values():
                assert tools.call(tool_name, {"id": foreign_id}).startswith("Error")
    assert server.run_query(SNAPSHOT_QUERY, scopes=scope_keys) == snapshot


def test_data_of_other_tenants_does_not_change_search_ranking(memory, space_name):
    space = memory.space(space_name, "one")
    populate_tenant(space, "mine", random.Random(0))

    def get_rankings():
        rankings = {}
        for query in ("Mira's bicycle", "storm", "What did Mira say about the library?"):
            rankings[query] = [(item.id, round(item.score, 4)) for item in space.search(query, now="2030-01-01")]
        return rankings

    expected_rankings = get_rankings()
    messages = [
        make_user_message(f"Mira {text} " * (1 + index % 3), name="Mira")
        for index, text in enumerate(UNRELATED_TEXTS * 12)
    ]

    memory.space(space_name, "two").add(messages)
    memory.space(f"{space_name} next door", "one").add(messages)

    assert get_rankings() == expected_rankings
