"""English number words."""

CARDINALS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_QUANTIFIER_VALUES = {"a": 1, "an": 1, "couple": 2, "few": 3}
_VALUES_BY_WORD = {word: value for value, word in enumerate(CARDINALS, start=1)} | _QUANTIFIER_VALUES

NUMBER_PATTERN = r"\b(?:[ivx]+|one|two|three|four|five|six|seven|eight|nine|ten)\b"  # includes Roman numerals


def parse_number(word: str) -> int | None:
    return _VALUES_BY_WORD.get(word)
