"""Times graphmem and neo4j-agent-memory (the peer) with the same model and messages, each on its own new server.

usage: python pipelines/benchmark.py SET.jsonl.gz [--history N]

The peer is installed into a temporary directory.
"""

import json
import sys
from dataclasses import asdict, dataclass
from itertools import groupby
from pathlib import Path

import click
import numpy as np
from labeled_sets import MessageDict, read_histories
from temporary_home import create_temporary_home, run_command, run_graphmem
from timing import measure_ms

from graphmem import Memory
from graphmem.inference.embedding import DEFAULT_EMBEDDING_MODEL
from graphmem.inference.spacy_pipelines import get_pipeline_directory
from graphmem.server.managed import ManagedServer
from graphmem.settings import load_settings

PEER_REQUIREMENT = "neo4j-agent-memory==0.8.0"
EMBEDDING_DIMENSIONS = 384
TOKEN_BUDGET = 1000
# Only the last round is reported, because the server's JVM compiles its hot paths during the first thousand calls.
RECALL_ROUND_COUNT = 6
# These messages are added before anything is timed, so that the server has planned its queries.
WARMUP_MESSAGE_COUNT = 10

# The programs that measure the start-up time and the memory of a new process.
STARTUP_QUERY = "Where did we go?"
LOAD_MODEL_CODE = (
    f"from sentence_transformers import SentenceTransformer; model = SentenceTransformer({DEFAULT_EMBEDDING_MODEL!r})"
)
ENCODE_CODE = f"{LOAD_MODEL_CODE}; model.encode({STARTUP_QUERY!r})"
RECALL_CODE = f"from graphmem import Memory; Memory().space('chat').recall({STARTUP_QUERY!r})"
PRINT_RESIDENT_MB_CODE = "import psutil; print(psutil.Process().memory_info().rss / 1e6)"


@dataclass(frozen=True)
class Workload:
    bulk_messages: list[MessageDict]  # added one session at a time, before the queries
    queries: list[str]
    new_messages: list[MessageDict]  # added one at a time, each followed by a query


@dataclass(frozen=True)
class Measurements:
    bulk_load_ms: float
    recall_ms: list[float]
    add_ms: list[float]
    recall_after_write_ms: list[float]
    new_process_ms: float
    resident_mb: float


def measure_resident_mb(code: str, home: Path) -> float:
    """Return the resident memory of a new Python process after it has run `code`."""
    return float(run_command([sys.executable, "-c", f"{code}; {PRINT_RESIDENT_MB_CODE}"], home))


def measure_graphmem(workload: Workload) -> Measurements:
    with create_temporary_home() as home, Memory(home=home) as memory:
        memory.warm()
        for message in workload.new_messages[-WARMUP_MESSAGE_COUNT:]:
            memory.space("warming").add(message)

        space = memory.space("chat")
        sessions = groupby(workload.bulk_messages, lambda message: message["session"])
        bulk_load_ms = sum(measure_ms(space.add, list(messages)) for _, messages in sessions)
        for _ in range(RECALL_ROUND_COUNT):
            recall_ms = [measure_ms(space.recall, query, TOKEN_BUDGET) for query in workload.queries]

        add_ms, recall_after_write_ms = [], []
        for message, query in zip(workload.new_messages, workload.queries, strict=False):
            add_ms.append(measure_ms(space.add, message | {"session": "later", "at": None}))
            recall_after_write_ms.append(measure_ms(space.recall, query, TOKEN_BUDGET))

        recall_arguments = ["recall", STARTUP_QUERY, "-s", "chat"]
        return Measurements(
            bulk_load_ms=bulk_load_ms,
            recall_ms=recall_ms,
            add_ms=add_ms,
            recall_after_write_ms=recall_after_write_ms,
            new_process_ms=min(measure_ms(run_graphmem, recall_arguments, home) for _ in range(3)),
            resident_mb=measure_resident_mb(RECALL_CODE, home),
        )


def measure_peer(workload: Workload) -> Measurements:
    with create_temporary_home() as home:
        install_directory = str(home / "peer")
        install_options = ["--quiet", "--target", install_directory]
        run_command([sys.executable, "-m", "uv", "pip", "install", *install_options, PEER_REQUIREMENT], home)

        settings = load_settings({"home": home})
        server = ManagedServer(settings)
        spacy_config_path = next(get_pipeline_directory("en", settings.cache).glob("site-packages/*/*/config.cfg"))
        peer_input = asdict(workload) | {
            "uri": server.ensure_running().uri,
            "password": server.read_password(),
            "spacy_directory": str(spacy_config_path.parent),
            "embedding_model": DEFAULT_EMBEDDING_MODEL,
            "embedding_dimensions": EMBEDDING_DIMENSIONS,
            "recall_round_count": RECALL_ROUND_COUNT,
            "warmup_message_count": WARMUP_MESSAGE_COUNT,
        }
        peer_command = [sys.executable, str(Path(__file__).with_name("peer.py"))]
        peer_output = run_command(peer_command, home, json.dumps(peer_input), PYTHONPATH=install_directory)

        load_model_command = [sys.executable, "-c", LOAD_MODEL_CODE]
        new_process_ms = min(measure_ms(run_command, load_model_command, home, HF_HUB_OFFLINE="1") for _ in range(2))
        return Measurements(
            **json.loads(peer_output),
            new_process_ms=new_process_ms,
            resident_mb=measure_resident_mb(ENCODE_CODE, home),
        )


def summarize_measurements(measurements: Measurements, bulk_message_count: int) -> dict[str, float]:
    """Return one column of the report, keyed by row title."""
    samples_by_operation = {
        "recall": measurements.recall_ms,
        "recall after a write": measurements.recall_after_write_ms,
        "add": measurements.add_ms,
    }
    column = {
        f"{operation}, p{percentile} (ms)": float(np.percentile(samples, percentile))
        for operation, samples in samples_by_operation.items()
        for percentile in (50, 95)
    }
    column["bulk load (messages a second)"] = bulk_message_count / measurements.bulk_load_ms * 1000
    column["new process (ms)"] = measurements.new_process_ms
    column["process memory (MB)"] = measurements.resident_mb
    return column


@click.command(help=__doc__)
@click.argument("path", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--history",
    "history_index",
    default=0,
    help="The index of the history to load. The previous history supplies the messages of the timed adds.",
)
def main(path: Path, history_index: int) -> None:
    histories = read_histories(path)
    workload = Workload(
        bulk_messages=histories[history_index]["messages"],
        queries=[question["text"] for question in histories[history_index]["questions"]],
        new_messages=histories[history_index - 1]["messages"],
    )
    message_count = len(workload.bulk_messages)
    graphmem_column = summarize_measurements(measure_graphmem(workload), message_count)
    peer_column = summarize_measurements(measure_peer(workload), message_count)

    click.echo(f"{f'{message_count} messages':<34}{'graphmem':>10}{'peer':>10}{'ratio':>8}")
    for title, graphmem_value in graphmem_column.items():
        peer_value = peer_column[title]
        click.echo(f"{title:<34}{graphmem_value:>10.1f}{peer_value:>10.1f}{graphmem_value / peer_value:>8.2f}")


if __name__ == "__main__":
    main()
