"""Finds the assistant's turn that follows a user message, and the user messages that precede a reply."""

from collections.abc import Collection, Iterable
from itertools import dropwhile, takewhile
from typing import NamedTuple

from graphmem.graph.messages import queries
from graphmem.graph.messages.queries import TurnMessage
from graphmem.store.space_transactions import ReadTransaction

_MAX_TURN_MESSAGES = 24  # how far the timeline is read in either direction


class Reply(NamedTuple):
    uid: str
    agent: str
    is_answer: bool  # it is the assistant's text, not a tool call or result
    is_direct: bool  # no other speaker came between the user message and it


def list_replies(transaction: ReadTransaction, message_uids: Collection[str]) -> dict[str, list[Reply]]:
    """Return the messages of the next assistant turn, for those of `message_uids` that a user wrote."""
    replies_by_uid = {}
    for row in transaction.fetch_all(
        queries.LIST_FOLLOWING_MESSAGES, uids=list(message_uids), limit=_MAX_TURN_MESSAGES
    ):
        is_direct = all(message.speaker == row.speaker for message in takewhile(_is_from_user, row.following))
        next_turn = takewhile(lambda message: not _is_from_user(message), dropwhile(_is_from_user, row.following))
        # A reply that names the message it answers is a reply to no other speaker.
        replies = {
            message.uid: _build_reply(message, is_direct and not message.names_question) for message in next_turn
        }
        replies |= {message.uid: _build_reply(message, is_direct=True) for message in row.named_replies}
        replies_by_uid[row.uid] = list(replies.values())
    return replies_by_uid


def list_questions(transaction: ReadTransaction, reply_uids: Iterable[str]) -> list[str]:
    """Return the user messages of the turns before `reply_uids`, each turn's last first."""
    question_uids: dict[str, None] = {}
    for row in transaction.fetch_all(queries.LIST_PRECEDING_MESSAGES, uids=list(reply_uids), limit=_MAX_TURN_MESSAGES):
        previous_turn = takewhile(_is_from_user, dropwhile(lambda message: not _is_from_user(message), row.preceding))
        question_uids |= dict.fromkeys([*row.named_question_uids, *(message.uid for message in previous_turn)])
    return list(question_uids)


def _is_from_user(message: TurnMessage) -> bool:
    return message.role == "user" and message.kind == "message"


def _build_reply(message: TurnMessage, is_direct: bool) -> Reply:
    return Reply(message.uid, message.agent, message.role == "assistant" and message.kind == "message", is_direct)
