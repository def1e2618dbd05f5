"""The object that `space.workspace()` returns."""

import threading
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from graphmem.records import SyncReport
from graphmem.store.spaces import get_write_count
from graphmem.transactions.runner import TransactionRunner
from graphmem.workspace.directory import WorkspaceDirectory
from graphmem.workspace.sync import sync_workspace


class Workspace:
    """An agent's directory of Markdown files, at `path`."""

    def __init__(self, runner: TransactionRunner, path: Path) -> None:
        self._runner, self.path = runner, path

    def sync(self) -> SyncReport:
        """Apply the edits in the files to the store, and then write the store's content to the files.

        Returns:
            The counts of corrected and retracted items, the files written, and the problems: files that could not
            be used, and changes that were too unclear to apply. Nothing is written if the directory no longer exists
            or is no longer the agent's workspace, as after `erase`.

        Raises:
            ConflictError: The directory is another agent's workspace.
            InputError: The directory cannot be used.
        """
        return sync_workspace(self._runner, str(self.path))

    def watch(self, interval: float = 1, stop: threading.Event | None = None) -> Iterator[SyncReport]:
        """Sync now, and again whenever a file or the space changes.

        Args:
            interval: Seconds between checks for a change.
            stop: An event that ends the iteration when it is set.

        Yields:
            The report of each sync.
        """
        stop, directory, last_state = stop or threading.Event(), WorkspaceDirectory(self.path), None
        get_space_write_count = partial(get_write_count, space_name=self._runner.space_name)
        while not stop.is_set():
            # Read before the sync, so that a change during it is not missed.
            state = directory.compute_signature(), self._runner.engine.run_transaction(get_space_write_count)
            if state != last_state:
                last_state = state
                yield self.sync()
            stop.wait(interval)
