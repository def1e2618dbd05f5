"""Times neo4j-agent-memory for benchmark.py, which runs this script with that package on its PYTHONPATH.

The script reads the workload and settings from standard input and prints the timings, both as JSON. The package's local
mode has no telemetry.
"""

import asyncio
import json
import logging
import sys
from itertools import groupby
from typing import Any

from neo4j_agent_memory import MemoryClient, MemorySettings
from neo4j_agent_memory.embeddings.sentence_transformers import SentenceTransformerEmbedder
from neo4j_agent_memory.extraction.spacy_extractor import SpacyEntityExtractor
from timing import measure_async_ms

SEARCH_LIMIT = 10


def create_client(config: dict[str, Any]) -> Any:
    settings = MemorySettings(
        backend="bolt",
        neo4j={"uri": config["uri"], "password": config["password"]},
        embedding={
            "provider": "sentence_transformers",
            "model": config["embedding_model"],
            "dimensions": config["embedding_dimensions"],
        },
        extraction={"extractor_type": "spacy", "enable_llm_fallback": False},
        llm=None,
    )
    embedder = SentenceTransformerEmbedder(config["embedding_model"])
    extractor = SpacyEntityExtractor(config["spacy_directory"])
    return MemoryClient(settings, embedder=embedder, extractor=extractor)


def convert_message(message: dict[str, Any]) -> dict[str, Any]:
    return {"role": message["role"], "content": message["content"]}


def search_messages(memory: Any, query: str) -> Any:
    return memory.search_messages(query, limit=SEARCH_LIMIT, threshold=0)


async def measure_workload(config: dict[str, Any]) -> dict[str, Any]:
    """Return the timings, keyed by the field names of `benchmark.Measurements`."""
    queries, new_messages = config["queries"], config["new_messages"]
    async with create_client(config) as client:
        memory = client.short_term
        for message in new_messages[-config["warmup_message_count"] :]:
            await memory.add_messages_batch("warming", [convert_message(message)])

        bulk_load_ms = 0.0
        for session, messages in groupby(config["bulk_messages"], lambda message: message["session"]):
            batch = [convert_message(message) for message in messages]
            bulk_load_ms += await measure_async_ms(memory.add_messages_batch(session, batch))
        for _ in range(config["recall_round_count"]):
            recall_ms = [await measure_async_ms(search_messages(memory, query)) for query in queries]
        assert len(await search_messages(memory, queries[0])) == SEARCH_LIMIT

        add_ms, recall_after_write_ms = [], []
        for message, query in zip(new_messages, queries, strict=False):
            add_ms.append(await measure_async_ms(memory.add_message("later", message["role"], message["content"])))
            recall_after_write_ms.append(await measure_async_ms(search_messages(memory, query)))
    return {
        "bulk_load_ms": bulk_load_ms,
        "recall_ms": recall_ms,
        "add_ms": add_ms,
        "recall_after_write_ms": recall_after_write_ms,
    }


if __name__ == "__main__":
    logging.getLogger("neo4j").setLevel(logging.ERROR)  # otherwise each search logs a deprecation warning
    print(json.dumps(asyncio.run(measure_workload(json.load(sys.stdin)))))
