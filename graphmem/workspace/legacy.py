"""Upgrades the sync state of release 0.1, and computes the digests that it contains. Does no I/O.

That state described only the last sync of one directory, as this JSON object:

    facts    {"revision": int, "lines": {version uid: [statement digest, predicate digest, revision that added it]}}
    logs     {file name: {event uid: [heading digest, text digest]}}
    diaries  {file name: [line digest]}
    notes    {file name: [document uid, document revision]}
"""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from graphmem.store.ids import compute_digest
from graphmem.text.markdown import unescape_inline
from graphmem.workspace.directory import FACTS_FILE
from graphmem.workspace.history import FileHistory, WrittenItem

_LINE_DIGEST_CHARS = 12


def upgrade_file_histories(state: Mapping[str, Any]) -> dict[str, FileHistory]:
    histories = {}
    if facts := state.get("facts"):
        items = {uid: WrittenItem([text], added=revision) for uid, (text, _, revision) in facts["lines"].items()}
        histories[FACTS_FILE] = FileHistory(list(range(facts["revision"] + 1)), items)
    for file_name, entries in state.get("logs", {}).items():
        items = {uid: WrittenItem([text], added=0) for uid, (_, text) in entries.items()}
        # These logs have no revision marker.
        histories[file_name] = FileHistory([None], items, {heading for heading, _ in entries.values()})
    for file_name, line_digests in state.get("diaries", {}).items():
        histories[file_name] = FileHistory(generated=set(line_digests), content_digest=compute_digest(line_digests))
    return histories


def compute_statement_digest(source: str) -> str:
    """`source` is the Markdown of `predicate: value`."""
    return compute_digest([unescape_inline(" ".join(part.split())) for part in re.split("[:：]", source, maxsplit=1)])


def compute_body_digest(lines: Iterable[str]) -> str:
    return compute_digest(unescape_inline(" ".join(" ".join(lines).split())))


def compute_heading_digest(source: str, uid: str) -> str:
    return compute_digest(f"## {source} <!-- event:{uid} -->")


def compute_line_digest(line: str) -> str:
    return compute_digest(" ".join(line.split()))[:_LINE_DIGEST_CHARS]
