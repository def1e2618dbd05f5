"""Stores and removes redactions, and keeps each item's indexed text, state and mentions consistent with them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from msgspec import structs

from graphmem.editing import queries
from graphmem.editing.invalidation import invalidate_summaries
from graphmem.editing.queries import RedactableRow
from graphmem.graph.events.reader import filter_names_in_text
from graphmem.graph.messages.writer import queue_for_consolidation
from graphmem.store.cypher import Properties
from graphmem.store.item_updates import rewrite_item, set_item_properties, set_item_states
from graphmem.store.space_transactions import ReadTransaction, WriteTransaction
from graphmem.text.normalization import is_key_within, normalize_name
from graphmem.text.redaction import (
    Reader,
    Redaction,
    apply_redactions,
    decode_redactions,
    encode_redactions,
    is_fully_redacted,
)
from graphmem.transactions.effects import Effects
from graphmem.transactions.preparation import IndexInput, build_index_data

type ItemRedaction = tuple[str, Redaction]  # the uid of the item to redact


def load_redactable_items(transaction: ReadTransaction, uids: Iterable[str]) -> dict[str, RedactableRow]:
    uids = list(set(uids))
    return {row.uid: row for row in transaction.fetch_all(queries.LOAD_REDACTABLE_ITEMS, uids=uids)} if uids else {}


def add_redactions(transaction: WriteTransaction, additions: Sequence[ItemRedaction]) -> Effects:
    """Store `additions`. A redaction's `agents` are those who could see its cause; it applies to no others."""
    items = load_redactable_items(transaction, (uid for uid, _ in additions))
    redactions_by_uid: dict[str, list[Redaction]] = {}
    for uid, addition in additions:
        if uid in items and (redaction := _limit_to_readers(addition, transaction.get_scope_agents(items[uid].scope))):
            redactions = redactions_by_uid.get(uid) or decode_redactions(items[uid].redactions)
            if redaction not in redactions:
                redactions_by_uid[uid] = [*redactions, redaction]
    if not redactions_by_uid:
        return Effects.NONE
    edges = {(redaction.cause, uid) for uid, redactions in redactions_by_uid.items() for redaction in redactions}
    transaction.execute(queries.LINK_REDACTIONS, edges=list(edges))
    return _store_redactions(transaction, items, redactions_by_uid)


def remove_redactions(transaction: WriteTransaction, cause_uids: Sequence[str]) -> Effects:
    """Undo the redactions that these items caused, and queue the messages, of which extraction saw only a part."""
    items = load_redactable_items(transaction, transaction.fetch_one(queries.UNLINK_REDACTIONS, uids=list(cause_uids)))
    causes = set(cause_uids)
    redactions_by_uid = {
        uid: [redaction for redaction in decode_redactions(item.redactions) if redaction.cause not in causes]
        for uid, item in items.items()
    }
    effects = _store_redactions(transaction, items, redactions_by_uid) if items else Effects.NONE
    if message_uids := [uid for uid, item in items.items() if item.kind == "message" and item.state != "unindexed"]:
        queue_for_consolidation(transaction, message_uids, max_gap_seconds=0)
    return effects


def reapply_redactions(transaction: WriteTransaction, uids: Sequence[str]) -> None:
    """Mask the items again, after they have been rewritten or activated."""
    redacted_uids = transaction.fetch_one(queries.FILTER_REDACTED_ITEMS, uids=list(uids))
    if items := load_redactable_items(transaction, redacted_uids):
        _store_redactions(transaction, items, {uid: decode_redactions(item.redactions) for uid, item in items.items()})


def _limit_to_readers(redaction: Redaction, item_agents: Sequence[str]) -> Redaction | None:
    if not redaction.spans:
        return None
    if not redaction.agents or (item_agents and set(item_agents) <= set(redaction.agents)):
        return structs.replace(redaction, agents=())
    return redaction if not item_agents or set(item_agents) & set(redaction.agents) else None


def _store_redactions(
    transaction: WriteTransaction, items: Mapping[str, RedactableRow], redactions_by_uid: Mapping[str, list[Redaction]]
) -> Effects:
    properties_by_uid: dict[str, Properties] = {}
    uids_by_state: dict[str, list[str]] = defaultdict(list)
    texts_by_uid = {}
    for uid, redactions in redactions_by_uid.items():
        item, redactions_json = items[uid], encode_redactions(redactions)
        text = texts_by_uid[uid] = apply_redactions(item.text, redactions_json, Reader.INDEX)
        is_hidden = text != item.text and is_fully_redacted(text)
        if text != item.indexed_text and not is_hidden:  # a hidden item is in no index, and is reindexed on restore
            rewrite_item(transaction, uid, text, build_index_data(_build_index_input(item, text)), {})
        properties_by_uid[uid] = {
            "text": text,
            "original_text": None if text == item.text else item.text,
            "redactions": redactions_json,
        }
        if item.state in ("active", "muted"):
            uids_by_state["muted" if is_hidden else "active"].append(uid)
    set_item_properties(transaction, properties_by_uid)
    for state, uids in uids_by_state.items():
        set_item_states(transaction, uids, state)
    _update_mentions(transaction, items, texts_by_uid)
    return invalidate_summaries(transaction, list(redactions_by_uid))


def _build_index_input(item: RedactableRow, text: str) -> IndexInput:
    names = item.names if text == item.text else filter_names_in_text(item.names, text)
    return IndexInput(text, (*names, item.keywords), item.heading or "", split_passages=item.kind != "log")


def _update_mentions(
    transaction: WriteTransaction, items: Mapping[str, RedactableRow], texts_by_uid: Mapping[str, str]
) -> None:
    """A name that occurs only in a redacted span must not make its entity visible."""
    text_keys = {uid: normalize_name(f"{items[uid].heading or ''}\n{text}") for uid, text in texts_by_uid.items()}
    changes = []
    for mention in transaction.fetch_all(queries.LIST_MENTIONS, uids=list(texts_by_uid)):
        is_unmasked = texts_by_uid[mention.item_uid] == items[mention.item_uid].text
        is_visible = is_unmasked or any(is_key_within(key, text_keys[mention.item_uid]) for key in mention.name_keys)
        if is_visible == mention.is_redacted:
            edge_type = "MENTIONS" if is_visible else "REDACTED_MENTION"
            changes.append({"item_uid": mention.item_uid, "entity_uid": mention.entity_uid, "type": edge_type})
    if changes:
        transaction.execute(queries.RETYPE_MENTIONS, changes=changes)
