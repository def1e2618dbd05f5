"""Validates a fact's fields."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from graphmem.errors import InputError
from graphmem.graph.messages.sources import SourceRef, get_source_ids, parse_sources
from graphmem.records import ENTITY_KINDS, EntityKind, FactOperation, FactWriter, Message
from graphmem.store.audience import People
from graphmem.transactions.preparation import IndexInput
from graphmem.validation import (
    parse_optional_time,
    validate_audience,
    validate_choice,
    validate_name,
    validate_non_blank,
    validate_optional_name,
)

UNNAMED_USER = "User"  # the subject for a speaker without a name, in a space with no owner
MAX_VALUE_CHARS = 10_000
_DIGESTED_FIELDS = ("subject", "predicate", "value", "at", "pinned", "origin", "agents", "kind")
_FIELDS = (*_DIGESTED_FIELDS, "sources", "until")


@dataclass(frozen=True)
class FactInput:
    """A validated fact that is not yet stored."""

    subject: str
    predicate: str
    value: str
    replaces: bool
    at: datetime | None = None
    pinned: bool = False
    sources: tuple[SourceRef, ...] = ()
    origin: str = "manual"
    agents: tuple[str, ...] = ()
    kind: EntityKind | None = None
    until: datetime | None = None
    operation: FactOperation = "assert"
    writer: FactWriter = "caller"
    confidence: float = 1.0
    people: People = None  # who may hear of it; its sources narrow this further
    target_uids: tuple[str, ...] = ()
    merged_from: tuple[str, ...] = ()  # that of its targets, so that an unmerge moves it back with them
    citation_group: str | None = None  # citations of one group are deleted together, with any of their sources
    # A correction takes the place of its target in the history.
    repeated_at: tuple[datetime, ...] = ()
    tie_order: int | None = None

    @property
    def is_dated_by_source(self) -> bool:
        """Whether `at` is only the time of a source message, which a client's clock may put in the future."""
        is_source_time = any(isinstance(source, Message) and source.at == self.at for source in self.sources)
        return is_source_time and self.writer != "caller"

    @property
    def idempotency_values(self) -> list[object]:
        """The values that must match when an idempotency key is reused."""
        return [
            *(getattr(self, field) for field in _DIGESTED_FIELDS),
            get_source_ids(self.sources),
            self.replaces,
            *([self.until] if self.until else []),
        ]

    @property
    def index_input(self) -> IndexInput:
        return IndexInput(format_fact_text(self.subject, self.predicate, self.value), find_names=True)


def format_fact_text(subject: str, predicate: str, value: str) -> str:
    return f"{subject} {predicate} {value}"


def parse_fact_value(value: Any) -> str:
    is_number = isinstance(value, int | float)
    return validate_non_blank(str(value) if is_number else value, "value", MAX_VALUE_CHARS).strip()


def parse_fact(fact: Any, *, replaces: bool) -> FactInput:
    if isinstance(fact, tuple | list) and len(fact) == 3:
        fact = dict(zip(_FIELDS, fact, strict=False))
    if not isinstance(fact, Mapping):
        raise InputError("a fact must be (subject, predicate, value), or a dict with those keys.")
    for key in fact:
        validate_choice(key, "a fact's field", _FIELDS)
    return FactInput(
        subject=validate_name(fact.get("subject"), "subject"),
        predicate=validate_name(fact.get("predicate"), "predicate"),
        value=parse_fact_value(fact.get("value")),
        replaces=replaces,
        at=parse_optional_time(fact.get("at"), "at"),
        until=parse_optional_time(fact.get("until"), "until"),
        pinned=validate_choice(fact.get("pinned", False), "pinned", (True, False)),
        sources=parse_sources(fact.get("sources")),
        origin=validate_optional_name(fact.get("origin"), "origin") or "manual",
        agents=validate_audience(fact.get("agents")),
        kind=validate_choice(fact["kind"], "kind", ENTITY_KINDS) if fact.get("kind") else None,
    )
