"""Idempotency keys: a write that is repeated with its key returns the first result, and writes nothing."""

from collections.abc import Callable, Iterable, Mapping

from graphmem.errors import ConflictError
from graphmem.store import queries
from graphmem.store.declarations import validate_properties
from graphmem.store.ids import compute_digest
from graphmem.store.space_transactions import ReadTransaction, WriteTransaction


def run_idempotent(
    transaction: WriteTransaction, key: str | None, request: object, write: Callable[[], list[str]]
) -> list[str]:
    """Return the uids that `write` returns, or that it returned when `key` was first used with the same `request`."""
    uids = find_idempotent_result(transaction, key, request)
    if uids is None:
        uids = write()
        save_idempotent_result(transaction, key, request, uids)
    return uids


def find_idempotent_result(transaction: ReadTransaction, key: str | None, request: object) -> list[str] | None:
    """Return the uids saved under `key`; None if `key` is None or unused. Raise if it was used for another request."""
    if key is None:
        return None
    record = transaction.fetch_optional(queries.FIND_IDEMPOTENCY_RECORDS, uids=[_compute_record_uid(transaction, key)])
    if record and record.digest != compute_digest(transaction.space_key, request):
        raise ConflictError(f"The key {key!r} was already used for a different write. Use a new key.")
    return record.results if record else None


def save_idempotent_result(transaction: WriteTransaction, key: str | None, request: object, uids: list[str]) -> None:
    if key is not None:
        save_idempotency_records(transaction, {key: (request, uids)})


def find_used_keys(transaction: ReadTransaction, keys: Iterable[str]) -> set[str]:
    keys_by_uid = {_compute_record_uid(transaction, key): key for key in keys}
    records = transaction.fetch_all(queries.FIND_IDEMPOTENCY_RECORDS, uids=list(keys_by_uid))
    return {keys_by_uid[record.uid] for record in records}


def save_idempotency_records(transaction: WriteTransaction, writes: Mapping[str, tuple[object, list[str]]]) -> None:
    """Store the request and the resulting uids of each key in `writes`."""
    rows = [
        {
            "uid": _compute_record_uid(transaction, key),
            "space": transaction.space_key,
            "digest": compute_digest(transaction.space_key, request),
            "results": uids,
        }
        for key, (request, uids) in writes.items()
    ]
    transaction.execute(queries.CREATE_IDEMPOTENCY_RECORDS, rows=[validate_properties("Receipt", row) for row in rows])


def get_single_result[T](records: list[T], key: str | None) -> T:
    """Return the record of a single write. `records` is empty if a repeated write's result has been deleted."""
    if not records:
        raise ConflictError(f"What the key {key!r} wrote has been deleted since. Use a new key to write it again.")
    return records[0]


def _compute_record_uid(transaction: ReadTransaction, key: str) -> str:
    return compute_digest(transaction.space_key, transaction.agent, key)
