"""`space.entities`"""

import builtins
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from graphmem.editing.entities import alias_entity, delete_entity, merge_entities, rename_entity, unmerge_entity
from graphmem.editing.orphans import delete_orphan_entities
from graphmem.graph.entities.aliases import remove_alias
from graphmem.graph.entities.merge_proposals import propose_merges
from graphmem.graph.entities.reader import find_entities, get_entity, list_identified_speakers, load_entities
from graphmem.recall.entities import load_entity_profile, search_entities
from graphmem.records import ENTITY_KINDS, Deletion, Entity, EntityKind, MergeProposal, Profile
from graphmem.store.space_transactions import WriteTransaction
from graphmem.transactions.preparation import PreparedBatch
from graphmem.transactions.runner import TransactionRunner
from graphmem.validation import (
    validate_audience,
    validate_choice,
    validate_count,
    validate_name,
    validate_optional_name,
    validate_page,
)


class Entities:
    """The people, places, objects, topics and organizations that this agent's items mention."""

    def __init__(self, runner: TransactionRunner) -> None:
        self._runner = runner

    def list(
        self, kind: EntityKind | None = None, *, limit: int | None = None, offset: int = 0, timeout: float | None = None
    ) -> builtins.list[Entity]:
        """List entities.

        Args:
            kind: "person", "place", "object", "topic" or "organization"; all if None.
            limit: The maximum number of results; all if None.
            offset: The number of results to skip.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Returns:
            The entities, most mentioned first.
        """
        kind, page = kind and validate_choice(kind, "kind", ENTITY_KINDS), validate_page(limit, offset)
        return self._runner.run_read(lambda transaction: load_entities(transaction, None, kind, *page), timeout)

    def find(self, name: str, *, timeout: float | None = None) -> builtins.list[Entity]:
        """Find entities by exact name, ignoring case, accents and Chinese script.

        Args:
            name: A name, alias or id.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Returns:
            Every matching entity, most mentioned first.
        """
        name = validate_name(name, "name")
        return self._runner.run_read(lambda transaction: find_entities(transaction, name), timeout)

    def search(self, query: str, limit: int = 10, *, timeout: float | None = None) -> builtins.list[Entity]:
        """Search the entities' names and aliases.

        Args:
            query: The text to search for.
            limit: The maximum number of entities.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Returns:
            Exact matches first, then those that share a word, then those that are similar in meaning.
        """
        return search_entities(self._runner, validate_name(query, "query"), validate_count(limit, "limit"), timeout)

    def show(self, entity: str, *, limit: int = 50, timeout: float | None = None) -> Profile:
        """Load what is known about an entity.

        Args:
            entity: The entity's name, alias or id.
            limit: The maximum number of events, of messages and of documents.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Returns:
            The entity, its current and past facts, its latest events and messages, and the documents that mention it.

        Raises:
            NotFoundError: No entity has that name or id.
            AmbiguousNameError: Several entities have that name.
        """
        name, limit = validate_name(entity, "entity"), validate_count(limit, "limit")
        return self._runner.run_read(
            lambda transaction: load_entity_profile(transaction, get_entity(transaction, name), limit), timeout
        )

    def alias(
        self, entity: str, alias: str, *, agents: Iterable[str] | None = None, timeout: float | None = None
    ) -> Entity:
        """Add another name to an entity, and link the stored items that use it.

        Args:
            entity: The entity's name, alias or id.
            alias: The other name.
            agents: The agents that can read the alias; all if None.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Returns:
            The updated entity.

        Raises:
            NotFoundError: No entity has that name or id.
            AmbiguousNameError: Several entities have that name.
        """
        name, audience = validate_name(alias, "alias"), validate_audience(agents)
        return self._update_entity(entity, [name], partial(alias_entity, name=name, agents=audience), timeout)

    def unalias(self, entity: str, alias: str, *, timeout: float | None = None) -> Entity:
        """Remove an alias, and unlink the items that mention the entity by no other name.

        Args:
            entity: The entity's name, alias or id.
            alias: The alias to remove.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Returns:
            The updated entity.

        Raises:
            NotFoundError: The entity or the alias does not exist.
            AmbiguousNameError: Several entities have that name.
        """
        return self._update_entity(entity, [], partial(remove_alias, name=validate_name(alias, "alias")), timeout)

    def rename(
        self, entity: str, name: str | None = None, *, kind: EntityKind | None = None, timeout: float | None = None
    ) -> Entity:
        """Change an entity's name or kind. The old name becomes an alias.

        Args:
            entity: The entity's name, alias or id.
            name: The new name; unchanged if None.
            kind: The new kind; unchanged if None.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Returns:
            The updated entity.

        Raises:
            NotFoundError: No entity has that name or id.
            AmbiguousNameError: Several entities have that name.
        """
        new_name, new_kind = validate_optional_name(name, "name"), kind and validate_choice(kind, "kind", ENTITY_KINDS)

        def apply_rename(transaction: WriteTransaction, prepared: PreparedBatch, target: Entity) -> None:
            rename_entity(transaction, prepared, target, new_name or target.name, new_kind or target.kind)

        return self._update_entity(entity, [new_name] if new_name else [], apply_rename, timeout)

    def merge(self, entity: str, into: str, *, timeout: float | None = None) -> Entity:
        """Merge one entity into another. `unmerge` undoes it.

        Args:
            entity: The name, alias or id of the entity to merge. Its name becomes an alias.
            into: The name, alias or id of the entity to keep.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Returns:
            The kept entity.

        Raises:
            NotFoundError: No entity has that name or id.
            AmbiguousNameError: Several entities have that name.
            InputError: Both arguments refer to the same entity.
        """
        source_name = validate_name(entity, "entity")

        def apply_merge(transaction: WriteTransaction, prepared: PreparedBatch, target: Entity) -> None:
            merge_entities(transaction, prepared, get_entity(transaction, source_name), target)

        return self._update_entity(into, [], apply_merge, timeout)

    def unmerge(self, entity: str, *, timeout: float | None = None) -> Entity:
        """Undo a merge. What was written since the merge stays with the kept entity.

        Args:
            entity: The former name or id of the merged entity.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Returns:
            The restored entity.

        Raises:
            NotFoundError: No entity with that name or id has been merged.
        """
        name = validate_name(entity, "entity")
        return self._runner.run_indexed_write(partial(unmerge_entity, name=name), [], [], timeout)

    def delete(self, entity: str, *, timeout: float | None = None) -> Deletion:
        """Delete a false positive, with the facts about it. It is never extracted again, and no text is redacted.

        Args:
            entity: The entity's name, alias or id.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Returns:
            The counts of what was deleted.

        Raises:
            NotFoundError: No entity has that name or id.
            AmbiguousNameError: Several entities have that name.
            ConflictError: The entity is a speaker.
        """
        name = validate_name(entity, "entity")
        return self._runner.run_delete(
            lambda transaction: delete_entity(transaction, get_entity(transaction, name)), timeout
        )

    def propose_merges(self, *, timeout: float | None = None) -> builtins.list[MergeProposal]:
        """Find pairs of entities with the same kind and similar names. Names that differ in a number never match.

        Args:
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Returns:
            The proposals, most similar first. Nothing is merged.
        """
        entities, speaker_uids = self._runner.run_read(
            lambda transaction: (load_entities(transaction, None), list_identified_speakers(transaction)), timeout
        )
        return propose_merges(entities, speaker_uids)

    def _update_entity(
        self,
        entity: str,
        new_names: Iterable[str],
        update: Callable[[WriteTransaction, PreparedBatch, Entity], None],
        timeout: float | None,
    ) -> Entity:
        name = validate_name(entity, "entity")

        def update_and_reload(transaction: WriteTransaction, prepared: PreparedBatch) -> Entity:
            original = get_entity(transaction, name)
            update(transaction, prepared, original)
            updated = load_entities(transaction, [original.id])
            delete_orphan_entities(transaction, [original.id])
            return updated[0] if updated else replace(original, aliases=(), mentions=0)

        return self._runner.run_indexed_write(update_and_reload, [], new_names, timeout)
