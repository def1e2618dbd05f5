"""Erases speakers, and stops the calls that began before an erasure from writing about them again."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from graphmem.editing import queries
from graphmem.editing.batches import BATCH_SIZE, delete_in_batches
from graphmem.editing.deletion import delete_messages, delete_with_cascade, sum_deletions
from graphmem.editing.propagation import Cause, redact_sources
from graphmem.errors import ConflictError, NotFoundError
from graphmem.graph.messages.sessions import get_session
from graphmem.records import Deletion
from graphmem.store.ids import compute_digest
from graphmem.store.item_updates import create_tombstones
from graphmem.store.space_transactions import WriteTransaction
from graphmem.transactions.effects import EditResult
from graphmem.transactions.runner import TransactionRunner


def reject_erased_people(transaction: WriteTransaction, person_keys: Collection[str]) -> None:
    """Raise if one of these people was erased after the current call began."""
    write_count = transaction.call_start.write_count
    if transaction.last_erasure > write_count and transaction.fetch_one(
        queries.IS_ERASED_SINCE, uids=list(map(_compute_tombstone_uid, person_keys)), write_count=write_count
    ):
        raise ConflictError("A speaker was erased after this call began, so the call has stopped.")


def delete_speaker_messages(
    runner: TransactionRunner, speaker_id: str, session_name: str | None, timeout: float | None
) -> Deletion:
    """Delete a speaker's messages in one session, or in all of the agent's sessions if `session_name` is None."""

    def select_batch(transaction: WriteTransaction) -> list[str]:
        timeline = get_session(transaction, session_name).uid if session_name else None
        uids = _list_speaker_messages(transaction, speaker_id, timeline)
        if uids:
            _record_erasure(transaction, speaker_id)
        return uids

    deletion = delete_in_batches(runner, select_batch, delete_messages, timeout)
    remaining_count = runner.run_read(
        lambda transaction: transaction.fetch_one(queries.COUNT_UNREADABLE_MESSAGES, speaker=speaker_id), timeout
    )
    if not deletion.deleted:
        hint = (
            "space.erase_speaker reaches those of other agents" if remaining_count else "`messages list` shows the ids"
        )
        raise NotFoundError(f"No message of the agent {runner.agent!r} has the speaker id {speaker_id!r}. {hint}.")
    return replace(deletion, remaining_messages=remaining_count)


def erase_speaker(runner: TransactionRunner, speaker_id: str, timeout: float | None) -> Deletion:
    """Delete, for all agents, the facts about a speaker, their messages, and whatever only they could hear."""

    def begin_erasure(transaction: WriteTransaction) -> None:
        transaction = transaction.as_administrator()
        if not _list_speaker_messages(transaction, speaker_id, None) and not _list_own_scopes(transaction, speaker_id):
            raise NotFoundError(f"No message has the speaker id {speaker_id!r}. `messages list` shows the ids.")
        _record_erasure(transaction, speaker_id)

    def select_facts(transaction: WriteTransaction) -> list[str]:
        return transaction.fetch_one(queries.LIST_SPEAKER_VERSIONS, speaker=speaker_id, limit=BATCH_SIZE)

    def select_items(transaction: WriteTransaction) -> list[str]:
        transaction = transaction.as_administrator()
        scope_keys = _list_own_scopes(transaction, speaker_id)
        own_uids = transaction.fetch_one(queries.LIST_SCOPE_ITEMS, scopes=scope_keys, limit=BATCH_SIZE)
        return list(dict.fromkeys([*own_uids, *_list_speaker_messages(transaction, speaker_id, None)]))[:BATCH_SIZE]

    def delete_sessions(transaction: WriteTransaction) -> None:
        transaction.execute(queries.DELETE_EMPTY_SESSIONS, scopes=_list_own_scopes(transaction, speaker_id))

    def delete_items(transaction: WriteTransaction, uids: Sequence[str]) -> EditResult[Deletion]:
        return delete_messages(transaction.as_administrator(), uids)

    runner = runner.begin_call(timeout)
    runner.run_write(begin_erasure, timeout)
    # The facts go first, because the messages' display names are what links the speaker id to its entity.
    fact_deletion = delete_in_batches(runner, select_facts, _delete_versions, timeout)
    return sum_deletions(
        [fact_deletion, delete_in_batches(runner, select_items, delete_items, timeout, delete_sessions)]
    )


def _delete_versions(transaction: WriteTransaction, uids: Sequence[str]) -> EditResult[Deletion]:
    """Other speakers' statements of these facts are redacted, so that they are not extracted again."""
    transaction = transaction.as_administrator()
    causes = [
        Cause(row.uid, row.scope, row.value) for row in transaction.fetch_all(queries.LOAD_VERSION_VALUES, uids=uids)
    ]
    effects = redact_sources(transaction, causes).effects
    result = delete_with_cascade(transaction, uids)
    return EditResult(result.value, effects | result.effects)


def _list_speaker_messages(transaction: WriteTransaction, speaker_id: str, timeline: str | None) -> list[str]:
    return transaction.fetch_one(queries.LIST_SPEAKER_MESSAGES, speaker=speaker_id, timeline=timeline, limit=BATCH_SIZE)


def _list_own_scopes(transaction: WriteTransaction, speaker_id: str) -> list[str]:
    """Return the scopes whose only person is the speaker."""
    people = frozenset([transaction.get_person_key(speaker_id)])
    return [scope.key for scope in transaction.all_scopes if scope.audience.people == people]


def _record_erasure(transaction: WriteTransaction, speaker_id: str) -> None:
    tombstone_uid = _compute_tombstone_uid(transaction.get_person_key(speaker_id))
    create_tombstones(transaction, [tombstone_uid], write_count=transaction.write_count)
    transaction.set_space_properties({"last_erasure": transaction.write_count})


def _compute_tombstone_uid(person_key: str) -> str:
    return compute_digest("erased", person_key)
