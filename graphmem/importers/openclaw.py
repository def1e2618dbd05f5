"""Converts an OpenClaw transcript, which is a tree of entries, to message records."""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from graphmem.errors import InputError
from graphmem.importers.exports import (
    MALFORMED_RECORD_ERRORS,
    JsonObject,
    MessageFields,
    TimestampParser,
    get_branch_ids,
)
from graphmem.importers.records import Record

_ROLES = {"user": "user", "assistant": "assistant", "toolResult": "tool"}  # any other role becomes "system"


class Compaction(NamedTuple):
    session_name: str
    summary: str
    last_message_id: str  # of the last message that the summary covers


def convert_records(
    read_records: Callable[[], Iterable[Record]], compactions: dict[str, Compaction]
) -> Iterator[Record]:
    """Yield the messages on the branch that ends at each session's last entry.

    Each session's last compaction is added to `compactions`, by session name. `read_records` is called twice, so that
    only the structure of the tree is kept in memory.
    """
    branch_indexes = _find_branch_indexes(read_records())
    session_name, timestamp_parser, last_message_id = None, TimestampParser(None), None
    preceding_message_ids: dict[str, str | None] = {}  # by entry id
    for index, (location, entry, problem) in enumerate(read_records()):
        if problem:
            yield Record(location, problem=problem)
            continue
        try:
            if entry["type"] == "session":
                session_name, last_message_id = entry.get("id"), None
                timestamp_parser = TimestampParser(entry.get("timestamp"))
            if index not in branch_indexes:
                continue
            entry_id = entry.get("id")
            preceding_message_ids[entry_id] = last_message_id
            if entry["type"] == "message" or "message" in entry:
                at = timestamp_parser.parse_timestamp(entry.get("timestamp") or entry["message"].get("timestamp"))
                fields = _convert_message(entry["message"]) | {"id": entry_id, "session": session_name, "at": at}
                yield Record(location, fields)
                last_message_id = entry_id
            elif entry["type"] == "compaction" and session_name:
                last_summarized_id = preceding_message_ids.get(entry["firstKeptEntryId"])
                if last_summarized_id:
                    compaction = Compaction(str(session_name), str(entry["summary"]), str(last_summarized_id))
                    compactions[compaction.session_name] = compaction
        except MALFORMED_RECORD_ERRORS:
            yield Record(location, problem="not an entry of an OpenClaw transcript.")
        except InputError as error:
            yield Record(location, problem=str(error))


def _find_branch_indexes(records: Iterable[Record]) -> set[int]:
    """Return the indexes of the records on the path from each session's root to its last entry."""
    parent_indexes: dict[int, int | None] = {}
    indexes_by_id: dict[str, int] = {}
    leaf_indexes: list[int | None] = [None]  # one for each session in the file
    for index, record in enumerate(records):
        entry = record.value
        if not isinstance(entry, dict) or "type" not in entry:
            continue
        if entry["type"] == "session":
            leaf_indexes.append(None)
            continue
        # If the parent is unknown, for example because its line is invalid, the previous entry is the parent.
        parent_id = entry.get("parentId", "")
        parent_indexes[index] = None if parent_id is None else indexes_by_id.get(str(parent_id), leaf_indexes[-1])
        indexes_by_id[str(entry.get("id"))] = index
        leaf_indexes[-1] = index
    return {index for leaf_index in leaf_indexes for index in get_branch_ids(parent_indexes, leaf_index)}


def _convert_message(message: JsonObject) -> MessageFields:
    content = message.get("content", message.get("output", message.get("summary")))
    parts = content if isinstance(content, list) else [{"type": "text", "text": content or ""}]
    tool_calls = [
        {
            "id": part.get("id"),
            "type": "function",
            "function": {"name": part["name"], "arguments": json.dumps(part.get("arguments", {}), ensure_ascii=False)},
        }
        for part in parts
        if part["type"] == "toolCall"
    ]
    content_parts = [part for part in parts if part["type"] not in ("toolCall", "thinking")]
    is_text_only = all(part["type"] == "text" for part in content_parts)
    return {
        "role": _ROLES.get(message["role"], "system"),
        "content": "\n".join(part["text"] for part in content_parts) if is_text_only else content_parts,
        "tool_calls": tool_calls or None,
        "tool_call_id": message.get("toolCallId"),
    }
