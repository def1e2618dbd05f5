"""Fills large spaces quickly, by repeating a set's messages and reusing their vectors."""

from datetime import UTC, datetime, timedelta
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np
from labeled_sets import MessageDict

from graphmem import Space
from graphmem.inference.embedding import DEFAULT_EMBEDDING_MODEL, load_embedding_model

_HUB_ENTITY_NAME = "Lisbon"  # a hub is an entity that many messages mention
HUB_MENTION = f" See you in {_HUB_ENTITY_NAME}."
_MESSAGES_PER_HUB_MENTION = 5
_MESSAGES_PER_SESSION = 50
_BATCH_SIZE = 700
_FIRST_MESSAGE_TIME = datetime(2015, 1, 1, tzinfo=UTC)
_NOISE_STANDARD_DEVIATION = 0.01


class CachingEmbedder:
    """Embeds each distinct text once with the default model, and returns the cached vector plus Gaussian noise."""

    name = DEFAULT_EMBEDDING_MODEL

    def __init__(self, cache_directory: Path) -> None:
        self._model = load_embedding_model(self.name, "cpu", cache_directory)
        self._rng = np.random.default_rng(0)
        self._vectors_by_text: dict[str, Any] = {}

    def embed_query(self, text: str) -> Any:
        return self._model.embed_query(text)

    def embed_documents(self, texts: list[str]) -> Any:
        uncached_texts = [text for text in texts if text not in self._vectors_by_text]
        self._vectors_by_text |= self._model.embed_documents(uncached_texts)
        vectors = np.array([self._vectors_by_text[text] for text in texts])
        return vectors + self._rng.normal(0, _NOISE_STANDARD_DEVIATION, vectors.shape)


def fill_space(space: Space, source_messages: list[MessageDict], message_count: int) -> None:
    """Add `message_count` messages, one hour apart, repeating `source_messages` as often as necessary."""
    space.events.record("Planned a trip.", places=[_HUB_ENTITY_NAME])
    repeated_messages = cycle(source_messages)
    for offset in range(0, message_count, _BATCH_SIZE):
        batch_size = min(_BATCH_SIZE, message_count - offset)
        batch = [
            _copy_message(message, index) for index, message in enumerate(islice(repeated_messages, batch_size), offset)
        ]
        for message in batch[::_MESSAGES_PER_HUB_MENTION]:
            message["content"] += HUB_MENTION
        space.add(batch)


def _copy_message(message: MessageDict, index: int) -> MessageDict:
    """Return a copy of `message` with the session and time of the space's message number `index`."""
    session = f"s{index // _MESSAGES_PER_SESSION}"
    return message | {"session": session, "at": _FIRST_MESSAGE_TIME + timedelta(hours=index)}
