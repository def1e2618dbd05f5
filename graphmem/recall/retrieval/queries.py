"""The files in cypher/recall/retrieval/, and their result types."""

from graphmem.store.cypher import Map, Query, Row


class HitRow(Row):
    uid: str
    kind: str
    tokens: int
    timeline: str | None
    at_ms: int
    speaker: str | None


class KeywordHitRow(HitRow):
    term_indexes: list[int]


class EntityHitRow(HitRow):
    entity_uid: str


class VectorHitRow(HitRow):
    score: float  # (1 + cosine) / 2
    passage_offset: int


class CandidateRow(Row):
    uid: str
    kind: str
    tokens: int
    timeline: str | None
    at_ms: int
    text: str
    seq: int
    previous_uid: str | None
    id: str
    label: str | None
    speaker: str | None
    role: str | None
    start_offset: int | None
    table_header: str | None
    importance: float | None
    origin: str | None
    redactions: str | None  # JSON
    original_text: str | None


class EventSourcesRow(Row):
    uid: str
    source_uids: list[str]


class ExpansionRow(Row):
    source_uid: str
    via: str
    is_relation: bool
    target_uids: list[str]


class EntityNameMatch(Map):
    uid: str
    key: str
    names: list[str]


class SpeakerAlias(Map):
    id: str
    name: str
    entity_uid: str


class KnownNamesRow(Row):
    entities: list[EntityNameMatch]
    speakers: list[SpeakerAlias]


class RecentMessageRow(Row):
    role: str
    text: str
    redactions: str | None  # JSON


class Citation(Map):
    source_uid: str
    version_uid: str


class FactReferencesRow(Row):
    pinned_uids: list[str]
    citations: list[Citation]


class ChunkLinesRow(Row):
    uid: str
    first_line: int
    last_line: int


class DocumentSummaryRow(Row):
    uid: str
    title: str
    summary: str


FIND_KNOWN_NAMES = Query("recall/retrieval/find_known_names", KnownNamesRow)
LOAD_RECENT_MESSAGES = Query("recall/retrieval/load_recent_messages", RecentMessageRow, collect=True)

SEARCH_BY_COMMON_KEYWORDS = Query("recall/retrieval/search_by_common_keywords", KeywordHitRow, collect=True)
SEARCH_BY_ENTITY = Query("recall/retrieval/search_by_entity", EntityHitRow, collect=True)
SEARCH_BY_KEYWORD = Query("recall/retrieval/search_by_keyword", KeywordHitRow, collect=True)
SEARCH_BY_TIME_RANGE = Query("recall/retrieval/search_by_time_range", HitRow, collect=True)
SEARCH_BY_VECTOR = Query("recall/retrieval/search_by_vector", VectorHitRow, collect=True)

FIND_EXPANSION_EDGES = Query("recall/retrieval/find_expansion_edges", ExpansionRow, collect=True)
FIND_LATEST_EVENT = Query("recall/retrieval/find_latest_event", str)
FIND_PINNED_AND_CITING_FACTS = Query("recall/retrieval/find_pinned_and_citing_facts", FactReferencesRow)
LOAD_CANDIDATES = Query("recall/retrieval/load_candidates", CandidateRow, collect=True)
LOAD_EVENT_SOURCES = Query("recall/retrieval/load_event_sources", EventSourcesRow)

LOAD_CHUNK_LINES = Query("recall/retrieval/load_chunk_lines", ChunkLinesRow, collect=True)
LOAD_DOCUMENT_SUMMARIES = Query("recall/retrieval/load_document_summaries", DocumentSummaryRow)
