"""Adjusts the scores of the best candidates with a cross-encoder."""

from collections.abc import Mapping, Sequence
from statistics import median

from graphmem.inference.reranker import Reranker
from graphmem.recall.candidates import Candidate, RankedCandidate
from graphmem.recall.recipe import Recipe

_SECOND_HOP_SIGNALS = ("shared_entity", "shared_name", "cited")
_LOGIT_SCALE = 10
_MAX_TEXT_CHARS = 1000
_MAX_QUESTION_CHARS = 100


def rerank_candidates(
    reranker: Reranker,
    query_text: str,
    ranking: Sequence[RankedCandidate],
    candidates: Mapping[str, Candidate],
    recipe: Recipe,
) -> None:
    """Add the signal `reranker` to the best `recipe.rerank` of `ranking`, and update their scores. Do not sort.

    The signal is never negative, so that no reranked candidate falls below one that was not reranked.
    """
    top_candidates = [ranked for ranked in ranking if not ranked.below_threshold][: recipe.rerank]
    if not top_candidates:
        return
    logits = reranker(query_text, [_format_reranker_input(ranked, candidates) for ranked in top_candidates])
    median_logit, max_logit = median(logits), max(logits)
    for ranked, logit in zip(top_candidates, logits, strict=True):
        # A second-hop candidate does not resemble the query, so it gains with the candidate that led to it.
        hop_strength = max(ranked.signals.get(name, 0) for name in _SECOND_HOP_SIGNALS)
        value = max(logit - median_logit, hop_strength * (max_logit - median_logit)) / _LOGIT_SCALE
        ranked.signals = {**ranked.signals, "reranker": value}
        ranked.score += recipe.weights["reranker"] * value


def _format_reranker_input(ranked: RankedCandidate, candidates: Mapping[str, Candidate]) -> str:
    """Return the candidate's label and best passage, preceded by the question if the candidate answers one."""
    candidate = ranked.candidate
    question = candidates.get(candidate.previous_uid or "") if "answers" in ranked.signals else None
    parts = [
        question.text[-_MAX_QUESTION_CHARS:] if question else None,
        f"{candidate.label}:" if candidate.label else None,
        candidate.text[ranked.passage_offset :][:_MAX_TEXT_CHARS],
    ]
    return " ".join(filter(None, parts))
