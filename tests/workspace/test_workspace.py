import re
import tempfile
import threading
import uuid
from pathlib import Path

import pytest
from helpers import get_texts, graph_contains
from hypothesis import given, settings
from hypothesis import strategies as st
from workspace_helpers import count_files_containing, list_fact_values, read_all_files, replace_in_file

from graphmem.errors import ConflictError
from graphmem.text.markdown import escape_inline, unescape_inline
from graphmem.workspace.directory import WorkspaceDirectory


def test_sync_corrects_edited_fact_retracts_removed_fact_and_indexes_note(space, facts_path):
    replace_in_file(facts_path, "Taipei", "Tainan")
    facts_path.write_text(re.sub(r"- likes.*\n", "The spare key is under the fern.\n", facts_path.read_text()))

    report = space.workspace().sync()

    assert (report.corrected, report.retracted) == (1, 1)
    assert [fact.value for fact in space.facts.history(space.facts.list()[0].id)] == ["Taipei", "Tainan"]
    assert list_fact_values(space, state="retracted") == ["oolong"]
    assert "under the fern" in space.recall("spare key").text
    assert space.recall("Tainan").text.count("Tainan") == 1

    synced_files = read_all_files(facts_path.parent)
    second_report = space.workspace().sync()

    assert second_report.written == ()
    assert read_all_files(facts_path.parent) == synced_files


def test_file_edit_supersedes_concurrent_store_change(space, facts_path):
    replace_in_file(facts_path, "Taipei", "Tainan")
    space.facts.set("Ada", "lives in", "Hualien")

    space.workspace().sync()

    assert list_fact_values(space) == ["Tainan", "oolong"]
    assert list_fact_values(space, state="past") == ["Hualien", "Taipei"]
    assert "Hualien" not in facts_path.read_text()


@pytest.mark.parametrize(
    "damage_file",
    [
        Path.unlink,
        lambda path: path.write_text("\n"),
        lambda path: path.write_text(re.sub(" ?<!--.*-->", "", path.read_text())),
    ],
    ids=["deleted", "emptied", "comments_removed"],
)
def test_damaged_facts_file_retracts_nothing(space, facts_path, damage_file):
    damage_file(facts_path)

    space.workspace().sync()

    assert list_fact_values(space) == ["Taipei", "oolong"]
    assert list_fact_values(space, state="all") == ["Taipei", "oolong"]
    assert facts_path.read_text().count("oolong") == 1


def test_saving_older_revision_does_not_retract_newer_fact(space, facts_path):
    older_text = facts_path.read_text()
    space.facts.add("Ada", "likes", "jazz")
    space.workspace().sync()
    facts_path.write_text(older_text + "A note.\n")

    report = space.workspace().sync()

    assert report.retracted == 0
    assert "jazz" in facts_path.read_text()


def test_sync_preserves_bytes_of_existing_files(space, tmp_path):
    user_text = "\ufeff# Memory\r\n\r\n## People\r\n* Raj:  runs the   night shift\r\n\r\nNo newline at the end"
    (tmp_path / "memory/people").mkdir(parents=True)
    (tmp_path / "MEMORY.md").write_bytes(user_text.encode())
    (tmp_path / "memory/people/raj.md").write_text("Raj keeps ferrets.")
    (tmp_path / "memory/old.md").write_bytes("café".encode("cp1252"))

    [problem] = space.workspace(tmp_path).sync().problems

    assert "old.md is not UTF-8" in problem
    assert (tmp_path / "MEMORY.md").read_bytes() == user_text.encode()
    assert {"Raj keeps ferrets."} < set(get_texts(space.search("Raj")))

    space.facts.add("Bo", "says", "# Heading\n<!-- fact:1 --> <b>")
    (tmp_path / "memory/people/raj.md").unlink()
    space.workspace().sync()

    synced_text = (tmp_path / "MEMORY.md").read_bytes().decode()
    assert synced_text.startswith(user_text + "\r\n\r\n## Bo")
    assert "\n" not in synced_text.replace("\r\n", "")
    assert "<b>" not in synced_text
    assert space.workspace().sync().corrected == 0
    assert "ferrets" not in space.recall("Raj").text


def test_sync_appends_to_daily_log_and_corrects_edited_event(space, tmp_path):
    space.configure(timezone="Asia/Taipei")
    event = space.events.record("Wrote a letter.", at="2026-06-01T16:20Z")
    log_path = tmp_path / "memory/2026-06-02.md"

    space.workspace(tmp_path).sync()

    assert "## 00:20 - Wrote a letter." in log_path.read_text()

    edited_text = log_path.read_text().replace("\nWrote a letter.", "\nWrote a poem.") + "My own thought.\n"
    log_path.write_text(edited_text)
    space.events.record("Slept.", at="2026-06-02T01:00")
    space.workspace().sync()

    assert space.events.show(event.id).event.text == "Wrote a poem."
    assert log_path.read_text().startswith(re.sub("<!-- graphmem.*\n", "", edited_text.replace("letter", "poem")))
    assert "## 01:00 - Slept." in log_path.read_text()


def test_delete_event_removes_its_text_from_diary_and_files(llm_memory, fake_llm, space_name, tmp_path, run_cypher):
    space = llm_memory.space(space_name)
    secret_event = space.events.record("Nia said quokka-91.", at="2026-06-01T10:00", people=["Nia"])
    space.events.record("Tea with Nia.", at="2026-06-01T11:00", people=["Nia"])
    space.facts.add("Quokka-91", "is", "a code", sources=[secret_event])
    space.workspace(tmp_path)
    fake_llm.script["TextResponse"] = [{"text": "Today Nia told me quokka-91 over tea."}]
    assert "quokka-91" in space.diary("2026-06-01").text
    diary_path = tmp_path / "dailynotes/2026-06-01.md"
    diary_path.write_text(diary_path.read_text() + "\nMy own line.\n")
    assert count_files_containing(tmp_path, b"uokka") == 3

    space.events.delete(secret_event.id)

    assert not graph_contains(run_cypher, "quokka")
    assert count_files_containing(tmp_path, b"uokka") == 0
    assert diary_path.read_text() == "# 2026-06-01\n\n- 11:00 Tea with Nia.\n\nMy own line.\n"


def test_long_diary_is_split_into_files(keyword_memory, space_name, tmp_path):
    space = keyword_memory.space(space_name)
    space.events.record_many({"text": f"lap {number} " + "round " * 50, "at": "2026-06-01"} for number in range(40))
    space.workspace(tmp_path)

    space.diary("2026-06-01")

    diary_paths = list((tmp_path / "dailynotes").iterdir())
    assert len(diary_paths) == 2
    assert sum(path.read_text().count("lap") for path in diary_paths) == 40


def test_workspace_rejects_symlink_and_second_agent(space, memory, tmp_path):
    root, outside_directory = tmp_path / "inside", tmp_path / "link-target"
    root.mkdir()
    outside_directory.mkdir()
    (root / "memory").symlink_to(outside_directory)
    space.events.record("Swam.")

    report = space.workspace(root).sync()

    assert "is a link" in report.problems[0]
    assert not list(outside_directory.iterdir())
    with pytest.raises(ConflictError):
        memory.space(space.name, "other").workspace(root)


def test_sync_does_not_overwrite_concurrent_save(space, facts_path, monkeypatch):
    space.facts.add("Ada", "likes", "jazz")
    original_write_file = WorkspaceDirectory.write_file

    def write_file_after_user_save(directory, file_name, text, expected_text):
        if file_name == "MEMORY.md":
            facts_path.write_text(facts_path.read_text() + "Typed just now.\n")
        return original_write_file(directory, file_name, text, expected_text)

    with monkeypatch.context() as patch:
        patch.setattr(WorkspaceDirectory, "write_file", write_file_after_user_save)
        interrupted_report = space.workspace().sync()
    next_report = space.workspace().sync()

    assert interrupted_report.problems
    assert next_report.retracted == 0
    assert {"Typed", "jazz"} <= set(facts_path.read_text().split())


def test_watch_syncs_after_file_change_and_after_store_change(space, facts_path):
    reports = space.workspace().watch(0.01, threading.Event())
    next(reports)

    replace_in_file(facts_path, "oolong", "sencha")
    assert next(reports).corrected == 1

    space.facts.add("Ada", "likes", "jazz")
    assert next(reports).written == ("MEMORY.md",)


@given(st.text(st.sampled_from("a &#;<!-[>:3 5lt")))
def test_unescape_inline_reverses_escape_inline(text):
    escaped_text = escape_inline(text)

    assert unescape_inline(escaped_text) == " ".join(text.split())
    assert "<" not in escaped_text


# Each step is an action, and a number that selects the line or fact that the action applies to.
EDIT_STEPS = st.lists(
    st.tuples(st.sampled_from(["note", "correct", "remove", "add", "set", "retract", "sync"]), st.integers(0, 99)),
    max_size=12,
)


def filter_note_lines(lines):
    return [line for line in lines if line.startswith("note ")]


@settings(max_examples=25)
@given(EDIT_STEPS)
def test_interleaved_file_and_store_edits_lose_no_note_or_value(keyword_memory, steps):
    space = keyword_memory.space(uuid.uuid4().hex)
    with tempfile.TemporaryDirectory() as directory:
        facts_path, workspace = Path(directory, "MEMORY.md"), space.workspace(directory)
        space.facts.add_many([("ada", "likes", "tea"), ("ada", "city", "oslo")])
        workspace.sync()
        expected_notes, file_values, store_values = [], set(), {"tea", "oslo"}

        for step_index, (action, selector) in enumerate([*steps, ("sync", 0)]):
            word, lines = f"word{step_index}x", facts_path.read_text().splitlines()
            fact_line_indexes = [index for index, line in enumerate(lines) if "fact:" in line]
            if action == "note":
                lines.insert(selector % (len(lines) + 1), f"note {word}")
                expected_notes = filter_note_lines(lines)
            elif action in ("correct", "remove") and fact_line_indexes:
                line_index = fact_line_indexes[selector % len(fact_line_indexes)]
                old_line = lines.pop(line_index)
                file_values = {value for value in file_values if value not in old_line}
                if action == "correct":
                    lines.insert(line_index, re.sub(r": .* <", f": {word} <", old_line))
                    file_values.add(word)
            elif action in ("add", "set"):
                store_values.add(space.facts.add("ada", "likes" if action == "add" else "city", word).value)
            elif action == "retract" and (current_facts := space.facts.list()):
                space.facts.retract(current_facts[selector % len(current_facts)].id)
            if action in ("note", "correct", "remove"):
                facts_path.write_text("".join(line + "\n" for line in lines))
            if action == "sync":
                workspace.sync()

        final_text = facts_path.read_text()
        assert filter_note_lines(final_text.splitlines()) == expected_notes
        assert file_values | store_values <= set(list_fact_values(space, state="all"))
        assert sorted(re.findall(r": (\w+) <!-- fact", final_text)) == list_fact_values(space)
        assert workspace.sync().written == ()
        assert facts_path.read_text() == final_text


def test_erase_space_removes_generated_lines_and_keeps_notes(space, tmp_path):
    space.facts.set("Quokka", "lives in", "a quokka house")
    space.events.record("Fed the quokka.", at="2026-03-03")
    space.workspace(tmp_path).sync()
    space.diary("2026-03-03")
    with (tmp_path / "MEMORY.md").open("a") as file:
        file.write("\n# Mine\n\nMy own line.\n")

    space.erase()

    remaining_data = b"".join(read_all_files(tmp_path).values()).lower()
    assert b"quokka" not in remaining_data
    assert b"my own line." in remaining_data
    assert space.info() is None


def test_removal_in_one_workspace_reaches_the_other_agents_files(memory, space, facts_path, tmp_path_factory):
    other_directory = tmp_path_factory.mktemp("coach")
    memory.space(space.name, "coach").workspace(other_directory).sync()
    assert count_files_containing(other_directory, b"oolong") == 1
    facts_path.write_text(re.sub(r"- likes.*\n", "", facts_path.read_text()))

    space.workspace().sync()

    assert count_files_containing(other_directory, b"oolong") == 0


def test_line_that_an_unmerge_moves_is_not_reported_as_a_problem(space, facts_path):
    space.facts.add("Kat", "likes", "chess")
    space.entities.merge("Kat", into="Ada")
    space.workspace().sync()
    space.entities.unmerge("Kat")

    assert space.workspace().sync().problems == ()
    assert "chess" in facts_path.read_text().partition("## Kat")[2]
