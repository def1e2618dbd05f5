"""Explains a candidate's score in words, for `Item.why`."""

from collections.abc import Mapping

from graphmem.recall.candidates import Hit
from graphmem.recall.query.parser import ParsedQuery

_REASONS_BY_SIGNAL = {
    "meaning": "is close in meaning",
    "speaker": "is by or about the person asked about",
    "period": "is from the period asked about",
    "near_period": "is near the period asked about",
    "answers": "answers a matching question",
    "same_turn": "was sent together with a match",
    "previous": "follows a match",
    "two_before": "follows a match",
    "next": "leads up to a match",
    "two_after": "leads up to a match",
    "thread": "is in a matching session, day or document",
    "asked_assistant": "is the assistant's own turn",
    "titled": "is in a document that the query names",
    "importance": "is important",
    "recency": "is recent",
}
_DEFAULT_REASON = "is next to a match"
_MAX_REASONS = 3
_MAX_LISTED_TERMS = 4
_MAX_CONTRIBUTION_RATIO = 10  # of the largest contribution to the smallest one that is mentioned
_UNSPECIFIC_SIGNALS = ("speaker", "thread")  # many candidates have them, so their contributions count half
_MIN_NOTABLE_SIMILARITY = 0.5  # nearly every candidate has some similarity
_NEGLIGIBLE_CONTRIBUTION = 1e-9  # still positive, so that it is mentioned if nothing else contributes


def explain_score(
    query: ParsedQuery,
    hit: Hit | None,
    signals: Mapping[str, float],
    weights: Mapping[str, float],
    propagated_reasons: Mapping[str, str],
) -> str:
    """Return the reasons for the signals that contribute most. `hit` is None if only expansion found the candidate."""
    reasons = _REASONS_BY_SIGNAL | dict(propagated_reasons)
    if hit:
        terms = (query.terms[index] for index in sorted(hit.term_indexes)[:_MAX_LISTED_TERMS])
        entity_names = (query.entities[index].names[0] for index in hit.entity_indexes)
        reasons["keywords"] = f"has the keywords {', '.join(terms)}"
        reasons["entity"] = f"mentions {', '.join(entity_names)}"

    contributions = {name: weights[name] * value for name, value in signals.items() if name in reasons}
    for name in _UNSPECIFIC_SIGNALS:
        if name in contributions:
            contributions[name] /= 2
    if signals["meaning"] < _MIN_NOTABLE_SIMILARITY:
        contributions["meaning"] = min(contributions["meaning"], _NEGLIGIBLE_CONTRIBUTION)

    min_contribution = max(contributions.values()) / _MAX_CONTRIBUTION_RATIO
    main_reasons = [
        reasons[name]
        for name in sorted(contributions, key=contributions.__getitem__, reverse=True)
        if contributions[name] > 0 and contributions[name] >= min_contribution
    ]
    return "; ".join(list(dict.fromkeys(main_reasons))[:_MAX_REASONS]) or _DEFAULT_REASON
