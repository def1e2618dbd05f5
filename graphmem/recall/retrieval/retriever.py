"""Searches by keyword, entity, time and vector. Each search filters by scope, kind and state before its limit."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC

from graphmem.inference.embedding import Vector
from graphmem.recall.candidates import Hit, RetrievalResult, get_thread_key
from graphmem.recall.query.parser import ParsedQuery
from graphmem.recall.retrieval import queries
from graphmem.recall.retrieval.queries import EntityHitRow, HitRow
from graphmem.store.cypher import Properties, pack_vector
from graphmem.store.items import build_lucene_queries, list_term_prefixes
from graphmem.store.space_transactions import ReadTransaction

_MAX_HITS_PER_TERM = 200
_MAX_HITS_PER_ENTITY = 60
_MAX_NEWEST_HITS_PER_TIME_RANGE = 20
_MAX_VECTOR_HITS_PER_TIME_RANGE = 40
_VECTOR_HITS_PER_CANDIDATE = 2
_IDF_SMOOTHING = 0.5


class CandidateRetriever:
    """Runs the index searches for one query, and merges their rows into one `Hit` for each item."""

    def __init__(
        self, transaction: ReadTransaction, query: ParsedQuery, kinds: Sequence[str], candidate_limit: int
    ) -> None:
        self._transaction = transaction
        self._query = query
        self._candidate_limit = candidate_limit
        self._item_counts = {kind: count for kind, count in transaction.count_items().items() if kind in kinds}
        self._corpus_size = sum(self._item_counts.values())
        self._term_prefixes = {kind: list_term_prefixes(transaction, [kind]) for kind in self._item_counts}
        self._hits: dict[str, Hit] = {}

    def retrieve(self, wait_for_vector: Callable[[], Vector | None], baseline_similarity: float) -> RetrievalResult:
        """Run every search. Vector search runs late, so that the query is embedded during the other searches.

        `wait_for_vector` returns the query's vector, or None to skip vector search. `baseline_similarity` is the
        model's cosine for unrelated texts.
        """
        term_idfs, common_term_indexes = self._search_by_keyword()
        entity_idfs = self._search_by_entity()
        if self._query.time_ranges:
            self._search_by_time_range()
        vector = wait_for_vector()
        min_similarities = {} if vector is None else self._search_by_vector(vector, baseline_similarity)
        if common_term_indexes:
            self._search_by_common_keywords(common_term_indexes)
        return RetrievalResult(self._hits, self._corpus_size, term_idfs, entity_idfs, min_similarities)

    def _search_by_keyword(self) -> tuple[list[float], list[int]]:
        """Return each term's IDF, and the indexes of the common terms, whose search reached _MAX_HITS_PER_TERM.

        Lucene's scores depend on other tenants' texts, so it only finds the hits, and the IDF is computed here.
        """
        terms = self._query.terms
        if not terms:
            return [], []
        searches = [
            {"term_index": index, "lucene_query": lucene_query}
            for index, term in enumerate(terms)
            for prefixes in self._term_prefixes.values()
            for lucene_query in build_lucene_queries(prefixes, [term])
        ]
        rows = self._transaction.fetch_all(queries.SEARCH_BY_KEYWORD, searches=searches, limit=_MAX_HITS_PER_TERM)
        for row in rows:
            self._ensure_hit(row).term_indexes = row.term_indexes
        hit_counts = Counter((index, row.kind) for row in rows for index in row.term_indexes)
        frequencies = [0.0] * len(terms)
        for (index, kind), hit_count in hit_counts.items():
            frequencies[index] += estimate_frequency(hit_count, _MAX_HITS_PER_TERM, self._item_counts[kind])
        common_indexes = {index for (index, _), hit_count in hit_counts.items() if hit_count >= _MAX_HITS_PER_TERM}
        return [compute_idf(frequency, self._corpus_size) for frequency in frequencies], sorted(common_indexes)

    def _search_by_common_keywords(self, common_term_indexes: list[int]) -> None:
        """Match the common terms against the items with the most terms, the newest items, and the vector hits.

        The search for a common term is truncated, and returns only its oldest items.
        """
        terms = self._query.terms
        searches = [
            {"kind": kind, "lucene_query": lucene_query}
            for kind, prefixes in self._term_prefixes.items()
            for lucene_query in build_lucene_queries(prefixes, terms)
        ]
        rows = self._transaction.fetch_all(
            queries.SEARCH_BY_COMMON_KEYWORDS,
            searches=searches,
            uids=[uid for uid, hit in self._hits.items() if hit.similarity is not None],
            # Every term prefix ends in "_", and stored terms are separated by spaces.
            common_terms=[{"index": index, "suffix": f"_{terms[index]} "} for index in common_term_indexes],
            limit=self._candidate_limit,
        )
        for row in rows:
            hit = self._ensure_hit(row)
            hit.term_indexes = list({*hit.term_indexes, *row.term_indexes})

    def _search_by_entity(self) -> list[float]:
        """Return the IDF of each entity of the query."""
        entity_uids = [entity.uid for entity in self._query.entities]
        if not entity_uids:
            return []
        rows_by_entity: dict[str, list[EntityHitRow]] = defaultdict(list)
        for row in self._transaction.fetch_all(
            queries.SEARCH_BY_ENTITY,
            entity_uids=list(set(entity_uids)),
            kinds=list(self._item_counts),
            limit=_MAX_HITS_PER_ENTITY,
        ):
            rows_by_entity[row.entity_uid].append(row)
        idfs = []
        for index, entity_uid in enumerate(entity_uids):
            rows = rows_by_entity[entity_uid]
            for row in rows:
                self._ensure_hit(row).entity_indexes.append(index)
            frequency = estimate_frequency(len(rows), _MAX_HITS_PER_ENTITY, self._corpus_size)
            idfs.append(compute_idf(frequency, self._corpus_size))
        return idfs

    def _search_by_time_range(self) -> None:
        searches = self._build_time_range_searches()
        for row in self._transaction.fetch_all(
            queries.SEARCH_BY_TIME_RANGE, searches=searches, limit=_MAX_NEWEST_HITS_PER_TIME_RANGE
        ):
            self._ensure_hit(row)

    def _search_by_vector(self, vector: Vector, baseline_similarity: float) -> dict[str, float]:
        """Search within each time range and then without one. Return the latter's lowest similarity for each kind."""

        def run_searches(searches: list[Properties], limit: int) -> dict[str, float]:
            rows = self._transaction.fetch_all(
                queries.SEARCH_BY_VECTOR, searches=searches, vector=pack_vector(vector), limit=limit
            )
            similarities = compute_similarities([row.score for row in rows], baseline_similarity)
            min_similarities: dict[str, float] = {}
            for row, similarity in zip(rows, similarities, strict=True):
                hit = self._ensure_hit(row)
                if hit.similarity is None or similarity > hit.similarity:
                    hit.similarity, hit.passage_offset = similarity, row.passage_offset
                min_similarities[hit.kind] = min(min_similarities.get(hit.kind, 1.0), similarity)
            return min_similarities

        if time_range_searches := self._build_time_range_searches():
            run_searches(time_range_searches, _MAX_VECTOR_HITS_PER_TIME_RANGE)
        kind_searches = [{"kind": kind} for kind in self._item_counts]
        return run_searches(kind_searches, _VECTOR_HITS_PER_CANDIDATE * self._candidate_limit)

    def _build_time_range_searches(self) -> list[Properties]:
        # A chunk's time is when its document was added, which is unrelated to its content.
        return [
            {"kind": kind, "start": time_range.start.astimezone(UTC), "end": time_range.end.astimezone(UTC)}
            for time_range in self._query.time_ranges
            for kind in self._item_counts
            if kind != "chunk"
        ]

    def _ensure_hit(self, row: HitRow) -> Hit:
        """Return the hit for the item of `row`, creating it if no earlier row had that item."""
        if (hit := self._hits.get(row.uid)) is None:
            thread_key = get_thread_key(row.kind, row.timeline or row.uid, row.at_ms, self._query.now)
            hit = self._hits[row.uid] = Hit(row.uid, row.kind, row.tokens, thread_key, row.at_ms, row.speaker)
        return hit


def estimate_frequency(hit_count: int, limit: int, corpus_size: int) -> float:
    """Return the document frequency. If the search reached `limit`, use the geometric mean of it and `corpus_size`."""
    return hit_count if hit_count < limit else math.sqrt(limit * max(corpus_size, limit))


def compute_idf(frequency: float, corpus_size: int) -> float:
    """Return BM25's inverse document frequency. An estimated `frequency` may exceed `corpus_size`."""
    item_count = max(corpus_size, frequency)
    return math.log(1 + (item_count - frequency + _IDF_SMOOTHING) / (max(frequency, 1) + _IDF_SMOOTHING))


def compute_similarities(index_scores: Iterable[float], baseline: float) -> list[float]:
    """Convert vector index scores, which are (1 + cosine) / 2, to a scale where the cosine `baseline` is 0."""
    return [max(0.0, (2 * score - 1 - baseline) / (1 - baseline)) for score in index_scores]
