"""Loads the documents of ranked chunks: their summaries for recall, and their records for document search."""

from collections.abc import Sequence
from dataclasses import replace

from graphmem.graph.documents.reader import load_documents
from graphmem.recall.candidates import Candidate, RankedCandidate
from graphmem.recall.retrieval import queries
from graphmem.recall.retrieval.queries import DocumentSummaryRow
from graphmem.records import DocumentHit
from graphmem.store.space_transactions import ReadTransaction
from graphmem.text.tokens import count_tokens


def replace_chunks_with_summaries(
    transaction: ReadTransaction, ranking: Sequence[RankedCandidate]
) -> list[RankedCandidate]:
    """Return `ranking` with each document's best chunk replaced by its summary, and without its other chunks."""
    document_uids = list({ranked.candidate.timeline for ranked in ranking if ranked.candidate.kind == "chunk"})
    summaries = {row.uid: row for row in transaction.fetch_all(queries.LOAD_DOCUMENT_SUMMARIES, uids=document_uids)}
    ranked_by_uid: dict[str, RankedCandidate] = {}
    for ranked in sorted(ranking, key=lambda ranked: ranked.below_threshold):
        if summary := summaries.get(ranked.candidate.timeline or ""):
            ranked = replace(ranked, candidate=_build_summary_candidate(ranked.candidate, summary))
        ranked_by_uid.setdefault(ranked.candidate.uid, ranked)
    return list(ranked_by_uid.values())


def load_document_hits(
    transaction: ReadTransaction, ranked_chunks: Sequence[RankedCandidate], limit: int
) -> list[DocumentHit]:
    """Return the best chunk of each of the best `limit` documents."""
    best_by_document: dict[str, RankedCandidate] = {}
    for ranked in ranked_chunks:
        if not ranked.below_threshold and len(best_by_document) < limit:
            best_by_document.setdefault(ranked.candidate.timeline or "", ranked)
    chunk_uids = [ranked.candidate.uid for ranked in best_by_document.values()]
    lines_by_uid = {row.uid: row for row in transaction.fetch_all(queries.LOAD_CHUNK_LINES, uids=chunk_uids)}
    hits = []
    for document in load_documents(transaction, list(best_by_document)):
        ranked = best_by_document[document.id]
        chunk = ranked.candidate
        passage = "\n".join(filter(None, [chunk.table_header, chunk.text.strip()]))
        lines = lines_by_uid.get(chunk.uid)  # None if a concurrent update has deleted the chunk
        first_line, last_line = (lines.first_line, lines.last_line) if lines else (1, 1)
        hits.append(DocumentHit(document, passage, chunk.label or "", first_line, last_line, ranked.score, chunk.uid))
    return hits


def _build_summary_candidate(chunk: Candidate, row: DocumentSummaryRow) -> Candidate:
    return replace(
        chunk,
        uid=row.uid,
        id=row.uid,
        kind="document",
        label=row.title,
        text=row.summary,
        tokens=count_tokens(row.summary),
        start_offset=None,
        table_header=None,
    )
