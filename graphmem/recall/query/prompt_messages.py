"""Parses the `visible` argument: the messages that are already in the model's prompt, as records, dicts or ids."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from graphmem.graph.messages.inputs import extract_text
from graphmem.recall.query.follow_up import RECENT_TURN_COUNT, ChatTurn
from graphmem.records import Message
from graphmem.validation import validate_batch, validate_name


class MessageKey(NamedTuple):
    id: str
    session: str | None  # None matches the id in every session


@dataclass(frozen=True)
class PromptMessages:
    keys: frozenset[MessageKey]  # of the messages passed as records or ids
    texts: frozenset[str]  # of the messages passed as dicts
    session: str | None
    recent_turns: tuple[ChatTurn, ...]  # oldest first

    @classmethod
    def parse(cls, visible: Any, session: str | None) -> Self:
        keys: set[MessageKey] = set()
        texts: set[str] = set()
        turns: list[ChatTurn] = []
        for message in validate_batch(visible or (), "visible"):
            if isinstance(message, Message):
                keys.add(MessageKey(message.id, message.session))
                turns.append(ChatTurn(message.role, message.text))
            elif isinstance(message, Mapping):
                text = extract_text(message.get("content"))
                texts.add(text)
                turns.append(ChatTurn(str(message.get("role")), text))
            else:
                keys.add(MessageKey(validate_name(getattr(message, "id", message), "An id in visible"), session))
        dialog_turns = [turn for turn in turns if turn.role in ("user", "assistant") and turn.text]
        return cls(frozenset(keys), frozenset(texts), session, tuple(dialog_turns[-RECENT_TURN_COUNT:]))
