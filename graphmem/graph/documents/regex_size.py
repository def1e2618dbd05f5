"""Computes the size of a compiled regular expression, without compiling it.

It uses the `regex` package's private parser, because any other would disagree about sets, comments and verbose mode.
"""

import importlib
from typing import Any

import regex

_core: Any = importlib.import_module("regex._regex_core")


def count_unrolled_nodes(pattern: str, flags: int) -> int:
    """Return the node count after repeats are unrolled: sequential repeats add, and nested ones multiply."""
    return _count_nodes(_parse_pattern(pattern, flags))


def _parse_pattern(pattern: str, flags: int) -> Any:
    while True:
        source = _core.Source(pattern)
        info = _core.Info(flags, source.char_type)
        info.guess_encoding = regex.UNICODE
        source.ignore_space = bool(info.flags & regex.VERBOSE)
        source.use_unicode_space(bool(info.flags & regex.VERSION1))
        try:
            return _core._parse_pattern(source, info)
        except _core._UnscopedFlagSet:  # an inline flag such as (?V1) applies to the whole pattern
            flags = info.global_flags


def _count_nodes(node: Any) -> int:
    if isinstance(node, list | tuple):
        return sum(map(_count_nodes, node))
    if not isinstance(node, _core.RegexBase):
        return 0
    child_count = sum(_count_nodes(value) for name, value in vars(node).items() if not name.startswith("_"))
    # A repeat has one copy of its body for each required match, and one for the loop.
    copy_count: int = node.min_count + 1 if isinstance(node, _core.GreedyRepeat) else 1
    return 1 + copy_count * child_count
