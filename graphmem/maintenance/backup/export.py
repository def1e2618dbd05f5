"""Writes spaces to an archive while the server runs."""

import gzip
import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO

from graphmem.errors import ConflictError, GraphmemError, InputError, NotFoundError, TimedOutError
from graphmem.maintenance.backup import queries
from graphmem.maintenance.backup.archive import (
    ARCHIVE_VERSION,
    ARCHIVED_LABELS,
    LINKED_LABELS,
    ArchivedEdge,
    decode_record,
    encode_record,
)
from graphmem.maintenance.backup.queries import SpaceSnapshotRow
from graphmem.store.cypher import InconsistentReadError, Properties, Transaction
from graphmem.store.format import STORE_FORMAT
from graphmem.store.queries import StoreState
from graphmem.store.spaces import lock_existing_space
from graphmem.transactions.embedders import load_store_state
from graphmem.transactions.engine import Engine

_UNLOCKED_READ_TIMEOUT_SECONDS = 6 * 3600
_PAGE_BYTES = 500_000


def export_spaces(
    engine: Engine, path: Path, space_names: Sequence[str], on_progress: Callable[[int], None], *, require_all: bool
) -> list[str]:
    """Create `path` atomically, and return the exported names. Unless `require_all`, a missing space is skipped."""
    store_state = engine.embedders.load_store_state()
    header = {
        "graphmem_archive": ARCHIVE_VERSION,
        "format": STORE_FORMAT,
        "model": store_state.model,
        "probe": store_state.fingerprint or None,
    }
    exported_names, record_count = [], 0
    with _translate_write_errors(), tempfile.TemporaryDirectory(dir=path.parent, prefix=".graphmem-") as directory:
        staged_path = Path(directory, "archive")
        staged_path.touch(mode=0o600)
        with gzip.open(staged_path, "wb", compresslevel=1) as stream, Path(directory, "space").open("w+b") as snapshot:
            stream.write(encode_record(header))
            for name in space_names:
                if _write_snapshot(engine, name, snapshot):
                    exported_names.append(name)
                    for lines in _read_snapshot_with_vectors(engine, store_state, snapshot):
                        stream.write(b"".join(lines))
                        record_count += len(lines)
                        on_progress(len(lines))
                elif require_all:
                    raise NotFoundError(f"There is no space {name!r}. `spaces list` shows them all.")
            stream.write(encode_record({"end": record_count}))
        with staged_path.open("rb+") as file:
            os.fsync(file.fileno())
        staged_path.replace(path)
    return exported_names


@contextmanager
def _translate_write_errors() -> Iterator[None]:
    try:
        yield
    except GraphmemError:  # TimedOutError is also an OSError
        raise
    except OSError as error:
        raise InputError(f"Cannot write the archive: {error.strerror}. Check its directory and the disk.") from None


def _write_snapshot(engine: Engine, space_name: str, file: IO[bytes]) -> bool:
    """Write the space as of one moment to `file`, and return whether it exists.

    Neo4j has no snapshot isolation. The first attempt holds no lock, and is valid if nothing was written meanwhile. The
    second holds the space's lock, which the server releases at the timeout even if this process is suspended.
    """
    lock_and_load_space = partial(_lock_and_load_space, space_name)
    if (initial_row := engine.run_transaction(lock_and_load_space, write=True)) is None:
        return False
    with suppress(InconsistentReadError):
        write_records = partial(_write_records, initial_row, file)
        engine.connection.run_streaming_transaction(write_records, _UNLOCKED_READ_TIMEOUT_SECONDS, write=False)
        # Taking the lock waits for a commit that is partly visible, and itself counts as one write.
        expected_row = SpaceSnapshotRow(initial_row.space, initial_row.write_count + 1)
        if engine.run_transaction(lock_and_load_space, write=True) == expected_row:
            return True

    def write_records_with_lock(transaction: Transaction) -> bool:
        if row := lock_and_load_space(transaction):
            _write_records(row, file, transaction)
        return row is not None

    try:  # the commit fails if the server has released the lock
        return engine.connection.run_streaming_transaction(write_records_with_lock, engine.settings.timeout, write=True)
    except TimedOutError as error:
        raise TimedOutError(
            f"The space {space_name!r} is being written, and could not be read under its lock within "
            f"timeout={engine.settings.timeout:g} s. No archive was created. Export again, or raise that setting."
        ) from error


def _lock_and_load_space(space_name: str, transaction: Transaction) -> SpaceSnapshotRow | None:
    lock_existing_space(transaction, space_name)
    return transaction.fetch_optional(queries.LOAD_SPACE, name=space_name)


def _write_records(row: SpaceSnapshotRow, file: IO[bytes], transaction: Transaction) -> None:
    """Replace the content of `file` with the space. Vectors are most of the data, and are read later."""
    file.seek(0)
    file.truncate()
    file.write(encode_record({"space": row.space, "writes": row.write_count}))
    space_key = row.space["key"]
    for label in ARCHIVED_LABELS:
        for node in transaction.stream(queries.STREAM_NODES.fill(label=label), space=space_key):
            properties = {name: value for name, value in node.properties.items() if value is not None}
            file.write(encode_record({"labels": node.labels, "node": properties}))
    for label in LINKED_LABELS:
        for edge in transaction.stream(queries.STREAM_EDGES.fill(label=label), space=space_key, labels=LINKED_LABELS):
            archived = ArchivedEdge(label, edge.start_uid, edge.type, edge.end_label, edge.end_uid, edge.properties)
            file.write(encode_record({"edge": archived}))


def _read_snapshot_with_vectors(engine: Engine, store_state: StoreState, snapshot: IO[bytes]) -> Iterator[list[bytes]]:
    """Yield the snapshot's lines in pages, with each item's vector added."""

    def load_vectors(items: list[Properties], transaction: Transaction) -> dict[str, bytes]:
        query = queries.LOAD_VECTORS.fill(slot=store_state.slot, dimensions=str(len(store_state.fingerprint)))
        lookups = [{"uid": item["uid"], "text": item["text"], "heading": item.get("heading", "")} for item in items]
        vectors = {row.uid: row.vector.raw() for row in transaction.fetch_all(query, lookups=lookups)}
        if load_store_state(transaction).generation != store_state.generation:
            raise ConflictError("A reindex finished during the export. Export again.")
        return vectors

    snapshot.seek(0)
    while lines := snapshot.readlines(_PAGE_BYTES):
        node_records = {index: decode_record(line) for index, line in enumerate(lines) if line.startswith(b'{"labels"')}
        item_records = {index: record for index, record in node_records.items() if "Item" in record["labels"]}
        if item_records and store_state.fingerprint:
            vectors = engine.run_transaction(
                partial(load_vectors, [record["node"] for record in item_records.values()])
            )
            for index, record in item_records.items():
                lines[index] = encode_record(record | {"vector": vectors.get(record["node"]["uid"])})
        yield lines
