"""The files in cypher/graph/documents/, and their result types."""

from graphmem.records import DocumentState
from graphmem.store.cypher import Query, Row, StoredTime


class DocumentRow(Row):
    uid: str
    scope: str
    title: str
    source: str | None
    format: str
    state: DocumentState
    reason: str | None
    summary: str | None
    keywords: tuple[str, ...] | None
    tokens: int
    at: StoredTime
    updated_at: StoredTime
    metadata: str | None  # JSON


class StoredContent(Row):
    uid: str
    text: str
    original: bytes | None  # None if it was not requested, or if it equals the text


class IdentityRow(Row):
    identity: str
    scope: str
    uid: str
    ready_revision: str | None  # None unless the document is ready


FIND_BY_IDENTITY = Query("graph/documents/find_by_identity", IdentityRow)
LIST_DOCUMENTS = Query("graph/documents/list_documents", list[str])
LOAD_CONTENT = Query("graph/documents/load_content", StoredContent)
LOAD_DOCUMENTS = Query("graph/documents/load_documents", DocumentRow, collect=True)
STORE_DOCUMENTS = Query("graph/documents/store_documents", list[str])
