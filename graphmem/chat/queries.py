"""The files in cypher/chat/, and their result types."""

from graphmem.store.cypher import Query, Row, Statement


class SessionTailRow(Row):
    uid: str
    position: str
    tokens: int
    kind: str
    media_chars: int  # the size of its content beyond its text
    redactions: str | None  # JSON


CLAIM_FLUSH = Query("chat/claim_flush", bool)
LIST_SESSION_TAIL = Query("chat/list_session_tail", SessionTailRow, collect=True)
STORE_SUMMARY = Statement("chat/store_summary")
