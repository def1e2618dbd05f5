"""Parses a Markdown file into blocks that keep their source lines, and joins blocks again. Does no I/O."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import TYPE_CHECKING, Literal

from graphmem.workspace import markers
from graphmem.workspace.inline import InlineText, compute_text_digest, parse_inline

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

type BlockKind = Literal["heading", "item", "paragraph", "blank"]
type Replacement = Sequence[str] | None  # the lines that replace a block; None removes it with its blank line

_BOM = "\ufeff"
_MAX_WRAPPED_LINES = 200
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_LINE_ENDING = re.compile(r"\r\n|\r|\n")
_INDENTATION = re.compile(r"[ \t>]*")
_ITEM_PREFIX = re.compile(r"[ \t\xa0>]*(?:(?:[-*+•]|\d{1,9}[.)])[ \t\xa0]+)+(?:\[[ xX]\][ \t]+)?")
_HEADING_PREFIX = re.compile(r"[ \t>]*#{1,6}[ \t\xa0]+")
_HEADING_SUFFIX = re.compile(r"(?:[ \t]#+|\n[=-]+)\Z")
_UNESCAPED_TILDE = re.compile(r"(?<!\\)((?:\\\\)*)~")
_CONFLICT_MARKER = re.compile(r"^<{7} .*?^={7}\s.*?^>{7} ", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True, eq=False)
class Block:
    """A heading, a paragraph, a list item's first paragraph, or one line of anything else."""

    kind: BlockKind
    lines: list[str]  # with their line endings
    is_literal: bool = False  # the line is in a code block or an HTML block

    @cached_property
    def prefix(self) -> str:
        """The indentation, and the bullet or the heading's number signs."""
        pattern = {"item": _ITEM_PREFIX, "heading": _HEADING_PREFIX}.get(self.kind, _INDENTATION)
        match = pattern.match(self.lines[0])
        return match[0] if match else ""

    @cached_property
    def source(self) -> str:
        """The inline Markdown, without markers."""
        lines = [self.lines[0].removeprefix(self.prefix), *(line.lstrip(" \t>") for line in self.lines[1:])]
        source = "\n".join(markers.ANY.sub("", line).strip() for line in lines)
        return _HEADING_SUFFIX.sub("", source) if self.kind == "heading" else source

    @cached_property
    def inline(self) -> InlineText:
        return parse_inline(self.source)

    @cached_property
    def digest(self) -> str:
        return compute_text_digest(self.inline.text)

    @cached_property
    def literal_digest(self) -> str:
        """The digest if `~~` is text. A formatter that has no strikethrough syntax removes its escapes."""
        if "~~" not in self.source:
            return self.digest
        return compute_text_digest(parse_inline(_UNESCAPED_TILDE.sub(r"\1\\~", self.source)).text)

    def find_marker(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return pattern.search("".join(self.lines))

    def add_marker(self, content: str) -> list[str]:
        """Return the lines with one marker, after the text."""
        lines = markers.remove_markers(self.lines)
        is_underlined = self.kind == "heading" and not self.prefix and len(lines) > 1
        index = len(lines) - 1 - is_underlined
        lines[index] = f"{lines[index].rstrip()} {markers.format_marker(content)}"
        return lines

    def iter_splits(self) -> Iterator[tuple[Block, Block | None]]:
        """Yield the whole block, and then each split into leading lines and the rest, longest first.

        Markdown reads a line typed directly below a paragraph as part of it.
        """
        yield self, None
        if self.kind != "heading":
            for count in range(min(len(self.lines) - 1, _MAX_WRAPPED_LINES), 0, -1):
                yield replace(self, lines=self.lines[:count]), Block("paragraph", self.lines[count:])


class MarkdownFile:
    """The `blocks` of `text`, which contain all of its lines. A `text` of None means that the file does not exist."""

    def __init__(self, text: str | None) -> None:
        self.exists, text = text is not None, text or ""
        self._bom = _BOM if text.startswith(_BOM) else ""
        first_ending = _LINE_ENDING.search(text)
        self._line_ending = first_ending[0] if first_ending else "\n"
        text = markers.normalize_markers(text.removeprefix(_BOM), self._line_ending)
        self._lines: list[str] = _LINE.findall(text)
        self.blocks = list(_parse_blocks(self._lines))
        revisions = markers.REVISION.findall(text)
        self.revision = int(revisions[0]) if len(revisions) == 1 else None
        self.has_merge_conflict = bool(_CONFLICT_MARKER.search(text))
        # Earlier releases wrote items after the revision marker. Only a final line ending shows that those are whole.
        marker_names = markers.ANY.findall(text)
        ends_with_revision = bool(marker_names) and marker_names[-1].startswith("graphmem")
        self.is_terminated = ends_with_revision or text.endswith(("\n", "\r"))

    def find_truncated_block(self, generated_blocks: Iterable[Block]) -> Block | None:
        """Return the last block if the file ends in the middle of it, and it starts one of `generated_blocks`."""
        if self.revision is not None or not self._lines or self._lines[-1].endswith(("\n", "\r")):
            return None
        fragment = "".join(self.blocks[-1].lines)
        return self.blocks[-1] if any(block.lines[0].startswith(fragment) for block in generated_blocks) else None

    def join_lines(self, lines: Sequence[str]) -> str:
        """Return `lines` as a text with this file's byte order mark.

        A line with no line ending gets this file's, unless it was the file's last line and still is.
        """
        terminated_lines = [line if line.endswith(("\n", "\r")) else line + self._line_ending for line in lines]
        if lines and self._lines and lines[-1] == self._lines[-1]:
            terminated_lines[-1] = lines[-1]
        return self._bom + "".join(terminated_lines)


def join_wrapped_headings(blocks: Iterable[Block], generated_digests: Container[str]) -> list[Block]:
    """Join each generated heading with the paragraph that a text editor's line wrapping has split off it."""
    joined_blocks: list[Block] = []
    for block in blocks:
        previous = joined_blocks[-1] if joined_blocks else None
        if previous and previous.kind == "heading" and previous.prefix and block.kind in ("paragraph", "item"):
            heading = Block("heading", [" ".join(line.strip() for line in previous.lines + block.lines)])
            has_heading_marker = block.find_marker(markers.EVENT) or block.find_marker(markers.SUBJECT)
            is_generated = heading.digest in generated_digests and not block.find_marker(markers.ANY)
            if not previous.find_marker(markers.ANY) and (has_heading_marker or is_generated):
                joined_blocks[-1] = heading
                continue
        joined_blocks.append(block)
    return joined_blocks


def concatenate_replacements(replacements: Iterable[Replacement]) -> list[str]:
    lines: list[str] = []
    follows_removal = False
    for replacement in replacements:
        if replacement is None:
            follows_removal = True
        elif replacement:
            is_extra_blank = follows_removal and not "".join(replacement).strip() and not get_separator_lines(lines)
            if not is_extra_blank:
                lines += replacement
                follows_removal = False
    if follows_removal and lines and not lines[-1].strip():
        lines.pop()
    return lines


def get_separator_lines(lines: Sequence[str]) -> list[str]:
    """Return the blank line to put between `lines` and a new block, or no line if none is needed."""
    return [""] if lines and lines[-1].strip() else []


def set_revision_marker(lines: list[str], revision: int | None) -> list[str]:
    """Return `lines` with one revision marker, which follows all other markers, or with none if `revision` is None."""
    marker = markers.format_marker(f"graphmem:{revision}")
    marked_indexes = [index for index, line in enumerate(lines) if markers.ANY.search(line)]
    replacements: list[Replacement] = [[line] for line in lines]
    is_marker_set = revision is None
    for index in marked_indexes:
        if not markers.REVISION.search(line := lines[index]):
            continue
        other_text = markers.REVISION.sub("", line)
        if other_text.strip():
            replacements[index] = [other_text]
        elif index == marked_indexes[-1] and not is_marker_set:
            replacements[index], is_marker_set = [marker + line.removeprefix(line.rstrip("\r\n"))], True
        else:
            replacements[index] = None
    lines = concatenate_replacements(replacements)
    return lines if is_marker_set else [*lines, *get_separator_lines(lines), marker]


@cache
def _load_parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    # Inline content is parsed on demand. `[predicate]: value` must not be read as a link definition.
    return MarkdownIt("commonmark").disable(["reference", "inline"])


def _parse_blocks(lines: list[str]) -> Iterator[Block]:
    tokens = _load_parser().parse("".join(lines))
    position = 0
    for index, token in enumerate(tokens):
        if token.type not in ("heading_open", "paragraph_open") or token.map is None:
            continue
        start, end = token.map
        yield from map(_parse_literal_line, lines[position:start])
        if token.type == "heading_open" and not markers.FACT.search("".join(lines[start:end])):
            yield Block("heading", lines[start:end])
        else:
            is_item = index > 0 and tokens[index - 1].type == "list_item_open"
            yield from _split_at_markers("item" if is_item else "paragraph", lines[start:end])
        position = end
    yield from map(_parse_literal_line, lines[position:])


def _split_at_markers(kind: BlockKind, lines: list[str]) -> Iterator[Block]:
    """End a block at each marker, so that a note typed directly below an item is not part of it."""
    start = 0
    for end, line in enumerate(lines, 1):
        if end == len(lines) or markers.ANY.search(line):
            # Markdown does not recognize a prefix that is over-indented or has a no-break space.
            if _ITEM_PREFIX.match(lines[start]):
                kind = "item"
            elif _HEADING_PREFIX.match(lines[start]) and (markers.SUBJECT.search(line) or markers.EVENT.search(line)):
                kind = "heading"
            yield Block(kind, lines[start:end])
            kind, start = "paragraph", end


def _parse_literal_line(line: str) -> Block:
    """An unclosed code fence or HTML tag must not hide the generated lines below it, so those keep their kind."""
    kind: BlockKind = "paragraph" if line.strip() else "blank"
    if markers.FACT.search(line):
        kind = "item" if _ITEM_PREFIX.match(line) else kind
    elif markers.ANY.search(line) and _HEADING_PREFIX.match(line):
        kind = "heading"
    return Block(kind, [line], is_literal=True)
