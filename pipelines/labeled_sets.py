"""Reads labeled sets and stores them in spaces, for the other scripts. docs/benchmarks.md describes the file format."""

import gzip
import json
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from graphmem import Memory, Space

type History = dict[str, Any]
type MessageDict = dict[str, Any]

_BATCH_SIZE = 200


def get_set_name(set_path: Path) -> str:
    return set_path.name.partition(".")[0]


def normalize_text(text: str) -> str:
    """Return the case-folded letters and digits of `text`. Evidence is compared in this form."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())


def read_histories(set_path: Path) -> list[History]:
    with gzip.open(set_path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def ensure_histories_stored(memory: Memory, set_path: Path) -> Iterator[tuple[History, Space]]:
    """Yield each history of the set with the space that contains it. Store the history unless an earlier run did."""
    complete_space_names = {
        info.name for info in memory.spaces() if info.owner is None and info.recipe.get("automatic")
    }
    for history in read_histories(set_path):
        space = memory.space(f"{get_set_name(set_path)}/{history['id']}")
        if space.name not in complete_space_names:
            _store_history(space, history)
            space.configure(recipe={"automatic": True})  # marks the space as complete
        yield history, space


def _store_history(space: Space, history: History) -> None:
    records = history.get("messages") or history.get("events") or history["documents"]
    space.configure(timezone="Asia/Shanghai" if records[0].get("at", "").endswith("+08:00") else "UTC")
    for offset in range(0, len(records), _BATCH_SIZE):
        batch = records[offset : offset + _BATCH_SIZE]
        idempotency_key = f"batch-{offset}"
        if "messages" in history:
            space.add(batch, key=idempotency_key)
        elif "events" in history:
            space.events.record_many(batch, key=idempotency_key)
        else:
            space.documents.add_many([document | {"format": "text"} for document in batch], key=idempotency_key)
