"""Converts the conversations of a Claude export to message records."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from graphmem.importers.exports import JsonObject, MessageFields, convert_conversations, get_branch_ids
from graphmem.importers.records import Record

_ROLES_BY_SENDER = {"human": "user"}


def convert_records(records: Iterable[Record]) -> Iterator[Record]:
    return convert_conversations(records, "Claude", _select_branch, lambda message, _: _convert_message(message))


def _select_branch(conversation: JsonObject) -> list[JsonObject]:
    """Return the branch that ends at the current leaf, or else at the last message."""
    messages_by_id = {
        message.get("uuid") or index: message for index, message in enumerate(conversation["chat_messages"])
    }
    # Older exports have no parent ids, and contain a single branch.
    parent_ids = {
        message_id: messages_by_id[message_id].get("parent_message_uuid") or previous_id
        for previous_id, message_id in pairwise([None, *messages_by_id])
    }
    leaf_id = conversation.get("current_leaf_message_uuid")
    if leaf_id not in parent_ids:
        leaf_id = next(reversed(messages_by_id), None)
    return [messages_by_id[message_id] for message_id in get_branch_ids(parent_ids, leaf_id)]


def _convert_message(message: JsonObject) -> MessageFields:
    parts = message.get("content") or []
    text = "\n\n".join(part["text"] for part in parts if part.get("type") == "text" and part.get("text"))
    non_text_content = {
        "tools": [part for part in parts if part.get("type") in ("tool_use", "tool_result")],
        "attachments": message.get("attachments"),
        "files": message.get("files"),
    }
    metadata = {key: value for key, value in non_text_content.items() if value}
    if not text and not (parts and metadata):
        text = message["text"]
    return {
        "id": message.get("uuid"),
        "role": _ROLES_BY_SENDER.get(message["sender"], message["sender"]),
        "content": text,
        "at": message.get("created_at"),
        "metadata": metadata,
    }
