"""`AsyncMemory`, and the features that a server backend depends on: health checks and routing."""

import asyncio
import inspect
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from types import SimpleNamespace

import pytest
from helpers import WordEmbedder, get_texts, make_assistant_message, make_user_message

from graphmem import AsyncMemory, Memory
from graphmem.api.aio import executors
from graphmem.errors import InputError, NotFoundError, TimedOutError

STORE_NAMES = ("messages", "sessions", "events", "entities", "facts", "documents")


class BlockingEmbedder(WordEmbedder):
    """Blocks on the text "slow" until `release_event` is set."""

    def __init__(self):
        super().__init__(dimensions=8)
        self.blocked_event, self.release_event = threading.Event(), threading.Event()

    def embed_documents(self, texts):
        if "slow" in texts:
            self.blocked_event.set()
            assert self.release_event.wait(timeout=60)
        return super().embed_documents(texts)


def get_public_names(instance):
    return {name for name in dir(instance) if not name.startswith("_")} - {"blocking"}


def get_parameter_names(function):
    return list(inspect.signature(function).parameters)


def assert_matches_blocking_api(wrapper):
    assert get_public_names(wrapper) == get_public_names(wrapper.blocking)
    for name in get_public_names(wrapper) - {"watch"}:
        attribute = getattr(wrapper, name)
        if inspect.ismethod(attribute):
            assert get_parameter_names(attribute) == get_parameter_names(getattr(wrapper.blocking, name))


def test_async_api_has_same_names_and_parameters_as_blocking_api(server, space_name, tmp_path):
    async def run_scenario():
        async with AsyncMemory() as memory:
            space = memory.space(space_name)
            stores = [getattr(space, store_name) for store_name in STORE_NAMES]
            tools = await space.tools()
            workspace = await space.workspace(tmp_path)

            for wrapper in [memory, space, *stores, tools, workspace]:
                assert_matches_blocking_api(wrapper)

    asyncio.run(run_scenario())


def test_async_api_commits_tool_drafts_propagates_errors_and_iterates(server, space_name, tmp_path):
    async def run_scenario():
        async with AsyncMemory() as memory:
            await memory.warm()
            health = await memory.health()
            assert health.ok

            space = memory.space(space_name)
            tools = await space.tools("s")
            await tools.call("fact_set", {"subject": "Ada", "predicate": "likes", "value": "oolong"})
            await space.add(make_assistant_message("Noted."), commit=tools)
            context = await space.recall("What does Ada like?")
            assert "oolong" in context.text

            exported_lines = [line async for line in space.sessions.export("s")]
            assert len(exported_lines) == 2

            with pytest.raises(NotFoundError):
                await space.events.show("none")

            workspace = await space.workspace(tmp_path)
            async with aclosing(workspace.watch(0.01)) as sync_reports:
                first_report = await anext(sync_reports)
                assert first_report.written == ("MEMORY.md",)

    asyncio.run(run_scenario())


def test_saturated_write_pool_blocks_neither_recall_nor_event_loop(empty_server):
    embedder = BlockingEmbedder()
    write_count = executors.THREAD_COUNTS["write"] + 2

    async def run_scenario():
        async with AsyncMemory(home=empty_server.home, embedder=embedder) as memory:
            space = memory.space("s")
            await space.add(make_user_message("blue kettle"))
            write_tasks = [asyncio.create_task(space.add(make_user_message("slow"))) for _ in range(write_count)]
            await asyncio.sleep(0)  # starts the tasks

            context = await space.recall("kettle")

            assert "kettle" in context.text
            assert not any(task.done() for task in write_tasks)
            embedder.release_event.set()
            await asyncio.gather(*write_tasks)

    asyncio.run(run_scenario())


def test_waiters_for_one_space_block_no_other_space_and_time_out_in_their_queue(server, space_name):
    async def run_scenario():
        async with AsyncMemory(embedding=False, extract_entities=False) as memory:
            locked_space, idle_space = memory.space(space_name), memory.space(f"{space_name}-idle")
            await locked_space.add(make_user_message("first"))
            write_count = executors.THREAD_COUNTS["write"] + 2
            with server.lock_space(space_name):
                tasks = [asyncio.create_task(locked_space.add(make_user_message("waits"))) for _ in range(write_count)]
                await asyncio.sleep(0)  # starts the tasks

                await idle_space.add(make_user_message("idle"))
                assert len(await locked_space.history()) == 1
                with pytest.raises(TimedOutError, match=r"queued .* 0\.05 s"):
                    await locked_space.add(make_user_message("expires"), timeout=0.05)

                assert not any(task.done() for task in tasks)
            await asyncio.gather(*tasks)
            assert get_texts(await locked_space.messages.list()) == ["first"] + ["waits"] * write_count

    asyncio.run(run_scenario())


def test_time_in_queue_is_subtracted_from_timeout(monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: 100)
    monkeypatch.setattr(executors, "time", clock)
    monkeypatch.setitem(executors.THREAD_COUNTS, "write", 1)
    pools, release_event = executors.ExecutorPools(), threading.Event()

    async def run_scenario():
        blocking_task = asyncio.create_task(pools.run("write", release_event.wait))
        queued_task = asyncio.create_task(pools.run("write", dict, timeout=60))
        await asyncio.sleep(0)  # starts the tasks
        clock.monotonic = lambda: 145
        release_event.set()
        await blocking_task
        return await queued_task

    assert asyncio.run(run_scenario()) == {"timeout": 15}


def test_close_waits_for_started_and_queued_writes_but_not_for_one_cancelled_in_queue(empty_server, monkeypatch):
    monkeypatch.setitem(executors.THREAD_COUNTS, "write", 1)
    embedder = BlockingEmbedder()

    async def run_scenario():
        memory = AsyncMemory(home=empty_server.home, embedder=embedder, extract_entities=False)
        space = memory.space("s")
        tasks = [asyncio.create_task(space.add(make_user_message(text))) for text in ("slow", "cancelled", "queued")]
        await asyncio.to_thread(embedder.blocked_event.wait)
        for task in tasks[:2]:
            task.cancel()
        await asyncio.wait(tasks[:2])

        close_task = asyncio.create_task(memory.close())
        while not close_task.done() and not memory._executors._get_pool("write")._closed:
            await memory.health()
        with pytest.raises(InputError, match="closed"):
            await space.add(make_user_message("late"))
        embedder.release_event.set()
        await close_task

    asyncio.run(run_scenario())

    with Memory(home=empty_server.home, embedding=False) as memory:
        assert get_texts(memory.space("s").messages.list()) == ["slow", "queued"]


def test_blocking_close_waits_for_write_on_another_thread(empty_server, monkeypatch):
    embedder = BlockingEmbedder()
    memory = Memory(home=empty_server.home, embedder=embedder, extract_entities=False)
    wait_for_writes = memory._engine.running_writes.wait

    def release_embedder_and_wait():
        embedder.release_event.set()
        wait_for_writes()

    monkeypatch.setattr(memory._engine.running_writes, "wait", release_embedder_and_wait)
    with ThreadPoolExecutor(1) as executor:
        future = executor.submit(memory.space("s").add, make_user_message("slow"))
        embedder.blocked_event.wait()

        memory.close()

        assert get_texts(future.result()) == ["slow"]


def test_health_reports_stopped_server_without_starting_it(tmp_path):
    with Memory(home=tmp_path) as memory:
        health = memory.health()

        assert not health.ok
        assert list(tmp_path.iterdir()) == []


def test_routed_connection_reads_write_from_another_connection(server, space_name):
    options = {"uri": server.uri.replace("bolt://", "neo4j://"), "password": server.password, "managed": False}
    with Memory(**options) as writer, Memory(**options) as reader:
        for index in range(3):
            marker = f"ZK{index}"

            writer.space(space_name).add(make_user_message(f"parcel {marker}"))

            assert marker in reader.space(space_name).recall(marker).text
