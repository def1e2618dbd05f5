"""Finds time expressions, such as "May 8th" or "last weekend", and resolves them to date ranges."""

import calendar
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

import regex

from graphmem.text.languages import LANGUAGES
from graphmem.text.normalization import fold_text
from graphmem.text.protocol import NUMERIC_YEAR_PATTERN, CalendarUnit, DatePatterns

# A date without a year most likely means its latest occurrence, but may mean an earlier one or the next one.
_MAX_PAST_OCCURRENCES = 3
# The same inclusive bounds as in `validation.parse_time`.
_MIN_YEAR, _MAX_YEAR = 2, 8999
_MONTHS_PER_SEASON = 3
_DAYS_PER_MONTH_PART = 10
_MAX_DAYS_BY_UNIT: dict[CalendarUnit, int] = {"day": 1, "week": 7, "weekend": 7, "month": 31, "year": 366}

_VOCABULARIES = [language.DATE_VOCABULARY for language in LANGUAGES]
_MONTHS = {word: value for vocabulary in _VOCABULARIES for word, value in vocabulary.months.items()}
_MONTH_PARTS = {word: value for vocabulary in _VOCABULARIES for word, value in vocabulary.month_parts.items()}
_SEASON_START_MONTHS = {
    word: value for vocabulary in _VOCABULARIES for word, value in vocabulary.season_start_months.items()
}
_UNITS = {word: value for vocabulary in _VOCABULARIES for word, value in vocabulary.units.items()}
_OFFSETS = {word: value for vocabulary in _VOCABULARIES for word, value in vocabulary.offsets.items()}
_DAY_OFFSETS = {word: value for vocabulary in _VOCABULARIES for word, value in vocabulary.day_offsets.items()}


class DateRange(NamedTuple):
    start: date
    end: date  # exclusive


@dataclass(frozen=True)
class Period:
    """A time expression with its possible date ranges, the most likely first."""

    expression: str
    interpretations: tuple[DateRange, ...]


type _Match = regex.Match[str]
type _Resolver = Callable[[_Match, date], list[DateRange]]


class _Rule(NamedTuple):
    pattern: regex.Pattern[str]
    resolver: _Resolver


def find_periods(text: str, today: date) -> list[Period]:
    """Return the valid time expressions in `text`, resolved relative to `today`, the most specific first."""
    periods = []
    for match, resolver in _find_expressions(text, _RULES):
        if interpretations := _resolve_valid_ranges(resolver, match, today):
            periods.append(Period(match[0], interpretations))
    return periods


def extract_date_terms(text: str) -> list[str]:
    """Return a term such as "05m08d" for each distinct calendar day in `text`, regardless of its format."""
    terms = [
        f"{_parse_month(match['month']):02}m{_parse_number(match['day']):02}d"
        for match, _ in _find_expressions(text, [_DAY_RULE])
    ]
    return list(dict.fromkeys(terms))


def _find_expressions(text: str, rules: Sequence[_Rule]) -> Iterator[tuple[_Match, _Resolver]]:
    remaining_text = fold_text(text)
    for pattern, resolver in rules:
        # `regex` has newer Unicode tables than Python, so \d matches some digits that `int` rejects as unassigned.
        matches = [match for match in pattern.finditer(remaining_text) if match[0].isprintable()]
        for match in matches:
            yield match, resolver
        if matches:
            # Mask the matches, so that a less specific rule does not match a part of one.
            remaining_text = pattern.sub("|", remaining_text)


def _resolve_valid_ranges(resolver: _Resolver, match: _Match, today: date) -> tuple[DateRange, ...]:
    try:
        ranges = resolver(match, today)
    except ValueError, OverflowError:  # a date that does not exist, such as one in month 13
        return ()
    return tuple(
        date_range for date_range in ranges if date_range.start.year >= _MIN_YEAR and date_range.end.year <= _MAX_YEAR
    )


def _parse_number(word: str) -> int:
    if word.isdigit():
        return int(word)
    for language in LANGUAGES:
        if (value := language.parse_number(word)) is not None:
            return value
    raise KeyError(f"{word!r} is not a number in any supported language.")


def _parse_month(word: str) -> int:
    return _MONTHS[word] if word in _MONTHS else _parse_number(word)


def _make_day_range(start: date, day_count: int = 1) -> DateRange:
    return DateRange(start, start + timedelta(days=day_count))


def _make_month_range(year: int, month: int, month_count: int = 1) -> DateRange:
    return DateRange(_get_month_start(year, month), _get_month_start(year, month + month_count))


def _make_year_range(year: int) -> DateRange:
    return _make_month_range(year, month=1, month_count=12)


def _get_month_start(year: int, month: int) -> date:
    """Return the first day of `month`. A `month` outside 1 to 12 carries into an earlier or later year."""
    year_offset, month_index = divmod(month - 1, 12)
    return date(year + year_offset, month_index + 1, 1)


def _make_unit_range(unit: CalendarUnit, offset: int, today: date) -> DateRange:
    """Return the calendar unit that is `offset` units after the one that contains `today`. Weeks start on Monday."""
    monday = today + timedelta(weeks=offset, days=-today.weekday())
    match unit:
        case "day":
            return _make_day_range(today + timedelta(days=offset))
        case "week":
            return _make_day_range(monday, day_count=7)
        case "weekend":
            return _make_day_range(monday + timedelta(days=calendar.SATURDAY), day_count=2)
        case "month":
            return _make_month_range(today.year, today.month + offset)
        case "year":
            return _make_year_range(today.year + offset)


def _resolve_in_candidate_years(
    match: _Match, today: date, make_range: Callable[[int], DateRange | None]
) -> list[DateRange]:
    """Return `make_range(year)` for the year in `match`, or else for recent years, latest first, and the next one.

    `make_range` returns None if the date does not exist in a year.
    """
    years: Sequence[int]
    if match["year"]:
        years = [_parse_number(match["year"])]
    elif match["offset"]:
        years = [today.year + _OFFSETS[match["offset"]]]
    else:
        years = range(today.year + 1, today.year - _MAX_PAST_OCCURRENCES - 1, -1)
    ranges = [date_range for year in years if (date_range := make_range(year))]
    past_ranges = [date_range for date_range in ranges if date_range.start <= today]
    future_ranges = [date_range for date_range in ranges if date_range.start > today]
    return past_ranges[:_MAX_PAST_OCCURRENCES] + future_ranges[-1:]


def _resolve_day(match: _Match, today: date) -> list[DateRange]:
    month, day = _parse_month(match["month"]), _parse_number(match["day"])

    def make_range(year: int) -> DateRange | None:
        _, days_in_month = calendar.monthrange(year, month)
        return _make_day_range(date(year, month, day)) if day <= days_in_month else None

    return _resolve_in_candidate_years(match, today, make_range)


def _resolve_year_last_date(match: _Match, today: date) -> list[DateRange]:
    """Return both interpretations of a date such as 8/5/2026, which is in August or in May depending on the locale."""
    first, second = int(match["first"]), int(match["second"])
    month_day_pairs = dict.fromkeys([(first, second), (second, first)])
    return [_make_day_range(date(int(match["year"]), month, day)) for month, day in month_day_pairs if month <= 12]


def _resolve_month(match: _Match, today: date) -> list[DateRange]:
    month = _parse_month(match["month"])
    if not 1 <= month <= 12:
        return []

    def make_range(year: int) -> DateRange:
        month_range = _make_month_range(year, month)
        if not match["month_part"]:
            return month_range
        part_index = _MONTH_PARTS[match["month_part"]]
        start, end = month_range
        part_length = timedelta(days=_DAYS_PER_MONTH_PART)
        boundaries = [start, start + part_length, start + 2 * part_length, end]
        return DateRange(boundaries[part_index], boundaries[part_index + 1])

    return _resolve_in_candidate_years(match, today, make_range)


def _resolve_relative_month_or_season(match: _Match, today: date) -> list[DateRange]:
    """Return the latest occurrence that has ended ("last May"), the nearest ("this May") or the next ("next May")."""
    if match["season"]:
        month, month_count = _SEASON_START_MONTHS[match["season"]], _MONTHS_PER_SEASON
    else:
        month, month_count = _parse_month(match["month"]), 1
    ranges = [_make_month_range(today.year + year_offset, month, month_count) for year_offset in (-2, -1, 0, 1)]
    offset = _OFFSETS[match["offset"]]
    if offset < 0:
        return [date_range for date_range in ranges if date_range.end <= today][-1:]
    if offset > 0:
        return [date_range for date_range in ranges if date_range.start > today][:1]
    return [min(ranges, key=lambda date_range: max(date_range.start - today, today - date_range.end))]


def _resolve_season(match: _Match, today: date) -> list[DateRange]:
    month = _SEASON_START_MONTHS[match["season"]]
    return _resolve_in_candidate_years(match, today, lambda year: _make_month_range(year, month, _MONTHS_PER_SEASON))


def _resolve_recent_duration(match: _Match, today: date) -> list[DateRange]:
    unit_count = _parse_number(match["count"]) if match["count"] else 1
    day_count = unit_count * _MAX_DAYS_BY_UNIT[_UNITS[match["unit"]]]
    return [DateRange(today - timedelta(days=day_count), today + timedelta(days=1))]


def _resolve_units_ago(match: _Match, today: date) -> list[DateRange]:
    unit, unit_count = _UNITS[match["unit"]], _parse_number(match["count"])
    if unit == "week":  # seven days centered on the exact day, instead of a calendar week
        return [_make_day_range(today - timedelta(weeks=unit_count, days=3), day_count=7)]
    return [_make_unit_range(unit, -unit_count, today)]


def _resolve_weekday(match: _Match, today: date) -> list[DateRange]:
    vocabulary = next(vocabulary for vocabulary in _VOCABULARIES if match["weekday"] in vocabulary.weekdays)
    weekday = vocabulary.weekdays[match["weekday"]]
    latest_occurrence = today - timedelta(days=(today.weekday() - weekday) % 7)
    if not match["offset"]:
        return [_make_day_range(latest_occurrence), _make_day_range(latest_occurrence + timedelta(weeks=1))]
    offset = _OFFSETS[match["offset"]]
    if offset < 0 and vocabulary.last_weekday_is_most_recent:
        return [_make_day_range(latest_occurrence if latest_occurrence < today else today - timedelta(weeks=1))]
    week = _make_unit_range("week", offset, today)
    return [_make_day_range(week.start + timedelta(days=weekday))]


def _resolve_relative_unit(match: _Match, today: date) -> list[DateRange]:
    return [_make_unit_range(_UNITS[match["unit"]], _OFFSETS[match["offset"]], today)]


def _resolve_relative_day(match: _Match, today: date) -> list[DateRange]:
    return [_make_day_range(today + timedelta(days=_DAY_OFFSETS[match[0]]))]


def _resolve_year(match: _Match, today: date) -> list[DateRange]:
    return _resolve_in_candidate_years(match, today, _make_year_range)


def _compile_rule(resolver: _Resolver, *patterns: str) -> _Rule:
    return _Rule(regex.compile("|".join(patterns)), resolver)


def _merge_language_patterns() -> DatePatterns:
    """Return the patterns of all languages, concatenated for each type of expression."""
    patterns_by_type = zip(*(language.DATE_PATTERNS for language in LANGUAGES), strict=True)
    return DatePatterns(*(list(itertools.chain(*patterns)) for patterns in patterns_by_type))


_YEAR_FIRST_DATE_PATTERN = rf"(?<!\d){NUMERIC_YEAR_PATTERN}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?!\d)"
_YEAR_LAST_DATE_PATTERN = rf"(?<!\d)(?P<first>\d\d?)[-/.](?P<second>\d\d?)[-/.]{NUMERIC_YEAR_PATTERN}"
_YEAR_MONTH_PATTERN = rf"(?<!\d){NUMERIC_YEAR_PATTERN}-(?P<month>0[1-9]|1[0-2])(?!\d)"
_PATTERNS = _merge_language_patterns()

_DAY_RULE = _compile_rule(_resolve_day, _YEAR_FIRST_DATE_PATTERN, *_PATTERNS.day)
# In descending order of specificity.
_RULES = [
    _DAY_RULE,
    _compile_rule(_resolve_year_last_date, _YEAR_LAST_DATE_PATTERN),
    _compile_rule(_resolve_month, *_PATTERNS.month, _YEAR_MONTH_PATTERN),
    _compile_rule(_resolve_relative_month_or_season, *_PATTERNS.relative_month_or_season),
    _compile_rule(_resolve_season, *_PATTERNS.season),
    _compile_rule(_resolve_recent_duration, *_PATTERNS.recent_duration),
    _compile_rule(_resolve_units_ago, *_PATTERNS.units_ago),
    _compile_rule(_resolve_weekday, *_PATTERNS.weekday),
    _compile_rule(_resolve_relative_unit, *_PATTERNS.relative_unit),
    _compile_rule(_resolve_relative_day, *_PATTERNS.relative_day),
    _compile_rule(_resolve_year, *_PATTERNS.year),
]
