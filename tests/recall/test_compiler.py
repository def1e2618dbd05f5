from datetime import UTC, datetime
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from graphmem.recall.candidates import MILLISECONDS_PER_DAY, Candidate, RankedCandidate
from graphmem.recall.compiler.formatting import ItemFormatter
from graphmem.recall.compiler.packing import ContextCompiler
from graphmem.recall.recipe import resolve_recipe
from graphmem.text.tokens import count_tokens

DEFAULT_RECIPE = resolve_recipe(Path(), {})
FORMATTER = ItemFormatter(lambda at_ms: datetime.fromtimestamp(at_ms / 1000, UTC))
TEXT_FRAGMENTS = [
    "tea ",
    "貓。",
    "\n",
    "# Events",
    "## 2020-01-01",
    "\r",
    "\u2028",
    "- ",
    "Long sentence here. " * 9,
    "<|endoftext|>",
]
texts = st.lists(st.sampled_from(TEXT_FRAGMENTS), min_size=1, max_size=12).map("".join).filter(str.strip)
candidate_fields = st.tuples(st.sampled_from(["message", "event"]), texts, st.integers(0, 5), st.floats(0, 1))
token_counters = st.sampled_from([count_tokens, len, lambda text: len(text) ** 2 // 50])


def make_ranked_candidate(index, kind, text, day, score):
    candidate = Candidate(
        uid=str(index),
        kind=kind,
        tokens=count_tokens(text),
        timeline="t",
        at_ms=day * MILLISECONDS_PER_DAY,
        text=text,
        seq=index,
        previous_uid=None,
        id=str(index),
        role="user" if kind == "message" else None,
    )
    return RankedCandidate(candidate, score, lambda: "matches")


@given(st.lists(candidate_fields, max_size=15), st.integers(0, 400), token_counters)
def test_context_fits_the_budget_and_includes_or_omits_every_candidate(rows, token_budget, token_counter):
    compiler = ContextCompiler(token_budget, DEFAULT_RECIPE, FORMATTER, token_counter)

    compiler.add_ranking([make_ranked_candidate(index, *row) for index, row in enumerate(rows)])
    context = compiler.build_context()

    assert context.tokens == token_counter(context.text) <= token_budget
    assert sorted(int(record.id) for record in context.items + context.omitted) == list(range(len(rows)))
    assert not any(item.excerpt for item in context.items if item.kind == "event")
    for kind in ("message", "event"):
        timestamps = [item.at for item in context.items if item.kind == kind]
        assert timestamps == sorted(timestamps)
    lines = context.text.splitlines()
    assert sum(line.startswith("# ") for line in lines) == len({item.kind for item in context.items})
    assert sum(line.startswith(("- ", "user: ")) for line in lines) == len(context.items)
