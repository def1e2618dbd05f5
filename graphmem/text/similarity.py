"""Fuzzy matching of names: misspellings, short forms and "did you mean" suggestions."""

import re
from collections.abc import Iterable, Iterator, Sequence

from graphmem.text.languages import LANGUAGES
from graphmem.text.normalization import fold_text, is_unspaced, normalize_name
from graphmem.text.terms import STOP_WORDS

_NUMBER = re.compile("|".join([r"\d+", *(language.NUMBER_PATTERN for language in LANGUAGES)]))

# rapidfuzz scores range from 0 to 100.
_MAX_SCORE = 100
_MIN_SUGGESTION_SCORE = 60
_MIN_DUPLICATE_SCORE = 80

_MAX_DUPLICATES_PER_NAME = 10
_MIN_VARIANT_CHARS = 3
_MIN_TYPO_NAME_CHARS = 5


def find_closest_matches(name: str, candidates: Iterable[str], limit: int = 3) -> list[str]:
    from rapidfuzz import fuzz, process

    matches = process.extract(
        name, list(candidates), scorer=fuzz.WRatio, processor=fold_text, score_cutoff=_MIN_SUGGESTION_SCORE, limit=limit
    )
    return [candidate for candidate, _, _ in matches]


def format_suggestion(name: str, candidates: Iterable[str]) -> str:
    """Return a sentence to append to an error message, or "" if none of `candidates` is similar to `name`."""
    matches = find_closest_matches(name, candidates)
    return f" Did you mean {' or '.join(map(repr, matches))}?" if matches else ""


def is_name_variant(word: str, name: str) -> bool:
    """Return whether the capitalized `word` is the first word of `name`, a prefix of it, or it with one typo."""
    from rapidfuzz.distance import OSA

    folded_word = fold_text(word)
    first_name = fold_text(name).partition(" ")[0]
    if len(folded_word) < _MIN_VARIANT_CHARS or folded_word in STOP_WORDS or not folded_word.isalpha():
        return False
    if first_name.startswith(folded_word):
        return True
    return (
        len(first_name) >= _MIN_TYPO_NAME_CHARS
        and folded_word[0] == first_name[0]
        and OSA.distance(folded_word, first_name) <= 1
    )


def find_near_duplicates(names: Sequence[str]) -> Iterator[tuple[int, int, float]]:
    """Yield the two indexes and the similarity, from 0 to 1, of each pair of `names` that may denote one entity.

    Names that contain different numbers are never duplicates.
    """
    from rapidfuzz import fuzz, process

    keys = [normalize_name(name) for name in names]
    for index, key in enumerate(keys):
        matches = process.extract(
            key,
            keys[index + 1 :],
            scorer=fuzz.token_set_ratio,
            score_cutoff=_MIN_DUPLICATE_SCORE,
            limit=_MAX_DUPLICATES_PER_NAME,
        )
        for other_key, _, offset in matches:
            if _NUMBER.findall(key) != _NUMBER.findall(other_key):
                continue
            # token_set_ratio accepts a subset of the tokens, such as a first name. In an unspaced script a token is
            # a character instead of a word, so the whole names must be similar.
            spelling_score = fuzz.token_sort_ratio(key, other_key)
            if spelling_score >= _MIN_DUPLICATE_SCORE or not is_unspaced(key):
                yield index, index + 1 + offset, max(spelling_score, _MIN_DUPLICATE_SCORE) / _MAX_SCORE
