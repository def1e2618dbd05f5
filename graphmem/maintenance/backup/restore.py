"""Restores an archive's spaces. Each is hidden until it is complete, and a second run restarts an interrupted one."""

import json
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from itertools import groupby
from operator import attrgetter
from pathlib import Path

import numpy as np

from graphmem.editing.erasure import erase_space
from graphmem.errors import ConflictError, NotFoundError
from graphmem.inference.embedding import is_same_fingerprint
from graphmem.maintenance.backup import queries
from graphmem.maintenance.backup.archive import ArchivedEdge, ArchiveRecord, read_archive, verify_archive
from graphmem.maintenance.migration.spaces import migrate_space
from graphmem.store.cypher import Transaction, pack_vector
from graphmem.store.ids import generate_uid
from graphmem.store.queries import CREATE_SPACE, VectorSlotRow
from graphmem.store.spaces import lock_existing_space, lock_space
from graphmem.transactions.backfill import embed_missing_items
from graphmem.transactions.engine import Engine

_MAX_BATCH_BYTES = 2_000_000
_MAX_BATCH_RECORDS = 2000
_MAX_LISTED_NAMES = 20  # in an error message


def restore_spaces(
    engine: Engine,
    path: Path,
    space_names: Sequence[str] | None,
    on_progress: Callable[[int], None],
    *,
    replace: bool,
    keep_workspaces: bool = False,
) -> list[str]:
    """Restore `space_names`, or all spaces if it is None, and return their names."""
    header, archived_names = verify_archive(path)
    if missing_names := [name for name in space_names or () if name not in archived_names]:
        raise NotFoundError(
            f"{path} has no space {missing_names[0]!r}. It has: {', '.join(archived_names[:_MAX_LISTED_NAMES])}."
        )
    selected_names = set(archived_names if space_names is None else space_names)
    if not replace and (existing_names := engine.run_transaction(partial(_find_existing_spaces, selected_names))):
        raise ConflictError(
            f"These spaces exist already: {', '.join(existing_names[:_MAX_LISTED_NAMES])}. Nothing was changed. "
            "Choose the others with --space, or overwrite with --replace."
        )
    engine.embedders.get_active()  # a new store records its model now
    store_state = engine.embedders.load_store_state()
    has_same_model = is_same_fingerprint(store_state.fingerprint, header.get("probe") or ())
    vector_generation = store_state.generation if has_same_model else None

    writer = None
    for batch in _read_batches(path):
        record = batch[0]
        if "space" in record or "end" in record:
            if writer:
                writer.migrate(engine)
                engine.run_transaction(writer.finish, write=True)
                writer = None
            if (name := record.get("space", {}).get("name")) in selected_names:
                # Erasing a space that is not active removes the remains of an interrupted import.
                if replace or not engine.run_transaction(partial(_find_existing_spaces, [name])):
                    erase_space(engine, name, None)
                writer = _SpaceWriter(record, vector_generation, keep_workspaces)
                engine.run_transaction(writer.begin, write=True)
        elif writer:
            write_batch = writer.write_edges if "edge" in record else writer.write_nodes
            engine.run_transaction(partial(write_batch, batch), write=True)
            on_progress(len(batch))
    embed_missing_items(engine, on_progress)
    return [name for name in archived_names if name in selected_names]


def _find_existing_spaces(names: Collection[str], transaction: Transaction) -> list[str]:
    return transaction.fetch_one(queries.FIND_EXISTING_SPACES, names=list(names))


def _read_batches(path: Path) -> Iterator[list[ArchiveRecord]]:
    """Yield batches of consecutive nodes or consecutive edges. Any other record is a batch of one."""
    for first_key, records in groupby(read_archive(path), lambda pair: next(iter(pair[0]))):
        batch, batch_bytes = [], 0
        for record, record_bytes in records:
            batch.append(record)
            batch_bytes += record_bytes
            if first_key == "space" or len(batch) == _MAX_BATCH_RECORDS or batch_bytes > _MAX_BATCH_BYTES:
                yield batch
                batch, batch_bytes = [], 0
        if batch:
            yield batch


class _SpaceWriter:
    """`vector_generation` is the store's generation if the archive's vectors are from the store's model, else None."""

    def __init__(self, space_record: ArchiveRecord, vector_generation: int | None, keep_workspaces: bool) -> None:
        self._space, self._write_count = space_record["space"], space_record["writes"]
        self._name, self._key = self._space["name"], self._space["key"]
        self._vector_generation, self._keep_workspaces = vector_generation, keep_workspaces
        self._run_id = generate_uid()

    def begin(self, transaction: Transaction) -> None:
        options = json.loads(self._space["options"])
        if not self._keep_workspaces:  # an archive must not choose which local directories are read and written
            for agent_options in options.get("agents", {}).values():
                agent_options.pop("workspace", None)
        properties = self._space | {"state": "erasing", "restoring": self._run_id, "options": json.dumps(options)}
        lock_space(transaction, self._name)
        if transaction.fetch_optional(CREATE_SPACE, properties=properties) is None:
            raise ConflictError(f"The space {self._name!r} was created during the import. Import again.")

    def write_nodes(self, records: list[ArchiveRecord], transaction: Transaction) -> None:
        vector_slot = self._lock_space(transaction)
        can_use_vectors = vector_slot.generation == self._vector_generation
        rows = []
        for record in records:
            properties = record["node"]
            vector = np.frombuffer(record["vector"], ">f4") if can_use_vectors and record.get("vector") else None
            if "Item" in record["labels"] and properties["state"] != "unindexed":
                properties = properties | {"unembedded": True if vector is None else None}
            rows.append({"labels": record["labels"], "properties": properties, "vector": pack_vector(vector)})
        transaction.execute(queries.CREATE_NODES.fill(slot=vector_slot.slot), rows=rows)

    def write_edges(self, records: list[ArchiveRecord], transaction: Transaction) -> None:
        self._lock_space(transaction)
        get_labels = attrgetter("start_label", "end_label")
        edges = sorted((ArchivedEdge(*record["edge"]) for record in records), key=get_labels)
        for (start_label, end_label), group in groupby(edges, get_labels):
            statement = queries.CREATE_EDGES.fill(start=start_label, end=end_label)
            transaction.execute(statement, rows=[edge._asdict() for edge in group], space=self._key)

    def migrate(self, engine: Engine) -> None:
        """Upgrade a space from a version 1 archive, while it is still hidden."""
        if "format" not in self._space:
            migrate_space(engine.connection.get_client(), self._name, self._run_id)

    def finish(self, transaction: Transaction) -> None:
        self._lock_space(transaction)
        transaction.execute(queries.FINISH_RESTORE, space=self._key, write_count=self._write_count)

    def _lock_space(self, transaction: Transaction) -> VectorSlotRow:
        """Lock the space, verify that this run still owns it, and return the store's vector slot."""
        lock_existing_space(transaction, self._name)
        vector_slot = transaction.fetch_optional(queries.CHECK_RESTORE_OWNERSHIP, space=self._key, run_id=self._run_id)
        if vector_slot is None:
            raise ConflictError(f"Another import, or an erase, has taken over the space {self._name!r}.")
        return vector_slot
