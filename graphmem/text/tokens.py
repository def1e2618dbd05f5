"""Counts tokens with o200k, the encoding of current OpenAI models. The vocabulary ships in bpe-openai's wheel."""

import functools
import math
from collections.abc import Callable
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from typing import Protocol

type TokenCounter = Callable[[str], int]

_SLICE_CHARS = 100_000


class _Tokenizer(Protocol):
    def count(self, text: str) -> int: ...

    def encode(self, text: str) -> list[int]: ...


def count_tokens(text: str) -> int:
    return _load_tokenizer().count(text)


def count_tokens_up_to(text: str, max_tokens: int) -> int | None:
    """Return the token count of `text`, or None as soon as it exceeds `max_tokens`."""
    token_count = 0
    for start in range(0, len(text), _SLICE_CHARS):
        token_count += count_tokens(text[start : start + _SLICE_CHARS])
        if token_count > max_tokens:
            return None
    return token_count


def get_frequency_rank(word: str) -> float:
    """Return the token id of `word`, or infinity if it is not a single token. BPE ids ascend as frequency falls."""
    token_ids = _load_tokenizer().encode(word)
    return token_ids[0] if len(token_ids) == 1 else math.inf


def is_common_word(word: str) -> bool:
    """Return whether `word` is more frequent in lowercase than capitalized, unlike a proper noun."""
    return get_frequency_rank(" " + word.lower()) < get_frequency_rank(" " + word.capitalize())


@functools.cache
def _load_tokenizer() -> _Tokenizer:
    """Load the Rust extension module without its Python wrapper.

    The wrapper parses three vocabularies on import, which takes 0.5 s, and rejects texts over 200,000 tokens.
    """
    package_spec = find_spec("bpe_openai")
    extension_spec = package_spec and PathFinder.find_spec("_bindings", package_spec.submodule_search_locations)
    if extension_spec is None or extension_spec.loader is None:
        raise ModuleNotFoundError("The bpe-openai package is not installed. Reinstall graphmem.", name="bpe_openai")
    extension = module_from_spec(extension_spec)
    extension_spec.loader.exec_module(extension)
    tokenizer: _Tokenizer = extension.tokenizer_for_encoding("o200k_base")
    return tokenizer
