"""Reads stored documents."""

import json
from collections.abc import Sequence

from graphmem.errors import NotFoundError
from graphmem.graph.documents import queries
from graphmem.graph.documents.queries import StoredContent
from graphmem.records import Document
from graphmem.store.cypher import NO_LIMIT
from graphmem.store.space_transactions import ReadTransaction


def load_documents(transaction: ReadTransaction, uids: Sequence[str]) -> list[Document]:
    """Return the documents in the order of `uids`, without those that do not exist or are not readable."""
    return [
        Document(
            id=row.uid,
            title=row.title,
            source=row.source,
            format=row.format,
            state=row.state,
            reason=row.reason,
            summary=row.summary,
            keywords=row.keywords or (),
            tokens=row.tokens,
            at=transaction.convert_to_local(row.at),
            updated_at=transaction.convert_to_local(row.updated_at),
            metadata=json.loads(row.metadata or "{}"),
            agents=transaction.get_scope_agents(row.scope),
        )
        for row in transaction.fetch_all(queries.LOAD_DOCUMENTS, uids=list(uids))
    ]


def get_document(transaction: ReadTransaction, uid: str) -> Document:
    if documents := load_documents(transaction, [uid]):
        return documents[0]
    raise NotFoundError(f"The agent {transaction.agent!r} has no document {uid!r}. `documents list` shows the ids.")


def list_document_uids(
    transaction: ReadTransaction, states: Sequence[str], limit: int = NO_LIMIT, offset: int = 0
) -> list[str]:
    """Return the uids of the readable documents in `states`, oldest first."""
    return transaction.fetch_one(
        queries.LIST_DOCUMENTS, spaces=transaction.space_keys, states=list(states), limit=limit, offset=offset
    )


def load_document_content(transaction: ReadTransaction, uid: str, *, original: bool = False) -> StoredContent:
    """Return the document's text and, if `original` is true, its original bytes."""
    get_document(transaction, uid)
    return transaction.fetch_one(queries.LOAD_CONTENT, uids=[uid], original=original)
