from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

from helpers import wait_until

from graphmem.inference import spacy_pipelines
from graphmem.inference.fair_lock import batch_by_length


def test_batches_keep_order_and_long_text_is_alone():
    assert list(batch_by_length(["ab", "cd", "efghijk", "l"], 5)) == [["ab", "cd"], ["efghijk"], ["l"]]


def test_short_parse_waits_for_only_one_batch_of_bulk_parse(monkeypatch, tmp_path):
    bulk_texts = [f"Bulk message number {index}." for index in range(500)]
    batches, short_futures = [], []

    def parse_batch(batch, disable):
        if not batches:
            short_futures.append(executor.submit(spacy_pipelines.parse_texts, ["Short."], tmp_path))
            wait_until(lambda: len(spacy_pipelines._pipeline_lock._tickets) == 2)
        batches.append(batch)
        return batch

    monkeypatch.setattr(spacy_pipelines, "_load_pipeline", lambda *_: SimpleNamespace(pipe=parse_batch))
    with ThreadPoolExecutor(1) as executor:
        assert spacy_pipelines.parse_texts(bulk_texts, tmp_path) == bulk_texts

    assert short_futures[0].result() == ["Short."]
    assert batches[1] == ["Short."]
    assert len(batches[0]) < len(bulk_texts) / 10
