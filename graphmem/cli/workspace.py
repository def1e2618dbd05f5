"""The `workspace` command."""

from contextlib import suppress
from typing import TYPE_CHECKING

import click

from graphmem.cli.options import pass_space
from graphmem.cli.output import format_count, print_line
from graphmem.records import SyncReport

if TYPE_CHECKING:
    from graphmem.api.memory.space import Space


@click.command()
@click.argument("folder", required=False)
@pass_space(create=True)
@click.option("--watch", is_flag=True, help="Sync continuously, until Ctrl-C.")
def workspace(space: Space, folder: str | None, watch: bool) -> None:
    """Sync an agent's Markdown directory, FOLDER, in both directions. Later runs default to the same directory."""
    agent_workspace = space.workspace(folder)
    if not watch:
        report = agent_workspace.sync()
        _print_report(report)
        raise SystemExit(1 if report.problems else 0)
    print_line(f"Watching {agent_workspace.path}. Stop with Ctrl-C.", err=True)
    with suppress(KeyboardInterrupt):
        for report in agent_workspace.watch():
            if report.corrected or report.retracted or report.written or report.problems:
                _print_report(report)


def _print_report(report: SyncReport) -> None:
    written_files = format_count(len(report.written), "file")
    print_line(f"{report.corrected} corrected, {report.retracted} retracted, {written_files} written.")
    for problem in report.problems:
        print_line(f"Error: {problem}", err=True)
