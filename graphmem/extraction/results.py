"""The input and the output of an extractor."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from graphmem.graph.events.inputs import EventInput
from graphmem.graph.facts.inputs import FactInput
from graphmem.records import Message

type EventReference = int | str  # an index into `ExtractionResult.events`, or the uid of a stored event


@dataclass(frozen=True)
class SourceMessage:
    """An unconsolidated message that is active and recallable."""

    message: Message
    speaker_name: str
    subject: str  # the speaker as the subject of a fact: an entity's uid, or else `speaker_name`
    vector: list[float] | None
    has_event: bool  # a stored event already cites the message

    @property
    def at(self) -> datetime:
        return self.message.at

    @property
    def is_from_user(self) -> bool:
        return self.message.role == "user"


class ExtractedAlias(NamedTuple):
    subject: str  # an entity's uid or name
    alias: str


class ExtractedRelation(NamedTuple):
    source: EventReference
    target: EventReference
    relation: str


@dataclass
class ExtractionResult:
    events: list[EventInput] = field(default_factory=list)
    facts: list[FactInput] = field(default_factory=list)
    aliases: list[ExtractedAlias] = field(default_factory=list)
    relations: list[ExtractedRelation] | None = None  # if None, events are related by vector similarity
