"""Determines who hears the result of a read, and who may hear of what is derived from a session."""

from graphmem.graph.entities.resolver import format_stored_prefix
from graphmem.graph.messages import queries
from graphmem.graph.messages.sessions import find_sessions
from graphmem.store.audience import Audience, People
from graphmem.store.space_transactions import ReadTransaction
from graphmem.store.spaces import DEFAULT_AGENT
from graphmem.text.normalization import normalize_name


def resolve_listeners(transaction: ReadTransaction, session_name: str | None, speaker: str | None) -> People:
    """Return the session's speakers and `speaker`; the owner if there is neither, and None for an open session."""
    session = find_sessions(transaction, [session_name]).get(session_name) if session_name else None
    people = transaction.get_scope_audience(session.scope).people if session else frozenset[str]()
    if people is None:
        return None
    if speaker is None:
        return people or frozenset([transaction.get_person_key(None)])
    speaker_key = frozenset([_resolve_speaker_key(transaction, speaker)])
    return speaker_key if session and session.is_provisional else people | speaker_key


def get_derived_audience(transaction: ReadTransaction, session_audience: Audience) -> Audience:
    """Return the audience of what is derived from a session. It may have more agents, but never more people."""
    is_shared = session_audience.agents == (DEFAULT_AGENT,) or transaction.options.get("share_derived")
    return Audience((), session_audience.people) if is_shared else session_audience


def _resolve_speaker_key(transaction: ReadTransaction, speaker: str) -> str:
    """`speaker` is a speaker id or else a display name that only one speaker has."""
    person_key = transaction.get_person_key(speaker)
    if any(person_key in (scope.audience.people or ()) for scope in transaction.all_scopes):
        return person_key
    name_key = normalize_name(speaker)
    prefix = format_stored_prefix(transaction.space_key, name_key)
    speaker_ids = transaction.fetch_one(queries.FIND_SPEAKER_IDS, prefix=prefix, key=name_key)
    return transaction.get_person_key(speaker_ids[0]) if len(speaker_ids) == 1 else person_key
