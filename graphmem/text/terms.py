"""Extracts the terms of the keyword index, because no Lucene analyzer handles both English and Chinese.

Terms are stored, so a change to the output, here or in a language package, is a change of the store format.
"""

import regex

from graphmem.text.languages import SPACED_SCRIPT_LANGUAGE, UNSPACED_SCRIPT_LANGUAGE
from graphmem.text.normalization import SPACED_CHARACTER_CLASS, UNSPACED_SCRIPTS, fold_text

STOP_WORDS = SPACED_SCRIPT_LANGUAGE.STOP_WORDS
STOP_CHARACTERS = UNSPACED_SCRIPT_LANGUAGE.STOP_WORDS

_extract_word_terms = SPACED_SCRIPT_LANGUAGE.extract_run_terms
_extract_unspaced_terms = UNSPACED_SCRIPT_LANGUAGE.extract_run_terms

_RUN = regex.compile(
    rf"([{UNSPACED_SCRIPTS}]+)|({SPACED_CHARACTER_CLASS}+(?:'\p{{L}}+)?)|(\p{{Extended_Pictographic}})", regex.V1
)


def extract_terms(text: str) -> list[str]:
    """Return the distinct terms of `text` in order. They contain letters, digits and emoji, and no Lucene syntax."""
    terms: list[str] = []
    for unspaced_run, word, emoji in _RUN.findall(fold_text(text)):
        if word:
            terms += _extract_word_terms(word)
        elif unspaced_run:
            terms += _extract_unspaced_terms(unspaced_run)
        else:
            terms.append(emoji)
    return list(dict.fromkeys(terms))
