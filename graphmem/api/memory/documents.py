"""`space.documents`"""

import builtins
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, Literal, get_args

from graphmem.editing.document_processing import ProgressCallback, process_documents
from graphmem.editing.documents import delete_documents, restore_documents, share_document
from graphmem.errors import InputError
from graphmem.graph.documents.formats import FORMATS_BY_SUFFIX
from graphmem.graph.documents.inputs import DocumentInput, build_updated_input, list_files, load_document_input
from graphmem.graph.documents.queries import StoredContent
from graphmem.graph.documents.reader import get_document, list_document_uids, load_document_content, load_documents
from graphmem.graph.documents.writer import register_documents, store_documents
from graphmem.recall.pipeline import search_documents
from graphmem.records import Deletion, Document, DocumentHit, DocumentState, FolderReport
from graphmem.store.audience import Audience
from graphmem.store.idempotency import get_single_result, run_idempotent
from graphmem.store.space_transactions import ReadTransaction, WriteTransaction
from graphmem.transactions.effects import EditResult, Effects
from graphmem.transactions.runner import TransactionRunner
from graphmem.validation import (
    MAX_BATCH_CHARS,
    MAX_QUERY_CHARS,
    PathLike,
    validate_audience,
    validate_choice,
    validate_count,
    validate_each,
    validate_name,
    validate_names,
    validate_optional_name,
    validate_page,
    validate_path,
    validate_text,
)

SearchMode = Literal["both", "keyword", "meaning", "regex"]

_UNFINISHED_STATES = ("pending", "processing")
_MAX_CALL_CHARS = 4 * MAX_BATCH_CHARS
_MAX_DIRECTORY_BATCH_FILES = 500
_MAX_DIRECTORY_BATCH_SIZE = 4_000_000  # characters of text plus bytes of originals


def _ignore_progress(processed_tokens: int, total_tokens: int) -> None:
    pass


class Documents:
    """Texts, files and web pages, which are chunked and indexed for search and recall."""

    def __init__(self, runner: TransactionRunner) -> None:
        self._runner = runner
        self._load_input = partial(load_document_input, runner.engine.settings)

    def add(
        self,
        text: str | None = None,
        title: str | None = None,
        *,
        path: PathLike | None = None,
        url: str | None = None,
        format: str | None = None,
        agents: Iterable[str] | None = None,
        metadata: Mapping[str, Any] | None = None,
        wait: bool = True,
        key: str | None = None,
        progress: ProgressCallback = _ignore_progress,
        timeout: float | None = None,
    ) -> Document:
        """Add a document from exactly one of `text`, `path` and `url`. The same file or URL updates its document.

        Args:
            text: The document's text.
            title: Its title; taken from the content or the file name if None.
            path: A file to read.
            url: A web page or file to fetch.
            format: "text", "markdown", "html", "csv", "json" or "pdf"; detected if None.
            agents: The agents that can read it. If None, all, or those of the document that this updates.
            metadata: JSON values that are stored and returned, but not searched.
            wait: Whether to index before returning. Otherwise `process` or the worker does it.
            key: An idempotency key. Repeating the call with it returns the first result and writes nothing.
            progress: Called with the number of tokens processed and the total.
            timeout: Seconds to wait for Neo4j in each batch; the `timeout` setting if None.

        Returns:
            The stored document.

        Raises:
            InputError: The content is unreadable, of an unsupported type or too large.
            FetchError: A URL failed or was refused.
            ConflictError: `key` was used for a different write.
        """
        fields = {
            "text": text,
            "path": path,
            "url": url,
            "title": title,
            "format": format,
            "agents": agents,
            "metadata": metadata,
        }
        runner = self._runner.begin_call(timeout)
        return get_single_result(_add_inputs(runner, [self._load_input(fields)], wait, key, progress, timeout), key)

    def add_many(
        self,
        documents: Iterable[Mapping[str, Any]],
        *,
        wait: bool = True,
        key: str | None = None,
        progress: ProgressCallback = _ignore_progress,
        timeout: float | None = None,
    ) -> builtins.list[Document]:
        """Add documents in one transaction, and then index them.

        Args:
            documents: Dicts with the keys `text`, `title`, `path`, `url`, `format`, `agents` and `metadata` of `add`.
            wait: Whether to index before returning. Otherwise `process` or the worker does it.
            key: An idempotency key. Repeating the call with it returns the first result and writes nothing.
            progress: Called with the number of tokens processed and the total.
            timeout: Seconds to wait for Neo4j in each batch; the `timeout` setting if None.

        Returns:
            The stored documents, in the order given.

        Raises:
            InputError: The content is unreadable, of an unsupported type or too large.
            FetchError: A URL failed or was refused.
            ConflictError: `key` was used for a different write.
        """
        runner, total_size = self._runner.begin_call(timeout), 0

        def load_input_within_limit(fields: Any) -> DocumentInput:
            nonlocal total_size
            document = self._load_input(fields)
            total_size += document.size
            if total_size > _MAX_CALL_CHARS:
                raise InputError(f"one call has more than {_MAX_CALL_CHARS:,} characters. Split it.")
            return document

        inputs = validate_each(documents, "Document", load_input_within_limit)
        return _add_inputs(runner, inputs, wait, key, progress, timeout)

    def add_folder(
        self,
        path: PathLike,
        *,
        agents: Iterable[str] | None = None,
        wait: bool = True,
        progress: ProgressCallback = _ignore_progress,
        timeout: float | None = None,
    ) -> FolderReport:
        """Add or update every document in a directory, recursively. Hidden files and symbolic links are ignored.

        Args:
            path: The directory.
            agents: The agents that can read the documents; all if None.
            wait: Whether to index before returning. Otherwise `process` or the worker does it.
            progress: Called with the number of tokens processed and the total.
            timeout: Seconds to wait for Neo4j in each batch; the `timeout` setting if None.

        Returns:
            The documents, a problem for each unreadable file, and the files of unsupported types.

        Raises:
            InputError: The directory cannot be read.
        """
        directory, audience = validate_path(path), validate_audience(agents)
        try:
            files = list(list_files(directory))
        except OSError as error:
            raise InputError(f"Cannot read the directory {directory}: {error.strerror}.") from None
        runner = self._runner.begin_call(timeout)
        documents, problems, skipped_files, batch = [], [], [], []
        for file in files:
            try:
                if file.suffix.lower() in FORMATS_BY_SUFFIX and file.is_file():
                    batch.append(self._load_input({"path": file, "agents": audience or None}))
                else:
                    skipped_files.append(str(file))
            except InputError as error:
                problems.append(str(error))
            batch_size = sum(document.size for document in batch)
            if file is files[-1] or len(batch) == _MAX_DIRECTORY_BATCH_FILES or batch_size > _MAX_DIRECTORY_BATCH_SIZE:
                documents += _add_inputs(runner, batch, False, None, progress, timeout)
                batch = []
        if wait:
            documents = process_documents(runner, documents, progress, timeout)
        return FolderReport(tuple(documents), tuple(problems), tuple(skipped_files))

    def update(
        self,
        document_id: str,
        text: str | None = None,
        title: str | None = None,
        *,
        path: PathLike | None = None,
        url: str | None = None,
        wait: bool = True,
        progress: ProgressCallback = _ignore_progress,
        timeout: float | None = None,
    ) -> Document:
        """Change a document's content or title; with neither, read its file or URL again.

        The document is excluded from recall until it is ready. Only the changed chunks are embedded.

        Args:
            document_id: The document's id.
            text: The new text.
            title: The new title; unchanged if None.
            path: A file with the new content.
            url: A URL with the new content.
            wait: Whether to index before returning. Otherwise `process` or the worker does it.
            progress: Called with the number of tokens processed and the total.
            timeout: Seconds to wait for Neo4j in each batch; the `timeout` setting if None.

        Returns:
            The updated document.

        Raises:
            NotFoundError: The document does not exist.
            InputError: The content is unreadable, of an unsupported type or too large.
            FetchError: A URL failed or was refused.
        """
        runner = self._runner.begin_call(timeout)
        document = self.get(document_id, timeout=timeout)
        stored_content = self._load_content(document.id, None, timeout, original=True)
        new_source = {"text": text, "path": path, "url": url}
        updated = build_updated_input(self._runner.engine.settings, document, stored_content, new_source, title)

        def store_update(transaction: WriteTransaction) -> builtins.list[Document]:
            scope_key = transaction.ensure_scope(Audience(get_document(transaction, document.id).agents))
            store_documents(transaction, {document.id: (updated, scope_key)})
            return load_documents(transaction, [document.id])

        documents = runner.run_write(store_update, timeout)
        return (process_documents(runner, documents, progress, timeout) if wait else documents)[0]

    def process(
        self, *, progress: ProgressCallback = _ignore_progress, timeout: float | None = None
    ) -> builtins.list[Document]:
        """Index the documents that were queued or interrupted.

        Args:
            progress: Called with the number of tokens processed and the total.
            timeout: Seconds to wait for Neo4j in each batch; the `timeout` setting if None.

        Returns:
            The documents that were processed.
        """

        def load_unfinished(transaction: ReadTransaction) -> builtins.list[Document]:
            return load_documents(transaction, list_document_uids(transaction, _UNFINISHED_STATES))

        return process_documents(self._runner, self._runner.run_read(load_unfinished, timeout), progress, timeout)

    def retry(
        self, document_id: str, *, progress: ProgressCallback = _ignore_progress, timeout: float | None = None
    ) -> Document:
        """Index a failed document again. Its stored chunks are kept.

        Args:
            document_id: The document's id.
            progress: Called with the number of tokens processed and the total.
            timeout: Seconds to wait for Neo4j in each batch; the `timeout` setting if None.

        Returns:
            The document, ready.

        Raises:
            NotFoundError: The document does not exist.
        """
        return process_documents(self._runner, [self.get(document_id, timeout=timeout)], progress, timeout)[0]

    def list(
        self,
        state: DocumentState | None = None,
        *,
        include: Iterable[str] | None = None,
        limit: int | None = None,
        offset: int = 0,
        timeout: float | None = None,
    ) -> builtins.list[Document]:
        """List documents.

        Args:
            state: "pending", "processing", "ready" or "failed"; all if None.
            include: The names of other spaces, whose shared facts and documents are also read.
            limit: The maximum number of results; all if None.
            offset: The number of results to skip.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Returns:
            The documents, oldest first, without their texts.
        """
        states = [validate_choice(state, "state", get_args(DocumentState))] if state else get_args(DocumentState)
        page = validate_page(limit, offset)
        return self._runner.run_read(
            lambda transaction: load_documents(transaction, list_document_uids(transaction, states, *page)),
            timeout,
            validate_names(include, "include"),
        )

    def get(self, document_id: str, *, include: Iterable[str] | None = None, timeout: float | None = None) -> Document:
        """Load one document's record.

        Args:
            document_id: The document's id.
            include: The names of other spaces, whose shared facts and documents are also read.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Returns:
            The document, without its text.

        Raises:
            NotFoundError: The document does not exist.
        """
        uid = validate_name(document_id, "document_id")
        return self._runner.run_read(partial(get_document, uid=uid), timeout, validate_names(include, "include"))

    def read(
        self,
        document_id: str,
        first_line: int = 1,
        last_line: int | None = None,
        *,
        include: Iterable[str] | None = None,
        timeout: float | None = None,
    ) -> str:
        """Read a document's extracted text, which the line numbers of search results refer to.

        Args:
            document_id: The document's id.
            first_line: The first line, counted from 1.
            last_line: The last line, inclusive; the end of the text if None.
            include: The names of other spaces, whose shared facts and documents are also read.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Returns:
            The lines as one string.

        Raises:
            NotFoundError: The document does not exist.
        """
        first_line = validate_count(first_line, "first_line", 1)
        last_line = None if last_line is None else validate_count(last_line, "last_line", first_line)
        text = self._load_content(document_id, include, timeout, original=False).text
        return "\n".join(text.split("\n")[first_line - 1 : last_line])

    def original(
        self, document_id: str, *, include: Iterable[str] | None = None, timeout: float | None = None
    ) -> bytes:
        """Read a document's original content.

        Args:
            document_id: The document's id.
            include: The names of other spaces, whose shared facts and documents are also read.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Returns:
            The bytes of the file, page or text, exactly as it was added.

        Raises:
            NotFoundError: The document does not exist.
        """
        content = self._load_content(document_id, include, timeout, original=True)
        return content.original or content.text.encode()

    def search(
        self,
        query: str,
        mode: SearchMode = "both",
        *,
        limit: int = 10,
        include: Iterable[str] | None = None,
        timeout: float | None = None,
    ) -> builtins.list[DocumentHit]:
        """Search the documents.

        Args:
            query: The text to search for, or a regular expression.
            mode: "keyword", "meaning", "both" of those, or "regex".
            limit: The maximum number of hits.
            include: The names of other spaces, whose shared facts and documents are also read.
            timeout: Seconds to wait for Neo4j; if None, the `recall_timeout` setting, or `timeout` for "regex".

        Returns:
            The best passage of each matching document, best first; for "regex", each matching line.

        Raises:
            InputError: The regular expression is invalid or too slow.
        """
        query, limit = validate_text(query, "The query", MAX_QUERY_CHARS), validate_count(limit, "limit")
        mode = validate_choice(mode, "mode", get_args(SearchMode))
        return search_documents(self._runner, query, mode, limit, validate_names(include, "include"), timeout)

    def share(
        self, document_ids: str | Iterable[str], agents: Iterable[str] | None, *, timeout: float | None = None
    ) -> None:
        """Change which agents can read documents.

        Args:
            document_ids: A document's id, or a list of them.
            agents: The agents that can read them; all if None.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Raises:
            NotFoundError: A document does not exist. Nothing was changed.
        """
        audience, uids = validate_audience(agents), validate_names(document_ids, "document_ids")

        def share_documents(transaction: WriteTransaction) -> EditResult[None]:
            for uid in uids:
                share_document(transaction, uid, audience)
            return EditResult(None, Effects.SYNC_WORKSPACES)

        self._runner.run_delete(share_documents, timeout)  # the previous scope may become empty

    def restore(self, document_ids: str | Iterable[str], *, timeout: float | None = None) -> None:
        """Undo what the `memory_forget` tool redacted in documents.

        Args:
            document_ids: A document's id, or a list of them.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Raises:
            NotFoundError: A document does not exist. Nothing was changed.
        """
        uids = validate_names(document_ids, "document_ids")
        self._runner.run_edit(lambda transaction: EditResult(None, restore_documents(transaction, uids)), timeout)

    def delete(self, document_ids: str | Iterable[str], *, timeout: float | None = None) -> Deletion:
        """Permanently delete documents, with the facts that have no other source. No file is changed.

        Args:
            document_ids: A document's id, or a list of them.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Returns:
            The counts of what was deleted, and of the related items that remain.

        Raises:
            NotFoundError: A document does not exist. Nothing was deleted.
        """
        uids = validate_names(document_ids, "document_ids")
        return self._runner.run_delete(partial(delete_documents, uids=uids), timeout)

    def _load_content(
        self, document_id: str, include: Iterable[str] | None, timeout: float | None, *, original: bool
    ) -> StoredContent:
        load_content = partial(load_document_content, uid=validate_name(document_id, "document_id"), original=original)
        return self._runner.run_read(load_content, timeout, validate_names(include, "include"))


def _add_inputs(
    runner: TransactionRunner,
    inputs: list[DocumentInput],
    wait: bool,
    key: str | None,
    on_progress: ProgressCallback,
    timeout: float | None,
) -> list[Document]:
    key = validate_optional_name(key, "key")
    request = [
        "documents",
        [(document.revision, document.source, document.agents, document.metadata) for document in inputs],
    ]

    def store_inputs(transaction: WriteTransaction) -> list[Document]:
        transaction.open_agent_scopes(document.agents for document in inputs)  # for a repeated call too
        uids = run_idempotent(transaction, key, request, lambda: register_documents(transaction, inputs))
        return load_documents(transaction, uids)

    if wait:
        runner.engine.embedders.get_active()  # raises for a mismatched model before anything is stored
    documents = runner.run_write(store_inputs, timeout) if inputs else []
    return process_documents(runner, documents, on_progress, timeout) if wait else documents
