"""Changes a session's audience, and moves its messages and what is derived from them to the new one.

The session changes at once. Its messages follow a page at a time, continued by each add and by the worker.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import partial

from msgspec import structs

from graphmem.editing import queries
from graphmem.editing.deletion import delete_with_cascade
from graphmem.editing.orphans import delete_orphan_entities
from graphmem.editing.queries import DerivedItemRow
from graphmem.editing.sharing import move_items
from graphmem.errors import ConflictError, InputError
from graphmem.graph.entities.resolver import EntityResolver
from graphmem.graph.messages.listeners import get_derived_audience
from graphmem.graph.messages.queries import StoredSession
from graphmem.graph.messages.sessions import find_all_sessions, get_session
from graphmem.store.audience import Audience, build_audience, intersect_people
from graphmem.store.item_updates import move_items_to_scope
from graphmem.store.space_transactions import WriteTransaction
from graphmem.transactions.effects import EditResult, Effects
from graphmem.transactions.preparation import EMPTY_BATCH
from graphmem.transactions.runner import TransactionRunner

_PAGE_SIZE = 500
_MAX_SHARED_SCOPE_PEOPLE = 8  # a larger session gets its own scope, so that a new speaker moves no message


def admit_speakers(
    transaction: WriteTransaction, session: StoredSession, speaker_keys: frozenset[str], private: bool | None
) -> StoredSession:
    """Add `speaker_keys` to the session's people, or open the session if `private` is false."""
    audience = transaction.get_scope_audience(session.scope)
    if audience.people is None and private:
        raise ConflictError(f"private is True, but the session {session.name!r} is open. Use another session name.")
    if audience.people is None or private is False:
        people = None
    else:
        people = speaker_keys if session.is_provisional and speaker_keys else audience.people | speaker_keys
    is_provisional = session.is_provisional and not speaker_keys and people is not None
    if (people, is_provisional) != (audience.people, session.is_provisional):
        session = _set_audience(transaction, session, Audience(audience.agents, people), is_provisional=is_provisional)
    if session.moving_from is not None:
        move_next_page(transaction, session.uid)
    return session


def change_session_agents(
    runner: TransactionRunner,
    session_name: str,
    added: Collection[str],
    removed: Collection[str],
    timeout: float | None,
) -> None:
    runner = runner.begin_call(timeout)
    change_agents = partial(_change_agents, session_name=session_name, added=added, removed=removed)
    finish_moving(runner, runner.run_edit(change_agents, timeout), timeout)


def finish_moving(runner: TransactionRunner, session_uid: str, timeout: float | None) -> None:
    while runner.run_delete(lambda transaction: EditResult(move_next_page(transaction, session_uid)), timeout):
        pass


def move_next_page(transaction: WriteTransaction, session_uid: str) -> bool:
    """Move a page of the session's messages to its scope, with what derives from them. Return whether more remain."""
    page = transaction.fetch_optional(queries.ADVANCE_SESSION_MOVE, session=session_uid, limit=_PAGE_SIZE)
    if page is None:
        return False
    transaction = transaction.as_administrator()
    move_items_to_scope(transaction, page.uids, page.scope)
    names = [speaker.name for speaker in page.speakers]
    resolver = EntityResolver(transaction, EMPTY_BATCH, names, (speaker.id for speaker in page.speakers))
    person_uids = [resolver.resolve_speaker(speaker.id, speaker.name, page.scope).uid for speaker in page.speakers]
    resolver.save()
    delete_orphan_entities(transaction, person_uids)

    source_uids = page.uids
    while source_uids:  # a fact may cite an event that cites a message
        uids_by_audience: dict[Audience, list[str]] = defaultdict(list)
        for item in transaction.fetch_all(queries.LIST_DERIVED_ITEMS, uids=source_uids):
            audience = transaction.get_scope_audience(item.scope)
            people = intersect_people(transaction.get_scope_audience(scope).people for scope in item.source_scopes)
            if audience.people is not None and people != audience.people:
                uids_by_audience[Audience(audience.agents, people)].append(item.uid)
        for audience, uids in uids_by_audience.items():
            move_items(transaction, uids, audience)
        source_uids = [uid for uids in uids_by_audience.values() for uid in uids]
    return not page.is_last


def _set_audience(
    transaction: WriteTransaction, session: StoredSession, audience: Audience, *, is_provisional: bool
) -> StoredSession:
    scope = transaction.get_scope(session.scope)
    if scope.session_uid == session.uid:
        scope_key = scope.key
        transaction.set_scope_audience(scope_key, audience)
    else:
        is_large = len(audience.people or ()) > _MAX_SHARED_SCOPE_PEOPLE
        scope_key = transaction.ensure_scope(audience, session.uid if is_large else None)
    moving_from = session.moving_from if audience == scope.audience else ""
    transaction.execute(
        queries.SET_SESSION_SCOPE,
        uid=session.uid,
        scope=scope_key,
        provisional=is_provisional or None,
        moving_from=moving_from,
    )
    return structs.replace(session, scope=scope_key, is_provisional=is_provisional, moving_from=moving_from)


def _change_agents(
    transaction: WriteTransaction, session_name: str, added: Collection[str], removed: Collection[str]
) -> EditResult[str]:
    session = get_session(transaction, session_name)
    old_audience = transaction.get_scope_audience(session.scope)
    audience = build_audience({*old_audience.agents, *added} - set(removed), old_audience.people)
    if not audience.agents:
        raise InputError(f"agents names every agent of the session {session_name!r}. Use sessions.delete instead.")
    for other in find_all_sessions(transaction, [session_name]):
        if other.uid != session.uid and (agents := set(added) & set(transaction.get_scope_agents(other.scope))):
            raise ConflictError(f"The agent {min(agents)!r} already has another session named {session_name!r}.")
    if audience == old_audience:
        return EditResult(session.uid)
    transaction = transaction.as_administrator()
    derived_items = transaction.fetch_all(queries.LIST_SESSION_DERIVED_ITEMS, session=session.uid)
    _move_derived_items(transaction, derived_items, old_audience, audience)
    _set_audience(transaction, session, audience, is_provisional=session.is_provisional)
    event_uids = [item.uid for item in derived_items if item.event_agent in removed]
    return EditResult(session.uid, delete_with_cascade(transaction, event_uids).effects | Effects.SYNC_WORKSPACES)


def _move_derived_items(
    transaction: WriteTransaction, items: Sequence[DerivedItemRow], old_audience: Audience, audience: Audience
) -> None:
    """Give the session's new agents to the facts and aliases that have its old ones."""
    old_agents = get_derived_audience(transaction, old_audience).agents
    uids_by_audience: dict[Audience, list[str]] = defaultdict(list)
    for item in items:
        item_audience = transaction.get_scope_audience(item.scope)
        if item.event_agent is None and old_agents and item_audience.agents == old_agents:
            uids_by_audience[Audience(audience.agents, item_audience.people)].append(item.uid)
    for item_audience, uids in uids_by_audience.items():
        move_items(transaction, uids, item_audience)
