"""The full-text and vector indexes: which kinds they cover, operation without an embedding model, and reindexing."""

import pytest
from helpers import UNRELATED_TEXTS, WordEmbedder, get_texts, make_user_message

from graphmem import Memory
from graphmem.errors import ModelMismatchError, SetupError
from graphmem.maintenance import reindex


def test_every_item_kind_is_in_both_fulltext_and_vector_index(space, keyword_memory):
    space.add([make_user_message(text) for text in UNRELATED_TEXTS])
    event = space.events.record("Adopted a puppy.", objects=["umbrella", "teapot"])
    space.entities.alias("teapot", "grandmother")
    fact = space.facts.add("Zed", "fears", "spiders")
    space.documents.add("Volcanoes erupt when magma rises.")
    keyword_space = keyword_memory.space(space.name)
    # The Chinese queries share no term with the stored texts, so only the vector index can match them.
    item_cases = [("puppy", "領養了小狗", event.id), ("spiders", "害怕蜘蛛", fact.id)]
    entity_cases = [("red umbrellas", "雨傘", "umbrella"), ("my grandmother's", "祖母", "teapot")]

    for keyword_query, vector_query, expected_id in item_cases:
        assert keyword_space.search(keyword_query)[0].id == expected_id
        assert space.search(vector_query)[0].id == expected_id
        assert keyword_space.search(vector_query) == []
    assert keyword_space.search("magma")[0].kind == "chunk"
    assert space.search("火山爆發")[0].kind == "chunk"
    for keyword_query, vector_query, expected_name in entity_cases:
        assert keyword_space.entities.search(keyword_query)[0].name == expected_name
        assert space.entities.search(vector_query)[0].name == expected_name
        assert keyword_space.entities.search(vector_query) == []


def test_reindex_missing_embeds_items_written_with_embedding_disabled(empty_server, run_cli):
    environment = {"GRAPHMEM_HOME": str(empty_server.home)}
    with Memory(home=empty_server.home, embedding=False) as memory:
        space = memory.space("s")
        space.add(make_user_message("I adopted a puppy."))
        space.facts.add("Ada", "likes", "tea")
        space.documents.add("Volcanoes erupt.")
        assert get_texts(space.recall("puppy")) == ["I adopted a puppy."]
        assert memory.status().text_only
    assert "text only" in run_cli("status", env=environment).stdout

    run_cli("reindex", "--missing", env=environment)

    with Memory(home=empty_server.home) as memory:
        assert memory.space("s").search("小狗")[0].text == "I adopted a puppy."
        status = memory.status()
        assert status.text_only is False
        assert status.without_vectors == 0


def test_keyword_recall_works_when_embedding_model_fails_to_load(empty_server, caplog):
    with Memory(home=empty_server.home, embedder=WordEmbedder(failure_substring=" ")) as memory:
        space = memory.space("s")

        space.add(make_user_message("I keep bees."))

        assert get_texts(space.recall("bees")) == ["I keep bees."]
        assert memory.status().text_only
        assert "keyword only" in caplog.text


def test_interrupted_reindex_resumes_and_switches_model_without_mixing_vectors(empty_server, monkeypatch):
    def interrupt_after_first_batch(embedded_count):
        if embedded_count:
            raise KeyboardInterrupt

    monkeypatch.setattr(reindex, "EMBEDDING_BATCH_SIZE", 3)
    old_embedder = WordEmbedder(32)
    new_embedder = WordEmbedder(48, seed=1)
    options = {"home": empty_server.home, "extract_entities": False}
    with Memory(embedder=old_embedder, **options) as old_memory, Memory(embedder=new_embedder, **options) as new_memory:
        space = old_memory.space("s")
        messages = space.add([make_user_message(text) for text in UNRELATED_TEXTS])

        with pytest.raises(KeyboardInterrupt):
            new_memory.reindex(progress=interrupt_after_first_batch)

        # The old model remains active until the reindex finishes.
        assert old_memory.status().reindexing_to == new_embedder.name
        space.add(make_user_message("written meanwhile"))
        space.messages.replace(messages[0], "edited meanwhile")
        assert space.search("written meanwhile")[0].signals["meaning"] == 1

        new_embedder.embedded_texts.clear()
        new_memory.reindex()

        # The second run embeds only the texts that the first run did not.
        resumed_texts = set(new_embedder.embedded_texts) & set(UNRELATED_TEXTS)
        assert 0 < len(resumed_texts) < len(UNRELATED_TEXTS) - 1
        slot_rows = empty_server.run_query("MATCH (n:Item) RETURN DISTINCT n.embedding_a, size(n.embedding_b)")
        assert slot_rows == [(None, 48)]
        assert new_memory.space("s").search("edited meanwhile")[0].signals["meaning"] == 1
        with pytest.raises(ModelMismatchError):
            space.add(make_user_message("with the old model"))

        old_memory.reindex(WordEmbedder(16))

        assert space.search("written meanwhile")[0].signals["meaning"] == 1


def test_reindex_recreates_dropped_index_and_keeps_old_model_if_new_model_fails(empty_server):
    with Memory(home=empty_server.home, embedder=WordEmbedder(32), extract_entities=False) as memory:
        space = memory.space("s")
        space.add([make_user_message("I keep bees."), make_user_message("I sell bees.")])
        empty_server.run_query("DROP INDEX graphmem_item_terms")

        with pytest.raises(SetupError, match="still serve"):
            memory.reindex(WordEmbedder(16, failure_substring="bees"))

        assert space.search("keep bees")[0].signals["keywords"] == 1
