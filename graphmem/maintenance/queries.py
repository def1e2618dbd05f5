"""The files in cypher/maintenance/, other than those of `backup`, and their result types."""

from graphmem.store.cypher import Map, Query, Row, Statement
from graphmem.store.queries import SpaceProperties, StoreState


class StoreStatusRow(Row):
    format: int
    model: str | None
    next_model: str | None
    item_count: int
    space_count: int
    unembedded_count: int


class WorkerStatusRow(Row):
    worker_count: int
    failures: tuple[str, ...]


class PendingTarget(Map):
    uid: str = ""  # of a session or document; empty for diaries
    timestamp: int = 0  # Unix time of a session's last message, or of the earliest event that needs a diary
    conversation_seconds: int = 0  # of a session, since its last consolidation


class PendingWorkRow(Row):
    """The pending work of one kind for one set of agents."""

    space: SpaceProperties
    agents: list[str]
    kind: str
    targets: list[PendingTarget]


class TimedWorkRow(Row):
    """Work for a whole space, which the `upkeep` option does not disable."""

    space_key: str
    space_name: str
    kind: str
    target: str


class DueFactRow(Row):
    subject_uid: str
    predicate_key: str


class GraphSizeRow(Row):
    node_count: int
    edge_count: int


class ItemVectorRow(Row):
    uid: str
    has_vector: bool


class ViolationRow(Row):
    count: int
    example: str | None  # the uid of one violating node


LIST_DUE_FACTS = Query("maintenance/list_due_facts", DueFactRow)
LIST_TIMED_WORK = Query("maintenance/list_timed_work", TimedWorkRow)
LIST_PENDING_WORK = Query("maintenance/list_pending_work", PendingWorkRow)
LOAD_STORE_STATUS = Query("maintenance/load_store_status", StoreStatusRow)
LOAD_WORKER_STATUS = Query("maintenance/load_worker_status", WorkerStatusRow)
RECORD_HEARTBEAT = Statement("maintenance/record_heartbeat")

COPY_MODEL_STATE = Statement("maintenance/copy_model_state")
COUNT_NODES_AND_EDGES = Query("maintenance/count_nodes_and_edges", GraphSizeRow)

CLEAR_SPARE_SLOT = Statement("maintenance/reindex/clear_spare_slot")
FINISH_RETIREMENT = Statement("maintenance/reindex/finish_retirement")
LIST_ITEM_PAGE = Query("maintenance/reindex/list_item_page", ItemVectorRow, collect=True)
LOCK_STORE_STATE = Query("maintenance/reindex/lock_store_state", StoreState)
SET_NEXT_MODEL = Statement("maintenance/reindex/set_next_model")
SWITCH_SLOT = Statement("maintenance/reindex/switch_slot")

COUNT_CROSS_SPACE_EDGES = Query("maintenance/invariants/count_cross_space_edges", ViolationRow)
COUNT_INCONSISTENT_REDACTIONS = Query("maintenance/invariants/count_inconsistent_redactions", ViolationRow)
COUNT_INCORRECT_SCOPE_COUNTS = Query("maintenance/invariants/count_incorrect_scope_counts", ViolationRow)
COUNT_MISORDERED_CHUNKS = Query("maintenance/invariants/count_misordered_chunks", ViolationRow)
COUNT_MISORDERED_ITEMS = Query("maintenance/invariants/count_misordered_items", ViolationRow)
COUNT_NODES_WITHOUT_SPACE = Query("maintenance/invariants/count_nodes_without_space", ViolationRow)
COUNT_ORPHANS = Query("maintenance/invariants/count_orphans", ViolationRow)
COUNT_UNINDEXED_ITEMS = Query("maintenance/invariants/count_unindexed_items", ViolationRow)
