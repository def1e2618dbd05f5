"""Options that several commands share."""

import functools
from collections.abc import Callable
from typing import Any

import click

from graphmem.cli.context import get_memory, require_space

type CommandFunction = Callable[..., None]

space_option = click.option("--space", "-s", required=True, envvar="GRAPHMEM_SPACE", help="The space's name.")
agent_option = click.option("--agent", "-a", envvar="GRAPHMEM_AGENT", help="The agent's name.  [default: default]")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Skip the confirmation prompt.")
include_option = click.option(
    "--include", multiple=True, metavar="SPACE", help="Also read this space's shared facts and documents."
)
audience_option = click.option(
    "--for",
    "agents",
    multiple=True,
    metavar="AGENT",
    callback=lambda _context, _option, agents: agents or None,  # to the API, None means all agents
    help="An agent that can read it; repeatable.  [default: all]",
)

_offset_option = click.option("--offset", type=click.IntRange(0), default=0, help="The number of results to skip.")
_limit_option = click.option("--limit", type=click.IntRange(0), help="The maximum number of results.")


def add_paging_options(command: CommandFunction) -> CommandFunction:
    """Add --limit and --offset to `command`."""
    return _limit_option(_offset_option(command))


def pass_space(*, create: bool = False) -> Callable[[CommandFunction], CommandFunction]:
    """Return a decorator that adds --space and --agent to a command, and passes the `Space` as its first argument.

    The space must exist unless `create` is true.
    """

    def decorate_command(command: CommandFunction) -> CommandFunction:
        @space_option
        @agent_option
        @functools.wraps(command)
        def invoke_with_space(space: str, agent: str | None, **arguments: Any) -> None:
            selected_space = get_memory().space(space, agent) if create else require_space(space, agent)
            command(selected_space, **arguments)

        return invoke_with_space

    return decorate_command
