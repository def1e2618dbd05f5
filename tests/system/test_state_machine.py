"""Seeded sequences of operations by several agents and speakers, compared with an in-memory reference model.

To run other sequences, set SOAK_SEED to the first seed of the soak test.
"""

import os

import pytest
from helpers import get_invariant_failures
from machine_runner import RULE_WEIGHTS, generate_steps, run_sequence, shrink_sequence

from graphmem import Memory

QUICK_SEEDS = (3, 9, 12, 14)  # together they apply every rule
QUICK_SEQUENCE_STEPS = 40
SOAK_STEPS = 10_000
SOAK_SEQUENCE_STEPS = 50


@pytest.fixture(scope="module")
def plain_memory(server):
    """A `Memory` with no embedding model and no entity extraction, so that a step is cheap."""
    with Memory(embedding=False, extract_entities=False) as memory:
        yield memory


def assert_sequence_matches_model(memory, directory, seed, step_count):
    """Return the result of the sequence of `seed`. If it fails, raise the error of a shrunk one, with its calls."""
    result = run_sequence(memory, directory, seed, generate_steps(seed, step_count), step_count)
    if result.error:
        result = shrink_sequence(memory, directory, seed, result)
        result.error.add_note("\n".join([f"Seed {seed}, shrunk to these calls:", *result.state.trace]))
        raise result.error
    return result


def test_sequences_match_reference_model(plain_memory, tmp_path):
    results = [
        assert_sequence_matches_model(plain_memory, tmp_path, seed, QUICK_SEQUENCE_STEPS) for seed in QUICK_SEEDS
    ]

    assert {rule for result in results for _, rule in result.steps} == set(RULE_WEIGHTS)
    assert get_invariant_failures(plain_memory) == {}


@pytest.mark.soak
def test_ten_thousand_steps_match_reference_model(plain_memory, tmp_path):
    seed, step_count = int(os.environ.get("SOAK_SEED", 1000)), 0
    while step_count < SOAK_STEPS:
        result = assert_sequence_matches_model(plain_memory, tmp_path, seed, SOAK_SEQUENCE_STEPS)
        assert get_invariant_failures(plain_memory) == {}, f"Seed {seed}"
        assert plain_memory.space(result.state.name).erase()  # keeps the invariant check fast
        step_count += len(result.steps)
        print(f"Seed {seed}: {step_count} steps so far")
        seed += 1
