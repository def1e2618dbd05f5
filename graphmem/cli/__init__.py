"""The `graphmem` command. Each subcommand parses its arguments, calls the API and prints the result.

Modules that are slow to import, including `graphmem.settings` and the API, are imported inside the commands that use
them, so that `graphmem --help` and shell completion are fast.
"""

import logging
from typing import Any

import click

from graphmem.cli import (
    agents,
    backup,
    browser,
    delete_matching,
    demo,
    documents,
    entities,
    events,
    facts,
    graph,
    ingest,
    maintenance,
    mcp,
    messages,
    recall,
    server,
    sessions,
    spaces,
    workspace,
)
from graphmem.cli.output import escape_for_terminal
from graphmem.errors import GraphmemError


class _MainGroup(click.Group):
    """Reports a `GraphmemError` as a one-line error message with exit status 1."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except GraphmemError as error:
            message = " ".join(str(error).splitlines())
            raise click.ClickException(escape_for_terminal(message)) from error


@click.group(cls=_MainGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="graphmem")
def main() -> None:
    """Long-term memory and knowledge for chat backends, on Neo4j."""
    logging.basicConfig(format="graphmem: %(message)s")
    # The driver logs each retry. Only the final error is reported, on one line.
    logging.getLogger("neo4j").setLevel(logging.CRITICAL)
    from graphmem.inference import spacy_pipelines

    spacy_pipelines.disable_torch_import()


for command in (
    agents.agents,
    backup.export,
    backup.restore,
    browser.browser,
    delete_matching.delete_matching,
    demo.demo,
    documents.documents,
    entities.entities,
    events.events,
    facts.facts,
    graph.graph,
    ingest.ingest,
    maintenance.consolidate,
    maintenance.diary,
    maintenance.reindex,
    maintenance.vacuum,
    maintenance.worker,
    mcp.mcp,
    messages.messages,
    recall.recall,
    server.doctor,
    server.down,
    server.status,
    server.up,
    sessions.sessions,
    spaces.spaces,
    workspace.workspace,
):
    main.add_command(command)
