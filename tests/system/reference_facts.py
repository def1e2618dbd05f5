"""The reference model's fact validity. It is written from the documented rules, and imports nothing from graphmem.

A time is a day number. Statements of one day are ordered by `seq`, their order of arrival.
"""

from dataclasses import dataclass, field

PAST_DAYS = (1, 2, 3, 4, 5)
TODAY = 10
FUTURE_DAYS = (11, 12)
SINGLE_VALUED_PREDICATE = "lives in"
MULTI_VALUED_PREDICATE = "likes"


@dataclass(eq=False)
class Statement:
    """One write of a value. A repetition is another statement."""

    subject: str
    predicate: str
    value: str
    day: int
    seq: int
    replaces: bool
    agents: frozenset | None = None  # None for all agents
    session: object = None  # only its people may hear of the statement; None for everyone
    is_derived: bool = False  # an agent that joins `session` can read it
    sources: list = field(default_factory=list)  # it is deleted with any of these messages
    cited_clauses: list = field(default_factory=list)
    ends: list = field(default_factory=list)  # (day, seq) pairs
    is_retracted: bool = False
    is_reverted: bool = False  # retracted, and it replaces nothing because an earlier value was restored
    corrected_statements: list = field(default_factory=list)
    original: Statement | None = None  # the first statement that it corrects or changes, whose audience it follows
    is_void: bool = False  # corrected or cancelled
    repeated_statements: list = field(default_factory=list)  # those that graphmem may store as the same version

    @property
    def audience(self):
        return self.agents, None if self.session is None or self.session.is_open else frozenset(self.session.people)


@dataclass(eq=False)
class Interval:
    """The statements of one value, from the first until the value is ended or replaced."""

    subject: str
    statements: list
    until: int | None = None
    successor: Interval | None = None  # the interval that replaced it

    def __getattr__(self, name):
        return getattr(self.statements[0], name)

    @property
    def key(self):
        return f"{self.predicate} {self.value} {self.day}"

    def list_successors(self):
        return [self.successor, *self.successor.list_successors()] if self.successor else []

    def is_true_on(self, day):
        has_ended = self.until is not None and self.until <= day
        return self.day <= day and not (has_ended or self.is_retracted or self.is_void)


def build_intervals(subject, statements):
    """Return the intervals of one subject and predicate, for a reader who can read exactly `statements`."""
    intervals = [Interval(subject, [statement], statement.day) for statement in statements if statement.is_void]
    changes = [((statement.day, statement.seq), False, statement) for statement in statements if not statement.is_void]
    changes += [(end, True, statement) for statement in statements for end in statement.ends]
    open_intervals = {}  # by value and whether it is retracted
    for (day, _), is_end, statement in sorted(changes, key=lambda change: change[:2]):
        closed_keys = [key for key in open_intervals if _is_closed_by(key[0], statement, is_end)]
        closed_intervals = [open_intervals.pop(key) for key in closed_keys]
        key = (statement.value, statement.is_retracted)
        if not is_end:
            if key not in open_intervals:
                open_intervals[key] = Interval(subject, [])
                intervals.append(open_intervals[key])
            open_intervals[key].statements.append(statement)
        for interval in closed_intervals:
            interval.until, interval.successor = day, None if is_end else open_intervals[key]
    return intervals


def _is_closed_by(value, statement, is_end):
    if is_end:
        return value == statement.value
    return value != statement.value and statement.replaces and not statement.is_reverted
