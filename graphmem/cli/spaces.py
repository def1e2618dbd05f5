"""The `spaces` command group."""

from typing import TYPE_CHECKING, Any

import click

from graphmem.cli.context import get_memory, require_space
from graphmem.cli.options import json_option, pass_space, yes_option
from graphmem.cli.output import VACUUM_NOTICE, confirm_delete, print_deletion, print_json, print_line, print_table

if TYPE_CHECKING:
    from graphmem.api.memory.space import Space

_COUNT_COLUMNS_BY_KIND = {"message": "messages", "event": "events", "fact": "facts", "chunk": "chunks"}
_COLUMNS = ["name", "owner", "timezone", "agents", *_COUNT_COLUMNS_BY_KIND.values()]


@click.group()
def spaces() -> None:
    """Manage spaces. Each end user typically has one."""


@spaces.command("list")
@json_option
def list_spaces(as_json: bool) -> None:
    """List spaces, with their item counts."""
    space_infos = get_memory().spaces()
    if as_json:
        print_json(space_infos)
        return
    rows = []
    for space_info in space_infos:
        item_counts = [space_info.counts.get(kind, 0) for kind in _COUNT_COLUMNS_BY_KIND]
        rows.append([space_info.name, space_info.owner, space_info.timezone, space_info.agents, *item_counts])
    print_table(_COLUMNS, rows, "No spaces yet. Try `graphmem demo`.")


@spaces.command()
@pass_space(create=True)
@click.option("--timezone", help="An IANA time zone name, such as Asia/Taipei.")
@click.option("--owner", help="The default speaker, for messages that specify none.")
@click.option("--recipe", help="The space's recipe: a name, or a .toml file.")
@click.option("--upkeep/--no-upkeep", default=None, help="Whether the worker consolidates and writes diaries.")
@click.option("--share-derived/--no-share-derived", default=None, help="Whether all agents can read extracted facts.")
@click.option(
    "--retention-days",
    metavar="DAYS",
    callback=lambda _context, _option, days: int(days) if days and days.isdecimal() else days,
    help='The age at which the worker deletes messages and events, or "forever".',
)
def configure(space: Space, **space_settings: Any) -> None:
    """Store a space's settings."""
    space.configure(**space_settings)
    print_line(f"Configured {space.name!r}.")


@spaces.command()
@pass_space(create=True)
@yes_option
def erase(space: Space, yes: bool) -> None:
    """Permanently delete a space, including the data of all its agents."""
    confirm_delete(f"the entire space {space.name!r}", skip=yes)
    if not space.erase():
        require_space(space.name)  # raises NotFoundError, with a suggestion
    print_line(f"Erased {space.name!r}. {VACUUM_NOTICE}")


@spaces.command("erase-speaker")
@click.argument("speaker")
@pass_space()
@yes_option
def erase_speaker(space: Space, speaker: str, yes: bool) -> None:
    """Permanently delete SPEAKER for all agents: their messages, their own sessions and the facts about them."""
    confirm_delete(f"everything from and about {speaker!r}, for all agents", skip=yes)
    print_deletion(space.erase_speaker(speaker))
