"""`Memory`, the entry point of the API."""

import os
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import TYPE_CHECKING, Any, Self

from graphmem.api.memory.query_cache import warm_query_cache
from graphmem.api.memory.space import Space
from graphmem.errors import ConflictError, GraphmemError
from graphmem.inference.embedding import Embedder
from graphmem.inference.spacy_pipelines import preload_pipelines
from graphmem.maintenance.invariants import check_invariants
from graphmem.maintenance.migration.spaces import prepare_store
from graphmem.maintenance.reindex import reindex_store
from graphmem.maintenance.status import load_status
from graphmem.records import Check, SpaceInfo, Status
from graphmem.server.managed import ManagedServer
from graphmem.settings import load_settings
from graphmem.store.migrations import get_store_format
from graphmem.store.spaces import DEFAULT_AGENT, list_spaces
from graphmem.transactions.backfill import embed_missing_items
from graphmem.transactions.engine import Engine
from graphmem.validation import (
    PathLike,
    validate_name,
    validate_names,
    validate_non_blank,
    validate_number,
    validate_path,
)

if TYPE_CHECKING:
    from graphmem.maintenance.worker import Worker


class Memory:
    """A connection to the store. Create one for the whole program; threads may share it.

    It connects on first use. Any method that uses the database can raise `UnavailableError`, `TimedOutError`,
    `AuthenticationError`, `IncompatibleStoreError` or `SetupError`, and any invalid argument raises `InputError`.

    Args:
        uri: The Bolt address of your own Neo4j. Without it or GRAPHMEM_URI, a managed server is started.
        home: The directory of the managed server's data, of `graphmem.toml` and of your recipes.
        embedder: An object with `embed_documents(texts)` and `embed_query(text)`, to use instead of a named model.
        **more_settings: Any other setting in docs/settings.md.

    Raises:
        InputError: A setting is unknown or invalid.
        SetupError: `managed` is false and no `uri` is set.
    """

    def __init__(
        self,
        uri: str | None = None,
        *,
        home: PathLike | None = None,
        embedder: Embedder | None = None,
        **more_settings: Any,
    ) -> None:
        self.settings = load_settings({"uri": uri, "home": home, **more_settings})
        self._engine = Engine(self.settings, prepare_store, embedder)
        self._workers: list[Worker] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop the workers, wait for running writes, and close the connection. A managed server keeps running."""
        for worker in self._workers:
            worker.stop()
        self._engine.running_writes.wait()
        self._engine.connection.close()

    def space(self, name: str, agent: str | None = None) -> Space:
        """Return a handle on a space, without using the database. The first write creates the space.

        Args:
            name: The space's name. A space is one tenant, such as a user or a team.
            agent: The agent that reads and writes through the handle; "default" if None.

        Returns:
            The agent's handle on the space.
        """
        agent = DEFAULT_AGENT if agent is None else validate_name(agent, "agent")
        return Space(self._engine, validate_name(name, "The space's name"), agent)

    def spaces(self, *, timeout: float | None = None) -> list[SpaceInfo]:
        """List the spaces.

        Args:
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Returns:
            Each space's settings and item counts, ordered by name.
        """
        return self._engine.run_transaction(list_spaces, timeout)

    def worker(self, *, clock: Callable[[], datetime] | None = None, interval: float = 10) -> "Worker":  # noqa: UP037 (inspect.signature must not evaluate it)
        """Create a maintenance worker, which `close` stops.

        Args:
            clock: Returns the current time, which decides when jobs are due; the system clock if None.
            interval: Seconds between polls for due jobs.

        Returns:
            A worker that has not been started. Call its `run_once`, `run` or `start`.
        """
        from graphmem.maintenance.worker import Worker

        worker = Worker(self._engine, clock, validate_number(interval, "interval", 0.01, 3600))
        self._workers.append(worker)
        return worker

    def start_worker(self, *, interval: float = 10) -> "Worker":  # noqa: UP037 (as above)
        """Run maintenance for every space on a background thread, until `close`.

        Args:
            interval: Seconds between polls for due jobs.

        Returns:
            The running worker.
        """
        worker = self.worker(interval=interval)
        worker.start()
        return worker

    def warm(self) -> None:
        """Do the start-up that first calls would wait for: downloads, the server, the models and query planning.

        Raises:
            ModelMismatchError: The store's vectors are from another embedding model.
        """
        self._engine.connection.get_client()
        self._engine.embedders.get_active()
        if self.settings.extract_entities:
            preload_pipelines(self.settings.cache)
        warm_query_cache(self._engine)

    def health(self, *, timeout: float = 2) -> Check:
        """Check that Neo4j responds, for a health probe. It starts no server and raises no error.

        Args:
            timeout: Seconds to wait for Neo4j.

        Returns:
            A check whose `detail` is "ready", "text only" (no embedding model is loaded) or the cause of the failure.
        """
        if not self.settings.uri and not ManagedServer(self.settings).find_running():
            return Check("server", False, "The local Neo4j is not running; warm() or any use starts it.")
        try:
            self._engine.run_transaction(get_store_format, timeout)
        except GraphmemError as error:
            return Check("server", False, str(error))
        return Check("server", True, "text only" if self._engine.embedders.is_unavailable else "ready")

    def status(self, *, timeout: float | None = None) -> Status:
        """Describe the server and the store, without loading a model.

        Args:
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Returns:
            The versions, sizes, embedding model and maintenance backlog.
        """
        return load_status(self._engine, timeout)

    def embed_missing(self, progress: Callable[[int], None] = lambda _: None) -> int:
        """Embed the items that were stored while embedding was disabled or failing.

        Args:
            progress: Called with the number of items in each embedded batch.

        Returns:
            The number of items that got a vector.

        Raises:
            ModelMismatchError: The store's vectors are from another embedding model.
        """
        return embed_missing_items(self._engine, progress)

    def reindex(self, model: str | Embedder | None = None, progress: Callable[[int], None] = lambda _: None) -> None:
        """Rebuild every vector and recreate any damaged index. Reads and writes continue; a second call resumes.

        Args:
            model: The embedding model to switch to, as a name, a directory or an embedder; the current one if None.
            progress: Called with the number of items in each batch.

        Raises:
            ConflictError: Another reindex has taken over.
            SetupError: The model cannot be loaded or fails to embed. The old vectors stay active.
        """
        new_model = validate_non_blank(model, "model", 4096) if isinstance(model, str) else model
        reindex_store(self._engine, new_model, progress)

    def export(
        self,
        path: PathLike,
        spaces: Iterable[str] | None = None,
        *,
        overwrite: bool = False,
        progress: Callable[[int], None] = lambda _: None,
    ) -> list[str]:
        """Write spaces to an archive. Each is a consistent snapshot; its writes wait for at most the `timeout` setting.

        Args:
            path: The archive file to create.
            spaces: The names of the spaces to export; all if None.
            overwrite: Whether to replace an existing file.
            progress: Called with the number of records in each written batch.

        Returns:
            The names of the exported spaces.

        Raises:
            ConflictError: `path` exists and `overwrite` is false, or a reindex finished during the export.
            NotFoundError: A space in `spaces` does not exist.
            InputError: The file cannot be written.
            TimedOutError: A space that is being written could not be read within the `timeout` setting.
        """
        from graphmem.maintenance.backup.export import export_spaces

        archive_path = validate_path(path)
        if os.path.lexists(archive_path) and not (overwrite and archive_path.is_file()):
            raise ConflictError(
                f"{archive_path} exists already. Choose another name, or replace a file with --overwrite."
            )
        names = [space.name for space in self.spaces()] if spaces is None else validate_names(spaces, "spaces")
        return export_spaces(self._engine, archive_path, names, progress, require_all=spaces is not None)

    def restore(
        self,
        path: PathLike,
        spaces: Iterable[str] | None = None,
        *,
        replace: bool = False,
        progress: Callable[[int], None] = lambda _: None,
    ) -> list[str]:
        """Import spaces from an archive. Vectors from another embedding model are recomputed.

        Args:
            path: An archive that `export` wrote.
            spaces: The names of the spaces to import; all if None.
            replace: Whether to erase an existing space of the same name first.
            progress: Called with the number of records in each written batch.

        Returns:
            The names of the imported spaces.

        Raises:
            InputError: The archive is unreadable or damaged. Nothing was changed.
            IncompatibleStoreError: A newer release wrote the archive.
            NotFoundError: A space in `spaces` is not in the archive.
            ConflictError: A space exists and `replace` is false.
        """
        from graphmem.maintenance.backup.restore import restore_spaces

        names = None if spaces is None else validate_names(spaces, "spaces")
        return restore_spaces(self._engine, validate_path(path), names, progress, replace=replace)

    def vacuum(self, progress: Callable[[int], None] = lambda _: None) -> None:
        """Rewrite the managed store, so that no deleted text remains in its files. Other programs wait meanwhile.

        Args:
            progress: Called with the number of records in each exported or imported batch.

        Raises:
            InputError: The server is not the managed one.
            SetupError: The new store could not be built. The old one is kept.
        """
        from graphmem.maintenance.vacuum import vacuum_store

        vacuum_store(self.settings, progress)

    def check(self) -> list[Check]:
        """Verify the store's invariants. Each space's writes wait while it is read.

        Returns:
            One result for each invariant.
        """
        return check_invariants(self._engine)
