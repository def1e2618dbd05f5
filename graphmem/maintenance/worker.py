"""Runs the maintenance jobs that are due. Its state is in Neo4j, so workers can run concurrently and be killed."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial

from graphmem.editing.document_processing import process_documents
from graphmem.editing.retention import apply_retention
from graphmem.editing.sessions import finish_moving
from graphmem.errors import GraphmemError, SetupError
from graphmem.extraction.consolidation import consolidate_session
from graphmem.extraction.diaries import list_pending_diary_days, write_diary
from graphmem.extraction.summaries import summarize_document
from graphmem.graph.documents.reader import load_documents
from graphmem.graph.facts.projection import update_projection
from graphmem.maintenance import queries
from graphmem.maintenance.schedule import DueJob, get_last_due_day, load_pending_work, load_timed_jobs, select_due_jobs
from graphmem.store.ids import generate_uid
from graphmem.store.jobs import Job
from graphmem.store.queries import CallStart
from graphmem.store.space_transactions import WriteTransaction
from graphmem.transactions.backfill import embed_missing_items, list_unembedded_items
from graphmem.transactions.embedders import describe_error
from graphmem.transactions.engine import Engine
from graphmem.transactions.job_outcomes import record_job_outcome
from graphmem.transactions.runner import TransactionRunner
from graphmem.workspace.sync import sync_workspaces

logger = logging.getLogger("graphmem")

type Clock = Callable[[], datetime]
type _RenewLease = Callable[[], bool]  # returns False if the job must stop

_HEARTBEAT_LIFETIME = timedelta(minutes=5)


class Worker:
    """Processes queued documents, fills in vectors, consolidates sessions, writes diaries and applies retention.

    Create one with `Memory.worker`.
    """

    def __init__(self, engine: Engine, clock: Clock | None = None, interval: float = 10) -> None:
        self._engine, self._interval = engine, interval
        self._clock = clock or partial(datetime.now, UTC)
        self._uid = generate_uid()
        self._stop_event = threading.Event()
        self._is_polling = False  # only a polling worker sends heartbeats, and so counts in `status`
        self._thread = threading.Thread(target=self.run, name="graphmem-worker", daemon=True)

    def start(self) -> None:
        """Call `run` on a background thread."""
        self._thread.start()

    def stop(self, timeout: float = 30) -> None:
        """Stop after the current step.

        Args:
            timeout: The maximum seconds to wait for the background thread.
        """
        self._stop_event.set()
        if self._thread.is_alive():
            self._thread.join(timeout)

    def run(self) -> None:
        """Call `run_once` at each interval until `stop` is called. A database outage is logged and retried."""
        self._is_polling = True
        try:
            while not self._stop_event.is_set():
                try:
                    self._send_heartbeat(_HEARTBEAT_LIFETIME + timedelta(seconds=self._interval))
                    self.run_once()
                except GraphmemError as error:
                    logger.warning("The worker will try again: %s", error)
                self._stop_event.wait(self._interval)
        finally:
            with suppress(GraphmemError):
                self._send_heartbeat(timedelta())

    def run_once(self) -> int:
        """Run every job that is due. A job that fails is logged, and retried by a later call after a backoff.

        Returns:
            The number of jobs that succeeded.

        Raises:
            UnavailableError: Neo4j cannot be reached.
        """
        engine, success_count = self._engine, 0
        if engine.settings.embedding and engine.run_transaction(partial(list_unembedded_items, limit=1)):
            success_count += self._run_with_lease(Job("", "vectors", ""), self._embed_missing_items)
        list_timed_work = partial(load_timed_jobs, now=self._get_current_time())
        for due_job in engine.run_transaction(list_timed_work):  # first, so that expired messages are not extracted
            success_count += self._run_with_lease(due_job.job, partial(self._run_job, due_job))
        for is_diary_pass in (False, True):  # diaries run last, to include the events that consolidation has created
            rows = engine.run_transaction(partial(load_pending_work, with_llm=bool(engine.llm)))
            rows = [row for row in rows if (row.kind == "diaries") == is_diary_pass]
            for due_job in select_due_jobs(rows, self._get_current_time()):
                success_count += self._run_with_lease(due_job.job, partial(self._run_job, due_job))
        return success_count

    def _run_job(self, due_job: DueJob, renew_lease: _RenewLease) -> None:
        # The job was found in the space with this key. If that has been erased since, no write recreates it.
        call_start = [CallStart(due_job.job.space_key, write_count=0)]
        runner = TransactionRunner(self._engine, due_job.space_name, due_job.agent, call_start=call_start)
        target = due_job.job.target
        match due_job.job.kind:
            case "retention":
                apply_retention(runner, self._get_current_time())
                sync_workspaces(runner)
            case "audiences":
                finish_moving(runner, target, None)
            case "facts":
                runner.run_write(_project_due_facts, None)
                sync_workspaces(runner)
            case "documents":
                documents = runner.run_read(lambda transaction: load_documents(transaction, [target]), None)
                process_documents(runner, documents, lambda *_: renew_lease(), None)
            case "summaries":
                summarize_document(runner, target)
            case "sessions":
                consolidate_session(runner, target, renew_lease)
                sync_workspaces(runner)
            case "diaries":
                last_day = get_last_due_day(self._get_current_time().astimezone(due_job.timezone))
                for day in runner.run_read(lambda transaction: list_pending_diary_days(transaction, last_day), None):
                    if renew_lease():
                        write_diary(runner, day)
                sync_workspaces(runner)

    def _embed_missing_items(self, renew_lease: _RenewLease) -> None:
        if not embed_missing_items(self._engine, lambda _: renew_lease()):
            raise SetupError("The embedding model is failing, so some items are found by keyword only.")

    def _run_with_lease(self, job: Job, run_job: Callable[[_RenewLease], None]) -> bool:
        """Return whether this worker acquired the job's lease and the job succeeded."""

        def renew_lease() -> bool:
            if self._stop_event.is_set():
                return False
            if self._is_polling:
                self._send_heartbeat(_HEARTBEAT_LIFETIME)
            return self._engine.run_transaction(
                lambda transaction: job.acquire_lease(transaction, self._uid, self._get_current_time()), write=True
            )

        if not renew_lease():
            return False
        try:
            with record_job_outcome(self._engine, job, self._get_current_time):
                run_job(renew_lease)
        except Exception as error:  # one job's failure must not stop the others
            logger.warning("Maintenance of %s failed, and will be retried: %s", job.kind, describe_error(error))
            return False
        return True

    def _send_heartbeat(self, lifetime: timedelta) -> None:
        now = self._get_current_time()
        self._engine.run_transaction(
            lambda transaction: transaction.execute(
                queries.RECORD_HEARTBEAT, uid=self._uid, now=now, until=now + lifetime
            ),
            write=True,
        )

    def _get_current_time(self) -> datetime:
        return self._clock().astimezone(UTC)


def _project_due_facts(transaction: WriteTransaction) -> None:
    """Update the CURRENT edges of the facts whose future-dated version has started or ended."""
    rows = transaction.fetch_all(queries.LIST_DUE_FACTS, now=transaction.now)
    update_projection(transaction, [(row.subject_uid, row.predicate_key) for row in rows], transaction.now)
