"""The options of a space and its agents that govern extraction."""

from graphmem.store.space_transactions import ReadTransaction


def is_maintenance_enabled(transaction: ReadTransaction, agent: str) -> bool:
    """Return the `upkeep` option of `agent`. The space has a separate option of that name."""
    return bool(transaction.get_agent_options(agent).get("upkeep", True))
