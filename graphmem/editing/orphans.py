"""Deletes the entities and display names that nothing uses, and keeps a speaker's name one that its readers may see."""

from collections.abc import Collection, Iterable, Sequence

from graphmem.editing import queries
from graphmem.editing.queries import SpeakerAlias, SpeakerRow
from graphmem.graph.entities.resolver import build_name_properties
from graphmem.graph.facts.writer import reindex_subject_facts
from graphmem.store.item_updates import delete_items, rewrite_item
from graphmem.store.space_transactions import WriteTransaction
from graphmem.text.normalization import normalize_name
from graphmem.transactions.preparation import IndexInput, build_index_data


def delete_mentions(transaction: WriteTransaction, uid: str) -> list[str]:
    """Delete an item's mentions, and return the uids of their entities."""
    return transaction.fetch_one(queries.DELETE_ITEM_MENTIONS, uid=uid)


def delete_orphan_entities(transaction: WriteTransaction, entity_uids: Iterable[str]) -> int:
    """Delete the entities that nothing references, and display names that no message uses. Return the entity count."""
    orphans = transaction.fetch_one(queries.FIND_ORPHAN_ENTITIES, uids=list(entity_uids))
    if orphans.speaker_uids:
        update_speaker_names(transaction, orphans.speaker_uids, set(orphans.name_uids))
    delete_items(transaction, [*orphans.entity_uids, *orphans.name_uids])
    return len(orphans.entity_uids)


def update_speaker_names(
    transaction: WriteTransaction, entity_uids: Collection[str], deleted_alias_uids: Collection[str] = ()
) -> None:
    """Rename each person whose name is a display name that is deleted, or that some of their sessions never saw."""
    for person in transaction.fetch_all(queries.LOAD_SPEAKERS, uids=list(entity_uids)):
        speaker_names = (name for alias in person.aliases for name in (alias.name, alias.speaker_id))
        is_named_by_speaker = normalize_name(person.name) in map(normalize_name, speaker_names)
        if is_named_by_speaker and person.name != transaction.owner:
            aliases = [alias for alias in person.aliases if alias.uid not in deleted_alias_uids]
            if aliases and (name := _choose_name(transaction, person, aliases)) != person.name:
                properties = build_name_properties(transaction, name)
                rewrite_item(transaction, person.uid, name, build_index_data(IndexInput(name)), properties)
                reindex_subject_facts(transaction, person.uid)


def _choose_name(transaction: WriteTransaction, person: SpeakerRow, aliases: Sequence[SpeakerAlias]) -> str:
    """Return a display name that the audience of every alias has seen, or else the speaker id."""
    audiences = [transaction.get_scope_audience(alias.scope) for alias in aliases]
    for name in (person.name, *(alias.name for alias in reversed(aliases))):
        name_audiences = [
            audience
            for alias, audience in zip(aliases, audiences, strict=True)
            if normalize_name(alias.name) == normalize_name(name)
        ]
        if all(any(seen.covers(audience) for seen in name_audiences) for audience in audiences):
            return name
    speaker_ids = [alias.speaker_id for alias in aliases]
    return person.name if person.name in speaker_ids else speaker_ids[0]
