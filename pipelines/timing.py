"""Measures the duration of a call, for the benchmarks."""

import time
from collections.abc import Awaitable, Callable


def measure_ms(function: Callable[..., object], /, *args: object, **kwargs: object) -> float:
    """Call `function(*args, **kwargs)` and return the elapsed time in milliseconds."""
    start_time = time.perf_counter()
    function(*args, **kwargs)
    return (time.perf_counter() - start_time) * 1000


async def measure_async_ms(awaitable: Awaitable[object]) -> float:
    """Await `awaitable` and return the elapsed time in milliseconds."""
    start_time = time.perf_counter()
    await awaitable
    return (time.perf_counter() - start_time) * 1000
