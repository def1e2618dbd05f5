"""Reads facts by id. A fact's state is computed from all the versions that the reader can see."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from graphmem.errors import NotFoundError
from graphmem.graph.facts import queries
from graphmem.graph.facts.loading import START_OF_TIME, load_histories
from graphmem.graph.facts.validity import History, Interval
from graphmem.graph.facts.versions import Version
from graphmem.records import Fact
from graphmem.store.cypher import convert_stored_time
from graphmem.store.space_transactions import ReadTransaction


class LocatedVersion(NamedTuple):
    history: History
    interval: Interval  # the latest, if the version has several
    version: Version


def find_versions(
    transaction: ReadTransaction, uids: Sequence[str], since: datetime | None = None
) -> dict[str, LocatedVersion]:
    """Return each readable version among `uids` that states a value, by uid.

    The histories also have the intervals that are open at or after `since`, by default the earliest of the versions.
    """
    rows = transaction.fetch_all(queries.GET_HISTORY_KEYS, uids=list(uids)) if uids else []
    if not rows:
        return {}
    selectors = [(row.subject_uid, row.predicate) for row in rows]
    histories = load_histories(
        transaction, selectors, since or min(convert_stored_time(row.earliest) for row in rows), uids
    )
    uid_set = set(uids)
    return {
        uid: LocatedVersion(history, interval, version)
        for history in histories.values()
        for interval in history.intervals
        for uid, version in interval.members.items()
        if uid in uid_set
    }


def get_versions(transaction: ReadTransaction, uids: Sequence[str]) -> list[LocatedVersion]:
    """Return the versions with their whole histories. Raise if one is missing."""
    versions = find_versions(transaction, uids, START_OF_TIME)
    if missing_uid := next((uid for uid in uids if uid not in versions), None):
        raise NotFoundError(f"The agent {transaction.agent!r} has no fact {missing_uid!r}. `facts list` shows the ids.")
    return [versions[uid] for uid in uids]


def get_version(transaction: ReadTransaction, uid: str) -> LocatedVersion:
    return get_versions(transaction, [uid])[0]


def load_facts(transaction: ReadTransaction, uids: Sequence[str]) -> list[Fact]:
    """Return the facts in the order of `uids`, without those that do not exist or are not readable."""
    versions = find_versions(transaction, uids)
    return [
        build_fact_record(transaction, versions[uid].interval, versions[uid].version) for uid in uids if uid in versions
    ]


def build_fact_record(transaction: ReadTransaction, interval: Interval, version: Version | None = None) -> Fact:
    """Describe `interval` under the id of `version`, by default its head."""
    version, timezone = version or interval.head, transaction.timezone
    return Fact(
        id=version.uid,
        subject=version.subject,
        predicate=version.predicate,
        value=version.value,
        state=interval.get_state(datetime.now(UTC)),
        at=interval.start.astimezone(timezone),
        until=interval.end.astimezone(timezone) if interval.end else None,
        recorded_at=version.recorded_at.astimezone(timezone),
        pinned=interval.pinned,
        origin=version.origin,
        sources=tuple(dict.fromkeys(source for member in interval.members.values() for source in member.sources)),
        subject_id=version.subject_id,
        value_id=version.value_entity_uid,
        agents=transaction.get_scope_agents(version.scope),
        operation=version.operation,
        writer=version.writer,
        confidence=version.confidence,
    )
