"""Keeps removed content from returning through a summary, a diary or another extraction."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from graphmem.editing import queries
from graphmem.graph.facts.loading import get_predicate_table
from graphmem.graph.facts.versions import Version
from graphmem.store.ids import compute_digest
from graphmem.store.item_updates import create_tombstones
from graphmem.store.space_transactions import ReadTransaction, WriteTransaction
from graphmem.text.normalization import fold_text, normalize_name
from graphmem.transactions.effects import Effects


def invalidate_summaries(transaction: WriteTransaction, uids: Sequence[str]) -> Effects:
    """Remove the session summaries and diary texts generated from these messages and events."""
    transaction.execute(queries.INVALIDATE_SUMMARIES, uids=list(uids))
    return Effects.SYNC_WORKSPACES


def compute_fact_tombstone_uid(transaction: ReadTransaction, subject: str, predicate: str, value: str) -> str:
    predicate_key = get_predicate_table(transaction)[predicate].key
    folded_value = " ".join(fold_text(value).split())
    return compute_digest(transaction.space_key, normalize_name(subject), predicate_key, folded_value)


def create_fact_tombstones(
    transaction: WriteTransaction, versions: Iterable[Version], until: datetime | None = None
) -> Effects:
    """Prevent extraction of `versions` from messages dated at or before `until`, by default now."""
    tombstone_uids = {
        compute_fact_tombstone_uid(transaction, version.subject, version.predicate, version.value)
        for version in versions
    }
    create_tombstones(transaction, tombstone_uids, at=until or transaction.now)
    return Effects.SYNC_WORKSPACES
