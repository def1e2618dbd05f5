"""The properties by which a query can filter items: the dates that a text refers to, and scalar metadata."""

import json
from datetime import date

from graphmem.store.cypher import Properties
from graphmem.text.dates import find_periods

_MAX_DATE_INPUT_CHARS = 4000
_MAX_PAIR_CHARS = 1000
_MAX_PAIR_COUNT = 100


def build_filter_properties(text: str, day: date, metadata_json: str | None) -> Properties:
    """`day` is the local date from which relative dates in `text` count."""
    ranges = (period.interpretations[0] for period in find_periods(text[:_MAX_DATE_INPUT_CHARS], day))
    referenced_dates = sorted({f"{start}/{end}" for start, end in ranges})
    return {"referenced_dates": referenced_dates or None, "metadata_pairs": list_metadata_pairs(metadata_json)}


def list_metadata_pairs(metadata_json: str | None) -> list[str] | None:
    """Return the JSON of [key, value] for each top-level scalar, and for each scalar in a top-level list."""
    pairs = (
        json.dumps([key, scalar], ensure_ascii=False)
        for key, value in json.loads(metadata_json or "{}").items()
        for scalar in (value if isinstance(value, list) else [value])
        if not isinstance(scalar, dict | list)
    )
    return [pair for pair in pairs if len(pair) <= _MAX_PAIR_CHARS][:_MAX_PAIR_COUNT] or None
