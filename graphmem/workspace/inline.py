"""Converts between inline Markdown and the text that it displays. Does no I/O."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

from graphmem.store.ids import compute_digest

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_DIGEST_CHARS = 16
_SYNTAX_CHAR = re.compile(r"[\\`*_~\[<&]")
_ESCAPABLE_CHAR = re.compile(r"[\\`*_~\[\]]")
_BLOCK_SYNTAX = re.compile(r"[_\[]")
_LIST_NUMBER = re.compile(r"^(\d+)(?=[.)](?: |$))")
_UNPRINTABLE_CHAR = re.compile("[\x00-\x1f\x7f\ufffd]")
_CJK = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef"
_CJK_LINE_BREAK = re.compile(rf"(?<=[{_CJK}])\n(?=[{_CJK}])")
_CJK_SPACE = re.compile(rf"(?<=[{_CJK}]) | (?=[{_CJK}])")
_TYPOGRAPHY = str.maketrans(
    {"‘": "'", "’": "'", "“": '"', "”": '"', "…": "...", "–": "-", "—": "-", "：": ":", "*": "_"}
)


class InlineText(NamedTuple):
    text: str  # on one line, without comments, formatting and struck-out text
    full_text: str  # includes the struck-out text


def parse_inline(source: str) -> InlineText:
    if not _SYNTAX_CHAR.search(source):
        text = _join_lines(source)
        return InlineText(text, text)
    tokens = _parse_tokens(source)
    parts, kept_parts, strike_depth = _get_token_texts(tokens), [], 0
    for token, part in zip(tokens, parts, strict=True):
        strike_depth += token.nesting if token.tag == "s" else 0
        if not strike_depth:
            kept_parts.append(part)
    return InlineText(_join_lines("".join(kept_parts)), _join_lines("".join(parts)))


def escape_formatting(line: str) -> str:
    """Escape emphasis, code, links and list numbers in `line`, a result of `escape_inline`, only if it has any."""
    if _SYNTAX_CHAR.search(line) and (
        "\\" in line or _BLOCK_SYNTAX.match(line) or any(token.type != "text" for token in _parse_tokens(line))
    ):
        line = _ESCAPABLE_CHAR.sub(r"\\\g<0>", line)
    return _LIST_NUMBER.sub(r"\1\\", line)


def compute_text_digest(text: str) -> str:
    """Return a digest of displayed `text` that ignores what formatters change: spacing, and variants of punctuation."""
    text = unicodedata.normalize("NFC", _CJK_SPACE.sub("", text)).translate(_TYPOGRAPHY)
    text = re.sub("-{2,}", "-", re.sub(" ?: ?", ":", text))
    return compute_digest(text)[:_DIGEST_CHARS]


def has_encoding_damage(text: str, original_text: str) -> bool:
    """Return whether `text` is `original_text` after an editor read or saved it in another encoding."""
    if len(_UNPRINTABLE_CHAR.findall(text)) > len(_UNPRINTABLE_CHAR.findall(original_text)):
        return True
    data = original_text.encode()
    damaged_texts = (data.decode("cp1252", "ignore"), original_text.encode("cp1252", "replace").decode("cp1252"))
    return text != original_text and text in (_join_lines(damaged_text) for damaged_text in damaged_texts)


@cache
def _load_parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("strikethrough")


def _parse_tokens(source: str) -> list[Token]:
    return _load_parser().parseInline(source)[0].children or []


def _get_token_texts(tokens: Sequence[Token]) -> list[str]:
    """Return the text that each of `tokens` contributes."""
    parts = [_get_leaf_text(token) for token in tokens]
    open_indexes = []
    for index, token in enumerate(tokens):
        if token.nesting > 0:
            open_indexes.append(index)
        elif token.nesting < 0:
            start = open_indexes.pop()
            if token.tag == "a":
                url = unquote(str(tokens[start].attrs["href"]))
                is_autolink = url.rstrip("/").endswith(unquote("".join(parts[start:index])).rstrip("/"))
                parts[index] = "" if is_autolink else f" ({url})"
            elif token.tag != "s" and _is_inside_word(parts[max(start - 1, 0)], "".join(parts[index : index + 2])):
                parts[start] = parts[index] = token.markup
    return parts


def _get_leaf_text(token: Token) -> str:
    if token.type in ("softbreak", "hardbreak"):
        return "\n"
    return "" if token.type == "html_inline" and token.content.startswith("<!--") else token.content


def _is_inside_word(text_before: str, text_after: str) -> bool:
    """Return whether emphasis between the two texts is literal, as in `2*3*4` or `__init__.py`."""
    return bool(re.fullmatch("[A-Za-z0-9]", text_before[-1:]) or re.match(r"\.?[A-Za-z0-9]", text_after))


def _join_lines(text: str) -> str:
    return " ".join(_CJK_LINE_BREAK.sub("", text).split())
