"""Plots evidence recall against the token budget. Each input file is the output of evaluate.py for one recipe.

usage: python pipelines/plot.py OUTPUT.svg default.txt basic.txt ...
"""

import re
import sys
from collections import defaultdict
from pathlib import Path

from matplotlib import pyplot

type Curve = dict[int, float]  # evidence recall by token budget

SCORE_PATTERN = re.compile(r"(\S+) +(\d+) tokens: all ([\d.]+)")


def read_curves(report_paths: list[Path]) -> dict[str, dict[str, Curve]]:
    """Return the curves by set name and then by recipe name, which is the stem of the report's file name."""
    curves_by_set: dict[str, dict[str, Curve]] = defaultdict(lambda: defaultdict(dict))
    for report_path in report_paths:
        for set_name, token_budget, score in SCORE_PATTERN.findall(report_path.read_text()):
            curves_by_set[set_name][report_path.stem][int(token_budget)] = float(score)
    return curves_by_set


def main(output_path: str, *report_paths: str) -> None:
    curves_by_set = read_curves([Path(path) for path in report_paths])
    pyplot.rcParams["svg.fonttype"] = "none"
    column_count = (len(curves_by_set) + 1) // 2
    figure, axes_grid = pyplot.subplots(2, column_count, sharex=True, sharey=True, figsize=(9, 5), squeeze=False)
    for axes, (set_name, curves_by_recipe) in zip(axes_grid.flat, curves_by_set.items(), strict=False):
        for recipe_name, curve in curves_by_recipe.items():
            axes.plot(list(curve), list(curve.values()), marker="o", label=recipe_name)
        axes.set(title=set_name, xticks=list(curve))
        axes.grid(alpha=0.3)
    axes.legend()
    figure.supxlabel("budget in tokens")
    figure.supylabel("evidence recall")
    figure.tight_layout()
    figure.savefig(output_path, metadata={"Date": None})


if __name__ == "__main__":
    main(*sys.argv[1:])
