"""The `consolidate`, `diary`, `worker`, `reindex` and `vacuum` commands."""

import signal
from contextlib import suppress
from typing import TYPE_CHECKING

import click

from graphmem.cli.context import build_empty_message, get_memory
from graphmem.cli.options import json_option, pass_space
from graphmem.cli.output import format_count, print_json, print_line
from graphmem.downloads.terminal import show_progress

if TYPE_CHECKING:
    from graphmem.api.memory.space import Space


@click.command()
@pass_space()
@json_option
def consolidate(space: Space, as_json: bool) -> None:
    """Extract events and facts from unconsolidated messages."""
    with show_progress("Consolidating", None):
        result = space.consolidate()
    if as_json:
        print_json(result)
    else:
        extracted_items = f"{format_count(result.events, 'event')} and {format_count(result.facts, 'fact')}"
        print_line(f"Consolidated {format_count(result.messages, 'message')}: {extracted_items}.")


@click.command()
@click.argument("day", required=False)
@pass_space()
def diary(space: Space, day: str | None) -> None:
    """Print the diary of DAY, or of today, generating it first if necessary."""
    if diary_entry := space.diary(day):
        print_line(diary_entry.text.rstrip())
    else:
        print_line(build_empty_message(space, "That day has no events"), err=True)


@click.command()
@click.option("--once", is_flag=True, help="Run the jobs that are due now, and exit.")
def worker(once: bool) -> None:
    """Run maintenance for every space: queued documents, missing vectors, consolidation and diaries."""
    memory = get_memory()
    maintenance_worker = memory.worker()
    if once:
        print_line(f"Ran {format_count(maintenance_worker.run_once(), 'job')}.")
        return
    memory.status()  # fail now on a wrong URI or password; the worker would only log warnings indefinitely
    signal.signal(signal.SIGTERM, lambda *_: maintenance_worker.stop())
    print_line("The worker is running. Stop it with Ctrl-C.", err=True)
    with suppress(KeyboardInterrupt):
        maintenance_worker.run()


@click.command()
@click.option("--model", help="Switch to this sentence-transformers model, by name or directory.")
@click.option("--missing", is_flag=True, help="Only embed items stored while the model was disabled or failing.")
def reindex(model: str | None, missing: bool) -> None:
    """Rebuild the vectors and repair the indexes. The store remains available, and a second run resumes."""
    if model and missing:
        raise click.UsageError("--model cannot be used with --missing, because a new model must embed every item.")
    memory = get_memory()
    status_before = memory.status()
    item_count = status_before.without_vectors if missing else status_before.items
    with show_progress("Embedding", item_count) as on_progress:
        if missing:
            memory.embed_missing(on_progress)
        else:
            memory.reindex(model, on_progress)
    status_after = memory.status()
    if status_after.without_vectors:
        raise click.ClickException(
            f"No vector yet for {format_count(status_after.without_vectors, 'item')}. "
            "Check whether the embedding model is disabled or failing."
        )
    print_line(f"All {format_count(status_after.items, 'item')} have vectors from {status_after.embedding_model}.")


@click.command()
def vacuum() -> None:
    """Rewrite the local store to remove deleted text from its files. Other processes block until it finishes."""
    with show_progress("Records copied", None) as on_progress:
        get_memory().vacuum(on_progress)
    print_line("Rewrote the store. Archives and workspace directories are unchanged.")
