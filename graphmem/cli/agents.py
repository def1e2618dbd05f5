"""The `agents` command group."""

from typing import TYPE_CHECKING, Literal

import click

from graphmem.cli.options import pass_space
from graphmem.cli.output import print_line

if TYPE_CHECKING:
    from graphmem.api.memory.space import Space


@click.group()
def agents() -> None:
    """Manage the agents in a space."""


@agents.command("list")
@pass_space()
def list_agents(space: Space) -> None:
    """List the agents that have their own data."""
    space_info = space.info()
    print_line("\n".join(space_info.agents if space_info else ()))


@agents.command()
@pass_space(create=True)
@click.option("--tools", help='A comma-separated list of the tools that the agent can use, or "all".')
@click.option("--upkeep/--no-upkeep", default=None, help="Whether the worker runs maintenance for the agent.")
def configure(space: Space, tools: str | None, upkeep: bool | None) -> None:
    """Store an agent's settings."""
    space.configure_agent(tools=_parse_tool_names(tools), upkeep=upkeep)
    print_line(f"Configured {space.agent!r}.")


def _parse_tool_names(option_value: str | None) -> list[str] | Literal["all"] | None:
    if option_value is None:
        return None
    if option_value == "all":
        return "all"
    return [name.strip() for name in option_value.split(",") if name.strip()]
