"""The guards that keep the extractor, an LLM or a tool from overriding a value. They apply at write time. No I/O."""

from graphmem.graph.facts.validity import History, Interval
from graphmem.graph.facts.versions import Version

MIN_OVERRIDE_CONFIDENCE = 0.8  # to replace, end or correct a value; adding one has no minimum
_ALLERGY_PREDICATE_KEY = "allergic to"


def list_overridden_intervals(history: History, claim: Version) -> list[Interval]:
    """Return the intervals that `claim`, which is not in `history` yet, would replace, end or correct."""
    if claim.operation in ("correct", "cancel"):
        return [interval for uid in claim.target_uids for interval in history.get_intervals(uid)]
    current_intervals = history.list_current(claim.at)
    if claim.operation == "end":
        return [interval for interval in current_intervals if interval.head.value_key == claim.value_key]
    if claim.operation == "assert" and claim.replaces:
        return [interval for interval in current_intervals if interval.head.value_key != claim.value_key]
    return []


def list_protected_intervals(history: History, claim: Version) -> list[Interval]:
    """Return the intervals that `claim` would override but may not. If there is any, it is stored as disputed."""
    if claim.writer == "caller":
        return []
    return [interval for interval in list_overridden_intervals(history, claim) if _is_protected(interval, claim)]


def _is_protected(interval: Interval, claim: Version) -> bool:
    is_edited_since = any(
        version.writer == "caller" and version.operation == "correct" and version.recorded_at > claim.at
        for version in interval.members.values()
    )
    is_allergy = claim.writer == "extractor" and claim.predicate_key == _ALLERGY_PREDICATE_KEY
    return interval.pinned or is_allergy or is_edited_since or claim.confidence < MIN_OVERRIDE_CONFIDENCE
