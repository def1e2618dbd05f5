"""The invariant checks behind `Memory.check` and `graphmem doctor --check`."""

from helpers import get_invariant_failures
from stored_formats import populate_store

from graphmem import Memory

MATCH_MESSAGE = "MATCH (m:Message {message_id: 'm1'})"
# Each entry is the name of a check, and a query that must make that check fail.
CORRUPTIONS = [
    ("timelines in order", f"{MATCH_MESSAGE}<-[edge:PREVIOUS]-() DELETE edge"),
    ("timelines in order", f"{MATCH_MESSAGE}<-[:PREVIOUS*2]-(later) CREATE (later)-[:PREVIOUS]->(m)"),
    ("timelines in order", f"{MATCH_MESSAGE} SET m.at = datetime('2030-01-01T00:00Z')"),
    ("chunks in order", "MATCH (:Chunk)-[edge:PREVIOUS]->() DELETE edge"),
    ("current fact versions", "MATCH (f)-[:CURRENT]->()-[:SUPERSEDES]->(old) CREATE (f)-[:CURRENT]->(old)"),
    ("no orphans", "MATCH (:Alias)-[edge:ALIAS_OF]->() DELETE edge"),
    ("no orphans", "MATCH (space:Space {name: 'ida'}) SET space.key = 'lost'"),
    ("no edge between spaces", f"{MATCH_MESSAGE}, (e:Entity) WHERE e.space <> m.space CREATE (m)-[:MENTIONS]->(e)"),
    ("indexed or queued", f"{MATCH_MESSAGE} REMOVE m.embedding_a"),
    ("indexed or queued", f"{MATCH_MESSAGE} REMOVE m.terms"),
    ("counts", "MATCH (scope:Scope) SET scope.event = 99"),
]
# A restore erases the existing nodes by their space's key, so a corrupted key must be repaired first.
REPAIR_SPACE_KEY_QUERY = "MATCH (space:Space {key: 'lost'})<-[:IN]-(session) SET space.key = session.space"


def test_check_detects_each_corruption_and_a_missing_index(empty_server, run_cli, monkeypatch, tmp_path):
    archive_path = tmp_path / "archive"
    with Memory(home=empty_server.home) as memory:
        populate_store(memory)
        assert get_invariant_failures(memory) == {}
        memory.export(archive_path)

        for check_name, corrupting_query in CORRUPTIONS:
            empty_server.run_query(corrupting_query)

            assert check_name in get_invariant_failures(memory), corrupting_query

            empty_server.run_query(REPAIR_SPACE_KEY_QUERY)
            memory.restore(archive_path, replace=True)

        empty_server.run_query("DROP INDEX graphmem_alias_head")
        monkeypatch.setenv("GRAPHMEM_HOME", str(empty_server.home))

        assert "graphmem_alias_head is missing" in run_cli("doctor", "--check", status=1).stdout

        run_cli("reindex")

        run_cli("doctor", "--check", status=0)


def test_defining_predicate_synonym_updates_supersession_of_existing_facts(space, run_cypher):
    space.facts.add_many([("Ada", "drives", "a van"), ("Ada", "car", "a coupé")])

    space.configure(predicates={"drives": {"one": True, "synonyms": ["car"]}})

    assert run_cypher("MATCH (:Fact {space: $space})-[:CURRENT]->(v) RETURN v.value") == [("a coupé",)]
