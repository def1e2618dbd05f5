"""`space.sessions`"""

import builtins
import json
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from graphmem.editing.messages import delete_session, rewind_session
from graphmem.editing.sessions import change_session_agents
from graphmem.errors import InputError
from graphmem.graph.messages.reader import list_message_uids, load_messages
from graphmem.graph.messages.sessions import get_session, list_sessions, load_summary_state
from graphmem.graph.messages.sources import get_source_ids, parse_sources
from graphmem.records import Deletion, Message, Session
from graphmem.store.items import limit_batch_size
from graphmem.store.space_transactions import ReadTransaction
from graphmem.transactions.runner import TransactionRunner
from graphmem.validation import validate_name, validate_names, validate_page

_EXPORT_PAGE_SIZE = 1000


class Sessions:
    """Lists, exports, rewinds and deletes sessions. `Space.add` creates them."""

    def __init__(self, runner: TransactionRunner) -> None:
        self._runner = runner

    def list(
        self, *, limit: int | None = None, offset: int = 0, timeout: float | None = None
    ) -> builtins.list[Session]:
        """List this agent's sessions, including its group sessions.

        Args:
            limit: The maximum number of results; all if None.
            offset: The number of results to skip.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Returns:
            The sessions, in order of their first message.
        """
        page = validate_page(limit, offset)
        return self._runner.run_read(lambda transaction: list_sessions(transaction, *page), timeout)

    def export(self, session: str, *, timeout: float | None = None) -> Iterator[str]:
        """Serialize a session as JSON Lines that `Space.ingest` reads.

        Args:
            session: The session's name.
            timeout: Seconds to wait for Neo4j in each batch; the `timeout` setting if None.

        Yields:
            A line with the session's name and summary, and then a line for each message.

        Raises:
            NotFoundError: The session does not exist.
        """
        session_name = validate_name(session, "session")

        def load_summary(transaction: ReadTransaction) -> str | None:
            return load_summary_state(transaction, get_session(transaction, session_name).uid).summary

        def load_page(offset: int, transaction: ReadTransaction) -> builtins.list[Message]:
            uids = list_message_uids(transaction, session_name, _EXPORT_PAGE_SIZE, offset)
            return load_messages(transaction, limit_batch_size(transaction, uids))

        summary = self._runner.run_read(load_summary, timeout)
        yield _format_json_line({"session": session_name, "summary": summary, "messages": []})
        offset = 0
        while messages := self._runner.run_read(partial(load_page, offset), timeout):
            yield from map(_format_message_line, messages)
            offset += len(messages)

    def add_agents(self, session: str, agents: str | Iterable[str], *, timeout: float | None = None) -> None:
        """Add agents to a session. They can read its earlier messages, and the facts derived from them.

        Args:
            session: The session's name.
            agents: An agent's name, or a list of them.
            timeout: Seconds to wait for Neo4j in each batch; the `timeout` setting if None.

        Raises:
            NotFoundError: This agent has no such session.
            ConflictError: One of `agents` has another session of that name.
        """
        change_session_agents(self._runner, validate_name(session, "session"), _validate_agents(agents), (), timeout)

    def remove_agents(self, session: str, agents: str | Iterable[str], *, timeout: float | None = None) -> None:
        """Remove agents from a session. They lose its messages, and the events and facts derived from them.

        Args:
            session: The session's name.
            agents: An agent's name, or a list of them.
            timeout: Seconds to wait for Neo4j in each batch; the `timeout` setting if None.

        Raises:
            NotFoundError: This agent has no such session.
        """
        change_session_agents(self._runner, validate_name(session, "session"), (), _validate_agents(agents), timeout)

    def rewind(self, session: str, to: Message | str, *, timeout: float | None = None) -> Deletion:
        """Permanently delete the messages after one, with the events and facts that have no other source.

        Args:
            session: The session's name.
            to: The record or id of the last message to keep.
            timeout: Seconds to wait for Neo4j in each batch; the `timeout` setting if None.

        Returns:
            The counts of what was deleted, and of the related items that remain.

        Raises:
            NotFoundError: The session has no such message.
        """
        session_name = validate_name(session, "session")
        [message_id] = get_source_ids(parse_sources([to]))
        return rewind_session(self._runner, session_name, message_id, timeout)

    def delete(self, session: str, *, timeout: float | None = None) -> Deletion:
        """Permanently delete a session, with the events and facts that have no other source.

        Args:
            session: The session's name.
            timeout: Seconds to wait for Neo4j in each batch; the `timeout` setting if None.

        Returns:
            The counts of what was deleted, and of the related items that remain.

        Raises:
            NotFoundError: The session does not exist.
        """
        return delete_session(self._runner, validate_name(session, "session"), timeout)


def _validate_agents(agents: object) -> tuple[str, ...]:
    if not (names := validate_names(agents, "agents")):
        raise InputError(f"agents is {agents!r}. Name at least one agent.")
    return names


def _format_message_line(message: Message) -> str:
    fields = {
        name: getattr(message, name) for name in ("id", "session", "role", "name", "speaker", "metadata", "ephemeral")
    }
    record = {name: value for name, value in fields.items() if value}
    return _format_json_line({**record, "at": message.at.isoformat(), "content": message.content, **message.extra})


def _format_json_line(record: dict[str, Any]) -> str:
    return json.dumps(record, ensure_ascii=False) + "\n"
