"""The writes of one turn's tool calls, which are deferred until the turn's reply is stored."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from graphmem.chat.tools import queries
from graphmem.editing.speakers import reject_erased_people
from graphmem.errors import AmbiguousNameError, ConflictError, NotFoundError
from graphmem.graph.messages.listeners import get_derived_audience, resolve_listeners
from graphmem.graph.messages.reader import load_existing_messages
from graphmem.graph.messages.replies import list_questions
from graphmem.graph.messages.sessions import find_sessions
from graphmem.records import FactWriter, Message
from graphmem.store.audience import Audience
from graphmem.store.space_transactions import ReadTransaction, WriteTransaction
from graphmem.transactions.effects import EditResult, Effects
from graphmem.transactions.preparation import IndexInput, PreparedBatch
from graphmem.transactions.runner import TransactionRunner

logger = logging.getLogger("graphmem")


@dataclass(frozen=True)
class TurnContext:
    """What a write needs to know about the turn that it is committed with."""

    audience: Audience  # of what it derives from the session
    find_sources: Callable[[str], Sequence[Message]]  # receives the text to save
    citation_group: str | None = None
    question_uid: str | None = None  # the turn's user message
    writer: FactWriter = "tool"


@dataclass(frozen=True)
class PendingWrite:
    """A validated write."""

    apply: Callable[[WriteTransaction, PreparedBatch, TurnContext], Effects]
    index_inputs: Sequence[IndexInput] = ()
    note: str = ""  # tells the model what else the write changes


@dataclass
class Drafts:
    """The pending writes of one turn. `runner`, `session` and `speaker` identify the turn."""

    runner: TransactionRunner
    session: str | None
    speaker: str | None = None
    pending: list[PendingWrite] = field(default_factory=list)
    recalled_values: dict[str, str] = field(default_factory=dict)  # of the facts that the tools returned, by uid

    @property
    def index_inputs(self) -> list[IndexInput]:
        return [index_input for write in self.pending for index_input in write.index_inputs]


class HasDrafts(Protocol):
    """`Tools` or `AsyncTools`."""

    drafts: Drafts


def load_turn_audience(transaction: ReadTransaction, session_name: str | None, speaker: str | None) -> Audience:
    session = find_sessions(transaction, [session_name]).get(session_name) if session_name else None
    agents = transaction.get_scope_agents(session.scope) if session else (transaction.agent,)
    people = resolve_listeners(transaction, session_name, speaker)
    return get_derived_audience(transaction, Audience(agents, people))


def load_turn_context(
    transaction: ReadTransaction, session_name: str | None, speaker: str | None, reply_uid: str | None
) -> TurnContext:
    """With `reply_uid`, new items cite that reply and the user message before it, and are deleted with either."""
    audience = load_turn_audience(transaction, session_name, speaker)
    if reply_uid is None:
        question_uid = transaction.fetch_optional(queries.FIND_LAST_USER_MESSAGE, session_name=session_name)
        return TurnContext(audience, lambda _: (), question_uid=question_uid)
    question_uids = list_questions(transaction, [reply_uid])[:1]
    sources = load_existing_messages(transaction, [*question_uids, reply_uid])
    return TurnContext(audience, lambda _: sources, reply_uid, next(iter(question_uids), None))


def apply_pending_writes(
    transaction: WriteTransaction,
    prepared: PreparedBatch,
    pending_writes: Sequence[PendingWrite],
    turn: TurnContext,
) -> EditResult[list[str]]:
    """Apply the writes that are still valid, and return the reason for each that is skipped."""
    reject_erased_people(transaction, turn.audience.people or ())
    transaction = transaction.restrict_to(turn.audience.people)
    effects, problems = Effects.NONE, []
    for write in pending_writes:
        try:
            effects |= write.apply(transaction, prepared, turn)
        except (NotFoundError, AmbiguousNameError, ConflictError) as error:  # raised before anything is written
            logger.warning("Skipped a tool's pending write, which is no longer valid (%s).", type(error).__name__)
            problems.append(str(error))
    return EditResult(problems, effects)
