"""The `entities` command group."""

from typing import TYPE_CHECKING, Any

import click

from graphmem.cli.context import build_empty_message
from graphmem.cli.options import add_paging_options, audience_option, json_option, pass_space, yes_option
from graphmem.cli.output import (
    confirm_delete,
    print_deletion,
    print_json,
    print_line,
    print_records,
    print_section,
    print_table,
)
from graphmem.records import ENTITY_KINDS, Entity

if TYPE_CHECKING:
    from graphmem.api.memory.space import Space

_COLUMNS = ["id", "name", "kind", "mentions", "aliases"]


@click.group()
def entities() -> None:
    """Manage people, places, objects, topics and organizations. ENTITY is a name, an alias or an id."""


@entities.command("list")
@pass_space()
@click.option("--kind", type=click.Choice(ENTITY_KINDS), help="Only entities of this kind.")
@add_paging_options
@json_option
def list_entities(space: Space, as_json: bool, **filters: Any) -> None:
    """List entities, most mentioned first."""
    records = space.entities.list(**filters)
    print_records(records, _COLUMNS, as_json=as_json, empty_message=build_empty_message(space, "No entities"))


@entities.command()
@click.argument("query")
@pass_space()
@click.option("--limit", default=10, show_default=True, help="The maximum number of results.")
@json_option
def search(space: Space, as_json: bool, **arguments: Any) -> None:
    """Search entity names and aliases by keyword and by semantic similarity."""
    print_records(space.entities.search(**arguments), _COLUMNS, as_json=as_json, empty_message="No entities match.")


@entities.command()
@click.argument("entity")
@pass_space()
@click.option("--limit", default=50, show_default=True, help="The maximum number of events, messages and documents.")
@json_option
def show(space: Space, as_json: bool, **arguments: Any) -> None:
    """Show ENTITY with its facts, events, messages and documents."""
    profile = space.entities.show(**arguments)
    if as_json:
        print_json(profile)
        return
    _print_entity(profile.entity)
    print_section("Facts", profile.facts, ["id", "subject", "predicate", "value", "state", "at"])
    print_section("Events", profile.events, ["id", "at", "text"])
    print_section("Messages", profile.messages, ["id", "session", "at", "text"])
    print_section("Documents", profile.documents, ["id", "title", "source"])


@entities.command()
@click.argument("entity")
@click.argument("alias")
@pass_space()
@audience_option
def alias(space: Space, **arguments: Any) -> None:
    """Add an alias to ENTITY."""
    _print_entity(space.entities.alias(**arguments))


@entities.command()
@click.argument("entity")
@click.argument("alias")
@pass_space()
def unalias(space: Space, **arguments: Any) -> None:
    """Remove an alias from ENTITY."""
    _print_entity(space.entities.unalias(**arguments))


@entities.command()
@click.argument("entity")
@click.argument("name", required=False)
@pass_space()
@click.option("--kind", type=click.Choice(ENTITY_KINDS), help="Change the entity's kind.")
def rename(space: Space, **arguments: Any) -> None:
    """Rename ENTITY. Its previous name becomes an alias."""
    _print_entity(space.entities.rename(**arguments))


@entities.command()
@click.argument("entity")
@click.argument("into")
@pass_space()
def merge(space: Space, **arguments: Any) -> None:
    """Merge ENTITY into the entity INTO. `unmerge` reverts the merge."""
    _print_entity(space.entities.merge(**arguments))


@entities.command()
@click.argument("entity")
@pass_space()
def unmerge(space: Space, entity: str) -> None:
    """Restore a merged entity."""
    _print_entity(space.entities.unmerge(entity))


@entities.command()
@click.argument("entity")
@pass_space()
@yes_option
def delete(space: Space, entity: str, yes: bool) -> None:
    """Delete an entity that was extracted by mistake, with the facts about it."""
    confirm_delete(f"the entity {entity!r} and the facts about it", skip=yes)
    print_deletion(space.entities.delete(entity), removes_text=False)


@entities.command("propose-merges")
@pass_space()
@json_option
def propose_merges(space: Space, as_json: bool) -> None:
    """List entities that may be duplicates, without merging them."""
    proposals = space.entities.propose_merges()
    if as_json:
        print_json(proposals)
        return
    rows = []
    for proposal in proposals:
        source, target = proposal.entity, proposal.into
        rows.append([source.name, target.name, target.kind, proposal.similarity, f"{source.id} {target.id}"])
    print_table(["entity", "into", "kind", "similarity", "ids"], rows, "No entities have similar names.")


def _print_entity(entity: Entity) -> None:
    line = f"{entity.name} ({entity.kind}, id {entity.id})"
    if entity.aliases:
        line += f", also {', '.join(entity.aliases)}"
    print_line(line)
