import pytest
from hypothesis import given
from hypothesis import strategies as st
from text_strategies import any_text

from graphmem.errors import InputError
from graphmem.validation import parse_time


@given(any_text | st.floats() | st.integers() | st.none() | st.booleans())
def test_parse_time_returns_time_in_range_or_raises_input_error(value):
    try:
        assert 1 < parse_time(value, "at").year < 9000
    except InputError as error:
        assert str(error).startswith("at ")


@pytest.mark.parametrize(
    "value", ["2026-06-01T09:05Z", "2026/6/1 9:05 UTC", "2026-06-01 17:05:00 +0800", 1780304700, "1780304700000"]
)
def test_parse_time_accepts_equivalent_formats(value):
    assert parse_time(value, "at").timestamp() == 1780304700


@pytest.mark.parametrize("convert", [int, float, str, "{}.0".format])
@pytest.mark.parametrize(
    ("number", "expected_time"),
    [
        (20260601, "2026-06-01T00:00:00"),
        (202606010900, "2026-06-01T09:00:00"),
        (199912312359, "1999-12-31T23:59:00"),
        (20260601100507, "2026-06-01T10:05:07"),
        (157766400000, "1975-01-01T00:00:00+00:00"),
        (1706010912, "2024-01-23T11:55:12+00:00"),
        (2000000000, "2033-05-18T03:33:20+00:00"),
    ],
)
def test_parse_time_distinguishes_compact_time_from_unix_time(convert, number, expected_time):
    assert parse_time(convert(number), "at").isoformat() == expected_time


@pytest.mark.parametrize("value", ["202606010905Z", "20260601170500+08:00", "20260601170500 +0800"])
def test_parse_time_accepts_compact_time_with_zone(value):
    assert parse_time(value, "at").timestamp() == 1780304700


@pytest.mark.parametrize("convert", [int, str])
@pytest.mark.parametrize(
    "number", [2096060109, 186306010900, 202613010900, 20260601250000, 20260601100000123, 20260231]
)
def test_parse_time_rejects_ambiguous_or_invalid_compact_time(convert, number):
    with pytest.raises(InputError, match=f"^since .*{number}"):
        parse_time(convert(number), "since")
