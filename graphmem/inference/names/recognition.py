"""Finds the names in texts. spaCy's small models produce many false positives on chat, so their spans are filtered."""

from collections.abc import Sequence
from pathlib import Path

from graphmem.inference.names.entity_name import EntityName
from graphmem.inference.spacy_pipelines import parse_texts
from graphmem.records import EntityKind
from graphmem.text.normalization import SPACED_WORD, is_chinese, is_unspaced
from graphmem.text.sentences import split_sentences
from graphmem.text.terms import STOP_WORDS
from graphmem.text.tokens import is_common_word

_KINDS_BY_LABEL: dict[str, EntityKind] = {
    "PERSON": "person",
    "GPE": "place",
    "LOC": "place",
    "FAC": "place",
    "ORG": "organization",
    "PRODUCT": "object",
    "EVENT": "topic",
    "WORK_OF_ART": "topic",
}
_MAX_INPUT_CHARS = 20_000  # per text; parsing a pasted book would delay its write by minutes


def find_names(texts: Sequence[str], cache_directory: Path) -> list[list[EntityName]]:
    """Return the names of people, places, organizations, objects and topics in each of `texts`."""
    # Imported here because recall imports this module but does not need to compile the filters' patterns.
    from graphmem.inference.names import chinese, english

    names_by_text: list[list[EntityName]] = [[] for _ in texts]
    parser_inputs: dict[int, str] = {}
    for index, text in enumerate(texts):
        prefix = text[:_MAX_INPUT_CHARS]
        parser_input = prefix if is_chinese(prefix) else english.select_candidate_sentences(prefix)
        if parser_input:
            parser_inputs[index] = parser_input

    docs = parse_texts(list(parser_inputs.values()), cache_directory, skip=["parser", "lemmatizer"])
    for (index, parser_input), doc in zip(parser_inputs.items(), docs, strict=True):
        for span in doc.ents:
            kind = _KINDS_BY_LABEL.get(span.label_)
            if kind is None:
                continue
            if doc.lang_ == "zh":
                name = chinese.extract_name(span, kind, parser_input)
            else:
                name = english.extract_name(span, kind)
            if name is not None:
                names_by_text[index].append(name)
    return names_by_text


def is_used_as_name(key: str, text: str) -> bool:
    """Return whether the name key `key`, which occurs in `text`, is a name there: "Will" and not the verb "will"."""
    has_multiple_tokens = " " in key
    if is_unspaced(key):
        return has_multiple_tokens
    if not all(map(is_common_word, key.split())):
        return True
    first_token = key.partition(" ")[0]
    # Capitalization at the start of a sentence is no evidence for a single stop word.
    accepts_sentence_start = has_multiple_tokens or first_token not in STOP_WORDS
    return any(
        match[0].lower() == first_token and match[0][0].isupper() and (accepts_sentence_start or match.start() > 0)
        for sentence in split_sentences(text)
        for match in SPACED_WORD.finditer(sentence.get_text(text))
    )
