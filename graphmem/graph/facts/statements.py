"""Plans how new statements enter a history: which are disputed, which only repeat a version, and which are pinned.

No I/O. Each new statement is first a provisional version with one time.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime

from graphmem.graph.facts.guards import list_protected_intervals
from graphmem.graph.facts.validity import History
from graphmem.graph.facts.versions import Version


def apply_guards(history: History, claim: Version) -> Version:
    """Return `claim`, as disputed if it may not override a value in `history`."""
    if protected_intervals := list_protected_intervals(history, claim):
        target_uids = tuple(uid for interval in protected_intervals for uid in interval.members)
        return replace(claim, disputed=True, target_uids=target_uids)
    return claim


def link_targets(history: History, claims: Sequence[Version]) -> list[Version]:
    """Return `claims`, each targeting the value that it ends or the plan that it fulfils. `history` includes them."""
    ended_uids: dict[str, list[str]] = defaultdict(list)
    plan_uids: dict[str, list[str]] = defaultdict(list)
    for interval in history.intervals:
        if interval.closed_by:
            ended_uids[interval.closed_by.uid] += interval.members
        elif interval.head.operation == "plan":
            plan_uids[interval.head.value_key] += interval.members
    linked_claims = []
    for claim in claims:
        if not claim.target_uids and claim.operation == "end":
            claim = replace(claim, target_uids=tuple(ended_uids[claim.uid]))
        elif not claim.target_uids and claim.operation == "assert":
            claim = replace(claim, target_uids=tuple(plan_uids.pop(claim.value_key, ())))
        linked_claims.append(claim)
    return linked_claims


def find_repeated_versions(history: History, claims: Sequence[Version]) -> dict[str, Version]:
    """Map the uid of each of `claims` that adds only a time to the version that it repeats. `history` includes them."""
    claim_uids = {claim.uid for claim in claims}
    scope_histories = {scope: history.filter_by_scope(scope) for scope in {claim.scope for claim in claims}}
    versions_by_time: dict[datetime, list[Version]] = defaultdict(list)
    for version in history.versions:
        for time in version.times:
            versions_by_time[time].append(version)
    value_keys_by_time = {
        time: {
            (version.value_key, version.states_value)
            for version in versions
            if version.replaces or not version.states_value
        }
        for time, versions in versions_by_time.items()
    }

    first_versions: dict[object, Version] = {}
    repeated_versions = {}
    for version in sorted(history.versions, key=lambda version: (version.uid in claim_uids, version.seq)):
        if version.retracted or version.is_context or version.scope not in scope_histories:
            continue
        is_claim = version.uid in claim_uids
        for key in _list_repeat_keys(version, history, scope_histories[version.scope]):
            first_version = first_versions.setdefault(key, version)
            # A repeat takes the tie order of its version, which must not change the outcome of a tie.
            has_tie = version.at not in first_version.times and value_keys_by_time[version.at] - {
                (version.value_key, True)
            }
            has_own_effect = version.operation in ("assert", "correct") and (version.target_uids or has_tie)
            if is_claim and first_version is not version and (version.disputed or not has_own_effect):
                repeated_versions[version.uid] = first_version
    return repeated_versions


def find_inherited_pins(history: History, claim_uids: Collection[str]) -> set[str]:
    """Return those of `claim_uids` that are a caller's and replace a pinned value. `history` includes them."""
    pinned_uids: set[str] = set()
    for interval in history.intervals:
        successor = interval.closed_by
        is_pinned = interval.pinned or not pinned_uids.isdisjoint(interval.members)
        is_replaced_by_caller = successor and successor.writer == "caller" and successor.states_value
        if (
            is_pinned
            and is_replaced_by_caller
            and successor
            and successor.uid in claim_uids
            and not interval.head.retracted
        ):
            pinned_uids.add(successor.uid)
    return pinned_uids


def _list_repeat_keys(version: Version, history: History, scope_history: History) -> list[object]:
    """Return keys that are equal for two versions if one can stand for both, for every reader."""
    identity = (version.fact_uid, version.value_key, version.replaces, version.writer == "caller")
    if version.disputed:
        return [(identity, version.operation, version.target_uids)]
    if version.operation in ("end", "plan"):
        is_open = all(interval.end is None for interval in history.get_intervals(version.uid))
        return [(identity, version.operation, version.at)] if is_open else []
    if version.operation == "cancel":
        return []
    return [
        (identity[:3], history.get_interval_at(version.uid, time), scope_history.get_interval_at(version.uid, time))
        for time in {version.at, version.times[-1]}
    ]
