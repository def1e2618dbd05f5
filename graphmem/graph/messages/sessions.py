"""Reads and creates sessions. An agent can read at most one session of each name: its own, or its group's."""

from collections.abc import Collection, Iterable, Mapping

from graphmem.errors import ConflictError, NotFoundError
from graphmem.graph.messages import queries
from graphmem.graph.messages.queries import StoredSession, SummaryState
from graphmem.records import Session
from graphmem.store.audience import Audience, People, build_audience
from graphmem.store.declarations import validate_properties
from graphmem.store.ids import compute_digest
from graphmem.store.space_transactions import ReadTransaction, WriteTransaction
from graphmem.text.similarity import format_suggestion


def compute_session_uid(transaction: ReadTransaction, agents: Collection[str], name: str) -> str:
    """The uid is deterministic, so that a deleted session's tombstones also match a second import."""
    return compute_digest(transaction.space_key, sorted(agents), name)


def find_sessions(transaction: ReadTransaction, names: Iterable[str]) -> dict[str, StoredSession]:
    """Return the readable sessions among `names`, by name."""
    scope_keys = set(transaction.scope_keys)
    return {session.name: session for session in find_all_sessions(transaction, names) if session.scope in scope_keys}


def find_all_sessions(transaction: ReadTransaction, names: Iterable[str]) -> list[StoredSession]:
    """Return the sessions of any agent that have one of `names`."""
    return transaction.fetch_all(queries.FIND_SESSIONS, names=list(set(names)))


def get_session(transaction: ReadTransaction, name: str) -> StoredSession:
    if session := find_sessions(transaction, [name]).get(name):
        return session
    suggestion = format_suggestion(name, transaction.fetch_one(queries.LIST_SESSION_NAMES))
    raise NotFoundError(f"There is no session {name!r}.{suggestion}")


def list_sessions(transaction: ReadTransaction, limit: int, offset: int) -> list[Session]:
    return [
        Session(
            name=row.name,
            agents=transaction.get_scope_agents(row.scope),
            messages=row.message_count,
            started_at=transaction.convert_to_local(row.started_at) if row.started_at else None,
            ended_at=transaction.convert_to_local(row.ended_at) if row.ended_at else None,
            private=transaction.get_scope_audience(row.scope).people is not None,
        )
        for row in transaction.fetch_all(queries.LIST_SESSIONS, limit=limit, offset=offset)
    ]


def load_summary_state(transaction: ReadTransaction, session_uid: str) -> SummaryState:
    return transaction.fetch_one(queries.LOAD_SUMMARY_STATE, uid=session_uid)


def ensure_sessions(
    transaction: WriteTransaction, people_by_name: Mapping[str, People], other_agents: Collection[str]
) -> dict[str, StoredSession]:
    """Return the sessions by name, creating those that are new. `other_agents` join this agent in a group session.

    A new session gets the people in `people_by_name` or, if that set is empty, provisionally the owner.
    """
    agents = {transaction.agent, *other_agents}
    all_sessions = find_all_sessions(transaction, people_by_name)
    sessions = {}
    for session in all_sessions:
        members = transaction.get_scope_agents(session.scope)
        if agents.isdisjoint(members):
            continue
        if other_agents and set(members) != agents:
            raise ConflictError(
                f"The session {session.name!r} already belongs to {', '.join(members)}. Omit agents=, "
                "change its agents with sessions.add_agents and sessions.remove_agents, or use another session name."
            )
        sessions[session.name] = session
    rows, used_uids = [], {session.uid for session in all_sessions}
    for name, people in people_by_name.items():
        if name in sessions:
            continue
        uid = compute_session_uid(transaction, agents, name)
        while uid in used_uids:  # by a session that this agent has been removed from
            uid = compute_digest(uid)
        is_provisional = people == frozenset()
        audience = build_audience(agents, frozenset([transaction.get_person_key(None)]) if is_provisional else people)
        session = sessions[name] = StoredSession(uid, name, transaction.ensure_scope(audience), is_provisional)
        properties = {"uid": uid, "name": name, "scope": session.scope, "space": transaction.space_key}
        rows.append(validate_properties("Session", properties | {"provisional": is_provisional or None}))
    if rows:
        transaction.execute(queries.CREATE_SESSIONS, rows=rows)
    return sessions


def link_continuation(transaction: WriteTransaction, name: str, earlier_name: str) -> None:
    sessions = find_sessions(transaction, [name, earlier_name])
    if earlier_name not in sessions:
        raise NotFoundError(f"There is no session {earlier_name!r} to continue.")
    session, earlier = sessions[name], sessions[earlier_name]
    audience, earlier_audience = map(transaction.get_scope_audience, (session.scope, earlier.scope))
    if session.is_provisional:  # its speakers are unknown, so `history` checks them when it reads the summary
        audience = Audience(audience.agents, frozenset())
    if not earlier_audience.covers(audience):
        raise ConflictError(
            f"The session {name!r} has agents or speakers who were not in {earlier_name!r}, so it cannot continue it."
        )
    if not transaction.fetch_optional(queries.LINK_CONTINUATION, session=session.uid, earlier=earlier.uid):
        raise ConflictError(f"The session {name!r} already continues another, or is continued by {earlier_name!r}.")
