"""Terminal output: text, tables, JSON and prompts. Stored text is never interpreted as markup or escape sequences."""

import dataclasses
import json
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

import click

from graphmem.records import Deletion

VACUUM_NOTICE = "No query returns the deleted text, but it remains in Neo4j's files until you run `graphmem vacuum`."

# Control characters other than tab and newline, bidirectional formatting characters, and surrogates.
_UNSAFE_CHARACTER_PATTERN = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_PIPED_TABLE_WIDTH_CHARS = 100_000  # keeps each row on one line, for grep


def escape_for_terminal(text: str) -> str:
    """Return `text` with each unsafe character replaced by its Python escape sequence."""
    return _UNSAFE_CHARACTER_PATTERN.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def escape_json_for_terminal(json_text: str) -> str:
    """Return `json_text` with each unsafe character replaced by its JSON escape, which decodes to the same value."""
    return _UNSAFE_CHARACTER_PATTERN.sub(lambda match: f"\\u{ord(match[0]):04x}", json_text)


def format_count(count: int, singular_noun: str) -> str:
    """Return `count` with the singular or plural noun, such as "1 fact" or "1,200 entities"."""
    plural_noun = "entities" if singular_noun == "entity" else singular_noun + "s"
    return f"{count:,} {singular_noun if count == 1 else plural_noun}"


def format_preview(text: str, max_chars: int = 48) -> str:
    """Return `text` on one line, truncated with an ellipsis to `max_chars` characters."""
    line = " ".join(text.split())
    return line if len(line) <= max_chars else line[: max_chars - 1] + "…"


def print_line(text: str, *, err: bool = False) -> None:
    """Print `text`, escaped, to standard output, or to standard error if `err` is true."""
    click.echo(escape_for_terminal(text), err=err)


def print_json(value: Any) -> None:
    json_text = json.dumps(value, default=_convert_for_json, ensure_ascii=False, indent=2)
    click.echo(escape_json_for_terminal(json_text))


def print_table(columns: Sequence[str], rows: Iterable[Sequence[Any]], empty_message: str = "No results.") -> None:
    """Print `rows` as a table. If there are none, print `empty_message` to standard error."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for column in columns:
        table.add_column(column, overflow="fold", no_wrap=column == "id")
    for row in rows:
        table.add_row(*(Text(escape_for_terminal(_format_cell(value))) for value in row))
    if not table.row_count:
        print_line(empty_message, err=True)
        return
    console = Console(width=None if sys.stdout.isatty() else _PIPED_TABLE_WIDTH_CHARS)
    with console.capture() as capture:
        console.print(table)
    click.echo("\n".join(line.rstrip() for line in capture.get().splitlines()))


def print_records(records: Sequence[Any], columns: Sequence[str], *, as_json: bool, empty_message: str = "") -> None:
    """Print `records` as JSON, or as a table of the attributes `columns`, omitting columns that are entirely blank."""
    if as_json:
        print_json(records)
        return
    non_blank_columns = [
        column for column in columns if any(_format_cell(getattr(record, column)) for record in records)
    ]
    rows = ([getattr(record, column) for column in non_blank_columns] for record in records)
    print_table(non_blank_columns, rows, empty_message)


def print_fields(record: Any) -> None:
    """Print a table with one row for each truthy field of `record`."""
    print_table(["field", "value"], ([name, value] for name, value in vars(record).items() if value))


def print_section(title: str, records: Sequence[Any], columns: Sequence[str]) -> None:
    """Print `records` as a table under the heading `title`, or nothing if `records` is empty."""
    if records:
        click.secho(f"\n{title}", bold=True)
        print_records(records, columns, as_json=False)


def print_audience(agents: Sequence[str] | None) -> None:
    print_line(f"Now visible to {', '.join(agents or ['all agents'])}.")


def print_deletion(deletion: Deletion, *, removes_text: bool = True) -> None:
    deleted_counts = ", ".join(format_count(count, kind) for kind, count in deletion.deleted.items())
    print_line(f"Deleted {deleted_counts or 'nothing'}.")
    if deletion.hidden_sources:
        print_line(f"Still stored, but redacted: {format_count(deletion.hidden_sources, 'source')}.")
    if deletion.kept_derived:
        print_line(f"Derived events and facts kept because they have other sources: {deletion.kept_derived:,}.")
    if deletion.remaining_messages:
        remaining = format_count(deletion.remaining_messages, "message")
        print_line(
            f"The speaker still has {remaining} with other agents. `graphmem spaces erase-speaker` deletes those."
        )
    if removes_text:
        print_line(VACUUM_NOTICE)


def confirm_delete(description: str, *, skip: bool) -> None:
    """Ask whether to delete `description`, unless `skip` is true, and abort the command if the user declines."""
    if not skip:
        click.confirm(escape_for_terminal(f"Permanently delete {description}?"), abort=True, err=True)


def _format_cell(value: Any) -> str:
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M}"
    if isinstance(value, bool):
        return "yes" if value else ""
    if isinstance(value, float):
        return f"{value:.2f}"
    if isinstance(value, tuple | list):
        return ", ".join(map(_format_cell, value))
    return "" if value is None else str(value)


def _convert_for_json(value: Any) -> Any:
    """Convert a dataclass, mapping, date or datetime to a type that `json.dumps` can serialize."""
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return dict(value)
    return value.isoformat()
