import math
import subprocess
import sys

import pytest
import tiktoken
from bpe_openai import registry
from hypothesis import example, given
from hypothesis import strategies as st

from graphmem.text.tokens import count_tokens, get_frequency_rank


@pytest.fixture(scope="module")
def reference_encoding():
    """Return tiktoken's implementation over the bundled vocabulary file, so that the test needs no download."""
    return tiktoken.Encoding(**registry.o200k_base())


@given(st.text(st.sampled_from([*"abcXYZ019 \n\r\t.,'’!-/é我们猫臺灣のก🙂", "\u0301"])))
@example("<|endoftext|>")
def test_count_matches_tiktoken(reference_encoding, text):
    assert count_tokens(text) == len(reference_encoding.encode_ordinary(text))


@pytest.mark.parametrize(("word", "token_id"), [("hello", 24912), (" world", 2375), (" Xylqzt", math.inf)])
def test_frequency_rank_is_the_o200k_token_id(word, token_id):
    assert get_frequency_rank(word) == token_id


def test_count_has_no_length_limit():
    assert count_tokens(" cat" * 250_000) == 250_000


def test_counting_does_not_import_the_slow_wrapper():
    program = "import sys; from graphmem.text import tokens; tokens.count_tokens('a'); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", program], check=True, capture_output=True, text=True).stdout
    assert "bpe_openai" not in modules.split()
