"""Adds and removes an entity's aliases, and links or unlinks the items that use them."""

from graphmem.errors import NotFoundError
from graphmem.graph.entities import queries
from graphmem.graph.entities.resolver import EntityCandidate, EntityResolver, build_name_properties
from graphmem.inference.names import is_used_as_name
from graphmem.records import Entity
from graphmem.store.audience import Audience
from graphmem.store.item_updates import delete_items, rewrite_item
from graphmem.store.items import EdgeSpec, create_edges, list_term_prefixes
from graphmem.store.space_transactions import WriteTransaction
from graphmem.text.normalization import is_key_within, normalize_name
from graphmem.text.terms import extract_terms
from graphmem.transactions.preparation import IndexInput, PreparedBatch

_MENTIONING_KINDS = ("message", "event", "chunk", "fact")
_MAX_LOOKUP_TERMS = 8


def add_alias(
    transaction: WriteTransaction,
    prepared: PreparedBatch,
    entity: Entity,
    name: str,
    scope_key: str,
    merged_entity_uid: str | None = None,
) -> None:
    """`merged_entity_uid` marks an alias that a merge creates, so that undoing the merge removes it."""
    name_key = normalize_name(name)
    if name_key == normalize_name(entity.name):
        return
    if transaction.fetch_one(queries.HAS_ALIAS, entity=entity.id, key=name_key, scope=scope_key):
        return
    resolver = EntityResolver(transaction, prepared, [])
    candidate = EntityCandidate(entity.id, entity.name, entity.kind)
    resolver.add_alias(candidate, name, scope_key, {"merge": merged_entity_uid})
    resolver.save()


def link_existing_mentions(
    transaction: WriteTransaction, entity_uid: str, name: str, audience: Audience | None = None
) -> None:
    """Link the items that used `name` before it was known to the entity, if `audience` covers their readers."""
    name_key, terms = normalize_name(name), extract_terms(name)[:_MAX_LOOKUP_TERMS]
    prefixes = list_term_prefixes(transaction, _MENTIONING_KINDS) if terms else []
    lookups = [" AND ".join(prefix + term for term in terms) for prefix in prefixes]
    edges: list[EdgeSpec] = []
    for item in transaction.fetch_all(queries.FIND_UNLINKED_MENTIONS, lookups=lookups, entity=entity_uid, key=name_key):
        if audience and not audience.covers(transaction.get_scope_audience(item.scope)):
            continue
        if item.fact_value is not None:
            if normalize_name(item.fact_value) == name_key:
                edges.append((item.uid, "REFERS_TO", entity_uid))
        elif is_key_within(name_key, normalize_name(item.text)) and is_used_as_name(name_key, item.text):
            edges.append((item.uid, "MENTIONS", entity_uid))
    create_edges(transaction, edges)


def remove_alias(transaction: WriteTransaction, prepared: PreparedBatch, entity: Entity, name: str) -> None:
    """Remove the alias, and unlink the items that mention the entity by no other name."""
    name_key = normalize_name(name)
    aliases = transaction.fetch_all(queries.FIND_ALIASES, entity=entity.id, key=name_key)
    if name_key == normalize_name(entity.name) or not aliases:
        raise NotFoundError(
            f"{entity.name!r} has no alias {name!r}. Its aliases are: {', '.join(entity.aliases) or 'none'}."
        )
    for alias in aliases:
        if alias.speaker_id:  # the node also maps a speaker id to the entity, so it is renamed instead of deleted
            index_data = prepared.get_index_data(IndexInput(entity.name))
            rewrite_item(
                transaction, alias.uid, entity.name, index_data, build_name_properties(transaction, entity.name)
            )
    delete_items(transaction, [alias.uid for alias in aliases if not alias.speaker_id])

    other_keys = {normalize_name(other) for other in (entity.name, *entity.aliases)} - {name_key}
    unlinked_uids = []
    for item in transaction.fetch_all(queries.LIST_MENTIONING_ITEMS, entity=entity.id):
        text_key = normalize_name("\n".join([item.text, *item.entity_names]))
        if is_key_within(name_key, text_key) and not any(is_key_within(other, text_key) for other in other_keys):
            unlinked_uids.append(item.uid)
    transaction.execute(queries.DELETE_MENTIONS, entity=entity.id, uids=unlinked_uids)
