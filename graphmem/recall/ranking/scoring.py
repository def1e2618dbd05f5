"""Scores each candidate as a weighted sum of its signals."""

import operator
from collections.abc import Mapping, Sequence
from functools import partial

from graphmem.graph.events.inputs import EDITED_ORIGIN, LLM_ORIGIN
from graphmem.recall.candidates import Candidate, ExpansionEdge, RankedCandidate
from graphmem.recall.query.parser import ParsedQuery
from graphmem.recall.ranking.explanation import explain_score
from graphmem.recall.ranking.matching import HitMatches
from graphmem.recall.ranking.propagation import propagate_scores
from graphmem.recall.ranking.relevance import RelevanceFilter
from graphmem.recall.ranking.signals import SignalExtractor
from graphmem.recall.recipe import Recipe

_ABSTRACTIVE_ORIGINS = (LLM_ORIGIN, EDITED_ORIGIN)
_EVENT_BOOST = 0.3  # enough for the compiler to add an event before its sources, regardless of their lengths


def rank_candidates(
    query: ParsedQuery,
    matches: HitMatches,
    candidates: Mapping[str, Candidate],
    edges: Sequence[ExpansionEdge],
    recipe: Recipe,
) -> list[RankedCandidate]:
    """Return the candidates in descending score order. The newer candidate wins a tie."""
    weights = recipe.weights
    extractor = SignalExtractor(query, matches, candidates, recipe)
    signals_by_uid = {uid: extractor.compute_signals(candidate) for uid, candidate in candidates.items()}
    scores = {uid: compute_weighted_sum(signals, weights) for uid, signals in signals_by_uid.items()}
    propagated_by_uid = propagate_scores(query, candidates, scores, matches, edges, follow_names=recipe.entities)

    ranking = []
    for uid, candidate in candidates.items():
        signals, score, hit = signals_by_uid[uid], scores[uid], matches.hits.get(uid)
        if propagated := propagated_by_uid.get(uid):
            signals |= propagated.values
            score += compute_weighted_sum(propagated.values, weights)
        explain = partial(explain_score, query, hit, signals, weights, propagated.reasons if propagated else {})
        passage_offset = hit.passage_offset if hit else 0
        ranking.append(RankedCandidate(candidate, score, explain, signals, passage_offset=passage_offset))
    ranking.sort(key=lambda ranked: (ranked.score, ranked.candidate.at_ms, ranked.candidate.seq), reverse=True)

    most_relevant_uid = max(candidates, key=lambda uid: matches.get_match(uid).relevance, default="")
    RelevanceFilter(query, matches, most_relevant_uid, recipe).mark_below_threshold(ranking)
    return ranking


def boost_events(ranking: Sequence[RankedCandidate]) -> list[RankedCandidate]:
    """Raise each abstractive event's score above its relevant source messages', and return `ranking` sorted again.

    Such an event summarizes its sources, so the compiler adds it first and then omits them.
    """
    ranked_by_uid = {ranked.candidate.uid: ranked for ranked in ranking}
    for event in ranking:
        if event.candidate.origin not in _ABSTRACTIVE_ORIGINS:
            continue
        sources = (ranked_by_uid.get(uid) for uid in event.candidate.source_uids or ())
        if source_scores := [source.score for source in sources if source and not source.below_threshold]:
            event.score = max(event.score, max(source_scores) + _EVENT_BOOST)
            event.below_threshold = False
    return sorted(ranking, key=lambda ranked: ranked.score, reverse=True)


def compute_weighted_sum(signals: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return float(sum(map(operator.mul, map(weights.__getitem__, signals), signals.values(), strict=True)))
