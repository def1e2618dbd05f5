"""The files in cypher/store/, and their result types."""

from msgspec import field

from graphmem.store.cypher import Map, Query, Row, Statement, StoredTime


class StoreState(Map):
    """The Store node; `models.Store` describes its properties."""

    generation: int
    slot: str
    model: str | None = None
    fingerprint: tuple[float, ...] = field(default=(), name="probe")
    next_model: str | None = None
    next_fingerprint: tuple[float, ...] = field(default=(), name="next_probe")
    retiring: bool = False


class SpaceProperties(Map):
    name: str
    key: str
    timezone: str
    options: str  # JSON
    owner: str | None = None
    retention_days: int | None = None
    last_erasure: int = 0


class ScopeProperties(Map):
    key: str
    space: str
    agents: tuple[str, ...]
    people: frozenset[str] | None = None
    session: str | None = None
    # The count of active items, for each of `models.KINDS`.
    message: int = 0
    log: int = 0
    event: int = 0
    fact: int = 0
    chunk: int = 0
    entity: int = 0
    alias: int = 0


class SpaceRow(Row):
    space: SpaceProperties
    scopes: list[ScopeProperties]


class IncludedSpace(Map):
    name: str
    options: str  # JSON
    scope: ScopeProperties


class SpaceStateRow(Row):
    format: int
    generation: int
    slot: str
    space: SpaceProperties | None
    write_count: int
    scopes: list[ScopeProperties]
    included: list[IncludedSpace]


class CallStart(Row):
    """A space's identity and write count when an operation began."""

    space_key: str
    write_count: int


class VectorSlotRow(Row):
    generation: int
    slot: str


class IdempotencyRow(Row):
    uid: str
    digest: str
    results: list[str]


class ItemSizeRow(Row):
    uid: str
    size: int


class ItemTextRow(Row):
    uid: str
    text: str


class ClearedItemRow(Row):
    scope: str
    kind: str
    state: str
    at: StoredTime
    until: StoredTime
    seq: int
    heading: str | None


class TimelineKeyRow(Row):
    uid: str
    timeline: str
    at: StoredTime
    seq: int


class NeighborsRow(Row):
    position: str
    previous_uid: str | None
    next_uid: str | None


class IndexRow(Row):
    id: int
    name: str


GET_SERVER_VERSION = Query("store/get_server_version", str, pin_language_version=False)
TERMINATE_TRANSACTION = Query("store/terminate_transaction", str)
LOAD_STORE_STATE = Query("store/load_store_state", StoreState)

CONFIGURE_SPACE = Statement("store/configure_space")
CREATE_SCOPE = Statement("store/create_scope")
CREATE_SPACE = Query("store/create_space", VectorSlotRow)
GET_CALL_START = Query("store/get_call_start", CallStart)
GET_WRITE_COUNT = Query("store/get_write_count", int)
LIST_SPACES = Query("store/list_spaces", SpaceRow)
LOAD_SPACE_STATE = Query("store/load_space_state", SpaceStateRow)
LOCK_EXISTING_SPACE = Statement("store/lock_existing_space")
LOCK_SPACE = Query("store/lock_space", int)
SET_SCOPE_AUDIENCE = Statement("store/set_scope_audience")

CLEAR_ITEM = Query("store/clear_item", ClearedItemRow)
CREATE_EDGES = Statement("store/create_edges")
CREATE_ITEMS = Statement("store/create_items")
CREATE_PASSAGES = Statement("store/create_passages")
CREATE_TOMBSTONES = Statement("store/create_tombstones")
DELETE_ITEMS = Statement("store/delete_items")
FIND_ABSENT_ITEMS = Query("store/find_absent_items", list[str])
FIND_ITEMS_CREATED_SINCE = Query("store/find_items_created_since", ItemTextRow)
LOAD_ITEM_SIZES = Query("store/load_item_sizes", ItemSizeRow, collect=True)
MOVE_ITEMS = Statement("store/move_items")
REWRITE_ITEM = Statement("store/rewrite_item")
SET_ITEM_PROPERTIES = Statement("store/set_item_properties")
SET_ITEM_STATES = Statement("store/set_item_states")

FIND_TIMELINE_NEIGHBORS = Query("store/find_timeline_neighbors", NeighborsRow, collect=True)
INSERT_INTO_TIMELINES = Statement("store/insert_into_timelines")
LIST_TIMELINE_AFTER = Query("store/list_timeline_after", list[str])
LIST_TIMELINE_PAGE = Query("store/list_timeline_page", list[str])
LOAD_TIMELINE_KEYS = Query("store/load_timeline_keys", TimelineKeyRow)
REMOVE_FROM_TIMELINES = Query("store/remove_from_timelines", list[str])

CREATE_IDEMPOTENCY_RECORDS = Statement("store/create_idempotency_records")
FIND_IDEMPOTENCY_RECORDS = Query("store/find_idempotency_records", IdempotencyRow)

ACQUIRE_JOB_LEASE = Query("store/acquire_job_lease", bool)
DELETE_JOB = Statement("store/delete_job")
RECORD_JOB_FAILURE = Statement("store/record_job_failure")

FIND_LABELS_IN_USE = Query("store/migrations/find_labels_in_use", list[str])
FORMAT_2_QUEUE_DOCUMENTS = Statement("store/migrations/format_2_queue_documents")
FORMAT_2_QUEUE_ITEMS = Query("store/migrations/format_2_queue_items", str | None)
GET_STORE_FORMAT = Query("store/migrations/get_store_format", int | None)
RECORD_MIGRATION = Statement("store/migrations/record_migration")

AWAIT_INDEXES = Statement("store/schema/await_indexes")
CREATE_FULLTEXT_INDEX = Statement("store/schema/create_fulltext_index")
CREATE_RANGE_INDEX = Statement("store/schema/create_range_index")
CREATE_UNIQUE_CONSTRAINT = Statement("store/schema/create_unique_constraint")
CREATE_VECTOR_INDEX = Statement("store/schema/create_vector_index")
DROP_INDEX = Statement("store/schema/drop_index")
LIST_FAILED_INDEXES = Query("store/schema/list_failed_indexes", list[str])
LIST_UNOWNED_INDEXES = Query("store/schema/list_unowned_indexes", IndexRow)
LIST_USABLE_INDEXES = Query("store/schema/list_usable_indexes", list[str])
