"""Resolves the names in one write to entities, and creates those that are new."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from graphmem.graph.entities import queries
from graphmem.inference.names import EntityName, is_used_as_name
from graphmem.store.audience import Audience
from graphmem.store.cypher import Properties
from graphmem.store.ids import compute_digest, generate_uid
from graphmem.store.items import EdgeSpec, NewItem, create_edges, create_items
from graphmem.store.space_transactions import ReadTransaction, WriteTransaction
from graphmem.text.normalization import get_name_prefix, get_name_prefixes, is_key_within, normalize_name
from graphmem.transactions.preparation import IndexInput, PreparedBatch


@dataclass
class EntityCandidate:
    """An entity that a name in the write could refer to."""

    uid: str
    name: str
    kind: str
    speaker_ids: set[str] = field(default_factory=set)
    kind_inferred: bool = False


def format_stored_prefix(space_key: str, name_key: str) -> str:
    """Return the value of the indexed `head` property for a normalized name."""
    return f"{space_key}/{get_name_prefix(name_key)}"


def build_name_properties(transaction: ReadTransaction, name: str) -> Properties:
    name_key = normalize_name(name)
    return {"key": name_key, "head": format_stored_prefix(transaction.space_key, name_key)}


def compute_rejected_name_key(transaction: ReadTransaction, name: str) -> str:
    return compute_digest(transaction.space_key, normalize_name(name))


def is_name_rejected(transaction: ReadTransaction, name: str) -> bool:
    rejected_keys = transaction.options.get("rejected_names")
    return bool(rejected_keys and compute_rejected_name_key(transaction, name) in rejected_keys)


def set_entity_kind(transaction: WriteTransaction, uid: str, old_kind: str, kind: str) -> None:
    transaction.execute(queries.SET_KIND, uid=uid, kind=kind, old_label=old_kind.capitalize(), label=kind.capitalize())


class EntityResolver:
    """Loads every entity that `texts` or `speaker_ids` could refer to in one query, and buffers writes until `save`."""

    def __init__(
        self,
        transaction: WriteTransaction,
        prepared: PreparedBatch,
        texts: Iterable[str],
        speaker_ids: Iterable[str] = (),
    ) -> None:
        self._transaction, self._prepared = transaction, prepared
        self._keys_by_text = {text: normalize_name(text) for text in texts}
        # Candidates by name prefix, then by normalized name.
        self._candidates: dict[str, dict[str, list[EntityCandidate]]] = defaultdict(lambda: defaultdict(list))
        self._candidates_by_speaker: dict[str, EntityCandidate] = {}
        self._display_names: set[tuple[str, str, str]] = set()  # scope key, speaker id, normalized name
        self._new_items: list[NewItem] = []
        self._new_edges: dict[EdgeSpec, None] = {}
        self._alias_scopes: dict[tuple[str, str], set[str]] = defaultdict(set)  # by normalized name and entity uid
        self.renamed_speaker_uids: set[str] = set()  # the people who got a display name other than their name
        self._kind_updates: list[tuple[str, str, str]] = []  # uid, old kind, new kind
        self._load_candidates(speaker_ids)

    def find_by_name(self, name: str, scope_key: str | None = None) -> list[EntityCandidate]:
        """With `scope_key`, ignore an alias that not every reader of that scope can see."""
        name_key = normalize_name(name)
        return self._filter_usable(name_key, self._candidates[get_name_prefix(name_key)].get(name_key, []), scope_key)

    def resolve_name(self, name: EntityName, scope_key: str | None = None) -> list[EntityCandidate]:
        """Return the entities that `name` refers to: a new one if there is none, and several if it is ambiguous."""
        if not name.kind_confirmed and (candidates := self.find_by_name(name.text, scope_key)):
            return [entity for entity in candidates if entity.kind == name.kind] or candidates
        return self._match_confirmed_kind(name, scope_key) or [self._create_entity(name)]

    def resolve_recognized_name(self, name: EntityName, scope_key: str) -> list[EntityCandidate]:
        """Like `resolve_name`, but a name whose entity was deleted as a false positive creates none."""
        if is_name_rejected(self._transaction, name.text):
            return self.find_by_name(name.text, scope_key)
        return self.resolve_name(name, scope_key)

    def link_mentions(self, uid: str, text: str, scope_key: str, explicit_names: Iterable[EntityName] = ()) -> None:
        """Link an item to `explicit_names`, to the names recognized in `text`, and to known names that it contains."""
        recognized = {normalize_name(name.text): name for name in self._prepared.get_names(text)}
        explicit = [(normalize_name(name.text), name) for name in explicit_names]
        for explicit_key, _ in explicit:
            recognized = {key: name for key, name in recognized.items() if not is_key_within(key, explicit_key)}
        entities = [entity for _, name in explicit for entity in self.resolve_name(name)]
        entities += [entity for name in recognized.values() for entity in self.resolve_recognized_name(name, scope_key)]
        resolved_keys = [*(key for key, _ in explicit), *recognized]
        for entity in entities + self._match_known_names(text, resolved_keys, scope_key):
            self.add_edge(uid, "MENTIONS", entity.uid)

    def resolve_speaker(self, speaker_id: str, display_name: str, scope_key: str) -> EntityCandidate:
        """Return the person with `speaker_id`, and add `display_name` as an alias."""
        person = self._candidates_by_speaker.get(speaker_id)
        if person is None:
            name = EntityName(display_name, "person")
            # A distinct speaker id separates people with the same name. An id equal to the name does not.
            matches = [
                candidate
                for candidate in self._match_confirmed_kind(name)
                if speaker_id == display_name or candidate.speaker_ids <= {speaker_id, display_name}
            ]
            person = matches[0] if len(matches) == 1 else self._create_entity(name)
            person.speaker_ids.add(speaker_id)
            self._candidates_by_speaker[speaker_id] = person
        if (display_name_key := (scope_key, speaker_id, normalize_name(display_name))) not in self._display_names:
            self._display_names.add(display_name_key)
            self.add_alias(person, display_name, scope_key, {"speaker": speaker_id})
            if normalize_name(display_name) != normalize_name(person.name):
                self.renamed_speaker_uids.add(person.uid)
        return person

    def add_alias(self, entity: EntityCandidate, name: str, scope_key: str, extra_properties: Properties) -> None:
        properties = build_name_properties(self._transaction, name) | extra_properties
        index_data = self._prepared.get_index_data(IndexInput(name))
        alias = NewItem("Alias", "alias", scope_key, name, self._transaction.now, index_data, properties)
        self._new_items.append(alias)
        self._register_name(normalize_name(name), entity)
        self._alias_scopes[normalize_name(name), entity.uid].add(scope_key)
        self.add_edge(alias.uid, "ALIAS_OF", entity.uid)

    def add_edge(self, source_uid: str, relationship_type: str, target_uid: str) -> None:
        self._new_edges[source_uid, relationship_type, target_uid] = None

    def save(self, items: Iterable[NewItem] = ()) -> None:
        """Create `items` with the buffered entities, aliases and edges."""
        create_items(self._transaction, [*self._new_items, *items])
        create_edges(self._transaction, list(self._new_edges))
        for uid, old_kind, kind in self._kind_updates:
            set_entity_kind(self._transaction, uid, old_kind, kind)
        self._new_items, self._new_edges, self._kind_updates = [], {}, []

    def _load_candidates(self, speaker_ids: Iterable[str]) -> None:
        prefixes: set[str] = set()
        for text, text_key in self._keys_by_text.items():
            prefixes |= {get_name_prefix(text_key), *get_name_prefixes(text_key)}
            prefixes.update(get_name_prefix(normalize_name(name.text)) for name in self._prepared.get_names(text))
        rows = self._transaction.fetch_all(
            queries.LOAD_CANDIDATES,
            prefixes=[f"{self._transaction.space_key}/{prefix}" for prefix in prefixes],
            speaker_ids=list(set(speaker_ids)),
        )
        candidates_by_uid: dict[str, EntityCandidate] = {}
        for row in rows:
            entity = candidates_by_uid.setdefault(
                row.uid, EntityCandidate(row.uid, row.name, row.kind, set(row.speaker_ids), row.kind_inferred)
            )
            self._register_name(row.name_key, entity)
            self._alias_scopes[row.name_key, row.uid].add(row.name_scope)
            if row.name_speaker_id:
                self._candidates_by_speaker[row.name_speaker_id] = entity
                self._display_names.add((row.name_scope, row.name_speaker_id, row.name_key))

    def _filter_usable(
        self, name_key: str, entities: list[EntityCandidate], scope_key: str | None
    ) -> list[EntityCandidate]:
        """Linking an item through an alias shows the entity to the item's readers, so they must all see the alias."""
        if scope_key is None:
            return entities
        get_audience = self._transaction.get_scope_audience
        return [
            entity
            for entity in entities
            if not (alias_scopes := self._alias_scopes.get((name_key, entity.uid)))
            or normalize_name(entity.name) == name_key
            or any(get_audience(alias_scope).covers(get_audience(scope_key)) for alias_scope in alias_scopes)
        ]

    def _match_confirmed_kind(self, name: EntityName, scope_key: str | None = None) -> list[EntityCandidate]:
        """Return the entities of `name.kind`. It overrides an inferred kind, but never turns a person into a place."""
        candidates = self.find_by_name(name.text, scope_key)
        matches = [entity for entity in candidates if entity.kind == name.kind]
        if not matches:
            inferred = (entity for entity in candidates if entity.kind_inferred)
            matches = [entity for entity in inferred if (entity.kind, name.kind) != ("person", "place")][:1]
        for entity in matches:
            if entity.kind_inferred:
                self._kind_updates.append((entity.uid, entity.kind, name.kind))
                entity.kind, entity.kind_inferred = name.kind, False
        return matches

    def _match_known_names(self, text: str, resolved_keys: list[str], scope_key: str) -> list[EntityCandidate]:
        """Return the known entities whose names occur in `text`, other than within a longer or resolved name."""
        text_key = self._keys_by_text[text]
        candidates_by_key = {
            key: entities
            for prefix in get_name_prefixes(text_key) & self._candidates.keys()
            for key, entities in self._candidates[prefix].items()
            if is_key_within(key, text_key)
        }
        all_keys = [*candidates_by_key, *resolved_keys]
        matches = []
        for key, entities in candidates_by_key.items():
            is_in_longer_name = any(key != other and is_key_within(key, other) for other in all_keys)
            has_one_kind = len({entity.kind for entity in entities}) == 1
            if key not in resolved_keys and not is_in_longer_name and has_one_kind and is_used_as_name(key, text):
                matches += self._filter_usable(key, entities, scope_key)
        return matches

    def _create_entity(self, name: EntityName) -> EntityCandidate:
        entity = EntityCandidate(generate_uid(), name.text, name.kind, kind_inferred=not name.kind_confirmed)
        properties = build_name_properties(self._transaction, name.text)
        self._new_items.append(
            NewItem(
                label=name.kind.capitalize(),
                kind="entity",
                scope=self._transaction.ensure_scope(Audience()),
                text=name.text,
                at=self._transaction.now,
                index_data=self._prepared.get_index_data(IndexInput(name.text)),
                properties=properties | {"category": name.kind, "guessed": entity.kind_inferred or None},
                uid=entity.uid,
            )
        )
        self._register_name(normalize_name(name.text), entity)
        return entity

    def _register_name(self, name_key: str, entity: EntityCandidate) -> None:
        if entity not in (candidates := self._candidates[get_name_prefix(name_key)][name_key]):
            candidates.append(entity)
