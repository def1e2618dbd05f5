"""The `sessions` command group."""

from typing import TYPE_CHECKING, Any

import click

from graphmem.cli.context import build_empty_message
from graphmem.cli.options import add_paging_options, json_option, pass_space, yes_option
from graphmem.cli.output import confirm_delete, escape_json_for_terminal, print_deletion, print_line, print_records

if TYPE_CHECKING:
    from graphmem.api.memory.space import Space

_COLUMNS = ["name", "agents", "private", "messages", "started_at", "ended_at"]


@click.group()
def sessions() -> None:
    """Manage chat sessions."""


@sessions.command("list")
@pass_space()
@add_paging_options
@json_option
def list_sessions(space: Space, as_json: bool, **paging_options: Any) -> None:
    """List sessions, oldest first."""
    records = space.sessions.list(**paging_options)
    print_records(records, _COLUMNS, as_json=as_json, empty_message=build_empty_message(space, "No sessions"))


@sessions.command("add-agents")
@click.argument("session")
@click.argument("agents", nargs=-1, required=True)
@pass_space()
def add_agents(space: Space, session: str, agents: tuple[str, ...]) -> None:
    """Add AGENTS to a session, including its earlier messages."""
    space.sessions.add_agents(session, agents)
    print_line(f"Added {', '.join(agents)} to {session!r}.")


@sessions.command("remove-agents")
@click.argument("session")
@click.argument("agents", nargs=-1, required=True)
@pass_space()
@yes_option
def remove_agents(space: Space, session: str, agents: tuple[str, ...], yes: bool) -> None:
    """Remove AGENTS from a session, and delete the events that they derived from it."""
    confirm_delete(f"the events that {', '.join(agents)} derived from {session!r}", skip=yes)
    space.sessions.remove_agents(session, agents)
    print_line(f"Removed {', '.join(agents)} from {session!r}.")


@sessions.command()
@click.argument("session")
@click.argument("message_id")
@pass_space()
@yes_option
def rewind(space: Space, session: str, message_id: str, yes: bool) -> None:
    """Permanently delete every message of SESSION after MESSAGE_ID."""
    confirm_delete(f"the messages of {session!r} after {message_id!r}", skip=yes)
    print_deletion(space.sessions.rewind(session, to=message_id))


@sessions.command()
@click.argument("session")
@pass_space()
@yes_option
def delete(space: Space, session: str, yes: bool) -> None:
    """Permanently delete a session, and the items derived only from it."""
    confirm_delete(f"the session {session!r}", skip=yes)
    print_deletion(space.sessions.delete(session))


@sessions.command()
@click.argument("session")
@pass_space()
def export(space: Space, session: str) -> None:
    """Print a session, with its summary, as JSON Lines."""
    for line in space.sessions.export(session):
        click.echo(escape_json_for_terminal(line), nl=False)
