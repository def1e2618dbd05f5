"""Replaces a document's extractive summary with one that an LLM writes."""

from graphmem.extraction import queries
from graphmem.inference.response_models import TextResponse
from graphmem.store.space_transactions import WriteTransaction
from graphmem.transactions.runner import TransactionRunner
from graphmem.validation import validate_text

_MAX_INPUT_CHARS = 12_000
_MAX_SUMMARY_CHARS = 2000
_PROMPT = "Summarise this document in at most three sentences, in its own language. You may see only its start."


def summarize_document(runner: TransactionRunner, uid: str) -> None:
    """Store the LLM's summary, unless the document changes meanwhile. An empty one keeps the extractive summary."""
    runner = runner.begin_call()
    document = runner.run_read(
        lambda transaction: transaction.fetch_optional(queries.LOAD_SUMMARY_INPUT, uid=uid, max_chars=_MAX_INPUT_CHARS),
        None,
    )
    llm = runner.engine.llm
    if document is None or llm is None:
        return
    response = llm.request_structured(
        "summaries", _PROMPT, {"text": document.text, "title": document.title}, TextResponse
    )
    summary = validate_text(response.text[:_MAX_SUMMARY_CHARS], "The summary").strip()

    def store_summary(transaction: WriteTransaction) -> None:
        transaction.execute(
            queries.STORE_DOCUMENT_SUMMARY, uid=uid, revision=document.revision, summary=summary or None
        )

    runner.run_write(store_summary, None)
