"""The `mcp` command."""

from importlib.util import find_spec

import click

from graphmem.cli.options import agent_option, space_option
from graphmem.errors import SetupError


@click.command()
@space_option
@agent_option
@click.option("--read-only", is_flag=True, help="Expose only the read-only tools.")
@click.option(
    "--language", type=click.Choice(["en", "zh"]), default="en", help="The language of the model's instructions."
)
def mcp(space: str, agent: str | None, read_only: bool, language: str) -> None:
    """Serve the agent tools to an MCP client, on standard input and output."""
    if not find_spec("mcp"):
        raise SetupError(
            "`graphmem mcp` requires the mcp extra. Run `pip install '.[mcp]'` in graphmem's source directory."
        )
    import asyncio

    from graphmem.mcp import serve_stdio

    asyncio.run(serve_stdio(space, agent, language, read_only=read_only))
