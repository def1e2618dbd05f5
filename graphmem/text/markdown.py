"""Escapes stored text for Markdown files, so that it is not interpreted as markup."""

import html
import re

_ENTITY_AMPERSAND = re.compile(r"&(?=#?\w+;)")


def escape_inline(text: str) -> str:
    """Return `text` as one line that cannot contain a heading, tag, comment or image.

    `unescape_inline` reverses the escaping, but does not restore line breaks or control characters.
    """
    line = " ".join(text.split())
    line = _ENTITY_AMPERSAND.sub("&amp;", line).replace("<", "&lt;").replace("![", "&#33;[")
    line = re.sub(r"^[#>=`~|*+-]", lambda match: f"&#{ord(match[0])};", line)
    return re.sub("[\x00-\x1f\x7f]", "\ufffd", line)


def unescape_inline(line: str) -> str:
    return re.sub(r"&(?:amp|lt|#\d{2,3});", lambda match: html.unescape(match[0]), line)
