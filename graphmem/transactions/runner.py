"""Runs transactions as one agent of one space."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Self

from graphmem.errors import GraphmemError
from graphmem.store.audience import People
from graphmem.store.cypher import InconsistentReadError, Properties, Transaction
from graphmem.store.queries import GET_CALL_START, CallStart
from graphmem.store.space_transactions import ReadTransaction, WriteTransaction
from graphmem.store.spaces import lock_existing_space
from graphmem.transactions import queries
from graphmem.transactions.backfill import embed_after_commit
from graphmem.transactions.effects import EditResult, Effects
from graphmem.transactions.embedders import ActiveEmbedder
from graphmem.transactions.engine import Engine
from graphmem.transactions.preparation import IndexInput, PreparedBatch


class StaleEmbedderError(Exception):
    """The store changed its embedding model after this call computed its vectors, so the call must restart."""


def check_generation(embedder: ActiveEmbedder, transaction: ReadTransaction) -> None:
    if embedder.is_stale(transaction.generation):
        raise StaleEmbedderError


@dataclass(frozen=True)
class TransactionRunner:
    """A transaction function may run more than once, so it must have no side effect outside its transaction.

    A write returns a plain value. An edit returns an `EditResult`, whose effects are performed after the commit.
    The indexed form of each runs model inference before the transaction begins. A `timeout` of None means the setting.
    """

    engine: Engine
    space_name: str
    agent: str
    # Performs SYNC_WORKSPACES, given the space's options. The default suits callers that sync explicitly.
    sync_workspaces: Callable[[Properties], None] = field(default=lambda _: None, compare=False)
    # Returns the people who will hear what is read. Without it, reads are the operator's.
    resolve_listeners: Callable[[ReadTransaction], People] | None = field(default=None, compare=False)
    # Set by `begin_call`. It is empty until a transaction of the call has found or created the space.
    call_start: list[CallStart] | None = field(default=None, compare=False)

    def begin_call(self, timeout: float | None = None) -> Self:
        """Return a runner for an operation of several steps, none of which may write after the space is erased."""
        if self.call_start is not None:
            return self
        call_start = self.engine.run_transaction(
            lambda transaction: transaction.fetch_all(GET_CALL_START, name=self.space_name), timeout
        )
        return replace(self, call_start=call_start)

    def run_read[T](
        self,
        transaction_function: Callable[[ReadTransaction], T],
        timeout: float | None,
        include: Sequence[str] = (),
        *,
        allow_planning: bool = False,
    ) -> T:
        """Read without a lock. Only after an `InconsistentReadError`, read again while holding the spaces' locks."""

        def read(transaction: Transaction) -> T:
            read_transaction = ReadTransaction(transaction, self.space_name, self.agent, include)
            self._record_call_start(read_transaction)
            if self.resolve_listeners:
                read_transaction = read_transaction.restrict_to(self.resolve_listeners(read_transaction))
            return transaction_function(read_transaction)

        def read_with_locks(transaction: Transaction) -> T:
            for space_name in sorted({self.space_name, *include}):
                lock_existing_space(transaction, space_name)
            return read(transaction)

        try:
            return self.engine.run_transaction(read, timeout, allow_planning=allow_planning)
        except InconsistentReadError:
            return self.engine.run_transaction(read_with_locks, timeout, write=True, allow_planning=allow_planning)

    def run_write[T](self, transaction_function: Callable[[WriteTransaction], T], timeout: float | None) -> T:
        return self.run_edit(lambda transaction: EditResult(transaction_function(transaction)), timeout)

    def run_edit[T](
        self, transaction_function: Callable[[WriteTransaction], EditResult[T]], timeout: float | None
    ) -> T:
        value, unembedded_uids = self._commit(transaction_function, timeout)
        if unembedded_uids:
            with suppress(GraphmemError):  # the edit has committed, and the worker embeds what remains
                embed_after_commit(self.engine, self.engine.embedders.get_active(), unembedded_uids)
        return value

    def run_delete[T](
        self, transaction_function: Callable[[WriteTransaction], EditResult[T]], timeout: float | None
    ) -> T:
        """Run an edit, and delete the scopes that it leaves empty, which would still name their agents."""

        def edit_and_delete_unused_scopes(transaction: WriteTransaction) -> EditResult[T]:
            result = transaction_function(transaction)
            transaction.execute(queries.DELETE_UNUSED_SCOPES)
            return result

        return self.run_edit(edit_and_delete_unused_scopes, timeout)

    def run_indexed_write[T](
        self,
        transaction_function: Callable[[WriteTransaction, PreparedBatch], T],
        index_inputs: Sequence[IndexInput],
        entity_names: Iterable[str],
        timeout: float | None,
    ) -> T:
        return self.run_indexed_edit(
            lambda transaction, prepared: EditResult(transaction_function(transaction, prepared)),
            index_inputs,
            entity_names,
            timeout,
        )

    def run_indexed_edit[T](
        self,
        transaction_function: Callable[[WriteTransaction, PreparedBatch], EditResult[T]],
        index_inputs: Sequence[IndexInput],
        entity_names: Iterable[str],
        timeout: float | None,
    ) -> T:
        entity_names = list(entity_names)
        runner = self.begin_call(timeout)

        def prepare_and_commit(embedder: ActiveEmbedder) -> T:
            prepared = PreparedBatch(self.engine.settings, embedder.model, index_inputs, entity_names)

            def edit_with_current_embedder(transaction: WriteTransaction) -> EditResult[T]:
                check_generation(embedder, transaction)
                return transaction_function(transaction, prepared)

            value, unembedded_uids = runner._commit(edit_with_current_embedder, timeout)
            if unembedded_uids and not prepared.has_embedding_failures:
                embed_after_commit(self.engine, embedder, unembedded_uids)
            return value

        with self.engine.running_writes.track():
            return self.run_with_embedder(prepare_and_commit)

    def run_with_embedder[T](self, function: Callable[[ActiveEmbedder], T]) -> T:
        """Call `function`, and call it again with the new embedder whenever it raises `StaleEmbedderError`."""
        while True:
            try:
                return function(self.engine.embedders.get_active())
            except StaleEmbedderError:
                self.engine.embedders.invalidate_cache()

    def _commit[T](
        self, transaction_function: Callable[[WriteTransaction], EditResult[T]], timeout: float | None
    ) -> tuple[T, list[str]]:
        """Commit, perform the effects, and return the value with the uids of the items that have no vector."""

        def edit_with_lock(transaction: Transaction) -> tuple[EditResult[T], WriteTransaction]:
            call_start = self.call_start[0] if self.call_start else None
            write_transaction = WriteTransaction(transaction, self.space_name, self.agent, call_start)
            return transaction_function(write_transaction), write_transaction

        result, committed = self.engine.run_transaction(edit_with_lock, timeout, write=True)
        self._record_call_start(committed)
        if Effects.SYNC_WORKSPACES in result.effects:
            self.sync_workspaces(committed.options)
        return result.value, committed.unembedded_uids

    def _record_call_start(self, transaction: ReadTransaction) -> None:
        if self.call_start == [] and transaction.space_exists:
            self.call_start.append(CallStart(transaction.space_key, transaction.write_count))
