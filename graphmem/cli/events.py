"""The `events` command group."""

from typing import TYPE_CHECKING, Any

import click

from graphmem.cli.context import build_empty_message
from graphmem.cli.options import CommandFunction, add_paging_options, json_option, pass_space, yes_option
from graphmem.cli.output import (
    confirm_delete,
    format_count,
    format_preview,
    print_deletion,
    print_fields,
    print_json,
    print_line,
    print_records,
    print_section,
)
from graphmem.records import RELATIONS

if TYPE_CHECKING:
    from graphmem.api.memory.space import Space

_COLUMNS = ["id", "at", "importance", "text"]
_FIELDS_BY_ENTITY_KIND = {
    "person": "people",
    "place": "places",
    "object": "objects",
    "topic": "topics",
    "organization": "organizations",
}
_RELATION_CHOICE = click.Choice(RELATIONS, case_sensitive=False)


def _add_field_options(command: CommandFunction) -> CommandFunction:
    """Add the options that `record` and `edit` share. Click lists them in the reverse of the order of addition."""
    for kind, field_name in reversed(_FIELDS_BY_ENTITY_KIND.items()):
        command = click.option(f"--{kind}", field_name, multiple=True, help="An entity name; repeatable.")(command)
    command = click.option("--emotion", help="The emotion associated with the event.")(command)
    command = click.option("--importance", type=float, help="From 0 to 1.")(command)
    return click.option("--at", help="When the event happened.")(command)


def _get_specified_fields(option_values: dict[str, Any]) -> dict[str, Any]:
    """Return the `option_values` that the user specified. Empty names are dropped, so `--topic ""` clears a list."""
    fields = {}
    for field_name, value in option_values.items():
        if value in (None, ()):
            continue
        fields[field_name] = [name for name in value if name] if isinstance(value, tuple) else value
    return fields


@click.group()
def events() -> None:
    """Manage an agent's timeline of events."""


@events.command()
@click.argument("text")
@pass_space(create=True)
@_add_field_options
@click.option("--source", "sources", multiple=True, metavar="MESSAGE_ID", help="A source message; repeatable.")
@json_option
def record(space: Space, as_json: bool, **option_values: Any) -> None:
    """Record an event."""
    event = space.events.record(**_get_specified_fields(option_values))
    print_records([event], _COLUMNS, as_json=as_json)


@events.command("list")
@pass_space()
@click.option("--since", help="Only events at or after this time.")
@click.option("--until", help="Only events before this time.")
@click.option("--min-importance", default=0.0, help="Only events with at least this importance.")
@click.option("--origin", help="Only events with this origin, such as manual.")
@click.option("--session", help="Only events with a source message in this session.")
@click.option("--entity", help="Only events that mention this name or alias.")
@click.option("--text", help="Only events that contain these words.")
@click.option("--archived", is_flag=True, help="List archived events instead.")
@click.option("--newest-first", is_flag=True, help="Reverse the order.")
@add_paging_options
@json_option
def list_events(space: Space, as_json: bool, **filters: Any) -> None:
    """List events, oldest first."""
    records = space.events.list(**filters)
    print_records(records, _COLUMNS, as_json=as_json, empty_message=build_empty_message(space, "No events"))


@events.command()
@click.argument("event_id")
@pass_space()
@json_option
def show(space: Space, event_id: str, as_json: bool) -> None:
    """Show an event with its adjacent events, relations and source conversation."""
    detail = space.events.show(event_id)
    if as_json:
        print_json(detail)
        return
    print_fields(detail.event)
    if detail.previous:
        print_section("Before", [detail.previous], _COLUMNS)
    if detail.next:
        print_section("After", [detail.next], _COLUMNS)
    for related in detail.relations:
        is_effect = related.relation == "CAUSED_BY" and not related.outgoing
        title = "Caused" if is_effect else related.relation.replace("_", " ").capitalize()
        print_section(title, [related.event], _COLUMNS)
    print_section("From", detail.conversation, ["id", "session", "role", "speaker", "text"])


@events.command()
@click.argument("event_id")
@pass_space()
@click.option("--text", help="The event's text.")
@_add_field_options
@json_option
def edit(space: Space, as_json: bool, **option_values: Any) -> None:
    """Edit an event. Entity names replace the existing names of their kind, and an empty name clears them."""
    event = space.events.edit(**_get_specified_fields(option_values))
    print_records([event], _COLUMNS, as_json=as_json)


@events.command()
@click.argument("event_id")
@click.argument("relation", type=_RELATION_CHOICE)
@click.argument("other_id")
@pass_space()
def relate(space: Space, **arguments: Any) -> None:
    """Add a relation between two events."""
    space.events.relate(**arguments)
    print_line("Related.")


@events.command()
@click.argument("event_id")
@click.argument("other_id")
@pass_space()
@click.option("--relation", type=_RELATION_CHOICE, help="Remove only this relation.")
def unrelate(space: Space, **arguments: Any) -> None:
    """Remove the relations between two events."""
    space.events.unrelate(**arguments)
    print_line("Unrelated.")


@events.command()
@click.argument("event_ids", nargs=-1, required=True)
@pass_space()
def archive(space: Space, event_ids: tuple[str, ...]) -> None:
    """Exclude events from recall until they are restored."""
    space.events.archive(event_ids)
    print_line(f"Archived {format_count(len(event_ids), 'event')}.")


@events.command()
@click.argument("event_ids", nargs=-1, required=True)
@pass_space()
def restore(space: Space, event_ids: tuple[str, ...]) -> None:
    """Restore archived events."""
    space.events.restore(event_ids)
    print_line(f"Restored {format_count(len(event_ids), 'event')}.")


@events.command()
@click.argument("event_ids", nargs=-1, required=True)
@pass_space()
@click.option("--sources", "delete_sources", is_flag=True, help="Also delete their source messages.")
@yes_option
def delete(space: Space, event_ids: tuple[str, ...], delete_sources: bool, yes: bool) -> None:
    """Permanently delete events."""
    previews = [format_preview(space.events.show(event_id).event.text) for event_id in event_ids]
    description = ", ".join(map(repr, previews))
    if delete_sources:
        description += ", with the source messages"
    confirm_delete(description, skip=yes)
    print_deletion(space.events.delete(event_ids, sources=delete_sources))
