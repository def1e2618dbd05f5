"""Shares and deletes documents."""

from collections.abc import Collection, Sequence

from graphmem.editing import queries
from graphmem.editing.deletion import delete_with_cascade, sum_deletions
from graphmem.editing.redaction import remove_redactions
from graphmem.graph.documents.reader import get_document
from graphmem.records import Deletion
from graphmem.store.audience import build_audience
from graphmem.store.item_updates import move_items_to_scope
from graphmem.store.space_transactions import WriteTransaction
from graphmem.transactions.effects import EditResult, Effects


def share_document(transaction: WriteTransaction, uid: str, agents: Collection[str]) -> None:
    get_document(transaction, uid)
    scope_key = transaction.open_audience_scope(build_audience(agents))
    move_items_to_scope(transaction, transaction.fetch_one(queries.LIST_CHUNKS, uid=uid), scope_key)
    transaction.execute(queries.SET_DOCUMENT_SCOPE, uid=uid, scope=scope_key)


def delete_documents(transaction: WriteTransaction, uids: Sequence[str]) -> EditResult[Deletion]:
    deletions, effects = [], Effects.NONE
    for uid in uids:
        get_document(transaction, uid)
        chunk_result = delete_with_cascade(transaction, transaction.fetch_one(queries.LIST_CHUNKS, uid=uid))
        transaction.execute(queries.DELETE_DOCUMENT, uid=uid)
        deletions += [Deletion({"document": 1}), chunk_result.value]
        effects |= chunk_result.effects
    return EditResult(sum_deletions(deletions), effects)


def restore_documents(transaction: WriteTransaction, uids: Sequence[str]) -> Effects:
    """Undo what `memory_forget` redacted in the documents."""
    documents = [get_document(transaction, uid) for uid in uids]
    chunk_uids = [uid for document in documents for uid in transaction.fetch_one(queries.LIST_CHUNKS, uid=document.id)]
    return remove_redactions(transaction, chunk_uids)
