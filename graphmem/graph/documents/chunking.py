"""Splits a document along its structure: sections, then paragraphs or table rows, then sentences. Does no I/O."""

import io
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from graphmem.errors import InputError
from graphmem.graph.documents.csv_parser import CsvError, create_csv_reader
from graphmem.text.sentences import PASSAGE_TOKENS, Span, split_bounded_sentences
from graphmem.text.tokens import count_tokens

CHUNK_TOKENS = 64
HEADING_SEPARATOR = " › "
_MAX_UNSPLIT_ROW_TOKENS = 400
_MAX_CHARS_PER_TOKEN = 16  # a block with more characters than this allows is split without counting its tokens
_MAX_HEADING_CHARS = 120
_MAX_TABLE_HEADER_CHARS = 600
_CSV_DELIMITERS = ",;\t|"
_CSV_SAMPLE_CHARS = 20_000
_CSV_SAMPLE_ROWS = 20
_PARAGRAPH_END = re.compile(r"\n[ \t]*\n\s*")
_FRONT_MATTER = re.compile(r"---\n(?:\w[\w -]*:.*\n)(?:.*\n){0,100}?---\n")


@dataclass(frozen=True)
class Chunk:
    text: str  # verbatim, including trailing whitespace, so that adjacent chunks can be concatenated
    start: int  # the character offset in the document
    heading: str  # the document's title and the enclosing headings
    header: str | None  # the header row of the chunk's table
    first_line: int
    last_line: int


class _Region(NamedTuple):
    """A range of the text whose chunks have the same headings and table header."""

    start: int
    end: int
    headings: tuple[str, ...] = ()
    table_header: str | None = None
    row_offsets: tuple[int, ...] = ()  # the start of each table row; empty for prose


class _Segment(NamedTuple):
    """A paragraph, table row or sentence, which is not split further."""

    span: Span
    token_count: int
    starts_chunk: bool


class _Heading(NamedTuple):
    level: int
    text: str


def split_into_chunks(text: str, format: str, title: str) -> list[Chunk]:
    line_offsets = [0, *(newline.end() for newline in re.finditer("\n", text)), len(text)]
    if format in ("markdown", "html"):
        regions = _MarkdownSplitter(text, line_offsets).split_into_regions()
    elif format == "csv":
        regions = _split_csv_into_regions(text, line_offsets)
    else:
        regions = [_Region(0, len(text))]

    chunks = []
    for region in regions:
        heading = HEADING_SEPARATOR.join(dict.fromkeys([title, *region.headings]))
        for span in _pack_segments(_split_into_segments(text, region)):
            chunk_text = span.get_text(text)
            if not chunk_text.strip():
                continue
            # The line range excludes leading and trailing whitespace.
            first_line = bisect_right(line_offsets, span.end - len(chunk_text.lstrip()))
            last_line = bisect_right(line_offsets, span.start + len(chunk_text.rstrip()) - 1)
            chunks.append(Chunk(chunk_text, span.start, heading, region.table_header, first_line, last_line))
    return chunks


def _split_into_segments(text: str, region: _Region) -> Iterator[_Segment]:
    """Yield the region's rows or paragraphs. One that exceeds the token limit is split into sentences."""
    if region.row_offsets:
        block_offsets, max_tokens = list(region.row_offsets), _MAX_UNSPLIT_ROW_TOKENS
    else:
        paragraph_ends = _PARAGRAPH_END.finditer(text, region.start, region.end)
        block_offsets, max_tokens = [region.start, *(match.end() for match in paragraph_ends)], CHUNK_TOKENS
    for start, end in pairwise([*block_offsets, region.end]):
        block = text[start:end]
        if len(block) < max_tokens * _MAX_CHARS_PER_TOKEN and (token_count := count_tokens(block)) <= max_tokens:
            yield _Segment(Span(start, end), token_count, starts_chunk=False)
            continue
        for index, (sentence, token_count) in enumerate(split_bounded_sentences(block, PASSAGE_TOKENS)):
            yield _Segment(Span(start + sentence.start, start + sentence.end), token_count, starts_chunk=index == 0)


def _pack_segments(segments: Iterable[_Segment]) -> list[Span]:
    """Merge consecutive segments into spans of up to `CHUNK_TOKENS` tokens."""
    spans: list[Span] = []
    last_span_tokens = 0
    for segment in segments:
        if spans and not segment.starts_chunk and last_span_tokens + segment.token_count <= CHUNK_TOKENS:
            spans[-1] = Span(spans[-1].start, segment.span.end)
            last_span_tokens += segment.token_count
        else:
            spans.append(segment.span)
            last_span_tokens = segment.token_count
    return spans


class _MarkdownSplitter:
    """Splits Markdown at its top-level headings and tables. Line indexes are zero-based, and end lines exclusive."""

    def __init__(self, text: str, line_offsets: list[int]) -> None:
        self._text, self._line_offsets = text, line_offsets
        self._regions: list[_Region] = []
        self._offset = 0  # the text before this offset has been processed
        self._heading_stack: list[_Heading] = []
        # The latest heading, until content follows it. If none does, no chunk's `heading` would contain its text,
        # so it becomes a region itself.
        self._empty_heading: Span | None = None

    def split_into_regions(self) -> list[_Region]:
        from markdown_it import MarkdownIt

        parser = MarkdownIt("commonmark").enable("table").disable(["inline", "text_join"])
        for token, next_token in pairwise(parser.parse(_blank_front_matter(self._text).replace("\r", " "))):
            if token.level or not token.map:
                continue
            start_line, end_line = token.map
            if token.type == "heading_open" and len(next_token.content) <= _MAX_HEADING_CHARS:
                level = int(token.tag.removeprefix("h"))
                self._add_heading(_Heading(level, " ".join(next_token.content.split())), start_line, end_line)
            elif token.type == "table_open":
                self._add_table(start_line, end_line)
        self._add_prose(len(self._text))
        self._add_empty_heading()
        return self._regions

    def _add_heading(self, heading: _Heading, start_line: int, end_line: int) -> None:
        span = Span(self._line_offsets[start_line], self._line_offsets[end_line])
        self._add_prose(span.start)
        if self._heading_stack and self._heading_stack[-1].level >= heading.level:
            self._add_empty_heading()
        self._heading_stack = [*(parent for parent in self._heading_stack if parent.level < heading.level), heading]
        self._empty_heading, self._offset = span, span.end

    def _add_table(self, start_line: int, end_line: int) -> None:
        """Add a table's body rows as one region. A table with no body or an overlong header is treated as prose."""
        header_span = Span(self._line_offsets[start_line], self._line_offsets[start_line + 1])
        body_start_line = start_line + 2  # after the header row and the delimiter row
        if end_line <= body_start_line or header_span.end - header_span.start > _MAX_TABLE_HEADER_CHARS:
            return
        self._add_prose(header_span.start)
        row_offsets, end = tuple(self._line_offsets[body_start_line:end_line]), self._line_offsets[end_line]
        header = header_span.get_text(self._text).strip()
        self._regions.append(_Region(row_offsets[0], end, self._get_heading_texts(), header, row_offsets))
        self._empty_heading, self._offset = None, end

    def _add_prose(self, end: int) -> None:
        if self._text[self._offset : end].strip():
            self._regions.append(_Region(self._offset, end, self._get_heading_texts()))
            self._empty_heading = None

    def _add_empty_heading(self) -> None:
        if span := self._empty_heading:
            self._regions.append(_Region(span.start, span.end, self._get_heading_texts()[:-1]))

    def _get_heading_texts(self) -> tuple[str, ...]:
        return tuple(heading.text for heading in self._heading_stack)


def _blank_front_matter(text: str) -> str:
    """Replace front matter with blank lines. It ends in a line of dashes, so it would be parsed as a heading."""
    match = _FRONT_MATTER.match(text)
    return "\n" * match[0].count("\n") + text[match.end() :] if match else text


def _split_csv_into_regions(text: str, line_offsets: list[int]) -> list[_Region]:
    """Return the text before the header row, and the table."""
    reader = create_csv_reader(io.StringIO(text), _detect_delimiter(text))
    row_offsets = [0]  # the start of each row, and then the end of the last row
    filled_cell_counts = []
    try:
        for row in reader:
            row_offsets.append(line_offsets[reader.line_num])
            filled_cell_counts.append(sum(bool(cell.strip()) for cell in row))
    except CsvError as error:
        raise InputError(f"Line {reader.line_num} is not valid CSV: {error}. Look for an unclosed quote.") from None

    header_index = _find_header_index(filled_cell_counts)
    header_start, header_end = row_offsets[header_index : header_index + 2]
    header = text[header_start:header_end].strip()
    # A header row that is truncated, or that has no rows after it, is also chunked as a row, so that no text is lost.
    is_header_chunked = len(header) > _MAX_TABLE_HEADER_CHARS or not text[header_end:].strip()
    body_offsets = tuple(row_offsets[header_index if is_header_chunked else header_index + 1 : -1])
    table = _Region(body_offsets[0], len(text), (), header[:_MAX_TABLE_HEADER_CHARS], body_offsets)
    return [_Region(0, header_start), table]


def _detect_delimiter(text: str) -> str:
    """Return the candidate that occurs in the most lines. Unlike a decimal comma, a delimiter is in the header too."""
    lines = [line for line in text[:_CSV_SAMPLE_CHARS].split("\n") if line.strip()][:_CSV_SAMPLE_ROWS]
    return max(_CSV_DELIMITERS, key=lambda delimiter: sum(delimiter in line for line in lines))


def _find_header_index(filled_cell_counts: list[int]) -> int:
    """Return the index of the first row that is more than half filled. Titles and empty rows may precede it."""
    column_count = max(filled_cell_counts[:_CSV_SAMPLE_ROWS])
    if column_count == 0:
        return 0
    return next(index for index, cell_count in enumerate(filled_cell_counts) if cell_count > column_count / 2)
