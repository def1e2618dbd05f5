"""Edits, archives, restores, relates and deletes events."""

from collections.abc import Mapping, Sequence
from typing import Any

from graphmem.editing import queries
from graphmem.editing.deletion import delete_and_redact_sources
from graphmem.editing.invalidation import invalidate_summaries
from graphmem.editing.orphans import delete_mentions, delete_orphan_entities
from graphmem.editing.propagation import Cause, redact_sources
from graphmem.editing.redaction import load_redactable_items, reapply_redactions, remove_redactions
from graphmem.errors import InputError, NotFoundError
from graphmem.graph.entities.resolver import EntityResolver
from graphmem.graph.events.inputs import EDITED_ORIGIN, EVENT_FIELDS, EXTRACTIVE_ORIGIN, EventInput, parse_event
from graphmem.graph.events.reader import get_event, get_events, load_events
from graphmem.graph.events.writer import build_event_properties, collect_entity_names, create_relation
from graphmem.records import Deletion, Event
from graphmem.store.audience import Audience, People, intersect_people
from graphmem.store.item_updates import move_items_to_scope, rewrite_item, set_item_properties, set_item_states
from graphmem.store.space_transactions import WriteTransaction
from graphmem.store.timeline import reinsert_into_timelines, remove_from_timelines
from graphmem.transactions.effects import EditResult, Effects
from graphmem.transactions.preparation import PreparedBatch
from graphmem.validation import validate_choice

_EDITABLE_FIELDS = tuple(field for field in EVENT_FIELDS if field != "sources")


def apply_event_changes(event: Event, changes: Mapping[str, Any]) -> EventInput:
    """Validate `changes`, and return the event's fields with them applied."""
    for field in changes:
        validate_choice(field, "An event's field to edit", _EDITABLE_FIELDS)
    fields = {field: getattr(event, field) for field in _EDITABLE_FIELDS}
    # Recall replaces an extractive event by its messages, which is wrong once the texts differ.
    if event.origin == EXTRACTIVE_ORIGIN and changes.get("text", event.text) != event.text:
        fields["origin"] = EDITED_ORIGIN
    return parse_event(fields | dict(changes))


def edit_event(transaction: WriteTransaction, prepared: PreparedBatch, uid: str, changes: Mapping[str, Any]) -> Effects:
    """A new text replaces the event's redactions. Otherwise they still apply."""
    has_new_text = changes.get("text") not in (None, get_event(transaction, uid).text)
    [event] = load_events(transaction, [uid], verbatim=not has_new_text)
    edited = apply_event_changes(event, changes if has_new_text else {**changes, "text": event.text})
    at = transaction.convert_to_utc(edited.at or event.at)
    properties = build_event_properties(transaction, edited, at) | {"at": at, "original_text": None}
    if has_new_text:
        properties["redactions"] = None
    rewrite_item(transaction, uid, edited.text, prepared.get_index_data(edited.index_input), properties)
    effects = invalidate_summaries(transaction, [uid])

    previous_entity_uids = delete_mentions(transaction, uid)
    resolver = EntityResolver(transaction, prepared, [edited.text, *collect_entity_names([edited])])
    resolver.link_mentions(uid, edited.text, load_redactable_items(transaction, [uid])[uid].scope, edited.names)
    resolver.save()
    delete_orphan_entities(transaction, previous_entity_uids)

    if not event.archived:
        set_item_states(transaction, [uid], "active")
        if at != event.at:
            remove_from_timelines(transaction, [uid])
            reinsert_into_timelines(transaction, [uid])
    reapply_redactions(transaction, [uid])
    return effects


def narrow_event_audience(transaction: WriteTransaction, uid: str, people: People) -> None:
    audience = transaction.get_scope_audience(load_redactable_items(transaction, [uid])[uid].scope)
    scope_key = transaction.ensure_scope(Audience(audience.agents, intersect_people([audience.people, people])))
    move_items_to_scope(transaction, [uid], scope_key)


def archive_events(transaction: WriteTransaction, uids: Sequence[str]) -> Effects:
    causes = _load_causes(transaction, uids)
    remove_from_timelines(transaction, uids)
    set_item_states(transaction, uids, "archived")
    return invalidate_summaries(transaction, uids) | redact_sources(transaction, causes).effects


def restore_events(transaction: WriteTransaction, uids: Sequence[str]) -> Effects:
    archived_uids = [event.id for event in get_events(transaction, uids) if event.archived]
    set_item_states(transaction, archived_uids, "active")
    reinsert_into_timelines(transaction, archived_uids)
    set_item_properties(transaction, {uid: {"untold": True} for uid in archived_uids})
    reapply_redactions(transaction, archived_uids)
    return remove_redactions(transaction, archived_uids) | Effects.SYNC_WORKSPACES


def delete_events(transaction: WriteTransaction, uids: Sequence[str], *, delete_sources: bool) -> EditResult[Deletion]:
    return delete_and_redact_sources(transaction, _load_causes(transaction, uids), delete_sources=delete_sources)


def relate_events(transaction: WriteTransaction, source_uid: str, target_uid: str, relation: str) -> None:
    if source_uid == target_uid:
        raise InputError(f"An event cannot be related to itself; both ids are {source_uid!r}.")
    get_events(transaction, [source_uid, target_uid])
    create_relation(transaction, source_uid, target_uid, relation)


def unrelate_events(transaction: WriteTransaction, source_uid: str, target_uid: str, relation: str | None) -> None:
    get_events(transaction, [source_uid, target_uid])
    if not transaction.fetch_one(
        queries.DELETE_EVENT_RELATION, source=source_uid, target=target_uid, relation=relation
    ):
        raise NotFoundError(
            f"Those events have no {relation or 'such'} relation. `events show` lists an event's relations."
        )


def _load_causes(transaction: WriteTransaction, uids: Sequence[str]) -> list[Cause]:
    """Raise if an event is not readable."""
    get_events(transaction, uids)
    return [
        # An extractive event starts with its speaker's name, which a reply may use without repeating the event.
        Cause(uid, event.scope, event.text.partition(": ")[2] if event.origin == EXTRACTIVE_ORIGIN else event.text)
        for uid, event in load_redactable_items(transaction, uids).items()
    ]
