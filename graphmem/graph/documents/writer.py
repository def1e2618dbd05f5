"""Stores a document's text. Chunking and indexing follow in separate transactions."""

from collections.abc import Mapping, Sequence

from graphmem.graph.documents import queries
from graphmem.graph.documents.inputs import DocumentInput
from graphmem.graph.messages.filters import list_metadata_pairs
from graphmem.store.audience import Audience, build_audience
from graphmem.store.declarations import validate_properties
from graphmem.store.ids import compute_digest, generate_uid
from graphmem.store.item_updates import set_item_states
from graphmem.store.space_transactions import ReadTransaction, WriteTransaction


def register_documents(transaction: WriteTransaction, inputs: Sequence[DocumentInput]) -> list[str]:
    """Return a uid for each input. The same file, URL or text in the same scope updates the existing document.

    An input that names no agents keeps the audience of its existing document, so that a re-import never widens it.
    """
    identities = [_compute_identity(transaction, document) for document in inputs]
    rows = transaction.fetch_all(queries.FIND_BY_IDENTITY, identities=identities)
    readable_keys, shared_key = set(transaction.scope_keys), transaction.shared_scope_key
    preferred_last = sorted(rows, key=lambda row: (row.scope == shared_key, row.scope in readable_keys))
    audiences = {row.identity: transaction.get_scope_audience(row.scope) for row in preferred_last}
    scope_keys = [
        transaction.open_audience_scope(
            build_audience(document.agents) if document.agents else audiences.get(identity, Audience())
        )
        for document, identity in zip(inputs, identities, strict=True)
    ]
    uids_by_key = {(row.identity, row.scope): row.uid for row in rows}
    uids = [uids_by_key.setdefault(key, generate_uid()) for key in zip(identities, scope_keys, strict=True)]
    store_documents(transaction, dict(zip(uids, zip(inputs, scope_keys, strict=True), strict=True)))
    return uids


def store_documents(transaction: WriteTransaction, inputs_by_uid: Mapping[str, tuple[DocumentInput, str]]) -> None:
    """Write each input, paired with its scope key. A changed document is excluded from recall until it is ready."""
    rows = []
    for uid, (document, scope_key) in inputs_by_uid.items():
        properties = {
            "uid": uid,
            "space": transaction.space_key,
            "scope": scope_key,
            "identity": _compute_identity(transaction, document),
            "state": "pending",
            "title": document.title,
            "source": document.source,
            "revision": document.revision,
            "metadata": document.metadata,
            "metadata_pairs": list_metadata_pairs(document.metadata),
            "format": document.content.format,
            "text": document.content.text,
            "original": document.content.original,
            "tokens": document.content.tokens,
            "at": transaction.now,
            "updated_at": transaction.now,
        }
        rows.append(validate_properties("Document", properties))
    outdated_chunk_uids = transaction.fetch_one(queries.STORE_DOCUMENTS, rows=rows)
    set_item_states(transaction, outdated_chunk_uids, "pending")


def filter_unprocessed_inputs(transaction: ReadTransaction, inputs: Sequence[DocumentInput]) -> list[DocumentInput]:
    """Return the inputs that are new, changed or partly processed."""
    identities = [_compute_identity(transaction, document) for document in inputs]
    rows = transaction.fetch_all(queries.FIND_BY_IDENTITY, identities=identities)
    ready_revisions = {(row.identity, row.ready_revision) for row in rows}
    return [
        document
        for document, identity in zip(inputs, identities, strict=True)
        if (identity, document.revision) not in ready_revisions
    ]


def _compute_identity(transaction: ReadTransaction, document: DocumentInput) -> str:
    return compute_digest(transaction.space_key, document.source or document.revision)
