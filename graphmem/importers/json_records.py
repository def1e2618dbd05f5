"""Streams records from JSON or JSON Lines."""

import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import IO

from graphmem.errors import InputError
from graphmem.importers.records import MAX_RECORD_CHARS, Record

_BLOCK_CHARS = 1_000_000
_MAX_LEADING_LINES = 1_000_000
# A syntax error this close to the end of the buffer may be a valid token that continues in the next block.
_MAX_PARTIAL_TOKEN_CHARS = 10
_ITEM_SEPARATOR = re.compile(r"[\s,]*")
_PARSER_LIMIT_PROBLEM = "nested too deeply, or contains a number that is too long to parse."
_TOO_LONG_PROBLEM = f"one record is longer than the limit of {MAX_RECORD_CHARS:,} characters. Split it."
_DECODER = json.JSONDecoder(strict=False)


def read_records(stream: IO[str]) -> Iterator[Record]:
    """Yield each line of JSON Lines, each item of a top-level list, or the single top-level value."""
    leading_lines = _read_leading_lines(stream)
    non_blank_lines = [line.strip() for line in leading_lines if line.strip()]
    is_json_lines = _is_json_lines(non_blank_lines)
    if non_blank_lines and non_blank_lines[0].startswith("[") and not is_json_lines:
        yield from _read_list_items("".join(leading_lines), stream)
        return

    if leading_lines and len(leading_lines[-1]) == _BLOCK_CHARS and not leading_lines[-1].endswith("\n"):
        leading_lines[-1] += stream.readline(MAX_RECORD_CHARS)  # the rest of a line that is longer than a block
        is_json_lines = is_json_lines or not _parse_record("".join(leading_lines)).problem
    if is_json_lines:
        remaining_lines = iter(partial(stream.readline, MAX_RECORD_CHARS + 1), "")
        for line_number, line in enumerate(chain(leading_lines, remaining_lines), 1):
            if line.strip():
                yield _parse_record(line, line_number)
    elif non_blank_lines:
        record = _parse_record("".join(leading_lines) + stream.read(MAX_RECORD_CHARS + 1))
        yield record if record.problem else record._replace(location="")


def _read_leading_lines(stream: IO[str]) -> list[str]:
    """Read through the second non-blank line, or through the first `_BLOCK_CHARS` characters of a longer line."""
    lines: list[str] = []
    non_blank_count = 0
    while non_blank_count < 2 and (line := stream.readline(_BLOCK_CHARS)):
        lines.append(line)
        if line.strip():
            non_blank_count += 1
        if len(line) == _BLOCK_CHARS:
            break
        if len(lines) > _MAX_LEADING_LINES:
            raise InputError(f"line 1: the file begins with {_MAX_LEADING_LINES:,} blank lines. Remove them.")
    return lines


def _is_json_lines(non_blank_lines: list[str]) -> bool:
    """Return whether the first line is a complete value or, if that line is invalid, the second is an object."""
    if len(non_blank_lines) < 2:
        return False
    first_line, second_line = non_blank_lines
    if not _parse_record(first_line).problem:
        return True
    return not first_line.startswith("[") and isinstance(_parse_record(second_line).value, dict)


def _read_list_items(buffer: str, stream: IO[str]) -> Iterator[Record]:
    """Yield the items of the list that starts in `buffer` and continues in `stream`.

    ijson is unsuitable: it reports no line numbers, and it fails on the lone surrogates that real exports contain.
    """
    offset = buffer.index("[") + 1
    line_number, line_number_offset = 1, 0  # `line_number` is the line of `buffer[line_number_offset]`
    item_number = 1
    is_at_eof = False
    while True:
        offset = _ITEM_SEPARATOR.match(buffer, offset).end()  # type: ignore[union-attr]
        line_number += buffer.count("\n", line_number_offset, offset)
        line_number_offset = offset
        if buffer.startswith("]", offset):
            if (buffer[offset + 1 :] + stream.read(_BLOCK_CHARS)).strip():
                problem = "more text follows the end of the list. Move it to a separate file."
                yield Record(f"line {line_number}", problem=problem)
            return
        try:
            value, end = _DECODER.raw_decode(buffer, offset)
            # A value near the end of the buffer may be a number that continues in the next block.
            if end <= len(buffer) - _MAX_PARTIAL_TOKEN_CHARS or is_at_eof:
                yield Record(f"item {item_number}", value)
                offset = end
                item_number += 1
                continue
        except json.JSONDecodeError as error:
            may_continue = error.msg.startswith("Unterminated") or error.pos > len(buffer) - _MAX_PARTIAL_TOKEN_CHARS
            if is_at_eof or not may_continue:
                line_number += buffer.count("\n", offset, error.pos)
                yield Record(f"line {line_number}", problem=f"not valid JSON ({error.msg}), so the rest was not read.")
                return
        except RecursionError, ValueError:
            yield Record(f"item {item_number}", problem=f"{_PARSER_LIMIT_PROBLEM} The rest was not read.")
            return

        partial_item = buffer[offset:]
        if len(partial_item) > MAX_RECORD_CHARS:
            raise InputError(f"line {line_number}: {_TOO_LONG_PROBLEM}")
        # Doubling the buffer keeps the total parsing time of a long item linear.
        block = stream.read(max(_BLOCK_CHARS, len(partial_item)))
        buffer, is_at_eof = partial_item + block, not block
        offset = line_number_offset = 0


def _parse_record(text: str, first_line_number: int = 1) -> Record:
    location = f"line {first_line_number}"
    if len(text) > MAX_RECORD_CHARS:
        raise InputError(f"{location}: {_TOO_LONG_PROBLEM}")
    try:
        return Record(location, json.loads(text, strict=False))
    except json.JSONDecodeError as error:
        # An error in trailing whitespace is reported on the last non-blank line.
        line_number = first_line_number + min(error.lineno - 1, text.rstrip().count("\n"))
        return Record(f"line {line_number}", problem=f"not valid JSON ({error.msg}, column {error.colno}).")
    except RecursionError, ValueError:
        return Record(location, problem=_PARSER_LIMIT_PROBLEM)
