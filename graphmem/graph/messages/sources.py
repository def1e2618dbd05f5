"""The sources that an event or a fact cites: messages, and for a fact also events and chunks."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import batched
from typing import Any

from graphmem.graph.messages import queries
from graphmem.graph.messages.queries import Source
from graphmem.graph.messages.reader import resolve_message_uids
from graphmem.records import DocumentHit, Message
from graphmem.store.audience import People, intersect_people
from graphmem.store.space_transactions import ReadTransaction, WriteTransaction
from graphmem.text.sentences import Span
from graphmem.validation import validate_batch, validate_name

type SourceRef = Message | str


@dataclass(frozen=True)
class Citation:
    """A FROM edge."""

    item_uid: str
    source_uid: str
    spans: Sequence[Span]  # in the source's verbatim text
    at: datetime  # when the item is stated
    group: str | None = None  # an item's citations of one group are deleted together, with any of their sources


def parse_sources(sources: Any) -> tuple[SourceRef, ...]:
    """Accept one record or id, or an iterable of them."""
    is_single = isinstance(sources, str | int | DocumentHit) or hasattr(sources, "id")
    return tuple(map(_parse_source, validate_batch([sources] if is_single else sources or (), "sources")))


def get_source_ids(sources: Sequence[SourceRef]) -> list[str]:
    return [source.id if isinstance(source, Message) else source for source in sources]


def load_sources(transaction: ReadTransaction, sources: Sequence[SourceRef]) -> list[Source]:
    """Return the cited events, chunks and messages. Raise if one is not readable."""
    source_ids = [source for source in sources if isinstance(source, str)]
    item_uids = transaction.fetch_one(queries.FIND_SOURCE_ITEMS, uids=source_ids) if source_ids else []
    message_uids = resolve_message_uids(transaction, [source for source in sources if source not in item_uids])
    return load_sources_by_uid(transaction, [*item_uids, *message_uids])


def load_sources_by_uid(transaction: ReadTransaction, uids: Sequence[str]) -> list[Source]:
    return transaction.fetch_all(queries.LOAD_SOURCES, uids=list(uids)) if uids else []


def get_source_people(transaction: ReadTransaction, sources: Sequence[Source]) -> People:
    """Return the people who may hear of all of `sources`."""
    return intersect_people(transaction.get_scope_audience(source.scope).people for source in sources)


def create_citations(transaction: WriteTransaction, citations: Sequence[Citation]) -> None:
    if rows := [vars(citation) | {"spans": flatten_spans(citation.spans)} for citation in citations]:
        transaction.execute(queries.CREATE_CITATIONS, rows=rows)


def flatten_spans(spans: Sequence[Span]) -> list[int]:
    """Return the value of an `offsets` property: the start and the end of each span."""
    return [offset for span in spans for offset in span]


def parse_offsets(offsets: Sequence[int]) -> list[Span]:
    return [Span(*pair) for pair in batched(offsets, 2, strict=True)]


def _parse_source(source: Any) -> SourceRef:
    if isinstance(source, Message):
        return source
    source_id = source.chunk_id if isinstance(source, DocumentHit) else getattr(source, "id", source)
    return validate_name(source_id, "a source")
