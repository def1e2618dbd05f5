"""Entity reads that span item kinds: an entity's profile, and entity search."""

from graphmem.graph.documents.reader import load_documents
from graphmem.graph.entities.reader import find_entities, load_entities
from graphmem.graph.events.reader import load_events
from graphmem.graph.facts.loading import load_histories
from graphmem.graph.facts.reader import build_fact_record, find_versions
from graphmem.graph.messages.reader import load_quotable_messages
from graphmem.inference.embedding import Vector
from graphmem.recall import queries
from graphmem.records import Entity, Profile
from graphmem.store.cypher import pack_vector
from graphmem.store.items import build_lucene_queries, list_term_prefixes
from graphmem.store.space_transactions import ReadTransaction
from graphmem.text.terms import extract_terms
from graphmem.transactions.embedders import ActiveEmbedder
from graphmem.transactions.runner import TransactionRunner, check_generation

_MAX_TERMS = 16
_MIN_SIMILARITY = 0.45  # on a scale from the model's baseline (0) to identical (1)
_CANDIDATE_LIMIT = 200  # more than a search returns, because some entities are visible only to other agents


def load_entity_profile(transaction: ReadTransaction, entity: Entity, limit: int) -> Profile:
    """Return the entity's facts, with at most `limit` each of its events, messages and documents."""
    links = transaction.fetch_one(queries.LIST_ENTITY_LINKS, uid=entity.id, limit=limit)
    histories = load_histories(transaction, [(entity.id, None)]).values()
    intervals = [interval for history in histories for interval in history.intervals]
    intervals += [located.interval for located in find_versions(transaction, links.version_uids).values()]
    facts = dict.fromkeys(build_fact_record(transaction, interval) for interval in intervals)
    return Profile(
        entity,
        tuple(fact for fact in facts if fact.state != "retracted"),
        tuple(load_events(transaction, links.event_uids[::-1])),
        tuple(load_quotable_messages(transaction, links.message_uids[::-1])),
        tuple(load_documents(transaction, links.document_uids)),
    )


def search_entities(runner: TransactionRunner, text: str, limit: int, timeout: float | None) -> list[Entity]:
    """Return exact matches of a name or alias first, then keyword matches, then vector matches."""

    def embed_and_search(embedder: ActiveEmbedder) -> list[Entity]:
        vector = embedder.embed_query(text)

        def search_indexes(transaction: ReadTransaction) -> list[Entity]:
            check_generation(embedder, transaction)
            uids = [entity.id for entity in find_entities(transaction, text)]
            uids += _search_by_keyword(transaction, text)
            if embedder.model and vector is not None:
                uids += _search_by_vector(transaction, vector, embedder.model.baseline_similarity)
            visible_entities = {entity.id: entity for entity in load_entities(transaction, list(set(uids)))}
            return [visible_entities[uid] for uid in dict.fromkeys(uids) if uid in visible_entities][:limit]

        return runner.run_read(search_indexes, timeout)

    return runner.run_with_embedder(embed_and_search)


def _search_by_keyword(transaction: ReadTransaction, text: str) -> list[str]:
    prefixes = list_term_prefixes(transaction, ["entity", "alias"])
    terms = extract_terms(text)[:_MAX_TERMS] if prefixes else []
    lucene_queries = [query for term in terms for query in build_lucene_queries(prefixes, [term])]
    return transaction.fetch_one(
        queries.SEARCH_ENTITIES_BY_KEYWORD, lucene_queries=lucene_queries, limit=_CANDIDATE_LIMIT
    )


def _search_by_vector(transaction: ReadTransaction, vector: Vector, baseline_similarity: float) -> list[str]:
    min_cosine = baseline_similarity + (1 - baseline_similarity) * _MIN_SIMILARITY
    min_score = (1 + min_cosine) / 2  # the vector index maps a cosine to the range 0 to 1
    return transaction.fetch_one(
        queries.SEARCH_ENTITIES_BY_VECTOR, vector=pack_vector(vector), min_score=min_score, limit=_CANDIDATE_LIMIT
    )
