"""Resolves facts for recall: which to return, which are pinned, and which must accompany another item."""

from collections.abc import Sequence
from datetime import UTC, datetime, tzinfo

from graphmem.graph.facts.reader import find_versions
from graphmem.graph.facts.validity import History, Interval
from graphmem.graph.facts.versions import Version
from graphmem.recall.candidates import Candidate, FactSubject, ResolvedFacts
from graphmem.recall.query.parser import ParsedQuery
from graphmem.recall.retrieval import queries
from graphmem.store.space_transactions import ReadTransaction
from graphmem.text.tokens import count_tokens


def resolve_fact_candidates(
    transaction: ReadTransaction, query: ParsedQuery, candidates: dict[str, Candidate], *, only_required: bool
) -> ResolvedFacts:
    """Return the pinned facts and the corrections for `candidates`, and update the facts in `candidates`.

    Each fact gets the text and label that a context shows. A past fact is removed unless `query` asks about the past.
    With `only_required`, a source is accompanied by the correction of its mistake, but not by a later value.
    """
    resolver = _FactResolver(query, transaction.timezone)
    fact_uids = [uid for uid, candidate in candidates.items() if candidate.kind == "fact"]
    source_uids = [uid for uid, candidate in candidates.items() if candidate.kind != "fact"]
    references = transaction.fetch_one(
        queries.FIND_PINNED_AND_CITING_FACTS, source_uids=source_uids, since=resolver.earliest_time
    )
    citing_uids = [citation.version_uid for citation in references.citations]
    versions = find_versions(transaction, [*fact_uids, *references.pinned_uids, *citing_uids], resolver.earliest_time)

    corrections: dict[str, list[Candidate]] = {}
    for uid in fact_uids:
        del candidates[uid]
    for history, interval, _ in (versions[uid] for uid in fact_uids if uid in versions):
        state = resolver.get_state(interval)
        is_asked_for = (query.asks_about_past or query.time_ranges) and not interval.was_never_true
        if state != "retracted" and (state != "past" or is_asked_for):
            fact = candidates[interval.head.uid] = resolver.build_candidate(interval)
            corrections[fact.uid] = [
                other for other in resolver.list_companions(history, interval) if other.uid != fact.uid
            ]
    for citation in references.citations:
        if citation.version_uid in versions:
            history, interval, _ = versions[citation.version_uid]
            if resolver.get_state(interval) in ("past", "disputed") and (interval.was_never_true or not only_required):
                corrections.setdefault(citation.source_uid, []).extend(resolver.list_companions(history, interval))

    pinned_facts = {}
    for history, interval, _ in (versions[uid] for uid in references.pinned_uids if uid in versions):
        if resolver.get_state(interval) == "current":
            pinned_facts[interval.head.uid] = resolver.build_candidate(interval)
            corrections[interval.head.uid] = resolver.list_companions(history, interval)
    return ResolvedFacts(sorted(pinned_facts.values(), key=lambda fact: -fact.seq), corrections)


class _FactResolver:
    def __init__(self, query: ParsedQuery, timezone: tzinfo) -> None:
        self._query_time, self._timezone = query.now.astimezone(UTC), timezone
        self.earliest_time, self._latest_time = sorted([self._query_time, datetime.now(UTC)])

    def get_state(self, interval: Interval) -> str:
        """A query with an earlier `now` also gets what has become true since."""
        state = interval.get_state(self._query_time)
        return interval.get_state(self._latest_time) if state == "planned" else state

    def list_companions(self, history: History, interval: Interval) -> list[Candidate]:
        """Return the facts without which `interval`, or a text that states it, would mislead."""
        match self.get_state(interval):
            case "past":
                return [
                    self.build_candidate(other) for other in self._list_replacements(history, interval) or [interval]
                ]
            case "disputed":
                targets = (other for uid in interval.head.target_uids for other in history.get_intervals(uid)[-1:])
                return [self.build_candidate(other) for other in targets if self.get_state(other) == "current"]
        return [self._build_dispute(version) for version in history.list_disputes(interval)]

    def build_candidate(self, interval: Interval) -> Candidate:
        start, end = self._format_day(interval.start), interval.end and self._format_day(interval.end)
        match self.get_state(interval):
            case "past" if interval.was_never_true:
                is_cancelled = interval.closed_by and interval.closed_by.operation == "cancel"
                label = "cancelled" if is_cancelled else "withdrawn"
            case "past":
                label = f"past, {start} to {end}"
            case "planned":
                label = f"planned for {start}"
            case "disputed":
                label = f"disputed, said {start}"
            case _:
                label = f"{start} to {end}" if end else f"since {start}"
        return _assemble_candidate(interval.head, label, interval.start, interval.end)

    def _list_replacements(self, history: History, interval: Interval) -> Sequence[Interval]:
        """Return what is current in place of the past `interval`. The history may lack the values in between."""
        last = [interval, *history.list_successors(interval)][-1]
        if self.get_state(last) in ("current", "planned"):
            return [last]
        if last.closed_by is None or not (last.closed_by.states_value and last.closed_by.replaces):
            return [] if last.head.retracted else [last]
        return [other for other in history.intervals if self.get_state(other) == "current" and other.head.replaces]

    def _build_dispute(self, version: Version) -> Candidate:
        claim = "said" if version.states_value else "said to have ended"
        return _assemble_candidate(
            version, f"disputed, {claim} {self._format_day(version.times[-1])}", version.at, version.at
        )

    def _format_day(self, timestamp: datetime) -> str:
        return timestamp.astimezone(self._timezone).date().isoformat()


def _assemble_candidate(version: Version, label: str, start: datetime, end: datetime | None) -> Candidate:
    text = f"{version.subject} {version.predicate}: {version.value}"
    return Candidate(
        uid=version.uid,
        kind="fact",
        tokens=count_tokens(text),
        timeline=version.uid,
        at_ms=int(start.timestamp() * 1000),
        text=text,
        seq=version.seq,
        previous_uid=None,
        id=version.uid,
        label=label,
        subject=FactSubject(version.subject_id, version.subject),
        until_ms=int(end.timestamp() * 1000) if end else None,
    )
