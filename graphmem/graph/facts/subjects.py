"""Resolves the subjects and values of new facts to entities."""

from collections.abc import Sequence

from graphmem.errors import AmbiguousNameError
from graphmem.graph.entities.aliases import link_existing_mentions
from graphmem.graph.entities.reader import find_entities
from graphmem.graph.entities.resolver import EntityCandidate, EntityResolver
from graphmem.graph.facts.inputs import FactInput
from graphmem.graph.facts.loading import get_predicate_table
from graphmem.inference.names import EntityName
from graphmem.records import EntityKind
from graphmem.store.space_transactions import WriteTransaction
from graphmem.text.normalization import normalize_name
from graphmem.transactions.preparation import PreparedBatch


class FactEntityResolver:
    def __init__(self, transaction: WriteTransaction, prepared: PreparedBatch, inputs: Sequence[FactInput]) -> None:
        self._transaction, self._prepared = transaction, prepared
        self._predicates = get_predicate_table(transaction)
        texts = [text for fact in inputs for text in (fact.subject, fact.value)]
        self.entity_resolver = EntityResolver(transaction, prepared, texts)
        self._new_subjects: list[EntityCandidate] = []

    def resolve_subjects(self, inputs: Sequence[FactInput]) -> list[EntityCandidate]:
        """Return the subject of each input, storing those that are new."""
        subjects: dict[tuple[str, EntityKind | None], EntityCandidate] = {}
        for fact in inputs:
            if (fact.subject, fact.kind) not in subjects:
                subjects[fact.subject, fact.kind] = self._find_or_create_subject(fact)
        self.entity_resolver.save()
        for subject in self._new_subjects:
            link_existing_mentions(self._transaction, subject.uid, subject.name)
        return [subjects[fact.subject, fact.kind] for fact in inputs]

    def link_value_entity(self, version_uid: str, fact: FactInput, scope_key: str) -> None:
        """Add a REFERS_TO edge if the value names exactly one entity."""
        entities = self.entity_resolver.find_by_name(fact.value, scope_key)
        if recognized_name := self._find_recognized_name(fact, fact.value):
            entities = entities or self.entity_resolver.resolve_recognized_name(recognized_name, scope_key)
            entities = [entity for entity in entities if entity.kind == recognized_name.kind] or entities
        if len(entities) == 1:
            self.entity_resolver.add_edge(version_uid, "REFERS_TO", entities[0].uid)

    def _find_or_create_subject(self, fact: FactInput) -> EntityCandidate:
        entities = find_entities(self._transaction, fact.subject, fact.kind)
        if len(entities) > 1:
            raise AmbiguousNameError(fact.subject, entities)
        if entities:
            return EntityCandidate(entities[0].id, entities[0].name, entities[0].kind)
        name = EntityName(fact.subject, fact.kind or self._infer_subject_kind(fact), kind_confirmed=bool(fact.kind))
        subject = self.entity_resolver.resolve_name(name)[0]
        if subject not in self._new_subjects:
            self._new_subjects.append(subject)
        return subject

    def _infer_subject_kind(self, fact: FactInput) -> EntityKind:
        if self._predicates[fact.predicate].spellings or fact.subject == self._transaction.owner:
            return "person"  # the predicate table describes people
        recognized_name = self._find_recognized_name(fact, fact.subject)
        return recognized_name.kind if recognized_name else "topic"

    def _find_recognized_name(self, fact: FactInput, text: str) -> EntityName | None:
        """Return the name recognized in the fact's text that equals `text`."""
        names = self._prepared.get_names(fact.index_input.text)
        return next((name for name in names if normalize_name(name.text) == normalize_name(text)), None)
