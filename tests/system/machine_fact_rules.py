"""The state machine's rules for facts and entities. Each applies one operation to graphmem and to the model."""

from datetime import UTC, datetime

from machine_state import AGENTS, SUBJECTS, InapplicableRuleError, format_day, parse_day
from reference_facts import FUTURE_DAYS, MULTI_VALUED_PREDICATE, PAST_DAYS, SINGLE_VALUED_PREDICATE, TODAY, Statement
from reference_model import Reader, cite_clauses

from graphmem.errors import ConflictError

DAYS = (*PAST_DAYS, TODAY, *FUTURE_DAYS)
PREDICATES = (SINGLE_VALUED_PREDICATE, SINGLE_VALUED_PREDICATE, MULTI_VALUED_PREDICATE)


def draw_value(state, choices):
    """Return a new value, or one that a subject already has or a user has said."""
    value = choices.draw_marker()
    known_values = {statement.value for statement in state.model.statements if statement.subject in SUBJECTS}
    return choices.draw_item(known_values or [value]) if choices.draw_boolean(0.5) else value


def draw_agents(choices, agent):
    return choices.choice([None, None, None, frozenset([agent]), frozenset([agent, choices.choice(AGENTS)])])


def draw_interval(state, choices, condition):
    """Return an agent, an interval that it can read and that satisfies `condition`, and the interval's fact id."""
    agent = choices.choice(AGENTS)
    intervals = state.model.list_intervals(Reader(agent))
    interval = choices.draw_item(interval for interval in intervals if not interval.is_void and condition(interval))
    facts = state.spaces[agent].facts.list(interval.subject, interval.predicate, state="all")
    facts = [fact for fact in facts if is_same_interval(fact, interval)]
    assert facts, f"{agent} does not list {interval.subject} {interval.key}, until {interval.until}"
    if len(facts) > 1 or state.model.may_share_version(interval):
        raise InapplicableRuleError
    state.trace.append(f"# {facts[0].id} is {interval.value} from day {interval.day} until {interval.until}")
    return agent, interval, facts[0].id


def is_same_interval(fact, interval):
    is_same_fact = (fact.subject, fact.predicate, fact.value) == (interval.subject, interval.predicate, interval.value)
    has_same_days = interval.is_void or (parse_day(fact.at), parse_day(fact.until)) == (interval.day, interval.until)
    return is_same_fact and has_same_days and (fact.state == "retracted") == interval.is_retracted


def list_history(state, agent, fact_id):
    """Return the statements that `share` and `delete` apply to, and the result of `facts.history`.

    They are those of the fact, and those in its history that are for the same agents.
    """
    facts = state.spaces[agent].facts.history(fact_id)
    intervals = state.model.list_intervals(Reader(agent))
    history = [interval for interval in intervals if any(is_same_interval(fact, interval) for fact in facts)]
    assert len(history) >= len(facts), f"facts.history lists intervals that the model does not have: {facts}"
    if len(history) > len(facts) or any(map(state.model.may_share_version, history)):
        raise InapplicableRuleError
    [fact] = [fact for fact in facts if fact.id == fact_id]
    statements = [
        statement
        for interval in history
        for statement in interval.statements
        if is_same_interval(fact, interval) or (statement.agents or set()) == set(fact.agents)
    ]
    return statements, facts


def write_fact(state, choices):
    model, agent = state.model, choices.choice(AGENTS)
    subject, predicate, value = choices.choice(SUBJECTS), choices.choice(PREDICATES), draw_value(state, choices)
    method, day, agents = choices.choice(["set", "add"]), choices.choice(DAYS), draw_agents(choices, agent)
    until = choices.choice([other for other in DAYS if other > day and other != TODAY] or [None])
    until = until if choices.draw_boolean(0.2) else None
    sources = []
    messages = [message for message in model.messages if message.speaker and agent in message.session.agents]
    if choices.draw_boolean(0.5) and messages:
        sources = [choices.draw_item(messages)]
        if choices.draw_boolean(0.8):
            value = choices.draw_item(choices.choice(sources[0].clauses).markers)

    state.call(
        agent,
        f"facts.{method}",
        *(subject, predicate, value),
        at=format_day(day),
        until=format_day(until),
        agents=agents and sorted(agents),
        sources=[source.key for source in sources] or None,
    )

    seq = next(model.seqs)
    statement = Statement(
        *(model.resolve_subject(subject), predicate, value, day, seq),
        replaces=method == "set" or predicate == SINGLE_VALUED_PREDICATE,
        agents=agents,
        session=sources[0].session if sources else None,
        sources=sources,
        cited_clauses=cite_clauses(sources, value),
        ends=[(until, seq)] if until else [],
    )
    model.add_statement(statement, agent)
    for other in statement.repeated_statements if until else ():  # `until` replaces an end that has not passed
        if (other.subject, other.audience) == (statement.subject, statement.audience):
            other.ends = [end for end in other.ends if end[0] <= TODAY]


def end_fact(state, choices):
    day = choices.choice(DAYS)

    def can_end(interval):
        is_cancellable = day == TODAY < interval.day and interval.until != interval.day and not interval.is_retracted
        return interval.is_true_on(day) or is_cancellable

    agent, interval, fact_id = draw_interval(state, choices, can_end)
    state.call(agent, "facts.end", fact_id, at=format_day(day))
    state.model.end_interval(interval, day)


def correct_fact(state, choices):
    agent, interval, fact_id = draw_interval(state, choices, lambda interval: interval.is_true_on(interval.day))
    value = choices.draw_marker()
    state.call(agent, "facts.edit", fact_id, value)
    state.model.correct_interval(interval, value)


def change_fact(state, choices):
    day = choices.choice(DAYS)
    agent, interval, fact_id = draw_interval(state, choices, lambda other: other.is_true_on(day) and other.day < day)
    value = choices.draw_marker()
    state.call(agent, "facts.edit", fact_id, value, at=format_day(day) or datetime.now(UTC))
    state.model.change_interval(interval, value, day)


def reject_fact(state, choices):
    agent, interval, fact_id = draw_interval(state, choices, lambda interval: not interval.corrected_statements)
    state.call(agent, "facts.reject", fact_id)
    state.model.reject_interval(interval, agent)


def retract_fact(state, choices):
    agent, interval, fact_id = draw_interval(state, choices, lambda interval: not interval.is_retracted)
    state.call(agent, "facts.retract", fact_id)
    state.model.retract_statements(interval.statements)


def restore_fact(state, choices):
    agent, interval, fact_id = draw_interval(state, choices, lambda interval: interval.is_retracted)
    try:
        state.call(agent, "facts.restore", fact_id)
    except ConflictError:
        assert any(not successor.is_retracted for successor in interval.list_successors())
    else:
        state.model.restore_interval(interval)


def delete_fact(state, choices):
    agent, interval, fact_id = draw_interval(state, choices, lambda interval: True)
    statements, facts = list_history(state, agent, fact_id)
    if interval.successor and len({fact.agents for fact in facts}) > 1:
        raise InapplicableRuleError  # the rules do not say whether it is the last version for its agents
    state.call(agent, "facts.delete", fact_id)
    state.model.delete_statements(interval.statements if interval.successor else statements)


def share_fact(state, choices):
    agent, _, fact_id = draw_interval(state, choices, lambda interval: True)
    statements, _ = list_history(state, agent, fact_id)
    agents = draw_agents(choices, agent)
    state.call(agent, "facts.share", fact_id, agents and sorted(agents))
    for statement in statements:
        statement.agents = agents


def toggle_merge(state, choices):
    agent, (kept_subject, merged_subject) = choices.choice(AGENTS), SUBJECTS
    if state.model.merged_subjects:
        state.call(agent, "entities.unmerge", merged_subject)
        state.model.merged_subjects.clear()
    else:
        state.call(agent, "entities.merge", merged_subject, into=kept_subject)
        state.model.merged_subjects[merged_subject] = kept_subject


FACT_RULE_WEIGHTS = {
    write_fact: 24,
    end_fact: 5,
    correct_fact: 3,
    change_fact: 2,
    reject_fact: 1,
    retract_fact: 7,
    restore_fact: 5,
    delete_fact: 3,
    share_fact: 3,
    toggle_merge: 4,
}
