"""A CSV parser that accepts cells as long as the longest storable text.

`csv.field_size_limit` applies to the whole process, so a library must not change it. The `_csv` extension keeps that
limit in per-module state, so a private instance of the extension has a separate limit, and a separate `Error` class.
"""

import importlib.util
from collections.abc import Iterable
from types import ModuleType
from typing import TYPE_CHECKING

from graphmem.validation import MAX_TEXT_CHARS

if TYPE_CHECKING:
    from _csv import Reader


def _load_private_csv_module() -> ModuleType:
    spec = importlib.util.find_spec("_csv")
    if spec is None or spec.loader is None:
        raise ImportError("This Python installation has no _csv module.")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(MAX_TEXT_CHARS + 1)
    return module


_private_csv = _load_private_csv_module()

CsvError: type[Exception] = _private_csv.Error  # not a subclass of `csv.Error`


def create_csv_reader(
    lines: Iterable[str], delimiter: str, *, skip_initial_space: bool = False, strict: bool = False
) -> Reader:
    """Return the equivalent of a `csv.reader`, which raises `CsvError` for invalid input."""
    reader: Reader = _private_csv.reader(lines, delimiter=delimiter, skipinitialspace=skip_initial_space, strict=strict)
    return reader
