"""Converts the conversations of a ChatGPT export to message records."""

import re
from collections.abc import Iterable, Iterator

from graphmem.importers.exports import JsonObject, MessageFields, convert_conversations, get_branch_ids
from graphmem.importers.records import Record

# Private-use characters that only ChatGPT's web interface renders.
_CITATION_MARKER = re.compile("\ue200[^\ue201]{0,500}\ue201|[\ue200-\ue206]")
_REASONING_CONTENT_TYPES = ("thoughts", "reasoning_recap")
_TEXT_KEYS = ("text", "result", "user_profile", "user_instructions")


def convert_records(records: Iterable[Record]) -> Iterator[Record]:
    return convert_conversations(records, "ChatGPT", _select_branch, _convert_message)


def _select_branch(conversation: JsonObject) -> list[JsonObject]:
    """Return the branch that the user kept, which ends at `current_node`, or else the one with the newest message.

    Edited prompts and regenerated replies create the other branches.
    """
    nodes = conversation["mapping"]
    messages_by_id = {node_id: node["message"] for node_id, node in nodes.items() if node.get("message")}
    parent_ids = {node_id: node.get("parent") for node_id, node in nodes.items()}
    leaf_id = conversation.get("current_node")
    if leaf_id not in parent_ids:
        leaf_id = max(
            reversed(messages_by_id), key=lambda node_id: messages_by_id[node_id].get("create_time") or 0, default=None
        )
    branch_ids = get_branch_ids(parent_ids, leaf_id)
    return [{"id": node_id} | messages_by_id[node_id] for node_id in branch_ids if node_id in messages_by_id]


def _convert_message(message: JsonObject, previous_fields: MessageFields | None) -> MessageFields | None:
    content, role = message["content"], message["author"]["role"]
    parts = [*(content.get("parts") or ()), *(content.get(key) for key in _TEXT_KEYS)]
    part_texts = [part.get("text") if isinstance(part, dict) else part for part in parts]
    text = _CITATION_MARKER.sub("", "\n".join(filter(None, part_texts)))
    files = [part for part in parts if isinstance(part, dict) and not part.get("text")]
    if content.get("content_type") in _REASONING_CONTENT_TYPES or not (text or files or role == "tool"):
        return None

    fields = {"id": message["id"], "role": role, "content": text, "at": message.get("create_time")}
    if role == "tool":  # the result of the preceding call, or another result of the same call
        tool_call_id = previous_fields.get("tool_call_id", previous_fields["id"]) if previous_fields else None
        return fields | {"tool_call_id": tool_call_id}
    recipient = message.get("recipient") or "all"
    if role == "assistant" and recipient != "all":
        tool_call = {"id": message["id"], "type": "function", "function": {"name": recipient, "arguments": text}}
        return fields | {"content": None, "tool_calls": [tool_call]}
    if content.get("content_type") == "user_editable_context":  # custom instructions, which every conversation repeats
        fields["role"] = "system"
    return fields | {"metadata": {"files": files} if files else {}}
