"""The supported languages. Text is often mixed, so the rules of every language apply to every text."""

from graphmem.text import en, zh
from graphmem.text.protocol import Language

LANGUAGES: tuple[Language, ...] = (en, zh)

# The script of a run of letters selects the language that extracts its terms.
SPACED_SCRIPT_LANGUAGE: Language = en
UNSPACED_SCRIPT_LANGUAGE: Language = zh
