"""The tools that read. Each returns plain values, which the model receives as JSON."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from graphmem.chat.tools import queries
from graphmem.chat.tools.arguments import DocumentOpen, DocumentSearch, FactQuery, MemoryGet, MemorySearch
from graphmem.chat.tools.drafts import Drafts
from graphmem.chat.tools.subjects import resolve_subject
from graphmem.errors import ConflictError, InputError, NotFoundError
from graphmem.graph.documents.reader import load_document_content, load_documents
from graphmem.graph.events.reader import get_event
from graphmem.graph.facts.listing import FactFilter, list_facts
from graphmem.graph.facts.reader import load_facts
from graphmem.graph.messages.reader import load_existing_messages
from graphmem.recall.pipeline import RecallRequest, get_fact_values, search_documents, search_items
from graphmem.records import Document, Event, Fact
from graphmem.store.cypher import require
from graphmem.store.space_transactions import ReadTransaction
from graphmem.text.redaction import (
    apply_redactions,
    decode_redactions,
    encode_redactions,
    is_fully_redacted,
    relocate_redaction,
)
from graphmem.transactions.runner import TransactionRunner
from graphmem.validation import (
    MAX_QUERY_CHARS,
    parse_optional_time,
    validate_name,
    validate_optional_name,
    validate_text,
)
from graphmem.workspace.reader import read_visible_file
from graphmem.workspace.state import SyncState

type _JsonObject = dict[str, Any]

_MAX_SNIPPET_CHARS = 700
_MAX_RESULT_TEXT_CHARS = 12_000
_MAX_FACT_COUNT = 100
_MAX_RECALL_SCORE = 1.5  # the approximate maximum with the default weights
_FACT_FIELDS = ("id", "subject", "predicate", "value", "state", "at", "until")


def run_memory_search(runner: TransactionRunner, arguments: MemorySearch, drafts: Drafts) -> list[_JsonObject]:
    query = validate_text(arguments.query, "query", MAX_QUERY_CHARS)
    request = RecallRequest(query, now=None, recipe=None, speaker=drafts.speaker, include=(), timeout=None)
    items = search_items(runner, request, arguments.maxResults, max_snippet_chars=_MAX_SNIPPET_CHARS)
    drafts.recalled_values |= get_fact_values(items)
    chunk_uids = [item.id for item in items if item.kind == "chunk"]
    locations_by_uid = runner.run_read(partial(_load_chunk_locations, chunk_uids=chunk_uids), None)
    results = []
    for item in items:
        score = _normalize_score(item.score)
        if score < arguments.minScore:
            continue
        result = {"id": item.id, "source": item.kind, "score": score, "snippet": item.text, "at": f"{item.at:%Y-%m-%d}"}
        if item.label:
            result["label"] = item.label
        results.append(result | locations_by_uid.get(item.id, {}))
    return results


def run_memory_get(transaction: ReadTransaction, arguments: MemoryGet) -> _JsonObject:
    if (arguments.id is None) == (arguments.path is None):
        raise InputError("Give either id or path.")
    if arguments.path is not None:
        return _select_lines(_read_workspace_file(transaction, validate_name(arguments.path, "path")), arguments)
    item_id = validate_name(arguments.id, "id")
    # Return only what recall could: nothing that is archived, retracted or redacted.
    for row in transaction.fetch_all(queries.FIND_RECALLABLE_ITEMS, id=item_id):
        text = apply_redactions(row.text, row.redactions, transaction.agent)
        if is_fully_redacted(text):
            continue
        match row.kind:
            case "event":
                return _serialize_event(get_event(transaction, item_id))
            case "message":
                [message] = load_existing_messages(transaction, [row.uid])
                header = {"id": item_id, "role": message.role, "name": message.name, "at": message.at}
                return header | _select_lines(text, arguments)
            case "fact" if transaction.is_tool_allowed("fact_query"):
                fact = next(iter(load_facts(transaction, [item_id])), None)
                return _serialize_fact(require(fact, f"the fact {item_id}"))
            case "chunk" if transaction.is_tool_allowed("document_search"):
                return {"id": item_id, "document": row.timeline, "text": text}
    if transaction.is_tool_allowed("document_open") and load_documents(transaction, [item_id]):
        return _select_lines(_load_recallable_text(transaction, item_id), arguments)
    raise NotFoundError(f"No memory has the id {item_id!r}. Use an id from memory_search.")


def run_fact_query(transaction: ReadTransaction, arguments: FactQuery, drafts: Drafts) -> list[_JsonObject]:
    subject = arguments.subject and resolve_subject(transaction, arguments.subject, drafts)
    filters = FactFilter(
        validate_optional_name(subject, "subject"),
        validate_optional_name(arguments.predicate, "predicate"),
        states=("current", "planned", "disputed"),
        as_of=parse_optional_time(arguments.as_of, "as_of"),
        text=validate_optional_name(arguments.text, "text"),
    )
    facts = list_facts(transaction, filters)[:_MAX_FACT_COUNT]
    drafts.recalled_values |= {fact.id: fact.value for fact in facts}
    return [_serialize_fact(fact) for fact in facts]


def run_document_search(runner: TransactionRunner, arguments: DocumentSearch) -> list[_JsonObject]:
    query = validate_text(arguments.query, "query", MAX_QUERY_CHARS)
    hits = search_documents(runner, query, arguments.mode, arguments.maxResults, include=(), timeout=None)
    if arguments.mode == "regex":  # a regex search also matches the redacted text
        document_uids = {hit.document.id for hit in hits}
        texts_by_uid = runner.run_read(partial(_load_recallable_texts, document_uids=document_uids), None)
        hits = [hit for hit in hits if hit.passage in texts_by_uid[hit.document.id]]
    return [
        {"id": hit.document.id, "snippet": hit.passage}
        | _serialize_location(hit.document, hit.first_line, hit.last_line)
        for hit in hits
    ]


def run_document_open(transaction: ReadTransaction, arguments: DocumentOpen) -> _JsonObject:
    return _select_lines(_load_recallable_text(transaction, validate_name(arguments.id, "id")), arguments)


def _normalize_score(recall_score: float) -> float:
    """Map a recall score to the range from 0 to 1."""
    return round(min(max(recall_score / _MAX_RECALL_SCORE, 0), 1), 2)


def _load_chunk_locations(transaction: ReadTransaction, chunk_uids: list[str]) -> dict[str, _JsonObject]:
    rows = transaction.fetch_all(queries.LOAD_CHUNK_LOCATIONS, uids=chunk_uids)
    documents = load_documents(transaction, [row.document_uid for row in rows])
    documents_by_uid = {document.id: document for document in documents}
    locations_by_uid = {}
    for row in rows:
        document = require(documents_by_uid.get(row.document_uid), f"the document {row.document_uid}")
        locations_by_uid[row.uid] = _serialize_location(document, row.first_line, row.last_line)
    return locations_by_uid


def _load_recallable_texts(transaction: ReadTransaction, document_uids: Iterable[str]) -> dict[str, str]:
    return {uid: _load_recallable_text(transaction, uid) for uid in document_uids}


def _load_recallable_text(transaction: ReadTransaction, document_uid: str) -> str:
    """Return a document's text with its redactions applied, which preserves the line numbers."""
    text = load_document_content(transaction, document_uid).text
    for chunk in transaction.fetch_all(queries.LIST_REDACTED_CHUNKS, uid=document_uid):
        if chunk.is_pending:
            raise ConflictError(f"The document {document_uid!r} is being updated. Try again later.")
        masked_text = apply_redactions(chunk.text, chunk.redactions, transaction.agent)
        text = text[: chunk.start] + masked_text + text[chunk.start + len(chunk.text) :]
    return text


def _read_workspace_file(transaction: ReadTransaction, path: str) -> str:
    if transaction.is_tool_allowed("document_search") and (text := read_visible_file(transaction, path)) is not None:
        note = SyncState.from_store(transaction).data.notes.get(path)
        return _mask_redacted_notes(transaction, text, note.document_uid) if note else text
    raise NotFoundError(f"There is no file {path!r}. Use a path from memory_search.")


def _mask_redacted_notes(transaction: ReadTransaction, text: str, document_uid: str) -> str:
    """The file may have changed since its notes were indexed, so their redacted clauses are found by their text."""
    redactions = [
        relocate_redaction(redaction, chunk.text, text)
        for chunk in transaction.fetch_all(queries.LIST_REDACTED_CHUNKS, uid=document_uid)
        for redaction in decode_redactions(chunk.redactions)
    ]
    return apply_redactions(text, encode_redactions(redactions), transaction.agent)


def _select_lines(text: str, arguments: MemoryGet | DocumentOpen) -> _JsonObject:
    """Return the range of lines that `arguments` requests. Line numbers start at 1."""
    lines = text.split("\n")
    start_index = arguments.first - 1
    excerpt = "\n".join(lines[start_index : start_index + arguments.lines])
    return {
        "text": excerpt[:_MAX_RESULT_TEXT_CHARS],
        "from": arguments.first,
        "totalLines": len(lines),
        "truncated": len(excerpt) > _MAX_RESULT_TEXT_CHARS,
    }


def _serialize_location(document: Document, first_line: int, last_line: int) -> _JsonObject:
    location = {"document": document.id, "title": document.title}
    if "workspace_path" in document.metadata:
        location["path"] = document.metadata["workspace_path"]
    return location | {"startLine": first_line, "endLine": last_line}


def _serialize_event(event: Event) -> _JsonObject:
    return {name: value for name, value in vars(event).items() if value and name != "metadata"}


def _serialize_fact(fact: Fact) -> _JsonObject:
    return {name: getattr(fact, name) for name in _FACT_FIELDS if getattr(fact, name)}
