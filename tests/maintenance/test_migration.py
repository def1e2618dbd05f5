"""The migration of a space from format 2 to format 3. `edited_store` describes the fixture's data."""

import pytest
from edited_store import SPACE_NAME, describe_space, load_edited_store, load_expected_description
from helpers import get_invariant_failures, get_texts, make_user_message, run_in_threads

from graphmem import Memory
from graphmem.maintenance.migration import spaces
from graphmem.text.redaction import MASK

HIDDEN_WORDS = ["durian", "narwhal", "mohair", "quetzal"]
ITEMS_QUERY = """
MATCH (item:Item) MATCH (scope:Scope {key: item.scope})
RETURN item.kind, item.text, item.state, scope.agents, scope.people, item.operation, item.until, item.size,
  COUNT { (item)-[:TARGETS|REDACTS]->() }
"""
FORMAT_2_REMAINS_QUERY = """
MATCH (n) WHERE coalesce(n.edits, n.forgotten, n.standalone, n.migration_cursor) IS NOT NULL
  OR EXISTS { (n:Event|FactVersion)-[edge:FROM]->() WHERE edge.offsets IS NULL OR edge.essential }
RETURN n
"""


def open_memory(server):
    return Memory(home=server.home, embedding=False, extract_entities=False)


def get_data_failures(memory):
    """These tests have no vector index, because each change of the schema makes the server plan every query again."""
    return {name: detail for name, detail in get_invariant_failures(memory).items() if name != "indexes"}


def get_recalled_text(space, query, **options):
    return space.recall(query, now="2026-06-01", **options).text


def get_fact_id(space, value):
    return next(fact.id for fact in space.facts.list(state="all") if fact.value == value)


def snapshot_items(server):
    return sorted(map(repr, server.run_query(ITEMS_QUERY)))


@pytest.fixture
def old_server(empty_server):
    load_edited_store(empty_server)
    return empty_server


@pytest.fixture
def migrated_space(old_server):
    with open_memory(old_server) as memory:
        yield memory.space(SPACE_NAME)
        assert get_data_failures(memory) == {}


def test_migration_preserves_facts_events_and_messages(old_server):
    with open_memory(old_server) as memory:
        space = memory.space(SPACE_NAME)

        assert describe_space(space) == load_expected_description()

        assert memory.status().without_vectors == 2  # the replies that repeat a hidden value
        assert get_data_failures(memory) == {}
        repeated_fact = space.facts.add("Bobo", "drives", "a van", at="2026-01-01", key="van")
        assert repeated_fact.id == get_fact_id(space, "a van")
    assert old_server.run_query(FORMAT_2_REMAINS_QUERY) == []
    [(dates, pairs)] = old_server.run_query(
        "MATCH (n:Message) WHERE n.text CONTAINS 'Bergen' RETURN n.referenced_dates, n.metadata_pairs"
    )
    assert (dates, pairs) == (["2026-03-01/2026-03-02"], ['["app", "web"]'])
    assert old_server.run_query("MATCH (n:Document) RETURN n.metadata_pairs") == [(['["room", "study"]'],)]


def test_single_speaker_sessions_become_private_with_what_is_derived_from_them(migrated_space):
    space = migrated_space

    assert {session.name for session in space.sessions.list() if not session.private} == {"group", "photo"}
    for session, query, private_text in [
        ("owner", "Where did Ada move?", "Bergen"),
        ("bo", "Where does Bo work?", "Initrode"),  # a correction follows its target
        ("cy", "Does Cy keep guppies?", "guppies"),  # the fact cites an event, which cites the message
        ("cy", "secret aquarium", "secret"),
    ]:
        assert private_text in get_recalled_text(space, query, session=session)
        assert private_text not in get_recalled_text(space, query, session="group")
    assert "lighthouse" in get_recalled_text(space, "picnic", session="cy")
    assert "aquarium" in get_recalled_text(space, "What is Cy's hobby?", session="group")  # a caller stated it too

    space.add(make_user_message("Hello.", speaker="u2"), "greeting")  # its first speaker replaces the owner

    assert "Initrode" in get_recalled_text(space, "Where does Bo work?", session="greeting")
    assert "Bergen" not in get_recalled_text(space, "Where did Ada move?", session="greeting")


def test_suppressed_sources_stay_hidden_until_their_cause_is_restored(migrated_space):
    space = migrated_space
    for word in HIDDEN_WORDS:
        assert word not in get_recalled_text(space, word)
    assert "Ada: My kayak is yellow." in get_texts(space.events.list())  # it does not quote the retracted clause
    assert f"{MASK} Enjoy the weekend." in get_recalled_text(space, "Enjoy the weekend")

    space.facts.restore([get_fact_id(space, "durian"), get_fact_id(space, "quetzal")])
    space.events.restore([event.id for event in space.events.list(archived=True)])

    assert "I adore durian. My kayak is yellow." in get_recalled_text(space, "durian")
    assert "I lost a mohair glove." in get_texts(space.search("mohair"))
    assert "The combination is quetzal." in get_recalled_text(space, "quetzal")
    assert "narwhal" not in get_recalled_text(space, "narwhal")  # its fact was deleted

    space.messages.delete(["noted"])  # the reply of a tool's turn

    assert space.facts.list("Ada", "sport") == []
    assert "Started fencing." not in get_texts(space.events.list())


def test_interrupted_and_concurrent_migration_gives_the_same_result(old_server, monkeypatch):
    with open_memory(old_server) as memory:
        memory.status()
    expected_items = snapshot_items(old_server)
    load_edited_store(old_server)
    migrate_batch = spaces._migrate_batch
    batch_count = 0

    def migrate_batch_or_fail(*arguments):
        nonlocal batch_count
        listing = migrate_batch(*arguments)
        if (batch_count := batch_count + 1) == 12:
            raise RuntimeError("interrupted")
        return listing

    def open_store(_thread_index):
        with open_memory(old_server) as memory:
            return describe_space(memory.space(SPACE_NAME))

    monkeypatch.setattr(spaces, "_migrate_batch", migrate_batch_or_fail)
    monkeypatch.setattr(spaces, "_MAX_TRANSACTION_KEYS", 3)
    monkeypatch.setattr(spaces, "_MAX_LISTED_KEYS", 7)
    with pytest.raises(RuntimeError, match="interrupted"):
        open_store(0)
    assert old_server.run_query("MATCH (store:Store), (space:Space) RETURN store.format, space.format") == [(2, None)]

    descriptions = run_in_threads(2, open_store)

    assert descriptions == [load_expected_description()] * 2
    assert snapshot_items(old_server) == expected_items


def test_large_messages_are_migrated_in_separate_transactions(old_server, monkeypatch):
    old_server.run_query("MATCH (n:Message) SET n.metadata = $metadata", metadata=f'{{"photo": "{"A" * 100_000}"}}')
    page_sizes = []

    def record_page_size(transaction, keys):
        page_sizes.append(len(keys))
        message_phase.migrate_page(transaction, keys)

    session_phase, message_phase, *other_phases = spaces.PHASES
    phases = (session_phase, message_phase._replace(migrate_page=record_page_size), *other_phases)
    monkeypatch.setattr(spaces, "PHASES", phases)
    monkeypatch.setattr(spaces, "_MAX_TRANSACTION_CHARS", 250_000)

    with open_memory(old_server) as memory:
        counts = memory.space(SPACE_NAME).info().counts

    assert max(page_sizes) == 3
    assert sum(page_sizes) >= counts["message"] + counts["log"]


def test_partly_erased_space_is_skipped_and_can_be_erased(old_server):
    old_server.run_query("MATCH (space:Space) SET space.state = 'erasing'")
    old_server.run_query("MATCH (message:Message) LIMIT 5 DETACH DELETE message")

    with open_memory(old_server) as memory:
        assert memory.spaces() == []
        assert memory.space(SPACE_NAME).erase()

    assert old_server.run_query("MATCH (n) WHERE n.space IS NOT NULL OR n:Space RETURN n") == []
