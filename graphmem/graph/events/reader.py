"""Reads stored events."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from graphmem.errors import NotFoundError
from graphmem.graph.entities.reader import find_entities
from graphmem.graph.events import queries
from graphmem.graph.events.inputs import ENTITY_KINDS_BY_FIELD
from graphmem.graph.messages.reader import load_quotable_messages
from graphmem.records import Event, EventDetail, RelatedEvent
from graphmem.store.cypher import NO_LIMIT, require
from graphmem.store.space_transactions import ReadTransaction
from graphmem.text.normalization import fold_text, is_key_within, normalize_name


@dataclass(frozen=True)
class EventFilter:
    since: datetime | None = None
    until: datetime | None = None
    min_importance: float = 0
    origin: str | None = None
    session: str | None = None
    entity: str | None = None
    text: str | None = None
    archived: bool = False
    newest_first: bool = False
    limit: int = NO_LIMIT
    offset: int = 0


def load_events(transaction: ReadTransaction, uids: Sequence[str], *, verbatim: bool = False) -> list[Event]:
    """Return the events in the order of `uids`, without those that do not exist or are not readable."""
    events = []
    for row in transaction.fetch_all(queries.LOAD_EVENTS, uids=list(uids)):
        is_redacted = row.original_text is not None and not verbatim
        names = {field: getattr(row, field) or () for field in ENTITY_KINDS_BY_FIELD}
        if is_redacted:
            names = {field: filter_names_in_text(field_names, row.text) for field, field_names in names.items()}
        events.append(
            Event(
                id=row.uid,
                text=(row.original_text if verbatim else None) or row.text,
                at=transaction.convert_to_local(row.at),
                recorded_at=transaction.convert_to_local(row.recorded_at),
                agent=row.agent,
                importance=row.importance,
                emotion=row.emotion,
                sources=row.source_ids,
                origin=row.origin,
                metadata=json.loads(row.metadata or "{}"),
                archived=row.state == "archived",
                **names,
            )
        )
    return events


def filter_names_in_text(names: Sequence[str], text: str) -> tuple[str, ...]:
    text_key = normalize_name(text)
    return tuple(name for name in names if is_key_within(normalize_name(name), text_key))


def get_event(transaction: ReadTransaction, uid: str) -> Event:
    return get_events(transaction, [uid])[0]


def get_events(transaction: ReadTransaction, uids: Sequence[str]) -> list[Event]:
    """Like `load_events`, but raise if one is missing."""
    events = load_events(transaction, uids)
    if missing_uids := set(uids) - {event.id for event in events}:
        raise NotFoundError(
            f"The agent {transaction.agent!r} has no event {min(missing_uids)!r}. `events list` shows the ids."
        )
    return events


def list_event_uids(transaction: ReadTransaction, filters: EventFilter) -> list[str]:
    """Return the uids of the events that match `filters`, in time order."""
    entity_uids = [entity.id for entity in find_entities(transaction, filters.entity)] if filters.entity else None
    # Cypher cannot fold Chinese script, so with a text filter, both matching and paging are done in Python.
    rows = transaction.fetch_all(
        queries.LIST_EVENTS,
        since=filters.since and transaction.convert_to_utc(filters.since),
        until=filters.until and transaction.convert_to_utc(filters.until),
        states=["archived"] if filters.archived else ["active", "muted"],
        importance=filters.min_importance,
        origin=filters.origin,
        session=filters.session,
        entities=entity_uids,
        with_text=bool(filters.text),
        direction=-1 if filters.newest_first else 1,
        limit=NO_LIMIT if filters.text else filters.limit,
        offset=0 if filters.text else filters.offset,
    )
    if filters.text:
        words = fold_text(filters.text).split()
        rows = [row for row in rows if all(word in fold_text(row.text) for word in words)]
        rows = rows[filters.offset : filters.offset + filters.limit]
    return [row.uid for row in rows]


def load_active_events(transaction: ReadTransaction, filters: EventFilter) -> list[Event]:
    """Return the events that match `filters` and are not suppressed, in time order."""
    uids = transaction.fetch_one(queries.FILTER_ACTIVE_EVENTS, uids=list_event_uids(transaction, filters))
    return load_events(transaction, uids)


def get_event_detail(transaction: ReadTransaction, uid: str) -> EventDetail:
    event = get_event(transaction, uid)
    links = transaction.fetch_one(queries.LOAD_EVENT_LINKS, uid=uid)
    linked_uids = [links.previous_uid, links.next_uid, *(edge.uid for edge in links.relations)]
    linked_events = {other.id: other for other in load_events(transaction, list(filter(None, linked_uids)))}
    return EventDetail(
        event=event,
        previous=linked_events.get(links.previous_uid or ""),
        next=linked_events.get(links.next_uid or ""),
        relations=tuple(
            RelatedEvent(edge.relation, edge.outgoing, require(linked_events.get(edge.uid), f"the event {edge.uid}"))
            for edge in links.relations
        ),
        conversation=tuple(load_quotable_messages(transaction, links.source_uids)),
    )
