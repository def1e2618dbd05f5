"""Alternates retrieval and ranking to turn a parsed query into ranked candidates."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

from graphmem.inference.reranker import Reranker
from graphmem.recall.candidates import Candidate, ExpansionEdge, RankedCandidate, ResolvedFacts, RetrievalResult
from graphmem.recall.query.parser import ParsedQuery, truncate_query
from graphmem.recall.ranking.matching import HitMatches
from graphmem.recall.ranking.reranking import rerank_candidates
from graphmem.recall.ranking.scoring import boost_events, rank_candidates
from graphmem.recall.ranking.selection import select_expansion_targets, select_seeds, select_timeline_seeds
from graphmem.recall.recipe import Recipe
from graphmem.recall.retrieval.events import replace_events_with_sources
from graphmem.recall.retrieval.expansion import find_expansion_edges
from graphmem.recall.retrieval.facts import resolve_fact_candidates
from graphmem.recall.retrieval.loading import load_candidates
from graphmem.recall.retrieval.retriever import CandidateRetriever
from graphmem.store.space_transactions import ReadTransaction
from graphmem.transactions.embedders import ActiveEmbedder

_CANDIDATES_PER_RESULT = 1.5
_MAX_CANDIDATES = 2000


class SearchResult(NamedTuple):
    ranking: list[RankedCandidate]  # best first
    facts: ResolvedFacts


@dataclass(frozen=True)
class Searcher:
    transaction: ReadTransaction
    recipe: Recipe
    embedder: ActiveEmbedder
    reranker: Reranker | None
    may_read_facts: bool  # pins and corrections are returned even if the recipe excludes facts

    def search(
        self, query: ParsedQuery, raw_text: str, result_count: int, *, use_vector_search: bool = True
    ) -> SearchResult:
        """Rank enough candidates for about `result_count` results. `raw_text` is the query before it was parsed.

        A blank query, or a chat turn that is small talk, gets only the pinned facts.
        """
        recipe = self.recipe
        item_counts = self.transaction.count_items()
        has_items = any(item_counts[kind] for kind in recipe.kinds)
        if not raw_text.strip() or (query.is_chat_turn and query.is_small_talk) or not has_items:
            return SearchResult([], self.resolve_facts(query, {}))

        candidate_limit = min(max(recipe.candidates, int(result_count * _CANDIDATES_PER_RESULT)), _MAX_CANDIDATES)
        matches = HitMatches(self._retrieve_hits(query, candidate_limit, use_vector_search), query)
        candidates, edges = self._expand_hits(query, matches, candidate_limit)
        facts = self.resolve_facts(query, candidates)
        ranking = rank_candidates(query, matches, candidates, edges, recipe)
        if recipe.rerank and self.reranker and not query.time_ranges:  # the reranker does not see an item's time
            rerank_candidates(self.reranker, truncate_query(raw_text), ranking, candidates, recipe)
        return SearchResult(boost_events(ranking), facts)

    def resolve_facts(self, query: ParsedQuery, candidates: dict[str, Candidate]) -> ResolvedFacts:
        """Call `resolve_fact_candidates`, unless the agent can read no fact."""
        if self.may_read_facts and self.transaction.count_items()["fact"]:
            return resolve_fact_candidates(self.transaction, query, candidates, only_required=not self.recipe.facts)
        return ResolvedFacts()

    def _retrieve_hits(self, query: ParsedQuery, candidate_limit: int, use_vector_search: bool) -> RetrievalResult:
        """Search the indexes, while another thread embeds the query."""
        baseline_similarity = self.embedder.model.baseline_similarity if self.embedder.model else 0
        with ThreadPoolExecutor(1) as executor:
            vector = executor.submit(lambda: self.embedder.embed_query(query.text) if use_vector_search else None)
            retriever = CandidateRetriever(self.transaction, query, self.recipe.kinds, candidate_limit)
            return retriever.retrieve(vector.result, baseline_similarity)

    def _expand_hits(
        self, query: ParsedQuery, matches: HitMatches, candidate_limit: int
    ) -> tuple[dict[str, Candidate], list[ExpansionEdge]]:
        """Load the best hits and the items that they lead to. Return them by uid, with the edges that were found."""
        transaction, recipe = self.transaction, self.recipe
        seed_uids = select_seeds(query, matches, recipe.weights, candidate_limit)
        edges = find_expansion_edges(transaction, query, seed_uids, recipe)
        target_uids = select_expansion_targets(matches, edges, limit=len(seed_uids))
        timeline_seed_uids = select_timeline_seeds(seed_uids) if recipe.timeline else []
        candidates = load_candidates(transaction, [*seed_uids, *target_uids], recipe.kinds, timeline_seed_uids)
        if recipe.messages:
            edges += replace_events_with_sources(transaction, candidates)
        return candidates, edges
