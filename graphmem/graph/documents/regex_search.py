"""Searches the text of documents with a regular expression, with a timeout."""

import time
from itertools import batched

import regex

from graphmem.errors import InputError
from graphmem.graph.documents import queries
from graphmem.graph.documents.reader import list_document_uids, load_documents
from graphmem.graph.documents.regex_size import count_unrolled_nodes
from graphmem.records import Document, DocumentHit
from graphmem.store.cypher import require
from graphmem.store.space_transactions import ReadTransaction
from graphmem.text.sentences import Span

REGEX_TIMEOUT_SECONDS = 5.0
_MIN_TIMEOUT_SECONDS = 1e-6
_MAX_PATTERN_CHARS = 1000
_MAX_UNROLLED_NODES = 250_000  # about 30 MB
_DOCUMENTS_PER_BATCH = 20
# The part of a long line that a passage shows, measured from the start of the match.
_PASSAGE_CHARS_BEFORE = 200
_PASSAGE_CHARS_AFTER = 1000


def compile_pattern(pattern: str) -> regex.Pattern[str]:
    if len(pattern) > _MAX_PATTERN_CHARS:
        raise InputError(f"The regular expression is longer than {_MAX_PATTERN_CHARS:,} characters. Simplify it.")
    try:
        # Compilation unrolls repeats such as {999} while it holds the GIL, and its memory has no limit.
        if count_unrolled_nodes(pattern, regex.MULTILINE) <= _MAX_UNROLLED_NODES:
            return regex.compile(pattern, regex.MULTILINE, cache_pattern=False)
    except (regex.error, RecursionError, ValueError, KeyError) as error:
        raise InputError(f"The regular expression is not valid: {error}.") from None
    raise InputError(
        f"The regular expression's repeats expand to more than {_MAX_UNROLLED_NODES:,} elements. "
        "Reduce their counts or their nesting."
    )


def search_by_regex(
    transaction: ReadTransaction, pattern: regex.Pattern[str], limit: int, timeout_seconds: float
) -> list[DocumentHit]:
    """Return up to `limit` matching lines, in document order. `timeout_seconds` limits the total matching time."""
    matcher = _TimedMatcher(pattern, timeout_seconds)
    hits: list[DocumentHit] = []
    for uids in batched(list_document_uids(transaction, ["ready"]), _DOCUMENTS_PER_BATCH, strict=False):
        documents_by_uid = {document.id: document for document in load_documents(transaction, uids)}
        for row in transaction.fetch_all(queries.LOAD_CONTENT, uids=list(uids), original=False):
            document = require(documents_by_uid.get(row.uid), f"the document {row.uid}")
            offset = 0
            while len(hits) < limit and offset <= len(row.text) and (match := matcher.find_match(row.text, offset)):
                line_span = _expand_to_lines(row.text, match)
                hits.append(_build_hit(document, row.text, match, line_span))
                offset = line_span.end + 1
        if len(hits) == limit:
            break
    return hits


class _TimedMatcher:
    """Runs searches that share one timeout."""

    def __init__(self, pattern: regex.Pattern[str], timeout_seconds: float) -> None:
        self._pattern = pattern
        self._timeout_seconds = self._remaining_seconds = timeout_seconds

    def find_match(self, text: str, offset: int) -> regex.Match[str] | None:
        start_time = time.monotonic()
        timeout = max(self._remaining_seconds, _MIN_TIMEOUT_SECONDS)
        try:
            match = self._pattern.search(text, offset, timeout=timeout, concurrent=True)
        except TimeoutError:
            raise InputError(
                f"The regular expression ran for more than {self._timeout_seconds:g} s. Simplify it."
            ) from None
        self._remaining_seconds -= time.monotonic() - start_time
        return match


def _expand_to_lines(text: str, match: regex.Match[str]) -> Span:
    """Return the span of the lines that contain `match`, without the final newline."""
    last_char_offset = max(match.start(), match.end() - 1)
    start = text.rfind("\n", 0, match.start()) + 1
    end = text.find("\n", last_char_offset)
    return Span(start, len(text) if end == -1 else end)


def _build_hit(document: Document, text: str, match: regex.Match[str], line_span: Span) -> DocumentHit:
    passage_start = max(line_span.start, match.start() - _PASSAGE_CHARS_BEFORE)
    passage_end = min(line_span.end, match.start() + _PASSAGE_CHARS_AFTER)
    return DocumentHit(
        document=document,
        passage=text[passage_start:passage_end],
        heading=document.title,
        first_line=text.count("\n", 0, line_span.start) + 1,
        last_line=text.count("\n", 0, line_span.end) + 1,
        score=1.0,
        chunk_id=None,
    )
