"""Reads stored messages."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from graphmem.errors import InputError, NotFoundError
from graphmem.graph.messages import queries
from graphmem.graph.messages.queries import MessageIdRow, MessageRow
from graphmem.graph.messages.sessions import find_sessions
from graphmem.records import Message
from graphmem.store.cypher import require
from graphmem.store.space_transactions import ReadTransaction
from graphmem.store.timeline import list_timeline_page
from graphmem.text.redaction import Reader, apply_redactions, is_fully_redacted

type MessageRef = Message | str


def load_messages(transaction: ReadTransaction, uids: Sequence[str]) -> list[Message]:
    """Return the verbatim messages in the order of `uids`, without those that do not exist or are not readable."""
    rows = _load_rows_by_uid(transaction, uids)
    return [_build_message(transaction, rows[uid]) for uid in uids if uid in rows]


def load_existing_messages(transaction: ReadTransaction, uids: Sequence[str]) -> list[Message]:
    """Return one verbatim message for each of `uids`, which an earlier query of this transaction returned."""
    rows = _load_rows_by_uid(transaction, uids)
    return [_build_message(transaction, require(rows.get(uid), f"the message {uid}")) for uid in uids]


def load_quotable_messages(transaction: ReadTransaction, uids: Sequence[str]) -> list[Message]:
    """Like `load_messages`, with the agent's redactions applied, and without ephemeral and fully redacted messages."""
    rows = _load_rows_by_uid(transaction, uids)
    messages = (
        redact_message(_build_message(transaction, rows[uid]), rows[uid].redactions, transaction.agent)
        for uid in uids
        if uid in rows
    )
    return [message for message in messages if message]


def redact_message(message: Message, redactions_json: str | None, reader: str | Reader) -> Message | None:
    """Return `message` as it may be quoted, or None if no part of it may be."""
    text = apply_redactions(message.text, redactions_json, reader)
    if message.ephemeral or is_fully_redacted(text):
        return None
    return message if text == message.text else replace(message, text=text, content=text)


def list_message_uids(transaction: ReadTransaction, session_name: str, limit: int, offset: int) -> list[str]:
    """Return the uids of a session's messages, oldest first."""
    session = find_sessions(transaction, [session_name]).get(session_name)
    return list_timeline_page(transaction, session.uid, limit, offset) if session else []


def find_messages_by_id(transaction: ReadTransaction, message_ids: Sequence[str]) -> list[MessageIdRow]:
    """Return every readable message that has one of the ids. An id is unique only within its session."""
    return transaction.fetch_all(queries.FIND_BY_ID, ids=list(message_ids)) if message_ids else []


def resolve_message_uids(
    transaction: ReadTransaction, references: Sequence[MessageRef], session_name: str | None = None
) -> list[str]:
    """Return the distinct uids of messages given as records or ids. `session_name` applies to the ids."""
    lookups = [
        (reference.id, reference.session) if isinstance(reference, Message) else (str(reference), session_name)
        for reference in references
    ]
    rows_by_id: dict[str, list[MessageIdRow]] = defaultdict(list)
    for row in find_messages_by_id(transaction, [message_id for message_id, _ in lookups]):
        rows_by_id[row.id].append(row)
    uids: list[str] = []
    for message_id, required_session in lookups:
        matches = {row.session: row.uid for row in rows_by_id[message_id] if required_session in (None, row.session)}
        if not matches:
            location = f" in the session {required_session!r}" if required_session else ""
            raise NotFoundError(f"There is no message {message_id!r}{location}.")
        if len(matches) > 1:
            raise InputError(f"Several sessions have a message {message_id!r}; give its session, or pass its record.")
        uids += matches.values()
    return list(dict.fromkeys(uids))


def _load_rows_by_uid(transaction: ReadTransaction, uids: Sequence[str]) -> dict[str, MessageRow]:
    return {row.uid: row for row in transaction.fetch_all(queries.LOAD_MESSAGES, uids=list(uids))} if uids else {}


def _build_message(transaction: ReadTransaction, row: MessageRow) -> Message:
    return Message(
        id=row.id,
        session=row.session,
        role=row.role,
        text=row.text,
        content=row.text if row.content is None else json.loads(row.content),
        at=transaction.convert_to_local(row.at),
        name=row.name,
        speaker=row.speaker,
        agent=row.agent,
        metadata=json.loads(row.metadata or "{}"),
        extra=json.loads(row.extra or "{}"),
        ephemeral=row.ephemeral,
    )
