"""Converts ranked candidates to public `Item` records and to the entries of a context."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime

from graphmem.recall.candidates import Candidate, RankedCandidate
from graphmem.recall.compiler.rendering import ChunkSpan, Entry
from graphmem.records import Item


@dataclass(frozen=True)
class ItemFormatter:
    convert_to_local: Callable[[int], datetime]  # from Unix time in milliseconds
    owner: str | None = None  # the label of the unnamed user's messages
    namesake_ids: Mapping[str, str] = field(default_factory=dict)  # see `ParsedQuery`

    def build_item(self, ranked: RankedCandidate, text: str) -> Item:
        """Return the record for `ranked`. `text` is the candidate's text or an excerpt of it."""
        candidate = ranked.candidate
        return Item(
            id=candidate.id,
            kind=candidate.kind,
            text=text,
            at=self.convert_to_local(candidate.at_ms),
            score=ranked.score,
            why=ranked.explain(),
            signals=ranked.signals,
            label=self._get_label(candidate),
            excerpt=text != candidate.text,
            uid=candidate.uid,
        )

    def build_entry(self, candidate: Candidate, text: str) -> Entry:
        """Return the context entry for `candidate`. `text` is the candidate's text or an excerpt of it."""
        kind, label = candidate.kind, self._get_label(candidate)
        if kind == "fact":  # the dates come first, where a value cannot imitate them
            text = self._add_subject_id(candidate, text)
            return Entry(kind, "", (candidate.subject, candidate.at_ms, candidate.seq), None, f"({label}) {text}")
        if kind in ("chunk", "document"):
            document_uid, start = candidate.timeline or "", candidate.start_offset or 0
            span = ChunkSpan(document_uid, start, start + len(text)) if text is candidate.text else None
            group = " ".join((label or "").split())
            return Entry(kind, group, (candidate.at_ms, document_uid, start), None, text, candidate.table_header, span)
        day = self.convert_to_local(candidate.at_ms).date()
        return Entry(kind, day.isoformat(), (candidate.at_ms, candidate.seq), label, text)

    def _add_subject_id(self, fact: Candidate, text: str) -> str:
        for speaker_id, entity_uid in self.namesake_ids.items():
            if fact.subject and fact.subject.uid == entity_uid and fact.subject.name != speaker_id:
                return f"{fact.subject.name} ({speaker_id}){text.removeprefix(fact.subject.name)}"
        return text

    def _get_label(self, candidate: Candidate) -> str | None:
        if candidate.role is None:
            return candidate.label
        if candidate.speaker in self.namesake_ids and candidate.label not in (None, candidate.speaker):
            return f"{candidate.label} ({candidate.speaker})"
        owner = self.owner if candidate.role == "user" else None
        return candidate.label or candidate.speaker or owner or candidate.role


def rank_correction(fact: Candidate, outdated: RankedCandidate) -> RankedCandidate:
    """Return `fact`, which supersedes what `outdated` states, with the score of `outdated`."""
    return RankedCandidate(fact, outdated.score, lambda: "has replaced or disputes what a recalled item says")
