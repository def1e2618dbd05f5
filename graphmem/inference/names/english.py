"""Filters and corrects the entity spans of spaCy's English pipeline."""

from typing import TYPE_CHECKING

from graphmem.inference.names.entity_name import EntityName
from graphmem.records import EntityKind
from graphmem.text.en import STOP_WORDS
from graphmem.text.en import names as rules
from graphmem.text.normalization import SPACED_WORD
from graphmem.text.sentences import split_sentences
from graphmem.text.tokens import is_common_word

if TYPE_CHECKING:
    from spacy.tokens import Span, Token

_MIN_NAME_CHARS = 2
_MAX_NAME_CHARS = 59

# Penn Treebank tags.
_POSSESSIVE_TAG = "POS"
_DETERMINER_TAG = "DT"
_SINGULAR_PROPER_NOUN_TAG = "NNP"
_PROPER_NOUN_TAGS = frozenset(["NNP", "NNPS"])
_TAGS_AFTER_SUBJECT = frozenset(["VBZ", "VBD", "MD", "POS"])  # a finite verb, a modal or a possessive


def select_candidate_sentences(text: str) -> str:
    """Return the sentences of `text` that could contain a name, one per line.

    Most English chat contains none, and parsing is the slowest step of a write.
    """
    sentences = (span.get_text(text).strip() for span in split_sentences(text))
    return "\n".join(filter(_could_contain_name, sentences))


def _could_contain_name(sentence: str) -> bool:
    """Return whether `sentence` has a capitalized word that its position does not explain."""
    first_match = SPACED_WORD.search(sentence)
    if first_match is None:
        return False
    if rules.CAPITALIZED_WORD_START.search(sentence, first_match.end()):
        return True
    first_word = first_match[0]
    return first_word[0].isupper() and first_word.lower() not in STOP_WORDS and not is_common_word(first_word)


def extract_name(span: Span, kind: EntityKind) -> EntityName | None:
    """Return the name in `span`, which spaCy labeled as `kind`, or None if it is probably a false positive."""
    span = _trim_span(span, kind)
    if not rules.WELL_FORMED_NAME.fullmatch(span.text) or not _MIN_NAME_CHARS <= len(span.text) <= _MAX_NAME_CHARS:
        return None
    previous_token = span.doc[span.start - 1] if span.start > 0 else None
    next_token = span.doc[span.end] if span.end < len(span.doc) else None
    follows_locative = previous_token is not None and previous_token.lower_ in rules.WORDS_BEFORE_PLACE
    is_subject = next_token is not None and next_token.tag_ in _TAGS_AFTER_SUBJECT
    is_partial_name = next_token is not None and next_token.tag_ in _PROPER_NOUN_TAGS and next_token.is_title
    if is_partial_name or not _is_plausible_name(span, kind, follows_locative=follows_locative, is_subject=is_subject):
        return None

    kind = _correct_kind(span, kind, previous_token, is_subject=is_subject)
    if kind != "person":
        return EntityName(span.text, kind, kind_confirmed=kind == "place" and follows_locative)
    if previous_token is not None and previous_token.tag_ == _DETERMINER_TAG:
        return None
    is_appositive = previous_token is not None and previous_token.pos_ == "NOUN"  # "my colleague Jordan"
    return EntityName(span.text, kind, kind_confirmed=is_subject or is_appositive)


def _trim_span(span: Span, kind: EntityKind) -> Span:
    """Return `span` without a trailing possessive and without a leading article or interjection."""
    if len(span) > 1 and span[-1].tag_ == _POSSESSIVE_TAG:
        span = span[:-1]
    if len(span) > 1 and (span[0].text == "the" or (kind == "person" and _is_interjection(span[0]))):
        span = span[1:]
    return span


def _correct_kind(span: Span, kind: EntityKind, previous_token: Token | None, *, is_subject: bool) -> EntityKind:
    if len(span) > 1:
        return rules.KINDS_BY_LAST_WORD.get(span[-1].text, kind)
    # spaCy labels most apps and products as people or places.
    if previous_token is not None and previous_token.lower_ in rules.WORDS_BEFORE_PRODUCT:
        return "object"
    if kind == "person" and not span.text.istitle() and not is_subject:
        return "object"
    return kind


def _is_plausible_name(span: Span, kind: EntityKind, *, follows_locative: bool, is_subject: bool) -> bool:
    has_uncommon_word = any(not is_common_word(word) for word in SPACED_WORD.findall(span.text) if not word.isdigit())
    if len(span) > 1:
        return has_uncommon_word or kind in ("place", "topic") or span[0].text == "The"
    if span.text.isupper():  # most acronyms are common nouns, such as GPS and DIY
        return kind == "place" and span.text not in rules.NON_PLACE_ACRONYMS and has_uncommon_word
    if span[0].tag_ != _SINGULAR_PROPER_NOUN_TAG or rules.PLURAL_ACRONYM_OR_GERUND.search(span.text):
        return False
    if _is_sentence_start(span[0]):
        return is_subject and has_uncommon_word
    return has_uncommon_word or kind == "person" or (kind == "place" and follows_locative)


def _is_sentence_start(token: Token) -> bool:
    preceding_text = token.doc.text[: token.idx]
    line_prefix = preceding_text.rpartition("\n")[2]
    return not SPACED_WORD.search(line_prefix) or preceding_text.rstrip()[-1] in rules.SENTENCE_BOUNDARY_CHARACTERS


def _is_interjection(token: Token) -> bool:
    """Return whether `token`, the first in a span, is not part of the name, as in "Yep Jon" and "Thanks Mel"."""
    if not _is_sentence_start(token):
        return False
    return is_common_word(token.text) or bool(rules.INTERJECTION.fullmatch(token.lower_))
