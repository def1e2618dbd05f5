"""Stores events on the agent's timeline, linked to their entities and source messages."""

from collections.abc import Sequence
from datetime import datetime

from graphmem.graph.entities.resolver import EntityResolver
from graphmem.graph.events import queries
from graphmem.graph.events.inputs import EXTRACTIVE_ORIGIN, TOOL_ORIGIN, EventInput
from graphmem.graph.messages.filters import build_filter_properties
from graphmem.graph.messages.queries import Source
from graphmem.graph.messages.reader import resolve_message_uids
from graphmem.graph.messages.sources import Citation, create_citations, get_source_people, load_sources_by_uid
from graphmem.store.audience import Audience, intersect_people
from graphmem.store.cypher import Properties
from graphmem.store.ids import compute_digest
from graphmem.store.items import NewItem
from graphmem.store.space_transactions import ReadTransaction, WriteTransaction
from graphmem.text.clauses import extract_value_terms, find_quoted_clauses, find_repeating_clauses
from graphmem.text.sentences import Span
from graphmem.transactions.preparation import PreparedBatch


def collect_entity_names(inputs: Sequence[EventInput]) -> list[str]:
    return [name.text for event in inputs for name in event.names]


def compute_event_timeline(transaction: ReadTransaction) -> str:
    return compute_digest(transaction.space_key, "events", transaction.agent)


def record_events(transaction: WriteTransaction, prepared: PreparedBatch, inputs: Sequence[EventInput]) -> list[str]:
    resolver = EntityResolver(transaction, prepared, [*(event.text for event in inputs), *collect_entity_names(inputs)])
    sources_by_event = [
        load_sources_by_uid(transaction, resolve_message_uids(transaction, event.sources)) for event in inputs
    ]
    # Explicit names are resolved first: their kinds are confirmed, unlike those of the names in the text.
    for event in inputs:
        for name in event.names:
            resolver.resolve_name(name)
    items, citations = [], []
    for event, sources in zip(inputs, sources_by_event, strict=True):
        people = intersect_people([event.people, get_source_people(transaction, sources)])
        at = transaction.convert_to_utc(event.at or transaction.now)
        properties = build_event_properties(transaction, event, at)
        item = NewItem(
            label="Event",
            kind="event",
            scope=transaction.ensure_scope(Audience((transaction.agent,), people)),
            text=event.text,
            at=at,
            index_data=prepared.get_index_data(event.index_input),
            properties=properties | {"agent": transaction.agent, "recorded_at": transaction.now},
            timeline=compute_event_timeline(transaction),
        )
        items.append(item)
        resolver.link_mentions(item.uid, event.text, item.scope, event.names)
        for source in sources:
            spans = find_event_spans(source, event.text, event.origin, is_grouped=event.citation_group is not None)
            citations.append(Citation(item.uid, source.uid, spans, at, event.citation_group))
    resolver.save(items)
    create_citations(transaction, citations)
    return [item.uid for item in items]


def create_relation(transaction: WriteTransaction, source_uid: str, target_uid: str, relation: str) -> None:
    transaction.execute(queries.CREATE_RELATION, source=source_uid, target=target_uid, relation=relation)


def build_event_properties(transaction: ReadTransaction, event: EventInput, at: datetime) -> Properties:
    return build_filter_properties(event.text, at.astimezone(transaction.timezone).date(), event.metadata) | {
        "size": len(event.text) + len(event.metadata or ""),
        **{field: list(names) or None for field, names in event.names_by_field.items()},
        "importance": event.importance,
        "emotion": event.emotion,
        "origin": event.origin,
        "metadata": event.metadata,
        "untold": True,
    }


def find_event_spans(source: Source, text: str, origin: str, *, is_grouped: bool) -> list[Span]:
    """An extractive event cites what it quotes. Any other is a paraphrase, which may draw on its whole source."""
    if origin == TOOL_ORIGIN and is_grouped and source.role == "assistant":
        return find_repeating_clauses(source.text, extract_value_terms(text))
    quoted_spans = find_quoted_clauses(source.text, text) if origin == EXTRACTIVE_ORIGIN else []
    return quoted_spans or [Span(0, len(source.text))]
