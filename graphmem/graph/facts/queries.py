"""The files in cypher/graph/facts/, and their result types."""

from graphmem.records import FactOperation, FactWriter
from graphmem.store.cypher import Query, Row, Statement, StoredTime


class HistoryKeyRow(Row):
    subject_uid: str
    predicate: str
    earliest: StoredTime


class FactNodeRow(Row):
    uid: str
    scope: str
    predicate_key: str
    subject_uid: str
    subject: str
    changes_at: StoredTime | None
    merged_from: tuple[str, ...]


class VersionRow(Row):
    """Times are Unix microseconds."""

    uid: str
    text: str
    fact_uid: str
    predicate: str
    value: str
    times_us: list[int]
    seq: int
    tie_order: int
    recorded_at_us: int
    replaces: bool
    operation: FactOperation
    writer: FactWriter
    origin: str
    confidence: float
    target_uids: tuple[str, ...]
    disputed: bool
    retracted_at_us: int | None
    is_forgotten_by_tool: bool
    reverted: bool
    pinned: bool
    outlives_messages: bool
    value_entity_uid: str | None
    source_ids: tuple[str, ...]
    is_selected: bool  # false if only a probe or a TARGETS edge led to it
    # The stored projection.
    at_us: int
    until_us: int
    scope_until_us: int | None  # None until it is first projected
    boundary: str | None
    successor_uid: str | None
    is_current: bool


DELETE_EMPTY_FACT_NODES = Statement("graph/facts/delete_empty_fact_nodes")
FIND_FACT_NODES = Query("graph/facts/find_fact_nodes", FactNodeRow, collect=True)
GET_HISTORY_KEYS = Query("graph/facts/get_history_keys", HistoryKeyRow, collect=True)
LIST_ALL_SUBJECTS = Query("graph/facts/list_all_subjects", list[str])
LIST_VISIBLE_SUBJECTS = Query("graph/facts/list_visible_subjects", list[str])
LOAD_VERSIONS = Query("graph/facts/load_versions", VersionRow, collect=True)
SPLIT_VERSION = Statement("graph/facts/split_version")
UPDATE_BOUNDS = Statement("graph/facts/update_bounds")
UPDATE_REPEATED_VERSIONS = Statement("graph/facts/update_repeated_versions")
UPDATE_VIEWS = Statement("graph/facts/update_views")
UPSERT_FACT_NODE = Statement("graph/facts/upsert_fact_node")
