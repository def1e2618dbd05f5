"""The `graph` command."""

from typing import TYPE_CHECKING, Any

import click

from graphmem.cli.options import json_option, pass_space
from graphmem.cli.output import format_preview, print_json, print_line, print_table

if TYPE_CHECKING:
    from graphmem.api.memory.space import Space


@click.command()
@click.argument("around")
@pass_space()
@click.option("--depth", default=1, show_default=True, help="The maximum number of hops.")
@click.option("--limit", default=100, show_default=True, help="The maximum number of nodes.")
@json_option
def graph(space: Space, as_json: bool, **arguments: Any) -> None:
    """Show the subgraph AROUND an id or an entity name."""
    subgraph = space.graph(**arguments)
    if as_json:
        print_json(subgraph)
        return
    captions_by_id = {node.id: f"{node.label}: {format_preview(node.caption)}" for node in subgraph.nodes}
    rows = ([captions_by_id[edge.source], edge.type, captions_by_id[edge.target]] for edge in subgraph.edges)
    print_table(["from", "edge", "to"], rows, "The subgraph has no edges.")
    if subgraph.truncated:
        print_line("The subgraph is truncated. Increase --limit to show more nodes.", err=True)
