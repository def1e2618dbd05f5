"""Replaces messages, and rewinds and deletes sessions."""

from functools import partial
from typing import Any

from graphmem.editing import queries
from graphmem.editing.batches import BATCH_SIZE, delete_in_batches
from graphmem.editing.deletion import delete_with_cascade
from graphmem.editing.invalidation import invalidate_summaries
from graphmem.editing.orphans import delete_mentions, delete_orphan_entities
from graphmem.editing.redaction import add_redactions, load_redactable_items
from graphmem.editing.replies import redact_replies_to_replaced
from graphmem.graph.entities.resolver import EntityResolver
from graphmem.graph.messages.inputs import MessageInput, parse_message
from graphmem.graph.messages.reader import load_existing_messages, resolve_message_uids
from graphmem.graph.messages.sessions import get_session
from graphmem.graph.messages.writer import (
    build_content_properties,
    compute_message_tombstone_uid,
    queue_for_consolidation,
)
from graphmem.records import Deletion, Message
from graphmem.store.item_updates import create_tombstones, rewrite_item, set_item_states
from graphmem.store.space_transactions import WriteTransaction
from graphmem.store.timeline import list_timeline_after
from graphmem.text.redaction import decode_redactions, relocate_redaction
from graphmem.transactions.effects import Effects
from graphmem.transactions.preparation import PreparedBatch
from graphmem.transactions.runner import TransactionRunner


def build_replacement_input(message: Message, content: Any) -> MessageInput:
    fields = {"role": message.role, "content": content, "metadata": message.metadata, "ephemeral": message.ephemeral}
    return parse_message(fields | dict(message.extra), message.session)


def replace_message_content(
    transaction: WriteTransaction, prepared: PreparedBatch, uid: str, replacement: MessageInput
) -> Effects:
    """The message keeps its id and position. Items that derive only from its old text are deleted."""
    [message] = load_existing_messages(transaction, [uid])
    if build_replacement_input(message, message.content).digest == replacement.digest:
        return Effects.NONE
    old_item = load_redactable_items(transaction, [uid])[uid]
    old_digest = transaction.fetch_one(queries.LOAD_MESSAGE_STATE, uid=uid).digest
    create_tombstones(transaction, [compute_message_tombstone_uid(uid, old_digest)])
    effects = redact_replies_to_replaced(transaction, uid, message.text, replacement.text)
    effects |= delete_with_cascade(transaction, [], replaced_uid=uid).effects
    transaction.execute(queries.DELETE_MESSAGE_LINKS, uid=uid)

    properties = build_content_properties(transaction, replacement, message.at)
    properties |= {"kind": replacement.kind, "original_text": None, "redactions": None}
    indexed_uids = [] if message.ephemeral else [uid]
    set_item_states(transaction, indexed_uids, "pending")  # the scope counts it again below, possibly as another kind
    rewrite_item(transaction, uid, replacement.text, prepared.get_index_data(replacement.index_input), properties)
    set_item_states(transaction, indexed_uids, "active")
    effects |= invalidate_summaries(transaction, [uid])

    previous_entity_uids = delete_mentions(transaction, uid)
    if replacement.kind == "message" and not message.ephemeral:
        queue_for_consolidation(transaction, [uid], max_gap_seconds=0)
        resolver = EntityResolver(transaction, prepared, [replacement.text])
        resolver.link_mentions(uid, replacement.text, old_item.scope)
        resolver.save()
    delete_orphan_entities(transaction, previous_entity_uids)

    # A redacted clause that the new text still contains stays redacted.
    redactions = decode_redactions(old_item.redactions)
    additions = [(uid, relocate_redaction(redaction, message.text, replacement.text)) for redaction in redactions]
    return effects | add_redactions(transaction, additions)


def rewind_session(runner: TransactionRunner, session_name: str, message_id: str, timeout: float | None) -> Deletion:
    """Delete the session's messages after `message_id`."""

    def select_batch(transaction: WriteTransaction) -> list[str]:
        [uid] = resolve_message_uids(transaction, [message_id], session_name)
        last_kept = transaction.fetch_one(queries.LOAD_MESSAGE_STATE, uid=uid)
        return list_timeline_after(transaction, last_kept.timeline, last_kept.position, BATCH_SIZE)

    return delete_in_batches(runner, select_batch, partial(delete_with_cascade, is_rewind=True), timeout)


def delete_session(runner: TransactionRunner, session_name: str, timeout: float | None) -> Deletion:
    def select_batch(transaction: WriteTransaction) -> list[str]:
        return list_timeline_after(transaction, get_session(transaction, session_name).uid, None, BATCH_SIZE)

    def delete_session_node(transaction: WriteTransaction) -> None:
        transaction.execute(queries.DELETE_SESSION, uid=get_session(transaction, session_name).uid)

    return delete_in_batches(runner, select_batch, delete_with_cascade, timeout, delete_session_node)
