"""Reads the next batch of a session's unconsolidated messages."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, takewhile
from typing import TypedDict

from graphmem.extraction import queries
from graphmem.extraction.queries import UnconsolidatedMessageRow
from graphmem.extraction.results import SourceMessage
from graphmem.graph.events.reader import EventFilter, load_active_events
from graphmem.graph.facts.inputs import UNNAMED_USER
from graphmem.graph.messages.reader import load_existing_messages, redact_message
from graphmem.records import Event, Message
from graphmem.store.items import limit_batch_size
from graphmem.store.space_transactions import ReadTransaction
from graphmem.text.redaction import Reader

_MAX_LLM_BATCH_TOKENS = 3000  # the model's context window may be small
_MAX_LLM_MESSAGE_TOKENS = 1000  # the LLM extractor truncates a longer message to about this size
_RECENT_EVENT_COUNT = 10


class MessageSnapshot(TypedDict):
    """A message's properties when its batch was read, for detecting a concurrent change."""

    uid: str
    digest: str
    state: str
    scope: str
    redactions: str


@dataclass(frozen=True)
class MessageBatch:
    session_uid: str
    scope_key: str
    snapshots: list[MessageSnapshot]  # of every message in the batch, including those that are not in `sources`
    sources: list[SourceMessage]
    unlinked_texts: dict[str, str]  # by uid, of the messages whose names were not recognized when they were added
    recent_events: list[Event]  # stored events, to which an LLM may relate the new ones

    @property
    def message_uids(self) -> list[str]:
        return [snapshot["uid"] for snapshot in self.snapshots]


def load_batch(
    transaction: ReadTransaction, session_uid: str, max_messages: int, *, for_llm: bool
) -> MessageBatch | None:
    """Return the session's oldest unconsolidated messages, or None if it has none."""
    rows = transaction.fetch_all(queries.LIST_UNCONSOLIDATED_MESSAGES, session=session_uid, limit=max_messages)
    if not rows:
        return None
    rows = list(takewhile(lambda row: row.scope == rows[0].scope, rows))  # they differ while the session is moving
    if for_llm:
        rows = _limit_to_llm_budget(rows)
    rows = rows[: len(limit_batch_size(transaction, [row.uid for row in rows]))]
    source_rows = [row for row in rows if row.state == "active" and row.kind == "message"]
    sources, unlinked_texts = [], {}
    for row, stored in zip(
        source_rows, load_existing_messages(transaction, [row.uid for row in source_rows]), strict=True
    ):
        if message := redact_message(stored, row.redactions, Reader.ALL_AGENTS):
            sources.append(_build_source(transaction, row, message))
            if row.is_unlinked and message.role == "user":
                unlinked_texts[row.uid] = message.text
    listener_transaction = transaction.restrict_to(transaction.get_scope_audience(rows[0].scope).people)
    recent_filter = EventFilter(newest_first=True, limit=_RECENT_EVENT_COUNT)
    return MessageBatch(
        session_uid=session_uid,
        scope_key=rows[0].scope,
        snapshots=[
            MessageSnapshot(
                uid=row.uid, digest=row.digest, state=row.state, scope=row.scope, redactions=row.redactions or ""
            )
            for row in rows
        ],
        sources=sources,
        unlinked_texts=unlinked_texts,
        recent_events=load_active_events(listener_transaction, recent_filter) if for_llm else [],
    )


def _limit_to_llm_budget(rows: Sequence[UnconsolidatedMessageRow]) -> list[UnconsolidatedMessageRow]:
    cumulative_tokens = accumulate(min(row.tokens, _MAX_LLM_MESSAGE_TOKENS) for row in rows)
    return [row for row, tokens in zip(rows, cumulative_tokens, strict=True) if tokens <= _MAX_LLM_BATCH_TOKENS]


def _build_source(transaction: ReadTransaction, row: UnconsolidatedMessageRow, message: Message) -> SourceMessage:
    if row.speaker:
        # The entity's name may come from another session, and an event keeps the name that it is given.
        speaker_name, subject = message.name or row.speaker.name, row.speaker.uid
    else:
        default_name = (transaction.owner or UNNAMED_USER) if message.role == "user" else message.role
        speaker_name = subject = message.name or message.speaker or default_name
    return SourceMessage(message, speaker_name, subject, row.vector, row.has_event)
