"""Extracts events, facts, aliases and relations from unconsolidated messages.

One transaction stores a batch's results and marks its messages consolidated, so a run can be killed or repeated at
any point.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from graphmem.extraction import queries
from graphmem.extraction.llm import extract_with_llm
from graphmem.extraction.local import extract_locally
from graphmem.extraction.reader import MessageBatch, load_batch
from graphmem.extraction.results import ExtractionResult
from graphmem.extraction.summaries import summarize_document
from graphmem.extraction.writer import collect_index_inputs, mark_consolidated, store_extraction
from graphmem.graph.events.writer import collect_entity_names
from graphmem.records import Consolidation
from graphmem.store.jobs import Job
from graphmem.store.space_transactions import ReadTransaction
from graphmem.transactions.engine import Engine
from graphmem.transactions.job_outcomes import record_job_outcome
from graphmem.transactions.runner import TransactionRunner

MAX_BATCH_MESSAGES = 60


class _Backlog(NamedTuple):
    space_key: str
    session_uids: list[str]
    document_uids: list[str]


def consolidate_pending(runner: TransactionRunner) -> Consolidation:
    """Consolidate each of the agent's sessions and, with an LLM, summarize its documents."""
    runner = runner.begin_call()
    backlog = runner.run_read(partial(_load_backlog, include_documents=bool(runner.engine.llm)), None)
    total = Consolidation()
    for session_uid in backlog.session_uids:
        with record_job_outcome(runner.engine, Job(backlog.space_key, "sessions", session_uid)):
            total = sum_consolidations(total, consolidate_session(runner, session_uid))
    for document_uid in backlog.document_uids:
        with record_job_outcome(runner.engine, Job(backlog.space_key, "summaries", document_uid)):
            summarize_document(runner, document_uid)
    return total


def consolidate_session(
    runner: TransactionRunner, session_uid: str, should_continue: Callable[[], bool] = lambda: True
) -> Consolidation:
    """Consolidate a session in batches. Call `should_continue` after each batch, and stop if it returns False."""
    load_next_batch = partial(
        load_batch, session_uid=session_uid, max_messages=MAX_BATCH_MESSAGES, for_llm=bool(runner.engine.llm)
    )
    runner, total = runner.begin_call(), Consolidation()
    while batch := runner.run_read(load_next_batch, None):
        total = sum_consolidations(total, _consolidate_batch(runner, batch))
        if not should_continue():
            return total
    # The session is still marked as unconsolidated if its remaining messages were deleted.
    runner.run_write(partial(mark_consolidated, session_uid=session_uid, message_uids=[]), None)
    return total


def sum_consolidations(first: Consolidation, second: Consolidation) -> Consolidation:
    return Consolidation(first.messages + second.messages, first.events + second.events, first.facts + second.facts)


def _load_backlog(transaction: ReadTransaction, *, include_documents: bool) -> _Backlog:
    document_uids = transaction.fetch_one(queries.LIST_UNSUMMARIZED_DOCUMENTS) if include_documents else []
    session_uids = transaction.fetch_one(queries.LIST_UNCONSOLIDATED_SESSIONS)
    return _Backlog(transaction.space_key, session_uids, document_uids)


def _consolidate_batch(runner: TransactionRunner, batch: MessageBatch) -> Consolidation:
    extraction = _run_extractor(runner.engine, batch)
    return runner.run_indexed_write(
        partial(store_extraction, batch=batch, extraction=extraction),
        collect_index_inputs(batch, extraction),
        collect_entity_names(extraction.events),
        None,
    )


def _run_extractor(engine: Engine, batch: MessageBatch) -> ExtractionResult:
    if not batch.sources:
        return ExtractionResult()
    if engine.llm:
        return extract_with_llm(engine.llm, batch.sources, batch.recent_events)
    return extract_locally(batch.sources, engine.settings.cache)
