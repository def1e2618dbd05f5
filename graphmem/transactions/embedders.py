"""Selects the embedding model that matches the store, so that vectors of two models never mix."""

import logging
import threading
import time
from dataclasses import dataclass

from graphmem.errors import GraphmemError, ModelMismatchError
from graphmem.inference.embedding import DEFAULT_EMBEDDING_MODEL, Embedder, EmbeddingModel, Vector, load_embedding_model
from graphmem.inference.remote import RemoteEmbedder
from graphmem.settings import Settings
from graphmem.store.connection import Connection
from graphmem.store.cypher import Transaction
from graphmem.store.migrations import retry_on_schema_conflict
from graphmem.store.queries import LOAD_STORE_STATE, StoreState
from graphmem.store.schema import install_vector_index
from graphmem.transactions import queries

logger = logging.getLogger("graphmem")

_RETRY_DELAY_FACTOR = 30  # times the duration of a failed load, so that failed loads take a small share of the time


@dataclass(frozen=True)
class ActiveEmbedder:
    """The model for one generation of the vector index. Without a model, graphmem searches by keyword only."""

    model: EmbeddingModel | None = None
    generation: int = 0
    retry_at: float = float("inf")  # the monotonic time at which to retry a failed load

    def is_stale(self, store_generation: int) -> bool:
        return self.model is not None and self.generation != store_generation

    def embed_query(self, text: str) -> Vector | None:
        try:
            return self.model.embed_query(text) if self.model else None
        except Exception as error:  # a custom embedder may raise anything, and keyword search still works
            logger.warning("Embedding the query failed (%s), so this search is by keyword only.", describe_error(error))
            return None


def describe_error(error: Exception) -> str:
    """Return a description for a log. Another library's message is omitted, because it could quote a user's text."""
    return str(error) if isinstance(error, GraphmemError) else type(error).__name__


def load_store_state(transaction: Transaction) -> StoreState:
    return transaction.fetch_one(LOAD_STORE_STATE)


class EmbedderManager:
    def __init__(self, settings: Settings, connection: Connection, embedder: Embedder | None) -> None:
        self._settings, self._connection = settings, connection
        self._configured_model: str | Embedder | None = embedder or settings.embedding_model
        self._active: ActiveEmbedder | None = None if settings.embedding else ActiveEmbedder()
        self._activation_lock = threading.Lock()

    def get_active(self) -> ActiveEmbedder:
        """Return the active embedder, loading it if necessary. Raise `ModelMismatchError` if it is not the store's."""
        with self._activation_lock:
            if self._active is None or time.monotonic() > self._active.retry_at:
                self._active = self._activate_model()
            return self._active

    @property
    def is_unavailable(self) -> bool:
        """Whether embedding is disabled, or the last attempt to load the model failed."""
        return self._active is not None and self._active.model is None

    def invalidate_cache(self) -> None:
        if self._settings.embedding:
            self._active = None

    def load_model(self, stored_name: str | None, override: str | Embedder | None = None) -> EmbeddingModel:
        """Load the first that is set of `override`, the configured model, `stored_name` and the default."""
        model = override or self._configured_model or stored_name or DEFAULT_EMBEDDING_MODEL
        if isinstance(model, str) and isinstance(self._configured_model, RemoteEmbedder):
            model = self._configured_model.with_model(model)
        if isinstance(model, str):
            return load_embedding_model(model, self._settings.device, self._settings.cache)
        return EmbeddingModel.from_embedder(str(getattr(model, "name", type(model).__name__)), model)

    def switch_model(self, model: str | Embedder) -> None:
        """Use `model` from now on. If no model is configured, a name is not kept: the store's model is used."""
        if isinstance(model, str) and isinstance(self._configured_model, RemoteEmbedder):
            self._configured_model = self._configured_model.with_model(model)
        elif self._configured_model or not isinstance(model, str):
            self._configured_model = model

    def load_store_state(self) -> StoreState:
        return self._connection.run_transaction(load_store_state, self._settings.timeout)

    def _activate_model(self) -> ActiveEmbedder:
        store_state = self.load_store_state()
        start_time = time.monotonic()
        try:
            model = self.load_model(store_state.model)
        except Exception as error:  # a write must succeed even without a vector
            logger.warning("No embedding model is loaded, so recall is by keyword only: %s", describe_error(error))
            now = time.monotonic()
            return ActiveEmbedder(retry_at=now + max(1, _RETRY_DELAY_FACTOR * (now - start_time)))
        if store_state.generation == 0:
            store_state = self._initialize_store_model(model)
        if not model.matches_fingerprint(store_state.fingerprint):
            raise ModelMismatchError(
                f"This store's vectors were made by {store_state.model}, and {model.name} gives different ones. "
                "Go back to that model, or run `graphmem reindex` to switch."
            )
        return ActiveEmbedder(model, store_state.generation)

    def _initialize_store_model(self, model: EmbeddingModel) -> StoreState:
        """Record `model` unless another process recorded one first, and create the recorded model's vector index."""

        def record_model(transaction: Transaction) -> None:
            transaction.execute(queries.RECORD_FIRST_MODEL, model=model.name, fingerprint=model.fingerprint.tolist())

        client, timeout = self._connection.get_client(), self._settings.timeout
        client.run_transaction(record_model, timeout, write=True)
        store_state = self.load_store_state()
        retry_on_schema_conflict(install_vector_index)(client, store_state.slot, len(store_state.fingerprint))
        client.run_transaction(lambda transaction: transaction.execute(queries.MARK_MODEL_READY), timeout, write=True)
        return self.load_store_state()
