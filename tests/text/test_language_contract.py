"""The contract of `graphmem.text.protocol.Language`, checked for every language."""

import itertools
from datetime import date
from typing import NamedTuple, get_protocol_members

import pytest
import regex

from graphmem.text import en, zh
from graphmem.text.dates import find_periods
from graphmem.text.languages import LANGUAGES
from graphmem.text.normalization import fold_text
from graphmem.text.protocol import CuePatterns, DatePatterns, Language
from graphmem.text.sentences import split_sentences
from graphmem.text.terms import extract_terms

TODAY = date(2026, 6, 17)
DATE_WORD_TABLES = ["months", "month_parts", "season_start_months", "weekdays", "units", "offsets", "day_offsets"]
GROUP_NAMES_BY_EXPRESSION_TYPE = {
    "day": {"month", "day", "year", "offset"},
    "month": {"month", "month_part", "year", "offset"},
    "relative_month_or_season": {"offset", "month", "season"},
    "season": {"season", "year", "offset"},
    "recent_duration": {"unit", "count"},
    "units_ago": {"count", "unit"},
    "weekday": {"weekday", "offset"},
    "relative_unit": {"offset", "unit"},
    "relative_day": set(),
    "year": {"year", "offset"},
}


class Examples(NamedTuple):
    """Folded text in one language, except for `sentences`."""

    content_word: str
    word_for_three: str
    first_person_text: str
    sentences: list[str]
    cues: dict[str, str]
    time_expressions: dict[str, str]


EXAMPLES_BY_LANGUAGE = {
    en: Examples(
        content_word="cats",
        word_for_three="three",
        first_person_text="i fed my cat",
        sentences=["It rained. ", "We left."],
        cues={
            "forget_request": "please forget it",
            "pleasantry": "good morning",
            "personal": "where is my key",
            "about_assistant": "what did you recommend",
            "asks_when": "how long is the trip",
            "asks_past": "where did kit live before",
            "continuation": "what about kit",
            "anaphora": "where does she live",
        },
        time_expressions={
            "day": "may 8th",
            "month": "late february 2024",
            "relative_month_or_season": "last summer",
            "season": "summer of 2023",
            "recent_duration": "the past two weeks",
            "units_ago": "three days ago",
            "weekday": "last friday",
            "relative_unit": "next month",
            "relative_day": "yesterday",
            "year": "in 2019",
        },
    ),
    zh: Examples(
        content_word="熊猫",
        word_for_three="三",
        first_person_text="我喂了我的猫",
        sentences=["下雨了。", "我們走了。"],
        cues={
            "forget_request": "请忘掉这个",
            "pleasantry": "早上好",
            "personal": "我的钥匙在哪",
            "about_assistant": "你推荐过什么",
            "asks_when": "旅行要多久",
            "asks_past": "小王以前住哪",
            "continuation": "那小王呢",
            "anaphora": "她住哪",
        },
        time_expressions={
            "day": "五月八号",
            "month": "2024年2月下旬",
            "season": "去年夏天",
            "recent_duration": "最近两周",
            "units_ago": "三天前",
            "weekday": "上周五",
            "relative_unit": "下个月",
            "relative_day": "昨天",
            "year": "2019年",
        },
    ),
}


@pytest.fixture(params=LANGUAGES, ids=lambda language: language.__name__.rpartition(".")[2])
def language(request):
    return request.param


@pytest.fixture
def examples(language):
    return EXAMPLES_BY_LANGUAGE[language]


def get_date_words(language, table_name):
    return set(getattr(language.DATE_VOCABULARY, table_name))


def test_language_defines_every_protocol_member(language):
    assert get_protocol_members(Language) <= set(dir(language))


def test_word_lists_are_folded(language):
    words = language.STOP_WORDS.union(*(get_date_words(language, table_name) for table_name in DATE_WORD_TABLES))

    assert [word for word in words if fold_text(word) != word] == []


def test_stop_words_produce_no_terms(language):
    assert [word for word in language.STOP_WORDS if language.extract_run_terms(word)] == []


def test_extract_terms_dispatches_to_language(language, examples):
    expected_terms = list(language.extract_run_terms(examples.content_word))

    assert expected_terms != []
    assert extract_terms(examples.content_word) == expected_terms


def test_patterns_can_be_joined_into_alternation(language):
    date_patterns = itertools.chain.from_iterable(language.DATE_PATTERNS)
    default_flags = regex.compile("").flags

    for source in [*language.CUE_PATTERNS, *date_patterns, language.SENTENCE_END_PATTERN, language.NUMBER_PATTERN]:
        pattern = regex.compile(source)
        assert pattern.flags == default_flags
        assert pattern.groups == len(pattern.groupindex)  # joining would renumber an unnamed group
        assert pattern.search("") is None


@pytest.mark.parametrize("cue_name", CuePatterns._fields)
def test_cue_pattern_matches_its_example_but_not_content_word(language, examples, cue_name):
    pattern = regex.compile(getattr(language.CUE_PATTERNS, cue_name))

    assert pattern.search(examples.cues[cue_name])
    assert not pattern.search(examples.content_word)


def test_first_person_pronouns_are_counted(language, examples):
    assert language.count_first_person_pronouns(examples.first_person_text) == 2
    assert language.count_first_person_pronouns(examples.content_word) == 0


def test_relative_time_expression_is_detected(language, examples):
    assert language.has_time_expression(examples.time_expressions["relative_day"])
    assert not language.has_time_expression(examples.content_word)


def test_date_patterns_use_only_documented_groups(language):
    for expression_type, sources in language.DATE_PATTERNS._asdict().items():
        for source in sources:
            assert set(regex.compile(source).groupindex) <= GROUP_NAMES_BY_EXPRESSION_TYPE[expression_type]


def test_every_supported_expression_type_matches_and_resolves(language, examples):
    supported_types = {name for name in DatePatterns._fields if getattr(language.DATE_PATTERNS, name)}
    assert set(examples.time_expressions) == supported_types

    for expression_type, text in examples.time_expressions.items():
        match = regex.search("|".join(getattr(language.DATE_PATTERNS, expression_type)), text)
        assert [period.expression for period in find_periods(text, TODAY)] == [match[0]]


def test_number_word_is_matched_and_parsed(language, examples):
    assert regex.fullmatch(language.NUMBER_PATTERN, examples.word_for_three)
    assert language.parse_number(examples.word_for_three) == 3
    assert language.parse_number(examples.content_word) is None


def test_language_shares_no_date_or_number_word_with_other_languages(language, examples):
    for other_language in set(LANGUAGES) - {language}:
        assert other_language.parse_number(examples.word_for_three) is None
        for table_name in DATE_WORD_TABLES:
            assert get_date_words(language, table_name).isdisjoint(get_date_words(other_language, table_name))


def test_sentence_end_pattern_splits_sentences(language, examples):
    text = "".join(examples.sentences)

    assert regex.search(language.SENTENCE_END_PATTERN, text).end() == len(examples.sentences[0])
    assert [span.get_text(text) for span in split_sentences(text)] == examples.sentences
