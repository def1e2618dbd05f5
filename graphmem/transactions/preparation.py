"""The model inference for a write. It runs before the transaction, so that no lock is held during inference."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import batched
from typing import NamedTuple

from graphmem.errors import InputError, SetupError
from graphmem.inference.embedding import EmbeddingModel, Vector
from graphmem.inference.names import EntityName, find_names
from graphmem.settings import Settings
from graphmem.store.items import IndexData, IndexedPassage
from graphmem.text.dates import extract_date_terms
from graphmem.text.sentences import PASSAGE_TOKENS, split_passages
from graphmem.text.terms import extract_terms
from graphmem.text.tokens import count_tokens
from graphmem.transactions.embedders import describe_error
from graphmem.validation import MAX_BATCH_CHARS

logger = logging.getLogger("graphmem")

_BATCH_SIZE = 64
_MAX_CONSECUTIVE_FAILURES = 8  # this many indicate that the model is down, not that one text is unsupported
_MAX_PASSAGE_CHARS = PASSAGE_TOKENS * 16


@dataclass(frozen=True)
class IndexInput:
    """A text to index."""

    text: str
    keywords: tuple[str, ...] = ()  # additional text for the full-text index
    heading: str = ""  # context that is embedded with the text
    find_names: bool = False
    split_passages: bool = True  # if false, only the first passage is embedded
    is_indexed: bool = True  # if false, only its tokens are counted: the text reaches no model


class _PassageInput(NamedTuple):
    start: int
    text: str
    embedding_input: str


class PreparedBatch:
    """The terms, vectors and recognized names for `index_inputs`, and the vectors for `entity_names`."""

    def __init__(
        self,
        settings: Settings | None,
        model: EmbeddingModel | None,
        index_inputs: Sequence[IndexInput],
        entity_names: Iterable[str],
    ) -> None:
        if (char_count := sum(len(entry.text) for entry in index_inputs)) > MAX_BATCH_CHARS:
            raise InputError(f"One call has {char_count:,} characters; the limit is {MAX_BATCH_CHARS:,}. Split it.")
        ner_texts = list({entry.text: None for entry in index_inputs if entry.find_names})
        self._names_by_text: dict[str, list[EntityName]] = {}
        self.has_recognition_failed = False
        try:
            if ner_texts and settings and settings.extract_entities:
                self._names_by_text = dict(zip(ner_texts, find_names(ner_texts, settings.cache), strict=True))
        except SetupError as error:  # a write must succeed without the model
            logger.warning("Names were not recognized. Consolidation recognizes those in messages later: %s", error)
            self.has_recognition_failed = True

        passages_by_input = {entry: _split_index_input(entry) for entry in index_inputs}
        embedding_inputs = [
            passage.embedding_input
            for entry, passages in passages_by_input.items()
            if entry.is_indexed
            for passage in passages
        ]
        self._vectors = embed_texts(model, embedding_inputs)
        self.has_embedding_failures = len(self._vectors) < len(set(embedding_inputs))
        self._index_data = {
            entry: _assemble_index_data(entry, passages, self._vectors) for entry, passages in passages_by_input.items()
        }
        if model:
            recognized_names = (name.text for names in self._names_by_text.values() for name in names)
            self._embed_names(model, {*entity_names, *recognized_names})

    def get_index_data(self, index_input: IndexInput) -> IndexData:
        """An input that was not prepared has no vectors; its item is embedded immediately after the commit."""
        return self._index_data.get(index_input) or _assemble_index_data(
            index_input, _split_index_input(index_input), self._vectors
        )

    def get_names(self, text: str) -> list[EntityName]:
        return self._names_by_text.get(text, [])

    def _embed_names(self, model: EmbeddingModel, names: Iterable[str]) -> None:
        for index_input in map(IndexInput, names):
            if index_input not in self._index_data:
                with suppress(Exception):  # a custom embedder may raise anything; the entity is embedded later
                    for passage in _split_index_input(index_input):
                        self._vectors[passage.embedding_input] = _embed_name(model, passage.embedding_input)


def build_index_data(index_input: IndexInput) -> IndexData:
    """Return the terms of a text that a transaction composes. Its item is embedded immediately after the commit."""
    return _assemble_index_data(index_input, _split_index_input(index_input), {})


def _assemble_index_data(
    index_input: IndexInput, passages: list[_PassageInput], vectors: Mapping[str, Vector]
) -> IndexData:
    searchable_text = "\n".join([index_input.text, index_input.heading, *index_input.keywords])
    return IndexData(
        [*extract_terms(searchable_text), *extract_date_terms(searchable_text)],
        count_tokens(index_input.text),
        [
            IndexedPassage(start, text, count_tokens(text), vectors.get(embedding_input))
            for start, text, embedding_input in passages
        ],
    )


def build_embedding_input(text: str, heading: str | None) -> str:
    """Return the string that is embedded for an item: its heading and its first passage."""
    first_passage = split_passages(text[:_MAX_PASSAGE_CHARS])[0].get_text(text)
    return (f"{heading}\n{first_passage}" if heading else first_passage).strip() or "-"


def embed_texts(model: EmbeddingModel | None, texts: Iterable[str]) -> dict[str, Vector]:
    """Return a vector for each text that `model` can embed. A failed batch is retried one text at a time."""
    vectors: dict[str, Vector] = {}
    if model is None:
        return vectors
    unique_texts = list(dict.fromkeys(texts))
    pending_batches = [list(batch) for batch in batched(unique_texts, _BATCH_SIZE, strict=False)]
    failure_count, cause = 0, ""
    while pending_batches and failure_count < _MAX_CONSECUTIVE_FAILURES:
        batch = pending_batches.pop()
        try:
            vectors |= model.embed_documents(batch)
            failure_count = 0
        except Exception as error:  # a custom embedder may raise anything
            failure_count, cause = failure_count + 1, describe_error(error)
            if len(batch) > 1:
                pending_batches.extend([text] for text in batch)
    if missing_count := len(unique_texts) - len(vectors):
        logger.warning(
            "Embedding failed for %d text(s) (%s). They are stored, and found by keyword for now.", missing_count, cause
        )
    return vectors


def _split_index_input(index_input: IndexInput) -> list[_PassageInput]:
    text = index_input.text
    spans = split_passages(text) if index_input.split_passages else split_passages(text[:_MAX_PASSAGE_CHARS])[:1]
    return [
        _PassageInput(span.start, span.get_text(text), build_embedding_input(span.get_text(text), index_input.heading))
        for span in spans
    ]


@lru_cache(maxsize=2048)
def _embed_name(model: EmbeddingModel, name: str) -> Vector:
    # Cached because the same few names occur in nearly every message.
    return model.embed_documents([name])[name]


# For an edit whose texts are known only inside its transaction. They are embedded immediately after the commit.
EMPTY_BATCH = PreparedBatch(None, None, (), ())
