"""Scores how strongly a sentence reports an experience of its speaker, and detects emotions. Both use patterns."""

import regex

from graphmem.text import cues
from graphmem.text.normalization import fold_text
from graphmem.text.terms import extract_terms

QUOTATION_MASK = "\ufffc"  # replaces each quoted character in the sentences from `statements.asserted`

_MAX_SENTENCE_CHARS = 400
_MIN_SENTENCE_TERMS = 2

_PAST_ACTION_WEIGHT = 2
_TIME_EXPRESSION_WEIGHT = 1
_NUMBER_OR_NAME_WEIGHT = 1
_EMOTION_WEIGHT = 0.5

_PAST_ACTION = regex.compile(
    r"\b(?:i|we)(?:'ve| have)?(?: (?:just|also|even|finally|recently|actually))? (?!need\b|wanted\b|used\b)"
    r"(?:\w{2,}ed|went|got|had|took|made|saw|met|bought|found|lost|won|ran|began|left|sold|ate|broke|paid|owe|quit)\b|[了过]"
)
_NUMBER_OR_NAME = regex.compile(r"\d|(?<=\p{Ll} )(?!I\b)\p{Lu}")
_PATTERNS_BY_EMOTION = {
    "happy": "happy|glad|thrilled|delighted|开心|高兴",
    "excited": "excited|兴奋|激动",
    "proud": "proud|自豪|骄傲",
    "grateful": "grateful|thankful|感激",
    "sad": "sad|upset|heartbroken|难过|伤心",
    "worried": "worried|anxious|nervous|scared|afraid|担心|紧张|害怕",
    "angry": "angry|furious|annoyed|生气",
}
# Matches a whole emotion word that is not negated. The name of the matching group is the emotion.
_EMOTION = regex.compile(
    r"(?<!(?:not|n't|never) (?:\w+ )?|[不没].?|\p{Latin})(?:"
    + "|".join(f"(?P<{emotion}>{pattern})" for emotion, pattern in _PATTERNS_BY_EMOTION.items())
    + r")(?!\p{Latin})"
)


def score_salience(sentence: str) -> float:
    """Return the sum of the weights of the cues in `sentence`; 0 if it is unsuitable for quoting."""
    if (
        len(sentence) > _MAX_SENTENCE_CHARS
        or QUOTATION_MASK in sentence
        or len(extract_terms(sentence)) < _MIN_SENTENCE_TERMS
        or cues.is_small_talk(sentence)
    ):
        return 0
    folded_sentence = fold_text(sentence)
    return (
        _PAST_ACTION_WEIGHT * bool(_PAST_ACTION.search(folded_sentence))
        + _TIME_EXPRESSION_WEIGHT * cues.has_time_expression(folded_sentence)
        + _NUMBER_OR_NAME_WEIGHT * bool(_NUMBER_OR_NAME.search(sentence))
        + _EMOTION_WEIGHT * bool(_EMOTION.search(folded_sentence))
    )


def find_emotion(text: str) -> str | None:
    """Return the first emotion that `text` expresses, such as "proud"."""
    match = _EMOTION.search(fold_text(text))
    return match.lastgroup if match else None
