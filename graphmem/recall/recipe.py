"""Recipes: named sets of recall settings, in TOML. docs/recall.md describes each setting."""

import functools
import math
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from graphmem.errors import InputError
from graphmem.resources import RECIPES_DIRECTORY
from graphmem.settings import read_toml
from graphmem.text.similarity import format_suggestion
from graphmem.validation import validate_choice, validate_count, validate_non_blank, validate_number

type RecipeRef = str | os.PathLike[str] | Mapping[str, Any]  # a name, a path, or a table of settings

_MAX_EXTENDS_DEPTH = 10
_MAX_REFERENCE_CHARS = 4096


@dataclass(frozen=True)
class Recipe:
    automatic: bool
    budget: int
    messages: bool
    tool_messages: bool
    events: bool
    facts: bool
    documents: bool
    summaries: bool
    pinned_share: float
    max_messages: int
    max_events: int
    max_facts: int
    max_chunks: int
    candidates: int
    rerank: int
    timeline: bool
    entities: bool
    relations: bool
    half_life_days: float
    min_relevance: float
    margin: float
    token_cost: float
    weights: Mapping[str, float]

    @property
    def kinds(self) -> list[str]:
        """The item kinds that this recipe recalls."""
        enabled_by_kind = {
            "message": self.messages,
            "log": self.tool_messages,
            "event": self.events,
            "fact": self.facts,
            "chunk": self.documents,
        }
        return [kind for kind, enabled in enabled_by_kind.items() if enabled]

    def get_item_limit(self, kind: str) -> int:
        """Return the maximum number of items of `kind` in a context, or 0 for no limit."""
        return {
            "event": self.max_events,
            "fact": self.max_facts,
            "chunk": self.max_chunks,
            "document": self.max_chunks,
        }.get(kind, self.max_messages)


def prepare_recipe_for_storage(data_directory: Path, recipe: RecipeRef) -> dict[str, Any]:
    """Return a validated table for a space to store. A user's file is inlined, because other machines lack it."""
    table = _convert_to_table(recipe)
    resolve_recipe(data_directory, table)  # raises if the table is invalid
    base_reference = table.get("extends", "default")
    builtin_recipes = _load_builtin_recipes()
    if isinstance(base_reference, str) and base_reference in builtin_recipes:
        return table
    defaults = builtin_recipes["default"]
    base_settings = asdict(resolve_recipe(data_directory, {"extends": base_reference}))
    return table | {"extends": {key: value for key, value in base_settings.items() if value != defaults[key]}}


def merge_recipe_tables(stored_table: Mapping[str, Any], table: Mapping[str, Any]) -> dict[str, Any]:
    """Return `stored_table` updated with `table`. An empty `table` resets the recipe."""
    merged_table = {**stored_table, **table} if table else {}
    if "weights" in stored_table and "weights" in table:
        merged_table["weights"] = {**stored_table["weights"], **table["weights"]}
    return merged_table


def resolve_recipe(
    data_directory: Path, space_table: Mapping[str, Any], call_recipe: RecipeRef | None = None
) -> Recipe:
    """Return the base recipe with the overrides of `space_table`, and then those of `call_recipe`, applied.

    The base is the recipe that `call_recipe` names, or else the one that `space_table` names, or else the default.
    """
    call_table = {} if call_recipe is None else _convert_to_table(call_recipe)
    base_reference = call_table.get("extends") or space_table.get("extends") or "default"
    base_settings = _load_settings(base_reference, data_directory)
    return Recipe(**_apply_overrides(_apply_overrides(base_settings, space_table), call_table))


def _convert_to_table(recipe: RecipeRef) -> dict[str, Any]:
    """Return `recipe` as a table. A name or path becomes a table that only extends it."""
    if isinstance(recipe, Mapping):
        return dict(recipe)
    if isinstance(recipe, os.PathLike):
        recipe = os.fspath(recipe)
    return {"extends": validate_non_blank(recipe, "recipe", _MAX_REFERENCE_CHARS)}


def _load_settings(
    reference: Any, data_directory: Path, depth: int = 0, base_directory: Path = Path()
) -> dict[str, Any]:
    """Return every setting of the recipe `reference`. A relative path is resolved against `base_directory`."""
    builtin_recipes = _load_builtin_recipes()
    if isinstance(reference, Mapping):
        return _apply_overrides(builtin_recipes["default"], reference)
    name = validate_non_blank(reference, "extends", _MAX_REFERENCE_CHARS)
    if name in builtin_recipes:
        return _apply_overrides(builtin_recipes["default"], builtin_recipes[name])
    user_recipe_paths = {path.stem: path for path in (data_directory / "recipes").glob("*.toml")}
    path = base_directory / Path(name).expanduser() if name.endswith(".toml") else user_recipe_paths.get(name)
    if path is None:
        all_names = sorted([*builtin_recipes, *user_recipe_paths])
        raise InputError(
            f"There is no recipe {name!r}.{format_suggestion(name, all_names)} The recipes are {', '.join(all_names)}."
        )
    if depth > _MAX_EXTENDS_DEPTH:
        raise InputError(f"The recipe {path} extends itself; remove the loop.")
    table = read_toml(path)
    base_settings = _load_settings(table.get("extends", "default"), data_directory, depth + 1, path.parent)
    try:
        return _apply_overrides(base_settings, table)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


@functools.cache
def _load_builtin_recipes() -> dict[str, dict[str, Any]]:
    return {path.stem: read_toml(path) for path in RECIPES_DIRECTORY.glob("*.toml")}


def _apply_overrides(base_settings: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    settings = dict(base_settings)
    if not _validate_setting("keep_weights", overrides.get("keep_weights", True), current_value=True):
        settings["weights"] = dict.fromkeys(base_settings["weights"], 0.0)
    for key, value in overrides.items():
        if key in base_settings:
            settings[key] = _validate_setting(key, value, settings[key])
        elif key not in ("extends", "keep_weights"):
            raise InputError(f"A recipe has no setting {key!r}.{format_suggestion(str(key), base_settings)}")
    return settings


def _validate_setting(key: str, value: Any, current_value: Any) -> Any:
    """Return `value` if it has the type of `current_value`. Weights are merged into the current ones."""
    if key == "weights":
        if not isinstance(value, Mapping):
            raise InputError(
                f"A recipe's weights must be a table of signal names and numbers, not {type(value).__name__}."
            )
        return current_value | {
            validate_choice(name, "A weight's name", current_value): validate_number(weight, f"The weight {name}")
            for name, weight in value.items()
        }
    if isinstance(current_value, bool):
        if not isinstance(value, bool):
            raise InputError(f"A recipe's {key} must be true or false, not {value!r}.")
        return value
    if isinstance(current_value, int):
        return validate_count(value, f"A recipe's {key}", minimum=1 if key == "candidates" else 0)
    return validate_number(value, f"A recipe's {key}", 0, 1 if key == "pinned_share" else math.inf)
