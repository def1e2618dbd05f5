"""Tracks the writes in progress, so that `close` can wait for them."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class RunningWrites:
    def __init__(self) -> None:
        self._owners: dict[threading.Event, tuple[int, int]] = {}  # each write's process id and thread id

    @contextmanager
    def track(self) -> Iterator[None]:
        end_event = threading.Event()
        self._owners[end_event] = os.getpid(), threading.get_ident()
        try:
            yield
        finally:
            del self._owners[end_event]
            end_event.set()

    def wait(self) -> None:
        """Block until the writes that other threads are running now have ended."""
        for end_event, (pid, thread_id) in self._owners.copy().items():
            if pid == os.getpid() and thread_id != threading.get_ident():  # threads do not survive a fork
                end_event.wait()
