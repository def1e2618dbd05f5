"""The `facts` command group."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, get_args

import click

from graphmem.cli.options import (
    add_paging_options,
    audience_option,
    include_option,
    json_option,
    pass_space,
    yes_option,
)
from graphmem.cli.output import (
    confirm_delete,
    format_count,
    format_preview,
    print_audience,
    print_deletion,
    print_line,
    print_records,
)
from graphmem.records import ENTITY_KINDS, Fact, FactState

if TYPE_CHECKING:
    from graphmem.api.memory.space import Space

_COLUMNS = ["id", "subject", "predicate", "value", "state", "at", "until", "pinned", "agents"]
_HISTORY_COLUMNS = [*_COLUMNS, "recorded_at", "origin", "sources"]

_fact_ids_argument = click.argument("fact_ids", nargs=-1, required=True)


@click.group()
def facts() -> None:
    """Manage facts. A fact has a subject, a predicate, a value and a version history."""


def _register_write_command(method_name: str, help_text: str) -> None:
    """Register a command that passes one fact to the method `method_name` of `space.facts`."""

    @facts.command(method_name, help=help_text)
    @click.argument("subject")
    @click.argument("predicate")
    @click.argument("value")
    @pass_space(create=True)
    @click.option("--at", help="When the fact became true.  [default: now]")
    @click.option("--until", help="When the fact stops being true.")
    @click.option("--pin", "pinned", is_flag=True, help="Include the fact in every recall.")
    @click.option(
        "--source", "sources", multiple=True, metavar="ID", help="A source message, event or chunk; repeatable."
    )
    @click.option("--kind", type=click.Choice(ENTITY_KINDS), help="The subject's kind.")
    @audience_option
    @json_option
    def write_fact(space: Space, as_json: bool, **fields: Any) -> None:
        fact = getattr(space.facts, method_name)(**fields)
        print_records([fact], _COLUMNS, as_json=as_json)


def _register_state_command(method_name: str, past_tense_verb: str, help_text: str) -> None:
    """Register a command that passes fact ids to the method `method_name` of `space.facts`."""

    @facts.command(method_name, help=help_text)
    @_fact_ids_argument
    @pass_space()
    def change_state(space: Space, fact_ids: tuple[str, ...]) -> None:
        getattr(space.facts, method_name)(fact_ids)
        print_line(f"{past_tense_verb} {format_count(len(fact_ids), 'fact')}.")


_register_write_command("set", "Replace the current value, which remains in the history.")
_register_write_command("add", "Add a value. For a single-valued predicate, this is the same as `set`.")
_register_state_command("retract", "Retracted", "Exclude facts, and the words that state them, from recall.")
_register_state_command("restore", "Restored", "Undo a retraction, unless a newer value is current.")
_register_state_command("pin", "Pinned", "Include facts in every recall.")
_register_state_command("unpin", "Unpinned", "Recall facts only when they match the query.")


@facts.command("list")
@click.argument("subject", required=False)
@click.argument("predicate", required=False)
@pass_space()
@click.option("--state", type=click.Choice([*get_args(FactState), "all"]), default="current", show_default=True)
@click.option("--as-of", help="Only facts that were true at this time.")
@click.option("--text", help="Only facts that contain this text, ignoring case.")
@include_option
@add_paging_options
@json_option
def list_facts(space: Space, as_json: bool, **filters: Any) -> None:
    """List facts. SUBJECT is a name or an alias."""
    print_records(space.facts.list(**filters), _COLUMNS, as_json=as_json, empty_message="No facts match.")


@facts.command()
@click.argument("fact_id")
@pass_space()
@json_option
def history(space: Space, fact_id: str, as_json: bool) -> None:
    """List every version of a fact, oldest first."""
    print_records(space.facts.history(fact_id), _HISTORY_COLUMNS, as_json=as_json)


@facts.command()
@click.argument("fact_id")
@click.argument("value")
@pass_space()
@click.option("--at", help="When the value changed.  [default: the previous value was never true]")
@json_option
def edit(space: Space, as_json: bool, **arguments: Any) -> None:
    """Correct a value. The previous version remains in the history."""
    print_records([space.facts.edit(**arguments)], _COLUMNS, as_json=as_json)


@facts.command()
@_fact_ids_argument
@pass_space()
@click.option("--at", help="When they ended.  [default: now]")
@json_option
def end(space: Space, as_json: bool, **arguments: Any) -> None:
    """Record that facts are no longer true. They remain in the history."""
    print_records(space.facts.end(**arguments), _COLUMNS, as_json=as_json)


@facts.command()
@_fact_ids_argument
@pass_space()
@yes_option
def reject(space: Space, fact_ids: tuple[str, ...], yes: bool) -> None:
    """Delete facts that were extracted by mistake. Their sources are still recalled."""
    confirm_delete(format_count(len(fact_ids), "fact"), skip=yes)
    print_deletion(space.facts.reject(fact_ids), removes_text=False)


@facts.command()
@_fact_ids_argument
@pass_space()
@audience_option
def share(space: Space, fact_ids: tuple[str, ...], agents: tuple[str, ...] | None) -> None:
    """Set which agents can read facts."""
    space.facts.share(fact_ids, agents)
    print_audience(agents)


@facts.command()
@_fact_ids_argument
@pass_space()
@click.option("--sources", "delete_sources", is_flag=True, help="Also delete their source messages and events.")
@yes_option
def delete(space: Space, fact_ids: tuple[str, ...], delete_sources: bool, yes: bool) -> None:
    """Permanently delete facts: the latest version with its history, or a single earlier version."""
    description = ", ".join(_describe_deletion_target(space.facts.history(fact_id), fact_id) for fact_id in fact_ids)
    if delete_sources:
        description += ", with the sources"
    confirm_delete(description, skip=yes)
    print_deletion(space.facts.delete(fact_ids, sources=delete_sources))


def _describe_deletion_target(history: Sequence[Fact], fact_id: str) -> str:
    version = next((version for version in history if version.id == fact_id), history[-1])
    preview = format_preview(f"{version.subject} {version.predicate} {version.value}")
    return f"{preview!r} and its history" if version is history[-1] else repr(preview)


@facts.command()
@click.argument("predicate")
@click.argument("synonyms", nargs=-1)
@pass_space(create=True)
@click.option("--one/--many", "single_valued", default=None, help="Whether the predicate has one value at a time.")
def define(space: Space, predicate: str, synonyms: tuple[str, ...], single_valued: bool | None) -> None:
    """Add a predicate, or synonyms for a predicate, to the space's predicate table."""
    definition: dict[str, Any] = {"synonyms": synonyms}
    if single_valued is not None:
        definition["one"] = single_valued
    space.configure(predicates={predicate: definition})
    print_line(f"Defined {predicate!r}.")
