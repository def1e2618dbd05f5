"""The records that retrieval, ranking and the compiler pass to each other."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

SECONDS_PER_DAY = 86_400
MILLISECONDS_PER_DAY = 1000 * SECONDS_PER_DAY
VIA_EVENT_SOURCE = "\0source"  # the `via` of an edge from an event to its source message; no entity can have this name


@dataclass(slots=True)
class Hit:
    """An item that an index search returned, with only the fields needed to select the items to load."""

    uid: str
    kind: str
    tokens: int
    thread_key: str  # see `get_thread_key`
    at_ms: int  # Unix time
    speaker: str | None
    similarity: float | None = None  # 0 for unrelated texts, 1 for identical ones; None if vector search missed it
    term_indexes: list[int] = field(default_factory=list)  # into `ParsedQuery.terms`
    entity_indexes: list[int] = field(default_factory=list)  # into `ParsedQuery.entities`
    passage_offset: int = 0  # the start of the passage that is most similar to the query


@dataclass(frozen=True)
class RetrievalResult:
    hits: dict[str, Hit]  # by uid
    corpus_size: int  # the number of readable items of the searched kinds
    term_idfs: list[float]  # parallel to `ParsedQuery.terms`
    entity_idfs: list[float]  # parallel to `ParsedQuery.entities`
    # By kind: the lowest similarity that vector search returned, which is an upper bound for the items that it did not.
    min_similarities: dict[str, float]


class ExpansionEdge(NamedTuple):
    """An edge from a hit to another item."""

    source_uid: str
    target_uid: str
    via: str  # a shared name, a relation's type, or VIA_EVENT_SOURCE
    is_relation: bool
    fan_out: int  # the number of targets that the source reaches through `via`


class FactSubject(NamedTuple):
    uid: str
    name: str


@dataclass(slots=True)
class Candidate:
    """An item that has been loaded with its text."""

    uid: str
    kind: str
    tokens: int
    timeline: str | None  # for a chunk, the uid of its document
    at_ms: int  # Unix time
    text: str
    seq: int
    previous_uid: str | None  # its predecessor on the timeline
    id: str  # the public id, which differs from `uid` only for a message
    label: str | None = None  # a message's display name, a chunk's heading, or a fact's dates
    speaker: str | None = None
    role: str | None = None  # set only for a message
    start_offset: int | None = None  # of a chunk in its document
    table_header: str | None = None  # of the table that a chunk is part of
    importance: float | None = None
    origin: str | None = None
    source_uids: list[str] | None = None  # the messages that an event was consolidated from
    subject: FactSubject | None = None  # set only for a fact
    until_ms: int | None = None  # when a fact is superseded


@dataclass(slots=True)
class RankedCandidate:
    candidate: Candidate
    score: float
    explain: Callable[[], str]  # returns `Item.why`; lazy, because most candidates are never returned
    signals: Mapping[str, float] = field(default_factory=dict)
    below_threshold: bool = False  # not relevant enough to return, even if the budget allows it
    passage_offset: int = 0


@dataclass
class ResolvedFacts:
    pinned: list[Candidate] = field(default_factory=list)
    # By the uid of an outdated item: the facts that supersede or dispute what it states.
    corrections: dict[str, list[Candidate]] = field(default_factory=dict)


@dataclass(frozen=True)
class ExcludedItems:
    """The items that are already in the model's prompt."""

    uids: frozenset[str] = frozenset()
    message_texts: frozenset[str] = frozenset()

    def __contains__(self, candidate: Candidate) -> bool:
        return candidate.uid in self.uids or (candidate.role is not None and candidate.text in self.message_texts)


def get_thread_key(kind: str, timeline: str | None, at_ms: int, now: datetime) -> str:
    """Return the key of an item's thread: its session or document, or for an event, its day at `now`'s UTC offset."""
    if kind != "event":
        return timeline or ""
    utc_offset = now.utcoffset()
    offset_seconds = int(utc_offset.total_seconds()) if utc_offset else 0
    return str((at_ms // 1000 + offset_seconds) // SECONDS_PER_DAY)
