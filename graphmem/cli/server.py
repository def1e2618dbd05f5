"""The `up`, `down`, `status` and `doctor` commands."""

from pathlib import Path

import click

from graphmem.cli.context import get_memory
from graphmem.cli.options import json_option
from graphmem.cli.output import format_count, print_json, print_line, print_table
from graphmem.errors import InputError
from graphmem.records import Status

_NOT_RUNNING_EXIT_STATUS = 3
_STATUS_LABEL_WIDTH_CHARS = 13


@click.command()
def up() -> None:
    """Start the local Neo4j, downloading it first if necessary."""
    server_status = get_memory().status()
    message = f"Neo4j {server_status.server_version} is running at {server_status.uri}"
    if not server_status.managed:
        message += " (from GRAPHMEM_URI)"
    print_line(message)


@click.command()
def down() -> None:
    """Stop the local Neo4j. Its data is kept."""
    from graphmem.server.managed import ManagedServer
    from graphmem.settings import load_settings

    settings = load_settings({})
    if ManagedServer(settings).stop():
        print_line("Stopped the local Neo4j.")
    elif settings.uri:
        raise InputError(f"graphmem does not manage the server at {settings.uri}, and no local server is running.")
    else:
        print_line("The local Neo4j is not running.")


@click.command()
@json_option
def status(as_json: bool) -> None:
    """Show the status of the server and the store. Starts nothing; exits with 3 if the server is stopped."""
    from graphmem.server.managed import ManagedServer

    memory = get_memory()
    settings = memory.settings
    if not settings.uri and not ManagedServer(settings).find_running():
        if as_json:
            print_json({"running": False, "home": str(settings.home)})
        else:
            print_line(f"The local Neo4j in {settings.home} is not running. It starts on first use or `graphmem up`.")
        raise SystemExit(_NOT_RUNNING_EXIT_STATUS)
    server_status = memory.status()
    if as_json:
        print_json({"running": True, "home": str(settings.home), **vars(server_status)})
    else:
        _print_status(server_status, settings.home)


def _print_status(server_status: Status, home_directory: Path) -> None:
    def print_row(label: str, text: str) -> None:
        print_line(label.ljust(_STATUS_LABEL_WIDTH_CHARS) + text)

    location = f"{server_status.uri}, in {home_directory}" if server_status.managed else server_status.uri
    print_row("Server", f"Neo4j {server_status.server_version} at {location}")
    print_row("Store", f"format {server_status.format}, {format_count(server_status.spaces, 'space')}")
    print_row("Embedding", "text only" if server_status.text_only else server_status.embedding_model or "not used yet")
    if server_status.backlog or server_status.workers:
        backlog_summary = ", ".join(f"{kind} {count:,}" for kind, count in server_status.backlog.items())
        if server_status.workers:
            worker_summary = format_count(server_status.workers, "worker")
        else:
            worker_summary = "no worker is running (`graphmem worker`)"
        print_row("Maintenance", f"pending: {backlog_summary or 'nothing'}; {worker_summary}")
    for failure in server_status.failures:
        print_row("Failed", failure)
    if server_status.reindexing_to:
        print_row("Reindex", f"to {server_status.reindexing_to}, unfinished; `graphmem reindex` resumes it")
    if server_status.without_vectors:
        pending_items = format_count(server_status.without_vectors, "item")
        print_row("Pending", f"{pending_items} without a vector; run `graphmem reindex --missing`")


@click.command()
@click.option("--check", "verify_store", is_flag=True, help="Also verify the store, starting the server if necessary.")
@json_option
def doctor(verify_store: bool, as_json: bool) -> None:
    """Check the settings, the downloads and the server. Starts and downloads nothing."""
    from graphmem.cli.diagnostics import run_diagnostics

    # Verify the store first: that may start the server, which changes what the diagnostics report.
    store_checks = get_memory().check() if verify_store else []
    checks = [*run_diagnostics(), *store_checks]
    if as_json:
        print_json(checks)
    else:
        rows = (["ok" if check.ok else "FAIL", check.name, check.detail] for check in checks)
        print_table(["", "check", "detail"], rows)
    raise SystemExit(0 if all(check.ok for check in checks) else 1)
