"""Summarizes a conversation without an LLM, by quoting it. Pure."""

from collections.abc import Sequence
from typing import NamedTuple

from graphmem.extraction.salience import QUOTATION_MASK, score_salience
from graphmem.inference import statements
from graphmem.records import Message
from graphmem.text.sentences import split_sentences
from graphmem.text.terms import extract_terms
from graphmem.text.tokens import TokenCounter

_MAX_INPUT_CHARS = 4000  # of each message
_MAX_QUOTE_CHARS = 300
_MIN_QUOTE_TERMS = 2
_NON_USER_PENALTY = 1
_NEWLINE_TOKENS = 1


class _SummaryLine(NamedTuple):
    text: str
    score: float


def build_extractive_summary(
    previous_summary: str, messages: Sequence[Message], token_budget: int, counter: TokenCounter
) -> str:
    """Return the lines of `previous_summary`, followed by the most salient sentence of each message.

    If they exceed `token_budget`, the lines with the lowest scores are dropped, and among equal scores the oldest.
    """
    lines = [_score_previous_line(text) for text in previous_summary.splitlines() if text.strip()]
    lines += [line for message in messages if (line := _quote_message(message))]
    selected_indexes = []
    remaining_tokens = token_budget
    for index in sorted(range(len(lines)), key=lambda index: (lines[index].score, index), reverse=True):
        if remaining_tokens <= 0:
            break
        line_tokens = counter(lines[index].text) + _NEWLINE_TOKENS
        if line_tokens <= remaining_tokens:
            selected_indexes.append(index)
            remaining_tokens -= line_tokens
    return "\n".join(dict.fromkeys(lines[index].text for index in sorted(selected_indexes)))


def _score_previous_line(text: str) -> _SummaryLine:
    _, _, quote = text.partition(": ")  # a line that an LLM wrote may have no date and speaker prefix
    return _SummaryLine(text, score_salience(quote or text))


def _quote_message(message: Message) -> _SummaryLine | None:
    """Quote the most salient first-person assertion of `message` or, if it has none, its first sentence."""
    text = message.text[:_MAX_INPUT_CHARS]
    sentences = statements.asserted(text) or [split_sentences(text)[0].get_text(text)]
    words = max(sentences, key=score_salience).replace(QUOTATION_MASK, "").split()
    quote = " ".join(words)[:_MAX_QUOTE_CHARS]
    if len(extract_terms(quote)) < _MIN_QUOTE_TERMS:
        return None
    penalty = 0 if message.role == "user" else _NON_USER_PENALTY
    line_text = f"{message.at:%Y-%m-%d} {message.name or message.role}: {quote}"
    return _SummaryLine(line_text, score_salience(quote) - penalty)
