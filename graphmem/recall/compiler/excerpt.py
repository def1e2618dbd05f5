"""Extracts the part of a long text that best matches a query."""

from collections import Counter
from collections.abc import Collection

from graphmem.text.sentences import split_bounded_sentences
from graphmem.text.terms import extract_terms

_ELLIPSIS = "[…]"
_WINDOW_CHARS = 40_000  # the longest text that is split into sentences
_MIN_SENTENCE_LIMIT_TOKENS = 8
_PASSAGE_OFFSET_BONUS = 0.3  # a term that is in only one sentence scores 1


def extract_excerpt(text: str, query_terms: Collection[str], passage_offset: int, max_tokens: int) -> str:
    """Return consecutive sentences of at most about `max_tokens`, with an ellipsis wherever text is omitted.

    The excerpt contains the sentence with the rarest of `query_terms`, or else the one at `passage_offset`.
    """
    window_start = _find_window_start(text, query_terms, passage_offset)
    window = text[window_start : window_start + _WINDOW_CHARS]
    sentences = list(split_bounded_sentences(window, max(max_tokens, _MIN_SENTENCE_LIMIT_TOKENS)))
    spans = [span for span, _ in sentences]
    token_counts = [token_count for _, token_count in sentences]
    term_set = set(query_terms)
    sentence_terms = [term_set.intersection(extract_terms(span.get_text(window))) for span in spans]
    frequencies = Counter(term for terms in sentence_terms for term in terms)

    def score_sentence(index: int) -> float:
        is_at_offset = spans[index].start <= passage_offset - window_start < spans[index].end
        return sum(1 / frequencies[term] for term in sentence_terms[index]) + _PASSAGE_OFFSET_BONUS * is_at_offset

    first = last = max(range(len(spans)), key=score_sentence)
    total_tokens = token_counts[first]
    while last + 1 < len(spans) and total_tokens + token_counts[last + 1] <= max_tokens:
        last += 1
        total_tokens += token_counts[last]
    while first > 0 and total_tokens + token_counts[first - 1] <= max_tokens:
        first -= 1
        total_tokens += token_counts[first]

    start, end = window_start + spans[first].start, window_start + spans[last].end
    parts = [
        _ELLIPSIS if text[:start].strip() else "",
        text[start:end].strip(),
        _ELLIPSIS if text[end:].strip() else "",
    ]
    return " ".join(filter(None, parts))


def _find_window_start(text: str, query_terms: Collection[str], passage_offset: int) -> int:
    """Return the start of a window that is centered on the rarest query term in `text`, or else on `passage_offset`."""
    if len(text) <= _WINDOW_CHARS:
        return 0
    lowercase_text = text.lower()
    present_terms = [term for term in query_terms if term in lowercase_text]
    center = lowercase_text.find(min(present_terms, key=lowercase_text.count)) if present_terms else passage_offset
    return max(0, min(center, len(text)) - _WINDOW_CHARS // 2)
