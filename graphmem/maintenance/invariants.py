"""Verifies the invariants that every write must preserve. Results identify nodes by uid, and never quote their text."""

from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial

from graphmem.graph.facts.projection import find_misprojected_versions
from graphmem.maintenance import queries
from graphmem.maintenance.queries import ViolationRow
from graphmem.records import Check
from graphmem.store.cypher import Transaction
from graphmem.store.declarations import KINDS
from graphmem.store.schema import find_missing_indexes
from graphmem.store.space_transactions import ReadTransaction
from graphmem.store.spaces import DEFAULT_AGENT, list_spaces, lock_existing_space
from graphmem.transactions.engine import Engine

_TIMEOUT_SECONDS = 3600
_MAX_REPORTED_FAILURES = 5  # for each check
_ORPHANS_CHECK = "no orphans"
_FACTS_CHECK = "current fact versions"
_CROSS_SPACE_CHECK = "no edge between spaces"
_INDEXES_CHECK = "indexes"
_QUERIES_BY_CHECK = {
    "timelines in order": queries.COUNT_MISORDERED_ITEMS,
    "chunks in order": queries.COUNT_MISORDERED_CHUNKS,
    _ORPHANS_CHECK: queries.COUNT_ORPHANS,
    "indexed or queued": queries.COUNT_UNINDEXED_ITEMS,
    "redactions": queries.COUNT_INCONSISTENT_REDACTIONS,
    "counts": queries.COUNT_INCORRECT_SCOPE_COUNTS,
}


def check_invariants(engine: Engine) -> list[Check]:
    failures: dict[str, list[str]] = {
        name: [] for name in [*_QUERIES_BY_CHECK, _FACTS_CHECK, _CROSS_SPACE_CHECK, _INDEXES_CHECK]
    }

    def record_violations(check_name: str, location: str, violations: ViolationRow) -> None:
        if violations.count:
            failures[check_name].append(f"{violations.count:,} wrong in {location}, such as {violations.example}")

    nodes_without_space = engine.run_transaction(
        lambda transaction: transaction.fetch_one(queries.COUNT_NODES_WITHOUT_SPACE), _TIMEOUT_SECONDS
    )
    record_violations(_ORPHANS_CHECK, "no space", nodes_without_space)
    for space in engine.run_transaction(list_spaces):
        results = engine.run_transaction(partial(_check_space, space.name), _TIMEOUT_SECONDS, write=True)
        for check_name, violations in results:
            record_violations(check_name, f"the space {space.name!r}", violations)
    for index_name in engine.run_transaction(find_missing_indexes):
        failures[_INDEXES_CHECK].append(f"{index_name} is missing or has failed; run `graphmem reindex`")
    return [
        Check(name, not details, "; ".join(details[:_MAX_REPORTED_FAILURES]) or "holds")
        for name, details in failures.items()
    ]


def _check_space(space_name: str, transaction: Transaction) -> list[tuple[str, ViolationRow]]:
    lock_existing_space(transaction, space_name)  # so that no partly applied write is read
    space_transaction = ReadTransaction(transaction, space_name, DEFAULT_AGENT)
    return list(_count_violations(space_transaction)) if space_transaction.space_exists else []


def _count_violations(transaction: ReadTransaction) -> Iterator[tuple[str, ViolationRow]]:
    for check_name, query in _QUERIES_BY_CHECK.items():
        yield check_name, transaction.fetch_one(query, scopes=transaction.all_scope_keys, kinds=KINDS)
    for label in ("Item", "Fact", "Document", "Session", "Diary"):
        yield _CROSS_SPACE_CHECK, transaction.fetch_one(queries.COUNT_CROSS_SPACE_EDGES.fill(label=label))
    version_uids = find_misprojected_versions(transaction, datetime.now(UTC))
    yield _FACTS_CHECK, ViolationRow(len(version_uids), min(version_uids, default=None))
