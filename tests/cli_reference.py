"""Generates docs/cli.md from the commands' help texts. Run it after changing a command."""

from pathlib import Path

import click

from graphmem.cli import main

REFERENCE_PATH = Path(__file__).parent.parent / "docs/cli.md"
COMMON_FLAGS = ("--space", "--agent", "--json", "--yes", "--help")
INTRODUCTION = """# Commands

Generated from the commands' help. Many commands share these options: `--space` and `--agent` select the space and the
agent, `--json` prints JSON for scripts, and `--yes` skips the confirmation prompt before a permanent delete.
"""


def collapse_whitespace(text):
    return " ".join(text.split())


def render_command(command, context):
    """Return the Markdown section for `command`. Options in `COMMON_FLAGS` appear only in its heading."""
    usage_parts = [context.command_path, *command.collect_usage_pieces(context)[1:]]  # without "[OPTIONS]"
    option_lines = []
    for parameter in command.params:
        if not isinstance(parameter, click.Option):
            continue
        flag = parameter.opts[0]
        if flag in COMMON_FLAGS and not parameter.multiple:
            usage_parts.append(flag if parameter.required else f"[{flag}]")
        else:
            flags, help_text = parameter.get_help_record(context)
            option_lines.append(f"- `{flags}` {collapse_whitespace(help_text)}".rstrip())

    blocks = [f"### `{' '.join(usage_parts)}`", collapse_whitespace(command.help)]
    if option_lines:
        blocks.append("\n".join(option_lines))
    return "\n" + "\n\n".join(blocks) + "\n"


def render_sections(command, parent_context=None):
    """Yield the section for `command` or, if it is a group, for each of its subcommands."""
    context = click.Context(command, parent_context, command.name if parent_context else "graphmem")
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            yield from render_sections(command.commands[name], context)
    else:
        yield render_command(command, context)


def render_reference():
    return INTRODUCTION + "".join(render_sections(main))


if __name__ == "__main__":
    REFERENCE_PATH.write_text(render_reference())
