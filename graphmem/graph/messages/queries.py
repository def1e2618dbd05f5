"""The files in cypher/graph/messages/, and their result types."""

from graphmem.store.cypher import Map, Query, Row, Statement, StoredTime


class MessageRow(Row):
    id: str
    session: str
    role: str
    text: str
    content: str | None  # JSON
    at: StoredTime
    name: str | None
    speaker: str | None
    agent: str
    metadata: str | None  # JSON
    extra: str | None  # JSON
    uid: str
    ephemeral: bool
    redactions: str | None  # JSON


class Source(Row):
    uid: str
    text: str  # verbatim
    scope: str
    role: str | None  # set for a message


class MessageIdRow(Row):
    id: str
    session: str
    uid: str


class ExistingMessageRow(Row):
    uid: str
    input_digest: str
    stored_digest: str | None
    is_deleted: bool
    is_rewound: bool


class TurnMessage(Map):
    uid: str
    role: str
    kind: str
    agent: str
    speaker: str | None = None
    names_question: bool = False  # it has a REPLIES_TO edge to another speaker's message


class FollowingRow(Row):
    uid: str
    speaker: str | None
    following: list[TurnMessage]
    named_replies: list[TurnMessage]


class PrecedingRow(Row):
    preceding: list[TurnMessage]  # the nearest first
    named_question_uids: list[str]


class LastMessageRow(Row):
    session_uid: str
    at: StoredTime


class StoredSession(Row):
    uid: str
    name: str
    scope: str
    is_provisional: bool = False  # no user has spoken in it yet
    has_redactions: bool = False  # true if it ever had a redaction or a deletion
    moving_from: str | None = None  # the position after which messages may still be in an earlier scope


class SessionRow(Row):
    name: str
    scope: str
    message_count: int
    started_at: StoredTime | None
    ended_at: StoredTime | None


class SummaryState(Row):
    summary: str | None
    until: str | None  # the position of the last message that the summary covers
    window: int | None  # in tokens; None if the summary suits any window
    epoch: int  # incremented when a deletion invalidates the summary
    is_flushed: bool  # the messages after `until` have been extracted for the next compaction
    continued_session_uid: str | None
    continued_scope: str | None


FIND_BY_ID = Query("graph/messages/find_by_id", MessageIdRow)
FIND_EXISTING_MESSAGES = Query("graph/messages/find_existing_messages", ExistingMessageRow)
FIND_SOURCE_ITEMS = Query("graph/messages/find_source_items", list[str])
CREATE_CITATIONS = Statement("graph/messages/create_citations")
FIND_SPEAKER_IDS = Query("graph/messages/find_speaker_ids", list[str])
LIST_FOLLOWING_MESSAGES = Query("graph/messages/list_following_messages", FollowingRow)
LIST_PRECEDING_MESSAGES = Query("graph/messages/list_preceding_messages", PrecedingRow)
LIST_LAST_MESSAGE_TIMES = Query("graph/messages/list_last_message_times", LastMessageRow)
LOAD_SOURCES = Query("graph/messages/load_sources", Source)
LINK_TO_SESSIONS = Statement("graph/messages/link_to_sessions")
LOAD_MESSAGES = Query("graph/messages/load_messages", MessageRow)  # one list of all rows could exhaust the heap
QUEUE_FOR_CONSOLIDATION = Statement("graph/messages/queue_for_consolidation")

CREATE_SESSIONS = Statement("graph/messages/create_sessions")
FIND_SESSIONS = Query("graph/messages/find_sessions", StoredSession)
LINK_CONTINUATION = Query("graph/messages/link_continuation", bool)
LIST_SESSION_NAMES = Query("graph/messages/list_session_names", list[str])
LIST_SESSIONS = Query("graph/messages/list_sessions", SessionRow)
LOAD_SUMMARY_STATE = Query("graph/messages/load_summary_state", SummaryState)
