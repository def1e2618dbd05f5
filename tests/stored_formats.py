"""Save and load the store format fixtures. Each is a dump of every node, relationship and index of a small store.

After incrementing `STORE_FORMAT` or `ARCHIVE_VERSION`, run `python tests/stored_formats.py` once to create the new
fixture. Never regenerate the fixture of an older format.
"""

import gzip
import json
import tempfile
from datetime import datetime
from pathlib import Path

import neo4j.time
from helpers import Server, make_assistant_message, make_user_message

from graphmem import Memory
from graphmem.maintenance.backup import archive
from graphmem.store.format import STORE_FORMAT

FIXTURE_DIRECTORY = Path(__file__).parent / "fixtures"


def populate_store(memory):
    """Write the sample data of the fixtures to the spaces "ada", "eve" and "ida"."""
    ada = memory.space("ada", agent="mogu")
    ada.configure(timezone="Asia/Taipei", owner="Ada", recipe={"max_events": 5})
    tool_call = {"id": "c1", "type": "function", "function": {"name": "weather", "arguments": "{}"}}
    ada.add(
        [
            make_user_message("I moved to Taipei in May.", id="m1", at="2026-06-01T09:00", metadata={"app": "web"}),
            make_assistant_message(None, tool_calls=[tool_call], at="2026-06-01T09:01"),
            {"role": "tool", "content": "sunny", "tool_call_id": "c1", "at": "2026-06-01T09:01"},
            make_user_message("It was a long trip. " * 30 + "Finally I adopted a greyhound.", at="2026-06-01T09:02"),
        ],
        "s1",
        key="first-turn",
    )
    ada.add(make_user_message("週六帶貓去打疫苗", name="Bo", speaker="u2", at="2026-06-02"), "group", agents=["kiki"])
    typhoon = ada.events.record("A typhoon hit.", at="2026-06-03", emotion="afraid", importance=0.9)
    roof_repair = ada.events.record(
        "Fixed the roof.", at="2026-06-04", people=["Bo"], objects=["ladder"], sources=["m1"]
    )
    ada.events.relate(roof_repair.id, typhoon.id, "CAUSED_BY")
    archived_event = ada.events.record("Lost a glove.", at="2026-06-05")
    ada.events.archive(archived_event.id)

    ada.configure(predicates={"drives": {"one": True, "synonyms": ["car"]}})
    ada.facts.set("Ada", "lives in", "Oslo", at="2024-01-01")
    ada.facts.set("Ada", "city", "Taipei", at="2026-05-01", sources=["m1"])
    ada.facts.add("Ada", "prefers", "short answers", pinned=True, agents=["mogu"])
    retracted_fact = ada.facts.add("Ada", "likes", "durian")
    ada.facts.retract(retracted_fact.id)
    ada.facts.add("Bobo", "car", "a van")
    ada.entities.alias("Ada", "小艾")
    ada.entities.merge("Bobo", into="Bo")
    ada.documents.add("# Tea\r\n\r\nSteep oolong briefly.\r\n\r\n## Water\r\n\r\nUse soft water.")
    ada.documents.add("Queued for later.", "Queue", wait=False)
    deleted_messages = ada.add(make_user_message("A slip.", id="gone"), "s1")
    ada.messages.delete(deleted_messages)

    ida = memory.space("ida")
    ida.configure(timezone="UTC", owner="Ida", share_derived=True)
    ida.configure_agent(tools=["memory_search", "fact_query"])
    walk_texts = [f"I walked {miles} miles along the coast path." for miles in range(12)]
    ida.add([make_user_message(text, at="2026-06-01") for text in walk_texts], "long")
    ida.history("long", window=250)
    ida.add(make_user_message("I moved to Bergen yesterday.", at="2026-06-09"), "next", continues="long")
    ida.diary("2026-06-01")

    populate_format_3_space(memory.space("eve"))


def populate_format_3_space(eve):
    eve.configure(timezone="UTC", owner="Eve", retention_days=36_500)
    [question] = eve.add(make_user_message("I live in Oslo, and I hate celery.", at="2026-06-01"), "private")
    eve.add(make_assistant_message("Got it: you live in Oslo.", at="2026-06-01"), "private", reply_to=question)
    eve.add(make_user_message("My passcode is xylophone.", at="2026-06-02", ephemeral=True), "private")
    eve.add(make_user_message("The picnic is tomorrow.", speaker="Bo", at="2026-06-01"), "lobby", private=False)
    eve.add(make_assistant_message("Welcome.", at="2026-06-01"), "greeting")
    eve.sessions.add_agents("lobby", "kiki")
    eve.add(make_user_message("Forget me.", speaker="Cy", at="2026-06-01"), "cy")
    eve.erase_speaker("Cy")

    eve.facts.retract(eve.facts.set("Eve", "lives in", "Oslo", at="2026-06-01", sources=[question]).id)
    eve.facts.edit(eve.facts.add("Eve", "allergic to", "shellfish", at="2026-01-01").id, "peanuts")
    eve.facts.end(eve.facts.add("Eve", "owns", "a scooter", at="2025-01-01").id, at="2026-01-01")
    eve.facts.set("Eve", "works at", "Acme", at="2100-01-01", until="2101-01-01")
    eve.facts.reject(eve.facts.add("Eve", "likes", "celery", sources=[question]).id)


def encode_json_value(value):
    """Return a tagged JSON object for `value`, which is a Neo4j datetime or a byte string."""
    if isinstance(value, neo4j.time.DateTime):
        return {"$time": value.iso_format()}
    return {"$bytes": value.hex()}


def decode_json_object(json_object):
    """Invert `encode_json_value`. Return an untagged `json_object` unchanged."""
    if "$time" in json_object:
        return datetime.fromisoformat(json_object["$time"])
    if "$bytes" in json_object:
        return bytes.fromhex(json_object["$bytes"])
    return json_object


def load_schema(server):
    """Return the statement that drops each constraint and index, by the statement that creates it."""
    constraint_rows = server.run_query("SHOW CONSTRAINTS YIELD * RETURN createStatement, 'DROP CONSTRAINT ' + name")
    index_rows = server.run_query(
        "SHOW INDEXES YIELD * WHERE owningConstraint IS NULL AND type <> 'LOOKUP' "
        "RETURN createStatement, 'DROP INDEX ' + name"
    )
    return dict(constraint_rows + index_rows)


def replace_schema(server, create_statements):
    """Change only what differs, because creating a whole schema takes seconds."""
    schema = load_schema(server)
    for create_statement, drop_statement in schema.items():
        if create_statement not in create_statements:
            server.run_query(drop_statement)
    for create_statement in create_statements:
        if create_statement not in schema:
            server.run_query(create_statement)


def save_fixture(server, path):
    dump = {
        "schema": [[create_statement] for create_statement in load_schema(server)],
        "nodes": server.run_query("MATCH (n) RETURN id(n), labels(n), properties(n)"),
        "relationships": server.run_query("MATCH (a)-[r]->(b) RETURN id(a), type(r), id(b), properties(r)"),
    }
    path.write_bytes(gzip.compress(json.dumps(dump, default=encode_json_value).encode(), mtime=0))


def load_fixture(server, path, *, with_schema=True):
    """Load the fixture at `path` into `server`, which must have no nodes.

    `with_schema` replaces the server's schema too. That is slow, because the server then plans every query again.
    """
    dump = json.loads(gzip.decompress(path.read_bytes()), object_hook=decode_json_object)

    if with_schema:
        replace_schema(server, [create_statement for (create_statement,) in dump["schema"]])

    node_id_pairs = server.run_query(
        "UNWIND $nodes AS row CREATE (n:$(row[1])) SET n = row[2] RETURN row[0], id(n)", nodes=dump["nodes"]
    )
    new_id_by_old_id = dict(node_id_pairs)
    relationship_rows = [
        [new_id_by_old_id[start_id], relationship_type, new_id_by_old_id[end_id], properties]
        for start_id, relationship_type, end_id, properties in dump["relationships"]
    ]
    server.run_query(
        "UNWIND $rows AS row MATCH (a WHERE id(a) = row[0]), (b WHERE id(b) = row[2]) "
        "CREATE (a)-[r:$(row[1])]->(b) SET r = row[3]",
        rows=relationship_rows,
    )
    server.run_query("CALL db.awaitIndexes()")


def create_missing_fixtures():
    archive_path = FIXTURE_DIRECTORY / f"archive-{archive.ARCHIVE_VERSION}.jsonl.gz"
    dump_path = FIXTURE_DIRECTORY / f"format-{STORE_FORMAT}.json.gz"
    with tempfile.TemporaryDirectory() as data_directory:
        server = Server(data_directory)
        try:
            with Memory(home=data_directory) as memory:
                populate_store(memory)
                if not archive_path.exists():
                    memory.export(archive_path)
            if not dump_path.exists():
                save_fixture(server, dump_path)
        finally:
            server.stop()


if __name__ == "__main__":
    create_missing_fixtures()
