"""The files in cypher/editing/, and their result types."""

from graphmem.store.cypher import Map, Query, Row, Statement, StoredTime


class RedactableRow(Row):
    uid: str
    text: str  # verbatim
    indexed_text: str
    redactions: str | None  # JSON
    scope: str
    kind: str
    state: str
    role: str | None
    origin: str | None
    heading: str | None
    keywords: str  # a chunk's table header, or an event's emotion
    names: list[str]  # an event's people, places and other name fields


class MentionRow(Row):
    item_uid: str
    entity_uid: str
    is_redacted: bool
    name_keys: list[str]


class CitationRow(Row):
    item_uid: str
    source_uid: str
    offsets: list[int]
    is_indirect: bool  # through an event
    is_repetition: bool  # a reply that repeats a recalled fact


class IncomingCitationRow(Row):
    item_uid: str
    source_uid: str
    offsets: list[int]
    at: StoredTime
    group: str | None


class CitingEventsRow(Row):
    source_uid: str
    event_uids: list[str]


class StaleRepetitionRow(Row):
    reply_uid: str
    version_uid: str
    scope: str | None  # None if the version has been deleted


class OrphanRow(Row):
    entity_uids: list[str]
    name_uids: list[str]  # aliases and merged entities
    speaker_uids: list[str]  # the remaining entities that lose a display name


class SpeakerAlias(Map):
    uid: str
    name: str
    speaker_id: str
    scope: str


class SpeakerRow(Row):
    uid: str
    name: str
    aliases: list[SpeakerAlias]  # oldest first


class AffectedHistory(Map):
    subject_uid: str
    predicate: str


class HistoryRow(Row):
    subject_uid: str
    predicate: str


class DeletedMessage(Map):
    uid: str
    digest: str


class Repetition(Map):
    uid: str  # of the reply
    offsets: list[int]
    scope: str  # of the version


class DeletionImpactRow(Row):
    """What must be updated after a set of items is deleted."""

    histories: list[AffectedHistory]
    visible_kinds: list[str]  # one for each deleted item that the agent can read
    messages: list[DeletedMessage]
    repetitions: list[Repetition]
    entity_uids: list[str]
    kept_derived_count: int


class DisplayName(Map):
    id: str
    name: str


class MovePageRow(Row):
    scope: str
    uids: list[str]
    speakers: list[DisplayName]
    is_last: bool


class DerivedItemRow(Row):
    uid: str
    scope: str
    source_scopes: list[str]
    event_agent: str | None  # None unless it is an event


class MovedVersionRow(Row):
    uid: str
    subject_uid: str
    predicate_key: str
    merged_from: tuple[str, ...]


class VersionValueRow(Row):
    uid: str
    scope: str
    value: str


class MessageStateRow(Row):
    digest: str
    position: str
    timeline: str


class MergedEntityRow(Row):
    uid: str
    name: str
    target_uid: str


class ProcessingRow(Row):
    uid: str
    revision: str
    title: str
    format: str
    text: str
    chunk_uids: list[str]


class UnchangedDocumentRow(Row):
    uid: str
    scope: str
    at: StoredTime


COUNT_VISIBLE_ITEMS = Query("editing/count_visible_items", int)
DELETE_CITATIONS = Statement("editing/delete_citations")
DELETE_EMPTY_DIARIES = Statement("editing/delete_empty_diaries")
DELETE_ITEM_MENTIONS = Query("editing/delete_item_mentions", list[str])
FIND_CASCADE_ITEMS = Query("editing/find_cascade_items", list[str])
FIND_DELETABLE_SOURCES = Query("editing/find_deletable_sources", list[str])
FIND_ORPHAN_ENTITIES = Query("editing/find_orphan_entities", OrphanRow)
INVALIDATE_SUMMARIES = Statement("editing/invalidate_summaries")
LOAD_DELETION_IMPACT = Query("editing/load_deletion_impact", DeletionImpactRow)

DELETE_SESSION = Statement("editing/delete_session")
LIST_SPEAKER_MESSAGES = Query("editing/list_speaker_messages", list[str])
LOAD_MESSAGE_STATE = Query("editing/load_message_state", MessageStateRow)

DELETE_EVENT_RELATION = Query("editing/delete_event_relation", int)

FIND_MERGE_ALIASES = Query("editing/find_merge_aliases", list[str])
FIND_MERGED_ENTITIES = Query("editing/find_merged_entities", MergedEntityRow)
IS_ONLY_MENTIONED = Query("editing/is_only_mentioned", bool)
LIST_ENTITY_SCOPES = Query("editing/list_entity_scopes", list[str])
MERGE_ENTITIES = Statement("editing/merge_entities")
UNMERGE_ENTITY = Statement("editing/unmerge_entity")

ATTACH_CHUNKS = Statement("editing/attach_chunks")
DELETE_DOCUMENT = Statement("editing/delete_document")
FAIL_PROCESSING = Statement("editing/fail_processing")
FIND_UNCHANGED_DOCUMENTS = Query("editing/find_unchanged_documents", UnchangedDocumentRow)
FINISH_PROCESSING = Query("editing/finish_processing", list[str])
LIST_CHUNKS = Query("editing/list_chunks", list[str])
SET_DOCUMENT_SCOPE = Statement("editing/set_document_scope")
START_PROCESSING = Query("editing/start_processing", ProcessingRow)

BEGIN_ERASURE = Query("editing/begin_erasure", str)
ERASE_NODES = Query("editing/erase_nodes", int)
FINISH_ERASURE = Statement("editing/finish_erasure")

ADVANCE_SESSION_MOVE = Query("editing/advance_session_move", MovePageRow)
CLAMP_STATEMENTS = Statement("editing/clamp_statements")
COUNT_UNREADABLE_MESSAGES = Query("editing/count_unreadable_messages", int)
DELETE_DIARIES = Statement("editing/delete_diaries")
DELETE_EMPTY_SESSIONS = Statement("editing/delete_empty_sessions")
DELETE_MESSAGE_LINKS = Statement("editing/delete_message_links")
DETACH_CITATIONS = Statement("editing/detach_citations")
DETACH_ENTITY = Query("editing/detach_entity", list[str])
FILTER_EVENTS = Query("editing/filter_events", list[str])
FILTER_REDACTED_ITEMS = Query("editing/filter_redacted_items", list[str])
FIND_ORPHAN_REPLIES = Query("editing/find_orphan_replies", list[str])
HIDE_PENDING_REPLIES = Statement("editing/hide_pending_replies")
IS_ERASED_SINCE = Query("editing/is_erased_since", bool)
IS_SPEAKER = Query("editing/is_speaker", bool)
LINK_REDACTIONS = Statement("editing/link_redactions")
LINK_REPETITIONS = Query("editing/link_repetitions", StaleRepetitionRow)
LINK_REPLIES = Statement("editing/link_replies")
LINK_TARGETS = Statement("editing/link_targets")
LIST_CITATIONS = Query("editing/list_citations", CitationRow)
LIST_CITING_EVENTS = Query("editing/list_citing_events", CitingEventsRow)
LIST_CITING_HISTORIES = Query("editing/list_citing_histories", HistoryRow)
LIST_DERIVED_ITEMS = Query("editing/list_derived_items", DerivedItemRow)
LIST_EXPIRED_ITEMS = Query("editing/list_expired_items", list[str])
LIST_INCOMING_CITATIONS = Query("editing/list_incoming_citations", IncomingCitationRow)
LIST_MENTIONS = Query("editing/list_mentions", MentionRow)
LIST_MOVED_VERSIONS = Query("editing/list_moved_versions", MovedVersionRow)
LIST_REMAINING_SOURCES = Query("editing/list_remaining_sources", list[str])
LIST_SCOPE_ITEMS = Query("editing/list_scope_items", list[str])
LIST_SESSION_DERIVED_ITEMS = Query("editing/list_session_derived_items", DerivedItemRow)
LIST_SPEAKER_VERSIONS = Query("editing/list_speaker_versions", list[str])
LOAD_REDACTABLE_ITEMS = Query("editing/load_redactable_items", RedactableRow)
LOAD_SPEAKERS = Query("editing/load_speakers", SpeakerRow)
LOAD_VERSION_VALUES = Query("editing/load_version_values", VersionValueRow)
RETYPE_MENTIONS = Statement("editing/retype_mentions")
SET_SESSION_SCOPE = Statement("editing/set_session_scope")
UNLINK_REDACTIONS = Query("editing/unlink_redactions", list[str])
