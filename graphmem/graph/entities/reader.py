"""Reads entities. An entity is visible to an agent only through an item that the agent can read."""

from collections.abc import Sequence

from graphmem.errors import AmbiguousNameError, NotFoundError
from graphmem.graph.entities import queries
from graphmem.graph.entities.resolver import format_stored_prefix
from graphmem.records import Entity
from graphmem.store.cypher import NO_LIMIT
from graphmem.store.space_transactions import ReadTransaction
from graphmem.text.normalization import normalize_name
from graphmem.text.similarity import format_suggestion


def load_entities(
    transaction: ReadTransaction,
    uids: Sequence[str] | None,
    kind: str | None = None,
    limit: int = NO_LIMIT,
    offset: int = 0,
) -> list[Entity]:
    """Return the visible entities among `uids`, or in the whole space if it is None, most mentioned first."""
    if uids is None:
        uids = transaction.fetch_one(queries.LIST_ENTITIES, scope=transaction.shared_scope_key)
    rows = transaction.fetch_all(queries.LOAD_ENTITIES, uids=list(uids), kind=kind, limit=limit, offset=offset)
    return [Entity(row.uid, row.name, row.kind, row.aliases, row.mention_count) for row in rows]


def find_entities(transaction: ReadTransaction, name: str, kind: str | None = None) -> list[Entity]:
    """Return every visible entity whose name, alias or id is `name`."""
    name_key = normalize_name(name)
    prefixes = [format_stored_prefix(space_key, name_key) for space_key in transaction.space_keys]
    uids = transaction.fetch_one(queries.FIND_BY_NAME, uid=name, key=name_key, prefixes=prefixes)
    return load_entities(transaction, uids, kind)


def get_entity(transaction: ReadTransaction, name: str, kind: str | None = None) -> Entity:
    """Like `find_entities`, but raise unless exactly one entity matches."""
    entities = find_entities(transaction, name, kind)
    if len(entities) > 1:
        raise AmbiguousNameError(name, entities)
    if not entities:
        all_names = (other for entity in load_entities(transaction, None) for other in (entity.name, *entity.aliases))
        raise NotFoundError(f"No entity is called {name!r}.{format_suggestion(name, dict.fromkeys(all_names))}")
    return entities[0]


def list_identified_speakers(transaction: ReadTransaction) -> list[str]:
    """Return the uids of the people whose speaker id differs from their display name."""
    return transaction.fetch_one(queries.LIST_IDENTIFIED_SPEAKERS)
