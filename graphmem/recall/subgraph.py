"""Loads a bounded part of the graph, as plain records for a front end."""

from graphmem.errors import NotFoundError
from graphmem.graph.entities.reader import get_entity
from graphmem.graph.messages.reader import resolve_message_uids
from graphmem.recall import queries
from graphmem.records import Edge, Graph, Node
from graphmem.store.space_transactions import ReadTransaction
from graphmem.text.redaction import apply_redactions

_MAX_CAPTION_CHARS = 120


def load_subgraph(transaction: ReadTransaction, around: str, depth: int, limit: int) -> Graph:
    """Return at most `limit` nodes within `depth` edges of the node `around`, and the edges between them.

    The traversal visits only readable nodes. It is breadth-first, so truncation keeps the nearest nodes.
    """
    frontier_ids = [_find_start_element_id(transaction, around)]
    visited_ids = list(frontier_ids)
    truncated = False
    for _ in range(depth):
        remaining_count = limit - len(visited_ids)
        neighbor_ids = transaction.fetch_one(
            queries.LIST_NEIGHBORS, frontier_ids=frontier_ids, visited_ids=visited_ids, limit=remaining_count + 1
        )
        truncated |= len(neighbor_ids) > remaining_count
        frontier_ids = neighbor_ids[:remaining_count]
        visited_ids += frontier_ids
    row = transaction.fetch_one(
        queries.DESCRIBE_SUBGRAPH, element_ids=visited_ids, max_caption_chars=_MAX_CAPTION_CHARS
    )
    nodes = (
        Node(
            node.uid,
            node.label,
            apply_redactions(node.caption, node.redactions, transaction.agent),
            transaction.convert_to_local(node.at) if node.at else None,
            node.state,
        )
        for node in row.nodes
    )
    edges = (Edge(edge.source_uid, edge.type, edge.target_uid) for edge in row.edges)
    return Graph(tuple(nodes), tuple(dict.fromkeys(edges)), truncated)


def _find_start_element_id(transaction: ReadTransaction, around: str) -> str:
    """Return the element id of the node that `around` identifies: by uid, by message id, or by entity name."""
    if element_id := transaction.fetch_optional(queries.FIND_START_NODE, uid=around, is_resolved=False):
        return element_id
    try:
        [uid] = resolve_message_uids(transaction, [around])
    except NotFoundError:
        try:
            uid = get_entity(transaction, around).id
        except NotFoundError as error:
            raise NotFoundError(f"Nothing has the id {around!r}. {error}") from None
    return transaction.fetch_one(queries.FIND_START_NODE, uid=uid, is_resolved=True)
