"""Syncs an agent's workspace with the store, in both directions.

A sync stores the user's edits, then saves what it is about to write, and then writes the files. If it is killed between
these steps, the files are older revisions, which the next sync updates.
"""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from graphmem.errors import GraphmemError, InputError
from graphmem.records import Event, SyncReport
from graphmem.store.cypher import Properties
from graphmem.store.ids import compute_digest
from graphmem.transactions.engine import Engine
from graphmem.transactions.runner import TransactionRunner
from graphmem.workspace import contents, corrections, daily_log, diary_files, notes
from graphmem.workspace.blocks import MarkdownFile
from graphmem.workspace.daily_log import DailyLog
from graphmem.workspace.directory import DIARY_DIRECTORY, FACTS_FILE, LOG_DIRECTORY, WorkspaceDirectory, compute_owner
from graphmem.workspace.fact_edits import find_fact_edits
from graphmem.workspace.facts_file import FactsFile, list_fact_uids
from graphmem.workspace.facts_renderer import render_facts
from graphmem.workspace.inline import has_encoding_damage
from graphmem.workspace.log_renderer import render_log
from graphmem.workspace.state import SyncState

logger = logging.getLogger("graphmem")


def sync_workspace(runner: TransactionRunner, root: str) -> SyncReport:
    # This runner has no SYNC_WORKSPACES handler, which would sync again while the directory is locked.
    runner = TransactionRunner(runner.engine, runner.space_name, runner.agent)
    directory = WorkspaceDirectory(root)
    problem = f"{root} is no longer this agent's workspace: the space was erased, or has another directory."
    if runner.run_read(lambda transaction: transaction.get_agent_options().get("workspace"), None) != root:
        return SyncReport(0, 0, (), (problem,))
    if not directory.root.is_dir():
        return SyncReport(0, 0, (), (f"{root} does not exist. Give the new path, or this one to create it again.",))
    with directory.acquire_lock(compute_owner(runner.space_name, runner.agent)):
        state = runner.run_read(SyncState.from_store, None)
        if state.root != root:  # an erase held the lock
            return SyncReport(0, 0, (), (problem,))
        report = _Synchronizer(runner, directory, state).sync_files()
    if report.corrected or report.retracted:  # other agents' files may show the same items
        options = runner.run_read(lambda transaction: transaction.options, None)
        sync_configured_workspaces(runner.engine, runner.space_name, options, skipped_agent=runner.agent)
    return report


def sync_workspaces(runner: TransactionRunner) -> None:
    """Load the space's options, and call `sync_configured_workspaces`."""
    options = runner.run_read(lambda transaction: transaction.options, None)
    sync_configured_workspaces(runner.engine, runner.space_name, options)


def sync_configured_workspaces(
    engine: Engine, space_name: str, options: Properties, skipped_agent: str | None = None
) -> None:
    """Sync each workspace in the space's `options` whose directory exists on this machine.

    The write that requires the sync has already been committed, so a failure is logged and not raised.
    """
    for agent, agent_options in options.get("agents", {}).items():
        root = agent_options.get("workspace")
        if agent == skipped_agent or not root or not Path(root).is_dir():
            continue
        try:
            problems = sync_workspace(TransactionRunner(engine, space_name, agent), root).problems
        except GraphmemError as error:
            problems = (str(error),)
        for problem in problems:
            logger.warning("Syncing the workspace %s: %s", root, problem)


class _PendingWrite(NamedTuple):
    text: str | None  # None removes the file
    expected_text: str | None
    content_digest: str | None = None  # set for a diary


class _Synchronizer:
    """Runs one sync of a locked workspace."""

    def __init__(self, runner: TransactionRunner, directory: WorkspaceDirectory, state: SyncState) -> None:
        self._runner, self._directory, self._state = runner, directory, state
        self._corrected_count = self._retracted_count = 0
        self._pending_writes: dict[str, _PendingWrite] = {}
        self._skipped_files: set[str] = set()
        self._problems: list[str] = []

    def sync_files(self) -> SyncReport:
        with self._skip_file_on_error(FACTS_FILE):
            self._sync_facts()
        self._sync_logs()
        lines_by_file = self._runner.run_read(contents.load_diary_lines_by_file, None)
        for file_name in sorted({*self._list_known_files(DIARY_DIRECTORY), *lines_by_file}):
            with self._skip_file_on_error(file_name):
                self._sync_diary(file_name, lines_by_file.get(file_name, []))
        self._state.save_changes(self._runner)
        written_files = self._write_files()
        self._index_notes()
        self._state.save_changes(self._runner)
        return SyncReport(self._corrected_count, self._retracted_count, tuple(written_files), tuple(self._problems))

    def _sync_facts(self) -> None:
        text, history = self._directory.read_file(FACTS_FILE), self._state.get_history(FACTS_FILE)
        uids = list_fact_uids(text, history)
        snapshot = self._runner.run_read(partial(contents.load_fact_snapshot, uids=uids), None)
        file = FactsFile(text, history, snapshot)
        _check_no_merge_conflict(file.markdown)
        edits, corrected_uids = find_fact_edits(file, snapshot), {}
        if edits.statements or edits.retracted_uids:
            apply_edits = partial(corrections.apply_fact_edits, edits=edits, uids=uids)
            result = self._runner.run_indexed_edit(apply_edits, [], [], None)
            snapshot, corrected_uids = result.snapshot, result.corrected_uids
            self._corrected_count += result.corrected_count
            self._retracted_count += result.retracted_count
            file.record_edit_results(result.errors)
        self._pending_writes[FACTS_FILE] = _PendingWrite(render_facts(file, snapshot, corrected_uids), text)
        self._add_problems(FACTS_FILE, [*file.problems, *edits.problems])

    def _sync_logs(self) -> None:
        events_by_file = self._runner.run_read(contents.load_events_by_file, None)
        logs: dict[str, tuple[str | None, DailyLog]] = {}
        initial_corrected_count = self._corrected_count
        for file_name in sorted({*self._list_known_files(LOG_DIRECTORY), *events_by_file}):
            with self._skip_file_on_error(file_name):
                text, history = self._directory.read_file(file_name), self._state.get_history(file_name)
                events = events_by_file.get(file_name, [])
                if history.checksum != _compute_log_checksum(text, events):
                    log = DailyLog(text, history)
                    _check_no_merge_conflict(log.markdown)
                    self._apply_log_edits(log, events)
                    logs[file_name] = text, log

        if self._corrected_count > initial_corrected_count:
            events_by_file = self._runner.run_read(contents.load_events_by_file, None)
        for file_name, (text, log) in logs.items():
            events = events_by_file.get(file_name, [])
            new_text = render_log(log, Path(file_name).stem, events)
            self._pending_writes[file_name] = _PendingWrite(new_text, text)
            log.history.checksum = None if log.problems else _compute_log_checksum(new_text, events)
            self._add_problems(file_name, log.problems)

    def _apply_log_edits(self, log: DailyLog, events: Sequence[Event]) -> None:
        texts_by_uid = {event.id: " ".join(event.text.split()) for event in events}
        for entry in log.entries:
            if entry.status != daily_log.Status.EDITED:
                continue
            if entry.uid not in texts_by_uid:
                log.reject_entry(entry, "was edited, but the event is no longer in this log")
            elif has_encoding_damage(entry.text, texts_by_uid[entry.uid]):
                log.reject_entry(entry, "has characters that were lost in a change of encoding")
            else:
                correct_event = partial(corrections.correct_event, uid=entry.uid, text=entry.text)
                try:
                    self._corrected_count += self._runner.run_indexed_edit(correct_event, [], [], None)
                except InputError as error:
                    log.reject_entry(entry, f"could not be stored ({str(error).rstrip('.')})")

    def _sync_diary(self, file_name: str, diary_lines: Sequence[str]) -> None:
        text, history = self._directory.read_file(file_name), self._state.get_history(file_name)
        if history.checksum == compute_digest(text, diary_lines):
            return
        new_text = text
        if not diary_files.is_up_to_date(text, diary_lines, history):
            new_text = diary_files.render_diary(text, diary_lines, history)
            new_text = new_text if new_text.strip() else None
            content_digest = diary_files.compute_content_digest(diary_lines)
            self._pending_writes[file_name] = _PendingWrite(new_text, text, content_digest)
        history.generated |= diary_files.compute_block_digests(diary_lines)
        history.checksum = compute_digest(new_text, diary_lines)

    def _write_files(self) -> list[str]:
        written_files = []
        for file_name, write in self._pending_writes.items():
            with self._skip_file_on_error(file_name):
                if write.text is None:
                    self._directory.remove_file(file_name)
                elif self._directory.write_file(file_name, write.text, write.expected_text):
                    written_files.append(file_name)
                self._state.get_history(file_name).content_digest = write.content_digest
        return written_files

    def _index_notes(self) -> None:
        inputs = {}
        for file_name in sorted(set(self._directory.list_note_files()) - self._skipped_files):
            with self._skip_file_on_error(file_name):
                # A save since this sync read the file may have brought back lines that have not been classified.
                write = self._pending_writes.get(file_name)
                text = write.text if write else self._directory.read_file(file_name)
                if document := notes.build_note_input(self._runner.agent, file_name, notes.extract_notes(text or "")):
                    inputs[file_name] = document
        self._state.data.notes = notes.index_notes(self._runner, inputs, self._state.data.notes, self._skipped_files)

    def _list_known_files(self, directory_name: str) -> list[str]:
        return [file_name for file_name in self._state.data.files if file_name.startswith(f"{directory_name}/")]

    def _add_problems(self, file_name: str, messages: Sequence[str]) -> None:
        self._problems += [message if file_name in message else f"{file_name}: {message}" for message in messages]

    @contextmanager
    def _skip_file_on_error(self, file_name: str) -> Iterator[None]:
        """Record an `InputError` as a problem of `file_name`, so that the other files are still processed."""
        try:
            yield
        except InputError as error:
            self._skipped_files.add(file_name)
            self._add_problems(file_name, [str(error)])


def _check_no_merge_conflict(file: MarkdownFile) -> None:
    if file.has_merge_conflict:
        raise InputError("The file has an unresolved merge conflict, so it was not synced.")


def _compute_log_checksum(text: str | None, events: Sequence[Event]) -> str:
    return compute_digest(text or "", [(event.id, event.at, event.text) for event in events])
