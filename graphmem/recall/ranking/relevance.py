"""Decides which candidates are too irrelevant to return, even if the budget allows them.

A score is relative to the best hit, so it cannot show that nothing matches well. `Match.relevance` is absolute.
"""

import math
from collections.abc import Mapping, Sequence

from graphmem.recall.candidates import RankedCandidate
from graphmem.recall.query.parser import ParsedQuery
from graphmem.recall.ranking.matching import HitMatches
from graphmem.recall.recipe import Recipe

_NEIGHBOR_SIGNALS = ("answers", "previous", "next", "two_before", "two_after", "same_turn")
_SUPPORT_SIGNALS = (*_NEIGHBOR_SIGNALS, "shared_entity", "shared_name", "relation", "cited", "event")
_MIN_SUPPORT = 0.25  # the value at which one of _SUPPORT_SIGNALS substitutes for relevance
# The values at which a link keeps a candidate regardless of its score.
_MIN_RELATION_SUPPORT = 0.25
_MIN_SHARED_ENTITY_SUPPORT = 0.75
_MIN_FRACTION_OF_TOP_RELEVANCE = 0.15
_TOP_RANK_FRACTION = 0.06  # a candidate that ranks within this fraction of the corpus needs no other support

_FULL_CONFIDENCE_SURPLUS = 0.4  # the top relevance above `min_relevance` at which the whole margin applies
_LOW_CONFIDENCE = 0.5
_MAX_EXTRA_RANKS = 12  # for a general question, multiplied by the confidence
_CHANCE_RELEVANCE_PER_LOG_SIZE = 0.06  # the top relevance of any query gains this when the corpus grows by a factor e
_SMALL_CORPUS_SIZE = 20


class RelevanceFilter:
    """Keeps fewer candidates the less relevant the most relevant one, `top_uid`, is."""

    def __init__(self, query: ParsedQuery, matches: HitMatches, top_uid: str, recipe: Recipe) -> None:
        self._matches = matches
        self._margin = recipe.margin
        self._unconditional_rank_count = int(matches.corpus_size * _TOP_RANK_FRACTION)
        self._has_match = True
        self._min_candidate_relevance = 0.0
        self._confidence = 1.0
        if min_relevance := recipe.min_relevance:  # 0 disables the cutoff
            top_relevance = matches.get_match(top_uid).relevance
            self._has_match = top_relevance > min_relevance
            self._min_candidate_relevance = compute_min_candidate_relevance(top_relevance, min_relevance)
            chance_relevance = _estimate_chance_relevance(query, matches, top_uid)
            self._confidence = compute_confidence(top_relevance - min_relevance - chance_relevance)
        # If nothing matches well, the scores are close together, and even a narrow margin would keep many candidates.
        self._rank_limit = math.inf
        if query.is_chat_turn and not _is_about_memory(query) and self._confidence < 1:
            self._rank_limit = 1 + _MAX_EXTRA_RANKS * self._confidence

    def mark_below_threshold(self, ranking: Sequence[RankedCandidate]) -> None:
        """Set `below_threshold` on each of `ranking`, which is in descending score order."""
        top_score = None  # of the first candidate that is not excluded regardless of its score
        for rank, ranked in enumerate(ranking):
            margin = self._get_score_margin(ranked.candidate.uid, ranked.candidate.kind, ranked.signals, rank)
            if margin is None:
                ranked.below_threshold = True
                continue
            if top_score is None:
                top_score = ranked.score
            ranked.below_threshold = ranked.score < top_score - margin

    def _get_score_margin(self, uid: str, kind: str, signals: Mapping[str, float], rank: int) -> float | None:
        """Return the maximum allowed difference between the top score and the score of candidate `uid`.

        `rank` is the candidate's zero-based index in descending score order. Return None to exclude the candidate
        regardless of its score, and `math.inf` to include it regardless of its score.
        """
        if rank >= self._rank_limit:
            return None
        # "What did you recommend?" may match nothing, and still requests the assistant's messages.
        is_requested = (
            signals["entity"]
            or (signals["period"] and kind != "fact")
            or (signals.get("asked_assistant") and self._confidence < _LOW_CONFIDENCE)
        )
        if not is_requested:
            if not self._has_match:
                return None
            if rank >= self._unconditional_rank_count and not self._is_relevant_or_supported(uid, signals):
                return None
        has_link_support = (
            signals.get("relation", 0) >= _MIN_RELATION_SUPPORT
            or signals.get("shared_entity", 0) >= _MIN_SHARED_ENTITY_SUPPORT
        )
        if has_link_support:
            return math.inf
        return self._margin if is_requested else self._margin * self._confidence

    def _is_relevant_or_supported(self, uid: str, signals: Mapping[str, float]) -> bool:
        if self._matches.get_match(uid).relevance >= self._min_candidate_relevance:
            return True
        return max(signals.get(name, 0) for name in _SUPPORT_SIGNALS) >= _MIN_SUPPORT


def compute_min_candidate_relevance(top_relevance: float, min_relevance: float) -> float:
    """Return the relevance that an unsupported candidate needs: at least two thirds of `min_relevance`."""
    return max(min_relevance * 2 / 3, top_relevance * _MIN_FRACTION_OF_TOP_RELEVANCE)


def compute_confidence(relevance_surplus: float) -> float:
    """Return the fraction of the recipe's margin that applies, from 0 to 1."""
    return min(max(relevance_surplus, 0) / _FULL_CONFIDENCE_SURPLUS, 1) ** 2


def _is_about_memory(query: ParsedQuery) -> bool:
    """Return whether `query` refers to a person, a known entity or a time, unlike a general-knowledge question."""
    return bool(
        query.is_personal or query.entities or query.speaker_names or query.time_ranges or query.asks_about_assistant
    )


def _estimate_chance_relevance(query: ParsedQuery, matches: HitMatches, top_uid: str) -> float:
    """Return the relevance that `top_uid` may have by chance: a general question resembles part of any long chat."""
    if _is_about_memory(query):
        return 0.0
    top_hit = matches.hits.get(top_uid)
    chance_relevance = 0.0
    if top_hit is None or top_hit.kind != "chunk":
        chance_relevance = _CHANCE_RELEVANCE_PER_LOG_SIZE * math.log(max(matches.corpus_size / _SMALL_CORPUS_SIZE, 1))
    shares_only_one_term = top_hit is not None and len(top_hit.term_indexes) == 1 and len(query.terms) > 1
    if query.is_chat_turn and shares_only_one_term:
        chance_relevance += matches.get_match(top_uid).term_coverage / 2
    return chance_relevance
