"""The `export` and `import` commands."""

import click

from graphmem.cli.context import get_memory, require_space
from graphmem.cli.options import yes_option
from graphmem.cli.output import confirm_delete, format_count, print_line
from graphmem.downloads.terminal import show_progress

_MAX_PRINTED_SPACE_NAMES = 20

_space_names_option = click.option("--space", "-s", "space_names", multiple=True, help="Only this space; repeatable.")


@click.command()
@click.argument("file")
@_space_names_option
@click.option("--overwrite", is_flag=True, help="Replace FILE if it exists.")
def export(file: str, space_names: tuple[str, ...], overwrite: bool) -> None:
    """Write all spaces, or the selected ones, to an archive. The server keeps running."""
    for space_name in space_names:
        require_space(space_name)
    with show_progress("Records written", None) as on_progress:
        exported_names = get_memory().export(file, space_names or None, overwrite=overwrite, progress=on_progress)
    print_line(f"Exported {format_count(len(exported_names), 'space')} to {file}.")


@click.command("import")
@click.argument("file")
@_space_names_option
@click.option("--replace", is_flag=True, help="First erase any existing space that has the same name.")
@yes_option
def restore(file: str, space_names: tuple[str, ...], replace: bool, yes: bool) -> None:
    """Restore spaces from an archive that `export` wrote. For chats and documents, use `ingest`."""
    if replace:
        replaced_spaces = ", ".join(map(repr, space_names)) or "each space in the archive"
        confirm_delete(f"the current contents of {replaced_spaces}", skip=yes)
    with show_progress("Records restored", None) as on_progress:
        restored_names = get_memory().restore(file, space_names or None, replace=replace, progress=on_progress)
    name_list = ", ".join(restored_names[:_MAX_PRINTED_SPACE_NAMES])
    if len(restored_names) > _MAX_PRINTED_SPACE_NAMES:
        name_list += ", …"
    print_line(f"Imported {format_count(len(restored_names), 'space')}: {name_list}")
