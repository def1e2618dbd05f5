"""Reads the part of a session that its history is built from."""

from dataclasses import dataclass
from itertools import takewhile

from msgspec import structs

from graphmem.chat import queries
from graphmem.chat.extractive_summary import build_extractive_summary
from graphmem.chat.message_format import MEDIA_PART_TOKENS, MESSAGE_OVERHEAD_TOKENS
from graphmem.chat.queries import SessionTailRow
from graphmem.chat.window import MessageGroup, TimelineMessage, group_messages
from graphmem.extraction.options import is_maintenance_enabled
from graphmem.graph.messages.queries import SummaryState
from graphmem.graph.messages.reader import load_existing_messages, load_messages, redact_message
from graphmem.graph.messages.sessions import find_sessions, load_summary_state
from graphmem.records import Message
from graphmem.store.space_transactions import ReadTransaction
from graphmem.store.timeline import list_timeline_page
from graphmem.text.redaction import Reader
from graphmem.text.tokens import TokenCounter

_INSTRUCTION_ROLES = ("system", "developer")
_MAX_INSTRUCTION_MESSAGES = 8

_PAGE_SIZE = 500
_MAX_WINDOWS_LOADED = 3  # older messages of a session that was never compacted are available only through recall
# A long message will be pruned or truncated, so it counts as at most the window divided by one of these.
_LOG_WINDOW_DIVISOR = 20
_MESSAGE_WINDOW_DIVISOR = 2

_MIN_MEDIA_CHARS = 200_000
_MAX_JSON_CHARS_PER_TOKEN = 16  # a list of parts repeats the message's text

_SUMMARY_REUSE_FACTOR = 1.25  # a window that is larger than this times the summary's has room for what it evicted
_MAX_CONTINUATION_DEPTH = 3
_CONTINUATION_WINDOW_FACTOR = 4  # a continued session is loaded for a window of this many summary budgets


@dataclass(frozen=True)
class SessionSnapshot:
    space_key: str
    uid: str
    name: str
    window_tokens: int
    is_maintenance_enabled: bool  # for both the space and the agent
    summary_state: SummaryState
    summary: str  # the stored summary, or that of the session that this one continues
    instructions: list[MessageGroup]  # the system and developer messages that start the session
    groups: list[MessageGroup]  # the other messages after the stored summary


def load_session_snapshot(
    transaction: ReadTransaction, session_name: str, window_tokens: int, summary_budget: int, counter: TokenCounter
) -> SessionSnapshot | None:
    """Return None if the agent can read no session named `session_name`."""
    session = find_sessions(transaction, [session_name]).get(session_name)
    if session is None:
        return None
    agent = transaction.agent
    summary_state = load_summary_state(transaction, session.uid)
    if summary_state.window and window_tokens > summary_state.window * _SUMMARY_REUSE_FACTOR:
        summary_state = structs.replace(summary_state, summary=None, until=None, is_flushed=True)
    listener_transaction = transaction.restrict_to(transaction.get_scope_audience(session.scope).people)
    instructions = _load_instructions(transaction, session.uid)
    tail = _load_tail(transaction, session.uid, summary_state.until, window_tokens)
    instruction_entries = [TimelineMessage(message, position="", quotable=None) for message in instructions]
    return SessionSnapshot(
        space_key=transaction.space_key,
        uid=session.uid,
        name=session_name,
        window_tokens=window_tokens,
        is_maintenance_enabled=transaction.options.get("upkeep", True) and is_maintenance_enabled(transaction, agent),
        summary_state=summary_state,
        summary=_load_summary(listener_transaction, summary_state, summary_budget, counter, _MAX_CONTINUATION_DEPTH),
        instructions=group_messages(agent, instruction_entries, counter),
        groups=group_messages(agent, [entry for entry in tail if entry.message not in instructions], counter),
    )


def _load_instructions(transaction: ReadTransaction, session_uid: str) -> list[Message]:
    uids = list_timeline_page(transaction, session_uid, limit=_MAX_INSTRUCTION_MESSAGES, offset=0)
    return list(takewhile(lambda message: message.role in _INSTRUCTION_ROLES, load_messages(transaction, uids)))


def _load_summary(
    transaction: ReadTransaction, state: SummaryState, token_budget: int, counter: TokenCounter, max_depth: int
) -> str:
    """Return the stored summary or, until there is one, a summary of the whole session that this one continues."""
    if state.until or not state.continued_session_uid or max_depth == 0:
        return state.summary or ""
    if state.continued_scope not in transaction.scope_keys:  # a speaker has joined who was not in that session
        return ""
    continued_state = load_summary_state(transaction, state.continued_session_uid)
    window_tokens = _CONTINUATION_WINDOW_FACTOR * token_budget
    tail = _load_tail(transaction, state.continued_session_uid, continued_state.until, window_tokens)
    previous_summary = _load_summary(transaction, continued_state, token_budget, counter, max_depth - 1)
    messages = [entry.quotable for entry in tail if entry.quotable]
    return build_extractive_summary(previous_summary, messages, token_budget, counter)


def _load_tail(
    transaction: ReadTransaction, session_uid: str, after_position: str | None, window_tokens: int
) -> list[TimelineMessage]:
    """Return the last messages after `after_position`, oldest first, up to `_MAX_WINDOWS_LOADED` windows of them."""
    rows = _list_tail_rows(transaction, session_uid, after_position, window_tokens)[::-1]
    messages = load_existing_messages(transaction, [row.uid for row in rows])
    return [
        # A summary is stored for all of the session's agents.
        TimelineMessage(
            message,
            row.position,
            redact_message(message, row.redactions, Reader.ALL_AGENTS) if row.kind == "message" else None,
        )
        for message, row in zip(messages, rows, strict=True)
    ]


def _list_tail_rows(
    transaction: ReadTransaction, session_uid: str, after_position: str | None, window_tokens: int
) -> list[SessionTailRow]:
    """Return the rows for `_load_tail`, newest first."""
    rows: list[SessionTailRow] = []
    remaining_tokens = window_tokens * _MAX_WINDOWS_LOADED
    while remaining_tokens > 0:
        page = transaction.fetch_all(
            queries.LIST_SESSION_TAIL,
            timeline=session_uid,
            after=after_position,
            before=rows[-1].position if rows else None,
            limit=_PAGE_SIZE,
        )
        for row in page:
            rows.append(row)
            remaining_tokens -= _estimate_fitted_tokens(row, window_tokens)
            if remaining_tokens <= 0:
                break
        if len(page) < _PAGE_SIZE:
            break
    return rows


def _estimate_fitted_tokens(row: SessionTailRow, window_tokens: int) -> int:
    divisor = _LOG_WINDOW_DIVISOR if row.kind == "log" else _MESSAGE_WINDOW_DIVISOR
    # An inline image is never truncated. Counting it as several keeps the bytes that are loaded near one window's.
    media_tokens = (
        _MAX_WINDOWS_LOADED * MEDIA_PART_TOKENS
        if row.media_chars > _MIN_MEDIA_CHARS + _MAX_JSON_CHARS_PER_TOKEN * row.tokens
        else 0
    )
    return (
        MESSAGE_OVERHEAD_TOKENS
        + min(row.tokens, window_tokens // divisor)
        + (media_tokens if row.kind == "message" else 0)
    )
