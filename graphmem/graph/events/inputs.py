"""Validates an event's fields."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from graphmem.errors import InputError
from graphmem.graph.messages.sources import SourceRef, get_source_ids, parse_sources
from graphmem.inference.names import EntityName
from graphmem.records import EntityKind
from graphmem.store.audience import People
from graphmem.transactions.preparation import IndexInput
from graphmem.validation import (
    parse_optional_time,
    serialize_metadata,
    validate_choice,
    validate_names,
    validate_non_blank,
    validate_number,
    validate_optional_name,
)

ENTITY_KINDS_BY_FIELD: dict[str, EntityKind] = {
    "people": "person",
    "places": "place",
    "objects": "object",
    "topics": "topic",
    "organizations": "organization",
}
EXTRACTIVE_ORIGIN = "extractive"
LLM_ORIGIN = "llm"
TOOL_ORIGIN = "tool"
EDITED_ORIGIN = "edited"  # an extractive event whose text has been edited
CONSOLIDATED_ORIGINS = (EXTRACTIVE_ORIGIN, LLM_ORIGIN, EDITED_ORIGIN)
CONSOLIDATED_GROUP = "consolidated"  # the citation group of an event that consolidation wrote
EVENT_FIELDS = ("text", "at", *ENTITY_KINDS_BY_FIELD, "importance", "emotion", "sources", "origin", "metadata")


@dataclass(frozen=True)
class EventInput:
    """A validated event that is not yet stored."""

    text: str
    at: datetime | None
    names_by_field: Mapping[str, tuple[str, ...]]
    importance: float
    emotion: str | None
    sources: tuple[SourceRef, ...]
    origin: str
    metadata: str | None
    people: People = None  # who may hear of it; its sources narrow this further
    citation_group: str | None = None  # if set, it is deleted with any of its sources

    @property
    def names(self) -> list[EntityName]:
        return [
            EntityName(name, ENTITY_KINDS_BY_FIELD[field])
            for field, names in self.names_by_field.items()
            for name in names
        ]

    @property
    def idempotency_values(self) -> list[object]:
        """The values that must match when an idempotency key is reused."""
        sources = get_source_ids(self.sources)
        return [
            self.text,
            self.at,
            self.names_by_field,
            self.importance,
            self.emotion,
            sources,
            self.origin,
            self.metadata,
        ]

    @property
    def index_input(self) -> IndexInput:
        return IndexInput(self.text, (*(name.text for name in self.names), self.emotion or ""), find_names=True)


def parse_event(event: Any) -> EventInput:
    if not isinstance(event, Mapping):
        raise InputError(f'an event must be a dict such as {{"text": ...}}, not {type(event).__name__}.')
    for key in event:
        validate_choice(key, "an event's field", EVENT_FIELDS)
    importance = event.get("importance")
    return EventInput(
        text=validate_non_blank(event.get("text", ""), "text"),
        at=parse_optional_time(event.get("at"), "at"),
        names_by_field={field: validate_names(event.get(field), field) for field in ENTITY_KINDS_BY_FIELD},
        importance=0.5 if importance is None else validate_number(importance, "importance", 0, 1),
        emotion=validate_optional_name(event.get("emotion"), "emotion"),
        sources=parse_sources(event.get("sources")),
        origin=validate_optional_name(event.get("origin"), "origin") or "manual",
        metadata=serialize_metadata(event.get("metadata")),
    )
