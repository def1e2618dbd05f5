"""The terms that a text must contain to be about the matter that a request to forget names."""

from itertools import permutations

from graphmem.text.clauses import extract_value_terms
from graphmem.text.cues import FORGET_REQUEST
from graphmem.text.languages import LANGUAGES
from graphmem.text.normalization import SPACED_WORD, fold_text
from graphmem.text.terms import extract_terms
from graphmem.text.tokens import get_frequency_rank

_MAX_TERMS = 32
_MAX_FREQUENT_WORD_RANK = 2500  # in the o200k vocabulary
_MIN_RELATED_TERM_CHARS = 6

type RequiredTerm = frozenset[str]  # a text must contain one of these terms


def strip_forget_request(query: str) -> str:
    """Return `query` without the words that only ask to forget, unless it has no others."""
    matter = FORGET_REQUEST.sub(" ", fold_text(query))
    return matter if extract_terms(matter) else query


def list_required_terms(matter: str) -> list[RequiredTerm]:
    """Return every term of `matter`. Beside a rare word, the language's most frequent words are not required."""
    value_terms, words = extract_value_terms(matter), SPACED_WORD.findall(matter.lower())
    frequent_words = (word for word in words if get_frequency_rank(" " + word) <= _MAX_FREQUENT_WORD_RANK)
    optional_terms = extract_terms(" ".join(frequent_words)) if value_terms.rare_terms else []
    return [_list_related_terms(term) for term in sorted(value_terms.terms.difference(optional_terms))[:_MAX_TERMS]]


def _list_related_terms(term: str) -> RequiredTerm:
    related_terms = {
        term.removesuffix(ending) + other_ending
        for language in LANGUAGES
        for endings in language.RELATED_TERM_ENDINGS
        for ending, other_ending in permutations(endings)
        if term.endswith(ending) and len(term) >= _MIN_RELATED_TERM_CHARS
    }
    return frozenset({term, *related_terms})
