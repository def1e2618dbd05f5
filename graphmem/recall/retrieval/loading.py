"""Loads candidates with their texts."""

from collections.abc import Sequence

from graphmem.graph.events.inputs import CONSOLIDATED_ORIGINS
from graphmem.recall.candidates import Candidate
from graphmem.recall.retrieval import queries
from graphmem.store.space_transactions import ReadTransaction
from graphmem.text.redaction import apply_redactions, is_fully_redacted
from graphmem.text.tokens import count_tokens


def load_candidates(
    transaction: ReadTransaction, uids: Sequence[str], kinds: Sequence[str], timeline_seed_uids: Sequence[str] = ()
) -> dict[str, Candidate]:
    """Return, by uid, the items `uids` and those within two timeline steps of `timeline_seed_uids`.

    An item is omitted if it is not of `kinds`, or is no longer active and readable.
    """
    rows = transaction.fetch_all(
        queries.LOAD_CANDIDATES,
        uids=list(dict.fromkeys(uids)),
        timeline_seed_uids=list(timeline_seed_uids),
        kinds=list(kinds),
        reads_shared_text=any(
            len(scope.audience.agents) != 1 and not scope.counts.keys().isdisjoint(("message", "log", "chunk"))
            for scope in transaction.scopes
        ),
    )
    for row in rows:
        if row.redactions:
            row.text = apply_redactions(row.original_text or row.text, row.redactions, transaction.agent)
            row.tokens = count_tokens(row.text)
    candidates = {
        row.uid: Candidate(
            uid=row.uid,
            kind=row.kind,
            tokens=row.tokens,
            timeline=row.timeline,
            at_ms=row.at_ms,
            text=row.text,
            seq=row.seq,
            previous_uid=row.previous_uid,
            id=row.id,
            label=row.label,
            speaker=row.speaker,
            role=row.role,
            start_offset=row.start_offset,
            table_header=row.table_header,
            importance=row.importance,
            origin=row.origin,
        )
        for row in rows
        if not (row.redactions and is_fully_redacted(row.text))
    }
    if event_uids := [uid for uid, candidate in candidates.items() if candidate.origin in CONSOLIDATED_ORIGINS]:
        for event in transaction.fetch_all(queries.LOAD_EVENT_SOURCES, uids=event_uids):
            candidates[event.uid].source_uids = event.source_uids
    return candidates
