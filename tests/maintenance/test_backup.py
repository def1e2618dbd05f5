"""Exporting spaces to an archive, and restoring them."""

import gzip
import stat
import threading

import pytest
from edited_store import SPACE_NAME, describe_space, load_expected_description
from helpers import WordEmbedder, get_invariant_failures, get_texts, get_timeline_texts, make_user_message
from stored_formats import FIXTURE_DIRECTORY, populate_store

from graphmem import Memory
from graphmem.errors import ConflictError, IncompatibleStoreError, InputError, TimedOutError
from graphmem.maintenance.backup.archive import ARCHIVE_VERSION
from graphmem.maintenance.backup.queries import STREAM_EDGES
from graphmem.maintenance.migration import spaces
from graphmem.store.cypher import Transaction

NODES_QUERY = """
MATCH (n) WHERE n.space IS NOT NULL AND NOT n:Job
RETURN labels(n), properties(n) ORDER BY coalesce(n.uid, n.key)
"""
EDGES_QUERY = """
MATCH (a)-[r]->(b)
RETURN a.uid, type(r), coalesce(b.uid, b.key) AS b, properties(r) ORDER BY a.uid, type(r), b
"""
RECALL_QUERIES = ["Where do I live?", "roof", "貓", "greyhound", "soft water"]


def snapshot_graph(server):
    nodes = [(sorted(labels), properties) for labels, properties in server.run_query(NODES_QUERY)]
    return {"nodes": nodes, "edges": server.run_query(EDGES_QUERY)}


def get_recalled_texts(memory):
    return [memory.space("ada", "mogu").recall(query).text for query in RECALL_QUERIES]


def make_invalid_archives(archive_bytes):
    """Return (content, expected error type) pairs, each derived from the valid archive `archive_bytes`."""
    json_lines = gzip.decompress(archive_bytes)
    without_last_line = json_lines[: json_lines.rindex(b'{"end"')]
    with_unknown_label = json_lines.replace(b'"Message"', b'"Movie"')
    with_invalid_scope = json_lines.replace(b'"scope":"', b'"scope":"x')
    with_format_2_property = json_lines.replace(b'"role":', b'"forgotten":true,"role":')
    with_newer_version = json_lines.replace(b'"graphmem_archive":2', b'"graphmem_archive":9')
    return [
        (archive_bytes[:-5], InputError),
        (archive_bytes[: len(archive_bytes) // 2], InputError),
        (b"", InputError),
        (json_lines, InputError),
        (gzip.compress(without_last_line), InputError),
        (gzip.compress(with_unknown_label), InputError),
        (gzip.compress(with_invalid_scope), InputError),
        (gzip.compress(with_format_2_property), InputError),
        (gzip.compress(with_newer_version), IncompatibleStoreError),
    ]


def test_export_and_restore_preserve_graph_and_recall_results(empty_server, tmp_path):
    archive_path = tmp_path / "all"
    with Memory(home=empty_server.home) as memory:
        populate_store(memory)
        expected_texts = get_recalled_texts(memory)
        expected_graph = snapshot_graph(empty_server)
        expected_spaces = memory.spaces()

        exported_names = memory.export(archive_path)

        assert exported_names == ["ada", "eve", "ida"]
        with pytest.raises(ConflictError, match="ada"):
            memory.restore(archive_path)

        for space_name in ("ada", "eve", "ida"):
            memory.space(space_name).erase()
        restored_names = memory.restore(archive_path)

        assert restored_names == ["ada", "eve", "ida"]
        assert snapshot_graph(empty_server) == expected_graph
        assert memory.spaces() == expected_spaces
        assert get_recalled_texts(memory) == expected_texts
    assert not archive_path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)


@pytest.mark.parametrize("version", range(1, ARCHIVE_VERSION + 1))
def test_archive_of_each_version_restores_with_different_embedding_model(empty_server, version):
    with Memory(home=empty_server.home, embedder=WordEmbedder(24)) as memory:
        restored_names = memory.restore(FIXTURE_DIRECTORY / f"archive-{version}.jsonl.gz", ["ada"])

        assert restored_names == ["ada"]
        assert memory.status().without_vectors == 0
        ada = memory.space("ada", "mogu")
        assert ada.search("A typhoon hit.")[0].signals["meaning"] == 1
        fact_states = [fact.state for fact in ada.facts.list("小艾", state="all")]
        assert fact_states.count("retracted") == 1
        assert ada.add(make_user_message("A slip.", id="gone"), "s1") == []  # the archive has its tombstone

        ada.add(make_user_message("After.", at="2026-06-01T09:02"), "s1")

        assert ada.messages.list("s1")[-1].text == "After."


def test_version_1_archive_is_upgraded_before_its_space_is_visible(empty_server, monkeypatch):
    migrate_batch = spaces._migrate_batch
    committed_states = []

    def record_state_and_migrate_batch(*arguments):
        listing = migrate_batch(*arguments)
        committed_states.extend(empty_server.run_query("MATCH (space:Space) RETURN space.state"))
        return listing

    monkeypatch.setattr(spaces, "_migrate_batch", record_state_and_migrate_batch)
    monkeypatch.setattr(spaces, "_MAX_TRANSACTION_KEYS", 40)

    with Memory(home=empty_server.home, embedder=WordEmbedder(8)) as memory:
        memory.restore(FIXTURE_DIRECTORY / "archive-1-edited.jsonl.gz")

        assert len(committed_states) > 1
        assert set(committed_states) == {("erasing",)}
        space = memory.space(SPACE_NAME)
        assert describe_space(space) == load_expected_description()
        assert "narwhal" not in space.recall("narwhal").text
        assert "Bergen" not in space.recall("Where did Ada move?", session="group").text
        assert memory.status().without_vectors == 0
        assert get_invariant_failures(memory) == {}


def test_invalid_archive_or_declined_import_changes_nothing(memory, space, run_cli, tmp_path):
    valid_path = tmp_path / "valid"
    invalid_path = tmp_path / "invalid"
    space.add(make_user_message("Before."))
    run_cli("export", valid_path, "--space", space.name)
    repeated_export = run_cli("export", valid_path, "--space", space.name, status=1)
    assert "exists" in repeated_export.stderr
    space.add(make_user_message("After."))

    for content, expected_error_type in make_invalid_archives(valid_path.read_bytes()):
        invalid_path.write_bytes(content)
        with pytest.raises(expected_error_type, match="Nothing was changed"):
            memory.restore(invalid_path, replace=True)
    run_cli("import", valid_path, "--replace", input="n\n", status=1)

    assert get_texts(space.messages.list()) == ["Before.", "After."]

    run_cli("import", valid_path, "--replace", "--yes")

    assert get_texts(space.messages.list()) == ["Before."]


def test_export_during_writes_is_consistent_and_interrupted_restore_is_hidden(memory, space, run_cypher, tmp_path):
    archive_path = tmp_path / "archive"
    stop_event = threading.Event()

    def add_message_pair():
        space.add([make_user_message("one"), make_user_message("two")])

    def write_until_stopped():
        while not stop_event.is_set():
            add_message_pair()

    def raise_interrupt(_count):
        raise KeyboardInterrupt

    add_message_pair()
    writer_thread = threading.Thread(target=write_until_stopped)
    writer_thread.start()
    try:
        memory.export(archive_path, space.name)
    finally:
        stop_event.set()
        writer_thread.join()
    space.erase()

    with pytest.raises(KeyboardInterrupt):
        memory.restore(archive_path, progress=raise_interrupt)

    assert space.info() is None

    memory.restore(archive_path)

    pair_count = space.info().counts["message"] // 2
    assert get_timeline_texts(run_cypher, "Message") == ["one", "two"] * pair_count


def call_before_edges(monkeypatch, callbacks):
    """Make each of an export's attempts call the next of `callbacks` between its nodes and its edges."""
    remaining_callbacks = iter(callbacks)
    stream = Transaction.stream

    def call_and_stream(transaction, query, **parameters):
        if query == STREAM_EDGES.fill(label="Session"):
            next(remaining_callbacks)()
        return stream(transaction, query, **parameters)

    monkeypatch.setattr(Transaction, "stream", call_and_stream)


def test_export_is_repeated_after_concurrent_write(memory, space, run_cypher, tmp_path, monkeypatch):
    space.add(make_user_message("before"))
    call_before_edges(monkeypatch, [lambda: space.add(make_user_message("during")), lambda: None])

    memory.export(tmp_path / "archive", space.name)

    memory.restore(tmp_path / "archive", replace=True)
    assert get_timeline_texts(run_cypher, "Message") == ["before", "during"]


def test_stalled_export_releases_lock_at_timeout_and_creates_no_archive(space, tmp_path, monkeypatch):
    resume_event = threading.Event()
    space.add(make_user_message("before"))
    with Memory(embedding=False) as exporter:
        exporter.export(tmp_path / "warm-up", space.name)  # plans the queries
        (tmp_path / "warm-up").unlink()
    call_before_edges(monkeypatch, [lambda: space.add(make_user_message("during")), resume_event.wait])

    try:
        with Memory(embedding=False, timeout=2) as exporter, pytest.raises(TimedOutError, match="No archive"):
            exporter.export(tmp_path / "archive", space.name)
        space.add(make_user_message("after"))  # the export's transaction is still open
    finally:
        resume_event.set()

    assert get_texts(space.messages.list()) == ["before", "during", "after"]
    assert list(tmp_path.iterdir()) == []
