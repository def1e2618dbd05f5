"""The files in cypher/extraction/, and their result types."""

from graphmem.store.cypher import Map, Query, Row, Statement


class SpeakerEntity(Map):
    uid: str
    name: str


class UnconsolidatedMessageRow(Row):
    uid: str
    digest: str
    state: str
    kind: str
    scope: str
    tokens: int
    vector: list[float] | None
    speaker: SpeakerEntity | None
    has_event: bool
    redactions: str | None  # JSON
    is_unlinked: bool  # no extractor has linked its names


class SummaryInputRow(Row):
    revision: str
    title: str
    text: str  # the first `$max_chars` characters


ARE_MESSAGES_UNCHANGED = Query("extraction/are_messages_unchanged", bool)
CITE_ALIAS_SOURCES = Statement("extraction/cite_alias_sources")
HAS_FACT_TOMBSTONE = Query("extraction/has_fact_tombstone", bool)
LIST_UNCONSOLIDATED_MESSAGES = Query("extraction/list_unconsolidated_messages", UnconsolidatedMessageRow)
LIST_UNCONSOLIDATED_SESSIONS = Query("extraction/list_unconsolidated_sessions", list[str])
MARK_CONSOLIDATED = Statement("extraction/mark_consolidated")
RELATE_SIMILAR_EVENTS = Statement("extraction/relate_similar_events")

LIST_PENDING_DIARY_EVENT_TIMES = Query("extraction/list_pending_diary_event_times", list[int])  # Unix milliseconds
STORE_DIARY = Statement("extraction/store_diary")

LIST_UNSUMMARIZED_DOCUMENTS = Query("extraction/list_unsummarized_documents", list[str])
LOAD_SUMMARY_INPUT = Query("extraction/load_summary_input", SummaryInputRow)
STORE_DOCUMENT_SUMMARY = Statement("extraction/store_document_summary")
