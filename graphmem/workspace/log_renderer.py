"""Renders a day's events into the user's layout of its log. Does no I/O."""

from collections.abc import Mapping, Sequence

from graphmem.records import Event
from graphmem.workspace import markers
from graphmem.workspace.blocks import (
    Block,
    Replacement,
    concatenate_replacements,
    get_separator_lines,
    set_revision_marker,
)
from graphmem.workspace.daily_log import END_MARKER, DailyLog, Entry, Status, format_entry
from graphmem.workspace.history import ItemDigests


def render_log(log: DailyLog, day: str, events: Sequence[Event]) -> str:
    """Return the text, updated to show `events`, and record the revision in the log's history."""
    history, pending_entries = log.history, {event.id: format_entry(event) for event in events}
    for uid in log.find_removed_uids():
        history.items[uid].dismissed = True
    generated_headings = {entry.heading.digest for entry in pending_entries.values()}
    truncated_block = _find_truncated_block(log, pending_entries)
    replacements: list[Replacement] = []
    digests_by_uid = {}
    for part in log.parts:
        if part is truncated_block:
            replacements.append(None)
        elif isinstance(part, Block):
            replacements.append(_render_note(part))
        elif (expected := pending_entries.get(part.uid)) and (part.is_linked or part.digest == expected.digest):
            heading = _update_heading(log, part, pending_entries.pop(part.uid))
            replacements.append([*heading.lines, *_update_body(part, expected)])
            digests_by_uid[part.uid] = ItemDigests(expected.digest, heading.digest)
        elif part.status == Status.UNKNOWN:
            log.problems.append(
                f"The event {part.uid} is not in this log. Remove its entry, or its comments to keep it as a note."
            )
            replacements.append([*part.heading.lines, *part.body_lines])
        else:
            replacements.append(_extract_edited_lines(log, part))

    lines = concatenate_replacements(replacements)
    for uid, entry in pending_entries.items():
        if not (log.markdown.exists and uid in history.items and history.items[uid].dismissed):
            lines = lines or [f"# {day}"]
            lines += [*get_separator_lines(lines), *entry.heading.lines, *entry.body_lines]
            digests_by_uid[uid] = ItemDigests(entry.digest, entry.heading.digest)
    history.generated |= generated_headings
    revision = history.add_revision(digests_by_uid)
    return log.markdown.join_lines(set_revision_marker(lines, revision if lines else None))


def remove_generated_text(log: DailyLog) -> str:
    """Return the text without markers and the unedited parts of entries."""
    replacements = [
        _remove_markers(part.lines) if isinstance(part, Block) else _extract_edited_lines(log, part)
        for part in log.parts
    ]
    return log.markdown.join_lines(concatenate_replacements(replacements))


def render_visible_log(log: DailyLog, day: str, events: Sequence[Event]) -> str:
    """Return the notes and `events`, with each note on its line number in the file."""
    pending_entries = {event.id: format_entry(event) for event in events}
    lines: list[str] = []
    for part in log.parts:
        if isinstance(part, Block):
            source_lines, new_lines = part.lines, markers.remove_markers(part.lines)
        else:
            source_lines, new_lines = [*part.heading.lines, *part.body_lines], []
            if len(source_lines) > 2 and (entry := pending_entries.pop(part.uid, None)):
                new_lines = [*entry.heading.lines, *markers.remove_markers(entry.body_lines)]
        lines += [*new_lines, *[""] * (len(source_lines) - len(new_lines))]
    for entry in pending_entries.values():
        lines = lines or [f"# {day}"]
        lines += [*get_separator_lines(lines), *entry.heading.lines, *markers.remove_markers(entry.body_lines)]
    return log.markdown.join_lines(lines)


def _find_truncated_block(log: DailyLog, expected_entries: Mapping[str, Entry]) -> Block | None:
    """The first part of a generated line is not the user's note, and must not outlive its event."""
    if log.has_lost_markers:
        return None
    missing_uids = (log.history.items.keys() & expected_entries.keys()) - {
        entry.uid for entry in log.entries if entry.is_linked
    }
    entries = [expected_entries[uid] for uid in missing_uids]
    return log.markdown.find_truncated_block(block for entry in entries for block in (entry.heading, *entry.body))


def _render_note(block: Block) -> Replacement:
    return block.lines if block.find_marker(markers.REVISION) else _remove_markers(block.lines)


def _update_heading(log: DailyLog, entry: Entry, expected: Entry) -> Block:
    """A heading that the user has edited is kept."""
    if log.has_generated_heading(entry) and entry.heading.digest != expected.heading.digest:
        return expected.heading
    if entry.heading.find_marker(markers.EVENT):
        return entry.heading
    return Block("heading", entry.heading.add_marker(f"event:{entry.uid}"))


def _update_body(entry: Entry, expected: Entry) -> list[str]:
    if entry.digest != expected.digest:
        return expected.body_lines
    return entry.body_lines if entry.has_end_marker else [*entry.body_lines, END_MARKER]


def _extract_edited_lines(log: DailyLog, entry: Entry) -> Replacement:
    """Return the parts of `entry` that the user wrote, without their markers."""
    if entry.status == Status.UNKNOWN:
        return None
    lines = [] if log.has_generated_heading(entry) else markers.remove_markers(entry.heading.lines)
    if entry.status != Status.UNEDITED:
        body_lines = markers.remove_markers(entry.body_lines)
        while body_lines and not lines and not body_lines[0].strip():
            del body_lines[0]
        lines += body_lines
    return lines or None


def _remove_markers(lines: list[str]) -> Replacement:
    return markers.remove_markers(lines) or None
