"""The state machine's rules for messages, sessions, events, tool turns and consolidation."""

from machine_checks import EXHAUSTIVE_RECIPE
from machine_fact_rules import PREDICATES, draw_value
from machine_state import AGENTS, SPEAKERS, SUBJECTS, InapplicableRuleError, find_markers, format_day
from reference_facts import PAST_DAYS, SINGLE_VALUED_PREDICATE, TODAY, Statement
from reference_model import OWNER, Clause, Event, Message, Reader, Session, cite_clauses, find_reply

# Consolidation quotes the second as an event, and may read the third as a fact.
USER_TEMPLATES = ("The label says {}.", "We repaired the {} today.", "I like {}.")
EVENT_DAYS = (*PAST_DAYS, TODAY)


def build_clause(template, *markers):
    return Clause(template.format(*markers), set(markers))


def draw_user_clauses(choices):
    templates = choices.sample(USER_TEMPLATES, choices.randint(1, len(USER_TEMPLATES)))
    return [build_clause(template, choices.draw_marker()) for template in templates]


def format_message(message):
    fields = {"id": message.key, "role": "user" if message.speaker else "assistant", "content": message.text}
    return fields if message.speaker in (None, OWNER) else fields | {"speaker": message.speaker}


def draw_session(state, choices, condition=lambda session: True):
    session = choices.draw_item(filter(condition, state.model.sessions))
    return choices.draw_item(session.agents), session


def draw_message(state, choices):
    message = choices.draw_item(state.model.messages)
    return choices.draw_item(message.session.agents), message


def is_unanswered(session):
    return bool(session.messages) and session.messages[-1].speaker is not None


def append_message(message):
    if message.speaker is None:
        message.may_be_hidden, message.session.may_hide_next_reply = message.session.may_hide_next_reply, False
    message.session.messages.append(message)
    message.session.people |= {message.speaker} - {None}


def start_session(state, choices):
    agent, other_agents = choices.choice(AGENTS), choices.sample(AGENTS, choices.choice([0, 0, 1]))
    session = Session(f"s{choices.step_index}", {agent, *other_agents}, is_open=choices.draw_boolean(0.2))
    message = Message(f"m{choices.step_index}", session, choices.choice(SPEAKERS), draw_user_clauses(choices))
    options = {"agents": sorted(session.agents - {agent}) or None, "private": False if session.is_open else None}
    state.call(agent, "add", format_message(message), session.key, **options)
    state.model.sessions.append(session)
    append_message(message)


def add_user_message(state, choices):
    agent, session = draw_session(state, choices)
    speaker = choices.draw_item(SPEAKERS if choices.draw_boolean(0.4) else session.people or SPEAKERS)
    message = Message(f"m{choices.step_index}", session, speaker, draw_user_clauses(choices))
    state.call(agent, "add", format_message(message), session.key)
    append_message(message)


def draw_reply(choices, question):
    """Return a reply that has a clause of its own, and one that repeats a marker of `question`; and that marker."""
    marker = choices.draw_item(choices.choice(question.clauses).markers)
    clauses = [build_clause("Noted {} as {}.", marker, choices.draw_marker())]
    clauses.append(build_clause("Consider {}.", choices.draw_marker()))
    return Message(f"m{choices.step_index}", question.session, None, clauses), marker


def add_reply(state, choices):
    agent, session = draw_session(state, choices, is_unanswered)
    reply, _ = draw_reply(choices, session.messages[-1])
    state.call(agent, "add", format_message(reply), session.key)
    append_message(reply)


def add_reply_from_recall(state, choices):
    model, (agent, session) = state.model, draw_session(state, choices, is_unanswered)
    intervals = model.list_intervals(Reader(agent, frozenset(session.people), session.is_open))
    values = [statement.value for statement in model.statements]
    interval = choices.draw_item(
        other for other in intervals if other.is_true_on(TODAY) and values.count(other.value) == 1
    )
    clauses = [build_clause("Remember {} as {}.", interval.value, choices.draw_marker())]
    clauses.append(build_clause("Consider {}.", choices.draw_marker()))
    reply = Message(f"m{choices.step_index}", session, None, clauses, recalled_statement=interval.statements[0])

    context = state.call(agent, "recall", interval.value, session=session.key, recipe=EXHAUSTIVE_RECIPE)
    assert interval.value in context.text
    state.call(agent, "add", format_message(reply), session.key)
    append_message(reply)


def add_tool_turn(state, choices):
    model, (agent, session) = state.model, draw_session(state, choices, is_unanswered)
    question = session.messages[-1]
    reply, value = draw_reply(choices, question)
    subject, predicate, event_marker = choices.choice(SUBJECTS), choices.choice(PREDICATES), choices.draw_marker()
    value = draw_value(state, choices) if choices.draw_boolean(0.3) else value
    calls = [("fact_set", {"subject": subject, "predicate": predicate, "value": value})]
    if has_event := choices.draw_boolean(0.4):
        calls.append(("event_record", {"text": f"Logged {event_marker}."}))

    tools = state.call(agent, "tools", session.key, speaker=None if question.speaker == OWNER else question.speaker)
    for name, arguments in calls:
        state.trace.append(f"tools.call({name!r}, {arguments})")
        assert tools.call(name, arguments).startswith("Noted.")
    state.call(agent, "add", format_message(reply), session.key, commit=tools)

    append_message(reply)
    sources = [question, reply]
    statement = Statement(
        *(model.resolve_subject(subject), predicate, value, TODAY, next(model.seqs)),
        replaces=predicate == SINGLE_VALUED_PREDICATE,
        agents=model.get_derived_agents(session),
        session=session,
        is_derived=True,
        sources=sources,
        cited_clauses=cite_clauses([question], value),
    )
    model.add_statement(statement, agent)
    if has_event:
        [event] = state.spaces[agent].events.list(text=event_marker)
        cited_clauses = cite_clauses([question], event_marker)
        model.events.append(Event(event_marker, event.id, agent, session, sources, cited_clauses, is_derived=True))


def consolidate_messages(state, choices):
    """The model takes from graphmem which facts were extracted, and derives their audience and citations itself."""
    model, (agent, _) = state.model, draw_session(state, choices)
    known_values = {statement.value for statement in model.statements if statement.subject in SPEAKERS}
    redacted_clauses, _ = model.classify_clauses(agent)
    state.call(agent, "consolidate")
    for fact in state.spaces[agent].facts.list():
        if fact.subject in SPEAKERS and fact.value not in known_values:
            [source] = [message for message in model.messages if message.key in fact.sources]
            cited_clauses = cite_clauses([source], fact.value)
            assert fact.subject == source.speaker and fact.value in find_markers(source.text)
            assert redacted_clauses.isdisjoint(cited_clauses), f"{fact.value} was extracted from a redacted clause"
            statement = Statement(
                *(fact.subject, fact.predicate, fact.value, TODAY, next(model.seqs)),
                replaces=False,
                agents=model.get_derived_agents(source.session),
                session=source.session,
                is_derived=True,
                sources=[source],
                cited_clauses=cited_clauses,
            )
            model.statements.append(statement)


def add_session_agent(state, choices):
    agent, session = draw_session(state, choices)
    new_agent = choices.draw_item(set(AGENTS) - session.agents)
    state.call(agent, "sessions.add_agents", session.key, new_agent)
    state.model.add_agent(session, new_agent)


def remove_session_agent(state, choices):
    agent, session = draw_session(state, choices, lambda session: len(session.agents) > 1)
    removed_agent = choices.draw_item(session.agents - {agent})
    state.call(agent, "sessions.remove_agents", session.key, removed_agent)
    state.model.remove_agent(session, removed_agent)
    state.session_exports = [export for export in state.session_exports if export[0] != removed_agent]


def replace_message(state, choices):
    agent, message = draw_message(state, choices)
    message.clauses = draw_user_clauses(choices)
    state.call(agent, "messages.replace", message.key, message.text)
    state.model.delete_derived_items(message)
    message.may_be_hidden, message.is_hidden = message.may_be_hidden or message.is_hidden, False
    if reply := find_reply(message)[0]:
        reply.may_be_hidden = True


def delete_message(state, choices):
    agent, message = draw_message(state, choices)
    state.call(agent, "messages.delete", message.key)
    state.model.delete_message(message, hides_reply=True)


def rewind_session(state, choices):
    agent, session = draw_session(state, choices, lambda session: len(session.messages) > 1)
    last_message = choices.draw_item(session.messages[:-1])
    state.call(agent, "sessions.rewind", session.key, to=last_message.key)
    while session.messages[-1] is not last_message:
        state.model.delete_message(session.messages[-1], hides_reply=False)


def delete_session(state, choices):
    agent, session = draw_session(state, choices)
    state.call(agent, "sessions.delete", session.key)
    state.model.delete_session(session)


def erase_speaker(state, choices):
    speaker = choices.draw_item({message.speaker for message in state.model.messages} - {None, OWNER})
    state.call(choices.choice(AGENTS), "erase_speaker", speaker)
    state.model.erase_speaker(speaker)


def record_event(state, choices):
    event = Event(choices.draw_marker(), "", choices.choice(AGENTS), day=choices.choice(EVENT_DAYS))
    text = f"Logged {event.key}."
    messages = [
        message for message in state.model.messages if message.speaker and event.agent in message.session.agents
    ]
    if choices.draw_boolean(0.7) and messages:
        source = choices.draw_item(messages)
        clause = choices.choice(source.clauses)
        if clause in state.model.classify_clauses(event.agent)[1]:
            raise InapplicableRuleError  # a caller who writes redacted text again states it anew
        event.session, event.sources, event.cited_clauses = source.session, [source], source.clauses
        event.quoted_markers, text = clause.markers, f"{text} {clause.text}"
    source_ids = [source.key for source in event.sources]
    event.id = state.call(event.agent, "events.record", text, at=format_day(event.day), sources=source_ids).id
    state.model.events.append(event)


def modify_event(state, choices):
    event = choices.draw_item(state.model.events)
    action = choices.choice(["restore" if event.is_archived else "archive"] * 3 + ["delete"])
    state.call(event.agent, f"events.{action}", event.id)
    getattr(state.model, f"{action}_event")(event)


def move_event(state, choices):
    event = choices.draw_item(event for event in state.model.events if not event.is_derived)
    event.day = choices.choice(PAST_DAYS)
    state.call(event.agent, "events.edit", event.id, at=format_day(event.day))


CHAT_RULE_WEIGHTS = {
    start_session: 7,
    add_user_message: 8,
    add_reply: 5,
    add_reply_from_recall: 3,
    add_tool_turn: 6,
    consolidate_messages: 4,
    add_session_agent: 2,
    remove_session_agent: 1,
    replace_message: 2,
    delete_message: 2,
    rewind_session: 2,
    delete_session: 1,
    erase_speaker: 1,
    record_event: 3,
    modify_event: 4,
    move_event: 1.5,
}
