"""Erases a whole space, in batches."""

from functools import partial

from graphmem.editing import queries
from graphmem.store.cypher import Transaction
from graphmem.store.items import MAX_DELETED_CHARS
from graphmem.store.spaces import lock_existing_space
from graphmem.transactions.engine import Engine

_BATCH_SIZE = 2000
_DOCUMENT_BATCH_SIZE = 20
_LABELS = ("Item", "Fact", "Document", "Session", "Receipt", "Tombstone", "Job", "Diary", "Mirror", "Scope")


def erase_space(engine: Engine, space_name: str, timeout: float | None) -> bool:
    """Return whether the space existed. The first transaction hides it from all readers; a second call resumes."""

    def begin_erasure(transaction: Transaction) -> str | None:
        lock_existing_space(transaction, space_name)
        return transaction.fetch_optional(queries.BEGIN_ERASURE, name=space_name)

    def erase_batch(label: str, skipped_kind: str, transaction: Transaction) -> int:
        lock_existing_space(transaction, space_name)
        limit = _DOCUMENT_BATCH_SIZE if label == "Document" else _BATCH_SIZE
        query = queries.ERASE_NODES.fill(label=label)
        return transaction.fetch_one(
            query, space=space_key, skipped_kind=skipped_kind, limit=limit, max_chars=MAX_DELETED_CHARS
        )

    if (space_key := engine.run_transaction(begin_erasure, timeout, write=True)) is None:
        return False
    # The first pass skips entities, so that no batch has to detach all of a hub's edges at once.
    for label, skipped_kind in [("Item", "entity"), *((label, "") for label in _LABELS)]:
        while engine.run_transaction(partial(erase_batch, label, skipped_kind), timeout, write=True):
            pass
    engine.run_transaction(
        lambda transaction: transaction.execute(queries.FINISH_ERASURE, space=space_key), timeout, write=True
    )
    return True
