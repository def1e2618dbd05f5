"""The `Memory` of the running command, and lookups of its spaces."""

from typing import TYPE_CHECKING

import click

from graphmem.errors import NotFoundError

if TYPE_CHECKING:
    from graphmem.api.memory.memory import Memory
    from graphmem.api.memory.space import Space


def get_memory() -> Memory:
    """Return the running command's `Memory`, which is opened on the first call and closed when the command ends."""
    from graphmem.api.memory.memory import Memory

    context = click.get_current_context()
    if "memory" not in context.meta:
        context.meta["memory"] = context.with_resource(Memory())
    memory: Memory = context.meta["memory"]
    return memory


def require_space(space_name: str, agent_name: str | None = None) -> Space:
    """Return the space `space_name`, or raise `NotFoundError` with a suggestion if it does not exist."""
    from graphmem.text.similarity import format_suggestion

    memory = get_memory()
    space = memory.space(space_name, agent_name)
    if space.info() is None:
        suggestion = format_suggestion(space_name, [space_info.name for space_info in memory.spaces()])
        hint = suggestion or " Run `graphmem spaces list` to list the spaces."
        raise NotFoundError(f"There is no space {space_name!r}.{hint}")
    return space


def build_empty_message(space: Space, summary: str) -> str:
    """Return the message for an empty result, starting with `summary`, such as "No events".

    The message lists the other agents that have data in `space`, because a wrong --agent is a common cause.
    """
    space_info = space.info()
    agent_names = space_info.agents if space_info else ()
    other_agents = [name for name in agent_names if name != space.agent]
    message = f"{summary} for the agent {space.agent!r}."
    if other_agents:
        message += f" These agents have data in this space: {', '.join(other_agents)}. Select one with --agent."
    return message
