"""Builds, inspects and rewrites one message in a chat API's format. Pure.

Tool calls and results can have OpenAI's form, its legacy `function_call` form, or Anthropic's content parts.
"""

import json
from collections.abc import Callable
from typing import Any

from graphmem.graph.messages.inputs import extract_text
from graphmem.records import Message
from graphmem.text.tokens import TokenCounter

type ChatMessage = dict[str, Any]
type ToolCallId = str | None  # None for a legacy `function_call`, which has no id

MESSAGE_OVERHEAD_TOKENS = 4
MEDIA_PART_TOKENS = 1000  # for an image, or any other part that is not text, a tool call or a tool result
_TOOL_PART_TYPES = ("tool_use", "tool_result")
_TOOL_KEYS = ("tool_calls", "tool_call_id", "function_call")
_MAX_NAME_CHARS = 64
_INVALID_NAME_CHARACTERS = "<|\\/>"


def format_for_agent(agent: str, message: Message) -> ChatMessage | None:
    """Return `message` as it is sent to the model of `agent`, or None to omit it.

    Another agent's reply becomes a named user message. Its tool calls, tool results and instructions are omitted.
    """
    if message.agent != agent and message.role != "user":
        if message.role != "assistant" or not message.text.strip():
            return None
        return {"role": "user", "name": _sanitize_name(message.name or message.agent), "content": message.text}
    chat_message = {"role": message.role, "content": message.content}
    chat_message |= {key: message.extra[key] for key in _TOOL_KEYS if key in message.extra}
    if message.name:
        chat_message["name"] = _sanitize_name(message.name)
    return chat_message


def count_message_tokens(message: ChatMessage, counter: TokenCounter) -> int:
    non_text_parts = [part for part in _get_parts(message) if "text" not in part]
    tool_parts = [part for part in non_text_parts if part.get("type") in _TOOL_PART_TYPES]
    media_part_count = len(non_text_parts) - len(tool_parts)
    other_fields = {key: value for key, value in message.items() if key != "content"}
    return (
        counter(extract_text(message["content"]))
        + counter(json.dumps([other_fields, *tool_parts], ensure_ascii=False))
        + MEDIA_PART_TOKENS * media_part_count
        + MESSAGE_OVERHEAD_TOKENS
    )


def get_call_ids(message: ChatMessage) -> list[ToolCallId]:
    """Return the ids of the tool calls that `message` makes."""
    tool_calls = message.get("tool_calls")
    calls = [call for call in tool_calls if isinstance(call, dict)] if isinstance(tool_calls, list) else []
    call_ids: list[ToolCallId] = [str(call.get("id")) for call in calls + _get_parts_of_type(message, "tool_use")]
    if "function_call" in message:
        call_ids.append(None)
    return call_ids


def get_answered_call_ids(message: ChatMessage) -> list[ToolCallId]:
    """Return the ids of the tool calls whose results `message` contains."""
    if message["role"] == "tool":
        return [str(message.get("tool_call_id"))]
    if message["role"] == "function":
        return [None]
    return [str(part.get("tool_use_id")) for part in _get_parts_of_type(message, "tool_result")]


def transform_text(message: ChatMessage, transform: Callable[[str], str]) -> ChatMessage:
    """Apply `transform` to each `tool_result` part of `message` or, if it has none, to its text.

    If the text changes, the `tool_use` parts are kept and all other parts are dropped.
    """
    if result_parts := _get_parts_of_type(message, "tool_result"):
        # Like a message, a `tool_result` part has a `content`, but it is optional.
        parts = [
            transform_text({"content": None} | part, transform) if part in result_parts else part
            for part in message["content"]
        ]
        return message | {"content": parts}
    text = extract_text(message["content"])
    new_text = transform(text)
    if new_text == text:
        return message
    if call_parts := _get_parts_of_type(message, "tool_use"):
        return message | {"content": [{"type": "text", "text": new_text}, *call_parts]}
    return message | {"content": new_text}


def _sanitize_name(name: str) -> str:
    """Truncate `name` and replace the characters that OpenAI rejects."""
    return "".join(
        "_" if character.isspace() or character in _INVALID_NAME_CHARACTERS else character
        for character in name[:_MAX_NAME_CHARS]
    )


def _get_parts(message: ChatMessage) -> list[dict[str, Any]]:
    content = message["content"]
    return [part for part in content if isinstance(part, dict)] if isinstance(content, list) else []


def _get_parts_of_type(message: ChatMessage, part_type: str) -> list[dict[str, Any]]:
    return [part for part in _get_parts(message) if part.get("type") == part_type]
