"""Detects a follow-up query, such as "and her brother?", and selects the turns that it depends on."""

from collections.abc import Sequence
from typing import NamedTuple

import regex

from graphmem.text import cues
from graphmem.text.normalization import fold_text
from graphmem.text.terms import extract_terms

_MAX_PREVIOUS_TURNS = 4
RECENT_TURN_COUNT = _MAX_PREVIOUS_TURNS + 1  # the most recent turn may be the query itself
_MAX_TURN_CHARS = 300
_MAX_FOLLOW_UP_TERMS = 8
_MID_SENTENCE_NAME = regex.compile(r"(?<=\p{Ll} )\p{Lu}\p{Ll}")


class ChatTurn(NamedTuple):
    role: str
    text: str


class PreviousTurns(NamedTuple):
    user_text: str
    reply_text: str  # contributes only its entity names to the query


def is_follow_up(text: str, *, has_entity: bool = False) -> bool:
    """Return whether `text` is short and refers to an earlier turn.

    A pronoun does not count if the text also has a name, as in "When did Lin sell her car?".
    """
    folded_text = fold_text(text)
    has_back_reference = cues.CONTINUATION.search(folded_text) or (
        cues.ANAPHORA.search(folded_text) and not (has_entity or _MID_SENTENCE_NAME.search(text))
    )
    return bool(has_back_reference) and len(extract_terms(text)) <= _MAX_FOLLOW_UP_TERMS


def select_previous_turns(query_text: str, recent_turns: Sequence[ChatTurn]) -> PreviousTurns:
    """Return the user's last text and the reply to it. `recent_turns` are oldest first, and may include the query."""
    turns = [turn for turn in recent_turns if turn.text.strip() != query_text.strip()][-_MAX_PREVIOUS_TURNS:]
    user_texts = [turn.text[:_MAX_TURN_CHARS] for turn in turns if turn.role == "user"]
    # If the user's last turn is also a follow-up, its subject is in the turn before.
    user_turn_count = 2 if user_texts and is_follow_up(user_texts[-1]) else 1
    reply_text = turns[-1].text[:_MAX_TURN_CHARS] if turns and turns[-1].role != "user" else ""
    return PreviousTurns("\n".join(user_texts[-user_turn_count:]), reply_text)
