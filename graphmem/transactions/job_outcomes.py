"""Records whether a maintenance job succeeded, for `status` and for the worker's backoff."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

from graphmem.errors import GraphmemError
from graphmem.store.jobs import Job
from graphmem.transactions.embedders import describe_error
from graphmem.transactions.engine import Engine


@contextmanager
def record_job_outcome(
    engine: Engine, job: Job, clock: Callable[[], datetime] = lambda: datetime.now(UTC)
) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        reason = describe_error(error)
        with suppress(GraphmemError):  # the server may be the cause of the failure
            engine.run_transaction(lambda transaction: job.record_failure(transaction, reason, clock()), write=True)
        raise
    engine.run_transaction(job.record_success, write=True)
