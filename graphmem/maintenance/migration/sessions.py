"""Gives each session an audience of people, and moves its messages there."""

from collections.abc import Sequence

from graphmem.graph.messages.filters import build_filter_properties
from graphmem.maintenance.migration import queries
from graphmem.maintenance.migration.scopes import move_items_to_scopes
from graphmem.store.audience import Audience
from graphmem.store.item_updates import set_item_properties
from graphmem.store.space_transactions import WriteTransaction

_FORMAT_2_EXTRACTOR_VERSION = 1
_SPEAKER_LIMIT = 3  # enough to find two people, because the unnamed speaker and the owner are one


def migrate_sessions(transaction: WriteTransaction, uids: Sequence[str]) -> None:
    """A session with several speakers stays open. Any other becomes private to its speaker, or else to the owner.

    Format 2 did not record which sessions were imported, so the owner is not added to another speaker's session.
    """
    rows = []
    for session in transaction.fetch_all(queries.LOAD_SESSION_SPEAKERS, uids=uids, limit=_SPEAKER_LIMIT):
        people = frozenset(map(transaction.get_person_key, session.speaker_ids or [None]))
        if len(people) == 1:
            scope_key = transaction.ensure_scope(Audience(transaction.get_scope_agents(session.scope), people))
            rows.append({"uid": session.uid, "scope": scope_key, "provisional": not session.speaker_ids or None})
    transaction.execute(queries.SET_SESSION_SCOPES, rows=rows)


def migrate_messages(transaction: WriteTransaction, uids: Sequence[str]) -> None:
    messages = transaction.fetch_all(queries.LOAD_MESSAGES, uids=uids)
    properties_by_uid = {
        message.uid: {
            **build_filter_properties(message.text, transaction.convert_to_local(message.at).date(), message.metadata),
            "size": message.size,
            "extractor_version": _FORMAT_2_EXTRACTOR_VERSION,
        }
        for message in messages
    }
    set_item_properties(transaction, properties_by_uid)
    move_items_to_scopes(transaction, {message.uid: message.session_scope for message in messages})
