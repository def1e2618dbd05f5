"""The files in cypher/graph/entities/, and their result types."""

from graphmem.records import EntityKind
from graphmem.store.cypher import Query, Row, Statement


class EntityRow(Row):
    uid: str
    name: str
    kind: EntityKind
    mention_count: int
    aliases: tuple[str, ...]


class CandidateRow(Row):
    """An entity, with one of its names: its own, or an alias."""

    uid: str
    name: str
    kind: EntityKind
    kind_inferred: bool
    name_key: str
    name_speaker_id: str | None
    name_scope: str
    speaker_ids: list[str]


class AliasRow(Row):
    uid: str
    speaker_id: str | None


class MentioningItemRow(Row):
    uid: str
    text: str
    entity_names: list[str]  # an event's people, places and other name fields


class UnlinkedItemRow(Row):
    uid: str
    text: str
    fact_value: str | None
    scope: str


FIND_BY_NAME = Query("graph/entities/find_by_name", list[str])
LIST_ENTITIES = Query("graph/entities/list_entities", list[str])
LIST_IDENTIFIED_SPEAKERS = Query("graph/entities/list_identified_speakers", list[str])
LOAD_CANDIDATES = Query("graph/entities/load_candidates", CandidateRow)
LOAD_ENTITIES = Query("graph/entities/load_entities", EntityRow)
SET_KIND = Statement("graph/entities/set_kind")

DELETE_MENTIONS = Statement("graph/entities/delete_mentions")
FIND_ALIASES = Query("graph/entities/find_aliases", AliasRow)
FIND_UNLINKED_MENTIONS = Query("graph/entities/find_unlinked_mentions", UnlinkedItemRow)
HAS_ALIAS = Query("graph/entities/has_alias", bool)
LIST_MENTIONING_ITEMS = Query("graph/entities/list_mentioning_items", MentioningItemRow)
