"""`space.events`"""

import builtins
from collections.abc import Iterable, Mapping
from typing import Any

from graphmem.editing.events import (
    apply_event_changes,
    archive_events,
    delete_events,
    edit_event,
    relate_events,
    restore_events,
    unrelate_events,
)
from graphmem.graph.events.inputs import EventInput, parse_event
from graphmem.graph.events.reader import EventFilter, get_event, get_event_detail, list_event_uids, load_events
from graphmem.graph.events.writer import collect_entity_names, record_events
from graphmem.records import RELATIONS, Deletion, Event, EventDetail, Message, Relation
from graphmem.store.idempotency import get_single_result, run_idempotent
from graphmem.store.space_transactions import WriteTransaction
from graphmem.transactions.effects import EditResult
from graphmem.transactions.preparation import PreparedBatch
from graphmem.transactions.runner import TransactionRunner
from graphmem.validation import (
    Time,
    parse_optional_time,
    validate_choice,
    validate_each,
    validate_name,
    validate_names,
    validate_number,
    validate_optional_name,
    validate_page,
)


class Events:
    """The events on this agent's timeline."""

    def __init__(self, runner: TransactionRunner) -> None:
        self._runner = runner

    def record(
        self,
        text: str,
        *,
        at: Time | None = None,
        people: Iterable[str] = (),
        places: Iterable[str] = (),
        objects: Iterable[str] = (),
        topics: Iterable[str] = (),
        organizations: Iterable[str] = (),
        importance: float = 0.5,
        emotion: str | None = None,
        sources: Iterable[Message | str] = (),
        origin: str = "manual",
        metadata: Mapping[str, Any] | None = None,
        key: str | None = None,
        timeout: float | None = None,
    ) -> Event:
        """Add an event to the timeline. Each name is linked to an entity, which is created if necessary.

        Args:
            text: What happened.
            at: When it happened; now if None.
            people: The names of the people involved.
            places: The names of the places involved.
            objects: The names of the objects involved.
            topics: The names of the topics involved.
            organizations: The names of the organizations involved.
            importance: From 0 to 1. A higher value ranks the event higher.
            emotion: A word for the emotion, such as "proud".
            sources: The messages that it derives from, as records or ids.
            origin: A label for the writer, which `list` can filter on.
            metadata: JSON values that are stored and returned, but not searched.
            key: An idempotency key. Repeating the call with it returns the first result and writes nothing.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Returns:
            The stored event.

        Raises:
            NotFoundError: A source does not exist.
            ConflictError: `key` was used for a different write.
        """
        fields = {
            "text": text,
            "at": at,
            "people": people,
            "places": places,
            "objects": objects,
            "topics": topics,
            "organizations": organizations,
            "importance": importance,
            "emotion": emotion,
            "sources": sources,
            "origin": origin,
            "metadata": metadata,
        }
        return get_single_result(self._record_inputs([parse_event(fields)], key, timeout), key)

    def record_many(
        self, events: Iterable[Mapping[str, Any]], *, key: str | None = None, timeout: float | None = None
    ) -> builtins.list[Event]:
        """Add events in one transaction.

        Args:
            events: Dicts of `record`'s arguments, other than `key` and `timeout`.
            key: An idempotency key. Repeating the call with it returns the first result and writes nothing.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Returns:
            The stored events, in the order given.

        Raises:
            NotFoundError: A source does not exist.
            ConflictError: `key` was used for a different write.
        """
        return self._record_inputs(validate_each(events, "Event", parse_event), key, timeout)

    def list(
        self,
        *,
        since: Time | None = None,
        until: Time | None = None,
        min_importance: float = 0,
        origin: str | None = None,
        session: str | None = None,
        entity: str | None = None,
        text: str | None = None,
        archived: bool = False,
        newest_first: bool = False,
        limit: int | None = None,
        offset: int = 0,
        timeout: float | None = None,
    ) -> builtins.list[Event]:
        """List the events that match all the filters.

        Args:
            since: The earliest time, inclusive.
            until: The latest time, exclusive.
            min_importance: The minimum importance, from 0 to 1.
            origin: The writer's label, such as "manual" or "tool".
            session: A session that contains one of the event's source messages.
            entity: The name, alias or id of an entity that the event mentions.
            text: Words that must all occur in the event's text.
            archived: Whether to list the archived events instead of the others.
            newest_first: Whether to reverse the order.
            limit: The maximum number of results; all if None.
            offset: The number of results to skip.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Returns:
            The events, oldest first unless `newest_first` is true.
        """
        filters = EventFilter(
            parse_optional_time(since, "since"),
            parse_optional_time(until, "until"),
            validate_number(min_importance, "min_importance", 0, 1),
            validate_optional_name(origin, "origin"),
            validate_optional_name(session, "session"),
            validate_optional_name(entity, "entity"),
            validate_optional_name(text, "text"),
            archived,
            newest_first,
            *validate_page(limit, offset),
        )
        return self._runner.run_read(
            lambda transaction: load_events(transaction, list_event_uids(transaction, filters)), timeout
        )

    def show(self, event_id: str, *, timeout: float | None = None) -> EventDetail:
        """Load an event with what it is linked to.

        Args:
            event_id: The event's id.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Returns:
            The event, its timeline neighbors, its related events and its source messages.

        Raises:
            NotFoundError: The event does not exist.
        """
        uid = validate_name(event_id, "event_id")
        return self._runner.run_read(lambda transaction: get_event_detail(transaction, uid), timeout)

    def edit(self, /, event_id: str, *, timeout: float | None = None, **changes: Any) -> Event:
        """Change an event, and update its timeline position, entities and indexes.

        Args:
            event_id: The event's id.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.
            **changes: New values for any of `record`'s fields except `sources`.

        Returns:
            The updated event.

        Raises:
            NotFoundError: The event does not exist.
        """
        uid = validate_name(event_id, "event_id")

        def apply_changes(transaction: WriteTransaction, prepared: PreparedBatch) -> EditResult[Event]:
            effects = edit_event(transaction, prepared, uid, changes)
            return EditResult(get_event(transaction, uid), effects)

        event = self._runner.run_read(lambda transaction: get_event(transaction, uid), timeout)
        edited = apply_event_changes(event, changes)
        return self._runner.run_indexed_edit(
            apply_changes, [edited.index_input], collect_entity_names([edited]), timeout
        )

    def relate(self, event_id: str, other_id: str, relation: Relation, *, timeout: float | None = None) -> None:
        """Link two events, so that recalling one also recalls the other.

        Args:
            event_id: The first event's id. For CAUSED_BY, it is the effect.
            other_id: The second event's id. For CAUSED_BY, it is the cause.
            relation: "CAUSED_BY", "SAME_EVENT" or "SAME_TOPIC".
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Raises:
            NotFoundError: An event does not exist.
        """
        uids = validate_name(event_id, "event_id"), validate_name(other_id, "other_id")
        relation = _validate_relation(relation)
        self._runner.run_write(lambda transaction: relate_events(transaction, *uids, relation), timeout)

    def unrelate(
        self, event_id: str, other_id: str, relation: Relation | None = None, *, timeout: float | None = None
    ) -> None:
        """Remove relations between two events, in either direction.

        Args:
            event_id: One event's id.
            other_id: The other event's id.
            relation: The relation to remove; all if None.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Raises:
            NotFoundError: An event or the relation does not exist.
        """
        uids = validate_name(event_id, "event_id"), validate_name(other_id, "other_id")
        relation = relation and _validate_relation(relation)
        self._runner.run_write(lambda transaction: unrelate_events(transaction, *uids, relation), timeout)

    def archive(self, event_ids: str | Iterable[str], *, timeout: float | None = None) -> None:
        """Exclude events from recall, and redact the text that they cite, until `restore`.

        Args:
            event_ids: An event's id, or a list of them.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Raises:
            NotFoundError: An event does not exist. Nothing was changed.
        """
        uids = validate_names(event_ids, "event_ids")
        self._runner.run_edit(lambda transaction: EditResult(None, archive_events(transaction, uids)), timeout)

    def restore(self, event_ids: str | Iterable[str], *, timeout: float | None = None) -> None:
        """Undo `archive`.

        Args:
            event_ids: An event's id, or a list of them.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Raises:
            NotFoundError: An event does not exist. Nothing was changed.
        """
        uids = validate_names(event_ids, "event_ids")
        self._runner.run_edit(lambda transaction: EditResult(None, restore_events(transaction, uids)), timeout)

    def delete(
        self, event_ids: str | Iterable[str], *, sources: bool = False, timeout: float | None = None
    ) -> Deletion:
        """Permanently delete events, with the facts that have no other source.

        Args:
            event_ids: An event's id, or a list of them.
            sources: Whether to delete their source messages too. Otherwise the cited text is redacted.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Returns:
            The counts of what was deleted, and of the related items that remain.

        Raises:
            NotFoundError: An event does not exist. Nothing was deleted.
        """
        uids = validate_names(event_ids, "event_ids")
        return self._runner.run_delete(
            lambda transaction: delete_events(transaction, uids, delete_sources=sources), timeout
        )

    def _record_inputs(
        self, inputs: builtins.list[EventInput], key: str | None, timeout: float | None
    ) -> builtins.list[Event]:
        key = validate_optional_name(key, "key")
        if not inputs:
            return []

        def store_events(transaction: WriteTransaction, prepared: PreparedBatch) -> builtins.list[Event]:
            request = ["events", [event.idempotency_values for event in inputs]]
            uids = run_idempotent(transaction, key, request, lambda: record_events(transaction, prepared, inputs))
            return load_events(transaction, uids)

        index_inputs = [event.index_input for event in inputs]
        return self._runner.run_indexed_write(store_events, index_inputs, collect_entity_names(inputs), timeout)


def _validate_relation(relation: object) -> Relation:
    return validate_choice(str(relation).upper(), "relation", RELATIONS)
