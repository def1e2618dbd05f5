"""Spaces and their scopes: listing, locking and creation."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import tzlocal

from graphmem.records import SpaceInfo
from graphmem.store import queries
from graphmem.store.audience import Audience
from graphmem.store.cypher import Transaction
from graphmem.store.declarations import KINDS
from graphmem.store.queries import ScopeProperties, SpaceProperties
from graphmem.validation import parse_timezone

DEFAULT_AGENT = "default"


@dataclass(frozen=True)
class Scope:
    """The items of one space that have the same audience."""

    key: str
    space_key: str
    audience: Audience
    counts: Mapping[str, int]  # active items by kind, without zeros
    session_uid: str | None = None  # set if the scope is dedicated to one session

    @classmethod
    def from_properties(cls, properties: ScopeProperties) -> Self:
        counts = {kind: count for kind in KINDS if (count := getattr(properties, kind))}
        audience = Audience(properties.agents, properties.people)
        return cls(properties.key, properties.space, audience, counts, properties.session)


def sum_item_counts(scopes: Iterable[Scope]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for scope in scopes:
        counts.update(scope.counts)
    return counts


def build_space_info(space: SpaceProperties, scopes: Sequence[Scope]) -> SpaceInfo:
    agents = tuple(sorted({agent for scope in scopes if scope.counts for agent in scope.audience.agents}))
    recipe = json.loads(space.options).get("recipe", {})
    counts = dict(sum_item_counts(scopes))
    return SpaceInfo(space.name, space.timezone, space.owner, recipe, counts, agents, space.retention_days)


def list_spaces(transaction: Transaction) -> list[SpaceInfo]:
    """Return the active spaces, ordered by name."""
    return [
        build_space_info(row.space, list(map(Scope.from_properties, row.scopes)))
        for row in transaction.fetch_all(queries.LIST_SPACES)
    ]


def lock_space(transaction: Transaction, space_name: str) -> int:
    """Acquire the space's write lock, creating it if necessary, and return the space's write count."""
    # A writer that waited on a lock node which an erase then deleted gets no row, and creates a new node.
    write_count = transaction.fetch_optional(queries.LOCK_SPACE, name=space_name)
    return write_count or transaction.fetch_one(queries.LOCK_SPACE, name=space_name)


def lock_existing_space(transaction: Transaction, space_name: str) -> None:
    """Acquire the space's write lock. Do nothing if the space does not exist."""
    transaction.execute(queries.LOCK_EXISTING_SPACE, name=space_name)


def get_write_count(transaction: Transaction, space_name: str) -> int | None:
    """Return a number that increases with every write to the space; None if the space does not exist."""
    return transaction.fetch_optional(queries.GET_WRITE_COUNT, name=space_name)


def get_system_timezone() -> str:
    try:
        return parse_timezone(tzlocal.get_localzone_name()).key
    except ValueError, KeyError:  # a zone with no IANA name, as TZ=UTC+3 gives
        return "UTC"
