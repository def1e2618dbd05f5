"""Loads the source messages of extractive events, and the events that give a context its timeline."""

from collections.abc import Sequence
from functools import partial

from graphmem.graph.events.inputs import EXTRACTIVE_ORIGIN
from graphmem.graph.events.writer import compute_event_timeline
from graphmem.recall.candidates import VIA_EVENT_SOURCE, Candidate, ExpansionEdge, RankedCandidate
from graphmem.recall.retrieval import queries
from graphmem.recall.retrieval.loading import load_candidates
from graphmem.store.space_transactions import ReadTransaction


def replace_events_with_sources(transaction: ReadTransaction, candidates: dict[str, Candidate]) -> list[ExpansionEdge]:
    """Replace each extractive event in `candidates` by its source messages, and return the edges to them.

    An extractive event only quotes its messages, so a context with both would spend its budget twice.
    """
    events = [event for event in candidates.values() if event.origin == EXTRACTIVE_ORIGIN and event.source_uids]
    edges = [
        ExpansionEdge(event.uid, message_uid, VIA_EVENT_SOURCE, is_relation=False, fan_out=1)
        for event in events
        for message_uid in event.source_uids or ()
    ]
    for event in events:
        del candidates[event.uid]
    if missing_uids := [edge.target_uid for edge in edges if edge.target_uid not in candidates]:
        candidates |= load_candidates(transaction, missing_uids, ["message"])
    return edges


def load_timeline_events(transaction: ReadTransaction, recalled_events: Sequence[Candidate]) -> list[RankedCandidate]:
    """Return the latest event and then the predecessors of `recalled_events`, regardless of their relevance."""
    reasons: dict[str, str] = {}
    if latest_uid := transaction.fetch_optional(
        queries.FIND_LATEST_EVENT, timeline=compute_event_timeline(transaction)
    ):
        reasons[latest_uid] = "is the latest event on the timeline"
    for event in recalled_events:
        if event.previous_uid:
            reasons.setdefault(event.previous_uid, "comes just before a recalled event")
    events = load_candidates(transaction, list(reasons), ["event"])
    return [RankedCandidate(events[uid], 0.0, partial(str, reason)) for uid, reason in reasons.items() if uid in events]
