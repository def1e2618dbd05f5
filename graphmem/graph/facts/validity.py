"""The one definition of when a fact is true. No I/O: every read, write and projection calls it.

It is a function of the statements and their times, so the order in which they were stored does not matter.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from graphmem.graph.facts.versions import Version
from graphmem.records import FactState


@dataclass(eq=False)
class Interval:
    """A period in which one value holds. Versions that state the value during it are one fact to a reader."""

    start: datetime
    end: datetime | None = None
    closed_by: Version | None = None  # the version that replaced, ended, corrected, cancelled or fulfilled it
    members: dict[str, Version] = field(default_factory=dict)  # by uid

    @property
    def head(self) -> Version:
        """The version that represents the interval: a caller's if there is one, and the first that was stored."""
        return min(self.members.values(), key=lambda version: (version.writer != "caller", version.seq))

    @property
    def pinned(self) -> bool:
        return any(version.pinned for version in self.members.values())

    @property
    def was_never_true(self) -> bool:
        return self.end == self.start

    def get_state(self, now: datetime) -> FactState:
        head = self.head
        if head.retracted:
            return "retracted"
        if self.was_never_true or (self.end is not None and self.end <= now):
            return "past"
        if head.disputed:
            return "disputed"
        return "planned" if head.operation == "plan" or self.start > now else "current"


class History:
    """The versions of one subject's predicate that a reader can see."""

    def __init__(self, versions: Iterable[Version]) -> None:
        self.versions = sorted(versions, key=lambda version: (version.at, version.tie_order, version.seq))

    @cached_property
    def intervals(self) -> list[Interval]:
        """The intervals in order of their start."""
        return compute_intervals(self.versions)

    @cached_property
    def _intervals_by_uid(self) -> dict[str, list[Interval]]:
        intervals_by_uid = defaultdict(list)
        for interval in self.intervals:
            for uid in interval.members:
                intervals_by_uid[uid].append(interval)
        return intervals_by_uid

    @cached_property
    def _indexes(self) -> dict[Interval, int]:
        return {interval: index for index, interval in enumerate(self.intervals)}

    @cached_property
    def _predecessors(self) -> dict[Interval | None, list[Interval]]:
        predecessors = defaultdict(list)
        for interval in self.intervals:
            predecessors[self.get_successor(interval)].append(interval)
        return predecessors

    def filter_by_scope(self, scope_key: str) -> History:
        return History(version for version in self.versions if version.scope == scope_key)

    def is_void(self, uid: str) -> bool:
        """Return whether the version is corrected, cancelled, or a fulfilled plan."""
        return uid in self._voiding_versions

    @cached_property
    def _voiding_versions(self) -> dict[str, Version]:
        return _find_voiding_versions(self.versions)

    def get_intervals(self, uid: str) -> list[Interval]:
        """A version has several intervals if another value came between its statements, and none if it is an end."""
        return self._intervals_by_uid.get(uid, [])

    def get_interval_at(self, uid: str, timestamp: datetime) -> Interval:
        """Return the interval of the statement that the version `uid` made at `timestamp`."""
        intervals = self.get_intervals(uid)
        return next((interval for interval in reversed(intervals) if interval.start <= timestamp), intervals[0])

    def list_current(self, timestamp: datetime) -> list[Interval]:
        return [interval for interval in self.intervals if interval.get_state(timestamp) == "current"]

    def get_successor(self, interval: Interval) -> Interval | None:
        """Return the interval that replaced or corrected `interval`."""
        if interval.closed_by is None or interval.end is None or not self.get_intervals(interval.closed_by.uid):
            return None
        return self.get_interval_at(interval.closed_by.uid, interval.end)

    def list_predecessors(self, interval: Interval) -> list[Interval]:
        return self._predecessors.get(interval, [])

    def list_successors(self, interval: Interval) -> list[Interval]:
        successors: dict[Interval, None] = {}
        while (successor := self.get_successor(interval)) and successor not in successors:
            successors[successor], interval = None, successor
        return list(successors)

    def list_lineage(self, interval: Interval) -> list[Interval]:
        """Return the last successor of `interval` with every interval that leads to it, in order."""
        pending = [[interval, *self.list_successors(interval)][-1]]
        lineage = set()
        while pending:
            if (other := pending.pop()) not in lineage:
                lineage.add(other)
                pending += self.list_predecessors(other)
        return sorted(lineage, key=self._indexes.__getitem__)

    def list_disputes(self, interval: Interval) -> list[Version]:
        """Return the claims that a guard kept from replacing or ending `interval`."""
        return [version for version in self._disputes if not interval.members.keys().isdisjoint(version.target_uids)]

    @cached_property
    def ends(self) -> list[Version]:
        return [version for version in self.versions if not version.states_value]

    @cached_property
    def _disputes(self) -> list[Version]:
        return [version for version in self.versions if version.disputed and not version.retracted]


def compute_intervals(versions: list[Version]) -> list[Interval]:
    """Replay the statements in time order. Ties are broken by `tie_order`."""
    voiding_versions = _find_voiding_versions(versions)
    continuations = {
        (uid, version.at): version
        for version in versions
        if version.operation == "assert" and version.is_effective
        for uid in version.target_uids
    }
    intervals: list[Interval] = []
    open_intervals: dict[tuple[str, bool], Interval] = {}  # by value key and whether it is retracted
    statements = [(time, version) for version in versions for time in version.times]
    statements.sort(key=lambda statement: (statement[0], statement[1].tie_order, statement[1].seq))

    for time, version in statements:
        if voiding_version := voiding_versions.get(version.uid):
            if version.states_value and time == version.at and not version.is_context:
                intervals.append(Interval(time, time, voiding_version, {version.uid: version}))
            continue
        if version.disputed or version.operation in ("plan", "cancel"):
            if version.states_value and time == version.times[-1] and not version.is_context:
                intervals.append(Interval(time, members={version.uid: version}))
            continue
        for key in _list_closed_keys(version, open_intervals):
            interval = open_intervals.pop(key)
            continuation = next(filter(None, (continuations.get((uid, time)) for uid in interval.members)), None)
            interval.end, interval.closed_by = time, continuation or version
        if version.states_value and not version.is_context:
            key = (version.value_key, version.retracted)
            if key not in open_intervals:
                open_intervals[key] = Interval(time)
                intervals.append(open_intervals[key])
            open_intervals[key].members[version.uid] = version
    return intervals


def _find_voiding_versions(versions: list[Version]) -> dict[str, Version]:
    """Map the uid of each version that is corrected, cancelled, or a fulfilled plan, to the version that made it so."""
    plan_uids = {version.uid for version in versions if version.operation == "plan"}
    return {
        uid: version
        for version in versions
        if version.is_effective
        for uid in version.target_uids
        if version.operation in ("correct", "cancel") or uid in plan_uids
    }


def _list_closed_keys(version: Version, open_intervals: dict[tuple[str, bool], Interval]) -> list[tuple[str, bool]]:
    if version.operation == "end":
        return [key for key in ((version.value_key, False), (version.value_key, True)) if key in open_intervals]
    if version.replaces and version.is_effective:
        return [key for key in open_intervals if key[0] != version.value_key]
    return []
