"""Finds the items that are connected to the best hits by a shared entity or an event relation."""

from collections.abc import Sequence

from graphmem.recall.candidates import ExpansionEdge
from graphmem.recall.query.parser import ParsedQuery
from graphmem.recall.recipe import Recipe
from graphmem.recall.retrieval import queries
from graphmem.store.space_transactions import ReadTransaction

_MAX_ENTITY_SEEDS = 8
_MAX_RELATION_SEEDS = 24
_MAX_FAN_OUT = 60  # an entity that more items mention is weak evidence that any two of them are related


def find_expansion_edges(
    transaction: ReadTransaction, query: ParsedQuery, seed_uids: Sequence[str], recipe: Recipe
) -> list[ExpansionEdge]:
    """Return the edges from the first of `seed_uids`, which are in descending score order."""
    if not (recipe.entities or recipe.relations):
        return []
    follow_relations = recipe.relations and transaction.count_items()["event"]
    rows = transaction.fetch_all(
        queries.FIND_EXPANSION_EDGES,
        entity_seed_uids=list(seed_uids[:_MAX_ENTITY_SEEDS]) if recipe.entities else [],
        relation_seed_uids=list(seed_uids[:_MAX_RELATION_SEEDS]) if follow_relations else [],
        kinds=recipe.kinds,
        query_entity_uids=[entity.uid for entity in query.entities],
        max_fan_out=_MAX_FAN_OUT,
    )
    return [
        ExpansionEdge(row.source_uid, target_uid, row.via, row.is_relation, len(row.target_uids))
        for row in rows
        for target_uid in row.target_uids
    ]
