"""Renders the current facts into the user's layout of MEMORY.md. Does no I/O."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from graphmem.records import Fact
from graphmem.workspace import markers
from graphmem.workspace.blocks import (
    Block,
    Replacement,
    concatenate_replacements,
    get_separator_lines,
    set_revision_marker,
)
from graphmem.workspace.fact_lines import FactSnapshot, format_fact, format_subject
from graphmem.workspace.facts_file import Entry, FactsFile, Section, Status
from graphmem.workspace.history import ItemDigests

_BULLET = re.compile(r" {0,3}[-*+] +")
_GENERATED_STATUSES = (Status.UNEDITED, Status.STRUCK_OUT, Status.REDUNDANT)


@dataclass(eq=False)
class _OutputSection:
    source: Section
    heading: Block | None
    facts: dict[Entry, Fact] = field(default_factory=dict)  # the fact to show on each existing line
    new_facts: list[Fact] = field(default_factory=list)


def render_facts(file: FactsFile, snapshot: FactSnapshot, corrected_uids: Mapping[str, str]) -> str:
    """Return the text, updated to show each current fact once, and record the revision in the file's history.

    `corrected_uids` maps the uid on each edited line to the uid of the version that now has its text.
    """
    sections = _assign_facts(file, snapshot, corrected_uids)
    replacements: list[Replacement] = []
    digests_by_uid = {}
    for section in sections:
        if not section.source.entries and not section.source.heading and section.heading:  # a new section
            lines = concatenate_replacements(replacements)
            replacements = [lines, get_separator_lines(lines)]
        replacements += _render_section(section)
        heading_digest = section.heading.digest if section.heading else ""
        for fact in [*section.facts.values(), *section.new_facts]:
            digests_by_uid[fact.id] = ItemDigests(format_fact(fact).digest, heading_digest)
            if section.source.is_generated:
                file.history.generated.add(heading_digest)
    revision = file.history.add_revision(digests_by_uid)
    return file.markdown.join_lines(set_revision_marker(concatenate_replacements(replacements), revision))


def remove_generated_text(file: FactsFile) -> str:
    """Return the text without markers, generated headings and unedited facts."""
    replacements: list[Replacement] = []
    for section in file.sections:
        if section.heading:
            replacements.append(None if section.is_generated else markers.remove_markers(section.heading.lines))
        for entry in section.entries:
            is_generated = entry.status in (*_GENERATED_STATUSES, Status.UNKNOWN)
            replacements.append(None if is_generated else markers.remove_markers(entry.block.lines) or None)
    return file.markdown.join_lines(concatenate_replacements(replacements))


def render_visible_facts(file: FactsFile, snapshot: FactSnapshot) -> str:
    """Return the notes and the facts of `snapshot`, with each note on its line number in the file."""
    lines: list[str] = []
    for section in _assign_facts(file, snapshot, {}):
        if heading := section.source.heading:
            is_hidden = section.source.is_generated and not section.facts
            lines += _pad_lines([] if is_hidden or not section.heading else section.heading.lines, heading)
        for entry in section.source.entries:
            if entry in section.facts:
                lines += _pad_lines(format_fact(section.facts[entry]).lines, entry.block)
            else:
                lines += _pad_lines([] if entry.uid else markers.remove_markers(entry.block.lines), entry.block)
    shown_uids = set(markers.FACT.findall("".join(lines)))
    for facts in _group_by_subject([fact for uid, fact in snapshot.current_facts.items() if uid not in shown_uids]):
        lines += [*get_separator_lines(lines), *format_subject(facts[0].subject).lines, ""]
        lines += [line for fact in facts for line in format_fact(fact).lines]
    return file.markdown.join_lines(lines)


def _assign_facts(file: FactsFile, snapshot: FactSnapshot, corrected_uids: Mapping[str, str]) -> list[_OutputSection]:
    """Assign each current fact to an existing line, or else to a section of its subject."""
    pending_facts, facts_by_entry = dict(snapshot.current_facts), {}
    entries = [entry for entry in file.iter_entries() if entry.status in (Status.EDITED, Status.UNEDITED)]
    for entry in sorted(entries, key=lambda entry: entry.statement is None):  # an edited line has priority
        if entry.uid and not file.is_misplaced(entry):
            uid = corrected_uids.get(entry.uid, entry.uid)
            if fact := pending_facts.pop(snapshot.successor_uids.get(uid, ""), None):
                facts_by_entry[entry] = fact

    sections, empty_sections = [], {}
    sections_by_subject: dict[str, _OutputSection] = {}
    for source in file.sections:
        facts = {entry: facts_by_entry[entry] for entry in source.entries if entry in facts_by_entry}
        section = _OutputSection(source, _update_heading(source, list(facts.values())), facts)
        sections.append(section)
        sections_by_subject |= {fact.subject_id: section for fact in facts.values()}
        if source.is_generated and not facts:
            empty_sections[source.heading_digest] = section
    for new_facts in _group_by_subject(list(pending_facts.values())):
        heading = format_subject(new_facts[0].subject)
        target = sections_by_subject.get(new_facts[0].subject_id) or empty_sections.pop(heading.digest, None)
        if target is None:
            sections.append(target := _OutputSection(Section(None, is_generated=True), heading))
        target.new_facts += new_facts
    return sections


def _group_by_subject(facts: list[Fact]) -> list[list[Fact]]:
    facts_by_subject = defaultdict(list)
    for fact in facts:
        facts_by_subject[fact.subject_id].append(fact)
    return list(facts_by_subject.values())


def _update_heading(section: Section, facts: list[Fact]) -> Block | None:
    """Return the heading with its subject's current name. One that the user has renamed loses its marker."""
    if section.heading is None:
        return None
    if not section.is_generated:
        return Block("heading", markers.remove_markers(section.heading.lines) or section.heading.lines)
    expected_headings = [format_subject(subject) for subject in dict.fromkeys(fact.subject for fact in facts)]
    if len(expected_headings) == 1 and expected_headings[0].digest != section.heading_digest:
        return expected_headings[0]
    if section.heading.find_marker(markers.SUBJECT):
        return section.heading
    return Block("heading", section.heading.add_marker("subject"))


def _render_section(section: _OutputSection) -> list[Replacement]:
    entries = section.source.entries
    replacements = [_render_entry(entry, section.facts.get(entry)) for entry in entries]
    if section.new_facts and section.facts:
        last_entry = next(reversed(section.facts))
        prefix = last_entry.block.prefix if _BULLET.fullmatch(last_entry.block.prefix) else "- "
        index = entries.index(last_entry) + 1
        while index < len(entries) and entries[index].block.lines[0].startswith((" " * len(prefix), "\t")):
            index += 1  # skip the notes that are nested in the last fact
        replacements.insert(index, [line for fact in section.new_facts for line in format_fact(fact, prefix).lines])
    elif section.new_facts:
        fact_lines = [line for fact in section.new_facts for line in format_fact(fact).lines]
        needs_separator = bool(entries) and entries[0].block.kind != "blank"
        replacements.insert(0, ["", *fact_lines, *([""] if needs_separator else [])])
    elif section.source.is_generated and not section.facts and _is_empty(replacements):
        return [None, *replacements]  # a deleted subject's name leaves the file
    return [section.heading.lines if section.heading else [], *replacements]


def _is_empty(replacements: list[Replacement]) -> bool:
    """Return whether a section has no text before the revision marker, which ends it."""
    first_line = next((line for lines in replacements for line in lines or () if line.strip()), None)
    return first_line is None or bool(markers.REVISION.match(first_line))


def _render_entry(entry: Entry, fact: Fact | None) -> Replacement:
    block = entry.block
    if fact is None:
        if entry.status in _GENERATED_STATUSES:
            return None
        return block.lines if entry.status == Status.UNKNOWN or not entry.uid else markers.remove_markers(block.lines)
    expected = format_fact(fact, block.prefix if block.kind == "item" and block.prefix else "- ")
    if block.digest != expected.digest:
        return expected.lines
    marker = block.find_marker(markers.FACT)
    return block.lines if marker and marker[1] == fact.id else block.add_marker(f"fact:{fact.id}")


def _pad_lines(lines: list[str], block: Block) -> list[str]:
    return [*lines, *[""] * (len(block.lines) - len(lines))]
