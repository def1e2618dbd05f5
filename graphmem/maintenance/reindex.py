"""Rebuilds the vectors, with the same model or another. The spare slot is filled while the active slot serves reads.

Every step is idempotent, and the Store node records which are complete, so an interrupted run resumes.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import batched
from typing import Any

from graphmem.errors import ConflictError, SetupError
from graphmem.inference.embedding import Embedder, EmbeddingModel
from graphmem.maintenance import queries
from graphmem.maintenance.queries import ItemVectorRow
from graphmem.store.cypher import Statement, Transaction
from graphmem.store.queries import StoreState
from graphmem.store.schema import drop_vector_index, install_vector_index, repair_schema
from graphmem.store.spaces import list_spaces, lock_existing_space
from graphmem.transactions.backfill import EMBEDDING_BATCH_SIZE, embed_missing_items, fill_vectors
from graphmem.transactions.engine import Engine

_PAGE_SIZE = 2000


def reindex_store(engine: Engine, new_model: str | Embedder | None, on_progress: Callable[[int], None]) -> None:
    repair_schema(engine.connection.get_client())
    store_state = engine.embedders.load_store_state()
    model = engine.embedders.load_model(store_state.next_model or store_state.model, new_model)
    if store_state.retiring:
        _retire_previous_slot(engine, store_state)
    # An interrupted run with this model may have switched slots already.
    if not (store_state.retiring and model.matches_fingerprint(store_state.fingerprint)):
        _fill_and_switch_slot(engine, store_state, model, on_progress)
        _retire_previous_slot(engine, engine.embedders.load_store_state())
    if new_model:
        engine.embedders.switch_model(new_model)
    embed_missing_items(engine, lambda _: None)


def _fill_and_switch_slot(
    engine: Engine, store_state: StoreState, model: EmbeddingModel, on_progress: Callable[[int], None]
) -> None:
    spare_slot, generation = _get_spare_slot(store_state), store_state.generation

    def lock_spare_slot(transaction: Transaction) -> str:
        current_state = transaction.fetch_one(queries.LOCK_STORE_STATE)
        if current_state.generation != generation or not model.matches_fingerprint(current_state.next_fingerprint):
            raise ConflictError("Another reindex has taken over. Let it finish.")
        return spare_slot

    if not model.matches_fingerprint(store_state.next_fingerprint):
        _execute_write(engine, queries.SET_NEXT_MODEL, generation=generation, model=None, fingerprint=None)
        _clear_spare_slot(engine, store_state)
        fingerprint = model.fingerprint.tolist()
        _execute_write(engine, queries.SET_NEXT_MODEL, generation=generation, model=model.name, fingerprint=fingerprint)
    engine.run_transaction(lock_spare_slot, write=True)
    install_vector_index(engine.connection.get_client(), spare_slot, len(model.fingerprint))
    for page in _iterate_item_pages(engine, spare_slot):
        unembedded_uids = [item.uid for item in page if not item.has_vector]
        on_progress(len(page) - len(unembedded_uids))
        for batch in batched(unembedded_uids, EMBEDDING_BATCH_SIZE, strict=False):
            if not fill_vectors(engine, model, batch, lock_spare_slot) and len(batch) > 1:
                raise SetupError(
                    f"{model.name} fails to embed. The old vectors still serve; run reindex again to resume."
                )
            on_progress(len(batch))
    engine.run_transaction(
        lambda transaction: transaction.execute(queries.SWITCH_SLOT, slot=lock_spare_slot(transaction)), write=True
    )


def _retire_previous_slot(engine: Engine, store_state: StoreState) -> None:
    """Wait for the writes that began before the switch, mark their items as unembedded, and clear the old slot."""
    for space in engine.run_transaction(list_spaces):
        engine.run_transaction(partial(lock_existing_space, space_name=space.name), write=True)
    _clear_spare_slot(engine, store_state)
    _execute_write(engine, queries.FINISH_RETIREMENT, generation=store_state.generation)


def _clear_spare_slot(engine: Engine, store_state: StoreState) -> None:
    spare_slot = _get_spare_slot(store_state)
    drop_vector_index(engine.connection.get_client(), spare_slot)
    statement = queries.CLEAR_SPARE_SLOT.fill(slot=store_state.slot, spare_slot=spare_slot)
    for page in _iterate_item_pages(engine, spare_slot):
        _execute_write(engine, statement, generation=store_state.generation, uids=[item.uid for item in page])


def _iterate_item_pages(engine: Engine, slot: str) -> Iterator[list[ItemVectorRow]]:
    def load_page(after_uid: str, transaction: Transaction) -> list[ItemVectorRow]:
        return transaction.fetch_all(queries.LIST_ITEM_PAGE.fill(slot=slot), after=after_uid, limit=_PAGE_SIZE)

    last_uid = ""
    while page := engine.run_transaction(partial(load_page, last_uid)):
        yield page
        last_uid = page[-1].uid


def _execute_write(engine: Engine, statement: Statement, /, **parameters: Any) -> None:
    engine.run_transaction(lambda transaction: transaction.execute(statement, **parameters), write=True)


def _get_spare_slot(store_state: StoreState) -> str:
    return "b" if store_state.slot == "a" else "a"
