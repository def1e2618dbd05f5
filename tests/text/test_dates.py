from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from text_strategies import any_text

from graphmem.text.dates import extract_date_terms, find_periods

WEDNESDAY = date(2026, 6, 17)


@pytest.mark.parametrize(
    ("text", "first_day", "last_day"),
    [
        ("on May 8th, 2023", "2023-05-08", "2023-05-08"),
        ("the 8th of May", "2026-05-08", "2026-05-08"),
        ("on 24 December", "2025-12-24", "2025-12-24"),
        ("2025/3/9", "2025-03-09", "2025-03-09"),
        ("25/12/2025", "2025-12-25", "2025-12-25"),
        ("in March", "2026-03-01", "2026-03-31"),
        ("late Feb 2024", "2024-02-21", "2024-02-29"),
        ("last July", "2025-07-01", "2025-07-31"),
        ("last summer", "2025-06-01", "2025-08-31"),
        ("last weekend", "2026-06-13", "2026-06-14"),
        ("last Friday", "2026-06-12", "2026-06-12"),
        ("yesterday", "2026-06-16", "2026-06-16"),
        ("three days ago", "2026-06-14", "2026-06-14"),
        ("the past two weeks", "2026-06-03", "2026-06-17"),
        ("in 2019", "2019-01-01", "2019-12-31"),
        ("上個月", "2026-05-01", "2026-05-31"),
        ("上週五", "2026-06-12", "2026-06-12"),
        ("上周末", "2026-06-13", "2026-06-14"),
        ("去年十二月二十五號", "2025-12-25", "2025-12-25"),
        ("2023 年 7 月", "2023-07-01", "2023-07-31"),
        ("三月下旬", "2026-03-21", "2026-03-31"),
        ("前天", "2026-06-15", "2026-06-15"),
        ("兩個月前", "2026-04-01", "2026-04-30"),
    ],
)
def test_find_periods_resolves_time_expression(text, first_day, last_day):
    expected_range = (date.fromisoformat(first_day), date.fromisoformat(last_day) + timedelta(days=1))

    [period] = find_periods(text, WEDNESDAY)

    assert period.interpretations[0] == expected_range


@pytest.mark.parametrize(("text", "expected_day"), [("last Monday", date(2026, 6, 15)), ("上周一", date(2026, 6, 8))])
def test_last_weekday_follows_convention_of_its_language(text, expected_day):
    [period] = find_periods(text, WEDNESDAY)

    assert period.interpretations[0].start == expected_day


def test_find_periods_orders_mixed_language_expressions_by_specificity():
    periods = find_periods("yesterday 我说上个月 or May 8th", WEDNESDAY)

    assert [period.expression for period in periods] == ["may 8th", "上个月", "yesterday"]


@pytest.mark.parametrize(
    "text", ["May I ask?", "we march on", "room 2019", "February 30", "13月", "三个月的课", "晚上周围很安静"]
)
def test_find_periods_ignores_text_without_valid_time_expression(text):
    assert find_periods(text, WEDNESDAY) == []


@given(any_text, st.dates(date(1900, 1, 1), date(2200, 1, 1)))
def test_every_date_range_starts_before_it_ends(text, today):
    assert all(start < end for period in find_periods(text, today) for start, end in period.interpretations)


@given(st.dates(date(1950, 1, 1), date(2090, 1, 1)))
def test_date_term_is_equal_for_every_date_format(day):
    formatted_dates = [day.isoformat(), f"{day:%B} {day.day}", f"{day.day} {day:%b %Y}", f"{day.month}月{day.day}日"]

    for formatted_date in formatted_dates:
        assert extract_date_terms(formatted_date) == [f"{day:%m}m{day:%d}d"]


def test_digit_that_python_does_not_know_is_not_a_day():
    text = "may \U00011de0"  # TOLONG SIKI DIGIT ZERO, added in Unicode 17

    assert extract_date_terms(text) == []
    assert find_periods(text, WEDNESDAY) == []
