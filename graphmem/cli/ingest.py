"""The `ingest` command."""

import sys
from typing import TYPE_CHECKING, Any, get_args

import click

from graphmem.cli.options import json_option, pass_space
from graphmem.cli.output import format_count, format_preview, print_json, print_line
from graphmem.downloads.terminal import show_progress
from graphmem.errors import InputError
from graphmem.records import IngestFormat, IngestReport

if TYPE_CHECKING:
    from graphmem.api.memory.space import Space

_MAX_PRINTED_PROBLEMS = 20
_MAX_PREVIEW_CHARS = 100
_INTERRUPTED_EXIT_STATUS = 130  # 128 + SIGINT
_ITEM_NOUNS_BY_FORMAT = {"events": "event", "document": "document", "workspace": "document"}  # all others: "message"


@click.command()
@click.argument("sources", nargs=-1, required=True, metavar="FILE|DIRECTORY|URL|-...")
@pass_space(create=True)
@click.option(
    "--format", type=click.Choice(get_args(IngestFormat)), help="The input format.  [default: from the content]"
)
@click.option("--session", help="The session for messages that specify none.  [default: one for each chat]")
@click.option("--dry-run", is_flag=True, help="Show what would be added, and store nothing.")
@json_option
def ingest(space: Space, sources: tuple[str, ...], dry_run: bool, as_json: bool, **ingest_options: Any) -> None:
    """Import ChatGPT and Claude exports, OpenClaw transcripts and workspaces, messages, events and documents.

    Records that were imported before are skipped, so a second run resumes. An invalid record is rejected and reported,
    and the exit status is 1.
    """
    reports_by_source: dict[str, IngestReport] = {}
    has_errors = False
    for source in sources:
        source_name = "standard input" if source == "-" else source
        try:
            with show_progress("Records read", None) as on_progress:
                report = space.ingest(
                    sys.stdin.buffer if source == "-" else source,
                    dry_run=dry_run,
                    progress=on_progress,
                    **ingest_options,
                )
        except InputError as error:
            print_line(f"Error: {error}", err=True)
            has_errors = True
            continue
        except KeyboardInterrupt:
            print_line("Interrupted. The stored records are kept; run the same command to resume.", err=True)
            raise SystemExit(_INTERRUPTED_EXIT_STATUS) from None
        reports_by_source[source_name] = report
        if report.left_out:
            has_errors = True
        for problem in report.problems[:_MAX_PRINTED_PROBLEMS]:
            print_line(f"{source_name}: {problem}", err=True)
        if not as_json:
            _print_report(source_name, report, dry_run=dry_run)
    if as_json:
        print_json(reports_by_source)
    raise SystemExit(1 if has_errors else 0)


def _print_report(source_name: str, report: IngestReport, *, dry_run: bool) -> None:
    nouns = {_ITEM_NOUNS_BY_FORMAT.get(format_name, "message") for format_name in report.formats}
    added_items = format_count(report.added, nouns.pop() if len(nouns) == 1 else "item")
    clauses = [f"{added_items} would be added" if dry_run else f"{added_items} added"]
    if report.known:
        clauses.append(f"{report.known:,} already imported")
    if report.left_out:
        clauses.append(f"{report.left_out:,} rejected")
    print_line(f"{source_name} ({', '.join(report.formats)}): {', '.join(clauses)}.")
    if dry_run:
        for text in report.preview:
            print_line(f"  {format_preview(text, _MAX_PREVIEW_CHARS)}")
