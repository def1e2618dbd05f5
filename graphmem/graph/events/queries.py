"""The files in cypher/graph/events/, and their result types."""

from graphmem.records import Relation
from graphmem.store.cypher import Map, Query, Row, Statement, StoredTime


class EventRow(Row):
    uid: str
    text: str
    at: StoredTime
    recorded_at: StoredTime
    agent: str
    importance: float
    emotion: str | None
    origin: str
    metadata: str | None  # JSON
    state: str
    people: tuple[str, ...] | None
    places: tuple[str, ...] | None
    objects: tuple[str, ...] | None
    topics: tuple[str, ...] | None
    organizations: tuple[str, ...] | None
    source_ids: tuple[str, ...]
    original_text: str | None  # set if `text` is redacted


class ListedEventRow(Row):
    uid: str
    text: str  # empty unless `$with_text` is true


class RelationEdge(Map):
    relation: Relation
    outgoing: bool
    uid: str


class EventLinksRow(Row):
    previous_uid: str | None
    next_uid: str | None
    relations: list[RelationEdge]
    source_uids: list[str]


class DiaryRow(Row):
    day: str
    text: str | None


CREATE_RELATION = Statement("graph/events/create_relation")
FILTER_ACTIVE_EVENTS = Query("graph/events/filter_active_events", list[str])
LIST_DIARIES = Query("graph/events/list_diaries", DiaryRow)
LIST_EVENTS = Query("graph/events/list_events", ListedEventRow, collect=True)
LOAD_EVENT_LINKS = Query("graph/events/load_event_links", EventLinksRow)
LOAD_EVENTS = Query("graph/events/load_events", EventRow, collect=True)
