"""Stores what was extracted from a batch of messages, and marks the messages consolidated."""

from collections.abc import Sequence
from dataclasses import replace

from graphmem.editing.invalidation import compute_fact_tombstone_uid
from graphmem.editing.orphans import delete_mentions, delete_orphan_entities
from graphmem.extraction import queries
from graphmem.extraction.options import is_maintenance_enabled
from graphmem.extraction.reader import MessageBatch
from graphmem.extraction.results import ExtractedAlias, ExtractedRelation, ExtractionResult
from graphmem.graph.entities.aliases import add_alias
from graphmem.graph.entities.reader import find_entities
from graphmem.graph.entities.resolver import EntityResolver, is_name_rejected
from graphmem.graph.events.inputs import CONSOLIDATED_GROUP
from graphmem.graph.events.reader import load_events
from graphmem.graph.events.writer import create_relation, record_events
from graphmem.graph.facts.inputs import FactInput
from graphmem.graph.facts.writer import write_facts
from graphmem.graph.messages.listeners import get_derived_audience
from graphmem.graph.messages.writer import EXTRACTOR_VERSION
from graphmem.records import Consolidation, Message
from graphmem.store.audience import Audience
from graphmem.store.item_updates import set_item_properties
from graphmem.store.space_transactions import WriteTransaction
from graphmem.transactions.preparation import IndexInput, PreparedBatch

_MIN_SAME_TOPIC_COSINE = 0.75
_MIN_SAME_EVENT_COSINE = 0.92
_MAX_SAME_EVENT_GAP_SECONDS = 24 * 60 * 60


def collect_index_inputs(batch: MessageBatch, extraction: ExtractionResult) -> list[IndexInput]:
    """Return the texts that `store_extraction` indexes. A fact's text has its subject's name, not its uid."""
    names_by_subject = {source.subject: source.speaker_name for source in batch.sources}
    named_facts = [replace(fact, subject=names_by_subject.get(fact.subject, fact.subject)) for fact in extraction.facts]
    message_inputs = [IndexInput(text, find_names=True, is_indexed=False) for text in batch.unlinked_texts.values()]
    return [
        *(item.index_input for item in extraction.events),
        *(fact.index_input for fact in named_facts),
        *message_inputs,
    ]


def store_extraction(
    transaction: WriteTransaction, prepared: PreparedBatch, batch: MessageBatch, extraction: ExtractionResult
) -> Consolidation:
    if not transaction.fetch_one(queries.ARE_MESSAGES_UNCHANGED, snapshots=batch.snapshots):
        # Another run consolidated a message, or a user changed one. The next batch has those that remain.
        return Consolidation()
    if batch.unlinked_texts and not prepared.has_recognition_failed:
        _link_names(transaction, prepared, batch)
    event_count = _store_events(transaction, prepared, batch.scope_key, extraction)
    audience = get_derived_audience(transaction, transaction.get_scope_audience(batch.scope_key))
    facts = [replace(fact, agents=audience.agents) for fact in extraction.facts if _can_store_fact(transaction, fact)]
    fact_uids = set(write_facts(transaction, prepared, facts))
    for alias in extraction.aliases:
        _store_alias(transaction, prepared, alias, audience, batch.message_uids)
    mark_consolidated(transaction, batch.session_uid, batch.message_uids)
    return Consolidation(messages=len(batch.snapshots), events=event_count, facts=len(fact_uids))


def mark_consolidated(transaction: WriteTransaction, session_uid: str, message_uids: Sequence[str]) -> None:
    """Mark the messages consolidated, and the session too if it has no other unconsolidated message."""
    transaction.execute(queries.MARK_CONSOLIDATED, session=session_uid, uids=list(message_uids))


def _link_names(transaction: WriteTransaction, prepared: PreparedBatch, batch: MessageBatch) -> None:
    previous_entity_uids = [
        entity_uid for uid in batch.unlinked_texts for entity_uid in delete_mentions(transaction, uid)
    ]
    resolver = EntityResolver(transaction, prepared, batch.unlinked_texts.values())
    for uid, text in batch.unlinked_texts.items():
        resolver.link_mentions(uid, text, batch.scope_key)
    resolver.save()
    delete_orphan_entities(transaction, previous_entity_uids)
    set_item_properties(transaction, {uid: {"extractor_version": EXTRACTOR_VERSION} for uid in batch.unlinked_texts})


def _store_events(
    transaction: WriteTransaction, prepared: PreparedBatch, scope_key: str, extraction: ExtractionResult
) -> int:
    """Record the events on the timeline of each agent in `scope_key`, and return the total number recorded."""
    if not extraction.events:
        return 0
    events = [replace(event, citation_group=CONSOLIDATED_GROUP) for event in extraction.events]
    event_count = 0
    for agent in transaction.get_scope_agents(scope_key):
        if agent != transaction.agent and not is_maintenance_enabled(transaction, agent):
            continue
        agent_transaction = transaction.as_agent(agent)
        event_uids = record_events(agent_transaction, prepared, events)
        if extraction.relations is None:
            _relate_similar_events(agent_transaction, event_uids)
        else:
            _store_relations(agent_transaction, event_uids, extraction.relations)
        event_count += len(event_uids)
    return event_count


def _relate_similar_events(transaction: WriteTransaction, event_uids: Sequence[str]) -> None:
    if transaction.count_items()["event"] and not transaction.unembedded_uids and transaction.generation:
        transaction.execute(
            queries.RELATE_SIMILAR_EVENTS,
            uids=list(event_uids),
            min_same_topic_score=_convert_to_index_score(_MIN_SAME_TOPIC_COSINE),
            min_same_event_score=_convert_to_index_score(_MIN_SAME_EVENT_COSINE),
            max_same_event_gap_seconds=_MAX_SAME_EVENT_GAP_SECONDS,
        )


def _convert_to_index_score(cosine: float) -> float:
    """Map a cosine to the range from 0 to 1, as Neo4j's vector index does."""
    return (1 + cosine) / 2


def _store_relations(
    transaction: WriteTransaction, event_uids: Sequence[str], relations: Sequence[ExtractedRelation]
) -> None:
    for source, target, relation in relations:
        source_uid = event_uids[source] if isinstance(source, int) else source
        target_uid = event_uids[target] if isinstance(target, int) else target
        # A stored event may have been deleted since the batch was read, or belong to another agent of the group.
        if len(load_events(transaction, [source_uid, target_uid])) == 2:
            create_relation(transaction, source_uid, target_uid, relation)


def _can_store_fact(transaction: WriteTransaction, fact: FactInput) -> bool:
    """Return False for an ambiguous subject, or a value deleted, retracted or corrected since it was stated."""
    entities = find_entities(transaction, fact.subject, fact.kind)
    if len(entities) > 1 or (not entities and is_name_rejected(transaction, fact.subject)):
        return False
    names = [name for entity in entities for name in (entity.name, *entity.aliases)] or [fact.subject]
    tombstone_uids = [compute_fact_tombstone_uid(transaction, name, fact.predicate, fact.value) for name in names]
    stated_at = max(source.at for source in fact.sources if isinstance(source, Message))
    return not transaction.fetch_one(
        queries.HAS_FACT_TOMBSTONE, uids=tombstone_uids, at=transaction.convert_to_utc(stated_at)
    )


def _store_alias(
    transaction: WriteTransaction,
    prepared: PreparedBatch,
    extracted: ExtractedAlias,
    audience: Audience,
    message_uids: Sequence[str],
) -> None:
    entities = find_entities(transaction, extracted.subject)
    if len(entities) != 1:
        return
    [entity] = entities
    first_seq = transaction.allocate_seq()
    add_alias(transaction, prepared, entity, extracted.alias, transaction.ensure_scope(audience))
    transaction.execute(
        queries.CITE_ALIAS_SOURCES,
        entity=entity.id,
        alias=extracted.alias,
        first_seq=first_seq,
        uids=list(message_uids),
    )
