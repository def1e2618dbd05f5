"""Makes each document's metadata filterable."""

from collections.abc import Sequence

from graphmem.graph.messages.filters import list_metadata_pairs
from graphmem.maintenance.migration import queries
from graphmem.store.space_transactions import WriteTransaction


def migrate_documents(transaction: WriteTransaction, uids: Sequence[str]) -> None:
    rows = [
        {"uid": document.uid, "metadata_pairs": list_metadata_pairs(document.metadata)}
        for document in transaction.fetch_all(queries.LOAD_DOCUMENTS, uids=uids)
    ]
    transaction.execute(queries.SET_METADATA_PAIRS, rows=rows)
