"""Grammatical cues in a query or a message: who it is about, and what type of question or statement it is."""

from collections.abc import Iterable

import regex

from graphmem.text.languages import LANGUAGES
from graphmem.text.normalization import fold_text
from graphmem.text.terms import extract_terms

_QUESTION_SUFFIX = slice(-80, None)  # in characters


def _compile_alternation(patterns: Iterable[str]) -> regex.Pattern[str]:
    return regex.compile("|".join(patterns))


# These match folded text. `CuePatterns` describes each cue.
PERSONAL = _compile_alternation(language.CUE_PATTERNS.personal for language in LANGUAGES)
ABOUT_ASSISTANT = _compile_alternation(language.CUE_PATTERNS.about_assistant for language in LANGUAGES)
ASKS_WHEN = _compile_alternation(language.CUE_PATTERNS.asks_when for language in LANGUAGES)
ASKS_PAST = _compile_alternation(language.CUE_PATTERNS.asks_past for language in LANGUAGES)
CONTINUATION = _compile_alternation(language.CUE_PATTERNS.continuation for language in LANGUAGES)
ANAPHORA = _compile_alternation(language.CUE_PATTERNS.anaphora for language in LANGUAGES)
FORGET_REQUEST = _compile_alternation(language.CUE_PATTERNS.forget_request for language in LANGUAGES)
_PLEASANTRY = _compile_alternation(language.CUE_PATTERNS.pleasantry for language in LANGUAGES)


def count_first_person_pronouns(folded_text: str) -> int:
    # This and `has_time_expression` run on every recall candidate; a loop is faster than a generator expression.
    pronoun_count = 0
    for language in LANGUAGES:
        pronoun_count += language.count_first_person_pronouns(folded_text)
    return pronoun_count


def has_time_expression(folded_text: str) -> bool:
    for language in LANGUAGES:  # noqa: SIM110
        if language.has_time_expression(folded_text):
            return True
    return False


def is_small_talk(text: str, ignored_terms: frozenset[str] = frozenset()) -> bool:
    """Return whether `text` contains only pleasantries, such as greetings and thanks, or only punctuation.

    `ignored_terms` may accompany a pleasantry, as the addressee's name does.
    """
    remainder, pleasantry_count = _PLEASANTRY.subn(" ", fold_text(text))
    if pleasantry_count == 0:
        return not any(map(str.isalnum, text)) and not extract_terms(text)
    non_emoji_terms = [term for term in extract_terms(remainder) if term[0].isalnum()]
    return ignored_terms.issuperset(non_emoji_terms)


def ends_in_question(text: str) -> bool:
    """Return whether an ASCII or full-width question mark occurs near the end of `text`."""
    suffix = text[_QUESTION_SUFFIX]
    return "?" in suffix or "？" in suffix
