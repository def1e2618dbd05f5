"""Splits text into sentences and passages. Results are offsets, so that every part remains verbatim."""

from collections.abc import Iterator
from typing import NamedTuple

import regex

from graphmem.text.languages import LANGUAGES
from graphmem.text.tokens import count_tokens

# In o200k tokens. It leaves a margin inside the 128-token window of the smallest common embedding models.
PASSAGE_TOKENS = 110

_MAX_CHARS_PER_TOKEN = 16  # a span with more characters per allowed token is split without counting its tokens
_MAX_SPLIT_SEARCH_RADIUS_CHARS = 200

_PARAGRAPH_BREAK_PATTERN = r"\n\s*\n\s*"
_LINE_BREAK_PATTERN = r"\n\s*+(?!\p{Ll})"  # a line break before a lowercase letter is only line wrapping
# Reversed, so that the English pattern, which starts with a slow lookbehind, is tried after the others.
_LANGUAGE_PATTERNS = [language.SENTENCE_END_PATTERN for language in reversed(LANGUAGES)]
_SENTENCE_END = regex.compile("|".join([*_LANGUAGE_PATTERNS, _PARAGRAPH_BREAK_PATTERN, _LINE_BREAK_PATTERN]))
_CLAUSE_SEPARATORS = "".join(language.CLAUSE_SEPARATORS for language in LANGUAGES)
_CLAUSE_END = regex.compile(rf"[{regex.escape(_CLAUSE_SEPARATORS)}]\s*")
_WHITESPACE = regex.compile(r"\s+")


class Span(NamedTuple):
    start: int
    end: int

    def get_text(self, text: str) -> str:
        return text[self.start : self.end]


def split_sentences(text: str) -> list[Span]:
    """Return sentence spans that cover `text`.

    This uses patterns because recall calls it, and importing spaCy takes a second.
    """
    boundaries = [match.end() for match in _SENTENCE_END.finditer(text) if match.end() < len(text)]
    return list(map(Span, [0, *boundaries], [*boundaries, len(text)], strict=True))


def split_bounded_sentences(text: str, max_tokens: int) -> Iterator[tuple[Span, int]]:
    """Yield each sentence's span and token count. A sentence longer than `max_tokens` is yielded in parts."""
    for sentence in split_sentences(text):
        yield from _bisect_span(text, sentence, max_tokens)


def split_passages(text: str, max_tokens: int = PASSAGE_TOKENS) -> list[Span]:
    """Return spans that cover `text`, each of at most about `max_tokens` and of whole sentences where possible."""
    passages: list[Span] = []
    passage_tokens = 0
    for span, token_count in split_bounded_sentences(text, max_tokens):
        if passages and passage_tokens + token_count <= max_tokens:
            passages[-1] = Span(passages[-1].start, span.end)
            passage_tokens += token_count
        else:
            passages.append(span)
            passage_tokens = token_count
    return passages


def _bisect_span(text: str, span: Span, max_tokens: int) -> Iterator[tuple[Span, int]]:
    """Split `span` recursively until each part fits `max_tokens`, and yield the parts with their token counts."""
    char_count = span.end - span.start
    if char_count < max_tokens * _MAX_CHARS_PER_TOKEN:
        token_count = count_tokens(span.get_text(text))
        if token_count <= max_tokens or char_count < 2:
            yield span, token_count
            return
    split_offset = _find_split_offset(text, span)
    yield from _bisect_span(text, Span(span.start, split_offset), max_tokens)
    yield from _bisect_span(text, Span(split_offset, span.end), max_tokens)


def _find_split_offset(text: str, span: Span) -> int:
    """Return an offset near the midpoint of `span`: after a clause if possible, otherwise after whitespace."""
    char_count = span.end - span.start
    midpoint = span.start + char_count // 2
    radius = min(char_count // 4, _MAX_SPLIT_SEARCH_RADIUS_CHARS)
    start, end = midpoint - radius, midpoint + radius
    separator = _CLAUSE_END.search(text, start, end) or _WHITESPACE.search(text, start, end)
    return separator.end() if separator else midpoint
