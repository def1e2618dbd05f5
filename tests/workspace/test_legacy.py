"""The files and the sync state that release 0.1 wrote."""

import json

import pytest
from workspace_helpers import count_files_containing, list_fact_values, remove_comments, remove_lines, replace_in_file

from graphmem.store.ids import compute_digest
from graphmem.workspace.directory import WorkspaceDirectory

LOG_FILE, DIARY_FILE = "memory/2026-06-01.md", "dailynotes/2026-06-01.md"


@pytest.fixture
def root(space, tmp_path, run_cypher):
    """A workspace of release 0.1, whose user has removed the entry of the second of two events."""
    facts = space.facts.set_many([("Ada", "signs as", "*ada*"), ("Bo", "likes", "jazz"), ("Bo", "owns", "a van")])
    events = space.events.record_many({"text": text, "at": "2026-06-01T10:00"} for text in ("1. *Swam*.", "Slept."))
    diary_text = space.diary("2026-06-01").text
    lines = [f"- {fact.predicate}: {fact.value.replace('*', '&#42;', 1)} <!-- fact:{fact.id} -->" for fact in facts]
    headings = [f"## 10:00 - {event.text} <!-- event:{event.id} -->" for event in events]
    texts_by_file = {
        "MEMORY.md": f"## Ada <!-- subject -->\n\n{lines[0]}\n\n<!-- graphmem:2 -->\n\n"
        f"## Bo <!-- subject -->\n\n{lines[1]}\n{lines[2]}\n",
        LOG_FILE: f"# 2026-06-01\n\n{headings[0]}\n\n{events[0].text}\n<!-- /event -->\n",
        DIARY_FILE: diary_text,
    }
    fact_lines = {
        fact.id: [compute_digest([fact.predicate, fact.value]), compute_digest(fact.predicate), revision]
        for fact, revision in zip(facts, (1, 2, 2), strict=True)
    }
    entries = {
        event.id: [compute_digest(heading), compute_digest(event.text)]
        for event, heading in zip(events, headings, strict=True)
    }
    state = {
        "facts": {"revision": 2, "lines": fact_lines},
        "logs": {LOG_FILE: entries},
        "diaries": {DIARY_FILE: [compute_digest(line)[:12] for line in diary_text.splitlines()]},
        "notes": {},
    }

    directory = WorkspaceDirectory(tmp_path / "notes")
    directory.create()
    for file_name, text in {**texts_by_file, ".graphmem": compute_digest(space.name, "default")}.items():
        directory.write_file(file_name, text, None)
    [[space_key]] = run_cypher(
        "MATCH (s:Space {key: $space}) SET s.options = $options RETURN s.key",
        options=json.dumps({"agents": {"default": {"workspace": str(directory.root)}}}),
    )
    run_cypher(
        "CREATE (:Mirror {uid: $uid, space: $space, written: $written})",
        uid=compute_digest(space_key, "default", directory.root),
        written=json.dumps(state),
    )
    return directory.root


@pytest.mark.parametrize("format_text", [str, remove_comments])
def test_unedited_files_change_nothing(space, root, format_text):
    (root / "MEMORY.md").write_text(format_text((root / "MEMORY.md").read_text()))

    report = space.workspace().sync()

    assert (report.corrected, report.retracted, report.problems) == (0, 0, ())
    assert DIARY_FILE not in report.written
    assert "Slept" not in (root / LOG_FILE).read_text()
    assert space.documents.list() == []
    assert space.workspace().sync().written == ()


@pytest.mark.parametrize("directory_name", ["notes", "moved"])
def test_pending_edits_are_applied(space, root, directory_name):
    (root / "MEMORY.md").write_text(remove_lines((root / "MEMORY.md").read_text(), "a van").replace("jazz", "opera"))
    replace_in_file(root / LOG_FILE, "\n1. *Swam*.", "\nRan.")

    report = space.workspace(root.rename(root.with_name(directory_name))).sync()

    assert (report.corrected, report.retracted, report.problems) == (2, 1, ())
    assert list_fact_values(space) == ["*ada*", "opera"]
    assert {event.text for event in space.events.list()} == {"Ran.", "Slept."}


def test_file_truncated_after_its_revision_marker_retracts_nothing(space, root):
    text = (root / "MEMORY.md").read_text()
    (root / "MEMORY.md").write_text(text[: text.index("a van")])

    assert space.workspace().sync().retracted == 0


def test_erase_clears_files(space, root):
    space.erase()

    assert [count_files_containing(root, word) for word in (b"ada", b"Bo", b"Swam", b"Slept")] == [0] * 4
