"""Deletes large selections in batches that are bounded by count and by size."""

from collections.abc import Callable, Sequence

from graphmem.editing.deletion import sum_deletions
from graphmem.records import Deletion
from graphmem.store.items import limit_batch_size
from graphmem.store.space_transactions import WriteTransaction
from graphmem.transactions.effects import EditResult
from graphmem.transactions.runner import TransactionRunner

BATCH_SIZE = 500


def delete_in_batches(
    runner: TransactionRunner,
    select_batch: Callable[[WriteTransaction], Sequence[str]],
    delete_batch: Callable[[WriteTransaction, Sequence[str]], EditResult[Deletion]],
    timeout: float | None,
    on_last_batch: Callable[[WriteTransaction], None] = lambda _: None,
) -> Deletion:
    """`select_batch` returns at most BATCH_SIZE uids. Each batch is one transaction, so a second call resumes."""

    def run_batch(transaction: WriteTransaction) -> EditResult[tuple[Deletion, bool]]:
        selected_uids = select_batch(transaction)
        uids = limit_batch_size(transaction, selected_uids)
        result = delete_batch(transaction, uids)
        if is_last_batch := len(uids) == len(selected_uids) < BATCH_SIZE:
            on_last_batch(transaction)
        return EditResult((result.value, is_last_batch), result.effects)

    runner, deletions, is_done = runner.begin_call(timeout), [], False
    while not is_done:
        deletion, is_done = runner.run_delete(run_batch, timeout)
        deletions.append(deletion)
    return sum_deletions(deletions)
