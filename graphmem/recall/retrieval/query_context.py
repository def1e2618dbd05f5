"""Loads the stored context of a query: entity names, speakers, and the messages in the prompt."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from graphmem.graph.messages.reader import find_messages_by_id
from graphmem.recall.candidates import ExcludedItems
from graphmem.recall.query.follow_up import RECENT_TURN_COUNT, ChatTurn, is_follow_up, select_previous_turns
from graphmem.recall.query.parser import (
    ParsedQuery,
    QueryEntity,
    Speaker,
    parse_query,
    resolve_asker_ids,
    truncate_query,
)
from graphmem.recall.query.prompt_messages import MessageKey, PromptMessages
from graphmem.recall.retrieval import queries
from graphmem.store.space_transactions import ReadTransaction
from graphmem.text.normalization import get_name_prefixes, normalize_name
from graphmem.text.redaction import apply_redactions


def resolve_query(
    transaction: ReadTransaction,
    text: str,
    now: datetime | None,
    asker: str | None,
    prompt_messages: PromptMessages | None = None,
) -> ParsedQuery:
    """Parse `text` with the names that the space knows.

    With `prompt_messages`, the query is a chat turn, and a follow-up is parsed together with the previous turns.
    """
    text = truncate_query(text)
    local_now = transaction.convert_to_utc(now or datetime.now(UTC)).astimezone(transaction.timezone)
    entities, speakers = _find_known_names(transaction, text)
    asker_ids = resolve_asker_ids(asker, transaction.owner, speakers)
    query = parse_query(text, local_now, entities, speakers, asker_ids, transaction.agent)
    if prompt_messages is None:
        return query
    if not query.is_small_talk and is_follow_up(text, has_entity=bool(query.entities)):
        previous = select_previous_turns(text, _load_recent_turns(transaction, prompt_messages))
        if previous.user_text or previous.reply_text:
            entities, _ = _find_known_names(transaction, "\n".join([previous.user_text, previous.reply_text, text]))
            expanded_text = "\n".join([previous.user_text, *(entity.names[0] for entity in entities), text])
            expanded_query = parse_query(expanded_text, local_now, entities, speakers, asker_ids, transaction.agent)
            query = replace(expanded_query, time_ranges=query.time_ranges or expanded_query.time_ranges)
    return replace(query, is_chat_turn=True)


def resolve_excluded_items(transaction: ReadTransaction, prompt_messages: PromptMessages) -> ExcludedItems:
    """Return the items that `prompt_messages` identifies. Each id may be a message id or the uid of any item."""
    keys = prompt_messages.keys
    ids = {key.id for key in keys}
    message_uids = {
        row.uid
        for row in find_messages_by_id(transaction, list(ids))
        if MessageKey(row.id, row.session) in keys or MessageKey(row.id, None) in keys
    }
    return ExcludedItems(frozenset(ids | message_uids), prompt_messages.texts)


def _find_known_names(transaction: ReadTransaction, text: str) -> tuple[list[QueryEntity], list[Speaker]]:
    """Return the entities whose names occur in `text`, and all the speakers that the agent can read."""
    text_key = normalize_name(text)
    prefixes = [
        f"{space_key}/{prefix}" for space_key in transaction.space_keys for prefix in get_name_prefixes(text_key)
    ]
    row = transaction.fetch_one(queries.FIND_KNOWN_NAMES, prefixes=prefixes, padded_text_key=f" {text_key} ")
    entities = [QueryEntity(entity.uid, entity.key, entity.names) for entity in row.entities]
    speakers = [Speaker(speaker.id, speaker.name, speaker.entity_uid) for speaker in row.speakers]
    return entities, speakers


def _load_recent_turns(transaction: ReadTransaction, prompt_messages: PromptMessages) -> Sequence[ChatTurn]:
    """Return the chat's last turns, oldest first: those that the caller passed, or else the session's."""
    if prompt_messages.recent_turns or not prompt_messages.session:
        return prompt_messages.recent_turns
    rows = transaction.fetch_all(
        queries.LOAD_RECENT_MESSAGES, session_name=prompt_messages.session, limit=RECENT_TURN_COUNT
    )
    return [ChatTurn(row.role, apply_redactions(row.text, row.redactions, transaction.agent)) for row in reversed(rows)]
