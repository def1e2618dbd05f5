"""Ends, corrects, rejects, retracts, restores, pins, shares and deletes facts.

Each operation applies to the whole interval: to every readable version that states the value during it.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import takewhile

from graphmem.editing import queries
from graphmem.editing.deletion import delete_and_redact_sources, delete_with_cascade
from graphmem.editing.invalidation import create_fact_tombstones
from graphmem.editing.propagation import Cause, redact_sources
from graphmem.editing.redaction import remove_redactions
from graphmem.editing.sharing import move_items
from graphmem.errors import ConflictError
from graphmem.graph.facts.inputs import FactInput
from graphmem.graph.facts.projection import update_projection
from graphmem.graph.facts.reader import LocatedVersion, get_version, get_versions
from graphmem.graph.facts.validity import History, Interval
from graphmem.graph.facts.versions import Version
from graphmem.graph.facts.writer import write_facts
from graphmem.records import Deletion
from graphmem.store.audience import Audience, build_audience
from graphmem.store.item_updates import delete_items, set_item_properties, set_item_states
from graphmem.store.items import END_OF_TIME
from graphmem.store.space_transactions import ReadTransaction, WriteTransaction
from graphmem.transactions.effects import EditResult, Effects
from graphmem.transactions.preparation import EMPTY_BATCH, PreparedBatch


def edit_fact(
    transaction: WriteTransaction,
    prepared: PreparedBatch,
    uid: str,
    value: str,
    at: datetime | None,
    origin: str = "manual",
) -> EditResult[str]:
    """Return the uid of a version whose `value` corrects that of `uid` or, with `at`, replaces it from then."""
    history, interval, version = _require_not_retracted(get_version(transaction, uid))
    if value == version.value:
        return EditResult(uid)
    start_time = transaction.convert_to_utc(at) if at else interval.start
    if start_time < interval.start or (interval.end and start_time >= interval.end):
        raise ConflictError(
            f"The fact {uid!r} was not the value at {start_time.isoformat()}. `facts history` shows which version was."
        )
    members = sorted(interval.members.values(), key=lambda member: member is not version)
    is_correction = start_time == interval.start
    statements = [
        _build_correction(transaction, member, value)
        if is_correction
        else _build_change(transaction, member, value, start_time)
        for member in members
    ]
    if not is_correction or interval.get_state(transaction.now) != "past":
        _delete_replaced_ends(transaction, history, interval)
    if not is_correction:
        _clamp_statements(transaction, interval, start_time)
        statements = [*build_end_inputs(transaction, interval, start_time), *statements]
    effects = create_fact_tombstones(transaction, [version])
    uids = write_facts(transaction, prepared, [replace(statement, origin=origin) for statement in statements])
    new_uid = uids[-len(members)]
    if interval.end and not _is_replaced(interval):
        _continue_end(transaction, interval, members, uids[-len(members) :], value)
    return EditResult(new_uid, effects)


def end_facts(transaction: WriteTransaction, uids: Sequence[str], at: datetime | None) -> Effects:
    """End each fact at `at`, by default now. A fact that has not started, or a plan, is cancelled."""
    end_time = transaction.convert_to_utc(at or transaction.now)
    inputs, versions = [], []
    for history, interval, version in _deduplicate(map(_require_not_retracted, get_versions(transaction, uids))):
        state = interval.get_state(transaction.now)
        if state == "past" and (at is None or interval.end == end_time):
            continue
        if (state in ("current", "past") and end_time < interval.start) or (
            state == "past" and interval.get_state(end_time) == "past"
        ):
            start, end = (
                time and time.astimezone(transaction.timezone).isoformat() for time in (interval.start, interval.end)
            )
            raise ConflictError(
                f"at is {end_time.isoformat()}, but the fact {version.uid!r} was true only from {start} "
                f"{f'until {end}' if end else 'onwards'}."
            )
        _delete_replaced_ends(transaction, history, interval)
        _clamp_statements(transaction, interval, max(end_time, interval.start))
        inputs += build_end_inputs(transaction, interval, end_time)
        versions.append(version)
    write_facts(transaction, EMPTY_BATCH, inputs)
    return create_fact_tombstones(transaction, versions)


def build_end_inputs(transaction: ReadTransaction, interval: Interval, end_time: datetime) -> list[FactInput]:
    """Return a statement that ends or cancels `interval`, for each scope that it is stated in."""
    is_cancelled = end_time < interval.start or interval.head.operation == "plan" or interval.head.disputed
    members_by_fact: dict[str, list[Version]] = defaultdict(list)
    for member in interval.members.values():
        members_by_fact[member.fact_uid].append(member)
    return [
        replace(
            _build_statement(transaction, members[0], members[0].value),
            operation="cancel" if is_cancelled else "end",
            at=interval.start if is_cancelled else end_time,
            target_uids=tuple(member.uid for member in members),
        )
        for members in members_by_fact.values()
    ]


def reject_facts(transaction: WriteTransaction, uids: Sequence[str]) -> EditResult[Deletion]:
    """Delete false positives, so that they are never extracted again. Nothing is redacted."""
    histories = {located.interval: located.history for located in get_versions(transaction, uids)}
    versions = _list_members(histories)
    for interval, history in histories.items():
        later_intervals = takewhile(histories.__contains__, history.list_successors(interval))
        _undo_changes(transaction, history, [interval, *later_intervals])
    effects = create_fact_tombstones(transaction, versions, until=END_OF_TIME)
    result = delete_with_cascade(transaction, [version.uid for version in versions], redact_repetitions=False)
    return EditResult(result.value, effects | result.effects)


def retract_facts(transaction: WriteTransaction, uids: Sequence[str], *, is_forgotten_by_tool: bool = False) -> Effects:
    members = _list_members(located.interval for located in get_versions(transaction, uids))
    versions = [version for version in members if not version.retracted]
    set_item_states(transaction, [version.uid for version in versions], "retracted")
    properties = {"retracted_at": transaction.now, "forgotten_by_tool": is_forgotten_by_tool or None}
    set_item_properties(transaction, {version.uid: properties for version in versions})
    _update_projection(transaction, versions)
    return create_fact_tombstones(transaction, versions) | redact_sources(transaction, _build_causes(versions)).effects


def restore_facts(transaction: WriteTransaction, uids: Sequence[str]) -> Effects:
    located_versions = [located for located in get_versions(transaction, uids) if located.version.retracted]
    versions = _list_members(located.interval for located in located_versions)
    restored_uids = [version.uid for version in versions]
    reverted: list[Version] = []
    for history, interval, version in located_versions:
        successors = history.list_successors(interval)
        remaining = [other for other in successors if not other.head.retracted or other.head.uid in restored_uids]
        if not remaining:  # whatever replaced it has been retracted too, so it is current again
            reverted += _list_members(successors)
            if successors:
                _undo_changes(transaction, history, successors)
        elif not (version.is_forgotten_by_tool or remaining[-1].head.retracted):
            newer = remaining[-1]
            raise ConflictError(
                f"Cannot restore {version.value!r}: the newer value {newer.head.value!r} has been valid since "
                f"{newer.start.astimezone(transaction.timezone):%Y-%m-%d}. Retract that one ({newer.head.uid}) first, "
                "or set the value again."
            )
    set_item_properties(transaction, {version.uid: {"void": True} for version in reverted})
    set_item_properties(
        transaction, {uid: {"void": None, "retracted_at": None, "forgotten_by_tool": None} for uid in restored_uids}
    )
    set_item_states(transaction, restored_uids, "active")
    _update_projection(transaction, versions)
    return remove_redactions(transaction, restored_uids) | Effects.SYNC_WORKSPACES


def set_facts_pinned(transaction: WriteTransaction, uids: Sequence[str], *, pinned: bool) -> Effects:
    versions = [
        version for located in get_versions(transaction, uids) for version in list_lineage(transaction, located)
    ]
    set_item_properties(transaction, {version.uid: {"pinned": pinned or None} for version in versions})
    return Effects.NONE


def share_facts(transaction: WriteTransaction, uids: Sequence[str], agents: Collection[str]) -> Effects:
    """Change the facts' agents. Their people stay the same."""
    uids_by_audience: dict[Audience, list[str]] = defaultdict(list)
    for located in get_versions(transaction, uids):
        for version in list_lineage(transaction, located):
            people = transaction.get_scope_audience(version.scope).people
            uids_by_audience[build_audience(agents, people)].append(version.uid)
    for audience, moved_uids in uids_by_audience.items():
        move_items(transaction, moved_uids, audience)
    return Effects.SYNC_WORKSPACES


def delete_facts(transaction: WriteTransaction, uids: Sequence[str], *, delete_sources: bool) -> EditResult[Deletion]:
    versions = list_deleted_versions(transaction, uids)
    effects = create_fact_tombstones(transaction, versions)
    result = delete_and_redact_sources(transaction, _build_causes(versions), delete_sources=delete_sources)
    return EditResult(result.value, effects | result.effects)


def list_deleted_versions(transaction: ReadTransaction, uids: Sequence[str]) -> list[Version]:
    """The last version of a lineage is deleted with the whole lineage, and an earlier one alone."""
    versions: dict[str, Version] = {}
    for located in get_versions(transaction, uids):
        history, interval, version = located
        successor = history.get_successor(interval)
        agents = transaction.get_scope_agents(version.scope)
        is_superseded = successor and transaction.get_scope_agents(successor.head.scope) == agents
        deleted = (
            list(interval.members.values()) if is_superseded else list_lineage(transaction, located, through_last=False)
        )
        # What a correction voided would otherwise become true.
        voided_uids = {uid for other in deleted if other.operation == "correct" for uid in other.target_uids}
        deleted += [other for other in history.versions if other.uid in voided_uids]
        deleted_uids = {other.uid for other in deleted}
        # An end's source states the value too.
        deleted += [end for end in history.ends if end.target_uids and deleted_uids.issuperset(end.target_uids)]
        versions |= {other.uid: other for other in deleted}
    return list(versions.values())


def list_lineage(transaction: ReadTransaction, located: LocatedVersion, *, through_last: bool = True) -> list[Version]:
    """Return the versions of the interval, and those before and after it that are for the same agents."""
    history, interval, version = located
    agents = transaction.get_scope_agents(version.scope)
    lineage = [other for other in history.list_lineage(interval) if through_last or other.start <= interval.start]
    others = (other for other in _list_members(lineage) if transaction.get_scope_agents(other.scope) == agents)
    return list((interval.members | {other.uid: other for other in others}).values())


def _require_not_retracted(located: LocatedVersion) -> LocatedVersion:
    if located.version.retracted:
        raise ConflictError(f"The fact {located.version.uid!r} is retracted. Restore it first, or set a new value.")
    return located


def _deduplicate(located_versions: Iterable[LocatedVersion]) -> Iterable[LocatedVersion]:
    return {located.interval: located for located in located_versions}.values()


def _list_members(intervals: Iterable[Interval]) -> list[Version]:
    return list({uid: version for interval in intervals for uid, version in interval.members.items()}.values())


def _build_causes(versions: Iterable[Version]) -> list[Cause]:
    return [Cause(version.uid, version.scope, version.value) for version in versions]


def _build_statement(transaction: ReadTransaction, version: Version, value: str) -> FactInput:
    """Return a caller's statement about the subject and predicate of `version`, for the same audience."""
    audience = transaction.get_scope_audience(version.scope)
    return FactInput(
        version.subject_id,
        version.predicate,
        value,
        replaces=False,
        agents=audience.agents,
        people=audience.people,
        merged_from=version.merged_from,
    )


def _build_correction(transaction: ReadTransaction, version: Version, value: str) -> FactInput:
    """A correction takes its target's place, and voids what that corrected, so either can be deleted alone."""
    earlier_uids = version.target_uids if version.operation == "correct" else ()
    return replace(
        _build_statement(transaction, version, value),
        operation="correct",
        replaces=version.replaces,
        pinned=version.pinned,
        at=version.at,
        repeated_at=version.times,
        tie_order=version.tie_order,
        target_uids=(version.uid, *earlier_uids),
    )


def _build_change(transaction: ReadTransaction, version: Version, value: str, at: datetime) -> FactInput:
    return replace(
        _build_statement(transaction, version, value), at=at, pinned=version.pinned, target_uids=(version.uid,)
    )


def _delete_replaced_ends(transaction: WriteTransaction, history: History, interval: Interval) -> None:
    """Delete a caller's ends of `interval`, in each scope. They would also end a later statement of the value."""
    ends = (end for end in history.ends if (end.operation, end.writer, end.at) == ("end", "caller", interval.end))
    delete_items(transaction, [end.uid for end in ends if not interval.members.keys().isdisjoint(end.target_uids)])


def _undo_changes(transaction: WriteTransaction, history: History, intervals: Sequence[Interval]) -> None:
    """If an edit with a time began these consecutive `intervals`, the value that it ended lasts as long as they did."""
    first, last = intervals[0], intervals[-1]
    changes = [member for member in first.members.values() if member.operation == "assert"]
    for predecessor in history.list_predecessors(first):
        if any(not predecessor.members.keys().isdisjoint(change.target_uids) for change in changes):
            _delete_replaced_ends(transaction, history, predecessor)
            if last.end and not _is_replaced(last):
                write_facts(transaction, EMPTY_BATCH, build_end_inputs(transaction, predecessor, last.end))


def _is_replaced(interval: Interval) -> bool:
    closed_by = interval.closed_by
    return closed_by is not None and closed_by.states_value and closed_by.replaces


def _continue_end(
    transaction: WriteTransaction, interval: Interval, members: Sequence[Version], new_uids: Sequence[str], value: str
) -> None:
    """An end names a value, so the value that takes the place of `interval` needs its own."""
    inputs = [
        replace(_build_statement(transaction, member, value), operation="end", at=interval.end, target_uids=(new_uid,))
        for member, new_uid in zip(members, new_uids, strict=True)
    ]
    write_facts(transaction, EMPTY_BATCH, inputs)
    if interval.closed_by and interval.closed_by.states_value:  # the value that followed now follows the new one
        transaction.execute(queries.LINK_TARGETS, uid=interval.closed_by.uid, target_uids=list(new_uids))
        _update_projection(transaction, members)


def _clamp_statements(transaction: WriteTransaction, interval: Interval, end_time: datetime) -> None:
    """Date the repeats after `end_time` at the interval's start. They would otherwise make the value current again."""
    if late_versions := [version for version in interval.members.values() if version.times[-1] > end_time]:
        uids = [version.uid for version in late_versions]
        transaction.execute(queries.CLAMP_STATEMENTS, uids=uids, end_time=end_time, start_time=interval.start)
        _update_projection(transaction, late_versions)


def _update_projection(transaction: WriteTransaction, versions: Sequence[Version]) -> None:
    update_projection(transaction, {(version.subject_id, version.predicate) for version in versions})
