"""`space.messages`"""

import builtins
from collections.abc import Iterable
from typing import Any

from graphmem.editing.deletion import delete_messages
from graphmem.editing.messages import build_replacement_input, replace_message_content
from graphmem.editing.redaction import remove_redactions
from graphmem.editing.speakers import delete_speaker_messages
from graphmem.graph.messages.inputs import DEFAULT_SESSION
from graphmem.graph.messages.reader import (
    list_message_uids,
    load_existing_messages,
    load_messages,
    resolve_message_uids,
)
from graphmem.graph.messages.sources import parse_sources
from graphmem.records import Deletion, Message
from graphmem.store.space_transactions import ReadTransaction, WriteTransaction
from graphmem.transactions.effects import EditResult
from graphmem.transactions.preparation import PreparedBatch
from graphmem.transactions.runner import TransactionRunner
from graphmem.validation import validate_name, validate_optional_name, validate_page


class Messages:
    """Lists, replaces and deletes messages. `Space.add` stores them."""

    def __init__(self, runner: TransactionRunner) -> None:
        self._runner = runner

    def list(
        self, session: str = DEFAULT_SESSION, *, limit: int | None = None, offset: int = 0, timeout: float | None = None
    ) -> builtins.list[Message]:
        """List a session's messages verbatim, including system and tool messages.

        Args:
            session: The session's name.
            limit: The maximum number of results; all if None.
            offset: The number of results to skip.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Returns:
            The messages, oldest first; an empty list if the session does not exist.
        """
        session_name, page = validate_name(session, "session"), validate_page(limit, offset)
        return self._runner.run_read(
            lambda transaction: load_messages(transaction, list_message_uids(transaction, session_name, *page)), timeout
        )

    def replace(
        self, message: Message | str, content: Any, *, session: str | None = None, timeout: float | None = None
    ) -> Message:
        """Replace a message's content. Events and facts whose only source it is are deleted.

        Args:
            message: The message's record or id.
            content: The new content: a string, a list of parts or None.
            session: The message's session, if several sessions use its id.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Returns:
            The message, with the same id and time.

        Raises:
            NotFoundError: The message does not exist.
        """
        references, session_name = parse_sources([message]), validate_optional_name(session, "session")

        def load_original(transaction: ReadTransaction) -> Message:
            return load_existing_messages(transaction, resolve_message_uids(transaction, references, session_name))[0]

        runner = self._runner.begin_call(timeout)
        original = runner.run_read(load_original, timeout)
        replacement = build_replacement_input(original, content)

        def replace_content(transaction: WriteTransaction, prepared: PreparedBatch) -> EditResult[Message]:
            [uid] = resolve_message_uids(transaction, [original])
            effects = replace_message_content(transaction, prepared, uid, replacement)
            return EditResult(load_existing_messages(transaction, [uid])[0], effects)

        return runner.run_indexed_edit(replace_content, [replacement.index_input], (), timeout)

    def delete(
        self,
        messages: Message | str | Iterable[Message | str],
        *,
        session: str | None = None,
        timeout: float | None = None,
    ) -> Deletion:
        """Permanently delete messages, with the events and facts that have no other source, and redact their replies.

        Args:
            messages: A message's record or id, or a list of them.
            session: The messages' session, if several sessions use an id.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Returns:
            The counts of what was deleted, and of the related items that remain.

        Raises:
            NotFoundError: A message does not exist. Nothing was deleted.
        """
        references, session_name = parse_sources(messages), validate_optional_name(session, "session")

        def delete_resolved(transaction: WriteTransaction) -> EditResult[Deletion]:
            return delete_messages(transaction, resolve_message_uids(transaction, references, session_name))

        return self._runner.run_delete(delete_resolved, timeout)

    def restore(
        self,
        messages: Message | str | Iterable[Message | str],
        *,
        session: str | None = None,
        timeout: float | None = None,
    ) -> None:
        """Undo what the `memory_forget` tool redacted in messages, and in their replies and events.

        Args:
            messages: A message's record or id, or a list of them.
            session: The messages' session, if several sessions use an id.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Raises:
            NotFoundError: A message does not exist. Nothing was changed.
        """
        references, session_name = parse_sources(messages), validate_optional_name(session, "session")

        def restore_resolved(transaction: WriteTransaction) -> EditResult[None]:
            uids = resolve_message_uids(transaction, references, session_name)
            return EditResult(None, remove_redactions(transaction, uids))

        self._runner.run_edit(restore_resolved, timeout)

    def erase_speaker(self, speaker: str, *, session: str | None = None, timeout: float | None = None) -> Deletion:
        """Permanently delete one speaker's messages in this agent's sessions. `Space.erase_speaker` reaches all.

        Args:
            speaker: The speaker id.
            session: The session to delete from; every session that this agent can read if None.
            timeout: Seconds to wait for Neo4j in each batch; the `timeout` setting if None.

        Returns:
            The counts of what was deleted, and in `remaining_messages`, of the speaker's messages with other agents.

        Raises:
            NotFoundError: The session does not exist, or no message has that speaker id.
        """
        speaker_id, session_name = validate_name(speaker, "speaker"), validate_optional_name(session, "session")
        return delete_speaker_messages(self._runner, speaker_id, session_name, timeout)
