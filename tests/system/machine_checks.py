"""Compares what graphmem returns with the reference model."""

import json
import re

from machine_state import AGENTS, ANCHOR_PREDICATE, SPEAKERS, find_markers, format_day
from reference_facts import FUTURE_DAYS, PAST_DAYS, TODAY
from reference_model import Reader

DAYS = (*PAST_DAYS, TODAY, *FUTURE_DAYS)

EXHAUSTIVE_RECIPE = {"min_relevance": 0, "margin": 99, "token_cost": 0}
_MAX_QUERY_MARKERS = 12
_RECALL_BUDGET = 20_000
_CURRENT_LABEL = re.compile(r"since |20(?!99)\d\d-\d\d-\d\d to 2099")


def assert_permitted(state, reader, result, description):
    _, permitted_markers = state.model.classify_markers(reader)
    leaked_markers = find_markers(result) - permitted_markers
    assert not leaked_markers, f"Leaked {sorted(leaked_markers)} to {reader} in {description}: {result}"


def assert_complete(state, reader, result, markers, description):
    required_markers, _ = state.model.classify_markers(reader)
    lost_markers = (required_markers & set(markers)) - find_markers(result)
    assert not lost_markers, f"Lost {sorted(lost_markers)} for {reader} in {description}: {result}"


def assert_true_facts(state, reader, day, facts, description):
    actual = sorted((fact["subject"], fact["predicate"], fact["value"]) for fact in facts)
    actual = [fact for fact in actual if fact[1] != ANCHOR_PREDICATE]
    expected = state.model.list_true_facts(reader, day)
    assert actual == expected, f"Facts of day {day} for {reader} in {description}: {actual}; expected {expected}"


def draw_audience(state, choices, agent):
    """Return a reader, and the `session` and `speaker` arguments that select it."""
    sessions = [session for session in state.model.sessions if agent in session.agents and session.people]
    if choices.draw_boolean(0.5) and sessions:
        session = choices.draw_item(sessions)
        return Reader(agent, frozenset(session.people), session.is_open), {"session": session.key}
    speaker = choices.choice(SPEAKERS)
    return Reader(agent, frozenset([speaker])), {"session": None, "speaker": speaker}


def draw_query_markers(state, choices):
    """Return markers of any step so far, deleted or not. Those of the last calls come first."""
    recent_markers = sorted(find_markers(state.trace[-3:]))[: _MAX_QUERY_MARKERS // 2]
    other_markers = sorted(find_markers(state.trace) - set(recent_markers))
    choices.shuffle(other_markers)
    return (recent_markers + other_markers)[:_MAX_QUERY_MARKERS]


def check_fact_list(state, agent, day):
    facts = state.spaces[agent].facts.list(as_of=format_day(day))
    assert_true_facts(state, Reader(agent), day, map(vars, facts), "facts.list")


def check_search(state, reader, options, markers):
    """Only `search` gets a session, because `recall` would record its facts for the session's next reply."""
    space, query = state.spaces[reader.agent], " ".join(markers) or "anything"
    if options.get("session"):
        items = space.search(query, limit=None, recipe=EXHAUSTIVE_RECIPE, **options)
        text = "\n".join(item.text for item in items)
    else:
        context = space.recall(query, _RECALL_BUDGET, recipe=EXHAUSTIVE_RECIPE, speaker=options.get("speaker"))
        items, text = context.items, context.text
        space.recall("Hi!", budget=1)  # empty, because the last recall counts as the next reply's prompt
    assert_permitted(state, reader, text, f"recall with {options}")
    assert_complete(state, reader, text, markers, f"recall with {options}")

    current_facts = {f"{fact[0]} {fact[1]}: {fact[2]}" for fact in state.model.list_true_facts(reader, TODAY)}
    labelled_facts = {item.text for item in items if item.kind == "fact" and _CURRENT_LABEL.match(item.label or "")}
    wrong_facts = {fact for fact in labelled_facts - current_facts if ANCHOR_PREDICATE not in fact}
    assert not wrong_facts, f"Labelled {sorted(wrong_facts)} as current for {reader}: {text}"


def check_tools(state, choices, reader, options):
    tools, day = state.spaces[reader.agent].tools(**options), choices.choice(DAYS)
    facts = json.loads(tools.call("fact_query", {"as_of": format_day(day)}))
    true_facts = [fact for fact in facts if day != TODAY or fact["state"] == "current"]
    assert_true_facts(state, reader, day, true_facts, "fact_query")

    calls = [("memory_search", {"query": " ".join(draw_query_markers(state, choices)) or "anything"})]
    calls += [("memory_get", {"id": event.id}) for event in state.model.events]
    calls += [("memory_get", {"id": message.key}) for message in state.model.messages]
    if workspace := state.workspaces.get(reader.agent):
        paths = sorted(path.relative_to(workspace.path) for path in workspace.path.rglob("*.md"))
        calls += [("memory_get", {"path": path.as_posix()}) for path in paths]
    for name, arguments in choices.sample(calls, min(2, len(calls))):
        assert_permitted(state, reader, tools.call(name, arguments), f"{name}({arguments})")


def check_lists(state, agent):
    space = state.spaces[agent]
    events = space.events.list()
    assert_permitted(state, Reader(agent), [event.text for event in events], "events.list")
    assert_complete(state, Reader(agent), events, [event.key for event in state.model.events], "events.list")
    timeline_ids = [event.id for event in events]
    expected_events = sorted(state.model.events, key=lambda event: event.day)  # ties keep their order of arrival
    expected_ids = [event.id for event in expected_events if event.id in timeline_ids]
    assert [event_id for event_id in timeline_ids if event_id in expected_ids] == expected_ids
    assert_permitted(state, Reader(agent), space.diaries(), "the diaries")
    for session in state.model.sessions:
        if agent in session.agents:
            texts = [message.text for message in space.messages.list(session.key)]
            assert texts == [message.text for message in session.messages], f"messages.list of {session.key}: {texts}"


def check_workspace_files(state):
    for agent, workspace in state.workspaces.items():
        for path in workspace.path.rglob("*.md"):
            assert_permitted(state, Reader(agent), path.read_text(), f"the file {path.name}")


def check_sample(state, choices):
    """Run the checks that follow each step: a few reads, for one agent."""
    agent = choices.choice(AGENTS)
    reader, options = draw_audience(state, choices, agent)
    check_workspace_files(state)
    check_fact_list(state, agent, choices.choice([*DAYS, TODAY, TODAY]))
    match choices.choice(["operator", "listeners", "tools"]):
        case "operator":
            check_search(state, Reader(agent), {}, draw_query_markers(state, choices))
        case "listeners":
            check_search(state, reader, options, draw_query_markers(state, choices))
        case "tools":
            check_tools(state, choices, reader, options)


def check_everything(state):
    """Run the checks that follow a sequence: every day and every marker, for every agent."""
    markers = sorted(find_markers(state.trace))
    check_workspace_files(state)
    for agent in AGENTS:
        for day in DAYS:
            check_fact_list(state, agent, day)
        check_lists(state, agent)
        for start in range(0, len(markers), _MAX_QUERY_MARKERS):
            check_search(state, Reader(agent), {}, markers[start : start + _MAX_QUERY_MARKERS])
