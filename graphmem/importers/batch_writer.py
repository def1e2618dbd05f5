"""Stores imported items in atomic batches. An item that is already stored is only counted."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from graphmem.editing.conversation import AddOptions, store_messages
from graphmem.editing.document_processing import process_documents
from graphmem.graph.documents.inputs import DocumentInput
from graphmem.graph.documents.reader import load_documents
from graphmem.graph.documents.writer import filter_unprocessed_inputs, register_documents
from graphmem.graph.events.writer import collect_entity_names, record_events
from graphmem.graph.messages.inputs import MessageInput
from graphmem.graph.messages.sessions import find_sessions
from graphmem.graph.messages.writer import (
    build_id_conflict_error,
    collect_speaker_names,
    load_stored_digests,
)
from graphmem.importers import queries
from graphmem.importers.chat import LocatedMessage
from graphmem.importers.events import KeyedEvent
from graphmem.importers.openclaw import Compaction
from graphmem.importers.stats import MAX_PREVIEW_CHARS, ImportStats
from graphmem.records import Document
from graphmem.store.idempotency import find_used_keys, save_idempotency_records
from graphmem.store.space_transactions import ReadTransaction, WriteTransaction
from graphmem.transactions.preparation import PreparedBatch
from graphmem.transactions.runner import TransactionRunner
from graphmem.validation import validate_text

_MAX_BATCH_ITEMS = 250
_MAX_BATCH_CHARS = 300_000
_DOCUMENT_SIZE_DIVISOR = 10  # a batch of documents can be larger, because they are indexed in separate transactions


@dataclass(frozen=True)
class BatchWriter:
    runner: TransactionRunner
    stats: ImportStats
    dry_run: bool
    timeout: float | None

    def write_messages(self, messages: Iterable[LocatedMessage]) -> None:
        for batch in _split_into_batches(messages, lambda located: located.message.char_count):
            new_messages, duplicate_count = self._deduplicate_messages(batch)
            if new_messages and not self.dry_run:
                self.runner.run_indexed_edit(
                    partial(store_messages, inputs=new_messages, options=AddOptions(is_import=True)),
                    [message.index_input for message in new_messages],
                    collect_speaker_names(new_messages),
                    self.timeout,
                )
            preview_texts = [
                f"{message.name or message.role}: {message.text[:MAX_PREVIEW_CHARS]}" for message in new_messages
            ]
            self.stats.count_batch(preview_texts, duplicate_count)

    def write_summary(self, compaction: Compaction) -> None:
        if not self.dry_run:
            self.runner.run_write(partial(_store_summary, compaction=compaction), self.timeout)

    def write_events(self, events: Iterable[KeyedEvent]) -> None:
        for batch in _split_into_batches(events, lambda keyed: len(keyed.event.text) + len(keyed.event.metadata or "")):
            new_events = self.runner.run_read(partial(_filter_new_events, events=batch), self.timeout)
            inputs = [keyed.event for keyed in new_events]
            if new_events and not self.dry_run:
                self.runner.run_indexed_write(
                    partial(_store_new_events, events=new_events),
                    [event.index_input for event in inputs],
                    collect_entity_names(inputs),
                    self.timeout,
                )
            self.stats.count_batch([event.text for event in inputs], len(batch) - len(new_events))

    def write_documents(self, inputs: Iterable[DocumentInput]) -> None:
        for batch in _split_into_batches(inputs, lambda document: document.size // _DOCUMENT_SIZE_DIVISOR):
            new_inputs = self.runner.run_read(partial(filter_unprocessed_inputs, inputs=batch), self.timeout)
            if new_inputs and not self.dry_run:
                self.runner.engine.embedders.get_active()  # raises for a mismatched model before anything is stored
                documents = self.runner.run_write(partial(_register_documents, inputs=new_inputs), self.timeout)
                process_documents(self.runner, documents, lambda *_: None, self.timeout)
            self.stats.count_batch([document.title for document in new_inputs], len(batch) - len(new_inputs))

    def _deduplicate_messages(self, batch: Sequence[LocatedMessage]) -> tuple[list[MessageInput], int]:
        """Return the new messages and the number of duplicates, and reject each message whose id is in conflict.

        Checking before the write avoids model inference for the duplicates.
        """
        inputs = [located.message for located in batch]
        stored_digests = self.runner.run_read(partial(load_stored_digests, inputs=inputs), self.timeout)
        batch_digests: dict[tuple[str, str | None], str] = {}  # by session name and message id
        new_messages, duplicate_count = [], 0
        for (location, message), stored_digest in zip(batch, stored_digests, strict=True):
            existing_digest = stored_digest or batch_digests.get((message.session, message.id))
            if existing_digest is None:
                batch_digests[message.session, message.id] = message.digest
                new_messages.append(message)
            elif existing_digest == message.digest:
                duplicate_count += 1
            else:
                self.stats.reject_record(location, build_id_conflict_error(message))
        return new_messages, duplicate_count


def _register_documents(transaction: WriteTransaction, inputs: Sequence[DocumentInput]) -> list[Document]:
    return load_documents(transaction, register_documents(transaction, inputs))


def _store_summary(transaction: WriteTransaction, compaction: Compaction) -> None:
    if session := find_sessions(transaction, [compaction.session_name]).get(compaction.session_name):
        transaction.execute(
            queries.IMPORT_SESSION_SUMMARY,
            session_uid=session.uid,
            last_message_id=compaction.last_message_id,
            summary=validate_text(compaction.summary, "A compaction's summary"),
        )


def _filter_new_events(transaction: ReadTransaction, events: Sequence[KeyedEvent]) -> list[KeyedEvent]:
    used_keys = find_used_keys(transaction, [keyed.idempotency_key for keyed in events])
    return [keyed for keyed in events if keyed.idempotency_key not in used_keys]


def _store_new_events(transaction: WriteTransaction, prepared: PreparedBatch, events: Sequence[KeyedEvent]) -> None:
    """Store each event with an idempotency record, which outlives it, so that a later import does not undo a delete."""
    new_events = _filter_new_events(transaction, events)  # checked again, now that the space is locked
    uids = record_events(transaction, prepared, [keyed.event for keyed in new_events])
    save_idempotency_records(
        transaction, {keyed.idempotency_key: ("import", [uid]) for keyed, uid in zip(new_events, uids, strict=True)}
    )


def _split_into_batches[T](items: Iterable[T], count_chars: Callable[[T], int]) -> Iterator[list[T]]:
    batch: list[T] = []
    batch_chars = 0
    for item in items:
        batch.append(item)
        batch_chars += count_chars(item)
        if len(batch) >= _MAX_BATCH_ITEMS or batch_chars >= _MAX_BATCH_CHARS:
            yield batch
            batch, batch_chars = [], 0
    if batch:
        yield batch
