"""Fills one store with many small spaces and one large space, and times recall and add before and after.

usage: python pipelines/scale.py SET.jsonl.gz [--spaces N] [--large N]

The spaces repeat the set's messages, each with its real vector plus noise. Known entity names are linked, but spaCy
does not run on these messages.
"""

import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click
import numpy as np
import psutil
from labeled_sets import MessageDict, read_histories
from synthetic_spaces import HUB_MENTION, CachingEmbedder, fill_space
from temporary_home import create_temporary_home
from timing import measure_ms

from graphmem import Memory, Space

SMALL_SPACE_MESSAGE_COUNT = 700
TIMED_ADD_COUNT = 40
TOKEN_BUDGET = 1000
TIMEOUT_SECONDS = 600
RECALL_TIMEOUT_SECONDS = 60
FILL_THREAD_COUNT = 2
CPU_SAMPLE_SECONDS = 10
MAX_IDLE_CPU_PERCENT = 20


def print_latencies(
    title: str, space: Space, queries: list[str], new_messages: list[MessageDict], round_count: int = 2
) -> None:
    """Time `queries` and `new_messages` in `space`. Only the last of `round_count` rounds of queries is reported."""
    for _ in range(round_count):
        recall_ms = [measure_ms(space.recall, query, TOKEN_BUDGET, timeout=RECALL_TIMEOUT_SECONDS) for query in queries]
    add_ms = [measure_ms(space.add, message | {"at": None}) for message in new_messages]
    hub_add_ms = [
        measure_ms(space.add, message | {"at": None, "content": message["content"] + HUB_MENTION})
        for message in new_messages
    ]
    recall_p50, recall_p95 = np.percentile(recall_ms, [50, 95])
    click.echo(
        f"{title:<28} recall {recall_p50:.1f} ms, p95 {recall_p95:.1f}; "
        f"add {np.median(add_ms):.1f}, hub {np.median(hub_add_ms):.1f}"
    )


def fill_spaces(memory: Memory, source_messages: list[MessageDict], message_counts: dict[str, int]) -> None:
    """Fill the spaces concurrently. `message_counts` is keyed by space name."""

    def fill_named_space(space_name: str) -> None:
        fill_space(memory.space(space_name), source_messages, message_counts[space_name])

    with ThreadPoolExecutor(FILL_THREAD_COUNT) as executor:
        list(executor.map(fill_named_space, message_counts))  # reading the results re-raises any exception


def wait_until_idle(server_process: psutil.Process) -> None:
    """Wait until the server has merged its vector index, which continues for some minutes after the last write."""
    while server_process.cpu_percent(CPU_SAMPLE_SECONDS) > MAX_IDLE_CPU_PERCENT:
        pass


def print_resource_usage(home: Path, server_process: psutil.Process, message_count: int) -> None:
    disk_bytes = sum(path.stat().st_size for path in (home / "neo4j/data/databases").rglob("*") if path.is_file())
    resident_bytes = server_process.memory_info().rss
    click.echo(
        f"for each message: {disk_bytes / message_count / 1000:.1f} kB of disk, "
        f"{resident_bytes / message_count / 1000:.1f} kB resident"
    )


@click.command(help=__doc__)
@click.argument("path", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--spaces",
    "small_space_count",
    default=1286,
    show_default=True,
    help=f"The number of spaces of {SMALL_SPACE_MESSAGE_COUNT} messages.",
)
@click.option(
    "--large",
    "large_space_message_count",
    default=100_000,
    show_default=True,
    help="The number of messages in the large space.",
)
def main(path: Path, small_space_count: int, large_space_message_count: int) -> None:
    histories = read_histories(path)
    messages = [message for history in histories for message in history["messages"]]
    queries = [question["text"] for question in histories[0]["questions"]]
    new_messages = messages[-TIMED_ADD_COUNT:]
    added_message_counts = {"large": large_space_message_count}
    added_message_counts |= {f"other {index}": SMALL_SPACE_MESSAGE_COUNT for index in range(small_space_count - 1)}
    total_message_count = SMALL_SPACE_MESSAGE_COUNT + sum(added_message_counts.values())

    with (
        create_temporary_home() as home,
        Memory(home=home, heap="2g", page_cache="8g", timeout=TIMEOUT_SECONDS) as memory,
    ):
        embedder = CachingEmbedder(memory.settings.cache)
        with Memory(home=home, embedder=embedder, extract_entities=False, timeout=TIMEOUT_SECONDS) as bulk_memory:
            memory.warm()
            fill_space(bulk_memory.space("small"), messages, SMALL_SPACE_MESSAGE_COUNT)
            print_latencies("small space, alone", memory.space("small"), queries, new_messages, round_count=8)
            start_time = time.monotonic()
            fill_spaces(bulk_memory, messages, added_message_counts)
        messages_per_second = total_message_count / (time.monotonic() - start_time)
        click.echo(f"filled {total_message_count:,} messages at {messages_per_second:.0f} a second, in {home}")

        [server_process] = psutil.Process().children()
        wait_until_idle(server_process)
        print_latencies("small space, among all", memory.space("small"), queries, new_messages, round_count=4)
        print_latencies("large space", memory.space("large"), queries, new_messages)
        print_resource_usage(home, server_process, total_message_count)


if __name__ == "__main__":
    main()
