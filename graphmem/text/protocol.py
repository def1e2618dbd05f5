"""The interface between a language package, such as `en` or `zh`, and the language-neutral modules.

Patterns are source strings in the syntax of the `regex` package, without flags. The language-neutral modules join the
patterns of all languages into one alternation, so that mixed text is scanned once.
"""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, Protocol

type CalendarUnit = Literal["day", "week", "weekend", "month", "year"]

NUMERIC_YEAR_PATTERN = r"(?P<year>(?:19|20)\d\d)(?!\d)"


class CuePatterns(NamedTuple):
    """Patterns that match folded text."""

    pleasantry: str  # a greeting, thanks, acknowledgment or farewell
    personal: str  # the speaker asks about themselves
    about_assistant: str  # the query asks what the assistant said or did
    asks_when: str  # the query asks for a time or a duration
    asks_past: str  # the query asks about a past state
    continuation: str  # the query continues the previous one, as in "what about ..."
    anaphora: str  # a pronoun or demonstrative that refers to a previous message
    forget_request: str  # words of a request to forget that do not name what to forget


class DatePatterns(NamedTuple):
    """Alternative patterns for each type of time expression. They match folded text.

    Each comment lists the named groups that `dates` reads; those in brackets may be absent from a match.
    """

    day: Sequence[str]  # month, day, [year or offset]: "May 8th"
    month: Sequence[str]  # month, [month_part], [year or offset]: "late February 2024"
    relative_month_or_season: Sequence[str]  # offset, month or season: "last summer"
    season: Sequence[str]  # season, [year or offset]: "summer of 2023"
    recent_duration: Sequence[str]  # unit, [count]: "the past two weeks"
    units_ago: Sequence[str]  # count, unit: "three days ago"
    weekday: Sequence[str]  # weekday, [offset]: "last Friday"
    relative_unit: Sequence[str]  # offset, unit: "next month"
    relative_day: Sequence[str]  # no groups; the whole match is a key of `DateVocabulary.day_offsets`: "yesterday"
    year: Sequence[str]  # year or offset: "in 2019"


class DateVocabulary(NamedTuple):
    """The values of the words that `DatePatterns` captures. A word must not occur in two languages."""

    months: Mapping[str, int]  # January is 1; a month that is not listed is parsed as a number
    month_parts: Mapping[str, int]  # the index of a third of a month, from 0 to 2
    season_start_months: Mapping[str, int]  # in the northern hemisphere
    weekdays: Mapping[str, int]  # Monday is 0
    units: Mapping[str, CalendarUnit]
    offsets: Mapping[str, int]  # units from the current one: "last" is -1
    day_offsets: Mapping[str, int]  # days from today: "yesterday" is -1
    # True if a weekday with a negative offset is its most recent occurrence, even in the current week.
    # False if the offset counts calendar weeks.
    last_weekday_is_most_recent: bool


class Language(Protocol):
    """The data and rules of one language. A language package implements this with its module attributes."""

    STOP_WORDS: frozenset[str]  # folded words that produce no term on their own
    RELATED_TERM_ENDINGS: tuple[tuple[str, str], ...]  # pairs of endings by which two terms of one word differ
    CUE_PATTERNS: CuePatterns
    DATE_PATTERNS: DatePatterns
    DATE_VOCABULARY: DateVocabulary
    SENTENCE_END_PATTERN: str  # matches unfolded text, and includes the whitespace after the sentence
    CLAUSE_BOUNDARY_PATTERN: str  # matches unfolded, simplified text; the next clause starts where the match ends
    CLAUSE_SEPARATORS: str  # punctuation characters at which a long sentence may be split
    NUMBER_PATTERN: str  # a number that is not written in decimal digits, in a normalized name

    def extract_run_terms(self, run: str) -> Sequence[str]:
        """Return the terms of `run`, a non-empty run of folded letters and digits in the language's script."""

    def count_first_person_pronouns(self, folded_text: str) -> int: ...

    def has_time_expression(self, folded_text: str) -> bool:
        """Return whether `folded_text` has a common relative time expression, without resolving it."""

    def parse_number(self, word: str) -> int | None:
        """Return the value of `word`, or None if it is not a number word of this language."""
