"""Deletes the messages and events that are older than the space's `retention_days`."""

from collections.abc import Sequence
from datetime import datetime

from graphmem.editing import queries
from graphmem.editing.batches import BATCH_SIZE, delete_in_batches
from graphmem.editing.deletion import delete_with_cascade
from graphmem.graph.facts.loading import load_histories
from graphmem.graph.facts.validity import History
from graphmem.records import Deletion
from graphmem.store.space_transactions import WriteTransaction
from graphmem.transactions.effects import EditResult
from graphmem.transactions.runner import TransactionRunner


def apply_retention(runner: TransactionRunner, now: datetime) -> Deletion:
    def select_batch(transaction: WriteTransaction) -> list[str]:
        return transaction.fetch_one(queries.LIST_EXPIRED_ITEMS, now=now, limit=BATCH_SIZE)

    def delete_batch(transaction: WriteTransaction, uids: Sequence[str]) -> EditResult[Deletion]:
        transaction = transaction.as_administrator()
        rows = transaction.fetch_all(queries.LIST_CITING_HISTORIES, uids=uids)
        histories = load_histories(transaction, [(row.subject_uid, row.predicate) for row in rows]).values()
        expendable_uids = [uid for history in histories for uid in _list_expendable_versions(history, transaction.now)]
        transaction.execute(
            queries.DETACH_CITATIONS, uids=uids, expendable=dict.fromkeys([*uids, *expendable_uids], True)
        )
        return delete_with_cascade(transaction, uids, redact_repetitions=False)

    def delete_sessions(transaction: WriteTransaction) -> None:
        transaction.execute(queries.DELETE_EMPTY_SESSIONS, scopes=transaction.all_scope_keys)

    return delete_in_batches(runner, select_batch, delete_batch, None, delete_sessions)


def _list_expendable_versions(history: History, now: datetime) -> list[str]:
    """Return the versions that may be deleted with their sources: those that are not current, pinned or planned.

    One that has replaced or corrected a value is kept while that value is, which would otherwise be current again.
    """
    kept_uids = {
        uid
        for view in (
            history,
            *(history.filter_by_scope(scope) for scope in {version.scope for version in history.versions}),
        )
        for interval in view.intervals
        if interval.get_state(now) in ("current", "planned") or interval.pinned
        for uid in interval.members
    }
    kept_uids.update(version.uid for version in history.versions if not version.states_value)  # deleted with targets
    for interval in history.intervals:
        is_permanent = any(version.outlives_messages for version in interval.members.values())
        if interval.closed_by and (is_permanent or not kept_uids.isdisjoint(interval.members)):
            kept_uids.add(interval.closed_by.uid)
    return [version.uid for version in history.versions if version.uid not in kept_uids]
