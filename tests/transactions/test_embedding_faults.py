"""Writes and reads when the embedding model differs from the store's, or fails for one text."""

import pytest
from helpers import WordEmbedder, get_texts, make_user_message

from graphmem import Memory
from graphmem.errors import ModelMismatchError


@pytest.mark.parametrize("dimensions", [384, 64])
def test_add_and_recall_with_a_different_model_raise_model_mismatch(space, dimensions):
    space.add(make_user_message("first"))

    with Memory(embedder=WordEmbedder(dimensions)) as other_memory:
        with pytest.raises(ModelMismatchError, match="reindex"):
            other_memory.space(space.name).add(make_user_message("second"))
        with pytest.raises(ModelMismatchError, match="reindex"):
            other_memory.space(space.name).recall("first")

    assert get_texts(space.messages.list()) == ["first"]


def test_message_that_fails_to_embed_is_stored_logged_and_embedded_later(empty_server, caplog):
    embedder = WordEmbedder(failure_substring="marmot")
    with Memory(home=empty_server.home, embedder=embedder) as memory:
        space = memory.space("s")

        space.add([make_user_message(text) for text in ("first note", "a marmot whistled", "third note")])

        assert "Embedding failed for 1" in caplog.text
        assert "marmot" not in caplog.text
        assert memory.status().without_vectors == 1
        assert space.search("marmot")[0].text == "a marmot whistled"

        embedder.failure_substring = None
        embedded_count = memory.embed_missing()

        assert embedded_count == 1
        assert memory.status().without_vectors == 0
        assert space.search("marmot")[0].signals["meaning"] == 1
