from hypothesis import given
from hypothesis import strategies as st
from text_strategies import any_text

from graphmem.text.sentences import split_passages, split_sentences
from graphmem.text.tokens import count_tokens


@given(any_text, st.integers(8, 60))
def test_passages_cover_text_within_token_limit(text, max_tokens):
    passages = [span.get_text(text) for span in split_passages(text, max_tokens)]

    assert "".join(passages) == text
    assert all(count_tokens(passage) <= max_tokens + 4 for passage in passages)


def test_split_sentences_handles_abbreviations_decimals_and_chinese_punctuation():
    text = "Dr. Ng paid $3.50 for tea. Why? 好貴！真的。"

    sentences = [span.get_text(text) for span in split_sentences(text)]

    assert sentences == ["Dr. Ng paid $3.50 for tea. ", "Why? ", "好貴！", "真的。"]
