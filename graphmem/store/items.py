"""Creates indexed items of any kind, with their terms, vectors, passages and timeline positions."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import batched
from typing import Any

from graphmem.store import queries
from graphmem.store.cypher import PackedVector, Properties, pack_vector
from graphmem.store.declarations import KINDS, MODELS, validate_properties
from graphmem.store.ids import generate_uid
from graphmem.store.queries import ItemTextRow
from graphmem.store.space_transactions import ReadTransaction, WriteTransaction
from graphmem.store.timeline import format_position, insert_into_timelines

END_OF_TIME = datetime(9000, 1, 1, tzinfo=UTC)  # `until` is never null, because a vector index cannot filter on OR

_MAX_LUCENE_CLAUSES = 1000  # Lucene rejects a query with more than 1,024
MAX_DELETED_CHARS = 16_000_000  # in one transaction

type EdgeSpec = tuple[str, str, str]  # source uid, relationship type, target uid


@dataclass(frozen=True)
class IndexedPassage:
    start: int
    text: str
    tokens: int
    vector: Any


@dataclass(frozen=True)
class IndexData:
    """The terms and vectors of one text."""

    terms: Sequence[str]
    tokens: int
    passages: Sequence[IndexedPassage]  # the item stores the first one's vector; the others become Passage nodes


@dataclass(frozen=True)
class NewItem:
    label: str
    kind: str
    scope: str
    text: str
    at: datetime
    index_data: IndexData
    properties: Properties = field(default_factory=dict)
    uid: str = field(default_factory=generate_uid)
    state: str = "active"
    until: datetime = END_OF_TIME
    timeline: str | None = None
    seq: int | None = None  # allocated when it is created, if None


def get_term_prefix(scope_key: str, kind: str) -> str:
    """Return the prefix of every stored term, which lets scope and kind filter inside the full-text index."""
    return f"{scope_key}{KINDS.index(kind)}_"


def list_term_prefixes(transaction: ReadTransaction, kinds: Sequence[str]) -> list[str]:
    """Return the term prefix of each readable scope and kind that has active items."""
    return [get_term_prefix(scope.key, kind) for scope in transaction.scopes for kind in kinds if kind in scope.counts]


def build_lucene_queries(prefixes: Sequence[str], terms: Sequence[str]) -> list[str]:
    """Return queries that together match any of `terms` under any of `prefixes`. Each prefix is in one query."""
    terms = terms[:_MAX_LUCENE_CLAUSES]
    return [
        " ".join(prefix + term for prefix in batch for term in terms)
        for batch in batched(prefixes, _MAX_LUCENE_CLAUSES // len(terms), strict=False)
    ]


def serialize_terms(scope_key: str, kind: str, terms: Iterable[str]) -> str:
    prefix = get_term_prefix(scope_key, kind)
    return " ".join(prefix + term for term in terms)


def create_items(transaction: WriteTransaction, items: Sequence[NewItem]) -> None:
    rows_by_label: dict[str, list[Properties]] = defaultdict(list)
    passage_rows: list[Properties] = []
    positions = {}
    for item in items:
        first_passage, *other_passages = item.index_data.passages
        seq = item.seq or transaction.allocate_seq()
        inherited_properties = {
            "space": transaction.space_key,
            "scope": item.scope,
            "kind": item.kind,
            "state": item.state,
            "at": item.at,
            "until": item.until,
            "seq": seq,
            "heading": item.properties.get("heading"),
        }
        terms_property = "terms" if item.state == "active" else "dormant_terms"
        properties = {
            "uid": item.uid,
            "text": item.text,
            "tokens": item.index_data.tokens,
            "timeline": item.timeline,
            terms_property: serialize_terms(item.scope, item.kind, item.index_data.terms),
            **inherited_properties,
            **item.properties,
        }
        if item.state == "unindexed":
            row = {"properties": validate_properties(item.label, properties | {terms_property: None}), "vector": None}
        else:
            row = _build_row(transaction, item.label, properties, first_passage)
            passage_rows += (
                build_passage_row(transaction, item.uid, inherited_properties, passage) for passage in other_passages
            )
        rows_by_label[item.label].append(row)
        if item.timeline:
            positions[item.uid] = format_position(item.timeline, item.at, seq)
    for label, rows in rows_by_label.items():
        transaction.execute(queries.CREATE_ITEMS.fill(labels=":".join(MODELS[label].inherited_labels())), rows=rows)
    if passage_rows:
        transaction.execute(queries.CREATE_PASSAGES, rows=passage_rows)
    insert_into_timelines(transaction, positions)


def create_edges(transaction: WriteTransaction, edges: Sequence[EdgeSpec]) -> None:
    if edges:
        transaction.execute(queries.CREATE_EDGES, edges=list(edges))


def find_absent_items(transaction: ReadTransaction, uids: Sequence[str]) -> set[str]:
    return set(transaction.fetch_one(queries.FIND_ABSENT_ITEMS, uids=list(uids)))


def limit_batch_size(transaction: ReadTransaction, uids: Sequence[str]) -> list[str]:
    """Return the first of `uids` that one transaction can hold in the server's heap; at least one, if there is any."""
    batch, char_count = [], 0
    for row in transaction.fetch_all(queries.LOAD_ITEM_SIZES, uids=list(uids)):
        batch.append(row.uid)
        char_count += row.size
        if char_count > MAX_DELETED_CHARS:
            break
    return batch


def find_items_created_since(transaction: ReadTransaction, uids: Sequence[str], first_seq: int) -> list[ItemTextRow]:
    """Return the items among `uids` that were created after `first_seq` was allocated."""
    return transaction.fetch_all(queries.FIND_ITEMS_CREATED_SINCE, uids=list(uids), first_seq=first_seq)


def build_passage_row(
    transaction: WriteTransaction, parent_uid: str, inherited_properties: Properties, passage: IndexedPassage
) -> Properties:
    properties = {"uid": generate_uid(), "text": passage.text, "tokens": passage.tokens, "start": passage.start}
    return _build_row(transaction, "Passage", properties | inherited_properties, passage) | {"parent_uid": parent_uid}


def pack_or_queue_vector(transaction: WriteTransaction, uid: str, passage: IndexedPassage) -> PackedVector | None:
    """Return the passage's vector as a parameter. If it has none, add `uid` to `transaction.unembedded_uids`."""
    if passage.vector is None:
        transaction.unembedded_uids.append(uid)
    return pack_vector(passage.vector)


def _build_row(
    transaction: WriteTransaction, label: str, properties: Properties, passage: IndexedPassage
) -> Properties:
    vector = pack_or_queue_vector(transaction, properties["uid"], passage)
    if vector is None:
        properties = properties | {"unembedded": True}
    return {"properties": validate_properties(label, properties), "vector": vector}
