"""The files in cypher/maintenance/backup/, and their result types."""

from graphmem.store.cypher import PackedVector, Properties, Query, Row, Statement
from graphmem.store.queries import VectorSlotRow


class SpaceSnapshotRow(Row):
    space: Properties
    write_count: int


class NodeRow(Row):
    labels: list[str]
    properties: Properties


class EdgeRow(Row):
    start_uid: str
    type: str
    end_label: str
    end_uid: str
    properties: Properties


class VectorRow(Row):
    uid: str
    vector: PackedVector


LOAD_SPACE = Query("maintenance/backup/load_space", SpaceSnapshotRow)
LOAD_VECTORS = Query("maintenance/backup/load_vectors", VectorRow, collect=True)
STREAM_EDGES = Query("maintenance/backup/stream_edges", EdgeRow)
STREAM_NODES = Query("maintenance/backup/stream_nodes", NodeRow)

CHECK_RESTORE_OWNERSHIP = Query("maintenance/backup/check_restore_ownership", VectorSlotRow)
CREATE_EDGES = Statement("maintenance/backup/create_edges")
CREATE_NODES = Statement("maintenance/backup/create_nodes")
FIND_EXISTING_SPACES = Query("maintenance/backup/find_existing_spaces", list[str])
FINISH_RESTORE = Statement("maintenance/backup/finish_restore")
