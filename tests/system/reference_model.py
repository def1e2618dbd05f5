"""An in-memory model of one space: who may read what, what is redacted, and what a delete takes with it.

It is written from the documented rules, and imports nothing from graphmem. Every clause, event and value has a marker,
a word that occurs nowhere else, so a result can be checked by the markers in it.
"""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from itertools import count

from reference_facts import SINGLE_VALUED_PREDICATE, TODAY, Statement, build_intervals

DEFAULT_AGENT = "default"
OWNER = "Ada"


@dataclass(frozen=True)
class Reader:
    agent: str
    listeners: frozenset | None = None  # None for the operator
    is_open: bool = False  # it reads for an open session

    def can_hear(self, session):
        if session is None or session.is_open:
            return True
        return not self.is_open and (self.listeners is None or self.listeners <= session.people)


@dataclass(eq=False)
class Session:
    key: str
    agents: set
    is_open: bool
    people: set = field(default_factory=set)
    messages: list = field(default_factory=list)
    may_hide_next_reply: bool = False  # an unanswered message was deleted, and its reply may still arrive


@dataclass(eq=False)
class Clause:
    text: str
    markers: set


@dataclass(eq=False)
class Message:
    key: str
    session: Session
    speaker: str | None  # None for the assistant
    clauses: list
    is_hidden: bool = False  # it answers a deleted message
    may_be_hidden: bool = False  # it follows a deleted or replaced message, and the rules allow either result
    recalled_statement: object = None  # a reply repeats its value

    @property
    def text(self):
        return " ".join(clause.text for clause in self.clauses)


@dataclass(eq=False)
class Event:
    key: str  # its own marker
    id: str
    agent: str
    session: Session | None = None
    sources: list = field(default_factory=list)
    cited_clauses: list = field(default_factory=list)
    quoted_markers: set = field(default_factory=set)
    is_derived: bool = False
    is_archived: bool = False
    day: int = TODAY


@dataclass(eq=False)
class Redaction:
    """The effect of one retracted, archived or deleted item."""

    cause: object  # a statement or an event, which may have been deleted since
    agents: frozenset | None
    markers: set  # a reply's clause that has one of these is a repetition


class ReferenceModel:
    def __init__(self):
        self.sessions = []
        self.statements = []
        self.events = []
        self.redactions = []
        self.merged_subjects = {}  # the subject that each was merged into
        self.seqs = count()

    @property
    def messages(self):
        return [message for session in self.sessions for message in session.messages]

    def resolve_subject(self, subject):
        return self.merged_subjects.get(subject, subject)

    def list_intervals(self, reader):
        statements_by_key = defaultdict(list)
        for statement in self.statements:
            if (statement.agents is None or reader.agent in statement.agents) and reader.can_hear(statement.session):
                statements_by_key[self.resolve_subject(statement.subject), statement.predicate].append(statement)
        return [
            interval
            for (subject, _), statements in statements_by_key.items()
            for interval in build_intervals(subject, statements)
        ]

    def list_true_facts(self, reader, day):
        intervals = [interval for interval in self.list_intervals(reader) if interval.is_true_on(day)]
        return sorted((interval.subject, interval.predicate, interval.value) for interval in intervals)

    def add_statement(self, statement, agent):
        self.statements.append(statement)
        [interval] = [interval for interval in self.list_intervals(Reader(agent)) if statement in interval.statements]
        for other in interval.statements:
            if other is not statement:
                other.repeated_statements.append(statement)
                statement.repeated_statements.append(other)
                if (other.agents, other.session) == (statement.agents, statement.session):  # they are one version
                    other.is_derived = statement.is_derived = other.is_derived or statement.is_derived

    def may_share_version(self, interval):
        """Return whether a value with another audience may have divided a version between two intervals."""
        audiences = {other.audience for other in self.statements if other.predicate == interval.predicate}
        repeated_statements = {other for statement in interval.statements for other in statement.repeated_statements}
        keys = {(statement.predicate, statement.value, statement.audience) for statement in interval.statements}
        return len(audiences) > 1 and any(
            other in repeated_statements or (other.predicate, other.value, other.audience) in keys
            for other in self.statements
            if other not in interval.statements
        )

    def get_derived_agents(self, session):
        return None if session.agents == {DEFAULT_AGENT} else frozenset(session.agents)

    def add_agent(self, session, agent):
        for redaction in self.redactions:  # what is redacted for all of the session's agents stays so
            if redaction.cause.session is session and session.agents <= (redaction.agents or set()):
                redaction.agents |= {agent}
        session.agents.add(agent)
        for statement in self.statements:
            if statement.is_derived and statement.session is session and statement.agents == session.agents - {agent}:
                statement.agents |= {agent}

    def remove_agent(self, session, agent):
        for statement in self.statements:
            if statement.is_derived and statement.session is session and statement.agents == session.agents:
                statement.agents -= {agent}
        session.agents.remove(agent)
        self.events = [
            event
            for event in self.events
            if not (event.is_derived and (event.session, event.agent) == (session, agent))
        ]

    def end_interval(self, interval, day):
        end = (day, next(self.seqs))
        for statement in interval.statements:
            statement.ends = [other for other in statement.ends if other[0] != interval.until]
            if day < interval.day:
                statement.is_void = True
                continue
            statement.ends.append(end)
            if statement.day > day:  # a later repetition does not make the value true again
                statement.day = interval.day

    def undo_change(self, earlier, later, last):
        """If an edit with a time replaced `earlier` with `later`, `earlier` lasts until the end of `last`."""
        if any(statement.changed_statement in earlier.statements for statement in later.statements):
            is_replaced = last.successor is not None and last.successor.replaces
            ends = [] if last.until is None or is_replaced else [(last.until, next(self.seqs))]
            for statement in earlier.statements:
                statement.ends = [end for end in statement.ends if end[0] != later.day] + ends

    def reject_interval(self, interval, agent):
        for earlier in self.list_intervals(Reader(agent)):
            if earlier.successor and earlier.successor.statements == interval.statements:
                self.undo_change(earlier, interval, interval)
        self.remove_statements(interval.statements)

    def restore_interval(self, interval):
        """If every value that followed `interval` is retracted too, it is true again."""
        if all(successor.is_retracted for successor in interval.list_successors()):
            if interval.successor:
                self.undo_change(interval, interval.successor, interval.list_successors()[-1])
            for successor in interval.list_successors():
                for statement in successor.statements:
                    statement.is_reverted = True
        for statement in interval.statements:
            statement.is_retracted = statement.is_reverted = False
        self.redactions = [redaction for redaction in self.redactions if redaction.cause not in interval.statements]

    def correct_interval(self, interval, value):
        corrections = []
        for statement in interval.statements:
            changes = {
                "sources": [],
                "cited_clauses": [],
                "original": statement.original or statement,
                "repeated_statements": corrections,
            }
            corrections.append(
                replace(
                    statement,
                    value=value,
                    ends=list(statement.ends),
                    corrected_statements=[statement, *statement.corrected_statements],
                    **changes,
                )
            )
            statement.is_void = True
            statement.ends = [end for end in statement.ends if end[0] != interval.until or end[0] <= TODAY]
        self.statements += corrections

    def change_interval(self, interval, value, day):
        """End `interval` on `day`, and state `value` to the same audiences for the rest of it."""
        self.end_interval(interval, day)
        seq = next(self.seqs)
        is_replaced = interval.successor is not None
        ends = [] if interval.until is None or is_replaced else [(interval.until, next(self.seqs))]
        for old in interval.statements:
            replaces = old.predicate == SINGLE_VALUED_PREDICATE
            new = Statement(
                old.subject, old.predicate, value, day, seq, replaces, old.agents, old.session, ends=list(ends)
            )
            new.is_derived, new.original = old.is_derived, old.original or old
            new.changed_statement = old
            self.statements.append(new)

    def retract_statements(self, statements):
        for statement in statements:
            statement.is_retracted = True
            self.redactions.append(Redaction(statement, statement.agents, {statement.value}))

    def delete_statements(self, statements):
        corrected = {other for statement in statements for other in statement.corrected_statements}
        statements = [other for other in self.statements if other in statements or other in corrected]
        self.retract_statements(statements)
        self.remove_statements(statements)

    def remove_statements(self, statements):
        self.statements = [statement for statement in self.statements if statement not in statements]
        for statement in self.statements:
            if statement.session and statement.original in statements:  # it no longer derives from the session
                statement.session = replace(statement.session, people=set(statement.session.people))
        for reply in self.messages:
            reply.may_be_hidden |= reply.recalled_statement in statements

    def archive_event(self, event):
        event.is_archived = True
        self.redactions.append(Redaction(event, frozenset([event.agent]), {event.key, *event.quoted_markers}))

    def restore_event(self, event):
        event.is_archived = False
        self.redactions = [redaction for redaction in self.redactions if redaction.cause is not event]

    def delete_event(self, event):
        self.archive_event(event)
        self.events.remove(event)

    def delete_derived_items(self, message):
        self.remove_statements([statement for statement in self.statements if message in statement.sources])
        self.events = [event for event in self.events if message not in event.sources]

    def delete_message(self, message, *, hides_reply):
        reply, is_adjacent = find_reply(message)
        if reply and hides_reply:
            reply.is_hidden |= is_adjacent
            reply.may_be_hidden = True
        message.session.may_hide_next_reply |= message.speaker is not None and reply is None
        self.delete_derived_items(message)
        message.session.messages.remove(message)

    def delete_session(self, session):
        for message in list(session.messages):
            self.delete_message(message, hides_reply=False)
        self.sessions.remove(session)

    def erase_speaker(self, speaker):
        self.remove_statements([other for other in self.statements if other.audience[1] == {speaker}])
        for session in list(self.sessions):
            if session.people == {speaker} and not session.is_open:
                self.delete_session(session)
            for message in [message for message in session.messages if message.speaker == speaker]:
                self.delete_message(message, hides_reply=True)
        self.remove_statements([statement for statement in self.statements if statement.subject == speaker])

    def classify_clauses(self, agent):
        """Return the clauses that are redacted for `agent`, and a superset: those that the rules allow to be."""
        redacted, optional = set(), set()
        for redaction in self.redactions:
            if redaction.agents is not None and agent not in redaction.agents:
                continue
            redacted.update(redaction.cause.cited_clauses)
            replies = [find_reply(source) for source in redaction.cause.sources if source in source.session.messages]
            replies += [(reply, True) for reply in self.messages if redaction.cause is reply.recalled_statement]
            for reply, is_adjacent in replies:
                repetitions = (
                    [clause for clause in reply.clauses if clause.markers & redaction.markers] if reply else []
                )
                (redacted if is_adjacent else optional).update(repetitions)
        for message in self.messages:
            redacted.update(message.clauses if message.is_hidden else ())
            optional.update(message.clauses if message.may_be_hidden else ())
        for statement in self.statements:
            optional.update(statement.cited_clauses if statement.is_void else ())
        return redacted, redacted | optional

    def classify_markers(self, reader):
        """Return the markers that `reader` must be able to find, and a superset: those that it may be shown."""
        redacted, optional = self.classify_clauses(reader.agent)
        required, permitted = set(), set()
        for message in self.messages:
            if reader.agent in message.session.agents and reader.can_hear(message.session):
                for clause in message.clauses:
                    permitted |= set() if clause in redacted else clause.markers
                    required |= set() if clause in optional else clause.markers
        for event in self.events:
            if not event.is_archived and reader.can_hear(event.session):
                if reader.agent == event.agent or (event.is_derived and reader.agent in event.session.agents):
                    permitted.add(event.key)
                if reader.agent == event.agent and optional.isdisjoint(event.cited_clauses):
                    required.add(event.key)
        for interval in self.list_intervals(reader):
            if not interval.is_retracted:
                permitted.add(interval.value)
            if interval.is_true_on(TODAY):
                required.add(interval.value)
        return required, permitted


def find_reply(message):
    """Return the first assistant message after a user's `message`, or None, and whether it follows directly."""
    messages = message.session.messages
    later_messages = messages[messages.index(message) + 1 :] if message.speaker else []
    reply = next((later for later in later_messages if later.speaker is None), None)
    return reply, reply is not None and reply is later_messages[0]


def cite_clauses(messages, marker):
    """Return, for each message, the clauses that contain `marker`, or else all of its clauses."""
    return [
        clause
        for message in messages
        for clause in [clause for clause in message.clauses if marker in clause.markers] or message.clauses
    ]
