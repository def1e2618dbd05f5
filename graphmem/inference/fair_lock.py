"""Shares a model that is not thread-safe, so that a short call does not wait for the whole of a long one."""

import threading
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class FairLock:
    """A first-in, first-out lock. A thread that releases a `threading.Lock` in a loop usually acquires it again."""

    def __init__(self) -> None:
        self._condition = threading.Condition()
        self._tickets: deque[object] = deque()  # the owner's, then those of the waiters

    @contextmanager
    def hold(self) -> Iterator[None]:
        ticket = object()
        try:
            with self._condition:
                self._tickets.append(ticket)
                self._condition.wait_for(lambda: self._tickets[0] is ticket)
            yield
        finally:
            with self._condition:
                self._tickets.remove(ticket)
                self._condition.notify_all()


def batch_by_length(texts: Iterable[str], max_chars: int) -> Iterator[list[str]]:
    """Yield consecutive batches of at most `max_chars` characters. A longer text is a batch of one."""
    batch: list[str] = []
    char_count = 0
    for text in texts:
        if batch and char_count + len(text) > max_chars:
            yield batch
            batch, char_count = [], 0
        batch.append(text)
        char_count += len(text) + 1  # an empty text also has a cost
    if batch:
        yield batch
