"""Resolves the `subject` argument of the fact tools."""

from graphmem.chat.tools import queries
from graphmem.chat.tools.drafts import Drafts
from graphmem.graph.facts.inputs import UNNAMED_USER
from graphmem.store.space_transactions import ReadTransaction

_USER_REFERENCES = ("user", "the user", "i", "me", "我", "用户", "用戶")


def resolve_subject(transaction: ReadTransaction, subject: str, drafts: Drafts) -> str:
    """Return `subject` or, if it refers to the user, the uid or name of the turn's speaker."""
    if subject.strip().lower() not in _USER_REFERENCES:
        return subject
    speaker = drafts.speaker or find_last_speaker(transaction, drafts.session)
    user = speaker or transaction.owner or UNNAMED_USER
    return transaction.fetch_optional(queries.FIND_SPEAKER_ENTITY, speaker=user) or user


def find_last_speaker(transaction: ReadTransaction, session_name: str | None) -> str | None:
    return transaction.fetch_optional(queries.FIND_LAST_SPEAKER, session_name=session_name) if session_name else None
