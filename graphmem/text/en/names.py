"""Word lists and patterns for filtering the English names that a recognizer proposes."""

import regex

from graphmem.records import EntityKind

# Up to six capitalized words, with lowercase particles between them.
WELL_FORMED_NAME = regex.compile(
    r"\p{Lu}[\p{Latin}\d'’.&-]*(?: (?:(?:of|the|de|la|van|von|&) )*[\p{Lu}\d][\p{Latin}\d'’.&-]*){0,5}"
)
CAPITALIZED_WORD_START = regex.compile(r"\b(?!I\b)\p{Lu}")
PLURAL_ACRONYM_OR_GERUND = regex.compile(r"(?:\p{Lu}{2}\p{Ll}*s|\p{Ll}{4}ing)$")  # "PDFs", "Kickboxing"
INTERJECTION = regex.compile("y[eu]p|nah|hey+|hi+|aw+|oh+|wow+|whoa|woah|congrats|yeah|(?:ha)+")

# A word is capitalized after one of these characters whether or not it is a name.
SENTENCE_BOUNDARY_CHARACTERS = '.!?:"“-–—'
NON_PLACE_ACRONYMS = frozenset(["AI"])

WORDS_BEFORE_PLACE = frozenset(["in", "to", "from", "at", "near", "around", "visit", "visited", "visiting"])
WORDS_BEFORE_PRODUCT = frozenset(
    ["on", "via", "use", "uses", "used", "using", "play", "playing", "install", "installed"]
)
KINDS_BY_LAST_WORD: dict[str, EntityKind] = {
    **dict.fromkeys(["Airport", "Avenue", "Beach", "Bridge", "Castle", "Fountain", "Island", "Lake"], "place"),
    **dict.fromkeys(["Market", "Mountain", "Mountains", "Museum", "Palace", "River", "Road", "Square"], "place"),
    **dict.fromkeys(["Station", "Street"], "place"),
    **dict.fromkeys(["Championship", "Conference", "Festival", "Marathon", "Party"], "topic"),
}
