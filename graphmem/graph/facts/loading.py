"""Loads histories, whole or in part. The cost of a part does not grow with the length of the history.

A part has the versions that are selected, and for each of them the next version in each Fact node that could end it.
Those are found through the `boundary` index.
"""

import copy
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Self

from graphmem.graph.facts import queries
from graphmem.graph.facts.predicates import PredicateTable
from graphmem.graph.facts.queries import FactNodeRow, VersionRow
from graphmem.graph.facts.validity import History
from graphmem.graph.facts.versions import Version
from graphmem.store.cypher import convert_microseconds
from graphmem.store.ids import compute_digest
from graphmem.store.items import END_OF_TIME
from graphmem.store.space_transactions import ReadTransaction
from graphmem.store.timeline import format_position
from graphmem.text.normalization import normalize_name

type HistoryKey = tuple[str, str]  # a subject's uid, and a predicate key
type HistorySelector = tuple[str, str | None]  # a subject's uid, and any spelling of a predicate, or None for all

START_OF_TIME = datetime(1, 1, 1, tzinfo=UTC)
_END_OF_TIME_US = int(END_OF_TIME.timestamp()) * 1_000_000


def get_predicate_table(transaction: ReadTransaction) -> PredicateTable:
    return PredicateTable(transaction.options.get("predicates", {}))


def format_boundary(version: Version, fact_uid: str, time: datetime, *, of_ends: bool) -> str:
    """Return a key that sorts a Fact node's replacing versions or, with `of_ends`, its ends of one value."""
    sequence = compute_digest(fact_uid, version.value_key) if of_ends else fact_uid
    return format_position(sequence, time, version.tie_order)


class VersionLoader:
    """Loads versions from the readable Fact nodes that `selectors` match, including those of synonyms."""

    def __init__(self, transaction: ReadTransaction, selectors: Iterable[HistorySelector]) -> None:
        self._transaction = transaction
        options_by_space = transaction.included_options | {transaction.space_key: transaction.options}
        self._tables = {key: PredicateTable(options.get("predicates", {})) for key, options in options_by_space.items()}
        spellings_by_subject: dict[str, set[str | None]] = defaultdict(set)
        for subject_uid, spelling in selectors:
            spellings_by_subject[subject_uid].add(spelling)
        parameters = [
            {"subject_uid": subject_uid, "space": space_key, "predicate_keys": _list_stored_keys(table, spellings)}
            for subject_uid, spellings in spellings_by_subject.items()
            for space_key, table in self._tables.items()
        ]
        nodes = transaction.fetch_all(queries.FIND_FACT_NODES, selectors=parameters) if parameters else []
        self.fact_nodes = {node.uid: node for node in nodes}

    def restrict_to(self, fact_uids: Iterable[str]) -> Self:
        loader = copy.copy(self)
        loader.fact_nodes = {uid: self.fact_nodes[uid] for uid in fact_uids}
        return loader

    def load_rows(
        self, since: datetime | None, uids: Sequence[str] = (), boundaries: Sequence[str] = ()
    ) -> list[VersionRow]:
        """Select `uids` and the versions with `scope_until >= since`, and probe after each of `boundaries`."""
        if not self.fact_nodes:
            return []
        rows = self._transaction.fetch_all(
            queries.LOAD_VERSIONS,
            whole_fact_uids=list(self.fact_nodes) if since == START_OF_TIME else [],
            fact_uids=list(self.fact_nodes) if since and since != START_OF_TIME else [],
            since=since,
            uids=list(uids),
            probes=[[boundary, boundary.partition("/")[0] + "0"] for boundary in boundaries],
        )
        return [row for row in rows if row.fact_uid in self.fact_nodes]

    def build_version(self, row: VersionRow) -> Version:
        node = self.fact_nodes[row.fact_uid]
        predicate = self._get_table(node)[row.predicate]
        return Version(
            uid=row.uid,
            fact_uid=row.fact_uid,
            scope=node.scope,
            subject_id=node.subject_uid,
            subject=node.subject,
            predicate_key=predicate.key,
            predicate=row.predicate,
            value=row.value,
            times=tuple(map(convert_microseconds, sorted(set(row.times_us or [row.at_us])))),
            seq=row.seq,
            tie_order=row.tie_order,
            recorded_at=convert_microseconds(row.recorded_at_us),
            replaces=row.replaces or predicate.single_valued,
            operation=row.operation,
            writer=row.writer,
            origin=row.origin,
            confidence=row.confidence,
            target_uids=row.target_uids,
            disputed=row.disputed,
            retracted_at=None if row.retracted_at_us is None else convert_microseconds(row.retracted_at_us),
            is_forgotten_by_tool=row.is_forgotten_by_tool,
            reverted=row.reverted,
            pinned=row.pinned,
            outlives_messages=row.outlives_messages,
            sources=row.source_ids,
            value_entity_uid=row.value_entity_uid,
            merged_from=node.merged_from,
            is_context=not row.is_selected,
        )

    def load_versions(self, since: datetime, uids: Sequence[str]) -> list[Version]:
        """Return the selected versions, with the others that their validity depends on."""
        rows = self.load_rows(since, uids)
        if since == START_OF_TIME:
            return [self.build_version(row) for row in rows]
        fact_uids_by_key: dict[HistoryKey, list[str]] = defaultdict(list)
        for node in self.fact_nodes.values():
            fact_uids_by_key[node.subject_uid, self._get_table(node)[node.predicate_key].key].append(node.uid)
        versions: dict[str, Version] = {}
        while rows:
            boundaries: list[str] = []
            followed_uids: list[str] = []
            for row in rows:
                if row.uid not in versions or (row.is_selected and versions[row.uid].is_context):
                    version = versions[row.uid] = self.build_version(row)
                    fact_uids = fact_uids_by_key[version.subject_id, version.predicate_key]
                    is_known_open = fact_uids == [row.fact_uid] and row.scope_until_us == _END_OF_TIME_US
                    if row.is_selected and not is_known_open:
                        boundaries += _list_probes(version, fact_uids)
            for history in group_into_histories(versions.values()).values():
                followed_uids += _list_followed_uids(history)
            rows = self.load_rows(None, followed_uids, boundaries) if followed_uids or boundaries else []
        return list(versions.values())

    def _get_table(self, node: FactNodeRow) -> PredicateTable:
        return self._tables[self._transaction.get_scope_space_key(node.scope)]


def load_histories(
    transaction: ReadTransaction,
    selectors: Iterable[HistorySelector],
    since: datetime = START_OF_TIME,
    uids: Sequence[str] = (),
) -> dict[HistoryKey, History]:
    """Return histories that have the intervals that are open at or after `since`, and those of the versions `uids`."""
    return group_into_histories(VersionLoader(transaction, selectors).load_versions(since, uids))


def group_into_histories(versions: Iterable[Version]) -> dict[HistoryKey, History]:
    versions_by_key: dict[HistoryKey, list[Version]] = defaultdict(list)
    for version in versions:
        versions_by_key[version.subject_id, version.predicate_key].append(version)
    return {key: History(history_versions) for key, history_versions in versions_by_key.items()}


def _list_stored_keys(table: PredicateTable, spellings: set[str | None]) -> list[str] | None:
    """Return every key that a Fact node of one of the predicates may have been stored under; None for all."""
    if None in spellings:
        return None
    predicates = [table[spelling] for spelling in spellings if spelling]
    return [key for predicate in predicates for key in (predicate.key, *map(normalize_name, predicate.spellings))]


def _list_probes(version: Version, fact_uids: Sequence[str]) -> list[str]:
    return [
        format_boundary(version, fact_uid, time, of_ends=of_ends)
        for fact_uid in (fact_uids if version.states_value else ())
        for time in {version.at, version.times[-1]}
        for of_ends in (False, True)
    ]


def _list_followed_uids(history: History) -> list[str]:
    """Return the context versions that must be selected too: they target or continue a selected one."""
    selected_uids = {version.uid for version in history.versions if not version.is_context}
    intervals_by_value = defaultdict(list)
    for interval in history.intervals:
        intervals_by_value[interval.head.value_key].append(interval)

    def continues_interval(version: Version) -> bool:
        return version.states_value and any(
            interval.start <= version.times[-1] and version.at <= (interval.end or END_OF_TIME)
            for interval in intervals_by_value[version.value_key]
        )

    return [
        version.uid
        for version in history.versions
        if version.is_context and (continues_interval(version) or not selected_uids.isdisjoint(version.target_uids))
    ]
