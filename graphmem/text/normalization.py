"""Unicode folding, script detection, and the normalized keys by which names are matched.

Name keys and prefixes are stored, so a change to them is a change of the store format.
"""

import functools
import unicodedata

import opencc
import regex

# The contents of a character class for scripts that are written without spaces. Each character is one token.
UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
# A letter, digit or combining mark of any other script. The set difference requires `regex.V1`.
SPACED_CHARACTER_CLASS = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED_SCRIPTS}]]"

HAN_CHARACTER = regex.compile(r"\p{Han}")
SPACED_WORD = regex.compile(rf"{SPACED_CHARACTER_CLASS}+", regex.V1)
_UNSPACED_CHARACTER = regex.compile(f"[{UNSPACED_SCRIPTS}]")
_KANA_PAIR = regex.compile(r"[\p{Hiragana}\p{Katakana}]{2}")
# A trailing + or # is part of a token, as in C++ and C#.
_NAME_TOKEN = regex.compile(
    rf"[{UNSPACED_SCRIPTS}]|{SPACED_CHARACTER_CLASS}+(?:[+#]+(?!{SPACED_CHARACTER_CLASS}))?", regex.V1
)

_LATIN_CODE_POINTS = range(0x250)  # Basic Latin to Latin Extended-B
_LATIN_EXTENDED_ADDITIONAL_CODE_POINTS = range(0x1E00, 0x1F00)
# The threshold is low because one Han character carries about as much information as four letters.
_MIN_HAN_FRACTION = 1 / 8


class _SimplificationTable(dict[int, str]):
    """A lazily filled `str.translate` table from traditional to simplified Chinese.

    It maps single characters, so that offsets are preserved and the result does not depend on the context.
    """

    def __missing__(self, code_point: int) -> str:
        character = chr(code_point)
        simplified = _load_converter().convert(character) if HAN_CHARACTER.match(character) else character
        self[code_point] = simplified if len(simplified) == 1 else character
        return self[code_point]


class _FoldingTable(dict[int, str]):
    """A lazily filled `str.translate` table for `fold_text`."""

    def __missing__(self, code_point: int) -> str:
        character = chr(code_point)
        if unicodedata.category(character) == "Cf":  # zero-width and direction marks
            folded = ""
        elif code_point in _LATIN_CODE_POINTS or code_point in _LATIN_EXTENDED_ADDITIONAL_CODE_POINTS:
            # Latin text is often typed without accents.
            decomposed = unicodedata.normalize("NFD", character)
            folded = "".join(component for component in decomposed if not unicodedata.combining(component))
        elif character == "’":
            folded = "'"
        else:
            folded = _SIMPLIFICATION_TABLE[code_point]
        self[code_point] = folded
        return folded


_SIMPLIFICATION_TABLE = _SimplificationTable()
_FOLDING_TABLE = _FoldingTable()


@functools.cache
def _load_converter() -> opencc.OpenCC:
    return opencc.OpenCC("t2s")


def simplify_chinese(text: str) -> str:
    """Return `text` in simplified Chinese characters, with the same length."""
    return text if text.isascii() else text.translate(_SIMPLIFICATION_TABLE)


def normalize_for_models(text: str) -> str:
    """Return `text` in simplified Chinese, on which models perform better. Japanese text is returned unchanged."""
    return text if text.isascii() or _KANA_PAIR.search(text) else simplify_chinese(text)


def fold_text(text: str) -> str:
    """Return `text` without the differences that matching ignores: case, width, accents and Chinese script."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFKC", text).casefold().translate(_FOLDING_TABLE)


def is_unspaced(token: str) -> bool:
    """Return whether `token` starts with a character of a script that is written without spaces."""
    return bool(_UNSPACED_CHARACTER.match(token))


def is_chinese(text: str) -> bool:
    """Return whether Han characters make up more than `_MIN_HAN_FRACTION` of `text`."""
    return not text.isascii() and len(HAN_CHARACTER.findall(text)) > _MIN_HAN_FRACTION * len(text)


def normalize_name(name: str) -> str:
    """Return the key of `name`: its folded tokens joined by spaces, which is equal for variant spellings."""
    folded_name = fold_text(name)
    return " ".join(_NAME_TOKEN.findall(folded_name)) or folded_name.strip()


def is_key_within(key: str, text_key: str) -> bool:
    """Return whether a text contains a name. Both arguments are results of `normalize_name`."""
    return f" {key} " in f" {text_key} "


def get_name_prefix(key: str) -> str:
    """Return the indexed prefix of the name key `key`: its first word, or two tokens in an unspaced script."""
    tokens = key.split(" ", 2)
    return "".join(tokens[:2]) if is_unspaced(tokens[0]) else tokens[0]


def get_name_prefixes(text_key: str) -> set[str]:
    """Return the prefix of every name that could occur in the normalized text `text_key`."""
    tokens = text_key.split(" ")
    next_tokens = [*tokens[1:], ""]
    return {
        token + next_token if is_unspaced(token) else token
        for token, next_token in zip(tokens, next_tokens, strict=True)
    }
