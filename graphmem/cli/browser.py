"""The `browser` command."""

import webbrowser

import click

from graphmem.cli.context import get_memory
from graphmem.cli.output import print_line


@click.command()
@click.option("--open/--no-open", "open_page", default=True, help="Open the page, or only print its URL.")
@click.option("--password", "print_password", is_flag=True, help="Only print the local server's password.")
@click.option("--style", "print_style", is_flag=True, help="Only print the graph stylesheet, for an external server.")
def browser(open_page: bool, print_password: bool, print_style: bool) -> None:
    """View the graph in Neo4j Browser."""
    from graphmem.server.browser import build_external_url, build_local_url, build_stylesheet
    from graphmem.server.managed import ManagedServer
    from graphmem.settings import load_settings

    if print_style:
        print_line(build_stylesheet().rstrip())
        return
    settings = load_settings({})
    if settings.uri and print_password:
        raise click.UsageError("--password applies only to the local server, but GRAPHMEM_URI selects an external one.")
    get_memory().status()  # starts the local server, or fails if the external server is unreachable
    if settings.uri:
        url = build_external_url(settings.uri, settings.user, settings.database)
        instructions = "Log in with that server's password. To style the graph, drop the output of --style on the page."
    else:
        server = ManagedServer(settings)
        if print_password:
            print_line(server.read_password())
            return
        url = build_local_url(server.ensure_running().ports)
        instructions = (
            f"Log in as neo4j. `graphmem browser --password` prints the password, from {server.password_file}."
        )
    print_line(f"{url}\n{instructions}")
    if open_page:
        webbrowser.open(url)
