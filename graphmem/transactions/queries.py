"""The files in cypher/transactions/, and their result types."""

from graphmem.store.cypher import Query, Row, Statement


class EmbeddingInputRow(Row):
    uid: str
    text: str
    heading: str | None
    space_name: str


DELETE_UNUSED_SCOPES = Statement("transactions/delete_unused_scopes")
LIST_UNEMBEDDED_ITEMS = Query("transactions/list_unembedded_items", list[str])
LOAD_EMBEDDING_INPUTS = Query("transactions/load_embedding_inputs", EmbeddingInputRow)
MARK_MODEL_READY = Statement("transactions/mark_model_ready")
RECORD_FIRST_MODEL = Statement("transactions/record_first_model")
STORE_VECTORS = Query("transactions/store_vectors", list[str])
