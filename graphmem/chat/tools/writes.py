"""The tools that write.

Each validates its arguments at once, so that the model can correct an error within the turn, and returns a
`PendingWrite`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from graphmem.chat.tools.arguments import EntityDelete, EventRecord, EventRevise, FactEnd, FactSet
from graphmem.chat.tools.drafts import Drafts, PendingWrite, TurnContext
from graphmem.chat.tools.subjects import resolve_subject
from graphmem.editing.entities import delete_entity, reject_speaker_entity
from graphmem.editing.events import apply_event_changes, edit_event, narrow_event_audience
from graphmem.editing.facts import build_end_inputs, reject_facts, retract_facts
from graphmem.editing.forgetting import Match, redact_matches
from graphmem.errors import AmbiguousNameError, ConflictError, InputError
from graphmem.graph.entities.reader import find_entities, get_entity
from graphmem.graph.entities.resolver import EntityCandidate
from graphmem.graph.events.inputs import TOOL_ORIGIN, parse_event
from graphmem.graph.events.reader import get_event
from graphmem.graph.events.writer import record_events
from graphmem.graph.facts.guards import list_overridden_intervals, list_protected_intervals
from graphmem.graph.facts.inputs import FactInput, parse_fact
from graphmem.graph.facts.loading import load_histories
from graphmem.graph.facts.reader import LocatedVersion, find_versions, get_version
from graphmem.graph.facts.validity import Interval
from graphmem.graph.facts.writer import build_provisional_version, write_facts
from graphmem.records import Entity, Item
from graphmem.store.audience import intersect_people
from graphmem.store.space_transactions import ReadTransaction, WriteTransaction
from graphmem.transactions.effects import Effects
from graphmem.transactions.preparation import PreparedBatch
from graphmem.validation import parse_optional_time, validate_name

_LAST_SEQ = 2**63 - 1
_DISPUTED_NOTE = "so it stands, and this is saved beside it as disputed."


def prepare_event_record(arguments: EventRecord) -> PendingWrite:
    event = parse_event(arguments.model_dump() | {"origin": TOOL_ORIGIN})

    def store_event(transaction: WriteTransaction, prepared: PreparedBatch, turn: TurnContext) -> Effects:
        sources = tuple(turn.find_sources(event.text))
        cited_event = replace(event, sources=sources, people=turn.audience.people, citation_group=turn.citation_group)
        record_events(transaction, prepared, [cited_event])
        return Effects.NONE

    return PendingWrite(store_event, [event.index_input])


def prepare_event_revision(transaction: ReadTransaction, arguments: EventRevise) -> PendingWrite:
    uid = validate_name(arguments.id, "id")
    changes = arguments.model_dump(exclude_none=True, exclude={"id"})
    revised_event = apply_event_changes(get_event(transaction, uid), changes)

    def store_revision(write_transaction: WriteTransaction, prepared: PreparedBatch, turn: TurnContext) -> Effects:
        # The new text comes from this session, so it must not reach those who only heard of the event.
        effects = edit_event(write_transaction, prepared, uid, changes)
        if changes.keys() - {"importance"}:
            narrow_event_audience(write_transaction, uid, turn.audience.people)
        return effects

    return PendingWrite(store_revision, [revised_event.index_input])


def prepare_fact_write(transaction: ReadTransaction, arguments: FactSet, drafts: Drafts) -> PendingWrite:
    subject = resolve_subject(transaction, arguments.subject, drafts)
    fields = arguments.model_dump(exclude={"replace"}) | {"subject": subject, "origin": TOOL_ORIGIN}
    fact = replace(parse_fact(fields, replaces=bool(arguments.replace)), writer="tool")
    if fact.until and transaction.convert_to_utc(fact.until) <= transaction.convert_to_utc(
        fact.at or datetime.now(UTC)
    ):
        raise InputError(f"until ({arguments.until}) must be later than at ({arguments.at or 'now'}).")
    if len(entities := find_entities(transaction, fact.subject)) > 1:
        raise AmbiguousNameError(fact.subject, entities)

    def store_fact(write_transaction: WriteTransaction, prepared: PreparedBatch, turn: TurnContext) -> Effects:
        write_facts(write_transaction, prepared, [_attach_to_turn(fact, turn)])
        return Effects.NONE

    return PendingWrite(
        store_fact, [fact.index_input], _describe_effect(transaction, fact, entities[0]) if entities else ""
    )


def prepare_fact_end(transaction: ReadTransaction, arguments: FactEnd) -> PendingWrite:
    uid, at = validate_name(arguments.id, "id"), parse_optional_time(arguments.at, "at")

    def list_end_inputs(read_transaction: ReadTransaction) -> tuple[Interval, list[FactInput]]:
        _, interval, _ = get_version(read_transaction, uid)
        now = datetime.now(UTC)
        state, end_time = interval.get_state(now), read_transaction.convert_to_utc(at or now)
        if state in ("past", "retracted"):
            raise ConflictError(f"The fact {uid!r} is already {state}.")
        last_time = max(version.times[-1] for version in interval.members.values())
        # A model often knows only the day, and the value held at least until it was last stated.
        return interval, build_end_inputs(
            read_transaction, interval, max(end_time, last_time) if state == "current" else end_time
        )

    def store_end(write_transaction: WriteTransaction, prepared: PreparedBatch, turn: TurnContext) -> Effects:
        _, inputs = list_end_inputs(write_transaction)
        write_facts(
            write_transaction, prepared, [_attach_to_turn(replace(end, origin=TOOL_ORIGIN), turn) for end in inputs]
        )
        return Effects.SYNC_WORKSPACES

    interval, _ = list_end_inputs(transaction)
    return PendingWrite(
        store_end, note=f"{_format_values([interval])} is pinned, {_DISPUTED_NOTE}" if interval.pinned else ""
    )


def prepare_fact_retraction(transaction: ReadTransaction, fact_id: str) -> PendingWrite:
    uid = _get_unpinned_version(transaction, validate_name(fact_id, "id")).version.uid

    def store_retraction(write_transaction: WriteTransaction, _prepared: PreparedBatch, _turn: TurnContext) -> Effects:
        _get_unpinned_version(write_transaction, uid)
        return retract_facts(write_transaction, [uid])

    return PendingWrite(store_retraction)


def prepare_fact_rejection(transaction: ReadTransaction, fact_id: str) -> PendingWrite:
    uid = _get_unpinned_version(transaction, validate_name(fact_id, "id")).version.uid

    def store_rejection(write_transaction: WriteTransaction, _prepared: PreparedBatch, _turn: TurnContext) -> Effects:
        _get_unpinned_version(write_transaction, uid)
        return reject_facts(write_transaction, [uid]).effects

    return PendingWrite(store_rejection)


def prepare_entity_deletion(transaction: ReadTransaction, arguments: EntityDelete) -> PendingWrite:
    def get_deletable_entity(read_transaction: ReadTransaction, name: str) -> Entity:
        entity = get_entity(read_transaction, name)
        reject_speaker_entity(read_transaction, entity)
        histories = load_histories(read_transaction, [(entity.id, None)]).values()
        if any(version.pinned for history in histories for version in history.versions):
            raise ConflictError(f"The entity {entity.name!r} has a pinned fact, which a tool cannot delete.")
        return entity

    uid = get_deletable_entity(transaction, validate_name(arguments.name, "name")).id

    def store_deletion(write_transaction: WriteTransaction, _prepared: PreparedBatch, _turn: TurnContext) -> Effects:
        return delete_entity(write_transaction, get_deletable_entity(write_transaction, uid)).effects

    return PendingWrite(store_deletion)


def prepare_forgetting(transaction: ReadTransaction, query: str, items: Sequence[Item]) -> PendingWrite:
    """`items` match `query`. The turn's own user message, which repeats what is to be forgotten, is redacted too."""

    def list_pinned_uids(read_transaction: ReadTransaction) -> set[str]:
        versions = find_versions(read_transaction, [item.uid for item in items if item.kind == "fact"])
        return {uid for uid, located in versions.items() if located.interval.pinned}

    def store_redactions(write_transaction: WriteTransaction, _prepared: PreparedBatch, turn: TurnContext) -> Effects:
        pinned_uids = list_pinned_uids(write_transaction)
        matches = [Match(item.uid, item.kind) for item in items if item.uid not in pinned_uids]
        matches += [Match(turn.question_uid, "message")] if turn.question_uid else []
        return redact_matches(write_transaction, matches, query)

    pinned_count = len(list_pinned_uids(transaction))
    note = f"{len(items) - pinned_count} matching memories will no longer be recalled."
    return PendingWrite(store_redactions, note=note + (f" {pinned_count} pinned facts stand." if pinned_count else ""))


def _attach_to_turn(fact: FactInput, turn: TurnContext) -> FactInput:
    """A statement about an existing version has its audience, which must not widen that of the turn."""
    agents = tuple(sorted(set(fact.agents) & set(turn.audience.agents))) or fact.agents or turn.audience.agents
    return replace(
        fact,
        writer=turn.writer,
        agents=agents,
        people=intersect_people([fact.people, turn.audience.people]),
        sources=tuple(turn.find_sources(f"{fact.predicate} {fact.value}")),
        citation_group=turn.citation_group,
    )


def _get_unpinned_version(transaction: ReadTransaction, uid: str) -> LocatedVersion:
    located = get_version(transaction, uid)
    if located.interval.pinned:
        raise ConflictError(f"The fact {uid!r} is pinned, so a tool cannot remove it.")
    return located


def _describe_effect(transaction: ReadTransaction, fact: FactInput, entity: Entity) -> str:
    subject, now = EntityCandidate(entity.id, entity.name, entity.kind), datetime.now(UTC)
    claim = build_provisional_version(transaction, fact, subject, "", _LAST_SEQ, now)
    if claim.operation == "plan":
        return "Its date is in the future, so it is a plan."
    for history in load_histories(transaction, [(entity.id, fact.predicate)], claim.at).values():
        if protected_intervals := list_protected_intervals(history, claim):
            reason = "is pinned" if protected_intervals[0].pinned else "was entered by a person"
            return f"{_format_values(protected_intervals)} {reason}, {_DISPUTED_NOTE}"
        if replaced_intervals := list_overridden_intervals(history, claim):
            return f"It replaces {_format_values(replaced_intervals)}."
    return ""


def _format_values(intervals: Iterable[Interval]) -> str:
    return ", ".join(repr(interval.head.value) for interval in intervals)
