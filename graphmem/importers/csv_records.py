"""Streams records from a CSV table of messages or events."""

import json
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import IO, Any

from graphmem.graph.documents.csv_parser import CsvError, create_csv_reader
from graphmem.importers.keys import detect_record_format
from graphmem.importers.records import MAX_RECORD_CHARS, Record

_DELIMITERS = ",;\t"
_MAX_HEADER_LINE_NUMBER = 9  # title lines may precede the header
_MAX_HEADER_CHARS = 10_000
_JSON_COLUMNS = ("metadata", "tool_calls")


def read_records(stream: IO[str]) -> Iterator[Record]:
    """Yield a record for each row, or nothing if none of the first lines is a header of messages or events."""
    for line_number in range(1, _MAX_HEADER_LINE_NUMBER + 1):
        line = stream.readline(_MAX_HEADER_CHARS)
        for delimiter in _DELIMITERS:
            columns = [column.strip(" \"'\r\n") for column in line.split(delimiter)]
            if len(columns) > 1 and detect_record_format(columns):
                yield from _read_rows(stream, columns, delimiter, line_number)
                return


def _read_rows(stream: IO[str], columns: list[str], delimiter: str, header_line_number: int) -> Iterator[Record]:
    if duplicate_columns := {column for column in columns if column and columns.count(column) > 1}:
        problem = f"the column {min(duplicate_columns)!r} occurs more than once. Rename the duplicates."
        yield Record(f"line {header_line_number}", problem=problem)
        return
    # Empty lines replace those already read, so that `reader.line_num` is the line number in the file.
    lines = chain([""] * header_line_number, iter(partial(stream.readline, MAX_RECORD_CHARS), ""))
    reader = create_csv_reader(lines, delimiter, skip_initial_space=True, strict=True)
    while True:
        location = f"line {reader.line_num + 1}"
        try:
            cells = next(reader, None)
        except CsvError as error:
            yield Record(location, problem=f"not valid CSV ({error}), up to line {reader.line_num}. Check its quotes.")
            continue
        if cells is None:
            return
        stripped_cells = [cell.strip() for cell in cells]
        if any(stripped_cells[len(columns) :]):
            yield Record(location, problem=f"has more cells than the header. Put a text with {delimiter!r} in quotes.")
        elif any(stripped_cells) and stripped_cells != columns:  # skips blank rows and repeated headers
            named_cells = zip(columns, cells, strict=False)
            yield Record(
                location, {column: _parse_cell(column, cell) for column, cell in named_cells if column and cell}
            )


def _parse_cell(column: str, cell: str) -> Any:
    if column.lower() in _JSON_COLUMNS:
        with suppress(ValueError, RecursionError):
            return json.loads(cell)
    return cell
