"""The predicate table: which predicates are synonyms, and which are single-valued."""

import functools
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from graphmem.errors import InputError
from graphmem.text.normalization import normalize_name
from graphmem.validation import validate_name, validate_names

type PredicateDefinitions = Mapping[str, Mapping[str, Any]]

_EXPECTED_SHAPE = 'predicates must look like {"drives": {"one": True, "synonyms": ["car"]}}'


@dataclass(frozen=True)
class Predicate:
    key: str
    single_valued: bool = False
    spellings: tuple[str, ...] = ()  # empty for a predicate that the table does not define


class PredicateTable:
    """The built-in predicates, extended by a space's definitions. Look one up by any spelling."""

    def __init__(self, space_definitions: PredicateDefinitions) -> None:
        self._predicates_by_key = dict(_load_builtin_predicates())
        _add_definitions(self._predicates_by_key, space_definitions)

    def __getitem__(self, spelling: str) -> Predicate:
        key = normalize_name(spelling)
        return self._predicates_by_key.get(key) or Predicate(key)


def validate_predicates(definitions: Any) -> dict[str, dict[str, Any]]:
    if not isinstance(definitions, Mapping):
        raise InputError(f"{_EXPECTED_SHAPE}, not {type(definitions).__name__}.")
    validated = {}
    for name, definition in definitions.items():
        if (
            not isinstance(definition, Mapping)
            or definition.keys() - {"one", "synonyms"}
            or not isinstance(definition.get("one", True), bool)
        ):
            raise InputError(f"{_EXPECTED_SHAPE}; the entry for {str(name)[:40]!r} does not.")
        synonyms = list(validate_names(definition.get("synonyms"), "synonyms"))
        validated[validate_name(name, "A predicate")] = {**definition, "synonyms": synonyms}
    return validated


def merge_predicates(existing: PredicateDefinitions, added: PredicateDefinitions) -> dict[str, Mapping[str, Any]]:
    """Return `existing` updated with `added`. A predicate that is redefined keeps its synonyms."""
    merged = dict(existing)
    for name, definition in added.items():
        previous = existing.get(name, {})
        synonyms = list(dict.fromkeys([*previous.get("synonyms", ()), *definition["synonyms"]]))
        merged[name] = {**previous, **definition, "synonyms": synonyms}
    return merged


@functools.cache
def _load_builtin_predicates() -> dict[str, Predicate]:
    predicates_by_key: dict[str, Predicate] = {}
    definitions = tomllib.loads(Path(__file__).with_name("predicates.toml").read_text(encoding="utf-8"))
    _add_definitions(predicates_by_key, definitions)
    return predicates_by_key


def _add_definitions(predicates_by_key: dict[str, Predicate], definitions: PredicateDefinitions) -> None:
    for name, definition in definitions.items():
        key = normalize_name(name)
        base = predicates_by_key.get(key)
        if base is None or base.key != key:  # defining a synonym makes it a separate predicate
            base = Predicate(key)
        spellings = tuple(dict.fromkeys([*base.spellings, name, *definition.get("synonyms", ())]))
        predicate = Predicate(key, definition.get("one", base.single_valued), spellings)
        predicates_by_key.update(dict.fromkeys(map(normalize_name, spellings), predicate))
