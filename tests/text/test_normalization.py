from hypothesis import given
from text_strategies import any_text

from graphmem.text.normalization import simplify_chinese


@given(any_text)
def test_simplify_chinese_preserves_length(text):
    assert len(simplify_chinese(text)) == len(text)
