"""`AsyncMemory`, and the async forms of the objects that it returns."""

import threading
from collections.abc import AsyncIterator
from typing import Any, Self

from graphmem.api.aio import stores
from graphmem.api.aio.executors import AsyncWrapper, ExecutorPools, make_async
from graphmem.api.memory.memory import Memory
from graphmem.api.memory.space import Space
from graphmem.api.memory.workspace import Workspace
from graphmem.chat.tools.dispatch import Tools
from graphmem.graph.messages.inputs import DEFAULT_SESSION
from graphmem.inference.embedding import Embedder
from graphmem.maintenance.worker import Clock, Worker
from graphmem.records import SyncReport
from graphmem.validation import PathLike


class AsyncTools(AsyncWrapper[Tools]):
    """`Tools` for asyncio."""

    call = make_async("read", Tools.call)
    commit = make_async("write", Tools.commit)

    def __init__(self, blocking: Tools, executors: ExecutorPools) -> None:
        super().__init__(blocking, executors)
        self.instructions, self.names, self.drafts = blocking.instructions, blocking.names, blocking.drafts

    @property
    def schemas(self) -> list[dict[str, Any]]:
        return self.blocking.schemas

    @property
    def anthropic_schemas(self) -> list[dict[str, Any]]:
        return self.blocking.anthropic_schemas


class AsyncWorkspace(AsyncWrapper[Workspace]):
    """`Workspace` for asyncio."""

    sync = make_async("job", Workspace.sync)

    def __init__(self, blocking: Workspace, executors: ExecutorPools) -> None:
        super().__init__(blocking, executors)
        self.path = blocking.path

    async def watch(self, interval: float = 1) -> AsyncIterator[SyncReport]:
        """Sync now, and again whenever a file or the space changes, until the task is cancelled.

        Args:
            interval: Seconds between checks for a change.

        Yields:
            The report of each sync.
        """
        stop = threading.Event()
        try:
            # A separate pool, because this occupies a thread indefinitely.
            async for report in ExecutorPools().iterate("job", self.blocking.watch(interval, stop)):
                yield report
        finally:
            stop.set()


class AsyncWorker(AsyncWrapper[Worker]):
    """`Worker` for asyncio."""

    start = make_async("control", Worker.start)
    stop = make_async("control", Worker.stop)
    run_once = make_async("job", Worker.run_once)


class AsyncSpace(AsyncWrapper[Space]):
    """`Space` for asyncio. Create one with `AsyncMemory.space`."""

    info = make_async("read", Space.info)
    recall = make_async("read", Space.recall)
    search = make_async("read", Space.search)
    graph = make_async("read", Space.graph)
    diaries = make_async("read", Space.diaries)
    configure = make_async("write", Space.configure)
    configure_agent = make_async("write", Space.configure_agent)
    add = make_async("write", Space.add)
    history = make_async("history", Space.history)
    ingest = make_async("job", Space.ingest)
    consolidate = make_async("job", Space.consolidate)
    diary = make_async("job", Space.diary)
    delete_matching = make_async("job", Space.delete_matching)
    erase_speaker = make_async("job", Space.erase_speaker)
    erase = make_async("job", Space.erase)

    def __init__(self, blocking: Space, executors: ExecutorPools) -> None:
        executors = executors.bind_space(blocking.name)
        super().__init__(blocking, executors)
        self.name, self.agent = blocking.name, blocking.agent
        self.messages = stores.AsyncMessages(blocking.messages, executors)
        self.sessions = stores.AsyncSessions(blocking.sessions, executors)
        self.events = stores.AsyncEvents(blocking.events, executors)
        self.entities = stores.AsyncEntities(blocking.entities, executors)
        self.facts = stores.AsyncFacts(blocking.facts, executors)
        self.documents = stores.AsyncDocuments(blocking.documents, executors)

    async def tools(
        self, session: str | None = DEFAULT_SESSION, *, language: str = "en", speaker: str | None = None
    ) -> AsyncTools:
        """The async form of `Space.tools`."""
        tools = await self._executors.run("read", self.blocking.tools, session, language=language, speaker=speaker)
        return AsyncTools(tools, self._executors)

    async def workspace(self, path: PathLike | None = None) -> AsyncWorkspace:
        """The async form of `Space.workspace`."""
        return AsyncWorkspace(await self._executors.run("write", self.blocking.workspace, path), self._executors)


class AsyncMemory(AsyncWrapper[Memory]):
    """`Memory` for asyncio, with the same arguments. A call that is cancelled after it has started still completes."""

    spaces = make_async("read", Memory.spaces)
    status = make_async("read", Memory.status)
    health = make_async("control", Memory.health)
    warm = make_async("job", Memory.warm)
    embed_missing = make_async("job", Memory.embed_missing)
    reindex = make_async("job", Memory.reindex)
    export = make_async("job", Memory.export)
    restore = make_async("job", Memory.restore)
    vacuum = make_async("job", Memory.vacuum)
    check = make_async("job", Memory.check)

    def __init__(
        self,
        uri: str | None = None,
        *,
        home: PathLike | None = None,
        embedder: Embedder | None = None,
        **more_settings: Any,
    ) -> None:
        memory = Memory(uri, home=home, embedder=embedder, **more_settings)
        super().__init__(memory, ExecutorPools(memory.settings.timeout))
        self.settings = memory.settings

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        """The async form of `Memory.close`. It also waits for queued writes, and for cancelled running ones."""

        def drain_and_close() -> None:
            self._executors.drain()
            self.blocking.close()

        await self._executors.run("control", drain_and_close)

    def space(self, name: str, agent: str | None = None) -> AsyncSpace:
        """The async form of `Memory.space`. It does not block."""
        return AsyncSpace(self.blocking.space(name, agent), self._executors)

    def worker(self, *, clock: Clock | None = None, interval: float = 10) -> AsyncWorker:
        """The async form of `Memory.worker`. It does not block."""
        return AsyncWorker(self.blocking.worker(clock=clock, interval=interval), self._executors)

    def start_worker(self, *, interval: float = 10) -> AsyncWorker:
        """The async form of `Memory.start_worker`. It does not block."""
        return AsyncWorker(self.blocking.start_worker(interval=interval), self._executors)
