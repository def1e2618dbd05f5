"""Keeps PREVIOUS chains in order of (at, seq), whatever the order of arrival."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from itertools import pairwise

from graphmem.store import queries
from graphmem.store.space_transactions import ReadTransaction, WriteTransaction

type _Neighbors = tuple[str | None, str | None]  # the previous uid and the next uid


def format_position(timeline: str, at: datetime, seq: int) -> str:
    """Return a key that sorts as (timeline, at, seq), so that one index seek finds a neighbor."""
    return f"{timeline}/{at.astimezone(UTC).isoformat(timespec='microseconds')[:26]}/{seq:019}"


def list_timeline_page(transaction: ReadTransaction, timeline: str, limit: int, offset: int) -> list[str]:
    """Return item uids, oldest first."""
    return transaction.fetch_one(queries.LIST_TIMELINE_PAGE, timeline=timeline, limit=limit, offset=offset)


def list_timeline_after(transaction: ReadTransaction, timeline: str, position: str | None, limit: int) -> list[str]:
    """Return the uids of the items after `position`, or of all items if it is None, newest first."""
    return transaction.fetch_one(queries.LIST_TIMELINE_AFTER, timeline=timeline, position=position, limit=limit)


def insert_into_timelines(transaction: WriteTransaction, positions_by_uid: Mapping[str, str]) -> None:
    if not positions_by_uid:
        return
    neighbors = _find_neighbors(transaction, positions_by_uid.values())
    uids_by_gap: dict[tuple[str, _Neighbors], list[str]] = defaultdict(list)
    for uid, position in sorted(positions_by_uid.items(), key=lambda pair: pair[1]):
        uids_by_gap[_get_timeline(position), neighbors[position]].append(uid)
    edges = [
        [later_uid, earlier_uid]
        for (_, (previous_uid, next_uid)), uids in uids_by_gap.items()
        for earlier_uid, later_uid in pairwise([previous_uid, *uids, next_uid])
        if earlier_uid and later_uid
    ]
    transaction.execute(queries.INSERT_INTO_TIMELINES, positions=list(positions_by_uid.items()), edges=edges)


def reinsert_into_timelines(transaction: WriteTransaction, uids: Sequence[str]) -> None:
    """Insert items that were removed from their timelines, at the positions that their stored times give."""
    rows = transaction.fetch_all(queries.LOAD_TIMELINE_KEYS, uids=list(uids))
    insert_into_timelines(
        transaction, {row.uid: format_position(row.timeline, row.at.to_native(), row.seq) for row in rows}
    )


def remove_from_timelines(transaction: WriteTransaction, uids: Sequence[str]) -> None:
    """Remove the items from their timelines, and link the neighbors of each gap."""
    removed_positions = transaction.fetch_one(queries.REMOVE_FROM_TIMELINES, uids=list(uids))
    gaps = set(_find_neighbors(transaction, removed_positions).values())
    edges = [[next_uid, previous_uid] for previous_uid, next_uid in gaps if previous_uid and next_uid]
    transaction.execute(queries.INSERT_INTO_TIMELINES, positions=[], edges=edges)


def _find_neighbors(transaction: WriteTransaction, positions: Iterable[str]) -> dict[str, _Neighbors]:
    lookups = [[position, _get_timeline(position)] for position in positions]
    rows = transaction.fetch_all(queries.FIND_TIMELINE_NEIGHBORS, lookups=lookups)
    return {row.position: (row.previous_uid, row.next_uid) for row in rows}


def _get_timeline(position: str) -> str:
    return position.partition("/")[0]
