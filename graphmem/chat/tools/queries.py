"""The files in cypher/chat/tools/, and their result types."""

from graphmem.store.cypher import Query, Row


class RecallableItemRow(Row):
    uid: str
    kind: str
    text: str
    timeline: str | None  # for a chunk, its document's uid
    redactions: str | None  # JSON


class RedactedChunkRow(Row):
    start: int  # its offset in the document's text
    text: str
    redactions: str  # JSON
    is_pending: bool  # the document has a new text, to which `start` does not apply


class ChunkLocationRow(Row):
    uid: str
    document_uid: str
    first_line: int
    last_line: int


FIND_LAST_SPEAKER = Query("chat/tools/find_last_speaker", str | None)
FIND_LAST_USER_MESSAGE = Query("chat/tools/find_last_user_message", str)
FIND_RECALLABLE_ITEMS = Query("chat/tools/find_recallable_items", RecallableItemRow)
FIND_SPEAKER_ENTITY = Query("chat/tools/find_speaker_entity", str)
LIST_REDACTED_CHUNKS = Query("chat/tools/list_redacted_chunks", RedactedChunkRow, collect=True)
LOAD_CHUNK_LOCATIONS = Query("chat/tools/load_chunk_locations", ChunkLocationRow)
