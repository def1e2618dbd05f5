"""Builds the results of a search, which has an item limit instead of a token budget."""

from collections.abc import Collection, Mapping, Sequence

from graphmem.recall.candidates import Candidate, RankedCandidate
from graphmem.recall.compiler.excerpt import extract_excerpt
from graphmem.recall.compiler.formatting import rank_correction

_CHARS_PER_TOKEN = 4


def select_search_results(
    ranking: Sequence[RankedCandidate], corrections: Mapping[str, Sequence[Candidate]], limit: int | None
) -> list[RankedCandidate]:
    """Return the first `limit` relevant candidates of `ranking`. An outdated one is preceded by its corrections."""
    results: dict[str, RankedCandidate] = {}
    for ranked in ranking:
        if ranked.below_threshold:
            continue
        ranked_corrections = (rank_correction(fact, ranked) for fact in corrections.get(ranked.candidate.uid, ()))
        results |= {
            result.candidate.uid: result
            for result in (*ranked_corrections, ranked)
            if result.candidate.uid not in results
        }
        if limit is not None and len(results) >= limit:
            break
    return list(results.values())[:limit]


def extract_snippet(ranked: RankedCandidate, query_terms: Collection[str], max_chars: int | None) -> str:
    """Return the candidate's text, or an excerpt of about `max_chars` if the text is longer."""
    text = ranked.candidate.text
    if max_chars and len(text) > max_chars:
        return extract_excerpt(text, query_terms, ranked.passage_offset, max_chars // _CHARS_PER_TOKEN)
    return text
