"""Embeds stored items that have no vector."""

import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from itertools import batched

from graphmem.errors import GraphmemError
from graphmem.inference.embedding import EmbeddingModel
from graphmem.store.cypher import Properties, Transaction, pack_vector
from graphmem.store.spaces import lock_existing_space
from graphmem.transactions import queries
from graphmem.transactions.embedders import ActiveEmbedder, load_store_state
from graphmem.transactions.engine import Engine
from graphmem.transactions.preparation import build_embedding_input, embed_texts

logger = logging.getLogger("graphmem")

EMBEDDING_BATCH_SIZE = 256

# Returns the vector slot to write to, or None if the store no longer uses this model.
type SlotResolver = Callable[[Transaction], str | None]


def list_unembedded_items(transaction: Transaction, limit: int, skipped_uids: Sequence[str] = ()) -> list[str]:
    return transaction.fetch_one(queries.LIST_UNEMBEDDED_ITEMS, skipped_uids=list(skipped_uids), limit=limit)


def embed_missing_items(engine: Engine, on_progress: Callable[[int], object]) -> int:
    """Embed the items that were stored while the model was disabled or failing. Return how many got a vector."""
    engine.embedders.invalidate_cache()  # the model may have recovered, or the store may have a new one
    embedder = engine.embedders.get_active()
    embedded_count = 0
    failed_uids: list[str] = []
    list_next_batch = partial(list_unembedded_items, limit=EMBEDDING_BATCH_SIZE, skipped_uids=failed_uids)
    while embedder.model and (uids := engine.run_transaction(list_next_batch)):
        completed_uids = fill_vectors(engine, embedder.model, uids, partial(_get_active_slot, embedder))
        if not completed_uids:
            break
        failed_uids.extend(set(uids) - completed_uids)
        embedded_count += len(completed_uids)
        on_progress(len(completed_uids))
    return embedded_count


def embed_after_commit(engine: Engine, embedder: ActiveEmbedder, uids: Sequence[str]) -> None:
    """Embed the texts that a write composed inside its transaction. A failure is logged: the write has committed."""
    if embedder.model is None:
        return
    try:
        for batch in batched(uids, EMBEDDING_BATCH_SIZE, strict=False):
            fill_vectors(engine, embedder.model, batch, partial(_get_active_slot, embedder))
    except GraphmemError as error:
        logger.warning("Some items have no vector yet, and are found by keyword only: %s", error)


def fill_vectors(engine: Engine, model: EmbeddingModel, uids: Sequence[str], resolve_slot: SlotResolver) -> set[str]:
    """Embed the items, and return the uids of those that got a vector or no longer exist."""
    items = engine.run_transaction(
        lambda transaction: transaction.fetch_all(queries.LOAD_EMBEDDING_INPUTS, uids=list(uids))
    )
    embedding_inputs = [build_embedding_input(item.text, item.heading) for item in items]
    vectors = embed_texts(model, embedding_inputs)
    rows_by_space: dict[str, list[Properties]] = defaultdict(list)
    for item, embedding_input in zip(items, embedding_inputs, strict=True):
        if embedding_input in vectors:
            row = {"uid": item.uid, "text": item.text, "vector": pack_vector(vectors[embedding_input])}
            rows_by_space[item.space_name].append(row)

    def store_vectors(space_name: str, rows: list[Properties], transaction: Transaction) -> list[str]:
        lock_existing_space(transaction, space_name)
        slot = resolve_slot(transaction)
        return transaction.fetch_one(queries.STORE_VECTORS.fill(slot=slot), rows=rows, slot=slot) if slot else []

    completed_uids = set(uids) - {item.uid for item in items}
    for space_name, rows in rows_by_space.items():
        completed_uids.update(engine.run_transaction(partial(store_vectors, space_name, rows), write=True))
    return completed_uids


def _get_active_slot(embedder: ActiveEmbedder, transaction: Transaction) -> str | None:
    store_state = load_store_state(transaction)
    return None if embedder.is_stale(store_state.generation) else store_state.slot
