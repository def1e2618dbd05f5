"""Collects the store's status."""

from datetime import UTC, datetime

from graphmem.maintenance import queries
from graphmem.maintenance.schedule import count_backlog, load_pending_work
from graphmem.records import Status
from graphmem.store.cypher import Transaction
from graphmem.transactions.engine import Engine


def load_status(engine: Engine, timeout: float | None) -> Status:
    def read_status(transaction: Transaction) -> Status:
        client = engine.connection.get_client()
        store = transaction.fetch_one(queries.LOAD_STORE_STATUS)
        workers = transaction.fetch_one(queries.LOAD_WORKER_STATUS, now=datetime.now(UTC))
        return Status(
            uri=client.address.uri,
            managed=not engine.settings.uri,
            server_version=client.server_version,
            format=store.format,
            spaces=store.space_count,
            embedding_model=store.model,
            text_only=engine.embedders.is_unavailable or (store.model is None and store.unembedded_count > 0),
            items=store.item_count,
            without_vectors=store.unembedded_count,
            backlog=count_backlog(load_pending_work(transaction, with_llm=bool(engine.llm))),
            workers=workers.worker_count,
            failures=workers.failures,
            reindexing_to=store.next_model,
        )

    return engine.run_transaction(read_status, timeout)
