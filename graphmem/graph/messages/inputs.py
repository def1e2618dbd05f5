"""Validates OpenAI-style message dicts."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from graphmem.errors import InputError
from graphmem.store.ids import compute_digest
from graphmem.transactions.preparation import IndexInput
from graphmem.validation import (
    parse_optional_time,
    serialize_json,
    serialize_metadata,
    validate_choice,
    validate_each,
    validate_name,
    validate_optional_name,
    validate_text,
)

DEFAULT_SESSION = "default"
ROLES = ("user", "assistant", "system", "developer", "tool", "function")
_RECOGNIZED_KEYS = {"role", "content", "name", "speaker", "at", "id", "session", "metadata", "ephemeral"}
_TOOL_PART_TYPES = ("tool_use", "tool_result")


@dataclass(frozen=True)
class MessageInput:
    """A validated message that is not yet stored."""

    session: str
    role: str
    text: str
    content: str | None  # JSON, if the content was not a plain string
    extra: str | None  # JSON of the unrecognized keys
    metadata: str | None  # JSON
    id: str | None
    name: str | None
    speaker: str | None
    at: datetime | None
    kind: str  # "message", or "log" for one that is stored but not recalled by default
    ephemeral: bool = False

    @cached_property
    def digest(self) -> str:
        """Must match when an id is reused. It omits the time, display name and metadata, which a retry may change."""
        return compute_digest(self.role, self.text, self.content, self.extra)

    @property
    def idempotency_values(self) -> list[object]:
        """The values that must match when an idempotency key is reused."""
        return [self.session, self.id, self.digest, self.name, self.speaker, self.at, self.metadata]

    @property
    def char_count(self) -> int:
        return sum(len(part or "") for part in (self.text, self.content, self.extra, self.metadata))

    @property
    def is_spoken(self) -> bool:
        """Whether a person wrote it. A user message that only carries tool results has no speaker."""
        return self.role == "user" and not (self.content and _has_tool_parts(json.loads(self.content)))

    @property
    def index_input(self) -> IndexInput:
        if self.ephemeral:
            return IndexInput(self.text, is_indexed=False)
        # An assistant's lists and headings have many capitalized words, so its messages only link to known entities.
        is_recallable = self.kind == "message"
        return IndexInput(self.text, find_names=is_recallable and self.role == "user", split_passages=is_recallable)


def parse_messages(messages: Any, session: str | None) -> list[MessageInput]:
    """Accept one message, or an iterable of them. `session` is for those that name none."""
    is_single = isinstance(messages, Mapping) or hasattr(messages, "model_dump")
    default_session = DEFAULT_SESSION if session is None else validate_name(session, "session")
    return validate_each(
        [messages] if is_single else messages, "Message", lambda message: parse_message(message, default_session)
    )


def parse_message(message: Any, default_session: str) -> MessageInput:
    if hasattr(message, "model_dump"):  # a reply as the OpenAI SDK returns it
        message = message.model_dump(mode="json", exclude_none=True)
    if not isinstance(message, Mapping):
        raise InputError(
            f'a message must be a dict such as {{"role": ..., "content": ...}}, not {type(message).__name__}.'
        )
    role = message.get("role")
    role = validate_choice(role.strip().lower() if isinstance(role, str) else role, "role", ROLES)
    extra = {str(key): value for key, value in message.items() if key not in _RECOGNIZED_KEYS and value is not None}
    has_tool_calls = bool(extra.get("tool_calls") or extra.get("function_call"))
    if "content" not in message and not has_tool_calls and "refusal" not in extra:
        raise InputError(f'"content" is missing; the keys are {", ".join(map(str, list(message)[:8]))}.')
    content = message.get("content")
    text = extract_text(content)
    is_recallable = (
        role in ("user", "assistant") and text.strip() and not has_tool_calls and not _has_tool_parts(content)
    )
    return MessageInput(
        session=validate_optional_name(message.get("session"), "session") or default_session,
        role=role,
        text=text,
        content=None if isinstance(content, str) else serialize_json(content, "content"),
        extra=serialize_json(dict(sorted(extra.items())), "the message") if extra else None,
        metadata=serialize_metadata(message.get("metadata")),
        id=validate_optional_name(message.get("id"), "id"),
        name=validate_optional_name(message.get("name"), "name"),
        speaker=validate_optional_name(message.get("speaker"), "speaker"),
        at=parse_optional_time(message.get("at"), "at"),
        kind="message" if is_recallable else "log",
        ephemeral=validate_choice(message.get("ephemeral") or False, "ephemeral", (True, False)),
    )


def extract_text(content: Any) -> str:
    """Return the text of a string, a list of parts or None. Images and other parts are stored but not indexed."""
    if content is None:
        return ""
    if isinstance(content, list):
        if not all(isinstance(part, str | Mapping) for part in content):
            raise InputError('each part of content must be a dict such as {"type": "text", "text": ...}.')
        texts = (part if isinstance(part, str) else part.get("text") for part in content)
        content = "\n".join(text for text in texts if isinstance(text, str))
    if not isinstance(content, str):
        raise InputError(f"content must be a string, a list of parts or null, not {type(content).__name__}.")
    return validate_text(content, "content")


def _has_tool_parts(content: Any) -> bool:
    parts = content if isinstance(content, list) else []
    return any(isinstance(part, Mapping) and part.get("type") in _TOOL_PART_TYPES for part in parts)
