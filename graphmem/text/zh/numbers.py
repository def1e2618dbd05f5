"""Chinese numerals."""

_DIGIT_VALUES = {digit: value for value, digit in enumerate("零一二三四五六七八九")} | {"〇": 0, "两": 2}
_QUANTIFIER_VALUES = {"几": 3}

NUMBER_PATTERN = r"[零一二两三四五六七八九十百千]"


def parse_number(word: str) -> int | None:
    """Return the value of a numeral below 100, such as 二十五, or of a digit sequence, such as 二〇二六."""
    if word in _QUANTIFIER_VALUES:
        return _QUANTIFIER_VALUES[word]
    if "十" in word:
        tens, _, ones = word.partition("十")
        return _DIGIT_VALUES.get(tens, 1) * 10 + _DIGIT_VALUES.get(ones, 0)
    if word and all(digit in _DIGIT_VALUES for digit in word):
        return int("".join(str(_DIGIT_VALUES[digit]) for digit in word))
    return None
