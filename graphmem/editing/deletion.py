"""Deletes items, with the items that derive only from them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from graphmem.editing import queries
from graphmem.editing.invalidation import invalidate_summaries
from graphmem.editing.orphans import delete_orphan_entities
from graphmem.editing.propagation import PERMANENT_CAUSE, Cause, propagate_redactions, redact_sources
from graphmem.editing.replies import redact_replies_to_deleted
from graphmem.graph.facts.projection import update_projection
from graphmem.graph.messages.sources import parse_offsets
from graphmem.graph.messages.writer import compute_message_tombstone_uid, queue_for_consolidation
from graphmem.records import Deletion
from graphmem.store.item_updates import create_tombstones, delete_items
from graphmem.store.space_transactions import WriteTransaction
from graphmem.text.redaction import Redaction
from graphmem.transactions.effects import EditResult, Effects


def delete_and_redact_sources(
    transaction: WriteTransaction, causes: Sequence[Cause], *, delete_sources: bool
) -> EditResult[Deletion]:
    """Delete events or facts. The spans that they cite are redacted or, with `delete_sources`, the sources deleted."""
    redaction = redact_sources(transaction, causes)
    source_uids = redaction.value
    deleted_sources = transaction.fetch_one(queries.FIND_DELETABLE_SOURCES, uids=source_uids) if delete_sources else []
    result = delete_messages(transaction, [*(cause.uid for cause in causes), *deleted_sources])
    redacted_count = transaction.fetch_one(queries.COUNT_VISIBLE_ITEMS, uids=source_uids)
    return EditResult(replace(result.value, hidden_sources=redacted_count), redaction.effects | result.effects)


def delete_messages(transaction: WriteTransaction, uids: Sequence[str]) -> EditResult[Deletion]:
    """Like `delete_with_cascade`, and redact the replies to the user messages among `uids`."""
    effects = redact_replies_to_deleted(transaction, uids)
    result = delete_with_cascade(transaction, uids)
    return EditResult(result.value, effects | result.effects)


def delete_with_cascade(
    transaction: WriteTransaction,
    uids: Sequence[str],
    *,
    replaced_uid: str | None = None,
    redact_repetitions: bool = True,
    is_rewind: bool = False,
) -> EditResult[Deletion]:
    """Delete `uids` and the items that have no other source.

    `replaced_uid` is a source whose text is being replaced: it loses its citations, but is not deleted.
    """
    source_uids = [*uids, *([replaced_uid] if replaced_uid else [])]
    if not source_uids:
        return EditResult(Deletion({}))
    cascade_uids = _find_cascade_uids(transaction, source_uids)
    deleted_uids = list(dict.fromkeys([*uids, *cascade_uids]))
    removed = dict.fromkeys([*source_uids, *cascade_uids], True)
    impact = transaction.fetch_one(queries.LOAD_DELETION_IMPACT, uids=deleted_uids, removed=removed)

    effects = Effects.NONE
    if redact_repetitions:
        repetitions = [
            (
                row.uid,
                Redaction(PERMANENT_CAUSE, tuple(parse_offsets(row.offsets)), transaction.get_scope_agents(row.scope)),
            )
            for row in impact.repetitions
        ]
        effects = propagate_redactions(transaction, repetitions)
    tombstone_uids = (compute_message_tombstone_uid(message.uid, message.digest) for message in impact.messages)
    create_tombstones(transaction, tombstone_uids, rewound=is_rewind or None)
    effects |= invalidate_summaries(transaction, deleted_uids)
    # An event is deleted with any of its sources, so the others must be extracted again.
    requeued_uids = transaction.fetch_one(queries.LIST_REMAINING_SOURCES, uids=cascade_uids, removed=removed)
    transaction.execute(queries.DELETE_CITATIONS, uids=list(removed), removed=removed)
    delete_items(transaction, deleted_uids)
    if requeued_uids:
        queue_for_consolidation(transaction, requeued_uids, max_gap_seconds=0)
    transaction.execute(queries.DELETE_EMPTY_DIARIES)
    update_projection(transaction, [(history.subject_uid, history.predicate) for history in impact.histories])
    orphan_count = delete_orphan_entities(transaction, impact.entity_uids)

    counts = Counter("message" if kind == "log" else kind for kind in impact.visible_kinds)
    counts += Counter(entity=orphan_count)
    return EditResult(Deletion(dict(counts), kept_derived=impact.kept_derived_count), effects)


def sum_deletions(deletions: Sequence[Deletion]) -> Deletion:
    return Deletion(
        deleted=dict(sum((Counter(deletion.deleted) for deletion in deletions), Counter[str]())),
        hidden_sources=sum(deletion.hidden_sources for deletion in deletions),
        kept_derived=sum(deletion.kept_derived for deletion in deletions),
    )


def _find_cascade_uids(transaction: WriteTransaction, source_uids: Sequence[str]) -> list[str]:
    """Return the items that must be deleted with `source_uids`, transitively."""
    cascade_uids: list[str] = []
    frontier, removed = list(source_uids), dict.fromkeys(source_uids, True)
    while frontier:
        frontier = transaction.fetch_one(queries.FIND_CASCADE_ITEMS, uids=frontier, removed=removed)
        cascade_uids += frontier
        removed |= dict.fromkeys(frontier, True)
    return cascade_uids
