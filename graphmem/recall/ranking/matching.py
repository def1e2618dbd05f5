"""Measures how well each hit matches the query, without regard to its neighbors."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from graphmem.recall.candidates import MILLISECONDS_PER_DAY, Hit, RetrievalResult
from graphmem.recall.query.parser import ParsedQuery

# BM25's usual constants. A term counts once in an item, which loses little in texts this short.
_BM25_K1 = 1.2
_BM25_B = 0.75
# The similarity assumed for an item that vector search did not return, relative to the lowest that it did.
_IMPUTED_SIMILARITY_RATIO = 0.7
_RARE_TERM_SOFTMAX_SCALE = 6  # a higher value gives more of a term's credit to the best hit that contains it
_RARE_TERM_IDF_EXPONENT = 4
# Proximity to a time range decays more slowly after it, because people report events after they happen.
_DECAY_DAYS_BEFORE_RANGE = 2
_DECAY_DAYS_AFTER_RANGE = 7
_MAX_DECAY_EXPONENT = 8  # proximity is 0 beyond this


class Match(NamedTuple):
    relative_similarity: float = 0.0  # divided by the best hit's
    relative_bm25: float = 0.0  # divided by the best hit's
    entity_coverage: float = 0.0  # the fraction of the query's entity IDF that the item mentions
    strength: float = 0.0  # combines relative similarity and BM25; the value that propagates to neighbors
    relevance: float = 0.0  # combines them on an absolute scale, which shows whether anything matches at all
    term_coverage: float = 0.0  # the fraction of the query's term IDF that the item contains


class ThreadScores(NamedTuple):
    """Scores by thread key."""

    max_strengths: dict[str, float]
    term_scores: dict[str, float]  # the IDF over threads of the terms that it contains, divided by the best thread's


_NO_MATCH = Match()


class HitMatches:
    """The `Match` of every hit of one query."""

    def __init__(self, retrieval: RetrievalResult, query: ParsedQuery) -> None:
        self.hits = hits = retrieval.hits
        self.corpus_size = retrieval.corpus_size
        self._term_idfs = retrieval.term_idfs
        self._total_term_idf = sum(self._term_idfs) or 1.0
        self._time_ranges_ms = [
            (time_range.start.timestamp() * 1000, time_range.end.timestamp() * 1000, time_range.likelihood)
            for time_range in query.time_ranges
        ]
        self._time_match_cache: dict[int, tuple[float, float]] = {}

        average_lengths = _compute_average_lengths(hits.values())
        idf_sums = {uid: sum(map(self._term_idfs.__getitem__, hit.term_indexes)) for uid, hit in hits.items()}
        bm25_scores = {
            uid: idf_sums[uid] / compute_length_norm(hit.tokens, average_lengths[hit.kind]) for uid, hit in hits.items()
        }
        max_bm25 = max(bm25_scores.values(), default=0) or 1.0
        max_similarity = max((hit.similarity or 0 for hit in hits.values()), default=0) or 1.0
        entity_idfs = retrieval.entity_idfs
        # The lower bound keeps a single common entity from having full coverage.
        total_entity_idf = max(sum(entity_idfs), estimate_max_idf(len(hits)))
        imputed_similarities = {
            kind: _IMPUTED_SIMILARITY_RATIO * similarity for kind, similarity in retrieval.min_similarities.items()
        }

        self._default_matches = {
            kind: Match(similarity / max_similarity) for kind, similarity in imputed_similarities.items()
        }
        self._matches: dict[str, Match] = {}
        for uid, hit in hits.items():
            similarity = imputed_similarities.get(hit.kind, 0.0) if hit.similarity is None else hit.similarity
            relative_similarity = similarity / max_similarity
            relative_bm25 = bm25_scores[uid] / max_bm25
            entity_coverage = (
                sum(map(entity_idfs.__getitem__, hit.entity_indexes)) / total_entity_idf if hit.entity_indexes else 0
            )
            strength = ((relative_similarity + relative_bm25) / 2) ** 2
            term_coverage = idf_sums[uid] / self._total_term_idf
            relevance = similarity + term_coverage
            self._matches[uid] = Match(
                relative_similarity, relative_bm25, entity_coverage, strength, relevance, term_coverage
            )
        self.strengths: dict[str | None, float] = {uid: match.strength for uid, match in self._matches.items()}
        self.rare_term_coverages = self._compute_rare_term_coverages()

    def get_match(self, uid: str, kind: str = "") -> Match:
        """Return the match of `uid`. An item that is not a hit has at most the imputed similarity for `kind`."""
        return self._matches.get(uid) or self._default_matches.get(kind, _NO_MATCH)

    def compute_term_coverage(self, uids: Iterable[str | None]) -> float:
        """Return the fraction of the query's term IDF that the items contain together."""
        term_indexes: set[int] = set()
        for uid in uids:
            if uid in self.hits:
                term_indexes.update(self.hits[uid].term_indexes)
        return sum(map(self._term_idfs.__getitem__, term_indexes)) / self._total_term_idf if term_indexes else 0.0

    def compute_complementary_coverage(self, uid: str, other_uid: str) -> float:
        """Return the fraction of the query's term IDF that `uid` contains and `other_uid` does not."""
        if not self.get_match(uid).term_coverage:
            return 0.0
        return self.compute_term_coverage([uid, other_uid]) - self.get_match(other_uid).term_coverage

    def match_time_ranges(self, at_ms: int) -> tuple[float, float]:
        """Return the likelihood that `at_ms` is in one of the query's time ranges and, if that is 0, its proximity."""
        if not self._time_ranges_ms:
            return 0.0, 0.0
        if at_ms not in self._time_match_cache:
            in_range = proximity = 0.0
            for start_ms, end_ms, likelihood in self._time_ranges_ms:
                if start_ms <= at_ms < end_ms:
                    in_range = max(in_range, likelihood)
                    continue
                if at_ms < start_ms:
                    exponent = (start_ms - at_ms) / _DECAY_DAYS_BEFORE_RANGE / MILLISECONDS_PER_DAY
                else:
                    exponent = (at_ms - end_ms) / _DECAY_DAYS_AFTER_RANGE / MILLISECONDS_PER_DAY
                if exponent < _MAX_DECAY_EXPONENT:
                    proximity = max(proximity, likelihood * math.exp(-exponent))
            self._time_match_cache[at_ms] = in_range, 0.0 if in_range else proximity
        return self._time_match_cache[at_ms]

    def score_threads(self) -> ThreadScores:
        max_strengths: dict[str, float] = defaultdict(float)
        terms_by_thread: dict[str, set[int]] = defaultdict(set)
        for uid, hit in self.hits.items():
            max_strengths[hit.thread_key] = max(max_strengths[hit.thread_key], self._matches[uid].strength)
            terms_by_thread[hit.thread_key].update(hit.term_indexes)
        frequencies = Counter(index for indexes in terms_by_thread.values() for index in indexes)
        idfs = {index: compute_thread_idf(frequency, len(terms_by_thread)) for index, frequency in frequencies.items()}
        idf_sums = {key: sum(map(idfs.__getitem__, indexes)) for key, indexes in terms_by_thread.items()}
        max_idf_sum = max(idf_sums.values(), default=0) or 1.0
        return ThreadScores(max_strengths, {key: idf_sum / max_idf_sum for key, idf_sum in idf_sums.items()})

    def _compute_rare_term_coverages(self) -> dict[str, float]:
        """Divide each rare term's credit among the hits that contain it, by a softmax over their strengths.

        The best hit for each term gains, so that each part of a question gets an answer.
        """
        softmax_weights_by_term: dict[int, dict[str, float]] = defaultdict(dict)
        for uid, hit in self.hits.items():
            if hit.term_indexes:
                softmax_weight = math.exp(_RARE_TERM_SOFTMAX_SCALE * math.sqrt(self._matches[uid].strength))
                for index in hit.term_indexes:
                    softmax_weights_by_term[index][uid] = softmax_weight
        max_idf = estimate_max_idf(self.corpus_size)
        credits: dict[str, float] = defaultdict(float)
        for index, softmax_weights in softmax_weights_by_term.items():
            term_credit = min(self._term_idfs[index] / max_idf, 1) ** _RARE_TERM_IDF_EXPONENT
            credit_per_weight = term_credit / sum(softmax_weights.values())
            for uid, softmax_weight in softmax_weights.items():
                credits[uid] += softmax_weight * credit_per_weight
        return {uid: math.sqrt(credit) for uid, credit in credits.items()}


def compute_length_norm(tokens: int, average_tokens: float) -> float:
    """Return BM25's denominator for a term frequency of 1."""
    return 1 + _BM25_K1 * (1 - _BM25_B + _BM25_B * tokens / average_tokens)


def estimate_max_idf(item_count: int) -> float:
    """Return approximately the IDF of a term that only one of `item_count` items contains. It is always positive."""
    return math.log(item_count + 2)


def compute_thread_idf(frequency: int, thread_count: int) -> float:
    return math.log((thread_count + 1) / frequency)


def _compute_average_lengths(hits: Iterable[Hit]) -> dict[str, float]:
    """Return the average token count of the hits of each kind, at least 1."""
    lengths_by_kind: dict[str, list[int]] = defaultdict(list)
    for hit in hits:
        lengths_by_kind[hit.kind].append(hit.tokens)
    return {kind: max(sum(lengths) / len(lengths), 1) for kind, lengths in lengths_by_kind.items()}
