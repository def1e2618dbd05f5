"""English grammatical cues."""

import re

from graphmem.text.protocol import CuePatterns

CUE_PATTERNS = CuePatterns(
    pleasantry=(
        r"\b(?:hi+|hello+|hey+|hiya|yo|howdy|greetings|good\s(?:morning|afternoon|evening|night|day)|morning|goodnight"
        r"|how(?:'s|\sis|\sare|\shave)\s(?:it\sgoing|you\sdoing|you\sbeen|you|things|everything|your\sday)(?:\stoday)?"
        r"|what'?s\sup|nice\sto\s(?:meet|see)\syou|long\stime\sno\ssee|thanks?(?:\sa\slot)?|thx|cheers|ok(?:ay)?"
        r"|yes|yeah|yep|nope|sure|cool|nice|great|got\sit|sounds\sgood"
        r"|bye|goodbye|see\s(?:you|ya)(?:\slater|\ssoon)?|lol|(?:ha){2,}|hm+)\b"
    ),
    personal=r"(?<!how (?:do|can) )\bi\b|\b(?:my|mine|we|our)\b",
    about_assistant=(
        r"\b(?:did|had|have) you\b|\byou(?:'d|'ve| had| have)? (?:\w+ed|said|told|gave|wrote|made|sent|came up)\b"
        r"|\byour (?:\w+ )?(?:advice|answers?|ideas?|recommendations?|suggestions?)\b"
    ),
    asks_when=r"\b(?:when|how long|(?:what|which) (?:day|date|month|year|time))\b",
    asks_past=(
        r"\b(?:used? to|did|was|were|before|previous(?:ly)?|former(?:ly)?|earlier"
        r"|history|ever|past|old|lived|worked|changed?)\b"
    ),
    continuation=r"^\W*(?:and|(?:what|how) about)\b",
    anaphora=r"\b(?:he|she|him|his|her|it|its|they|them|their|there|that|those)\b",
    forget_request=(
        r"\b(?:please|pls|forget|delete|erase|remove|(?:every|any)thing|stuff|memor(?:y|ies)|regarding|related"
        r"|(?:i|we)(?:'ve| have)? (?:said|told|mentioned))\b"
    ),
)

# These run on every recall candidate. `re` scans quickly for a leading \W but not for a leading \b, so they start
# with \W and the functions prepend a space to the text.
_FIRST_PERSON_PRONOUN = re.compile(r"\W(?:i|m(?:y|e|ine)|we|our)\b", re.ASCII)  # "m" is factored out for speed
_TIME_EXPRESSION = re.compile(
    r"\W(?=[ajlnrsty])"  # the initials of the alternatives, which rejects most words early
    r"(?:yesterday|today|tonight|tomorrow|recently|ago|just|since"
    r"|(?:last|next|this) (?:\w+day|week\w*|month|year|night))\b",
    re.ASCII,
)


def count_first_person_pronouns(folded_text: str) -> int:
    return len(_FIRST_PERSON_PRONOUN.findall(f" {folded_text}"))


def has_time_expression(folded_text: str) -> bool:
    return _TIME_EXPRESSION.search(f" {folded_text}") is not None
