"""Times each feature through each interface, in a space of 500 messages and in one of 5,000.

usage: python pipelines/features.py SET.jsonl.gz
"""

import asyncio
import json
import sys
import time
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

import click
from labeled_sets import MessageDict, read_histories
from mcp import Client, StdioServerParameters
from synthetic_spaces import CachingEmbedder, fill_space
from temporary_home import create_temporary_home, run_graphmem
from timing import measure_async_ms, measure_ms

from graphmem import AsyncMemory, Memory

QUERY = "What did we cook?"
MESSAGE_COUNTS = (500, 5000)
WARMUP_MESSAGE_COUNT = 200
MESSAGES_PER_RECORD = 5  # a space has one fact, one ingested message and one paragraph for this many messages
FACTS_PER_SUBJECT = 5
API_CALL_COUNT = 30  # the calls before the last SAMPLE_COUNT warm up the server
SAMPLE_COUNT = 7
MCP_MODEL_LOAD_SECONDS = 15


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: dict[str, str]


@dataclass(frozen=True)
class Feature:
    """A short operation, which is timed repeatedly. A field is None if that interface lacks the feature."""

    title: str
    call: Callable[[Any], Any]  # takes a `Space` or an `AsyncSpace`
    cli_arguments: list[str] | None = None
    tool_call: ToolCall | None = None


@dataclass(frozen=True)
class Job:
    """A long operation, which is timed once through each interface."""

    title: str
    call: Callable[[], Any]  # blocking or async
    cli_arguments: list[str]


def call_on_result(result: Any, function: Callable[[str], Any]) -> Any:
    """Call `function` with the id of `result`. If `result` is a coroutine, so is the return value."""

    async def await_and_call() -> Any:
        return await function((await result).id)

    return await_and_call() if asyncio.iscoroutine(result) else function(result.id)


FEATURES = [
    Feature(
        "search",
        lambda space: space.search(QUERY),
        ["recall", QUERY],
        ToolCall("memory_search", {"query": QUERY}),
    ),
    Feature(
        "set a fact",
        lambda space: space.facts.set("Ada", "reads", str(time.time())),
        ["facts", "set", "Ada", "age", "30"],
        ToolCall("fact_set", {"subject": "Ada", "predicate": "city", "value": "Oslo"}),
    ),
    Feature(
        "one subject's facts",
        lambda space: space.facts.list("Friend 1"),
        ["facts", "list", "Friend 1"],
        ToolCall("fact_query", {"subject": "Friend 1"}),
    ),
    Feature(
        "search documents",
        lambda space: space.documents.search(QUERY),
        ["documents", "search", QUERY],
        ToolCall("document_search", {"query": QUERY}),
    ),
    Feature(
        "set and end a fact",
        lambda space: call_on_result(space.facts.add("Ada", "owns", str(time.time())), space.facts.end),
    ),
    Feature(
        "set and retract a fact",
        lambda space: call_on_result(space.facts.add("Ada", "owns", str(time.time())), space.facts.retract),
    ),
    Feature(
        "match a matter",
        lambda space: space.delete_matching("pottery", dry_run=True),
        ["delete-matching", "pottery", "--dry-run"],
        ToolCall("memory_forget", {"query": "kayaking"}),
    ),
    Feature("list entities", lambda space: space.entities.list(limit=20), ["entities", "list", "--limit", "20"]),
    Feature("list sessions", lambda space: space.sessions.list(), ["sessions", "list"]),
    Feature("history", lambda space: space.history("s1")),
]


def print_row(label: str, title: str, ms_by_interface: dict[str, float]) -> None:
    cells = "  ".join(f"{interface} {elapsed_ms:.0f}" for interface, elapsed_ms in ms_by_interface.items())
    click.echo(f"{label:<10}{title:<22}{cells}")


def resolve_result(result: Any) -> Any:
    """Run `result` to completion if it is a coroutine, and return its value."""
    return asyncio.run(result) if asyncio.iscoroutine(result) else result


async def measure_async_median_ms(function: Callable[..., Awaitable[object]], *args: object) -> float:
    return median([await measure_async_ms(function(*args)) for _ in range(SAMPLE_COUNT)])


async def print_feature_timings(memory: Memory, space_name: str) -> None:
    home = memory.settings.home
    space = memory.space(space_name)
    mcp_parameters = StdioServerParameters(
        command=sys.executable, args=["-m", "graphmem", "mcp", "-s", space_name], env={"GRAPHMEM_HOME": str(home)}
    )
    async with AsyncMemory(home=home) as async_memory, Client(mcp_parameters) as mcp_client:
        await asyncio.sleep(MCP_MODEL_LOAD_SECONDS)
        for feature in FEATURES:
            api_ms = [measure_ms(feature.call, space) for _ in range(API_CALL_COUNT)]
            ms_by_interface = {
                "API": median(api_ms[-SAMPLE_COUNT:]),
                "async": await measure_async_median_ms(feature.call, async_memory.space(space_name)),
            }
            if tool := feature.tool_call:
                ms_by_interface["MCP"] = await measure_async_median_ms(mcp_client.call_tool, tool.name, tool.arguments)
            if feature.cli_arguments:
                ms_by_interface["CLI"] = measure_ms(run_graphmem, [*feature.cli_arguments, "-s", space_name], home)
            print_row(space_name, feature.title, ms_by_interface)


def generate_jobs(memory: Any, space_name: str, directory: Path) -> Iterator[Job]:
    """Yield the jobs for `memory`, a `Memory` or an `AsyncMemory`. Run each job before requesting the next."""
    space = memory.space(space_name)
    space_option = ["-s", space_name]
    chat_path = str(directory / "chat.json")
    document_path = str(directory / "text.txt")
    archive_path = str(directory / "archive")
    workspace_path = str(directory / "notes")

    yield Job("ingest a chat", lambda: space.ingest(chat_path), ["ingest", chat_path, *space_option])
    yield Job(
        "add a document",
        lambda: space.documents.add(path=document_path),
        ["documents", "add", document_path, *space_option],
    )
    yield Job("consolidate", space.consolidate, ["consolidate", *space_option])

    workspace = resolve_result(space.workspace(workspace_path))
    for title in ("first sync", "second sync"):
        yield Job(title, workspace.sync, ["workspace", workspace_path, *space_option])

    message_id = resolve_result(space.messages.list("s0", limit=1))[0].id
    yield Job(
        "delete a message",
        lambda: space.messages.delete(message_id),
        ["messages", "delete", message_id, *space_option, "--yes"],
    )
    yield Job(
        "delete a matter",
        lambda: space.delete_matching("camping"),
        ["delete-matching", "camping", *space_option, "--yes"],
    )
    yield Job("export", lambda: memory.export(archive_path, space_name), ["export", archive_path, *space_option])
    yield Job("erase", space.erase, ["spaces", "erase", *space_option, "--yes"])
    yield Job("import", lambda: memory.restore(archive_path), ["import", archive_path])


def write_input_files(directory: Path, messages: list[MessageDict]) -> None:
    """Create `directory` with the chat file and the document that the jobs read."""
    directory.mkdir()
    texts = [message["content"] for message in messages]
    (directory / "chat.json").write_text(json.dumps([{"role": "user", "content": text} for text in texts]))
    (directory / "text.txt").write_text("\n\n".join(texts), encoding="utf-8")


def run_job(job: Job, interface: str, home: Path) -> None:
    if interface == "CLI":
        run_graphmem(job.cli_arguments, home)
    else:
        resolve_result(job.call())


def measure_jobs(memory: Memory, interface: str, message_count: int, messages: list[MessageDict]) -> dict[str, float]:
    """Return the milliseconds of each job, by title. The space `{interface} {message_count}` remains filled."""
    home = memory.settings.home
    space_name = f"{interface} {message_count}"
    record_count = message_count // MESSAGES_PER_RECORD
    with Memory(home=home, embedder=CachingEmbedder(memory.settings.cache), extract_entities=False) as bulk_memory:
        fill_space(bulk_memory.space(space_name), messages, message_count)

    facts = [(f"Friend {index // FACTS_PER_SUBJECT}", "likes", f"thing {index}") for index in range(record_count)]
    add_facts_ms = measure_ms(memory.space(space_name).facts.add_many, facts)
    ms_by_title = {"add the facts": add_facts_ms} if interface == "API" else {}

    directory = home / space_name
    write_input_files(directory, messages[:record_count])
    job_memory = AsyncMemory(home=home) if interface == "async" else Memory(home=home)
    for job in generate_jobs(job_memory, space_name, directory):
        ms_by_title[job.title] = measure_ms(run_job, job, interface, home)
    resolve_result(job_memory.close())
    return ms_by_title


def print_job_timings(memory: Memory, message_count: int, messages: list[MessageDict]) -> None:
    rows_by_title: dict[str, dict[str, float]] = {}
    for interface in ("API", "async", "CLI"):
        for title, elapsed_ms in measure_jobs(memory, interface, message_count, messages).items():
            rows_by_title.setdefault(title, {})[interface] = elapsed_ms
    for title, ms_by_interface in rows_by_title.items():
        print_row(str(message_count), title, ms_by_interface)


@click.command(help=__doc__)
@click.argument("path", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(path: Path) -> None:
    messages = [message for history in read_histories(path) for message in history["messages"]]
    with create_temporary_home() as home, Memory(home=home) as memory:
        memory.warm()
        measure_jobs(memory, "API", WARMUP_MESSAGE_COUNT, messages)  # makes the server plan the jobs' queries
        for message_count in MESSAGE_COUNTS:
            print_job_timings(memory, message_count, messages)
            asyncio.run(print_feature_timings(memory, f"API {message_count}"))


if __name__ == "__main__":
    main()
