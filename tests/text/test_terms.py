from hypothesis import given
from text_strategies import any_text

from graphmem.text.terms import extract_terms

LUCENE_SYNTAX_CHARACTERS = frozenset('+-&|!(){}[]^"~*?:\\/ \t\n')


@given(any_text)
def test_terms_contain_no_lucene_syntax(text):
    for term in extract_terms(text):
        assert term != ""
        assert LUCENE_SYNTAX_CHARACTERS.isdisjoint(term)


def test_terms_ignore_case_inflection_accents_and_width():
    assert extract_terms("She BOUGHT two cafés’ ｃａｔｓ") == extract_terms("buying two cafe cat")


def test_terms_are_equal_for_traditional_and_simplified_chinese():
    assert extract_terms("帶貓") == extract_terms("带猫") == ["带", "带猫", "猫"]
