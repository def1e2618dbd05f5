"""The timeout of one database call."""

import time
from dataclasses import dataclass, field

from graphmem.errors import TimedOutError


@dataclass
class Deadline:
    """A stopwatch with a limit, shared by the waiting thread and the thread that runs the call."""

    timeout: float
    planning_timeout: float = 0  # replaces a shorter `timeout` once the call runs a query that is not yet planned
    can_pause: bool = False  # false for a call that holds a lock, because other calls wait for all of its time
    abandoned: bool = False  # the caller has stopped waiting
    # The seconds counted so far, and the time of the last resume. They are one value, so that a read is atomic.
    _stopwatch: tuple[float, float | None] = field(default_factory=lambda: (0, time.monotonic()))

    @property
    def remaining_seconds(self) -> float:
        return self.timeout - self._get_elapsed_seconds()

    def pause(self) -> None:
        if self.can_pause:
            self._stopwatch = self._get_elapsed_seconds(), None

    def resume(self) -> None:
        if self.can_pause:
            self._stopwatch = self._get_elapsed_seconds(), time.monotonic()

    def extend_for_planning(self) -> None:
        self.timeout = max(self.timeout, self.planning_timeout)

    def raise_if_abandoned(self) -> None:
        if self.abandoned:
            raise TimedOutError

    def _get_elapsed_seconds(self) -> float:
        counted_seconds, resume_time = self._stopwatch
        return counted_seconds if resume_time is None else counted_seconds + time.monotonic() - resume_time
