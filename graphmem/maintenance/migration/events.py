"""Moves each event to its sources' audience, and to a timeline that does not depend on its scope."""

from collections.abc import Sequence

from graphmem.graph.events.writer import compute_event_timeline
from graphmem.graph.messages.filters import build_filter_properties
from graphmem.maintenance.migration import queries
from graphmem.maintenance.migration.scopes import ensure_derived_scope, move_items_to_scopes
from graphmem.store.item_updates import set_item_properties
from graphmem.store.space_transactions import WriteTransaction
from graphmem.store.timeline import format_position


def migrate_events(transaction: WriteTransaction, uids: Sequence[str]) -> None:
    """An agent had one timeline in format 2 too, so the PREVIOUS edges stay."""
    properties_by_uid, scope_keys_by_uid = {}, {}
    for event in transaction.fetch_all(queries.LOAD_EVENTS, uids=uids):
        timeline, at = compute_event_timeline(transaction.as_agent(event.agent)), transaction.convert_to_local(event.at)
        properties_by_uid[event.uid] = {
            **build_filter_properties(event.text, at.date(), event.metadata),
            "size": len(event.text) + len(event.metadata or ""),
            "timeline": timeline,
            "position": format_position(timeline, at, event.seq) if event.is_on_timeline else None,
        }
        scope_keys_by_uid[event.uid] = ensure_derived_scope(transaction, event.scope, event.source_scopes)
    set_item_properties(transaction, properties_by_uid)
    move_items_to_scopes(transaction, scope_keys_by_uid)
