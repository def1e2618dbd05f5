"""Shared code for the exports of other programs, in which a conversation is a tree of messages."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import UTC, datetime
from typing import Any

from graphmem.errors import InputError
from graphmem.importers.records import Record
from graphmem.validation import convert_to_utc, parse_optional_time

type JsonObject = Mapping[str, Any]
type MessageFields = dict[str, Any]  # the input of `parse_message`

# Raised when a record does not have the structure that its format specifies.
MALFORMED_RECORD_ERRORS = (AttributeError, KeyError, TypeError)


class TimestampParser:
    """Parses a branch's timestamps into a non-decreasing sequence, so that time order equals branch order."""

    def __init__(self, default_timestamp: Any) -> None:
        self._default_timestamp = default_timestamp
        self._latest_time = datetime.min.replace(tzinfo=UTC)

    def parse_timestamp(self, timestamp: Any) -> datetime | None:
        parsed_time = parse_optional_time(timestamp or self._default_timestamp, "the time")
        if parsed_time is None:
            return None
        self._latest_time = max(self._latest_time, convert_to_utc(parsed_time, UTC))
        return self._latest_time


def get_branch_ids(parent_ids: Mapping[Any, Any], leaf_id: Any) -> list[Any]:
    """Return the ids on the path from the root to `leaf_id`. A cycle in `parent_ids` ends the path."""
    visited_ids: dict[Any, None] = {}  # an ordered set
    node_id = leaf_id
    while node_id in parent_ids and node_id not in visited_ids:
        visited_ids[node_id] = None
        node_id = parent_ids[node_id]
    return list(reversed(visited_ids))


def convert_conversations(
    records: Iterable[Record],
    product_name: str,
    select_branch: Callable[[JsonObject], list[JsonObject]],
    convert_message: Callable[[JsonObject, MessageFields | None], MessageFields | None],
) -> Iterator[Record]:
    """Yield a message record for each message on the selected branch of each conversation in `records`.

    `convert_message` receives a message and the previous converted message, and returns None to skip the message.
    """
    for record in records:
        if record.problem:
            yield record
            continue
        conversation = record.value
        try:
            messages = select_branch(conversation)
            timestamp_parser = TimestampParser(conversation.get("create_time") or conversation.get("created_at"))
            session_name = _get_conversation_id(conversation) or messages[0]["id"]
            title = conversation.get("title") or conversation.get("name")
        except (*MALFORMED_RECORD_ERRORS, IndexError):
            yield Record(record.location, problem=f"not a conversation of a {product_name} export.")
            continue
        previous_fields = None
        for number, message in enumerate(messages, 1):
            location = record.format_child_location("message", number)
            try:
                if fields := convert_message(message, previous_fields):
                    metadata = fields.get("metadata", {}) | ({"title": title} if title else {})
                    at = timestamp_parser.parse_timestamp(fields["at"])
                    fields |= {"session": session_name, "at": at, "metadata": metadata}
                    previous_fields = fields
                    yield Record(location, fields)
            except MALFORMED_RECORD_ERRORS:
                yield Record(location, problem=f"not a message of a {product_name} export.")
            except InputError as error:
                yield Record(location, problem=str(error))


def _get_conversation_id(conversation: JsonObject) -> Any:
    return conversation.get("conversation_id") or conversation.get("uuid") or conversation.get("id")
