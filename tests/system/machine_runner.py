"""Runs a seeded sequence of rules against graphmem and the reference model, and shrinks one that fails."""

from dataclasses import dataclass, field

from machine_chat_rules import CHAT_RULE_WEIGHTS
from machine_checks import check_everything, check_sample
from machine_fact_rules import FACT_RULE_WEIGHTS
from machine_file_rules import FILE_RULE_WEIGHTS
from machine_state import Choices, InapplicableRuleError, MachineState

RULE_WEIGHTS = FACT_RULE_WEIGHTS | CHAT_RULE_WEIGHTS | FILE_RULE_WEIGHTS


@dataclass
class SequenceResult:
    state: MachineState
    steps: list = field(default_factory=list)  # the (index, rule) pairs that were applied
    has_reached_final_check: bool = False
    error: Exception | None = None


def generate_steps(seed, step_count):
    """Yield (index, rule) pairs. Each seed scales the weights differently, so that some sequences are specialized."""
    choices = Choices(seed, "rules")
    weights = [weight * choices.choice([0.2, 1, 1, 3]) for weight in RULE_WEIGHTS.values()]
    return enumerate(choices.choices(list(RULE_WEIGHTS), weights, k=4 * step_count))


def run_sequence(memory, directory, seed, steps, step_count, *, first_checked_index=0, has_final_check=True):
    """Apply up to `step_count` of `steps` to a new space. A rule that has nothing to apply to does not count."""
    result = SequenceResult(MachineState(memory, directory))
    try:
        for index, rule in steps:
            result.steps.append((index, rule))
            try:
                rule(result.state, Choices(seed, index))
            except InapplicableRuleError:
                result.steps.pop()
                continue
            if index >= first_checked_index:
                check_sample(result.state, Choices(f"{seed} check", index))
            if len(result.steps) == step_count:
                break
        if has_final_check:
            result.has_reached_final_check = True
            check_everything(result.state)
    except Exception as error:
        result.error = error
    return result


def shrink_sequence(memory, directory, seed, result):
    """Remove runs of steps, of halving length, while the sequence fails. Only the check that failed is run again."""
    checks = {"first_checked_index": result.steps[-1][0], "has_final_check": result.has_reached_final_check}
    run_length = len(result.steps) // 2
    while run_length:
        end = len(result.steps) - (not result.has_reached_final_check)
        while end > 0:
            start = max(0, end - run_length)
            steps = result.steps[:start] + result.steps[end:]
            candidate = run_sequence(memory, directory, seed, steps, len(steps), **checks)
            result, end = (candidate, min(start, len(candidate.steps))) if candidate.error else (result, start)
        run_length //= 2
    return result
