"""Parses MEMORY.md, and classifies each block by comparing it with what graphmem wrote. Does no I/O."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto

from graphmem.workspace import legacy, markers
from graphmem.workspace.blocks import Block, MarkdownFile, join_wrapped_headings
from graphmem.workspace.fact_lines import (
    FactSnapshot,
    FactStatement,
    compute_version_digests,
    format_fact,
    format_subject,
    parse_statement,
)
from graphmem.workspace.history import FileHistory, UnmarkedItemIndex, WrittenItem
from graphmem.workspace.inline import compute_text_digest, has_encoding_damage


class Status(Enum):
    NOTE = auto()  # the user's text
    UNEDITED = auto()  # what graphmem wrote, in any revision
    EDITED = auto()
    STRUCK_OUT = auto()
    REDUNDANT = auto()  # unedited, but repeated or ambiguous; it is removed, and its fact is written again if needed
    UNKNOWN = auto()  # neither the store nor the history has its id, so it is left as it is


@dataclass(eq=False)
class Entry:
    block: Block
    heading_digest: str
    uid: str | None = None
    status: Status = Status.NOTE
    statement: FactStatement | None = None  # set if the status is EDITED


@dataclass(eq=False)
class Section:
    heading: Block | None  # None for the blocks before the first heading
    entries: list[Entry] = field(default_factory=list)
    is_generated: bool = False  # graphmem wrote the heading, and it is unedited

    @property
    def heading_digest(self) -> str:
        return self.heading.digest if self.heading else ""


def list_fact_uids(text: str | None, history: FileHistory) -> set[str]:
    """Return the uids of the versions that `FactsFile` needs in its snapshot."""
    names = markers.ANY.findall(text or "")
    return {*history.items, *(name.removeprefix("fact:") for name in names if name.startswith("fact:"))}


class FactsFile:
    """The parsed `text`. Construction adds to `history` what `snapshot` shows that an earlier release wrote."""

    def __init__(self, text: str | None, history: FileHistory, snapshot: FactSnapshot) -> None:
        self.markdown, self.history, self._snapshot = MarkdownFile(text), history, snapshot
        self.revision_index = history.find_revision_index(self.markdown.revision)
        self.problems: list[str] = []
        self.has_lost_markers = False
        self.sections = _split_into_sections(join_wrapped_headings(self.markdown.blocks, history.generated))
        self._heading_digests = {
            subject: format_subject(subject).digest for subject in {fact.subject for fact in snapshot.versions.values()}
        }
        self._subject_digests = {self._heading_digests[fact.subject] for fact in snapshot.current_facts.values()}
        self._complete_history()
        self._classify_marked_entries(markers.find_uids_with_trailing_text(text or ""))
        self._identify_unmarked_entries()
        self._classify_headings()
        if history.revisions and not self.has_lost_markers:
            self._remove_truncated_line()
        self.problems += [
            f"The line of the fact {entry.uid} was under the heading of another subject, so it was moved back."
            for entry in self.iter_entries()
            if entry.uid and entry.status == Status.UNEDITED and self.is_misplaced(entry)
            if entry.heading_digest not in history.items[entry.uid].headings  # otherwise the fact's subject changed
        ]

    def iter_entries(self) -> Iterator[Entry]:
        return (entry for section in self.sections for entry in section.entries)

    def reject_entry(self, entry: Entry, reason: str) -> None:
        """Keep the entry's text as a note, and report why it does not change the store."""
        entry.status = Status.NOTE
        self.problems.append(f"The line of the fact {entry.uid} {reason}, so it was kept as a note.")

    def record_edit_results(self, errors: Mapping[str, str]) -> None:
        """Record that the edits were stored, except those whose uid has a message in `errors`."""
        for entry in self.iter_entries():
            if entry.uid is None or entry.status != Status.EDITED:
                continue
            if entry.uid in errors:
                self.reject_entry(entry, f"could not be stored ({errors[entry.uid].rstrip('.')})")
            else:
                entry.status, self.history.items[entry.uid].applied_edit = Status.UNEDITED, entry.block.digest

    def is_misplaced(self, entry: Entry) -> bool:
        """Return whether the fact's line is under the heading of another subject."""
        fact = self._snapshot.versions.get(entry.uid or "")
        if fact is None or entry.heading_digest == self._heading_digests[fact.subject]:
            return False
        return entry.heading_digest in self._subject_digests

    def _complete_history(self) -> None:
        if self.history.items and not self.history.generated:
            headings = [section.heading for section in self.sections if section.heading]
            self.history.generated = {heading.digest for heading in headings if heading.find_marker(markers.SUBJECT)}
        # A version's text never changes, so the store knows what was written under its id.
        for uid in {entry.uid for entry in self.iter_entries() if entry.uid} - self.history.items.keys():
            if version := self._snapshot.versions.get(uid):
                self.history.items[uid] = WrittenItem(compute_version_digests(version), added=0, removed=0)
        for uid, item in self.history.items.items():
            if not item.headings and (version := self._snapshot.versions.get(uid)):
                item.texts = list(dict.fromkeys([*item.texts, *compute_version_digests(version)]))
                item.headings = [self._heading_digests[version.subject]]
                self.history.generated.update(item.headings)

    def _classify_marked_entries(self, uids_with_trailing_text: set[str]) -> None:
        entries_by_uid = defaultdict(list)
        for entry in self.iter_entries():
            if entry.uid:
                entries_by_uid[entry.uid].append(entry)
        for uid, entries in entries_by_uid.items():
            if (item := self.history.items.get(uid)) is None:
                for entry in entries:
                    entry.status = Status.UNKNOWN
                self.problems.append(
                    f"The fact {uid} is not in this space. Remove its line, or its comment to keep the line as a note."
                )
                continue
            unedited_entries = [entry for entry in entries if _is_unedited(entry.block, item)]
            if unedited_entries:  # any other entry is a copy that the user has changed into a note
                _classify_copies(unedited_entries, item)
            elif len(entries) == 1:
                self._classify_changed_entry(entries[0], uid, item)
            else:
                self.reject_entry(entries[0], "occurs more than once, each time with changed text")
            if uid in uids_with_trailing_text:
                self.problems.append(f"The text after the comment of the fact {uid} was kept as a note.")

    def _classify_changed_entry(self, entry: Entry, uid: str, item: WrittenItem) -> None:
        block, version = entry.block, self._snapshot.versions.get(uid)
        text, full_text = block.inline
        statement = parse_statement(text, version.predicate if version else "")
        has_value = bool(statement and statement.value)
        if not has_value and text != full_text and compute_text_digest(full_text) in (*item.texts, item.applied_edit):
            entry.status = Status.STRUCK_OUT
        elif version is None:
            self.reject_entry(entry, "was edited, but the fact has been deleted")
        elif not has_value or (block.kind != "item" and not text.startswith(version.predicate)):
            self.reject_entry(entry, "does not have the form `- predicate: value`")
        elif has_encoding_damage(text, f"{version.predicate}: {version.value}"):
            self.reject_entry(entry, "has characters that were lost in a change of encoding")
        elif self.is_misplaced(entry):
            self.reject_entry(entry, "was edited under the heading of another subject")
        else:
            entry.status, entry.statement = Status.EDITED, statement

    def _identify_unmarked_entries(self) -> None:
        index = UnmarkedItemIndex(self.history, self.revision_index)
        used_uids = {entry.uid for entry in self.iter_entries() if entry.uid and entry.status != Status.NOTE}
        for section in self.sections:
            entries = []
            for entry in section.entries:
                entries.append(entry)
                if entry.uid is None and entry.block.kind == "item":
                    entries += self._identify_entry(entry, index, used_uids)
            section.entries = entries

    def _identify_entry(self, entry: Entry, index: UnmarkedItemIndex, used_uids: set[str]) -> list[Entry]:
        """Give `entry` its id if graphmem wrote it, and return the note that was typed directly below it, if any."""
        for block, remainder in entry.block.iter_splits():
            if not (uids := index.find_uids(_compute_digests(block), entry.heading_digest, used_uids)):
                continue
            uids_by_successor = {self._snapshot.successor_uids.get(uid): uid for uid in uids}
            live_uids = [uid for successor_uid, uid in uids_by_successor.items() if successor_uid]
            entry.block, entry.uid, self.has_lost_markers = block, (live_uids or uids)[0], True
            if len(live_uids) > 1:  # subjects with the same name and the same fact
                entry.status = Status.REDUNDANT
            else:
                entry.status = Status.UNEDITED
                used_uids.add(entry.uid)
            return [Entry(remainder, entry.heading_digest)] if remainder else []
        return []

    def _classify_headings(self) -> None:
        headings = [section.heading for section in self.sections if section.heading]
        marked_digests = {heading.digest for heading in headings if heading.find_marker(markers.SUBJECT)}
        for section in self.sections:
            if section.heading is None:
                continue
            digest = section.heading.digest
            if section.heading.find_marker(markers.SUBJECT):
                section.is_generated = digest in self.history.generated or digest in self._subject_digests
            elif digest in self.history.generated and digest not in marked_digests:
                section.is_generated = any(entry.status != Status.NOTE for entry in section.entries)
                if not marked_digests and section.entries and not any(entry.uid for entry in section.entries):
                    self.has_lost_markers = True

    def _remove_truncated_line(self) -> None:
        """The first part of a generated line is not the user's note, and must not outlive its fact."""
        section, present_uids = self.sections[-1], {entry.uid for entry in self.iter_entries()}
        missing_uids = self.history.items.keys() - present_uids
        facts = [fact for uid, fact in self._snapshot.versions.items() if uid in missing_uids]
        if not section.entries:
            if self.markdown.find_truncated_block(format_subject(fact.subject) for fact in facts):
                self.sections.pop()
        elif self.markdown.find_truncated_block(
            format_fact(fact) for fact in facts if section.heading_digest in self.history.items[fact.id].headings
        ):
            section.entries.pop()


def _split_into_sections(blocks: list[Block]) -> list[Section]:
    sections = [Section(None)]
    for block in blocks:
        if block.kind == "heading":
            sections.append(Section(block))
        else:
            marker = block.find_marker(markers.FACT)
            sections[-1].entries.append(Entry(block, sections[-1].heading_digest, marker[1] if marker else None))
    return sections


def _compute_digests(block: Block) -> tuple[str, ...]:
    return block.digest, block.literal_digest, legacy.compute_statement_digest(block.source)


def _is_unedited(block: Block, item: WrittenItem) -> bool:
    return block.digest == item.applied_edit or any(digest in item.texts for digest in _compute_digests(block))


def _classify_copies(entries: list[Entry], item: WrittenItem) -> None:
    """Link one of the unedited `entries` to the fact. A copy in a code block or under another heading is a note."""

    def is_elsewhere(entry: Entry) -> bool:
        return entry.block.is_literal or entry.heading_digest not in item.headings

    original = min(entries, key=is_elsewhere)
    for entry in entries:
        entry.status = Status.NOTE if is_elsewhere(entry) else Status.REDUNDANT
    original.status = Status.UNEDITED
