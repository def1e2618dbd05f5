"""The files in cypher/workspace/, and their result types."""

from graphmem.store.cypher import Query, Statement

LOAD_SYNC_STATE = Query("workspace/load_sync_state", str)  # JSON
SAVE_SYNC_STATE = Statement("workspace/save_sync_state")
