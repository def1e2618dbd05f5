"""Records which directory is an agent's workspace."""

from functools import partial
from pathlib import Path

from graphmem.errors import NotFoundError
from graphmem.store.space_transactions import WriteTransaction
from graphmem.transactions.runner import TransactionRunner
from graphmem.workspace.directory import FACTS_FILE, WorkspaceDirectory, compute_owner
from graphmem.workspace.state import SyncState, load_legacy_state


def register_workspace(runner: TransactionRunner, path: Path | None) -> Path:
    """Store `path` as the agent's workspace and return it, or return the stored one if `path` is None."""
    stored_path = runner.run_read(lambda transaction: transaction.get_agent_options().get("workspace"), None)
    if path is None:
        if stored_path is None:
            raise NotFoundError(f"The agent {runner.agent!r} has no workspace yet. Give the path of its directory.")
        return Path(stored_path)
    directory = WorkspaceDirectory(path.resolve())
    directory.create()
    if str(directory.root) != stored_path:
        with directory.acquire_lock(compute_owner(runner.space_name, runner.agent)):
            runner.run_write(partial(_store_directory, root=str(directory.root)), None)
    return directory.root


def _store_directory(transaction: WriteTransaction, root: str) -> None:
    state = SyncState.from_store(transaction)
    if legacy_state := load_legacy_state(transaction, root):
        if not state.data.files:
            state.data.files, state.data.notes = legacy_state.files, legacy_state.notes
        else:  # release 0.1 numbered each directory's revisions separately, so this one's numbers mean other items
            history = state.get_history(FACTS_FILE)
            history.revisions = [None] * len(history.revisions)
    known_directories = {*state.data.earlier_directories, state.root or root}
    state.data.earlier_directories = sorted(known_directories - {root})
    state.save(transaction)
    transaction.save_options({}, {"workspace": root})
