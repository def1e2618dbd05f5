"""The unit that the file readers produce."""

from typing import Any, NamedTuple

MAX_RECORD_CHARS = 100_000_000  # of one line, or of one conversation of an export


class Record(NamedTuple):
    """A parsed `value`, or the `problem` that prevented parsing it."""

    location: str  # such as "line 3" or "item 2 message 5"; empty if the record is the whole file
    value: Any = None
    problem: str | None = None

    def format_child_location(self, child_label: str, number: int) -> str:
        return f"{self.location} {child_label} {number}".strip()
