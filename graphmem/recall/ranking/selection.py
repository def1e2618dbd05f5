"""Selects the items to load, by a preliminary score that needs neither their texts nor their neighbors."""

import heapq
from bisect import bisect
from collections.abc import Mapping, Sequence
from itertools import accumulate

from graphmem.recall.candidates import ExpansionEdge, Hit
from graphmem.recall.query.parser import ParsedQuery
from graphmem.recall.ranking.matching import HitMatches

_SHORT_ITEM_TOKENS = 25
_MAX_SEED_FACTOR = 2  # the maximum number of seeds, as a multiple of the candidate limit


def select_seeds(
    query: ParsedQuery, matches: HitMatches, weights: Mapping[str, float], candidate_limit: int
) -> list[str]:
    """Return the uids of the best hits, best first.

    There are more than `candidate_limit` if the hits are short, because more of them then fit in a context.
    """
    speaker_weight = weights["speaker"] / 2

    def compute_preliminary_score(hit: Hit) -> tuple[float, int]:
        match = matches.get_match(hit.uid)
        in_range, proximity = matches.match_time_ranges(hit.at_ms)
        score = weights["meaning"] * match.relative_similarity + weights["keywords"] * match.relative_bm25
        score += (
            weights["entity"] * match.entity_coverage
            + weights["period"] * in_range
            + weights["near_period"] * proximity
        )
        score += weights["covers"] * matches.rare_term_coverages.get(hit.uid, 0)
        score += speaker_weight * (hit.speaker in query.speaker_ids)
        return score, hit.at_ms  # the newer hit wins a tie

    best_hits = heapq.nlargest(_MAX_SEED_FACTOR * candidate_limit, matches.hits.values(), key=compute_preliminary_score)
    cumulative_tokens = list(accumulate(hit.tokens for hit in best_hits))
    count_within_token_limit = bisect(cumulative_tokens, candidate_limit * _SHORT_ITEM_TOKENS)
    return [hit.uid for hit in best_hits[: max(candidate_limit, count_within_token_limit)]]


def select_timeline_seeds(seed_uids: Sequence[str]) -> Sequence[str]:
    """Return the seeds whose timeline neighbors are worth loading: the better half."""
    return seed_uids[: (len(seed_uids) + 1) // 2]


def select_expansion_targets(matches: HitMatches, edges: Sequence[ExpansionEdge], limit: int) -> list[str]:
    """Return the uids of the best `limit` distinct targets of `edges`, best first."""

    def compute_preliminary_score(edge: ExpansionEdge) -> float:
        complementary_coverage = matches.compute_complementary_coverage(edge.target_uid, edge.source_uid)
        target_score = 1 / edge.fan_out + complementary_coverage + matches.get_match(edge.target_uid).strength
        return edge.is_relation + matches.get_match(edge.source_uid).strength * target_score

    best_edges = sorted(edges, key=compute_preliminary_score, reverse=True)
    return list(dict.fromkeys(edge.target_uid for edge in best_edges))[:limit]
