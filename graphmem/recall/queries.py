"""The files directly in cypher/recall/, and their result types."""

from graphmem.store.cypher import Map, Query, Row, StoredTime


class EntityLinksRow(Row):
    event_uids: list[str]  # newest first
    message_uids: list[str]  # newest first
    document_uids: list[str]
    version_uids: list[str]  # the fact versions whose value is the entity


class HiddenItemRow(Row):
    uid: str
    text: str


class MatchingItemRow(Row):
    uid: str
    id: str
    kind: str
    text: str
    at: StoredTime
    label: str | None


class SubgraphNode(Map):
    uid: str
    label: str
    caption: str
    at: StoredTime | None
    state: str | None
    redactions: str | None  # JSON


class SubgraphEdge(Map):
    source_uid: str
    type: str
    target_uid: str


class SubgraphRow(Row):
    nodes: list[SubgraphNode]
    edges: list[SubgraphEdge]


LIST_ENTITY_LINKS = Query("recall/list_entity_links", EntityLinksRow)
SEARCH_ENTITIES_BY_KEYWORD = Query("recall/search_entities_by_keyword", list[str])
SEARCH_ENTITIES_BY_VECTOR = Query("recall/search_entities_by_vector", list[str])

FIND_ITEMS_BY_TERMS = Query("recall/find_items_by_terms", list[str])
FIND_SIMILAR_ITEMS = Query("recall/find_similar_items", list[str])
LIST_HIDDEN_ITEMS = Query("recall/list_hidden_items", HiddenItemRow)
LOAD_MATCHING_ITEMS = Query("recall/load_matching_items", MatchingItemRow)

DESCRIBE_SUBGRAPH = Query("recall/describe_subgraph", SubgraphRow)
FIND_START_NODE = Query("recall/find_start_node", str)
LIST_NEIGHBORS = Query("recall/list_neighbors", list[str])
