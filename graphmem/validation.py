"""Input limits, and validators that return a normalized value or raise an `InputError` that names the parameter."""

import json
import math
import os
import re
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, date, datetime, timedelta, tzinfo
from itertools import islice
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from graphmem.errors import InputError

MAX_NAME_CHARS = 300
MAX_TEXT_CHARS = 1_000_000
MAX_QUERY_CHARS = 100_000
MAX_JSON_CHARS = 16_000_000
MAX_JSON_DEPTH = 100
MAX_BATCH_SIZE = 5_000
MAX_BATCH_CHARS = 10_000_000
MAX_COUNT = 2**31 - 1
MIN_TIMEOUT_SECONDS = 0.001
MAX_TIMEOUT_SECONDS = 86_400

type Time = datetime | date | str | int | float
type PathLike = str | os.PathLike[str]

_MIN_UNIX_SECONDS = 1e8  # a smaller number is a year, a counter or a spreadsheet's day number
_MAX_UNIX_SECONDS = 1e11  # a larger number is in milliseconds
_SURROGATE = re.compile("[\ud800-\udfff]")
_CONTROL_CHARACTER = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_YEAR_FIRST_TIME = re.compile(r"(\d{4})[-/.年](\d{1,2})[-/.月](\d{1,2})日?(?:(?:T|\s*)(\d{1,2})(:.*))?")
_NUMBER = re.compile(r"\d{9,}(\.\d+)?|\d{8}\.0+")  # eight digits alone are an ISO date
_COMPACT_TIME_WITH_ZONE = re.compile(r"(\d{8})(\d{2,6}(?:\.\d+)?)\s*(Z|[+-][\d:]+)")
_COMPACT_TIME = re.compile(r"[12]\d{7}(\d\d){0,3}")


class _AmbiguousTimeError(ValueError):
    """The number is both a plausible compact time and a plausible Unix time."""


def validate_text(value: object, parameter_name: str, max_chars: int = MAX_TEXT_CHARS) -> str:
    """Return a string that can be stored. A lone surrogate, which exports often contain, becomes U+FFFD."""
    if not isinstance(value, str):
        raise InputError(f"{parameter_name} must be a string, not {type(value).__name__}.")
    if len(value) > max_chars:
        raise InputError(
            f"{parameter_name} has {len(value):,} characters; the limit is {max_chars:,}. Shorten or split it."
        )
    if _SURROGATE.search(value):
        return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return value


def validate_non_blank(value: object, parameter_name: str, max_chars: int = MAX_TEXT_CHARS) -> str:
    text = validate_text(value, parameter_name, max_chars)
    if not text.strip():
        raise InputError(f"{parameter_name} is empty; give it some text.")
    return text


def validate_name(value: object, parameter_name: str) -> str:
    """Return a one-line name or id. An integer is accepted, because many backends number their users and messages."""
    if isinstance(value, int) and not isinstance(value, bool):
        value = str(value)
    name = validate_non_blank(value, parameter_name, MAX_NAME_CHARS).strip()
    if _CONTROL_CHARACTER.search(name):
        raise InputError(f"{parameter_name} contains a line break or control character; remove it.")
    return name


def validate_optional_name(value: object, parameter_name: str) -> str | None:
    is_blank = value is None or (isinstance(value, str) and not value.strip())
    return None if is_blank else validate_name(value, parameter_name)


def validate_names(values: object, parameter_name: str) -> tuple[str, ...]:
    """Return the distinct names in their original order. A string is a single name."""
    if values is None:
        return ()
    entries = validate_batch([values] if isinstance(values, str) else values, parameter_name)
    return tuple(dict.fromkeys(validate_name(entry, f"a name in {parameter_name}") for entry in entries))


def validate_audience(agents: object) -> tuple[str, ...]:
    """Return the agents that may read a fact or document; an empty tuple means the whole space."""
    names = validate_names(agents, "agents")
    if agents is not None and not names:
        raise InputError("agents is empty. Name at least one, or pass None for all of the space's agents.")
    return names


def validate_each[T](values: Any, entry_name: str, parse_entry: Callable[[Any], T]) -> list[T]:
    """Parse every entry of a bulk call. An error gives the entry's one-based index."""
    entries = []
    for index, value in enumerate(validate_batch(values, f"{entry_name.lower()}s"), 1):
        try:
            entries.append(parse_entry(value))
        except InputError as error:
            raise InputError(f"{entry_name} {index}: {error}") from None
    return entries


def validate_batch(values: Any, parameter_name: str) -> list[Any]:
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise InputError(f"{parameter_name} must be a list, not {type(values).__name__}.")
    entries = list(islice(values, MAX_BATCH_SIZE + 1))
    if len(entries) > MAX_BATCH_SIZE:
        raise InputError(f"{parameter_name} has more than {MAX_BATCH_SIZE:,} entries; send them in several calls.")
    return entries


def validate_count(value: object, parameter_name: str, minimum: int = 0) -> int:
    if isinstance(value, bool) or not isinstance(value, int) or not minimum <= value <= MAX_COUNT:
        raise InputError(f"{parameter_name} must be a whole number from {minimum} to {MAX_COUNT:,}, not {value!r}.")
    return value


def validate_page(limit: int | None, offset: int) -> tuple[int, int]:
    """Return `limit` and `offset`. A `limit` of None becomes the maximum."""
    return MAX_COUNT if limit is None else validate_count(limit, "limit"), validate_count(offset, "offset")


def validate_number(value: object, parameter_name: str, minimum: float = -math.inf, maximum: float = math.inf) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not math.isfinite(value):
        raise InputError(f"{parameter_name} must be a number, not {value!r}.")
    if not minimum <= value <= maximum:
        raise InputError(f"{parameter_name} must be from {minimum:g} to {maximum:g}, not {value!r}.")
    return float(value)


def validate_timeout(value: object, parameter_name: str) -> float:
    return validate_number(value, parameter_name, MIN_TIMEOUT_SECONDS, MAX_TIMEOUT_SECONDS)


def validate_choice[T](value: object, parameter_name: str, choices: Iterable[T]) -> T:
    for choice in choices:
        if choice == value:
            return choice
    raise InputError(f"{parameter_name} must be one of {', '.join(map(str, choices))}; not {str(value)[:40]!r}.")


def validate_path(path: Any, parameter_name: str = "path") -> Path:
    if not isinstance(path, str | os.PathLike) or "\0" in os.fspath(path):
        raise InputError(f"{parameter_name} must be the name of a file or directory, not {path!r}.")
    return Path(path).expanduser()


def serialize_json(value: object, parameter_name: str) -> str:
    try:
        serialized = json.dumps(value, ensure_ascii=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"{parameter_name} must contain only JSON values: {error}.") from None
    level: list[Any] = [value]
    for _ in range(MAX_JSON_DEPTH):  # a deeper value could be stored, and then fail to be parsed
        containers = (item for item in level if isinstance(item, dict | list | tuple))
        level = [child for item in containers for child in (item.values() if isinstance(item, dict) else item)]
        if not level:
            return validate_text(serialized, parameter_name, MAX_JSON_CHARS)
    raise InputError(f"{parameter_name} is nested more than {MAX_JSON_DEPTH} levels deep. Flatten it.")


def serialize_metadata(value: object) -> str | None:
    if value is not None and not isinstance(value, Mapping):
        raise InputError(f"metadata must be a dict, not {type(value).__name__}.")
    return serialize_json(dict(value), "metadata") if value else None


def parse_time(value: object, parameter_name: str) -> datetime:
    """Return a datetime. A naive value stays naive, because only the space knows its time zone."""
    try:
        timestamp = _convert_to_datetime(value)
    except _AmbiguousTimeError:
        raise InputError(
            f"{parameter_name} is ambiguous: {str(value)[:40]!r} can be a compact date or Unix time. "
            "Write it like 2026-06-01T09:00:00+08:00."
        ) from None
    except ValueError, OverflowError, OSError, TypeError:
        raise InputError(
            f"{parameter_name} is not a time that can be read: {str(value)[:40]!r}. "
            "Write it like 2026-06-01T09:00:00+08:00."
        ) from None
    if not 1 < timestamp.year < 9000:
        raise InputError(f"{parameter_name} is in the year {timestamp.year}; it must be between the years 2 and 8999.")
    return timestamp


def parse_optional_time(value: object, parameter_name: str) -> datetime | None:
    return None if value is None or value == "" else parse_time(value, parameter_name)


def convert_to_utc(timestamp: datetime, default_timezone: tzinfo) -> datetime:
    return (timestamp if timestamp.tzinfo else timestamp.replace(tzinfo=default_timezone)).astimezone(UTC)


def parse_timezone(value: object) -> ZoneInfo:
    key = validate_name(value, "timezone")
    try:
        return ZoneInfo(key)
    except KeyError, ValueError, OSError:
        raise InputError(f"Unknown time zone {key!r}. Use an IANA name such as Asia/Taipei.") from None


def _convert_to_datetime(value: Any) -> datetime:
    if isinstance(value, datetime):
        return value
    if isinstance(value, date):
        return datetime.combine(value, datetime.min.time())
    if isinstance(value, str):
        value = re.sub(r"\s*(UTC|GMT|z)$", "Z", value.strip())
        if _NUMBER.fullmatch(value):
            return _convert_number(float(value))
        if match := _COMPACT_TIME_WITH_ZONE.fullmatch(value):
            value = "{}T{}{}".format(*match.groups())
        elif match := _YEAR_FIRST_TIME.fullmatch(value):
            year, month, day, hour, rest = match.groups()
            value = f"{year}-{month:0>2}-{day:0>2}" + (f"T{hour:0>2}{rest.replace(' ', '')}" if hour else "")
        return datetime.fromisoformat(value)
    if isinstance(value, bool):
        raise ValueError
    return _convert_number(value)


def _convert_number(number: float) -> datetime:
    """Read YYYYMMDD, YYYYMMDDhhmm, YYYYMMDDhhmmss, or Unix time in seconds or milliseconds."""
    digits = str(int(number))
    compact_time = _parse_compact_time(digits)
    # As Unix time, these are before 1973, in 1976 and after 2285, so an invalid one is a mistyped date.
    if number < _MIN_UNIX_SECONDS or (len(digits) == 12 and digits.startswith(("19", "20"))) or len(digits) > 13:
        if compact_time is None:
            raise ValueError
        return compact_time + timedelta(seconds=float(number % 1) if len(digits) == 14 else 0)
    unix_time = datetime.fromtimestamp(number / 1000 if number > _MAX_UNIX_SECONDS else number, UTC)
    # YYYYMMDDhh is Unix time in the 2030s. Only a future time is refused, so a clock's timestamp is always accepted.
    if compact_time and (len(digits) == 12 or unix_time > datetime.now(UTC) + timedelta(days=1)):
        raise _AmbiguousTimeError
    return unix_time


def _parse_compact_time(digits: str) -> datetime | None:
    if not _COMPACT_TIME.fullmatch(digits):
        return None
    try:
        return datetime.fromisoformat(f"{digits[:8]}T{digits[8:]:0<6}")
    except ValueError:
        return None
