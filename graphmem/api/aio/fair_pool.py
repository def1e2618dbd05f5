"""A thread pool with one queue for each space, so that the calls of one space cannot occupy every thread."""

import threading
from collections import Counter, deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

from graphmem.store.connection import build_closed_error


class _Call(NamedTuple):
    function: Callable[[], Any]
    future: Future[Any]


class FairPool:
    """Half of the threads are reserved for spaces that have no running call. Each space's calls start in order."""

    def __init__(self, thread_count: int, name: str) -> None:
        self._thread_count = thread_count
        self._executor = ThreadPoolExecutor(thread_count, name)
        self._condition = threading.Condition()
        self._queues: dict[str | None, deque[_Call]] = {}  # the space that was served longest ago is first
        self._running_counts: Counter[str | None] = Counter()
        self._closed = False

    def submit[R](self, space_name: str | None, function: Callable[[], R]) -> Future[R]:
        """Start or queue `function`. The future can be cancelled only while the call is queued."""
        future: Future[R] = Future()
        with self._condition:
            if self._closed:
                raise build_closed_error()
            self._queues.setdefault(space_name, deque()).append(_Call(function, future))
            self._start_calls()
        return future

    def close(self) -> None:
        """Reject new calls. The queued ones still run."""
        with self._condition:
            self._closed = True

    def wait_until_idle(self) -> None:
        with self._condition:
            self._condition.wait_for(lambda: not self._running_counts)

    def _start_calls(self) -> None:
        while eligible_names := self._list_eligible_spaces():
            space_name = min(eligible_names, key=self._running_counts.__getitem__)
            queue = self._queues.pop(space_name)
            call = queue.popleft()
            if queue:
                self._queues[space_name] = queue
            if call.future.set_running_or_notify_cancel():
                try:
                    self._executor.submit(self._run_call, space_name, call)
                except RuntimeError as error:  # the interpreter is exiting
                    call.future.set_exception(error)
                else:
                    self._running_counts[space_name] += 1

    def _list_eligible_spaces(self) -> list[str | None]:
        free_count = self._thread_count - self._running_counts.total()
        if free_count > self._thread_count // 2:
            return list(self._queues)
        return [name for name in self._queues if name not in self._running_counts] if free_count else []

    def _run_call(self, space_name: str | None, call: _Call) -> None:
        try:
            call.future.set_result(call.function())
        except BaseException as error:
            call.future.set_exception(error)
        finally:
            with self._condition:
                self._running_counts -= Counter([space_name])  # also removes a count of zero
                self._start_calls()
                self._condition.notify_all()
