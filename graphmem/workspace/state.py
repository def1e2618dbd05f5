"""Loads and saves an agent's sync state. It belongs to the agent and not to a directory, so a directory can move."""

import json
from typing import NamedTuple, Self

import msgspec

from graphmem.errors import ConflictError
from graphmem.store.ids import compute_digest
from graphmem.store.space_transactions import ReadTransaction, WriteTransaction
from graphmem.transactions.runner import TransactionRunner
from graphmem.workspace import legacy, queries
from graphmem.workspace.history import FileHistory
from graphmem.workspace.notes import IndexedNote


class StoredState(msgspec.Struct):
    """The field names are part of the stored format. The mappings are keyed by file name."""

    files: dict[str, FileHistory] = {}
    notes: dict[str, IndexedNote] = {}
    earlier_directories: list[str] = []


class _StateKey(NamedTuple):
    space_key: str
    uid: str


class SyncState:
    """Changes to `data` are only in memory until they are saved. `root` is the agent's directory, if it has one."""

    def __init__(self, key: _StateKey, root: str | None, data: StoredState, stored_json: str | None) -> None:
        self._key, self.root, self.data, self._stored_json = key, root, data, stored_json

    @classmethod
    def from_store(cls, transaction: ReadTransaction) -> Self:
        key = _StateKey(transaction.space_key, compute_digest(transaction.space_key, transaction.agent))
        root = transaction.get_agent_options().get("workspace")
        if stored_json := transaction.fetch_optional(queries.LOAD_SYNC_STATE, uid=key.uid):
            return cls(key, root, msgspec.json.decode(stored_json, type=StoredState), stored_json)
        return cls(key, root, (root and load_legacy_state(transaction, root)) or StoredState(), None)

    def get_history(self, file_name: str) -> FileHistory:
        """Return the file's history, which becomes part of `data` if it is new."""
        return self.data.files.setdefault(file_name, FileHistory())

    def save(self, transaction: WriteTransaction) -> None:
        if transaction.space_key != self._key.space_key:  # raising also rolls back the creation of a new space
            raise ConflictError(f"The space {transaction.space_name!r} was erased during the sync.")
        transaction.execute(queries.SAVE_SYNC_STATE, uid=self._key.uid, state_json=self._serialize())

    def save_changes(self, runner: TransactionRunner) -> None:
        if (state_json := self._serialize()) != self._stored_json:
            runner.run_write(self.save, None)
            self._stored_json = state_json

    def _serialize(self) -> str:
        return msgspec.json.encode(self.data, order="deterministic").decode()


def load_legacy_state(transaction: ReadTransaction, root: str) -> StoredState | None:
    """Return the upgraded state that release 0.1 stored for the directory `root`, or None if there is none."""
    uid = compute_digest(transaction.space_key, transaction.agent, root)
    if (stored_json := transaction.fetch_optional(queries.LOAD_SYNC_STATE, uid=uid)) is None:
        return None
    state = json.loads(stored_json)
    notes = {file_name: IndexedNote(*values) for file_name, values in state.get("notes", {}).items()}
    return StoredState(legacy.upgrade_file_histories(state), notes)
