"""Computes stable ids for records that have none."""

import sqlite3

from graphmem.store.ids import compute_digest

_CREATE_TABLE = "CREATE TABLE occurrences (digest TEXT PRIMARY KEY, count INTEGER) WITHOUT ROWID"
_INCREMENT_COUNT = "INSERT INTO occurrences VALUES (?, 1) ON CONFLICT DO UPDATE SET count = count + 1 RETURNING count"


class OccurrenceCounter:
    """Distinguishes equal records by numbering them. The counts spill to disk, so that memory use is bounded."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("")  # the empty name opens a temporary database
        self._database.execute(_CREATE_TABLE)

    def assign_id(self, *content: object) -> str:
        """Return the id of the next occurrence of `content`. Ids are stored, so their inputs are part of the format."""
        content_digest = compute_digest(*content)
        [occurrence_number] = self._database.execute(_INCREMENT_COUNT, [content_digest]).fetchone()
        return compute_digest(content_digest, occurrence_number)

    def close(self) -> None:
        self._database.close()
