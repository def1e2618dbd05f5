"""English sentence and clause boundaries."""

_INITIAL_OR_ABBREVIATION = r"\b(?:\p{Lu}|Mr|Mrs|Ms|Dr|Prof|St|Mt|Jr|Sr|No|vs|etc|e\.g|i\.e|Inc|Co|Ltd|Hon|Gen|Rev)"
_LIST_ITEM_NUMBER = r"(?:^|\n)\s{0,8}\d{1,2}"
_TERMINAL_PUNCTUATION = r"""[.!?]{1,4}["'”’)\]]{0,3}"""

SENTENCE_END_PATTERN = rf"(?<!{_INITIAL_OR_ABBREVIATION}|{_LIST_ITEM_NUMBER}){_TERMINAL_PUNCTUATION}\s++(?!\p{{Ll}})"
CLAUSE_SEPARATORS = ",;"

_CONJUNCTIONS = "and|but|because|so|although|though|while|plus|also|btw|anyway"
# Chat often has no punctuation, so a conjunction or a first-person pronoun also starts a clause.
CLAUSE_BOUNDARY_PATTERN = (
    rf"(?<!{_INITIAL_OR_ABBREVIATION}|\b(?:mrs?|ms|dr|prof|st))\.\s+|[,;!?]\s+|,(?=\p{{L}})|\s[-–]\s+|—"
    rf"|(?i:(?<!\b(?:{_CONJUNCTIONS}))\s+(?=(?:{_CONJUNCTIONS}|i|im|we|my)\b))"
)
