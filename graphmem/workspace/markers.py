"""The HTML comments that link a file's items to the store. Does no I/O."""

import re

_OPEN = r"(?<![\\`])<!--"  # an escaped or quoted comment is text
_UID = "[0-9a-f]{16,}"

FACT = re.compile(rf" ?{_OPEN} fact:({_UID}) -->")
SUBJECT = re.compile(rf" ?{_OPEN} subject -->")
EVENT = re.compile(rf" ?{_OPEN} event:({_UID}) -->")
EVENT_END = re.compile(rf" ?{_OPEN} /event -->")
REVISION = re.compile(rf" ?{_OPEN} graphmem:(\d{{1,18}}) -->")
ANY = re.compile(rf" ?{_OPEN}\s*(fact:{_UID}|subject|event:{_UID}|/event|graphmem:\d{{1,18}})\s*-->")

_OWN_LINE = re.compile(
    rf"(?<=\S)(?<!-->)[ \t]*+(?:\r?\n[ \t>]*+|(?:\r?\n){{2}}[ \t]++)(?=<!-- (?:fact:{_UID}|subject|event:{_UID}) -->)"
)
_TRAILING_TEXT = re.compile(rf"({_OPEN} (fact:{_UID}|/event|graphmem:\d+) -->)[ \t]*+(?!<!--)(?=[^\r\n]*\w)")
_TRUNCATED = re.compile(r" ?(?<![\\`])<(?:!(?:--? ?(?:([a-z/]+)(?::[0-9a-f]*)? ?-{0,2})?)?)?\Z")
_NAMES = ("fact", "subject", "event", "/event", "graphmem")


def format_marker(content: str) -> str:
    return f"<!-- {content} -->"


def normalize_markers(text: str, line_ending: str) -> str:
    """Undo what line wrapping and truncation do to markers, so that each is whole and ends its item's last line."""
    text = ANY.sub(lambda match: match[0][: match[0].index("<")] + format_marker(match[1]), text)
    text = _OWN_LINE.sub(" ", text)
    text = _TRAILING_TEXT.sub(lambda match: match[1] + line_ending * 2, text)
    truncated = _TRUNCATED.search(text)
    if truncated is None or (truncated[0].strip() == "<" and not ANY.search(text)):
        return text
    return text[: truncated.start()] if any(name.startswith(truncated[1] or "") for name in _NAMES) else text


def find_uids_with_trailing_text(text: str) -> set[str]:
    """Return the uid of each fact marker that is followed by words on its line."""
    return {match[2].removeprefix("fact:") for match in _TRAILING_TEXT.finditer(text) if match[2].startswith("fact:")}


def remove_markers(lines: list[str]) -> list[str]:
    """Return `lines` without markers, and without the lines that had nothing else."""
    return [stripped for line in lines if (stripped := ANY.sub("", line)).strip() or stripped == line]
