"""Moved and earlier directories, erasure and restoration."""

import shutil
import threading

from workspace_helpers import count_files_containing, list_fact_values, read_all_files, remove_lines, replace_in_file

from graphmem.api.memory import space as space_module


def test_moved_directory_keeps_unsynced_edits(space, facts_path, tmp_path_factory):
    replace_in_file(facts_path, "Taipei", "Tainan")
    facts_path.write_text(remove_lines(facts_path.read_text(), "oolong"))
    new_root = facts_path.parent.rename(tmp_path_factory.mktemp("parent") / "moved")

    [problem] = space.workspace().sync().problems
    report = space.workspace(new_root).sync()

    assert "does not exist" in problem
    assert not facts_path.parent.exists()
    assert (report.corrected, report.retracted, report.problems) == (1, 1, ())
    assert list_fact_values(space) == ["Tainan"]


def test_returning_to_earlier_directory_retracts_nothing(space, facts_path, tmp_path_factory):
    space.events.record("Swam.", at="2026-06-01")
    space.diary("2026-06-01")
    second_root = tmp_path_factory.mktemp("second")
    space.facts.add("Ada", "likes", "jazz")

    second_report = space.workspace(second_root).sync()
    report = space.workspace(facts_path.parent).sync()

    assert second_report.written == ("MEMORY.md", "memory/2026-06-01.md", "dailynotes/2026-06-01.md")
    assert (report.retracted, report.written, report.problems) == (0, ("MEMORY.md",), ())
    assert "jazz" in facts_path.read_text()


def test_erase_clears_earlier_directories(space, facts_path, tmp_path_factory):
    space.events.record("Flew to Taipei.", at="2026-06-01")
    space.diary("2026-06-01")
    facts_path.write_text(facts_path.read_text() + "My own line.\n")
    reused_root = tmp_path_factory.mktemp("reused")
    space.workspace(reused_root).sync()
    space.workspace(tmp_path_factory.mktemp("current")).sync()
    space.facts.delete(space.facts.list(text="Taipei")[0].id)
    shutil.rmtree(reused_root)
    reused_root.mkdir()

    space.erase()

    assert count_files_containing(facts_path.parent, b"Taipei") == 0
    assert facts_path.read_text() == "My own line.\n"
    assert not list(reused_root.iterdir())


def test_sync_after_erase_creates_neither_files_nor_space(space, facts_path):
    workspace = space.workspace()
    space.erase()
    shutil.rmtree(facts_path.parent)

    [problem] = workspace.sync().problems

    assert "erased" in problem
    assert not facts_path.parent.exists()
    assert space.info() is None


def test_sync_during_erase_does_not_write_files_again(space, facts_path, monkeypatch):
    sync_thread, original_erase_space = threading.Thread(target=space.workspace().sync), space_module.erase_space

    def erase_after_sync_starts(*arguments):
        sync_thread.start()
        sync_thread.join(0.5)
        return original_erase_space(*arguments)

    monkeypatch.setattr(space_module, "erase_space", erase_after_sync_starts)
    space.erase()
    sync_thread.join()

    assert read_all_files(facts_path.parent)[facts_path] == b""
    assert space.info() is None


def test_sync_after_erase_and_restore_retracts_nothing(memory, space, facts_path, tmp_path_factory):
    facts_path.write_text("# My notes\n\n" + facts_path.read_text())
    archive_path = tmp_path_factory.mktemp("backup") / "archive"
    memory.export(archive_path, [space.name])
    space.erase()
    memory.restore(archive_path)

    space.workspace(facts_path.parent).sync()

    assert list_fact_values(space) == ["Taipei", "oolong"]
    assert "Taipei" in facts_path.read_text()


def test_file_newer_than_restored_archive_retracts_nothing(memory, space, facts_path, tmp_path_factory):
    archive_path = tmp_path_factory.mktemp("backup") / "archive"
    memory.export(archive_path, [space.name])
    space.facts.delete(space.facts.list(text="oolong")[0].id)
    memory.restore(archive_path, replace=True)

    report = space.workspace(facts_path.parent).sync()

    assert report.retracted == 0
    assert "oolong" in facts_path.read_text()
