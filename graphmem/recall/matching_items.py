"""Finds the items that a request to forget refers to. It is strict, because they are deleted, and it has no limit."""

from graphmem.editing.facts import list_deleted_versions
from graphmem.errors import InputError
from graphmem.recall import queries
from graphmem.records import Item
from graphmem.store.cypher import pack_vector
from graphmem.store.items import list_term_prefixes
from graphmem.store.space_transactions import ReadTransaction
from graphmem.text.required_terms import RequiredTerm, list_required_terms
from graphmem.text.terms import extract_terms
from graphmem.transactions.embedders import ActiveEmbedder
from graphmem.transactions.runner import TransactionRunner, check_generation

_KINDS = ("message", "log", "event", "fact", "chunk")
_MIN_SIMILARITY = 0.8  # on a scale from the model's baseline (0) to identical (1)
_MAX_SIMILAR_ITEMS = 1000
_BY_TERMS = "contains the query's rare terms"
_BY_SIMILARITY = "is very similar to the query"
_BY_LINEAGE = "is an earlier value of a matching fact"


def find_matching_items(
    runner: TransactionRunner, query: str, timeout: float | None, *, for_deletion: bool
) -> list[Item]:
    """Return the matches, oldest first. `for_deletion` adds the items that recall excludes but that are stored."""
    terms = list_required_terms(query)
    if not terms:
        raise InputError(f"query is {query[:40]!r}, which has no word to match. Name what to forget.")

    def embed_and_find(embedder: ActiveEmbedder) -> list[Item]:
        vector = embedder.embed_query(query)

        def find_items(transaction: ReadTransaction) -> list[Item]:
            check_generation(embedder, transaction)
            reasons = dict.fromkeys(_search_by_terms(transaction, terms, include_hidden=for_deletion), _BY_TERMS)
            if embedder.model and vector is not None:
                baseline = embedder.model.baseline_similarity
                similar_uids = transaction.fetch_one(
                    queries.FIND_SIMILAR_ITEMS,
                    vector=pack_vector(vector),
                    kinds=_KINDS,
                    min_score=(1 + baseline + (1 - baseline) * _MIN_SIMILARITY) / 2,  # the index's scale for a cosine
                    limit=_MAX_SIMILAR_ITEMS,
                )
                reasons = dict.fromkeys(similar_uids, _BY_SIMILARITY) | reasons
            items = _load_items(transaction, reasons)
            if for_deletion:
                versions = list_deleted_versions(transaction, [item.uid for item in items if item.kind == "fact"])
                items = _load_items(transaction, {version.uid: _BY_LINEAGE for version in versions} | reasons)
            return items

        return runner.run_read(find_items, timeout)

    return runner.run_with_embedder(embed_and_find)


def _search_by_terms(transaction: ReadTransaction, terms: list[RequiredTerm], *, include_hidden: bool) -> list[str]:
    lucene_queries = [
        " AND ".join(_format_lucene_term(prefix, term) for term in terms)
        for prefix in list_term_prefixes(transaction, _KINDS)
    ]
    uids = transaction.fetch_one(queries.FIND_ITEMS_BY_TERMS, lucene_queries=lucene_queries)
    if include_hidden:
        rows = transaction.stream(queries.LIST_HIDDEN_ITEMS, kinds=_KINDS)
        uids += [row.uid for row in rows if _has_terms(row.text, terms)]
    return uids


def _format_lucene_term(prefix: str, term: RequiredTerm) -> str:
    return f"({' OR '.join(prefix + spelling for spelling in term)})"


def _has_terms(text: str, required_terms: list[RequiredTerm]) -> bool:
    terms = set(extract_terms(text))
    return not any(required_term.isdisjoint(terms) for required_term in required_terms)


def _load_items(transaction: ReadTransaction, reasons: dict[str, str]) -> list[Item]:
    return [
        Item(
            row.id,
            row.kind,
            row.text,
            transaction.convert_to_local(row.at),
            1.0,
            reasons[row.uid],
            {},
            row.label,
            uid=row.uid,
        )
        for row in transaction.fetch_all(queries.LOAD_MATCHING_ITEMS, uids=list(reasons))
    ]
