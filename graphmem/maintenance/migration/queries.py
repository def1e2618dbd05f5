"""The files in cypher/maintenance/migration/, and their result types.

Each LIST query with `KeyRow` returns, in order, the first `$limit` keys after `$after`.
"""

from graphmem.store.cypher import Map, Query, Row, Statement, StoredTime


class ProgressRow(Row):
    phase_index: int
    cursor: str  # the phase's last migrated key


class KeyRow(Row):
    key: str
    size: int  # the cost of migrating it, in characters


class SessionRow(Row):
    uid: str
    scope: str
    speaker_ids: list[str | None]


class MessageRow(Row):
    uid: str
    text: str
    at: StoredTime
    metadata: str | None
    session_scope: str
    size: int


class NameUsage(Map):
    scope: str
    name: str


class AliasRow(Row):
    uid: str
    scope: str
    name_key: str
    source_scopes: list[str]
    usages: list[NameUsage]  # of a display name: the names in its speaker's messages


class EventRow(Row):
    uid: str
    text: str
    at: StoredTime
    metadata: str | None
    scope: str
    agent: str
    seq: int
    is_on_timeline: bool
    source_scopes: list[str]


class DocumentRow(Row):
    uid: str
    metadata: str


class CitationRow(Row):
    item_uid: str
    source_uid: str
    kind: str
    text: str  # a fact's value, or an event's text
    origin: str
    is_essential: bool


class VersionRow(Row):
    uid: str
    scope: str
    fact_uid: str
    predicate_key: str
    subject_uid: str
    merged_from: tuple[str, ...]
    text: str
    tokens: int
    predicate: str
    value: str
    origin: str
    at: StoredTime
    recorded_at: StoredTime
    seq: int
    tie_order: int | None
    replaces: bool
    operation: str | None  # None until it is migrated
    target_uids: list[str]
    edited_uid: str | None
    is_standalone: bool
    retracted: bool
    reverted: bool
    source_scopes: list[str]


class SuppressedItemRow(Row):
    uid: str
    text_length: int
    is_permanent: bool
    cause_uids: list[str]


class CauseRow(Row):
    uid: str
    scope: str
    value: str | None  # set for a fact
    text: str
    origin: str


LIST_UNMIGRATED_SPACES = Query("maintenance/migration/list_unmigrated_spaces", list[str])
OPEN_SPACE = Query("maintenance/migration/open_space", ProgressRow)
SAVE_PROGRESS = Statement("maintenance/migration/save_progress")

LIST_ALIASES = Query("maintenance/migration/list_aliases", KeyRow, collect=True)
LIST_CAUSES = Query("maintenance/migration/list_causes", KeyRow, collect=True)
LIST_CITATIONS = Query("maintenance/migration/list_citations", KeyRow, collect=True)
LIST_DOCUMENTS = Query("maintenance/migration/list_documents", KeyRow, collect=True)
LIST_EVENTS = Query("maintenance/migration/list_events", KeyRow, collect=True)
LIST_FORGOTTEN_ITEMS = Query("maintenance/migration/list_forgotten_items", KeyRow, collect=True)
LIST_HISTORIES = Query("maintenance/migration/list_histories", KeyRow, collect=True)
LIST_MESSAGES = Query("maintenance/migration/list_messages", KeyRow, collect=True)
LIST_SESSIONS = Query("maintenance/migration/list_sessions", KeyRow, collect=True)
LIST_SUPPRESSED_ITEMS = Query("maintenance/migration/list_suppressed_items", KeyRow, collect=True)
LIST_VERSIONS = Query("maintenance/migration/list_versions", KeyRow, collect=True)

LOAD_ALIASES = Query("maintenance/migration/load_aliases", AliasRow, collect=True)
LOAD_CAUSES = Query("maintenance/migration/load_causes", CauseRow, collect=True)
LOAD_CITATIONS = Query("maintenance/migration/load_citations", CitationRow, collect=True)
LOAD_DOCUMENTS = Query("maintenance/migration/load_documents", DocumentRow, collect=True)
LOAD_EVENTS = Query("maintenance/migration/load_events", EventRow, collect=True)
LOAD_MESSAGES = Query("maintenance/migration/load_messages", MessageRow, collect=True)
LOAD_SESSION_SPEAKERS = Query("maintenance/migration/load_session_speakers", SessionRow, collect=True)
LOAD_SUPPRESSED_ITEMS = Query("maintenance/migration/load_suppressed_items", SuppressedItemRow, collect=True)
LOAD_VERSIONS = Query("maintenance/migration/load_versions", VersionRow, collect=True)

COPY_ALIASES = Statement("maintenance/migration/copy_aliases")
DELETE_PROJECTION_EDGES = Statement("maintenance/migration/delete_projection_edges")
SET_CITATIONS = Statement("maintenance/migration/set_citations")
SET_METADATA_PAIRS = Statement("maintenance/migration/set_metadata_pairs")
SET_SESSION_SCOPES = Statement("maintenance/migration/set_session_scopes")
