"""A sync changes the store only on evidence, however the files were saved."""

import re

import pytest
from workspace_helpers import list_fact_values, remove_comments, remove_lines, replace_in_file, wrap_lines

from graphmem.errors import InputError
from graphmem.workspace.directory import WorkspaceDirectory


@pytest.fixture
def log_path(space, tmp_path):
    """The path of a synced log that has two events."""
    space.events.record("Met Lin at the clinic.", at="2026-06-01T10:00")
    space.events.record("Bought new curtains.", at="2026-06-01T11:00")
    space.workspace(tmp_path).sync()
    return tmp_path / "memory/2026-06-01.md"


def save_and_sync(space, path, text):
    path.write_text(text)
    return space.workspace().sync()


def list_event_texts(space):
    return sorted(event.text for event in space.events.list())


def test_edit_in_stale_buffer_is_applied_once(space, facts_path):
    buffer = facts_path.read_text().replace("Taipei", "Bergen")
    space.facts.set("Ada", "lives in", "Rome")
    space.workspace().sync()

    assert save_and_sync(space, facts_path, buffer).corrected == 1
    assert list_fact_values(space) == ["Bergen", "oolong"]

    space.facts.set("Ada", "lives in", "Kyoto")

    assert save_and_sync(space, facts_path, buffer).corrected == 0
    assert list_fact_values(space) == ["Kyoto", "oolong"]
    assert "Bergen" not in facts_path.read_text()


def test_removing_stale_line_does_not_retract_newer_value(space, facts_path):
    buffer = remove_lines(facts_path.read_text(), "Taipei")
    space.facts.set("Ada", "lives in", "Rome")
    space.workspace().sync()

    [problem] = save_and_sync(space, facts_path, buffer).problems

    assert "older value" in problem
    assert list_fact_values(space) == ["Rome", "oolong"]


def test_removal_in_stale_buffer_is_applied_once(space, facts_path):
    buffer = remove_lines(facts_path.read_text(), "oolong")
    space.facts.add("Bo", "likes", "jazz")
    space.workspace().sync()

    assert save_and_sync(space, facts_path, buffer).retracted == 1

    space.facts.restore(space.facts.list(state="retracted")[0].id)
    space.workspace().sync()

    assert save_and_sync(space, facts_path, buffer).retracted == 0
    assert list_fact_values(space) == ["Taipei", "jazz", "oolong"]


@pytest.mark.parametrize("format_text", [str, remove_comments, wrap_lines])
def test_stale_save_does_not_bring_back_deleted_text(space, facts_path, log_path, format_text):
    space.diary("2026-06-01")
    paths = [facts_path, log_path, facts_path.parent / "dailynotes/2026-06-01.md"]
    buffers = {path: format_text(path.read_text()) + "\nCall mum.\n" for path in paths}
    space.facts.delete(space.facts.list(text="Taipei")[0].id)
    space.events.delete(space.events.list(text="clinic")[0].id)
    for path, buffer in buffers.items():
        path.write_text(buffer)

    assert space.workspace().sync().problems == ()

    for text in [space.recall("Taipei clinic mum").text, *(path.read_text() for path in paths)]:
        assert not re.search("Taipei|clinic", text)
        assert "Call mum." in text


def test_edit_of_deleted_fact_is_kept_as_note(space, facts_path):
    buffer = facts_path.read_text().replace("oolong", "sencha")
    space.facts.delete(space.facts.list(text="oolong")[0].id)

    [problem] = save_and_sync(space, facts_path, buffer).problems

    assert "has been deleted" in problem
    assert list_fact_values(space, state="all") == ["Taipei"]
    assert "- likes: sencha\n" in facts_path.read_text()


def test_equal_lines_without_comments_keep_their_subjects(space, tmp_path):
    names, path = ["Ann", "Bo", "Cy", "Di"], tmp_path / "MEMORY.md"
    space.facts.set_many([(name, "lives in", "Oslo") for name in names])
    space.workspace(tmp_path).sync()
    save_and_sync(space, path, remove_comments(path.read_text()))

    text = path.read_text()
    for name in names:
        text = text.replace("Oslo", f"home of {name}", 1)
    save_and_sync(space, path, text)

    assert {fact.subject: fact.value for fact in space.facts.list()} == {name: f"home of {name}" for name in names}


def test_removed_line_does_not_adopt_note_with_same_predicate(space, tmp_path):
    path = tmp_path / "MEMORY.md"
    path.write_text(notes := "# My dentist\n\n- phone: 555-0100\n")
    space.facts.set("Ada", "phone", "0912-345")
    space.workspace(tmp_path).sync()

    report = save_and_sync(space, path, remove_lines(path.read_text(), "0912"))

    assert (report.corrected, report.retracted, space.facts.list()) == (0, 1, [])
    assert remove_comments(path.read_text()).strip() == notes.strip()


@pytest.mark.parametrize(
    "damage_text",
    [lambda text: "# My notes\n", lambda text: text[: text.index("Taipei") + 3]],
    ids=["old", "truncated"],
)
def test_incomplete_file_retracts_nothing_and_is_reported_by_cli(space, facts_path, run_cli, damage_text):
    facts_path.write_text(damage_text(facts_path.read_text()))

    result = run_cli("workspace", "-s", space.name, status=1)

    assert "not retracted, because the file is incomplete" in result.stderr
    assert list_fact_values(space, state="all") == list_fact_values(space) == ["Taipei", "oolong"]
    assert space.workspace().sync().problems == ()


def test_struck_out_line_is_retracted_and_removed(space, facts_path):
    replace_in_file(facts_path, "likes: oolong", "~~likes: oolong~~")

    assert space.workspace().sync().retracted == 1
    assert list_fact_values(space, state="retracted") == ["oolong"]
    assert "oolong" not in facts_path.read_text()


def test_edited_predicate_replaces_fact_on_same_line(space, facts_path):
    replace_in_file(facts_path, "likes: oolong", "drinks: oolong")

    assert space.workspace().sync().corrected == 1
    assert [fact.predicate for fact in space.facts.list()] == ["drinks", "lives in"]
    assert remove_comments(facts_path.read_text()).startswith("## Ada\n\n- drinks: oolong\n- lives in: Taipei\n")


def test_invalid_edit_is_kept_as_note_and_does_not_block_others(space, facts_path):
    long_value = "tea " * 5000
    text = facts_path.read_text().replace("oolong", long_value).replace("Taipei", "Tainan")

    [problem] = save_and_sync(space, facts_path, text).problems

    assert "could not be stored" in problem
    assert list_fact_values(space) == ["Tainan", "oolong"]
    assert long_value.strip() in facts_path.read_text()


def test_file_with_merge_conflict_is_not_synced(space, facts_path):
    conflict = r"<<<<<<< HEAD\n- likes: sencha\1\n=======\n>>>>>>> other"
    text = re.sub("- likes: oolong(.*)", conflict, facts_path.read_text())

    [problem] = save_and_sync(space, facts_path, text).problems

    assert "merge conflict" in problem
    assert (facts_path.read_text(), list_fact_values(space)) == (text, ["Taipei", "oolong"])


def test_line_with_unknown_id_is_reported_and_not_indexed(space, facts_path):
    text = facts_path.read_text() + f"\n- owns: a quokka <!-- fact:{'a' * 20} -->\n"

    [problem] = save_and_sync(space, facts_path, text).problems

    assert "not in this space" in problem
    assert "owns: a quokka <!-- fact" in facts_path.read_text()
    assert "quokka" not in space.recall("quokka").text


def test_heading_follows_renamed_subject(space, facts_path):
    space.entities.rename("Ada", "Adaline")

    space.workspace().sync()

    assert re.findall("## (.*) <", facts_path.read_text()) == ["Adaline"]


def test_stale_log_does_not_undo_edit_or_hide_newer_event(space, log_path):
    buffer = log_path.read_text()
    space.events.edit(space.events.list(text="curtains")[0].id, text="Bought blinds.")
    space.events.record("Slept.", at="2026-06-01T23:00")
    space.workspace().sync()
    latest_text = log_path.read_text()

    assert save_and_sync(space, log_path, buffer).corrected == 0
    assert log_path.read_text() == latest_text

    assert (
        save_and_sync(space, log_path, latest_text.replace("\nBought blinds", "\nBought new curtains")).corrected == 1
    )
    assert list_event_texts(space) == ["Bought new curtains.", "Met Lin at the clinic.", "Slept."]


def test_removed_entry_is_not_written_again(space, log_path):
    log_path.write_text(re.sub("(?s)## 11:00.*/event -->", "", log_path.read_text()))
    space.workspace().sync()
    space.events.record("Slept.", at="2026-06-01T23:00")

    space.workspace().sync()

    assert re.findall(r"## (\S+)", log_path.read_text()) == ["10:00", "23:00"]
    assert len(space.events.list()) == 3


def test_edited_entry_without_comments_is_kept_as_note(space, log_path):
    text = remove_comments(log_path.read_text()).replace("\nMet Lin at the clinic", "\nMet Kim")

    report = save_and_sync(space, log_path, text)
    space.events.delete(space.events.list(text="clinic")[0].id)

    assert (report.corrected, len(report.problems)) == (0, 1)
    assert "Met Kim." in log_path.read_text()
    assert "clinic" not in log_path.read_text()


def test_sync_that_fails_to_write_is_completed_by_the_next(space, facts_path, monkeypatch):
    space.facts.add("Ada", "likes", "jazz")
    replace_in_file(facts_path, "Taipei", "Tainan")
    original_write_file = WorkspaceDirectory.write_file

    def fail_on_facts_file(directory, file_name, text, expected_text):
        if file_name == "MEMORY.md":
            raise InputError("The disk is full.")
        return original_write_file(directory, file_name, text, expected_text)

    with monkeypatch.context() as patch:
        patch.setattr(WorkspaceDirectory, "write_file", fail_on_facts_file)
        assert space.workspace().sync().corrected == 1
    report = space.workspace().sync()

    assert (report.corrected, report.retracted, report.problems) == (0, 0, ())
    assert re.findall(r": (\w+) <!-- fact", facts_path.read_text()) == ["oolong", "Tainan", "jazz"]
