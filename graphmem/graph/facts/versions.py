"""A stored version of a fact: one operation on one value, with every time at which it was stated."""

import unicodedata
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from graphmem.records import FactOperation, FactWriter
from graphmem.text.normalization import simplify_chinese


@dataclass(frozen=True)
class Version:
    uid: str
    fact_uid: str
    scope: str
    subject_id: str
    subject: str
    predicate_key: str  # shared by the predicate's synonyms
    predicate: str
    value: str
    times: tuple[datetime, ...]  # in UTC, ascending
    seq: int
    tie_order: int  # orders statements of the same time
    recorded_at: datetime
    replaces: bool  # it ends all other values
    operation: FactOperation = "assert"
    writer: FactWriter = "caller"
    origin: str = "manual"
    confidence: float = 1.0
    target_uids: tuple[str, ...] = ()
    disputed: bool = False
    retracted_at: datetime | None = None
    is_forgotten_by_tool: bool = False  # it can be restored as past, even under a newer value
    reverted: bool = False  # retracted, and it no longer ends or corrects anything
    pinned: bool = False
    outlives_messages: bool = False  # it was also stated without a source, or by a document
    sources: tuple[str, ...] = ()
    value_entity_uid: str | None = None
    merged_from: tuple[str, ...] = ()  # the entities that merges moved it from, oldest first
    # In a partly loaded history: it is present for its effect on others, and its own validity is unknown.
    is_context: bool = False

    @property
    def at(self) -> datetime:
        return self.times[0]

    @property
    def retracted(self) -> bool:
        return self.retracted_at is not None

    @property
    def states_value(self) -> bool:
        return self.operation not in ("end", "cancel")

    @property
    def is_effective(self) -> bool:
        """Whether it can end, correct or cancel other versions. A retracted version still does."""
        return not (self.disputed or self.reverted)

    @cached_property
    def value_key(self) -> str:
        return normalize_value(self.value)


def normalize_value(value: str) -> str:
    """Ignore case, spacing and Chinese script. Accents and punctuation count: Munoz is not Muñoz, nor 15 1.5."""
    return " ".join(simplify_chinese(unicodedata.normalize("NFC", value).casefold()).split())
