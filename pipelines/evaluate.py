"""Scores evidence recall on labeled sets: the fraction of a question's evidence texts that its context contains.

usage: python pipelines/evaluate.py SET.jsonl.gz... [--budget N]... [--recipe NAME]

The script stores each history in its own space, so set GRAPHMEM_HOME to a directory that contains no important data.
"""

import json
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median
from typing import IO, Any

import click
from labeled_sets import History, ensure_histories_stored, get_set_name, normalize_text

from graphmem import Memory, Space
from graphmem.text.tokens import count_tokens


@dataclass(frozen=True)
class QuestionResult:
    history_id: str
    question_index: int
    question: dict[str, Any]
    context_text: str
    token_count: int
    recall_seconds: float
    score: float


def compute_evidence_recall(evidence_texts: list[str], context_text: str) -> float:
    normalized_context = normalize_text(context_text)
    return mean(normalize_text(evidence_text) in normalized_context for evidence_text in evidence_texts)


def evaluate_questions(
    stored_histories: list[tuple[History, Space]], token_budget: int, recipe: dict[str, Any]
) -> Iterator[QuestionResult]:
    for history, space in stored_histories:
        for question_index, question in enumerate(history["questions"]):
            start_time = time.perf_counter()
            context_text = space.recall(question["text"], token_budget, now=question.get("now"), recipe=recipe).text
            recall_seconds = time.perf_counter() - start_time
            token_count = count_tokens(context_text)
            scored_text = context_text if token_count <= token_budget else ""  # a context over its budget scores 0
            yield QuestionResult(
                history_id=history["id"],
                question_index=question_index,
                question=question,
                context_text=context_text,
                token_count=token_count,
                recall_seconds=recall_seconds,
                score=compute_evidence_recall(question["evidence"], scored_text),
            )


def consolidate_spaces(set_name: str, spaces: list[Space]) -> None:
    """Consolidate each space, and print the totals."""
    reports = [space.consolidate() for space in spaces]
    message_count = sum(report.messages for report in reports)
    event_count = sum(report.events for report in reports)
    fact_count = sum(report.facts for report in reports)
    click.echo(f"{set_name:<13} consolidated: {message_count} messages, {event_count} events, {fact_count} facts")


def write_contexts(file: IO[str], results: list[QuestionResult], token_budget: int) -> None:
    for result in results:
        record = {
            "history": result.history_id,
            "question": result.question_index,
            "budget": token_budget,
            "text": result.context_text,
        }
        print(json.dumps(record, ensure_ascii=False), file=file)


def print_scores(set_name: str, results: list[QuestionResult], token_budget: int, *, by_kind: bool) -> None:
    """Print one line, in the format that plot.py parses."""
    scores_by_kind: dict[str, list[float]] = defaultdict(list)
    for result in results:
        scores_by_kind["all"].append(result.score)
        if by_kind:
            scores_by_kind[result.question["kind"]].append(result.score)
    formatted_scores = "  ".join(f"{kind} {mean(scores):.3f}" for kind, scores in scores_by_kind.items())
    mean_token_count = mean(result.token_count for result in results)
    median_ms = median(result.recall_seconds for result in results) * 1000
    click.echo(
        f"{set_name:<13} {token_budget:>5} tokens: {formatted_scores}  "
        f"({mean_token_count:.0f} tokens used, {median_ms:.1f} ms)"
    )


@click.command(help=__doc__)
@click.argument("sets", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--budget", "token_budgets", multiple=True, type=int, default=(500, 1000, 2000), show_default=True)
@click.option("--recipe", "base_recipe", default="default", show_default=True, help="A recipe's name or file.")
@click.option("--override", "overrides_json", default="{}", help="Recipe settings, as JSON.")
@click.option("--consolidate", is_flag=True, help="Consolidate each history first. The spaces remain consolidated.")
@click.option("--by-kind", is_flag=True, help="Also score each kind of question.")
@click.option(
    "--contexts",
    "contexts_file",
    type=click.File("w", encoding="utf-8"),
    help="Write every context to this file, as JSON Lines.",
)
def main(
    sets: list[Path],
    token_budgets: list[int],
    base_recipe: str,
    overrides_json: str,
    consolidate: bool,
    by_kind: bool,
    contexts_file: IO[str] | None,
) -> None:
    recipe = {"extends": base_recipe, **json.loads(overrides_json)}
    with Memory() as memory:
        for set_path in sets:
            set_name = get_set_name(set_path)
            stored_histories = list(ensure_histories_stored(memory, set_path))
            if consolidate:
                consolidate_spaces(set_name, [space for _, space in stored_histories])
            for token_budget in token_budgets:
                results = list(evaluate_questions(stored_histories, token_budget, recipe))
                if contexts_file:
                    write_contexts(contexts_file, results, token_budget)
                print_scores(set_name, results, token_budget, by_kind=by_kind)


if __name__ == "__main__":
    main()
