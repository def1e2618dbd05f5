"""Renders a context's text.

Every line is a heading or starts with a prefix that this module adds, so stored text cannot imitate the structure.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import regex

_SECTION_TITLES = {  # by kind, in the order of the sections
    "fact": "Facts",
    "document": "Document summaries",
    "chunk": "Documents",
    "event": "Events",
    "message": "Messages",
    "log": "Tool and system messages",
}
_SECTION_INDEXES = {kind: index for index, kind in enumerate(_SECTION_TITLES)}
_PLAIN_LABEL = regex.compile(r"[\p{L}\p{N}][^:：\p{C}]*")  # any other label is quoted


class ChunkSpan(NamedTuple):
    document_uid: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Entry:
    kind: str
    group: str  # its subheading: a date, or a document's title and headings
    sort_key: tuple[object, ...]  # within its section
    label: str | None
    text: str
    table_header: str | None = None
    span: ChunkSpan | None = None  # None for an excerpt


def get_sort_key(entry: Entry) -> tuple[object, ...]:
    return _SECTION_INDEXES[entry.kind], *entry.sort_key


def render_section_heading(kind: str) -> str:
    return f"# {_SECTION_TITLES[kind]}\n"


def render_group_heading(group: str) -> str:
    return f"## {group}\n" if group else ""


def render_entry(entry: Entry) -> str:
    if entry.label is None:
        prefix = "- "
    elif _PLAIN_LABEL.fullmatch(entry.label):
        prefix = f"{entry.label}: "
    else:
        prefix = f"{json.dumps(entry.label, ensure_ascii=False)}: "
    text = f"{entry.table_header or ''}\n{entry.text}".strip()
    return prefix + "\n> ".join(line for line in text.splitlines() if line.strip()) + "\n"


def render_context(entries: Sequence[Entry]) -> str:
    """Return the text of `entries`, which must be sorted by `get_sort_key`."""
    parts = []
    kind = group = None
    for entry in _merge_adjacent_chunks(entries):
        if entry.kind != kind:
            parts.append(render_section_heading(entry.kind))
        if (entry.kind, entry.group) != (kind, group):
            parts.append(render_group_heading(entry.group))
        parts.append(render_entry(entry))
        kind, group = entry.kind, entry.group
    return "".join(parts).removesuffix("\n")


def _merge_adjacent_chunks(entries: Sequence[Entry]) -> list[Entry]:
    merged: list[Entry] = []
    for entry in entries:
        if merged and entry.span and _is_continuation(merged[-1], entry):
            merged[-1] = replace(merged[-1], text=merged[-1].text + entry.text, span=entry.span)
        else:
            merged.append(entry)
    return merged


def _is_continuation(previous: Entry, entry: Entry) -> bool:
    """Return whether `entry` directly follows `previous` in one document, under the same heading and table header."""
    return (
        previous.span is not None
        and entry.span is not None
        and (previous.span.document_uid, previous.span.end) == (entry.span.document_uid, entry.span.start)
        and (previous.group, previous.table_header) == (entry.group, entry.table_header)
    )
