"""Times recall and `facts.set` in two spaces, where one predicate has 300 versions and 3,000.

usage: python pipelines/fact_history.py

It exits with 1 if a median recall with the longer history takes more than MAX_RATIO times that with the shorter.
"""

import itertools
import sys
from collections.abc import Callable
from statistics import median

import click
from temporary_home import create_temporary_home
from timing import measure_ms

from graphmem import Memory, Space

MAX_RATIO = 1.5
VERSION_COUNTS = (300, 3000)
WARM_UP_COUNT = 100
SAMPLE_COUNT = 100
MOODS = ("calm", "tired", "cheerful", "anxious", "focused", "restless", "content")

_serial_numbers = itertools.count()

RECALLS: dict[str, Callable[[Space], object]] = {
    "recall of small talk": lambda space: space.recall("Hi!"),
    "recall of the value": lambda space: space.recall("What is my mood?"),
    "recall of the past": lambda space: space.recall("What was Ada's mood before?"),
}
WRITES: dict[str, Callable[[Space], object]] = {
    "facts.set": lambda space: space.facts.set("Ada", "mood", f"level {next(_serial_numbers)}"),
}


def create_space(memory: Memory, version_count: int) -> Space:
    space = memory.space(f"history-{version_count}")
    space.configure(owner="Ada", timezone="UTC")
    versions = [
        {"subject": "Ada", "predicate": "mood", "value": f"{mood} {index}", "at": 1_700_000_000 + 3600 * index}
        for index, mood in zip(range(version_count), itertools.cycle(MOODS), strict=False)
    ]
    space.facts.pin(space.facts.set_many(versions, timeout=600)[-1].id, timeout=600)
    return space


@click.command(help=__doc__)
def main() -> None:
    ratios = {}
    with create_temporary_home() as home, Memory(home=home) as memory:
        memory.warm()
        spaces = [create_space(memory, version_count) for version_count in VERSION_COUNTS]
        for title, call in (RECALLS | WRITES).items():
            # The spaces alternate, so that a change in the machine's speed affects both.
            rounds = [[measure_ms(call, space) for space in spaces] for _ in range(WARM_UP_COUNT + SAMPLE_COUNT)]
            short_ms, long_ms = map(median, zip(*rounds[WARM_UP_COUNT:], strict=True))
            ratios[title] = long_ms / short_ms
            click.echo(f"{title:<22}{short_ms:6.1f} ms {long_ms:6.1f} ms  ratio {ratios[title]:.2f}")
    sys.exit(int(any(ratios[title] > MAX_RATIO for title in RECALLS)))


if __name__ == "__main__":
    main()
