"""Removes the generated text from the workspaces of a space that is being erased, and keeps the user's text."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

from graphmem.errors import GraphmemError
from graphmem.transactions.runner import TransactionRunner
from graphmem.workspace import facts_renderer, log_renderer
from graphmem.workspace.contents import load_fact_snapshot
from graphmem.workspace.daily_log import DailyLog
from graphmem.workspace.diary_files import render_diary
from graphmem.workspace.directory import DIARY_DIRECTORY, FACTS_FILE, WorkspaceDirectory, compute_owner
from graphmem.workspace.facts_file import FactsFile, list_fact_uids
from graphmem.workspace.state import SyncState

logger = logging.getLogger("graphmem")


@contextmanager
def clear_workspaces(runner: TransactionRunner) -> Iterator[None]:
    """Clear each agent's current and earlier directories, for a space that the body of the `with` block erases.

    The directories stay locked until the block ends, so that no sync writes to them again before the space is gone.
    """
    agents = runner.run_read(lambda transaction: sorted(transaction.options.get("agents", {})), None)
    with ExitStack() as locks:
        for agent in agents:
            agent_runner = TransactionRunner(runner.engine, runner.space_name, agent)
            state, owner = agent_runner.run_read(SyncState.from_store, None), compute_owner(runner.space_name, agent)
            for root in sorted(filter(None, {state.root, *state.data.earlier_directories})):
                directory = WorkspaceDirectory(root)
                # An earlier path may now be an unrelated directory, or may come from an archive.
                expected_owners = (owner, None) if root == state.root else (owner,)
                with _log_errors(directory):
                    if directory.root.is_dir() and directory.read_owner() in expected_owners:
                        locks.enter_context(directory.acquire_lock(owner))
                        _clear_directory(agent_runner, directory)
        yield


def _clear_directory(runner: TransactionRunner, directory: WorkspaceDirectory) -> None:
    state = runner.run_read(SyncState.from_store, None)  # again, to include a sync that held the lock
    for file_name in sorted({FACTS_FILE, *state.data.files}):
        with _log_errors(directory):
            if (text := directory.read_file(file_name)) is None:
                continue
            history, is_diary = state.get_history(file_name), file_name.startswith(f"{DIARY_DIRECTORY}/")
            if file_name == FACTS_FILE:
                snapshot = runner.run_read(partial(load_fact_snapshot, uids=list_fact_uids(text, history)), None)
                new_text = facts_renderer.remove_generated_text(FactsFile(text, history, snapshot))
            elif is_diary:
                new_text = render_diary(text, [], history)
            else:
                new_text = log_renderer.remove_generated_text(DailyLog(text, history))
            if is_diary and not new_text.strip():
                directory.remove_file(file_name)
            else:
                directory.write_file(file_name, new_text, text)


@contextmanager
def _log_errors(directory: WorkspaceDirectory) -> Iterator[None]:
    """A file that cannot be cleared must not prevent the erasure."""
    try:
        yield
    except (GraphmemError, OSError) as error:
        logger.warning("The workspace %s may still contain erased text: %s", directory.root, error)
