"""Loads what the workspace's files show: the facts, events and diaries that a transaction can read."""

from collections import defaultdict
from collections.abc import Collection
from datetime import date

from graphmem.graph.events.diaries import load_day_events, load_diaries
from graphmem.graph.events.reader import EventFilter, load_active_events
from graphmem.graph.facts.listing import FactFilter, list_facts
from graphmem.graph.facts.loading import START_OF_TIME
from graphmem.graph.facts.reader import build_fact_record, find_versions
from graphmem.records import Event
from graphmem.store.space_transactions import ReadTransaction
from graphmem.workspace.diary_files import split_into_files
from graphmem.workspace.directory import LOG_DIRECTORY
from graphmem.workspace.fact_lines import FactSnapshot


def load_fact_snapshot(transaction: ReadTransaction, uids: Collection[str]) -> FactSnapshot:
    """Return the current facts, and the versions among `uids` that still exist."""
    current_facts = {fact.id: fact for fact in list_facts(transaction, FactFilter())}
    versions, successor_uids = dict(current_facts), {uid: uid for uid in current_facts}
    other_uids = list(set(uids) - current_facts.keys())
    for uid, (history, interval, version) in find_versions(transaction, other_uids, START_OF_TIME).items():
        versions[uid] = build_fact_record(transaction, interval, version)
        if current_uids := [
            other.head.uid for other in history.list_lineage(interval) if other.head.uid in current_facts
        ]:
            successor_uids[uid] = current_uids[-1]
    return FactSnapshot(current_facts, versions, successor_uids)


def load_events_by_file(transaction: ReadTransaction, day: date | None = None) -> dict[str, list[Event]]:
    events_by_file = defaultdict(list)
    for event in load_day_events(transaction, day) if day else load_active_events(transaction, EventFilter()):
        events_by_file[f"{LOG_DIRECTORY}/{event.at.date()}.md"].append(event)
    return dict(events_by_file)


def load_diary_lines_by_file(transaction: ReadTransaction, day: date | None = None) -> dict[str, list[str]]:
    diaries = load_diaries(transaction, day)
    return {file_name: lines for diary in diaries for file_name, lines in split_into_files(diary).items()}
