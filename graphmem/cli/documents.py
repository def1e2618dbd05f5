"""The `documents` command group."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, BinaryIO, get_args

import click

from graphmem.cli.options import (
    add_paging_options,
    audience_option,
    include_option,
    json_option,
    pass_space,
    yes_option,
)
from graphmem.cli.output import (
    confirm_delete,
    format_count,
    print_audience,
    print_deletion,
    print_fields,
    print_json,
    print_line,
    print_records,
)
from graphmem.downloads.terminal import show_progress
from graphmem.errors import InputError
from graphmem.records import Document, DocumentState

if TYPE_CHECKING:
    from graphmem.api.memory.space import Space

_COLUMNS = ["id", "title", "state", "tokens", "source", "agents", "reason"]
_PROGRESS_STEPS = 1000
_BYTES_PER_MIB = 2**20

_queue_option = click.option("--queue", is_flag=True, help="Queue it for `documents process`, and return immediately.")
_title_option = click.option("--title", help="The document's title.  [default: from the document]")


@contextmanager
def _show_indexing_progress() -> Iterator[Callable[[int, int], None]]:
    """Show a progress bar, and yield a callback that takes the completed count and the total count."""
    with show_progress("Indexing", _PROGRESS_STEPS) as advance_progress:
        previous_step = 0

        def report_progress(completed_count: int, total_count: int) -> None:
            nonlocal previous_step
            current_step = _PROGRESS_STEPS * completed_count // max(total_count, 1)
            advance_progress(current_step - previous_step)
            previous_step = current_step

        yield report_progress


def _resolve_source(source: str) -> dict[str, Any]:
    """Return the `text`, `url` or `path` keyword argument for `source`. If `source` is "-", read standard input."""
    from graphmem.graph.documents.formats import MAX_DOCUMENT_BYTES, decode_text

    if source == "-":
        content = sys.stdin.buffer.read(MAX_DOCUMENT_BYTES + 1)
        if len(content) > MAX_DOCUMENT_BYTES:
            raise InputError(
                f"Standard input is larger than the limit of {MAX_DOCUMENT_BYTES // _BYTES_PER_MIB} MiB. "
                "Split it into several documents."
            )
        return {"text": decode_text(content, "Standard input")}
    if "://" in source:
        return {"url": source}
    return {"path": source}


@click.group()
def documents() -> None:
    """Manage documents: TXT, Markdown, JSON, CSV, HTML and PDF."""


@documents.command()
@click.argument("sources", nargs=-1, required=True, metavar="FILE|DIRECTORY|URL|-...")
@pass_space(create=True)
@_title_option
@click.option("--format", help="text, markdown, csv, json, html or pdf.  [default: from the file name]")
@audience_option
@_queue_option
@json_option
def add(
    space: Space,
    sources: tuple[str, ...],
    agents: tuple[str, ...] | None,
    queue: bool,
    as_json: bool,
    **document_options: Any,
) -> None:
    """Add documents, or update ones that were added before. The exit status is 1 if a file could not be read."""
    added_documents: list[Document] = []
    error_messages: list[str] = []
    for source in sources:
        with _show_indexing_progress() as on_progress:
            common_options: dict[str, Any] = {"agents": agents, "wait": not queue, "progress": on_progress}
            try:
                if os.path.isdir(source):  # noqa: PTH112 (never raises)
                    report = space.documents.add_folder(source, **common_options)
                    added_documents += report.documents
                    error_messages += report.problems
                    if report.skipped:
                        skipped_files = format_count(len(report.skipped), "file")
                        print_line(f"{source}: skipped {skipped_files} of unsupported types.", err=True)
                else:
                    document = space.documents.add(**_resolve_source(source), **common_options, **document_options)
                    added_documents.append(document)
            except InputError as error:
                error_messages.append(str(error))
    if added_documents or as_json:
        print_records(added_documents, _COLUMNS, as_json=as_json)
    for error_message in error_messages:
        print_line(f"Error: {error_message}", err=True)
    raise SystemExit(1 if error_messages else 0)


@documents.command()
@click.argument("document_id")
@click.argument("source", required=False, metavar="[FILE|URL|-]")
@pass_space()
@_title_option
@_queue_option
@json_option
def update(space: Space, document_id: str, source: str | None, title: str | None, queue: bool, as_json: bool) -> None:
    """Replace a document's content or title. With neither, reload it from its file or URL."""
    with _show_indexing_progress() as on_progress:
        source_argument = _resolve_source(source) if source else {}
        document = space.documents.update(
            document_id, title=title, wait=not queue, progress=on_progress, **source_argument
        )
    print_records([document], _COLUMNS, as_json=as_json)


@documents.command()
@pass_space()
@json_option
def process(space: Space, as_json: bool) -> None:
    """Process the documents that were queued or interrupted."""
    with _show_indexing_progress() as on_progress:
        processed_documents = space.documents.process(progress=on_progress)
    print_records(processed_documents, _COLUMNS, as_json=as_json, empty_message="No documents are pending.")


@documents.command()
@click.argument("document_id")
@pass_space()
@json_option
def retry(space: Space, document_id: str, as_json: bool) -> None:
    """Process a failed document again."""
    with _show_indexing_progress() as on_progress:
        document = space.documents.retry(document_id, progress=on_progress)
    print_records([document], _COLUMNS, as_json=as_json)


@documents.command("list")
@pass_space()
@click.option("--state", type=click.Choice(get_args(DocumentState)), help="Only documents in this state.")
@include_option
@add_paging_options
@json_option
def list_documents(space: Space, as_json: bool, **filters: Any) -> None:
    """List documents, oldest first."""
    print_records(space.documents.list(**filters), _COLUMNS, as_json=as_json, empty_message="No documents.")


@documents.command()
@click.argument("document_id")
@pass_space()
@include_option
@json_option
def show(space: Space, as_json: bool, **arguments: Any) -> None:
    """Show a document's summary, keywords and state."""
    document = space.documents.get(**arguments)
    if as_json:
        print_json(document)
    else:
        print_fields(document)


@documents.command()
@click.argument("document_id")
@pass_space()
@click.option("--from", "first_line", default=1, help="The first line to print.")
@click.option("--to", "last_line", type=int, help="The last line to print.")
@click.option("--original", "output_file", type=click.File("xb"), help="Write the original to this new file instead.")
@include_option
def read(
    space: Space, document_id: str, output_file: BinaryIO | None, include: tuple[str, ...], **line_range: Any
) -> None:
    """Print a document's text."""
    if output_file:
        output_file.write(space.documents.original(document_id, include=include))
    else:
        print_line(space.documents.read(document_id, include=include, **line_range).removesuffix("\n"))


@documents.command()
@click.argument("query")
@pass_space()
@click.option("--mode", type=click.Choice(["both", "keyword", "meaning", "regex"]), default="both", show_default=True)
@click.option("--limit", default=10, show_default=True, help="The maximum number of results.")
@include_option
@json_option
def search(space: Space, as_json: bool, **arguments: Any) -> None:
    """Search documents."""
    hits = space.documents.search(**arguments)
    if as_json:
        print_json(hits)
        return
    for hit in hits:
        document = hit.document
        location = f"{document.source or 'pasted'}, lines {hit.first_line}-{hit.last_line}"
        quoted_passage = "  > " + hit.passage.replace("\n", "\n  > ")
        print_line(f"{hit.heading}  (id {document.id}; {location})")
        print_line(f"  Summary: {document.summary}\n{quoted_passage}\n")
    if not hits:
        print_line("No documents match.", err=True)


@documents.command()
@click.argument("document_ids", nargs=-1, required=True)
@pass_space()
@audience_option
def share(space: Space, document_ids: tuple[str, ...], agents: tuple[str, ...] | None) -> None:
    """Set which agents can read documents."""
    space.documents.share(document_ids, agents)
    print_audience(agents)


@documents.command()
@click.argument("document_ids", nargs=-1, required=True)
@pass_space()
def restore(space: Space, document_ids: tuple[str, ...]) -> None:
    """Undo what the memory_forget tool redacted in documents."""
    space.documents.restore(document_ids)
    print_line(f"Restored {format_count(len(document_ids), 'document')}.")


@documents.command()
@click.argument("document_ids", nargs=-1, required=True)
@pass_space()
@yes_option
def delete(space: Space, document_ids: tuple[str, ...], yes: bool) -> None:
    """Permanently delete documents. Their source files are not modified."""
    titles = [space.documents.get(document_id).title for document_id in document_ids]
    confirm_delete(", ".join(map(repr, titles)), skip=yes)
    print_deletion(space.documents.delete(document_ids))
