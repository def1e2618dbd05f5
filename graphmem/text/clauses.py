"""Splits text into clauses, and finds the clauses that state or repeat a value."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from graphmem.text.languages import LANGUAGES
from graphmem.text.normalization import SPACED_WORD, is_unspaced, simplify_chinese
from graphmem.text.sentences import Span, split_sentences
from graphmem.text.terms import STOP_CHARACTERS, extract_terms
from graphmem.text.tokens import get_frequency_rank

_CLAUSE_BOUNDARY = regex.compile("|".join([r"\n\s*", *(language.CLAUSE_BOUNDARY_PATTERN for language in LANGUAGES)]))
_MIN_RARE_WORD_RANK = 15_000  # in the o200k vocabulary
_MIN_SHARED_TERMS = 2


class ValueTerms(NamedTuple):
    """The terms by which a repetition of a value is recognized."""

    terms: frozenset[str]
    rare_terms: frozenset[str]  # one of these is sufficient

    def is_repeated_in(self, terms: frozenset[str]) -> bool:
        required_count = max(1, min(_MIN_SHARED_TERMS, len(self.terms)))
        return len(self.terms & terms) >= required_count or not self.rare_terms.isdisjoint(terms)


def split_clauses(text: str) -> list[Span]:
    """Return the spans of the clauses of `text`, without the whitespace around them."""
    boundaries = {match.end() for match in _CLAUSE_BOUNDARY.finditer(simplify_chinese(text))}
    boundaries.update(sentence.start for sentence in split_sentences(text))
    spans = []
    for start, end in pairwise(sorted({0, *boundaries, len(text)})):
        clause = text[start:end]
        if clause.strip():
            spans.append(Span(end - len(clause.lstrip()), start + len(clause.rstrip())))
    return spans


def iterate_clause_terms(text: str) -> Iterator[tuple[Span, frozenset[str]]]:
    return ((span, frozenset(extract_terms(span.get_text(text)))) for span in split_clauses(text))


def extract_value_terms(value: str) -> ValueTerms:
    all_terms = extract_terms(value)
    # One Chinese character is too ambiguous, and a bigram with a function word usually spans two words.
    bigrams = {term for term in all_terms if is_unspaced(term) and len(term) > 1 and STOP_CHARACTERS.isdisjoint(term)}
    terms = {term for term in all_terms if not (bigrams and is_unspaced(term))} | bigrams
    rare_terms = {term for word in SPACED_WORD.findall(value) if _is_rare_word(word) for term in extract_terms(word)}
    return ValueTerms(frozenset(terms), frozenset(rare_terms & terms))


def find_value_clauses(text: str, value: str) -> list[Span]:
    """Return the clauses of `text` that contain a clause of `value`, or else the adjacent pairs that do."""
    value_parts = [terms for _, terms in iterate_clause_terms(value) if terms]

    def has_value(terms: frozenset[str]) -> bool:
        return any(part <= terms for part in value_parts)

    clauses = list(iterate_clause_terms(text))
    return [span for span, terms in clauses if has_value(terms)] or [
        Span(first.start, second.end)
        for (first, first_terms), (second, second_terms) in pairwise(clauses)
        if has_value(first_terms | second_terms)
    ]


def find_repeating_clauses(text: str, value_terms: ValueTerms) -> list[Span]:
    return [span for span, terms in iterate_clause_terms(text) if value_terms.is_repeated_in(terms)]


def find_quoted_clauses(text: str, quoting_text: str) -> list[Span]:
    """Return the clauses of `text` that `quoting_text` contains verbatim."""
    return [span for span, terms in iterate_clause_terms(text) if terms and span.get_text(text) in quoting_text]


def list_clause_texts(text: str, spans: Iterable[Span]) -> list[str]:
    """Return the clauses within `spans` that have a term."""
    passages = [span.get_text(text) for span in spans]
    return [span.get_text(passage) for passage in passages for span, terms in iterate_clause_terms(passage) if terms]


def find_occurrences(text: str, passages: Sequence[str]) -> list[Span]:
    return [Span(*match.span()) for passage in passages for match in regex.finditer(regex.escape(passage), text)]


def _is_rare_word(word: str) -> bool:
    if word.isdigit():
        return len(word) > len("2026")
    spellings = (word.lower(), word.capitalize())
    return min(get_frequency_rank(" " + spelling) for spelling in spellings) >= _MIN_RARE_WORD_RANK
