"""Decides which changes to the store MEMORY.md is evidence for. Does no I/O."""

from dataclasses import dataclass, field

from graphmem.workspace.fact_lines import FactSnapshot, FactStatement, format_fact
from graphmem.workspace.facts_file import FactsFile, Status

_MAX_REMOVED_LINES = 10
_MIN_BULK_REMOVED_LINES = 3  # fewer can be removed even if they are most of the file


@dataclass(frozen=True)
class FactEdits:
    statements: dict[str, FactStatement]  # the edited statement, by the uid on its line
    retracted_uids: set[str] = field(default_factory=set)
    problems: list[str] = field(default_factory=list)


def find_fact_edits(file: FactsFile, snapshot: FactSnapshot) -> FactEdits:
    entries = [entry for entry in file.iter_entries() if entry.uid]
    edits = FactEdits({entry.uid: entry.statement for entry in entries if entry.uid and entry.statement})
    struck_uids = [entry.uid for entry in entries if entry.uid and entry.status == Status.STRUCK_OUT]
    present_uids = {snapshot.successor_uids.get(entry.uid or "") for entry in entries}
    expected_uids = file.history.list_expected_uids(file.revision_index)
    missing_uids = [
        uid for uid in expected_uids if (fact := snapshot.get_successor(uid)) and fact.id not in present_uids
    ]
    if missing_uids and (reason := _find_doubt(file, len(missing_uids), len(expected_uids))):
        if file.markdown.exists:
            edits.problems.append(
                f"Missing lines were written again ({len(missing_uids)} of {len(expected_uids)}), and their facts were "
                f"not retracted, because {reason}. To retract a fact, strike out its text with ~~."
            )
        missing_uids = []

    for uid in [*struck_uids, *missing_uids]:
        if (fact := snapshot.get_successor(uid)) is None:
            continue
        if fact.id == uid or format_fact(fact).digest == file.history.items[uid].applied_edit:
            edits.retracted_uids.add(fact.id)
        else:
            edits.problems.append(f"The fact {fact.id} was not retracted, because the removed line had an older value.")
    return edits


def _find_doubt(file: FactsFile, missing_count: int, expected_count: int) -> str | None:
    """Return why the missing lines are not evidence of a removal, or None if they are."""
    if file.revision_index is None or not file.markdown.is_terminated:
        return "the file is incomplete or is not one that this space wrote"
    if file.has_lost_markers:
        return "comments were removed from the file"
    is_most_of_file = missing_count >= _MIN_BULK_REMOVED_LINES and missing_count > expected_count / 2
    if is_most_of_file or missing_count > _MAX_REMOVED_LINES:
        return "too many were removed at once"
    return None
