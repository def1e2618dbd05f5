"""The `messages` command group."""

from typing import TYPE_CHECKING, Any

import click

from graphmem.cli.options import add_paging_options, json_option, pass_space, yes_option
from graphmem.cli.output import confirm_delete, format_count, print_deletion, print_line, print_records

if TYPE_CHECKING:
    from graphmem.api.memory.space import Space

_COLUMNS = ["id", "at", "role", "speaker", "text"]

_session_option = click.option("--session", help="The message's session; required if several sessions use the id.")


@click.group()
def messages() -> None:
    """Manage chat messages."""


@messages.command("list")
@click.argument("session", default="default")
@pass_space()
@add_paging_options
@json_option
def list_messages(space: Space, as_json: bool, **arguments: Any) -> None:
    """List a session's messages, oldest first."""
    empty_message = "No messages in that session. Run `graphmem sessions list` to list the sessions."
    print_records(space.messages.list(**arguments), _COLUMNS, as_json=as_json, empty_message=empty_message)


@messages.command()
@click.argument("message_id")
@click.argument("content")
@pass_space()
@_session_option
@yes_option
@json_option
def replace(space: Space, message_id: str, content: str, session: str | None, yes: bool, as_json: bool) -> None:
    """Replace a message's content."""
    confirm_delete("the message's current text, and the items derived only from it", skip=yes)
    print_records([space.messages.replace(message_id, content, session=session)], _COLUMNS, as_json=as_json)


@messages.command()
@click.argument("message_ids", nargs=-1, required=True)
@pass_space()
@_session_option
@yes_option
def delete(space: Space, message_ids: tuple[str, ...], session: str | None, yes: bool) -> None:
    """Permanently delete messages, and the items derived only from them."""
    confirm_delete(format_count(len(message_ids), "message"), skip=yes)
    print_deletion(space.messages.delete(message_ids, session=session))


@messages.command()
@click.argument("message_ids", nargs=-1, required=True)
@pass_space()
@_session_option
def restore(space: Space, message_ids: tuple[str, ...], session: str | None) -> None:
    """Undo what the memory_forget tool redacted in messages."""
    space.messages.restore(message_ids, session=session)
    print_line(f"Restored {format_count(len(message_ids), 'message')}.")


@messages.command("erase-speaker")
@click.argument("speaker")
@pass_space()
@click.option("--session", help="Only messages in this session.")
@yes_option
def erase_speaker(space: Space, speaker: str, session: str | None, yes: bool) -> None:
    """Permanently delete this agent's messages from SPEAKER, and the items derived only from them."""
    description = f"all messages from {speaker!r}"
    if session:
        description += f" in {session!r}"
    confirm_delete(description, skip=yes)
    print_deletion(space.messages.erase_speaker(speaker, session=session))
