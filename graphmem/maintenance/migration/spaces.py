"""Migrates spaces in bounded transactions.

Each transaction holds the space's lock, continues from the progress stored on the Space node, and updates it. So
every key is migrated exactly once, even if a process is killed or two run at once.
"""

import logging
from bisect import bisect_right
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from typing import NamedTuple

from graphmem.maintenance.migration import queries
from graphmem.maintenance.migration.phases import PHASES
from graphmem.maintenance.migration.queries import KeyRow
from graphmem.store.client import DriverClient
from graphmem.store.cypher import Transaction
from graphmem.store.migrations import migrate_store
from graphmem.store.space_transactions import WriteTransaction
from graphmem.store.spaces import DEFAULT_AGENT, lock_existing_space
from graphmem.transactions.queries import DELETE_UNUSED_SCOPES

logger = logging.getLogger("graphmem")

_TARGET_FORMAT = 3
_TIMEOUT_SECONDS = 3600
_MAX_TRANSACTION_KEYS = 1000
_MAX_TRANSACTION_CHARS = 8_000_000
_MAX_LISTED_KEYS = 50_000  # listing scans the whole space, so one listing serves many transactions
# What reading an edge and projecting a version count toward _MAX_TRANSACTION_CHARS.
_EDGE_SIZE = 50
_VERSION_SIZE = 4000


class _Listing(NamedTuple):
    """The next keys of a phase. Another process may have migrated some of them since."""

    phase_index: int
    rows: list[KeyRow]


@dataclass
class _Budget:
    """What one transaction may still migrate. Its last key may exceed it."""

    key_count: int
    char_count: int

    @property
    def is_exhausted(self) -> bool:
        return self.key_count <= 0 or self.char_count <= 0

    def take_keys(self, rows: list[KeyRow]) -> list[str]:
        keys = []
        for row in rows:
            if self.is_exhausted:
                break
            keys.append(row.key)
            self.key_count -= 1
            self.char_count -= row.size
        return keys


def prepare_store(client: DriverClient) -> None:
    """Initialize the database, or migrate it to this release's format."""
    migrate_store(client, _migrate_active_spaces)


def migrate_space(client: DriverClient, space_name: str, restore_id: str | None = None) -> None:
    """Migrate an active space or, with `restore_id`, one that this import is writing. Do nothing for any other."""
    listing: _Listing | None = _Listing(0, [])
    while listing is not None:
        migrate_batch = partial(_migrate_batch, space_name, restore_id, listing)
        listing = client.run_transaction(migrate_batch, _TIMEOUT_SECONDS, write=True)


def _migrate_active_spaces(client: DriverClient) -> None:
    while space_names := client.run_transaction(
        lambda transaction: transaction.fetch_one(queries.LIST_UNMIGRATED_SPACES), _TIMEOUT_SECONDS
    ):
        logger.warning("Migrating %d space(s) to format %d. This is done once.", len(space_names), _TARGET_FORMAT)
        for space_name in space_names:
            migrate_space(client, space_name)


def _migrate_batch(
    space_name: str, restore_id: str | None, listing: _Listing, transaction: Transaction
) -> _Listing | None:
    """Return the listing for the next transaction, or None if there is nothing left to migrate."""
    lock_existing_space(transaction, space_name)
    progress = transaction.fetch_optional(queries.OPEN_SPACE, name=space_name, restore_id=restore_id)
    if progress is None:
        return None
    transaction = WriteTransaction(transaction, space_name, DEFAULT_AGENT).as_administrator()
    phase_index, cursor = progress.phase_index, progress.cursor
    rows = listing.rows if listing.phase_index == phase_index else []
    rows = rows[bisect_right(rows, cursor, key=attrgetter("key")) :]
    budget = _Budget(_MAX_TRANSACTION_KEYS, _MAX_TRANSACTION_CHARS)
    while phase_index < len(PHASES) and not budget.is_exhausted:
        rows = rows or transaction.fetch_all(
            PHASES[phase_index].list_query,
            after=cursor,
            limit=_MAX_LISTED_KEYS,
            edge_size=_EDGE_SIZE,
            version_size=_VERSION_SIZE,
        )
        if keys := budget.take_keys(rows):
            PHASES[phase_index].migrate_page(transaction, keys)
            rows, cursor = rows[len(keys) :], keys[-1]
        else:
            phase_index, cursor = phase_index + 1, ""
    if phase_index < len(PHASES):
        transaction.execute(queries.SAVE_PROGRESS, phase_index=phase_index, cursor=cursor, format=None)
        return _Listing(phase_index, rows)
    transaction.execute(DELETE_UNUSED_SCOPES)
    transaction.execute(queries.SAVE_PROGRESS, phase_index=None, cursor=None, format=_TARGET_FORMAT)
    return None
