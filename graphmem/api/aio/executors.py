"""Runs blocking methods on thread pools, as coroutine methods with the same signatures."""

import asyncio
import contextvars
import copy
import functools
import logging
import os
import time
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from concurrent.futures import Future
from typing import Any, Concatenate, Literal, Self

from graphmem.api.aio.fair_pool import FairPool
from graphmem.errors import TimedOutError
from graphmem.transactions.embedders import describe_error
from graphmem.validation import MIN_TIMEOUT_SECONDS, validate_timeout

logger = logging.getLogger("graphmem")

# Each workload has its own pool, so that writes cannot starve reads, and long jobs cannot starve writes.
# "history" is a read that sometimes writes. "control" calls have no queue timeout, and `drain` does not wait for them.
type Workload = Literal["read", "history", "write", "job", "control"]
THREAD_COUNTS: dict[Workload, int] = {"read": 32, "history": 32, "write": 32, "job": 16, "control": 32}
_WRITING_WORKLOADS: tuple[Workload, ...] = ("history", "write", "job")
_TIMEOUT_PRECISION_DIGITS = 2  # so that a call that was not queued keeps its exact timeout


class ExecutorPools:
    """`default_timeout` limits the time in a queue of a read or write that has no `timeout` argument."""

    def __init__(self, default_timeout: float | None = None) -> None:
        self.default_timeout = default_timeout
        self._space_name: str | None = None
        self._pools: dict[tuple[int, Workload], FairPool] = {}

    def bind_space(self, space_name: str) -> Self:
        """Return a handle on the same pools that uses the queues of `space_name`."""
        handle = copy.copy(self)
        handle._space_name = space_name
        return handle

    async def run[**P, R](self, workload: Workload, function: Callable[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
        """Call `function` on a pool thread. The time in the queue is subtracted from its `timeout` argument."""
        arguments: dict[str, Any] = dict(kwargs)
        timeout = None if workload == "control" else arguments.get("timeout")
        if timeout is not None:
            timeout = validate_timeout(timeout, "timeout")
        submit_time = time.monotonic()

        def call_with_remaining_timeout() -> R:
            if timeout is not None:
                queue_seconds = round(time.monotonic() - submit_time, _TIMEOUT_PRECISION_DIGITS)
                arguments["timeout"] = max(timeout - queue_seconds, MIN_TIMEOUT_SECONDS)
            return function(*args, **arguments)

        call = functools.partial(contextvars.copy_context().run, call_with_remaining_timeout)
        future = self._get_pool(workload).submit(self._space_name, call)
        queue_timeout = timeout or (None if workload in ("job", "control") else self.default_timeout)
        try:
            return await _await_result(future, queue_timeout)
        except asyncio.CancelledError:
            if not future.cancel() and workload in _WRITING_WORKLOADS:
                future.add_done_callback(_log_failure)
            raise

    async def iterate[R](self, workload: Workload, iterator: Iterator[R]) -> AsyncIterator[R]:
        sentinel: Any = object()
        while (value := await self.run(workload, next, iterator, sentinel)) is not sentinel:
            yield value

    def drain(self) -> None:
        """Reject new writes, and block until the running and queued ones have ended."""
        pools = list(map(self._get_pool, _WRITING_WORKLOADS))
        for pool in pools:
            pool.close()
        for pool in pools:
            pool.wait_until_idle()

    def _get_pool(self, workload: Workload) -> FairPool:
        key = os.getpid(), workload  # threads do not survive a fork
        return self._pools.get(key) or self._pools.setdefault(
            key, FairPool(THREAD_COUNTS[workload], f"graphmem-{workload}")
        )


async def _await_result[R](future: Future[R], queue_timeout: float | None) -> R:
    """Return the result of `future`, or cancel it if it is still queued after `queue_timeout` seconds."""
    result = asyncio.wrap_future(future)
    try:
        if queue_timeout is not None and not future.running():
            await asyncio.wait([result], timeout=queue_timeout)
            if future.cancel():
                raise TimedOutError(
                    f"The call was still queued behind other calls after {queue_timeout:g} s, and was not run. "
                    "Retry it, or raise the timeout."
                )
        return await result
    finally:
        result.cancel()  # so that asyncio does not report an exception that nothing awaits


def _log_failure(future: Future[Any]) -> None:
    if isinstance(error := future.exception(), Exception):
        logger.warning("A write failed after its caller was cancelled: %s", describe_error(error))


class AsyncWrapper[S]:
    def __init__(self, blocking: S, executors: ExecutorPools) -> None:
        self.blocking, self._executors = blocking, executors


def make_async[S, **P, R](
    workload: Workload, method: Callable[Concatenate[S, P], R]
) -> Callable[Concatenate[AsyncWrapper[S], P], Coroutine[Any, Any, R]]:
    # Only a write's default is always the `timeout` setting: recall has its own, and a job's applies to each batch.
    uses_default_timeout = workload == "write" and "timeout" in (method.__kwdefaults__ or {})

    @functools.wraps(method)
    async def run_in_pool(self: AsyncWrapper[S], /, *args: P.args, **kwargs: P.kwargs) -> R:
        if uses_default_timeout and kwargs.get("timeout") is None:
            kwargs["timeout"] = self._executors.default_timeout
        return await self._executors.run(workload, method, self.blocking, *args, **kwargs)

    return run_in_pool
