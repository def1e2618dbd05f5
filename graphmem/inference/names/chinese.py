"""Filters and corrects the entity spans of spaCy's Chinese pipeline."""

from typing import TYPE_CHECKING

from graphmem.inference.names.entity_name import EntityName
from graphmem.records import EntityKind
from graphmem.text.tokens import get_frequency_rank
from graphmem.text.zh import STOP_WORDS
from graphmem.text.zh import names as rules

if TYPE_CHECKING:
    from spacy.tokens import Span

_PROPER_NOUN_TAG = "NR"  # in the Chinese Treebank tag set
_MIN_ORGANIZATION_CHARS = 4
_FREQUENT_WORD_RANK_LIMIT = 130_000


def extract_name(span: Span, kind: EntityKind, original_text: str) -> EntityName | None:
    """Return the name in `span`, which spaCy labeled as `kind`, or None if it is probably a false positive.

    `span` is in simplified characters. The result has the spelling at the same offsets of `original_text`.
    """
    if not rules.WELL_FORMED_NAME.fullmatch(span.text) or span[0].tag_ != _PROPER_NOUN_TAG:
        return None
    if rules.ORGANIZATION_SUFFIX.search(span.text):
        kind = "organization"
        is_plausible = len(span.text) >= _MIN_ORGANIZATION_CHARS
    elif kind == "person":
        is_plausible = _is_plausible_person(span.text)
    else:
        is_plausible = kind == "place" and _is_plausible_place(span)
    if not is_plausible:
        return None
    return EntityName(original_text[span.start_char : span.end_char], kind, kind_confirmed=False)


def _is_plausible_person(name: str) -> bool:
    if not rules.PERSON_NAME.fullmatch(name) or name[-1] in rules.NON_PERSON_FINAL_CHARACTERS:
        return False
    # A frequent bigram indicates a phrase that only starts with a surname character, such as 黄牛肉.
    bigrams = (name[start : start + 2] for start in range(len(name) - 1))
    has_frequent_word = any(get_frequency_rank(bigram) < _FREQUENT_WORD_RANK_LIMIT for bigram in bigrams)
    return not has_frequent_word and STOP_WORDS.isdisjoint(name)


def _is_plausible_place(span: Span) -> bool:
    if rules.PLACE_SUFFIX.search(span.text):
        return True
    return span.label_ == "GPE" and len(span) == 1 and len(span.text) != 3
