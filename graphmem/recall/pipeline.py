"""The entry points of recall and search. Each runs retrieval, ranking and the compiler in one read transaction."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from typing import Any

from graphmem.graph.documents.regex_search import REGEX_TIMEOUT_SECONDS, compile_pattern, search_by_regex
from graphmem.inference.reranker import load_reranker
from graphmem.recall.compiler.formatting import ItemFormatter
from graphmem.recall.compiler.packing import ContextCompiler
from graphmem.recall.compiler.search_results import extract_snippet, select_search_results
from graphmem.recall.query.prompt_messages import PromptMessages
from graphmem.recall.recipe import Recipe, RecipeRef, resolve_recipe
from graphmem.recall.retrieval.documents import load_document_hits, replace_chunks_with_summaries
from graphmem.recall.retrieval.events import load_timeline_events
from graphmem.recall.retrieval.query_context import resolve_excluded_items, resolve_query
from graphmem.recall.searcher import Searcher
from graphmem.records import Context, DocumentHit, Item
from graphmem.store.space_transactions import ReadTransaction
from graphmem.text.tokens import TokenCounter, count_tokens
from graphmem.transactions.embedders import ActiveEmbedder
from graphmem.transactions.runner import TransactionRunner, check_generation

_TOKENS_PER_ITEM = 30  # to estimate how many items fit in a budget
_CHUNKS_PER_DOCUMENT = 4  # to estimate how many chunks a document search needs
_DOCUMENTS_ONLY_SETTINGS = {
    "messages": False,
    "tool_messages": False,
    "events": False,
    "facts": False,
    "entities": False,
    "relations": False,
    "documents": True,
}


@dataclass(frozen=True)
class RecallRequest:
    text: str
    now: datetime | None
    recipe: RecipeRef | None
    speaker: str | None
    include: Sequence[str]
    timeout: float | None
    apply_tool_allowlist: bool = True  # omit facts or documents if the agent may not use the tool that reads them


class _RerankerNotLoadedError(Exception):
    """Ends a transaction whose recipe needs the reranker, because loading it takes longer than the timeout.

    It cannot be loaded beforehand, because only the transaction knows the space's recipe.
    """


def recall_context(
    runner: TransactionRunner,
    request: RecallRequest,
    budget: int | None,
    prompt_messages: PromptMessages,
    token_counter: TokenCounter | None,
) -> Context:
    """Return the context for a chat turn. A `budget` of None means the recipe's."""

    def compile_context(transaction: ReadTransaction, recipe: Recipe, searcher: Searcher) -> Context:
        token_budget = recipe.budget if budget is None else budget
        if not recipe.automatic or not token_budget:
            return Context("", 0)
        query = resolve_query(transaction, request.text, request.now, request.speaker, prompt_messages)
        ranking, facts = searcher.search(query, request.text, token_budget // _TOKENS_PER_ITEM)
        compiler = ContextCompiler(
            token_budget,
            recipe,
            ItemFormatter(transaction.convert_to_local, transaction.owner, query.namesake_ids),
            token_counter or count_tokens,
            query.terms,
            resolve_excluded_items(transaction, prompt_messages),
        )
        compiler.register_corrections(facts.corrections)
        compiler.add_pinned_facts(facts.pinned)
        compiler.add_ranking(replace_chunks_with_summaries(transaction, ranking) if recipe.summaries else ranking)
        compiler.add_remaining_pinned_facts(facts.pinned)
        if recipe.events and recipe.timeline and transaction.count_items()["event"]:
            events = load_timeline_events(transaction, compiler.get_packed_candidates("event"))
            event_facts = searcher.resolve_facts(query, {event.candidate.uid: event.candidate for event in events})
            compiler.register_corrections(event_facts.corrections)
            for event in events:
                compiler.add_candidate(event)
        return compiler.build_context()

    return _run_request(runner, request, compile_context)


def search_items(
    runner: TransactionRunner, request: RecallRequest, limit: int | None, max_snippet_chars: int | None = None
) -> list[Item]:
    """Return the best `limit` items. A text of more than `max_snippet_chars` characters is returned as an excerpt."""

    def find_items(transaction: ReadTransaction, _recipe: Recipe, searcher: Searcher) -> list[Item]:
        query = resolve_query(transaction, request.text, request.now, request.speaker)
        ranking, facts = searcher.search(query, request.text, limit or 0)
        formatter = ItemFormatter(transaction.convert_to_local, transaction.owner, query.namesake_ids)
        return [
            formatter.build_item(ranked, extract_snippet(ranked, query.terms, max_snippet_chars))
            for ranked in select_search_results(ranking, facts.corrections, limit)
        ]

    return _run_request(runner, request, find_items)


def get_fact_values(items: Iterable[Item]) -> dict[str, str]:
    """Return the value of each recalled fact, by uid."""
    return {item.uid: item.text.partition(": ")[2] for item in items if item.kind == "fact"}


def search_documents(
    runner: TransactionRunner, query: str, mode: str, limit: int, include: Sequence[str], timeout: float | None
) -> list[DocumentHit]:
    """Return at most `limit` document hits for `query`. `mode` is "both", "keyword", "meaning" or "regex"."""
    if mode == "regex":
        pattern = compile_pattern(query)
        return runner.run_read(
            lambda transaction: search_by_regex(transaction, pattern, limit, REGEX_TIMEOUT_SECONDS), timeout, include
        )
    recipe_overrides: dict[str, Any] = dict(_DOCUMENTS_ONLY_SETTINGS)
    if mode == "keyword":
        recipe_overrides["min_relevance"] = 0
    use_vector_search = mode != "keyword"
    request = RecallRequest(
        query,
        now=None,
        recipe=recipe_overrides,
        speaker=None,
        include=include,
        timeout=timeout,
        apply_tool_allowlist=False,
    )

    def find_documents(transaction: ReadTransaction, _recipe: Recipe, searcher: Searcher) -> list[DocumentHit]:
        parsed_query = resolve_query(transaction, query, now=None, asker=None)
        if mode == "meaning":
            parsed_query = replace(parsed_query, terms=[], entities=[])
        chunk_count = _CHUNKS_PER_DOCUMENT * limit
        ranking, _ = searcher.search(parsed_query, query, chunk_count, use_vector_search=use_vector_search)
        # A neighbor of a matching chunk is useful in a context, but is not a search result.
        matching_chunks = [
            ranked
            for ranked in ranking
            if ranked.signals["keywords"] or (use_vector_search and ranked.signals["meaning"])
        ]
        return load_document_hits(transaction, matching_chunks, limit)

    return _run_request(runner, request, find_documents)


def _run_request[T](
    runner: TransactionRunner, request: RecallRequest, handler: Callable[[ReadTransaction, Recipe, Searcher], T]
) -> T:
    """Call `handler` in a read transaction, with the resolved recipe and a searcher that has the models it needs."""
    engine = runner.engine
    timeout = engine.settings.recall_timeout if request.timeout is None else request.timeout

    def call_handler(embedder: ActiveEmbedder, transaction: ReadTransaction) -> T:
        check_generation(embedder, transaction)
        recipe = resolve_recipe(engine.settings.home, transaction.options.get("recipe", {}), request.recipe)
        if recipe.rerank and not engine.reranker:
            raise _RerankerNotLoadedError
        if request.apply_tool_allowlist:
            recipe = _restrict_to_allowed_tools(transaction, recipe)
        may_read_facts = request.apply_tool_allowlist and transaction.is_tool_allowed("fact_query")
        return handler(transaction, recipe, Searcher(transaction, recipe, embedder, engine.reranker, may_read_facts))

    def run_transaction(embedder: ActiveEmbedder) -> T:
        transaction_function = partial(call_handler, embedder)
        return runner.run_read(transaction_function, timeout, request.include, allow_planning=request.timeout is None)

    def run_with_reranker(embedder: ActiveEmbedder) -> T:
        try:
            return run_transaction(embedder)
        except _RerankerNotLoadedError:
            engine.reranker = load_reranker(engine.settings.reranker_model, engine.settings.cache)
            return run_transaction(embedder)

    return runner.run_with_embedder(run_with_reranker)


def _restrict_to_allowed_tools(transaction: ReadTransaction, recipe: Recipe) -> Recipe:
    if "tools" not in transaction.get_agent_options():
        return recipe
    return replace(
        recipe,
        facts=recipe.facts and transaction.is_tool_allowed("fact_query"),
        documents=recipe.documents and transaction.is_tool_allowed("document_search"),
    )
