"""Chunks and indexes stored documents.

A chunk's uid is a digest of its document and text. So an update embeds only the changed chunks, an interrupted run
resumes, and concurrent runs on one document are safe.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import batched

from graphmem.editing import queries
from graphmem.editing.chunk_references import carry_references
from graphmem.editing.deletion import delete_with_cascade
from graphmem.editing.queries import ProcessingRow, UnchangedDocumentRow
from graphmem.editing.redaction import reapply_redactions
from graphmem.errors import GraphmemError
from graphmem.graph.documents.chunking import Chunk, split_into_chunks
from graphmem.graph.documents.formats import MAX_DOCUMENT_TOKENS
from graphmem.graph.documents.reader import load_documents
from graphmem.graph.entities.resolver import EntityResolver
from graphmem.records import Document
from graphmem.store.audience import Audience
from graphmem.store.cypher import Properties, convert_stored_time
from graphmem.store.ids import compute_digest
from graphmem.store.item_updates import set_item_states
from graphmem.store.items import NewItem, find_absent_items
from graphmem.store.space_transactions import WriteTransaction
from graphmem.text.summary import extract_keywords, extract_summary
from graphmem.transactions.effects import EditResult
from graphmem.transactions.embedders import describe_error
from graphmem.transactions.preparation import IndexInput, PreparedBatch
from graphmem.transactions.runner import TransactionRunner

type ProgressCallback = Callable[[int, int], object]  # receives the processed and the total token counts

_MAX_DOCUMENTS_PER_BATCH = 50
_MAX_CHUNKS_PER_BATCH = 200


@dataclass(frozen=True)
class _ProcessingPlan:
    uid: str
    revision: str
    chunks_by_uid: dict[str, Chunk]
    stored_chunk_uids: frozenset[str]
    summary: str
    keywords: list[str]


def process_documents(
    runner: TransactionRunner, documents: Sequence[Document], on_progress: ProgressCallback, timeout: float | None
) -> list[Document]:
    """Make `documents` ready, and return their updated records. A failure is recorded on the documents, and raised."""
    pending_documents = list({document.id: document for document in documents if document.state != "ready"}.values())
    if not pending_documents:
        return list(documents)
    runner = runner.begin_call(timeout)
    processed_tokens, total_tokens = 0, _sum_tokens(pending_documents)
    for batch in _split_into_batches(pending_documents):
        uids, batch_tokens = [document.id for document in batch], _sum_tokens(batch)
        try:
            for fraction in _process_batch(runner, uids, timeout):
                on_progress(processed_tokens + int(fraction * batch_tokens), total_tokens)
        except Exception as error:
            with suppress(GraphmemError):  # the server may be the cause of the failure
                runner.run_write(partial(_record_failure, uids, describe_error(error)), timeout)
            raise
        processed_tokens += batch_tokens

    def reload_documents(transaction: WriteTransaction) -> list[Document]:
        for agents in {document.agents for document in documents}:
            transaction.open_audience_scope(Audience(agents))
        return load_documents(transaction, [document.id for document in documents])

    return runner.run_write(reload_documents, timeout)


def _sum_tokens(documents: Sequence[Document]) -> int:
    return sum(document.tokens for document in documents)


def _split_into_batches(documents: Sequence[Document]) -> Iterator[list[Document]]:
    batch: list[Document] = []
    for document in documents:
        is_full = len(batch) == _MAX_DOCUMENTS_PER_BATCH or _sum_tokens(batch) + document.tokens > MAX_DOCUMENT_TOKENS
        if batch and is_full:
            yield batch
            batch = []
        batch.append(document)
    if batch:
        yield batch


def _process_batch(runner: TransactionRunner, uids: list[str], timeout: float | None) -> Iterator[float]:
    """Yield the completed fraction of the batch as it is processed."""
    rows = runner.run_write(lambda transaction: transaction.fetch_all(queries.START_PROCESSING, uids=uids), timeout)
    plans = list(map(_build_plan, rows))
    new_chunks = [(plan, uid) for plan in plans for uid in plan.chunks_by_uid if uid not in plan.stored_chunk_uids]
    for index, chunks in enumerate(batched(new_chunks, _MAX_CHUNKS_PER_BATCH, strict=False)):
        yield index * _MAX_CHUNKS_PER_BATCH / len(new_chunks)
        index_inputs = [_build_index_input(plan.chunks_by_uid[uid]) for plan, uid in chunks]
        runner.run_indexed_write(partial(_create_chunks, chunks=chunks), index_inputs, (), timeout)
    runner.run_edit(partial(_finish_processing, plans), timeout)
    yield 1


def _build_plan(row: ProcessingRow) -> _ProcessingPlan:
    occurrence_counts: Counter[str] = Counter()
    chunks_by_uid = {}
    for chunk in split_into_chunks(row.text, row.format, row.title):
        content_digest = compute_digest(row.uid, chunk.heading, chunk.header, chunk.text.strip())
        occurrence_counts[content_digest] += 1
        chunks_by_uid[compute_digest(content_digest, occurrence_counts[content_digest])] = chunk
    summary, keywords = extract_summary(row.text), extract_keywords(row.text)
    return _ProcessingPlan(row.uid, row.revision, chunks_by_uid, frozenset(row.chunk_uids), summary, keywords)


def _build_index_input(chunk: Chunk) -> IndexInput:
    return IndexInput(chunk.text, keywords=(chunk.header or "",), heading=chunk.heading, find_names=True)


def _find_unchanged_documents(
    transaction: WriteTransaction, plans: Sequence[_ProcessingPlan]
) -> dict[str, UnchangedDocumentRow]:
    """Return, by uid, the documents that no other call has updated, deleted or finished since they were planned."""
    revisions = {plan.uid: plan.revision for plan in plans}
    return {row.uid: row for row in transaction.fetch_all(queries.FIND_UNCHANGED_DOCUMENTS, revisions=revisions)}


def _create_chunks(
    transaction: WriteTransaction, prepared: PreparedBatch, chunks: Sequence[tuple[_ProcessingPlan, str]]
) -> None:
    documents = _find_unchanged_documents(transaction, [plan for plan, _ in chunks])
    absent_uids = find_absent_items(transaction, [uid for _, uid in chunks])
    new_chunks = [
        (documents[plan.uid], uid, plan.chunks_by_uid[uid])
        for plan, uid in chunks
        if plan.uid in documents and uid in absent_uids
    ]
    texts = [text for _, _, chunk in new_chunks for text in (chunk.text, chunk.heading)]
    resolver = EntityResolver(transaction, prepared, texts)
    items = []
    for document, uid, chunk in new_chunks:
        properties = _get_location(chunk) | {"heading": chunk.heading, "header": chunk.header, "timeline": document.uid}
        index_data, at = prepared.get_index_data(_build_index_input(chunk)), convert_stored_time(document.at)
        items.append(NewItem("Chunk", "chunk", document.scope, chunk.text, at, index_data, properties, uid, "pending"))
        resolver.link_mentions(uid, chunk.text, document.scope)
    for document, uid, chunk in new_chunks:  # a second pass, so that the names in all the texts are known
        resolver.link_mentions(uid, chunk.heading, document.scope)
    resolver.save(items)
    transaction.execute(queries.ATTACH_CHUNKS, uids=[item.uid for item in items])


def _finish_processing(plans: Sequence[_ProcessingPlan], transaction: WriteTransaction) -> EditResult[None]:
    documents = _find_unchanged_documents(transaction, plans)
    plans = [plan for plan in plans if plan.uid in documents]
    rows = [
        {
            "uid": plan.uid,
            "summary": plan.summary,
            "keywords": plan.keywords,
            "chunks": [
                _get_location(chunk) | {"uid": uid, "text": chunk.text} for uid, chunk in plan.chunks_by_uid.items()
            ],
        }
        for plan in plans
    ]
    current_uids = [uid for plan in plans for uid in plan.chunks_by_uid]
    obsolete_uids = set(transaction.fetch_one(queries.FINISH_PROCESSING, rows=rows)) - set(current_uids)
    set_item_states(transaction, current_uids, "active")
    for plan in plans:
        if replaced_uids := plan.stored_chunk_uids & obsolete_uids:
            texts = {uid: chunk.text for uid, chunk in plan.chunks_by_uid.items()}
            carry_references(transaction, list(replaced_uids), texts)
    if kept_uids := [uid for plan in plans for uid in plan.chunks_by_uid if uid in plan.stored_chunk_uids]:
        reapply_redactions(transaction, kept_uids)
    return EditResult(None, delete_with_cascade(transaction, list(obsolete_uids)).effects)


def _record_failure(uids: list[str], reason: str, transaction: WriteTransaction) -> None:
    transaction.execute(queries.FAIL_PROCESSING, uids=uids, reason=reason)


def _get_location(chunk: Chunk) -> Properties:
    return {"start": chunk.start, "first_line": chunk.first_line, "last_line": chunk.last_line}
