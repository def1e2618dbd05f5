"""Fits the default recipe's weights to labeled sets, and prints them as TOML.

usage: python pipelines/fit_weights.py SET.jsonl.gz...

The fit maximizes the likelihood of the evidence under a softmax over each question's candidates. Each set has the same
total weight. To detect overfitting, the script also runs two-fold cross-validation: it fits on half of the histories
and scores the other half. A set with one history is split by question.
"""

import tomllib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
import numpy as np
from labeled_sets import ensure_histories_stored, get_set_name, normalize_text
from scipy.optimize import minimize

from graphmem import Memory
from graphmem.text.tokens import count_tokens

type Array = np.ndarray[Any, Any]

DEFAULT_RECIPE = tomllib.loads((Path(__file__).parent / "recipes/default.toml").read_text())
SIGNAL_NAMES = list(DEFAULT_RECIPE["weights"])
# These signals keep the recipe's weights: the sets have no data for them, or have a bias that real usage does not.
FIXED_SIGNAL_NAMES = (
    "relation",
    "asked_assistant",
    "assistant",
    "event",
    "fact",
    "importance",
    "recency",
    "reranker",
    "same_turn",
)
LOGIT_SCALE = 10  # logit = score * LOGIT_SCALE
L2_PENALTY = 0.001
UNFILTERED_RECIPE = {"margin": 1000, "min_relevance": 0}  # `search` returns every candidate
FOLD_COUNT = 2
TOKEN_BUDGETS = (500, 1000, 2000)
MIN_PARTIAL_MATCH_CHARS = 41  # a shorter candidate can be a substring of the evidence by chance
ITEM_OVERHEAD_TOKENS = 7  # an estimate of the formatting that the compiler adds to each item
LENGTH_PENALTY_OFFSET_TOKENS = 3


@dataclass(frozen=True)
class Question:
    """One question and its candidates. Each array has one row for each candidate."""

    set_name: str
    fold: int
    signals: Array  # one column for each of SIGNAL_NAMES
    token_counts: Array
    evidence_matches: Array  # one Boolean column for each evidence text


def collect_questions(memory: Memory, set_path: Path) -> list[Question]:
    """Search for each question of the set, and return those that have at least one candidate."""
    stored_histories = list(ensure_histories_stored(memory, set_path))
    questions = []
    for history_index, (history, space) in enumerate(stored_histories):
        for question_index, question in enumerate(history["questions"]):
            items = space.search(question["text"], None, now=question.get("now"), recipe=UNFILTERED_RECIPE)
            if not items:
                continue
            split_index = history_index if len(stored_histories) > 1 else question_index
            questions.append(
                Question(
                    set_name=get_set_name(set_path),
                    fold=split_index % FOLD_COUNT,
                    signals=np.array([[item.signals.get(name, 0.0) for name in SIGNAL_NAMES] for item in items]),
                    token_counts=np.array([count_tokens(item.text) for item in items]),
                    evidence_matches=match_evidence([item.text for item in items], question["evidence"]),
                )
            )
    return questions


def match_evidence(candidate_texts: list[str], evidence_texts: list[str]) -> Array:
    """Return a Boolean matrix of whether each candidate contains each evidence text, or is a long part of it."""

    def is_match(candidate: str, evidence: str) -> bool:
        return evidence in candidate or (len(candidate) >= MIN_PARTIAL_MATCH_CHARS and candidate in evidence)

    normalized_candidates = [normalize_text(text) for text in candidate_texts]
    normalized_evidence = [normalize_text(text) for text in evidence_texts]
    return np.array(
        [[is_match(candidate, evidence) for evidence in normalized_evidence] for candidate in normalized_candidates]
    )


def compute_candidate_credits(question: Question) -> Array:
    """Return each candidate's credit. Each evidence text divides a credit of 1 among the candidates that match it."""
    match_counts = np.maximum(question.evidence_matches.sum(axis=0), 1)
    return np.asarray((question.evidence_matches / match_counts).sum(axis=1))


def fit_weights(all_questions: list[Question]) -> Array:
    """Return the weights that minimize the cross-entropy, in the order of SIGNAL_NAMES."""
    questions = [question for question in all_questions if question.evidence_matches.any()]
    question_counts = Counter(question.set_name for question in questions)
    set_count = len(question_counts)
    question_weights = np.array([1 / question_counts[question.set_name] / set_count for question in questions])

    # Each of these arrays has one row for each candidate of each question.
    signals = np.vstack([question.signals for question in questions])
    question_indexes = np.repeat(np.arange(len(questions)), [len(question.token_counts) for question in questions])
    sample_weights = question_weights[question_indexes]
    candidate_credits = np.concatenate([compute_candidate_credits(question) for question in questions])

    def normalize_per_question(values: Array) -> Array:
        return np.asarray(values / np.bincount(question_indexes, values)[question_indexes])

    target_probabilities = normalize_per_question(candidate_credits)

    def compute_loss_and_gradient(weights: Array) -> tuple[float, Array]:
        probabilities = normalize_per_question(np.exp(signals @ weights))
        cross_entropy = -(sample_weights * target_probabilities * np.log(probabilities)).sum()
        loss = cross_entropy + L2_PENALTY * weights @ weights
        gradient = signals.T @ (sample_weights * (probabilities - target_probabilities)) + 2 * L2_PENALTY * weights
        return loss, gradient

    initial_weights = LOGIT_SCALE * np.array(list(DEFAULT_RECIPE["weights"].values()))
    bounds = [
        (weight, weight) if name in FIXED_SIGNAL_NAMES else (None, None)
        for name, weight in zip(SIGNAL_NAMES, initial_weights, strict=True)
    ]
    result = minimize(compute_loss_and_gradient, initial_weights, jac=True, bounds=bounds)
    return np.asarray(result.x / LOGIT_SCALE)


def estimate_evidence_recall(question: Question, weights: Array, token_budget: int) -> float:
    """Estimate evidence recall without a server, by packing candidates by score and length as the compiler does."""
    token_costs = question.token_counts + ITEM_OVERHEAD_TOKENS
    length_penalties = DEFAULT_RECIPE["token_cost"] * np.log(token_costs + LENGTH_PENALTY_OFFSET_TOKENS)
    priorities = question.signals @ weights - length_penalties
    remaining_tokens = token_budget
    packed_indexes = []
    for index in np.argsort(-priorities):
        if token_costs[index] <= remaining_tokens:
            remaining_tokens -= token_costs[index]
            packed_indexes.append(index)
    return float(question.evidence_matches[packed_indexes].any(axis=0).mean())


def format_mean_recalls(questions: list[Question], weights_by_fold: list[Array]) -> str:
    """Format the mean evidence recall at each of TOKEN_BUDGETS. Each question uses the weights of its fold."""
    mean_recalls = [
        np.mean([estimate_evidence_recall(question, weights_by_fold[question.fold], budget) for question in questions])
        for budget in TOKEN_BUDGETS
    ]
    return " / ".join(f"{mean_recall:.3f}" for mean_recall in mean_recalls)


@click.command(help=__doc__)
@click.argument("sets", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(sets: list[Path]) -> None:
    with Memory() as memory:
        questions = [question for set_path in sets for question in collect_questions(memory, set_path)]
    weights = fit_weights(questions)
    weights_by_held_out_fold = [
        fit_weights([question for question in questions if question.fold != fold]) for fold in range(FOLD_COUNT)
    ]

    for set_name in map(get_set_name, sets):
        set_questions = [question for question in questions if question.set_name == set_name]
        fitted_recalls = format_mean_recalls(set_questions, [weights] * FOLD_COUNT)
        held_out_recalls = format_mean_recalls(set_questions, weights_by_held_out_fold)
        candidate_recall = np.mean([question.evidence_matches.any(axis=0).mean() for question in set_questions])
        click.echo(
            f"# {set_name:<13} fitted {fitted_recalls}; held out {held_out_recalls}; retrieved {candidate_recall:.3f}"
        )
    click.echo("[weights]")
    for signal_name, weight in zip(SIGNAL_NAMES, weights, strict=True):
        click.echo(f"{signal_name} = {weight:.3f}")


if __name__ == "__main__":
    main()
