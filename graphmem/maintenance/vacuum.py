"""Rewrites the managed store, so that no deleted text remains in its files.

The spaces are exported and imported into a new store, which replaces the old one only once it is complete.
"""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from copy import replace

from graphmem.errors import InputError, SetupError
from graphmem.maintenance import queries
from graphmem.maintenance.backup.archive import ARCHIVED_LABELS
from graphmem.maintenance.backup.export import export_spaces
from graphmem.maintenance.backup.restore import restore_spaces
from graphmem.maintenance.migration.spaces import prepare_store
from graphmem.maintenance.queries import GraphSizeRow
from graphmem.server.managed import ManagedServer
from graphmem.settings import Settings
from graphmem.store.cypher import Transaction
from graphmem.store.queries import StoreState
from graphmem.store.schema import install_vector_index
from graphmem.store.spaces import list_spaces
from graphmem.transactions.engine import Engine

_TIMEOUT_SECONDS = 3600


def vacuum_store(settings: Settings, on_progress: Callable[[int], None]) -> None:
    if settings.uri:
        raise InputError("Only the managed server can be vacuumed. For your own, export, and import into a new one.")
    server = ManagedServer(settings)
    with (
        server.replace_store() as (old_uri, new_server),
        _open_engine(settings, old_uri, server.read_password()) as old_engine,
    ):
        archive_path = new_server.directory / "spaces.graphmem"
        space_names = [space.name for space in old_engine.run_transaction(list_spaces)]
        export_spaces(old_engine, archive_path, space_names, on_progress, require_all=True)
        with _open_engine(settings, new_server.ensure_running(quiet=True).uri, server.read_password()) as new_engine:
            _copy_model_state(old_engine.embedders.load_store_state(), new_engine)
            restore_spaces(new_engine, archive_path, None, on_progress, replace=False, keep_workspaces=True)
            if new_engine.run_transaction(_count_nodes_and_edges) != old_engine.run_transaction(_count_nodes_and_edges):
                raise SetupError("The new store differs from the old, which is kept. Run `graphmem doctor --check`.")
    server.ensure_running(quiet=True)


@contextmanager
def _open_engine(settings: Settings, uri: str, password: str) -> Iterator[Engine]:
    connection_settings = replace(settings, uri=uri, user="neo4j", password=password, database="neo4j")
    engine = Engine(replace(connection_settings, embedding=False, timeout=_TIMEOUT_SECONDS), prepare_store)
    with closing(engine.connection):
        yield engine


def _copy_model_state(store_state: StoreState, new_engine: Engine) -> None:
    new_engine.run_transaction(
        lambda transaction: transaction.execute(
            queries.COPY_MODEL_STATE,
            model=store_state.model,
            fingerprint=list(store_state.fingerprint) or None,
            slot=store_state.slot,
            generation=store_state.generation,
        ),
        write=True,
    )
    if store_state.fingerprint:
        install_vector_index(new_engine.connection.get_client(), store_state.slot, len(store_state.fingerprint))


def _count_nodes_and_edges(transaction: Transaction) -> list[GraphSizeRow]:
    return [transaction.fetch_one(queries.COUNT_NODES_AND_EDGES.fill(label=label)) for label in ARCHIVED_LABELS]
