"""Parses memory/YYYY-MM-DD.md, and classifies its entries by comparing them with what graphmem wrote. Does no I/O."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from graphmem.records import Event
from graphmem.text.markdown import escape_inline
from graphmem.workspace import legacy, markers
from graphmem.workspace.blocks import Block, MarkdownFile, join_wrapped_headings
from graphmem.workspace.history import FileHistory, UnmarkedItemIndex
from graphmem.workspace.inline import compute_text_digest, escape_formatting

END_MARKER = markers.format_marker("/event")
_MAX_TITLE_CHARS = 50


class Status(Enum):
    UNEDITED = auto()  # the body is what graphmem wrote, in any revision
    EDITED = auto()
    UNCLEAR = auto()  # the body is kept as a note
    UNKNOWN = auto()  # graphmem did not write this id to this file


@dataclass(eq=False)
class Entry:
    """An event's heading and the blocks below it, up to and including the end marker if there is one."""

    uid: str
    heading: Block
    body: list[Block] = field(default_factory=list)
    status: Status = Status.UNEDITED

    @property
    def body_lines(self) -> list[str]:
        return [line for block in self.body for line in block.lines]

    @property
    def is_linked(self) -> bool:
        return self.status in (Status.UNEDITED, Status.EDITED)

    @property
    def has_end_marker(self) -> bool:
        return bool(self.body and self.body[-1].find_marker(markers.EVENT_END))

    @property
    def text(self) -> str:
        return " ".join(block.inline.text for block in self.body if block.inline.text)

    @property
    def digest(self) -> str:
        return compute_text_digest(self.text)

    @property
    def digests(self) -> set[str]:
        digests = {self.digest, legacy.compute_body_digest(markers.remove_markers(self.body_lines))}
        paragraphs = [block for block in self.body if block.source]
        return digests | {paragraphs[0].literal_digest} if len(paragraphs) == 1 else digests


def format_entry(event: Event) -> Entry:
    title = " ".join(event.text.split())
    if len(title) > _MAX_TITLE_CHARS:
        title = title[: _MAX_TITLE_CHARS - 1] + "…"
    source = escape_formatting(f"{event.at:%H:%M} - {escape_inline(title)}").replace(" #", " \\#")
    heading = Block("heading", [f"## {source} {markers.format_marker(f'event:{event.id}')}"])
    body_lines = [escape_formatting(escape_inline(event.text)), END_MARKER]
    return Entry(event.id, heading, [Block("blank", [""]), *(Block("paragraph", [line]) for line in body_lines)])


class DailyLog:
    """The parsed `text`. Its `parts` are the entries, and the blocks of the user's notes."""

    def __init__(self, text: str | None, history: FileHistory) -> None:
        self.markdown, self.history = MarkdownFile(text), history
        self.revision_index = history.find_revision_index(self.markdown.revision)
        if history.revisions == [None] and (text or "").strip():  # release 0.1 wrote no revision marker
            self.revision_index = 0
        self.problems: list[str] = []
        self.has_lost_markers = False
        self._index = UnmarkedItemIndex(history, self.revision_index)
        self._used_uids = {match[1] for block in self.markdown.blocks if (match := block.find_marker(markers.EVENT))}
        self.parts = list(self._parse_parts(join_wrapped_headings(self.markdown.blocks, history.generated)))
        self.entries = [part for part in self.parts if isinstance(part, Entry)]
        self._reject_edited_copies()

    def find_removed_uids(self) -> set[str]:
        if self.revision_index is None or self.has_lost_markers or not self.markdown.is_terminated:
            return set()
        return set(self.history.list_expected_uids(self.revision_index)) - {entry.uid for entry in self.entries}

    def reject_entry(self, entry: Entry, reason: str) -> None:
        """Keep the entry's text as a note, and report why it does not change the store."""
        entry.status = Status.UNCLEAR
        self.problems.append(f"The entry of the event {entry.uid} {reason}, so any changed text was kept as a note.")

    def has_generated_heading(self, entry: Entry) -> bool:
        heading = entry.heading
        digests = {heading.digest, heading.literal_digest, legacy.compute_heading_digest(heading.source, entry.uid)}
        return not digests.isdisjoint(self.history.generated)

    def _parse_parts(self, blocks: list[Block]) -> Iterator[Entry | Block]:
        # A heading of the user's inside an entry ends it, so an edit never absorbs a section of notes.
        starts = [index for index, block in enumerate(blocks) if block.kind == "heading"]
        yield from blocks[: starts[0] if starts else len(blocks)]
        for start, end in zip(starts, [*starts[1:], len(blocks)], strict=False):
            yield from self._parse_section(blocks[start], blocks[start + 1 : end])

    def _parse_section(self, heading: Block, blocks: list[Block]) -> Sequence[Entry | Block]:
        marker = heading.find_marker(markers.EVENT)
        end_index = next((index for index, block in enumerate(blocks) if block.find_marker(markers.EVENT_END)), None)
        if marker and end_index is not None:
            entry = Entry(marker[1], heading, blocks[: end_index + 1])
            self._classify_entry(entry)
            return [entry, *blocks[end_index + 1 :]]

        # With a marker missing, only a text that graphmem wrote shows where the entry ends.
        for body, notes in _iter_body_candidates(blocks):
            entry = Entry(marker[1] if marker else "", heading, body)
            if marker is None:
                entry.uid = next(iter(self._index.find_uids(entry.digests, heading.digest, self._used_uids)), "")
            if (item := self.history.items.get(entry.uid)) and not entry.digests.isdisjoint(item.texts):
                self._used_uids.add(entry.uid)
                self.has_lost_markers = True
                return [entry, *notes]
        if (uid := marker[1] if marker else self._find_uid_by_heading(heading)) is None:
            return [heading, *blocks]
        entry = Entry(uid, heading)
        self.has_lost_markers |= marker is None and bool(blocks)
        if uid in self.history.items:
            self.reject_entry(entry, "is incomplete or has lost its comments")
        else:
            entry.status = Status.UNKNOWN
        return [entry, *blocks]

    def _find_uid_by_heading(self, heading: Block) -> str | None:
        if heading.digest not in self.history.generated:
            return None
        uids = (
            uid
            for uid, item in self.history.items.items()
            if heading.digest in item.headings and not item.is_removed_by(self.revision_index)
        )
        return next((uid for uid in uids if uid not in self._used_uids), None)

    def _classify_entry(self, entry: Entry) -> None:
        if (item := self.history.items.get(entry.uid)) is None:
            entry.status = Status.UNKNOWN
            return
        # In the latest revision, an earlier text is there because the user has typed it again.
        is_latest = self.revision_index == len(self.history.revisions) - 1 and item.removed is None
        if not entry.digests.isdisjoint(item.texts[-1:] if is_latest else item.texts):
            return
        other_texts = {text for uid, other in self.history.items.items() if uid != entry.uid for text in other.texts}
        paragraphs = [block for block in entry.body if block.inline.text]
        if not paragraphs:
            self.reject_entry(entry, "has no text")
        elif len(paragraphs) > 1 and any(block.digest in other_texts for block in paragraphs):
            self.reject_entry(entry, "contains the text of another event")
        else:
            entry.status = Status.EDITED

    def _reject_edited_copies(self) -> None:
        entries_by_uid = defaultdict(list)
        for entry in self.entries:
            entries_by_uid[entry.uid].append(entry)
        for entries in entries_by_uid.values():
            for entry in entries:
                if len(entries) > 1 and entry.status == Status.EDITED:
                    self.reject_entry(entry, "occurs more than once")


def _iter_body_candidates(blocks: list[Block]) -> Iterator[tuple[list[Block], list[Block]]]:
    """Yield each way to split `blocks` into a body of one paragraph and the notes after it."""
    index = next((index for index, block in enumerate(blocks) if block.kind != "blank"), None)
    if index is None:
        return
    for paragraph, remainder in blocks[index].iter_splits():
        yield [*blocks[:index], paragraph], [*filter(None, [remainder]), *blocks[index + 1 :]]
