"""Converts records to messages with stable ids, so that importing a file again adds nothing."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from itertools import chain, groupby
from typing import Any, NamedTuple

from graphmem.errors import InputError
from graphmem.graph.messages.inputs import MessageInput, parse_message
from graphmem.importers.keys import MESSAGE_SYNONYMS, normalize_keys
from graphmem.importers.occurrences import OccurrenceCounter
from graphmem.importers.records import Record
from graphmem.importers.stats import ImportStats
from graphmem.store.ids import compute_digest

_ROLE_SYNONYMS = {"human": "user", "ai": "assistant", "bot": "assistant", "model": "assistant"}
_UNNAMED_SESSION = "\ufffd"  # a placeholder, which `_name_unnamed_session` replaces
_SESSION_NAME_MESSAGE_COUNT = 4  # the number of opening messages that determine a generated session name
_SESSION_NAME_DIGEST_CHARS = 10
_MAX_NESTING_DEPTH = 4


class LocatedMessage(NamedTuple):
    location: str  # of the record in its file
    message: MessageInput


def read_messages(records: Iterable[Record], session_name: str | None, stats: ImportStats) -> Iterator[LocatedMessage]:
    """Yield the valid messages, and report the invalid ones to `stats`. `session_name` is the default session."""
    last_times_by_session: dict[str, datetime | None] = {}
    with closing(OccurrenceCounter()) as occurrences:
        for location, message in _flatten_chats(records, session_name or _UNNAMED_SESSION, stats, depth=0):
            sender = message.speaker or message.name
            message_id = message.id or occurrences.assign_id(message.session, message.digest, sender, message.at)
            # A message with no time inherits that of the previous one, which preserves their order.
            at = message.at or last_times_by_session.get(message.session)
            last_times_by_session[message.session] = at
            yield LocatedMessage(location, replace(message, id=message_id, at=at))


def _flatten_chats(
    records: Iterable[Record], session_name: str, stats: ImportStats, depth: int
) -> Iterator[LocatedMessage]:
    """Parse `records`, each of which is a message or a chat: a list of records, or an object with a "messages" list."""

    def is_chat(record: Record) -> bool:
        return depth < _MAX_NESTING_DEPTH and isinstance(_get_children(record.value), list)

    normalized_records = (record._replace(value=normalize_keys(record.value, MESSAGE_SYNONYMS)) for record in records)
    for is_chat_group, group in groupby(normalized_records, is_chat):
        if not is_chat_group:
            yield from _name_unnamed_session(_parse_messages(group, session_name, stats))
            continue
        for record in group:
            chat = record.value
            child_records = (
                Record(record.format_child_location("item", number), child)
                for number, child in enumerate(_get_children(chat), 1)
            )
            chat_name = (chat.get("session") or chat.get("id")) if isinstance(chat, Mapping) else None
            yield from _flatten_chats(child_records, str(chat_name or session_name), stats, depth + 1)


def _get_children(value: Any) -> Any:
    return value.get("messages") if isinstance(value, Mapping) else value


def _parse_messages(records: Iterable[Record], session_name: str, stats: ImportStats) -> Iterator[LocatedMessage]:
    for location, value, problem in records:
        if problem:
            stats.reject_record(location, problem)
            continue
        try:
            message = parse_message(_infer_role(value) if isinstance(value, dict) else value, session_name)
        except InputError as error:
            stats.reject_record(location, error)
        else:
            yield LocatedMessage(location, message)


def _infer_role(fields: dict[str, Any]) -> dict[str, Any]:
    """Return `fields` with a role. A chat between people has no roles, and some logs give the role as the sender."""
    sender = str(fields.get("role") or fields.get("name") or "").strip().lower()
    role = _ROLE_SYNONYMS.get(sender, sender)
    if role in ("user", "assistant"):
        return fields | ({"role": role} if fields.get("role") else {"role": role, "name": None})
    if fields.get("name") or fields.get("speaker"):
        return {"role": "user"} | fields
    return fields


def _name_unnamed_session(messages: Iterator[LocatedMessage]) -> Iterator[LocatedMessage]:
    """Replace `_UNNAMED_SESSION` with a digest of the chat's opening messages.

    Unlike a file name, the digest is the same for a copy of the file, and differs between two chats.
    """
    buffer: list[LocatedMessage] = []
    opening_identities: list[tuple[str, datetime | None]] = []
    for located in messages:
        if not buffer and located.message.session != _UNNAMED_SESSION:
            yield located
            continue
        buffer.append(located)
        if located.message.kind == "message":
            opening_identities.append((located.message.digest, located.message.at))
        if len(opening_identities) == _SESSION_NAME_MESSAGE_COUNT:
            break
    session_name = f"chat-{compute_digest(opening_identities)[:_SESSION_NAME_DIGEST_CHARS]}"
    for located in chain(buffer, messages):
        if located.message.session == _UNNAMED_SESSION:
            yield LocatedMessage(located.location, replace(located.message, session=session_name))
        else:
            yield located
