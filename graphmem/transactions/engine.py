"""The resources that all spaces share: the settings, the connection and the models."""

from collections.abc import Callable
from contextlib import nullcontext

from graphmem.errors import SetupError
from graphmem.inference.embedding import Embedder
from graphmem.inference.remote import create_llm_client, create_remote_embedder
from graphmem.inference.reranker import Reranker
from graphmem.server.managed import ManagedServer
from graphmem.settings import Settings
from graphmem.store.address import ServerAddress
from graphmem.store.client import DriverClient
from graphmem.store.connection import Connection
from graphmem.store.cypher import Transaction
from graphmem.transactions.embedders import EmbedderManager
from graphmem.transactions.recalled_facts import RecalledFacts
from graphmem.transactions.running_writes import RunningWrites
from graphmem.validation import validate_timeout


class Engine:
    """`prepare_store` initializes or migrates the database before the first transaction."""

    def __init__(
        self, settings: Settings, prepare_store: Callable[[DriverClient], None], embedder: Embedder | None = None
    ) -> None:
        if not settings.uri and not settings.managed:
            raise SetupError("GRAPHMEM_URI is not set, and GRAPHMEM_MANAGED=false forbids a local server. Set the URI.")
        self.settings = settings
        self.connection = Connection(self._locate_server, prepare_store)
        self.running_writes = RunningWrites()
        self.recalled_facts = RecalledFacts()
        self.embedders = EmbedderManager(settings, self.connection, embedder or create_remote_embedder(settings))
        self.llm = create_llm_client(settings)
        self.reranker: Reranker | None = None  # loaded by the first recall that needs it

    def run_transaction[T](
        self,
        transaction_function: Callable[[Transaction], T],
        timeout: float | None = None,
        *,
        write: bool = False,
        allow_planning: bool = False,
    ) -> T:
        """Run a transaction that is not scoped to a space. A `timeout` of None means the setting.

        A transaction that takes a lock must pass `write`, so that the server releases the lock at the timeout.
        """
        seconds = self.settings.timeout if timeout is None else validate_timeout(timeout, "timeout")
        with self.running_writes.track() if write else nullcontext():
            return self.connection.run_transaction(
                transaction_function, seconds, write=write, allow_planning=allow_planning
            )

    def _locate_server(self) -> ServerAddress:
        if self.settings.uri:
            return ServerAddress(self.settings.uri, self.settings.user, self.settings.password, self.settings.database)
        server = ManagedServer(self.settings)
        state = server.ensure_running()
        return ServerAddress(state.uri, "neo4j", server.read_password(), "neo4j", state.pid)
