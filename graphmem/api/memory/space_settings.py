"""Validates and stores the arguments of `Space.configure`."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from graphmem.editing.owner import set_owner, set_timezone
from graphmem.errors import InputError
from graphmem.graph.facts.predicates import merge_predicates, validate_predicates
from graphmem.graph.facts.projection import list_history_selectors, update_projection
from graphmem.recall.recipe import merge_recipe_tables, prepare_recipe_for_storage
from graphmem.store.cypher import Properties
from graphmem.store.space_transactions import WriteTransaction
from graphmem.transactions.effects import EditResult, Effects
from graphmem.validation import parse_timezone, validate_choice, validate_name

_MAX_RETENTION_DAYS = 36_500


@dataclass(frozen=True)
class SpaceSettings:
    timezone_key: str | None
    owner: str | None
    recipe: Mapping[str, Any] | None
    predicates: Mapping[str, Mapping[str, Any]]
    options: Properties
    properties: Properties  # of the Space node


def parse_space_settings(data_directory: Path, **arguments: Any) -> SpaceSettings:
    given = {name: value for name, value in arguments.items() if value is not None}
    properties: Properties = {}
    if given.get("retention_days") == "forever":
        properties["retention_days"] = None
    elif "retention_days" in given:
        days = properties["retention_days"] = given["retention_days"]
        if type(days) is not int or not 1 <= days <= _MAX_RETENTION_DAYS:
            raise InputError(
                f'retention_days must be a whole number from 1 to {_MAX_RETENTION_DAYS:,}, or "forever"; not {days!r}.'
            )
    return SpaceSettings(
        timezone_key=parse_timezone(given["timezone"]).key if "timezone" in given else None,
        owner=validate_name(given["owner"], "owner") if "owner" in given else None,
        recipe=prepare_recipe_for_storage(data_directory, given["recipe"]) if "recipe" in given else None,
        predicates=validate_predicates(given.get("predicates", {})),
        options={
            name: validate_choice(given[name], name, (True, False))
            for name in ("upkeep", "share_derived")
            if name in given
        },
        properties=properties,
    )


def apply_space_settings(transaction: WriteTransaction, settings: SpaceSettings) -> EditResult[list[str]]:
    """Return the notes on what cannot follow the change."""
    options = settings.options | {
        "predicates": merge_predicates(transaction.options.get("predicates", {}), settings.predicates)
    }
    if settings.recipe is not None:
        options["recipe"] = merge_recipe_tables(transaction.options.get("recipe", {}), settings.recipe)
    transaction.save_options(options, {})
    if settings.properties:
        transaction.set_space_properties(settings.properties)
    if settings.predicates:  # predicates may have become synonyms or single-valued
        update_projection(transaction, list_history_selectors(transaction))
    if settings.owner:
        set_owner(transaction, settings.owner)
    notes = set_timezone(transaction, settings.timezone_key) if settings.timezone_key else []
    return EditResult(notes, Effects.SYNC_WORKSPACES if settings.owner or settings.timezone_key else Effects.NONE)
