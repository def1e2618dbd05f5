"""Deletes, or reversibly redacts, the items that match a query."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from msgspec import structs

from graphmem.editing.batches import BATCH_SIZE
from graphmem.editing.deletion import delete_messages, sum_deletions
from graphmem.editing.events import archive_events, delete_events
from graphmem.editing.facts import delete_facts, retract_facts
from graphmem.editing.propagation import PERMANENT_CAUSE, build_redaction, propagate_redactions
from graphmem.editing.redaction import ItemRedaction, load_redactable_items
from graphmem.graph.facts.reader import find_versions
from graphmem.records import Deletion, Item
from graphmem.store.items import find_absent_items, limit_batch_size
from graphmem.store.space_transactions import WriteTransaction
from graphmem.text.clauses import extract_value_terms, find_repeating_clauses
from graphmem.text.sentences import Span
from graphmem.transactions.effects import EditResult, Effects
from graphmem.transactions.runner import TransactionRunner


class Match(NamedTuple):
    uid: str
    kind: str


def count_matches(items: Sequence[Item]) -> Deletion:
    counts = Counter("message" if item.kind == "log" else item.kind for item in items)
    chunk_count = counts.pop("chunk", 0)
    return Deletion(dict(counts), hidden_sources=chunk_count, items=tuple(items))


def delete_matches(runner: TransactionRunner, items: Sequence[Item], query: str, timeout: float | None) -> Deletion:
    """Delete `items` in batches. Facts and events go first, while they can still redact their other sources."""
    remaining = sorted(
        (Match(item.uid, item.kind) for item in items), key=lambda match: match.kind not in ("fact", "event")
    )

    def delete_batch(transaction: WriteTransaction) -> EditResult[tuple[Deletion, int]]:
        batch = remaining[:BATCH_SIZE]
        uids = [match.uid for match in batch]
        left_over_uids = set(uids) - find_absent_items(transaction, uids) - set(limit_batch_size(transaction, uids))
        batch = list(takewhile(lambda match: match.uid not in left_over_uids, batch))
        result = _delete_batch(transaction, batch, query)
        return EditResult((result.value, len(batch)), result.effects)

    deletions = []
    while remaining:
        deletion, deleted_count = runner.run_delete(delete_batch, timeout)
        deletions.append(deletion)
        del remaining[:deleted_count]
    return replace(sum_deletions(deletions), hidden_sources=count_matches(items).hidden_sources, items=tuple(items))


def _delete_batch(transaction: WriteTransaction, matches: Sequence[Match], query: str) -> EditResult[Deletion]:
    """A chunk can be deleted only with its document, so its matching clauses are permanently redacted instead."""
    chunk_uids = _filter_existing(transaction, matches, "chunk")
    redactions = _build_redactions(transaction, chunk_uids, query, is_permanent=True)
    results = [EditResult(Deletion({}), propagate_redactions(transaction, redactions))]
    fact_uids = list(find_versions(transaction, _filter_existing(transaction, matches, "fact")))
    results.append(delete_facts(transaction, fact_uids, delete_sources=False))
    results.append(delete_events(transaction, _filter_existing(transaction, matches, "event"), delete_sources=False))
    results.append(delete_messages(transaction, _filter_existing(transaction, matches, "message", "log")))
    effects = Effects.NONE
    for result in results:
        effects |= result.effects
    return EditResult(sum_deletions([result.value for result in results]), effects)


def redact_matches(transaction: WriteTransaction, matches: Sequence[Match], query: str) -> Effects:
    """Retract the facts, archive the events and redact the rest. Each item's `restore` undoes it."""
    text_uids = _filter_existing(transaction, matches, "message", "log", "chunk")
    effects = propagate_redactions(transaction, _build_redactions(transaction, text_uids, query, is_permanent=False))
    fact_uids = list(find_versions(transaction, _filter_existing(transaction, matches, "fact")))
    effects |= retract_facts(transaction, fact_uids, is_forgotten_by_tool=True)
    return effects | archive_events(transaction, _filter_existing(transaction, matches, "event"))


def _filter_existing(transaction: WriteTransaction, matches: Sequence[Match], *kinds: str) -> list[str]:
    uids = [match.uid for match in matches if match.kind in kinds]
    absent_uids = find_absent_items(transaction, uids) if uids else set()
    return [uid for uid in uids if uid not in absent_uids]


def _build_redactions(
    transaction: WriteTransaction, uids: Sequence[str], query: str, *, is_permanent: bool
) -> list[ItemRedaction]:
    redactions = []
    for uid, item in load_redactable_items(transaction, uids).items():
        spans = find_repeating_clauses(item.text, extract_value_terms(query)) if item.kind == "chunk" else []
        cause_uid = PERMANENT_CAUSE if is_permanent else uid
        redaction = build_redaction(transaction, cause_uid, spans or [Span(0, len(item.text))], query)
        redactions.append((uid, structs.replace(redaction, hides_reply=item.kind != "chunk")))
    return redactions
