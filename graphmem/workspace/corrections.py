"""Applies the user's edits of workspace files to the store. If the store has changed too, the user's edit wins."""

from collections.abc import Collection
from dataclasses import dataclass

from graphmem.editing.events import edit_event
from graphmem.editing.facts import edit_fact, retract_facts
from graphmem.errors import InputError
from graphmem.graph.events.reader import load_events
from graphmem.graph.facts.inputs import FactInput, parse_fact_value
from graphmem.graph.facts.loading import get_predicate_table
from graphmem.graph.facts.reader import get_version
from graphmem.graph.facts.writer import write_facts
from graphmem.records import Fact
from graphmem.store.space_transactions import WriteTransaction
from graphmem.transactions.effects import EditResult, Effects
from graphmem.transactions.preparation import PreparedBatch
from graphmem.validation import validate_name
from graphmem.workspace.contents import load_fact_snapshot
from graphmem.workspace.fact_edits import FactEdits
from graphmem.workspace.fact_lines import FactSnapshot, FactStatement
from graphmem.workspace.inline import compute_text_digest

_WORKSPACE_ORIGIN = "workspace"  # the origin of a version that the user wrote in a file


@dataclass(frozen=True)
class FactSyncResult:
    """The mappings are keyed by the uid on an edited line."""

    snapshot: FactSnapshot  # after the edits
    corrected_uids: dict[str, str]  # the version that the line must show
    errors: dict[str, str]  # why the edit was not stored
    corrected_count: int
    retracted_count: int


def apply_fact_edits(
    transaction: WriteTransaction, prepared: PreparedBatch, edits: FactEdits, uids: Collection[str]
) -> EditResult[FactSyncResult]:
    """Correct and retract facts. `uids` are the versions to include in the result's snapshot."""
    snapshot = load_fact_snapshot(transaction, uids)  # again, under the space's lock
    effects, corrected_uids, errors = Effects.NONE, {}, {}
    changed_uids: set[str] = set()
    for uid, statement in edits.statements.items():
        current_fact = snapshot.get_successor(uid)
        try:
            statement = FactStatement(
                validate_name(statement.predicate, "predicate"), parse_fact_value(statement.value)
            )
        except InputError as error:
            errors[uid] = str(error)
            continue
        if uid not in snapshot.versions or (current_fact and current_fact.id in changed_uids):
            errors[uid] = "the fact has just been changed or deleted"
            continue
        correction = _correct_fact(transaction, prepared, snapshot.versions[uid], current_fact, statement)
        corrected_uids[uid] = correction.value
        effects |= correction.effects
        if current_fact and correction.value not in (uid, current_fact.id):
            changed_uids.add(current_fact.id)

    retracted_uids = (edits.retracted_uids & snapshot.current_facts.keys()) - changed_uids
    if retracted_uids:
        effects |= retract_facts(transaction, sorted(retracted_uids))

    corrected_count = sum(
        new_uid not in (uid, snapshot.successor_uids.get(uid)) for uid, new_uid in corrected_uids.items()
    )
    new_snapshot = load_fact_snapshot(transaction, {*uids, *corrected_uids.values()})
    return EditResult(
        FactSyncResult(new_snapshot, corrected_uids, errors, corrected_count, len(retracted_uids)), effects
    )


def correct_event(transaction: WriteTransaction, prepared: PreparedBatch, uid: str, text: str) -> EditResult[bool]:
    """Set the event's text to the `text` of its log entry, and return whether that changed the event."""
    events = load_events(transaction, [uid])
    if not events or compute_text_digest(" ".join(events[0].text.split())) == compute_text_digest(text):
        return EditResult(False)
    return EditResult(True, edit_event(transaction, prepared, uid, {"text": text}))


def _correct_fact(
    transaction: WriteTransaction,
    prepared: PreparedBatch,
    line_fact: Fact,
    current_fact: Fact | None,
    statement: FactStatement,
) -> EditResult[str]:
    """Store `statement`, which the user wrote on the line of `line_fact`, and return the uid of its version."""
    table, fact = get_predicate_table(transaction), current_fact or line_fact
    has_same_predicate = table[statement.predicate].key == table[fact.predicate].key
    if has_same_predicate and statement.value == " ".join(line_fact.value.split()):
        return EditResult(line_fact.id)  # only the predicate's spelling changed
    if current_fact and has_same_predicate:
        # If the store has a newer version, the correction starts now, so that the newer one keeps its valid time.
        start_time = None if fact.id == line_fact.id else max(transaction.now, fact.at)
        return edit_fact(transaction, prepared, fact.id, statement.value, start_time, _WORKSPACE_ORIGIN)

    effects = retract_facts(transaction, [fact.id]) if current_fact else Effects.NONE
    replacement = FactInput(
        subject=fact.subject_id,
        predicate=statement.predicate,
        value=statement.value,
        replaces=False,
        pinned=fact.pinned,
        origin=_WORKSPACE_ORIGIN,
        agents=fact.agents,
        people=transaction.get_scope_audience(get_version(transaction, fact.id).version.scope).people,
    )
    [new_uid] = write_facts(transaction, prepared, [replacement])
    return EditResult(new_uid, effects)
