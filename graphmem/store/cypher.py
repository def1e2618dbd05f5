"""Typed access to the query files in cypher/.

Each package declares its files in a `queries` module: a `Statement` for a file that is run for its writes, and a
`Query` for one whose rows are read. Every row is validated against the declared type.
"""

import functools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any, Protocol, Self

import msgspec
import neo4j.time
import neo4j.vector
import numpy as np

from graphmem.errors import GraphmemError
from graphmem.resources import CYPHER_DIRECTORY
from graphmem.validation import MAX_COUNT

if TYPE_CHECKING:
    from typing_extensions import TypeForm

type Properties = dict[str, Any]
StoredTime = neo4j.time.DateTime
PackedVector = neo4j.vector.Vector

NO_LIMIT = MAX_COUNT  # for a LIMIT parameter, which cannot be null

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_FINAL_RETURN = re.compile(r"^RETURN\b(?!.*^RETURN\b)", re.MULTILINE | re.DOTALL)


class InconsistentReadError(GraphmemError):
    """A read found a node half deleted, or missing after an earlier query of the same transaction returned it.

    Neo4j has no snapshot isolation, so this happens when a read that holds no lock overlaps a write.
    """

    def __str__(self) -> str:
        return f"The store returned inconsistent data: {self.args[0]}. Run `graphmem doctor --check`."


class Row(msgspec.Struct, array_like=True):
    """Base class of a result row. Its fields are the query's columns, with the same names and order."""


class Map(msgspec.Struct):
    """Base class of a Cypher map inside a result. Keys without a field are ignored."""


@dataclass(frozen=True)
class Statement:
    """The file `cypher/<name>.cypher`."""

    name: str
    placeholders: tuple[tuple[str, str], ...] = field(default=(), kw_only=True)
    # False only for a file that must also run on a server that predates the `CYPHER 25` prefix.
    pin_language_version: bool = field(default=True, kw_only=True)

    def fill(self, **placeholders: str) -> Self:
        """Return a copy that replaces each `<placeholder>`, for labels and index names, which cannot be parameters.

        The values must be graphmem's own constants, never user input.
        """
        return replace(self, placeholders=(*self.placeholders, *placeholders.items()))

    def load_text(self) -> str:
        text = (CYPHER_DIRECTORY / f"{self.name}.cypher").read_text(encoding="utf-8")
        for placeholder, value in self.placeholders:
            text = text.replace(f"<{placeholder}>", value)
        # An external server may default to Cypher 5.
        return f"CYPHER 25\n{text}" if self.pin_language_version else text


@dataclass(frozen=True)
class Query[T](Statement):
    """A statement that returns rows of `result_type`: a `Row` subclass, or any other type for a single column.

    With `collect`, the server sends all rows as one list, which halves the time for many small rows.
    """

    result_type: TypeForm[T]
    collect: bool = field(default=False, kw_only=True)

    @functools.cached_property
    def columns(self) -> tuple[str, ...] | None:
        """The field names of a `Row` type; None for a single column."""
        result_type: object = self.result_type
        return result_type.__struct_fields__ if isinstance(result_type, type) and issubclass(result_type, Row) else None

    def load_text(self) -> str:
        text = super().load_text()
        if not self.collect:
            return text
        return f"{_FINAL_RETURN.sub('WITH', text)}RETURN collect([{', '.join(self.columns or ())}])"

    def convert_rows(self, rows: Sequence[Sequence[Any]]) -> list[T]:
        values = rows if self.columns else [row[0] for row in rows]
        try:
            converted: list[T] = msgspec.convert(values, list[self.result_type])  # type: ignore[name-defined]
        except msgspec.ValidationError as error:
            raise InconsistentReadError(f"in {self.name}, {error}") from error
        return converted


class Cursor(Protocol):
    """Runs Cypher text in one open transaction."""

    def fetch(self, text: str, parameters: Properties) -> list[Sequence[Any]]: ...

    def stream(self, text: str, parameters: Properties) -> Iterator[Sequence[Any]]: ...


class Transaction:
    """Runs declared statements. Keyword arguments are the statement's `$parameters`."""

    def __init__(self, cursor: Cursor) -> None:
        self.cursor = cursor

    def execute(self, statement: Statement, /, **parameters: Any) -> None:
        self.cursor.fetch(*self._bind(statement, parameters))

    def fetch_all[T](self, query: Query[T], /, **parameters: Any) -> list[T]:
        rows = self.cursor.fetch(*self._bind(query, parameters))
        return query.convert_rows(rows[0][0] if query.collect else rows)

    def fetch_optional[T](self, query: Query[T], /, **parameters: Any) -> T | None:
        """Return the first row, or None if there is none."""
        return next(iter(self.fetch_all(query, **parameters)), None)

    def fetch_one[T](self, query: Query[T], /, **parameters: Any) -> T:
        """Return the first row of a query that must have one."""
        if rows := self.fetch_all(query, **parameters):
            return rows[0]
        raise InconsistentReadError(f"{query.name} returned no row")

    def stream[T](self, query: Query[T], /, **parameters: Any) -> Iterator[T]:
        """Yield the rows. In a streaming transaction, they are fetched from the server in pages."""
        for row in self.cursor.stream(*self._bind(query, parameters)):
            yield from query.convert_rows([row])

    def _bind(self, statement: Statement, parameters: Properties) -> tuple[str, Properties]:
        return load_query(statement), parameters


@functools.cache
def load_query(statement: Statement, vector_slot: str | None = None) -> str:
    """Return the statement's text. `vector_slot` fills a `<slot>` placeholder that the statement leaves open."""
    return (statement.fill(slot=vector_slot) if vector_slot else statement).load_text()


def require[T](value: T | None, description: str) -> T:
    """Return `value`, which an earlier query of the same transaction showed to exist."""
    if value is None:
        raise InconsistentReadError(f"{description} is missing")
    return value


def convert_stored_time(stored_time: StoredTime) -> datetime:
    """Return a time that can be passed back. Neo4j orders equal instants by zone, so each must have the same one."""
    return stored_time.to_native().astimezone(UTC)


def convert_microseconds(unix_microseconds: int) -> datetime:
    return _EPOCH + timedelta(microseconds=unix_microseconds)


def pack_vector(vector: np.ndarray[Any, Any] | None) -> PackedVector | None:
    """Return `vector` as a parameter that is sent as raw bytes, not as a list of doubles."""
    return None if vector is None else PackedVector(vector)
