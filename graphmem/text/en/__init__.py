"""English data and rules. This package implements `graphmem.text.protocol.Language`."""

from graphmem.text.en.cues import CUE_PATTERNS, count_first_person_pronouns, has_time_expression
from graphmem.text.en.dates import DATE_PATTERNS, DATE_VOCABULARY
from graphmem.text.en.numbers import NUMBER_PATTERN, parse_number
from graphmem.text.en.sentences import CLAUSE_BOUNDARY_PATTERN, CLAUSE_SEPARATORS, SENTENCE_END_PATTERN
from graphmem.text.en.terms import RELATED_TERM_ENDINGS, STOP_WORDS, extract_run_terms

__all__ = [
    "CLAUSE_BOUNDARY_PATTERN",
    "CLAUSE_SEPARATORS",
    "CUE_PATTERNS",
    "DATE_PATTERNS",
    "DATE_VOCABULARY",
    "NUMBER_PATTERN",
    "RELATED_TERM_ENDINGS",
    "SENTENCE_END_PATTERN",
    "STOP_WORDS",
    "count_first_person_pronouns",
    "extract_run_terms",
    "has_time_expression",
    "parse_number",
]
