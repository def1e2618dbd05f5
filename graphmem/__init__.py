"""Long-term memory and knowledge for chat backends, on Neo4j."""

from typing import TYPE_CHECKING, Any

from graphmem.errors import GraphmemError

if TYPE_CHECKING:
    from graphmem.api.aio.memory import AsyncMemory, AsyncSpace
    from graphmem.api.memory.memory import Memory
    from graphmem.api.memory.space import Space

__all__ = ["AsyncMemory", "AsyncSpace", "GraphmemError", "Memory", "Space"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `import graphmem` and `graphmem --help` do not load the driver.
    if name in ("Memory", "Space"):
        from graphmem.api.memory import memory

        return getattr(memory, name)
    if name in ("AsyncMemory", "AsyncSpace"):
        from graphmem.api.aio import memory as async_memory

        return getattr(async_memory, name)
    raise AttributeError(f"module 'graphmem' has no attribute {name!r}")
