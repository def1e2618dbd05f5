"""English time expressions."""

from graphmem.text.en.numbers import CARDINALS
from graphmem.text.protocol import NUMERIC_YEAR_PATTERN, DatePatterns, DateVocabulary

_MONTH_NAMES = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_MONTHS_BY_NAME = {name: month for month, name in enumerate(_MONTH_NAMES, start=1)}
_MONTHS_BY_ABBREVIATION = {name[:3]: month for name, month in _MONTHS_BY_NAME.items()} | {"sept": 9}
_WEEKDAY_NAMES = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

DATE_VOCABULARY = DateVocabulary(
    months=_MONTHS_BY_NAME | _MONTHS_BY_ABBREVIATION,
    month_parts={"early": 0, "beginning of": 0, "start of": 0, "mid": 1, "middle of": 1, "late": 2, "end of": 2},
    season_start_months={"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12},
    weekdays={name: weekday for weekday, name in enumerate(_WEEKDAY_NAMES)},
    units={"day": "day", "weekend": "weekend", "week": "week", "month": "month", "year": "year"},
    offsets={"last": -1, "this past": -1, "previous": -1, "this": 0, "next": 1},
    day_offsets={
        "day before yesterday": -2,
        "yesterday": -1,
        "last night": -1,
        "day after tomorrow": 2,
        "tomorrow": 1,
        "today": 0,
        "tonight": 0,
        "this morning": 0,
        "this afternoon": 0,
        "this evening": 0,
    },
    last_weekday_is_most_recent=True,
)

_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_MONTH_PART = rf"(?P<month_part>{'|'.join(DATE_VOCABULARY.month_parts)})"
_SEASON = rf"(?P<season>{'|'.join(DATE_VOCABULARY.season_start_months)})"
_WEEKDAY = rf"(?P<weekday>{'|'.join(DATE_VOCABULARY.weekdays)})"
_UNIT = rf"(?P<unit>{'|'.join(DATE_VOCABULARY.units)})s?\b"
_OFFSET = rf"\b(?P<offset>{'|'.join(DATE_VOCABULARY.offsets)})"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?\b"
_YEAR_SUFFIX = rf"(?:,? ?(?:of )?(?:{NUMERIC_YEAR_PATTERN}|{_OFFSET} year))"
_COUNT = rf"\b(?:a )?(?P<count>\d{{1,3}}|{'|'.join(CARDINALS)}|couple|few|an?)(?: of)?"

DATE_PATTERNS = DatePatterns(
    day=[rf"\b{_MONTH} (?:the )?{_DAY}{_YEAR_SUFFIX}?", rf"\b{_DAY} (?:of )?{_MONTH}{_YEAR_SUFFIX}?"],
    month=[
        rf"\b{_MONTH_PART}[ -]{_MONTH}{_YEAR_SUFFIX}?",
        rf"\b{_MONTH}{_YEAR_SUFFIX}",
        # The preposition distinguishes the month from the verb "may".
        rf"(?<=\b(?:in|of|during|since|until|between|before|after|around|through) ){_MONTH}",
        r"\b(?P<month>january|february|july|september|october|november|december)\b(?<!(?:last|this|next) \w+)",
    ],
    relative_month_or_season=[rf"{_OFFSET} (?:{_SEASON}\b|{_MONTH})"],
    season=[rf"\b{_SEASON}{_YEAR_SUFFIX}", rf"(?<=\b(?:in|during|over) (?:the )?){_SEASON}\b"],
    recent_duration=[
        rf"\b(?:the (?:last|past)|(?<!this )past)(?: {_COUNT})? {_UNIT}(?! of)",
        rf"\blast {_COUNT} {_UNIT}",
    ],
    units_ago=[rf"{_COUNT} {_UNIT} ago\b"],
    weekday=[rf"(?:{_OFFSET} )?\b{_WEEKDAY}\b"],
    relative_unit=[rf"{_OFFSET} {_UNIT}(?! of)"],
    relative_day=[rf"\b(?:{'|'.join(DATE_VOCABULARY.day_offsets)})\b"],
    year=[rf"(?<=\b(?:in|of|during|since|until|before|after) ){NUMERIC_YEAR_PATTERN}"],
)
