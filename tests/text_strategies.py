"""Hypothesis strategies for text that exercises the English and Chinese rules."""

from hypothesis import strategies as st

FRAGMENTS = [
    *["May", "last", " ", "week", "3", "29", "2024", "年", "月", "日", "上", "个", "周", "十", "两", "前", "-", "/"],
    *["ago", "in", "Friday", "summer", ". ", "。", "\n", "貓", "Dr", "past", "days", "999", "二〇", "几", "零", "号"],
    "next",
]
any_text = st.text() | st.lists(st.sampled_from(FRAGMENTS), max_size=30).map("".join)
