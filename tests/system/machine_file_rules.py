"""The state machine's rules that involve files: workspaces, diaries, archives, session exports and erasing them."""

import io
import json

from machine_chat_rules import append_message, draw_session, draw_user_clauses, format_message
from machine_checks import assert_permitted
from machine_state import AGENTS, SPEAKERS, InapplicableRuleError, find_markers
from reference_facts import TODAY
from reference_model import OWNER, Message, Reader, Session


def sync_agent_workspace(state, agent, *, is_truncated=False):
    """Sync, check that MEMORY.md has exactly the current values, and return its path."""
    if agent not in state.workspaces:
        state.workspaces[agent] = state.spaces[agent].workspace(state.directory / agent)
    state.trace.append(f"{agent}.workspace().sync()")
    problems = state.workspaces[agent].sync().problems
    assert is_truncated or problems == ()
    path = state.workspaces[agent].path / "MEMORY.md"
    expected_values = {value for _, _, value in state.model.list_true_facts(Reader(agent), TODAY)}
    assert find_markers(path.read_text()) == expected_values
    return path


def draw_workspace_agent(state, choices):
    return choices.draw_item(state.workspaces or AGENTS) if choices.draw_boolean(0.8) else choices.choice(AGENTS)


def sync_workspace(state, choices):
    agent = draw_workspace_agent(state, choices)
    state.saved_files[agent] = sync_agent_workspace(state, agent).read_text()


def save_stale_file(state, choices):
    """Neither an old copy of MEMORY.md nor a truncated one is evidence of an edit."""
    agent = choices.draw_item(state.saved_files)
    lines = state.saved_files[agent].splitlines(keepends=True)
    line_count = len(lines) if choices.draw_boolean(0.7) else choices.randrange(len(lines))
    state.trace.append(f"# {agent}'s MEMORY.md gets {line_count} of the {len(lines)} lines of an earlier copy")
    (state.workspaces[agent].path / "MEMORY.md").write_text("".join(lines[:line_count]))
    sync_agent_workspace(state, agent, is_truncated=line_count < len(lines))


def edit_fact_line(state, choices):
    agent = draw_workspace_agent(state, choices)
    intervals = [interval for interval in state.model.list_intervals(Reader(agent)) if interval.is_true_on(TODAY)]
    interval = choices.draw_item(intervals)
    if [other.value for other in intervals].count(interval.value) > 1 or state.model.may_share_version(interval):
        raise InapplicableRuleError
    path = sync_agent_workspace(state, agent)
    text = path.read_text()
    if choices.draw_boolean(0.5):
        value = choices.draw_marker()
        state.trace.append(f"# {interval.value} is changed to {value} in {agent}'s MEMORY.md")
        path.write_text(text.replace(interval.value, value))
        state.model.correct_interval(interval, value)
    else:
        state.trace.append(f"# {interval.value} is removed from {agent}'s MEMORY.md")
        path.write_text("".join(line for line in text.splitlines(keepends=True) if interval.value not in line))
        state.model.retract_statements(interval.statements)
    sync_agent_workspace(state, agent)


def write_diary(state, choices):
    agent = choices.draw_item({event.agent for event in state.model.events} or AGENTS)
    state.call(agent, "diary")
    diaries = state.spaces[agent].diaries()
    assert_permitted(state, Reader(agent), diaries, "the diaries")
    required_markers, _ = state.model.classify_markers(Reader(agent))
    assert required_markers & {event.key for event in state.model.events} <= find_markers(diaries)


def restore_archive(state, choices):
    path = state.directory / f"archive-{choices.step_index}.jsonl.gz"
    state.trace.append("# the space is exported, and restored with replace=True")
    state.memory.export(path, [state.name])
    assert state.memory.restore(path, replace=True) == [state.name]
    for agent, workspace in state.workspaces.items():  # an archive has no workspace paths
        state.workspaces[agent] = state.spaces[agent].workspace(workspace.path)
        sync_agent_workspace(state, agent)


def export_session(state, choices):
    agent, session = draw_session(state, choices)
    state.session_exports.append((agent, "".join(state.call(agent, "sessions.export", session.key))))


def import_session(state, choices):
    agent = choices.choice(AGENTS)
    session = Session(f"s{choices.step_index}", {agent}, is_open=False, people={OWNER})
    message = Message(f"m{choices.step_index}", session, choices.choice(SPEAKERS), draw_user_clauses(choices))
    text = json.dumps(format_message(message) | {"session": session.key}) + "\n"
    assert ingest_text(state, agent, text).added == 1
    state.session_exports.append((agent, text))
    state.model.sessions.append(session)
    append_message(message)


def import_session_again(state, choices):
    """A second import restores nothing that was deleted or replaced, and widens no audience."""
    assert ingest_text(state, *choices.draw_item(state.session_exports)).added == 0


def ingest_text(state, agent, text):
    state.trace.append(f"{agent}.ingest({text!r})")
    return state.spaces[agent].ingest(io.BytesIO(text.encode()), format="messages")


def erase_space(state, choices):
    assert state.call(choices.choice(AGENTS), "erase")
    state.reset()
    for agent in AGENTS:
        for path in (state.directory / agent).rglob("*.md"):
            assert find_markers(path.read_text()) == set(), f"{path} has erased text"


FILE_RULE_WEIGHTS = {
    sync_workspace: 3,
    save_stale_file: 3,
    edit_fact_line: 3,
    write_diary: 2,
    restore_archive: 1,
    export_session: 1.5,
    import_session: 1.5,
    import_session_again: 2,
    erase_space: 0.3,
}
