"""The `delete-matching` command."""

from typing import TYPE_CHECKING

import click

from graphmem.cli.context import build_empty_message
from graphmem.cli.options import json_option, pass_space, yes_option
from graphmem.cli.output import confirm_delete, format_count, format_preview, print_deletion, print_json, print_table

if TYPE_CHECKING:
    from graphmem.api.memory.space import Space

_PREVIEW_CHARS = 80


@click.command("delete-matching")
@click.argument("query")
@pass_space()
@click.option("--dry-run", is_flag=True, help="Only list the matches.")
@yes_option
@json_option
def delete_matching(space: Space, query: str, dry_run: bool, yes: bool, as_json: bool) -> None:
    """Permanently delete the messages, events and facts about QUERY, and redact it in documents."""
    deletion = space.delete_matching(query, dry_run=True)
    if not as_json:
        rows = ([item.id, item.kind, item.at, format_preview(item.text, _PREVIEW_CHARS)] for item in deletion.items)
        print_table(["id", "kind", "at", "text"], rows, build_empty_message(space, "Nothing matches"))
    if deletion.items and not dry_run:
        confirm_delete(format_count(len(deletion.items), "matching item"), skip=yes)
        deletion = space.delete_matching(query)
        if not as_json:
            print_deletion(deletion)
    if as_json:
        print_json(deletion)
