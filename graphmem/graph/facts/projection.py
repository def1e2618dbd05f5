"""Stores what `validity` computes, in two forms.

Bounds (`at`, `scope_until` and `boundary`) describe a version within its own scope, and let `loading` select part of a
history for any reader. The view (`until`, CURRENT and SUPERSEDES) is for Cypher users. It is what the operator of the
version's agents sees, so no edge joins the versions of different agents.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from graphmem.graph.facts import queries
from graphmem.graph.facts.loading import START_OF_TIME, HistorySelector, VersionLoader, format_boundary
from graphmem.graph.facts.queries import VersionRow
from graphmem.graph.facts.validity import History
from graphmem.graph.facts.versions import Version
from graphmem.store.cypher import convert_microseconds, convert_stored_time
from graphmem.store.ids import generate_uid
from graphmem.store.items import END_OF_TIME
from graphmem.store.space_transactions import ReadTransaction, WriteTransaction


class _Bounds(NamedTuple):
    uid: str
    at: datetime
    scope_until: datetime
    boundary: str | None


class _View(NamedTuple):
    uid: str
    until: datetime
    successor_uid: str | None
    is_current: bool


def update_projection(
    transaction: WriteTransaction, selectors: Iterable[HistorySelector], since: datetime = START_OF_TIME
) -> None:
    """Project the selected histories after a change to their statements at or after `since`."""
    if not (selectors := list(selectors)):
        return
    loader = VersionLoader(transaction.as_administrator(), selectors)
    due_times = [convert_stored_time(node.changes_at) for node in loader.fact_nodes.values() if node.changes_at]
    since = min(since, transaction.now, *due_times)
    rows = loader.load_rows(since)
    if _split_interrupted_versions(transaction, _group_by_scope(loader, rows)):
        rows = loader.load_rows(since)
    if changed_bounds := _list_changed_bounds(loader, rows):
        transaction.execute(queries.UPDATE_BOUNDS, rows=[bounds._asdict() for bounds in changed_bounds])

    stored_views = {row.uid: _get_stored_view(row) for row in rows if row.is_selected}
    changed_views = []
    future_times: dict[str, list[datetime]] = {uid: [] for uid in loader.fact_nodes}
    for version, view in _compute_views(transaction, loader, rows, since, transaction.now):
        if version.uid in stored_views and view != stored_views[version.uid]:
            changed_views.append(view._asdict())
        times = (*version.times, view.until)
        future_times[version.fact_uid] += [time for time in times if transaction.now < time < END_OF_TIME]
    changes = [
        {"uid": uid, "changes_at": min(times, default=None)}
        for uid, times in future_times.items()
        if times or loader.fact_nodes[uid].changes_at
    ]
    if changed_views or changes:
        transaction.execute(queries.UPDATE_VIEWS, rows=changed_views, changes=changes)
    if unused_uids := loader.fact_nodes.keys() - {row.fact_uid for row in rows}:
        transaction.execute(queries.DELETE_EMPTY_FACT_NODES, uids=list(unused_uids))


def list_history_selectors(transaction: ReadTransaction) -> list[HistorySelector]:
    """Return selectors for every fact in the space."""
    return [(subject_uid, None) for subject_uid in transaction.fetch_one(queries.LIST_ALL_SUBJECTS)]


def find_misprojected_versions(transaction: ReadTransaction, now: datetime) -> list[str]:
    """Return the uids of the versions whose projection is incorrect, unless the worker is due to update it."""
    loader = VersionLoader(transaction.as_administrator(), list_history_selectors(transaction))
    rows = loader.load_rows(START_OF_TIME)
    stored_views = {row.uid: _get_stored_view(row) for row in rows}
    nodes = loader.fact_nodes.values()
    due_subject_uids = {node.subject_uid for node in nodes if node.changes_at and node.changes_at <= now}
    return [bounds.uid for bounds in _list_changed_bounds(loader, rows)] + [
        version.uid
        for version, view in _compute_views(transaction, loader, rows, START_OF_TIME, now)
        if view != stored_views[version.uid] and version.subject_id not in due_subject_uids
    ]


def _group_versions(versions: Iterable[Version], get_group: Callable[[str], Hashable]) -> list[History]:
    """`get_group` receives a scope's key."""
    versions_by_key = defaultdict(list)
    for version in versions:
        versions_by_key[version.subject_id, version.predicate_key, get_group(version.scope)].append(version)
    return list(map(History, versions_by_key.values()))


def _group_by_scope(loader: VersionLoader, rows: Iterable[VersionRow]) -> list[History]:
    return _group_versions((loader.build_version(row) for row in rows), lambda scope_key: scope_key)


def _split_interrupted_versions(transaction: WriteTransaction, histories: Iterable[History]) -> bool:
    """Give each interval its own version, after another value arrived between repeats. Return whether any did."""
    splits = [
        (version.uid, following.start)
        for history in histories
        for version in history.versions
        for following in history.get_intervals(version.uid)[1:]
    ]
    for uid, time in splits:  # the id stays with the latest interval
        transaction.execute(queries.SPLIT_VERSION, uid=uid, new_uid=generate_uid(), before=time)
    return bool(splits)


def _list_changed_bounds(loader: VersionLoader, rows: Sequence[VersionRow]) -> list[_Bounds]:
    stored_bounds = {
        _Bounds(row.uid, convert_microseconds(row.at_us), convert_microseconds(row.scope_until_us), row.boundary)
        for row in rows
        if row.scope_until_us is not None
    }
    computed_bounds = (
        _compute_bounds(history, version)
        for history in _group_by_scope(loader, rows)
        for version in history.versions
        if not version.is_context
    )
    return [bounds for bounds in computed_bounds if bounds not in stored_bounds]


def _compute_bounds(history: History, version: Version) -> _Bounds:
    intervals = history.get_intervals(version.uid)
    is_end = version.operation == "end"
    can_replace = version.replaces and version.operation in ("assert", "correct")
    is_boundary = (is_end or can_replace) and version.is_effective and not history.is_void(version.uid)
    boundary = format_boundary(version, version.fact_uid, version.times[-1], of_ends=is_end) if is_boundary else None
    return _Bounds(version.uid, version.at, intervals[-1].end or END_OF_TIME if intervals else version.at, boundary)


def _compute_views(
    transaction: ReadTransaction, loader: VersionLoader, rows: Sequence[VersionRow], since: datetime, now: datetime
) -> Iterator[tuple[Version, _View]]:
    fact_uids_by_agents: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for node in loader.fact_nodes.values():
        fact_uids_by_agents[transaction.get_scope_agents(node.scope)].add(node.uid)
    for fact_uids in fact_uids_by_agents.values():
        if since == START_OF_TIME or len({loader.fact_nodes[uid].scope for uid in fact_uids}) == 1:
            versions = [loader.build_version(row) for row in rows if row.fact_uid in fact_uids]
        else:  # a version may have been ended by one of another scope that `rows` lacks
            versions = loader.restrict_to(fact_uids).load_versions(since, ())
        for history in _group_versions(versions, lambda _: None):
            for version in history.versions:
                if not version.is_context:
                    yield version, _compute_view(history, version, now)


def _compute_view(history: History, version: Version, now: datetime) -> _View:
    if not (intervals := history.get_intervals(version.uid)):
        return _View(version.uid, version.at, None, is_current=False)
    interval = intervals[-1]
    is_current = any(other.get_state(now) == "current" and other.head is version for other in intervals)
    successor_uid = interval.closed_by.uid if interval.closed_by else None
    return _View(version.uid, interval.end or END_OF_TIME, successor_uid, is_current)


def _get_stored_view(row: VersionRow) -> _View:
    return _View(row.uid, convert_microseconds(row.until_us), row.successor_uid, row.is_current)
