"""Times a one-line add in an idle space, alone and beside a bulk add in another space of the same process.

usage: python pipelines/isolation.py [--messages N] [--rounds N] [--no-embedding]

It exits with 1 if the median add beside the bulk add takes more than MAX_SLOWDOWN times the median alone.
"""

import itertools
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import click
import numpy as np
from temporary_home import create_temporary_home
from timing import measure_ms

from graphmem import Memory, Space

MAX_SLOWDOWN = 3
WARM_UP_COUNT = 100
BASELINE_ADD_COUNT = 50
PAUSE_SECONDS = 0.1  # between adds, so that each phase of the bulk add is sampled
BULK_TIMEOUT_SECONDS = 600

_serial_numbers = itertools.count()


def measure_add_ms(space: Space) -> float:
    time.sleep(PAUSE_SECONDS)
    return measure_ms(
        space.add, {"role": "user", "content": f"I had lunch {next(_serial_numbers)} with Lin in Taipei."}
    )


def add_in_bulk(space: Space, message_count: int) -> float:
    """Add `message_count` distinct messages of four sentences in one call, and return its duration in milliseconds."""
    sentence = "On day {} I met Maria Olsen in Bergen, and we talked about her new job at Equinor. "
    messages = [{"role": "user", "content": sentence.format(next(_serial_numbers)) * 4} for _ in range(message_count)]
    return measure_ms(space.add, messages, timeout=BULK_TIMEOUT_SECONDS)


def print_latencies(title: str, latencies_ms: list[float]) -> None:
    p50, p95, maximum = np.percentile(latencies_ms, [50, 95, 100])
    click.echo(f"{title:<20} p50 {p50:.1f} ms, p95 {p95:.1f}, max {maximum:.1f}; {len(latencies_ms)} adds")


@click.command()
@click.option("--messages", "message_count", type=click.IntRange(1, 5000), default=1500, help="Size of the bulk add.")
@click.option("--rounds", "round_count", type=click.IntRange(1), default=3, help="Number of bulk adds.")
@click.option("--embedding/--no-embedding", default=True, help="Whether to embed the messages.")
def main(message_count: int, round_count: int, embedding: bool) -> None:
    alone_ms: list[float] = []
    beside_ms: list[float] = []
    bulk_ms: list[float] = []
    with create_temporary_home() as home, Memory(home=home, embedding=embedding) as memory:
        memory.warm()
        idle_space = memory.space("idle")
        add_in_bulk(memory.space("warm-up"), WARM_UP_COUNT)
        for _ in range(WARM_UP_COUNT):
            add_in_bulk(idle_space, 1)
        for round_index in range(round_count):
            alone_ms += [measure_add_ms(idle_space) for _ in range(BASELINE_ADD_COUNT)]
            with ThreadPoolExecutor(1) as executor:
                bulk_future = executor.submit(add_in_bulk, memory.space(f"bulk-{round_index}"), message_count)
                while not bulk_future.done():
                    beside_ms.append(measure_add_ms(idle_space))
                bulk_ms.append(bulk_future.result())

    print_latencies("alone", alone_ms)
    print_latencies("beside the bulk add", beside_ms)
    slowdown = np.median(beside_ms) / np.median(alone_ms)
    click.echo(f"median slowdown {slowdown:.1f} (limit {MAX_SLOWDOWN}); bulk add {np.median(bulk_ms) / 1000:.1f} s")
    sys.exit(int(slowdown > MAX_SLOWDOWN))


if __name__ == "__main__":
    main()
