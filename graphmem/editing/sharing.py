"""Moves derived items and facts to another audience."""

from collections import defaultdict
from collections.abc import Sequence

from graphmem.editing import queries
from graphmem.graph.facts.projection import update_projection
from graphmem.graph.facts.writer import upsert_fact_node
from graphmem.store.audience import Audience
from graphmem.store.item_updates import move_items_to_scope, set_item_properties
from graphmem.store.space_transactions import WriteTransaction


def move_items(transaction: WriteTransaction, uids: Sequence[str], audience: Audience) -> None:
    """Move items to the scope of `audience`. A version is followed by the ends and corrections in its scope."""
    scope_key = transaction.open_audience_scope(audience)
    uids_by_history = defaultdict(list)
    for row in transaction.fetch_all(queries.LIST_MOVED_VERSIONS, uids=list(uids)):
        uids_by_history[row.subject_uid, row.predicate_key, row.merged_from].append(row.uid)
    version_uids = [uid for history_uids in uids_by_history.values() for uid in history_uids]
    move_items_to_scope(transaction, list({*uids, *version_uids}), scope_key)
    for (subject_uid, predicate_key, merged_from), history_uids in uids_by_history.items():
        fact_uid = upsert_fact_node(transaction, subject_uid, predicate_key, scope_key, merged_from)
        set_item_properties(transaction, {uid: {"fact": fact_uid} for uid in history_uids})
    update_projection(transaction, {(subject_uid, predicate_key) for subject_uid, predicate_key, _ in uids_by_history})
