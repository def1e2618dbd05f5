"""Aliases, renames, merges and unmerges entities."""

from collections.abc import Collection
from dataclasses import replace

from graphmem.editing import queries
from graphmem.editing.deletion import delete_with_cascade
from graphmem.editing.orphans import delete_orphan_entities
from graphmem.errors import ConflictError, InputError, NotFoundError
from graphmem.graph.entities.aliases import add_alias, link_existing_mentions
from graphmem.graph.entities.reader import find_entities, load_entities
from graphmem.graph.entities.resolver import build_name_properties, compute_rejected_name_key, set_entity_kind
from graphmem.graph.facts.writer import reindex_subject_facts
from graphmem.records import Deletion, Entity, EntityKind
from graphmem.store.audience import build_audience
from graphmem.store.item_updates import delete_items, rewrite_item, set_item_states
from graphmem.store.space_transactions import ReadTransaction, WriteTransaction
from graphmem.text.normalization import normalize_name
from graphmem.transactions.effects import EditResult, Effects
from graphmem.transactions.preparation import IndexInput, PreparedBatch


def alias_entity(
    transaction: WriteTransaction, prepared: PreparedBatch, entity: Entity, name: str, agents: Collection[str]
) -> None:
    # Text that used `name` before it was an alias created a separate entity. Merge it if it has only mentions.
    for other in [] if agents else find_entities(transaction, name):
        has_same_name = other.id != entity.id and normalize_name(other.name) == normalize_name(name)
        if has_same_name and transaction.fetch_optional(queries.IS_ONLY_MENTIONED, uid=other.id, kind=entity.kind):
            merge_entities(transaction, prepared, other, entity)
    audience = build_audience(agents)
    add_alias(transaction, prepared, entity, name, transaction.open_audience_scope(audience))
    link_existing_mentions(transaction, entity.id, name, audience)


def rename_entity(
    transaction: WriteTransaction, prepared: PreparedBatch, entity: Entity, name: str, kind: EntityKind
) -> None:
    """Set the name and kind. The old name becomes an alias, because stored texts still use it."""
    scope_keys = transaction.fetch_one(queries.LIST_ENTITY_SCOPES, uid=entity.id)
    index_data = prepared.get_index_data(IndexInput(name))
    rewrite_item(transaction, entity.id, name, index_data, build_name_properties(transaction, name))
    set_entity_kind(transaction, entity.id, entity.kind, kind)
    for scope_key in scope_keys:
        add_alias(transaction, prepared, replace(entity, name=name), entity.name, scope_key)
    link_existing_mentions(transaction, entity.id, name)
    reindex_subject_facts(transaction, entity.id)


def merge_entities(transaction: WriteTransaction, prepared: PreparedBatch, source: Entity, target: Entity) -> None:
    """Move every edge of `source` to `target`, marked so that `unmerge_entity` can move it back."""
    if source.id == target.id:
        raise InputError(f"Both names already refer to {target.name!r}; there is nothing to merge.")
    scope_keys = transaction.fetch_one(queries.LIST_ENTITY_SCOPES, uid=source.id)
    transaction.execute(queries.MERGE_ENTITIES, source=source.id, target=target.id)
    set_item_states(transaction, [source.id], "archived")
    for scope_key in scope_keys:  # only the scopes that used the name get it as an alias
        add_alias(transaction, prepared, target, source.name, scope_key, merged_entity_uid=source.id)
    reindex_subject_facts(transaction, target.id)


def unmerge_entity(transaction: WriteTransaction, prepared: PreparedBatch, name: str) -> Entity:
    """Undo the latest merge of the entity with this name or id. Edges created since the merge stay on the target."""
    merged = transaction.fetch_optional(
        queries.FIND_MERGED_ENTITIES, name=name, key=normalize_name(name), scope=transaction.shared_scope_key
    )
    if merged is None:
        raise NotFoundError(f"No entity called {name!r} has been merged into another.")
    source_uid, target_uid = merged.uid, merged.target_uid
    delete_items(transaction, transaction.fetch_one(queries.FIND_MERGE_ALIASES, source=source_uid, target=target_uid))
    name_prefix = build_name_properties(transaction, merged.name)["head"]
    transaction.execute(queries.UNMERGE_ENTITY, source=source_uid, target=target_uid, name_prefix=name_prefix)
    set_item_states(transaction, [source_uid], "active")
    for uid in (source_uid, target_uid):
        reindex_subject_facts(transaction, uid)
    delete_orphan_entities(transaction, [target_uid])
    return load_entities(transaction, [source_uid])[0]


def delete_entity(transaction: WriteTransaction, entity: Entity) -> EditResult[Deletion]:
    """Delete a false positive with the facts about it, so that it is never extracted again. Nothing is redacted."""
    reject_speaker_entity(transaction, entity)
    name_keys = {compute_rejected_name_key(transaction, name) for name in (entity.name, *entity.aliases)}
    transaction.save_options(
        {"rejected_names": sorted(name_keys.union(transaction.options.get("rejected_names", ())))}, {}
    )
    version_uids = transaction.fetch_one(queries.DETACH_ENTITY, uid=entity.id)
    deletion = delete_with_cascade(transaction, version_uids, redact_repetitions=False).value
    delete_orphan_entities(transaction, [entity.id])  # it remains for the agents whose own items mention it
    entity_count = max(deletion.deleted.get("entity", 0), 1)
    return EditResult(replace(deletion, deleted={**deletion.deleted, "entity": entity_count}), Effects.SYNC_WORKSPACES)


def reject_speaker_entity(transaction: ReadTransaction, entity: Entity) -> None:
    if transaction.fetch_one(queries.IS_SPEAKER, uid=entity.id):
        raise ConflictError(f"The entity {entity.name!r} is a speaker. Use erase_speaker to delete a speaker.")
