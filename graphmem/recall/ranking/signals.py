"""Computes the signals that a candidate is ranked by. docs/recall.md describes each."""

import math
from collections.abc import Mapping

import regex

from graphmem.recall.candidates import MILLISECONDS_PER_DAY, Candidate, FactSubject, get_thread_key
from graphmem.recall.query.parser import ParsedQuery
from graphmem.recall.ranking.matching import HitMatches, ThreadScores
from graphmem.recall.ranking.propagation import get_title_key
from graphmem.recall.recipe import Recipe
from graphmem.text import cues
from graphmem.text.normalization import is_key_within, normalize_name, simplify_chinese

# The signal `length` is log(min(tokens, _LENGTH_CAP_TOKENS) / _LENGTH_SCALE_TOKENS + _LENGTH_OFFSET).
_LENGTH_CAP_TOKENS = 100
_LENGTH_SCALE_TOKENS = 30
_LENGTH_OFFSET = 0.2
_NEUTRAL_IMPORTANCE = 0.5
_ABOUT_SPEAKER_VALUE = 0.7  # of the signal `speaker`, which is 1 for a message by the speaker
_UNREQUESTED_TIME_VALUE = 0.4  # of the signal `tells_when`, which is 1 if the query is about time
_MAX_FIRST_PERSON_PRONOUNS = 3
_MAX_BURST_MESSAGES = 3  # on each side of a message
_MAX_BURST_GAP_MS = 300_000
_MAX_CUE_SEARCH_CHARS = 600


class SignalExtractor:
    """Computes the signals that do not depend on the scores of other candidates."""

    def __init__(
        self, query: ParsedQuery, matches: HitMatches, candidates: Mapping[str, Candidate], recipe: Recipe
    ) -> None:
        self._query = query
        self._matches = matches
        self._use_timeline = recipe.timeline
        self._half_life_days = recipe.half_life_days or math.inf
        self._now_ms = query.now.timestamp() * 1000
        self._query_key = normalize_name(query.text)
        self._predecessors = {
            uid: predecessor
            for uid, candidate in candidates.items()
            if (predecessor := candidates.get(candidate.previous_uid or ""))
        }
        self._successors = {
            candidate.previous_uid: candidate for candidate in candidates.values() if candidate.previous_uid
        }
        self._thread_scores = matches.score_threads() if recipe.timeline else ThreadScores({}, {})
        self._speaker_names = [simplify_chinese(name).lower() for name in query.speaker_names]
        # A name that continues into its sentence refers to the speaker. One followed by punctuation addresses them.
        alternatives = "|".join(map(regex.escape, self._speaker_names))
        self._speaker_reference = regex.compile(rf"(?<!\p{{Latin}})(?:{alternatives})(?:['’]s| \p{{Ll}}|\p{{Han}})")

    def compute_signals(self, candidate: Candidate) -> dict[str, float]:
        match = self._matches.get_match(candidate.uid, candidate.kind)
        is_chunk = candidate.kind == "chunk"
        in_range, proximity = (0.0, 0.0) if is_chunk else self._matches.match_time_ranges(candidate.at_ms)
        age_days = abs(self._now_ms - candidate.at_ms) / MILLISECONDS_PER_DAY
        signals = {
            "meaning": match.relative_similarity,
            "keywords": match.relative_bm25,
            "coverage": match.term_coverage,
            "covers": self._matches.rare_term_coverages.get(candidate.uid, 0.0),
            "entity": match.entity_coverage,
            "period": in_range,
            "near_period": proximity,
            "length": math.log(min(candidate.tokens, _LENGTH_CAP_TOKENS) / _LENGTH_SCALE_TOKENS + _LENGTH_OFFSET),
            "importance": 0.0 if candidate.importance is None else candidate.importance - _NEUTRAL_IMPORTANCE,
            "recency": 0.5 ** (age_days / self._half_life_days),
        }
        if self._use_timeline:
            signals |= self._compute_timeline_signals(candidate)
        if candidate.role:
            signals |= self._compute_message_signals(candidate)
        elif candidate.subject:
            signals |= self._compute_fact_signals(candidate, candidate.subject)
        elif is_chunk:
            is_first_chunk = not candidate.previous_uid
            signals["titled"] = float(is_key_within(get_title_key(candidate), self._query_key))
            signals["lead"] = float(is_first_chunk)
        else:
            # An agent's events are about the people that it talks to.
            signals["speaker"] = _ABOUT_SPEAKER_VALUE if candidate.kind == "event" and self._query.speaker_ids else 0.0
        return signals

    def _compute_timeline_signals(self, candidate: Candidate) -> dict[str, float]:
        strengths = self._matches.strengths
        predecessor, successor = self._predecessors.get(candidate.uid), self._successors.get(candidate.uid)
        previous_uid = candidate.previous_uid
        two_before_uid = predecessor.previous_uid if predecessor else None
        next_uid = successor.uid if successor else None
        two_after_uid = self._successors[next_uid].uid if next_uid in self._successors else None
        is_session_start = previous_uid is None or (predecessor is not None and two_before_uid is None)  # first two
        thread_key = get_thread_key(candidate.kind, candidate.timeline, candidate.at_ms, self._query.now)
        signals = {
            "next": strengths.get(next_uid, 0.0),
            "two_before": strengths.get(two_before_uid, 0.0),
            "two_after": strengths.get(two_after_uid, 0.0),
            "window": self._matches.compute_term_coverage([two_before_uid, previous_uid, candidate.uid, next_uid]),
            "thread": self._thread_scores.max_strengths.get(thread_key, 0.0),
            "thread_keywords": self._thread_scores.term_scores.get(thread_key, 0.0),
            "opens": float(bool(candidate.role) and is_session_start),
        }
        if candidate.role:
            signals |= self._compute_turn_signals(candidate)
        else:
            signals["previous"] = strengths.get(previous_uid, 0.0)
        return signals

    def _compute_turn_signals(self, message: Candidate) -> dict[str, float]:
        """Return `same_turn`, with `answers` if the previous turn has a question, or else with `previous`.

        People often send one turn as a burst of short messages, so the question may be several messages earlier.
        """
        strengths = self._matches.strengths
        earlier_messages = _collect_burst(message, self._predecessors)
        later_messages = _collect_burst(message, self._successors)
        same_turn = max((strengths.get(other.uid, 0.0) for other in earlier_messages + later_messages), default=0.0)
        turn_start = earlier_messages[-1] if earlier_messages else message
        if previous_turn_end := self._predecessors.get(turn_start.uid):
            previous_turn = [previous_turn_end, *_collect_burst(previous_turn_end, self._predecessors)]
            question_strengths = [
                strengths.get(other.uid, 0.0) for other in previous_turn if cues.ends_in_question(other.text)
            ]
            if question_strengths:
                return {"same_turn": same_turn, "answers": max(question_strengths)}
        return {"same_turn": same_turn, "previous": strengths.get(message.previous_uid, 0.0)}

    def _compute_message_signals(self, message: Candidate) -> dict[str, float]:
        query = self._query
        text = simplify_chinese(message.text[:_MAX_CUE_SEARCH_CHARS]).lower()
        is_from_user = message.role == "user"
        # A speaker of None stands for the unnamed user, so it must not match an assistant's message.
        if message.speaker in query.speaker_ids and (is_from_user or message.speaker is not None):
            speaker_value = 1.0
        elif any(name in text for name in self._speaker_names) and self._speaker_reference.search(text):
            speaker_value = _ABOUT_SPEAKER_VALUE
        else:
            speaker_value = 0.0
        is_requested_reply = query.asks_about_assistant and message.role == "assistant"
        pronoun_count = min(cues.count_first_person_pronouns(text), _MAX_FIRST_PERSON_PRONOUNS)
        time_value = 1.0 if query.asks_when or query.time_ranges else _UNREQUESTED_TIME_VALUE
        return {
            "speaker": speaker_value,
            "assistant": float(not is_from_user and not is_requested_reply),
            "asked_assistant": float(is_requested_reply),
            "first_person": pronoun_count / _MAX_FIRST_PERSON_PRONOUNS,
            "question": float(cues.ends_in_question(message.text)),
            "tells_when": time_value if cues.has_time_expression(text) else 0.0,
        }

    def _compute_fact_signals(self, fact: Candidate, subject: FactSubject) -> dict[str, float]:
        """Return the fact's signals. Its `period` is by the interval in which it is valid, not by its start."""
        is_about_subject = not self._query.subject_keys.isdisjoint([subject.uid, normalize_name(subject.name)])
        start_seconds = fact.at_ms / 1000
        end_seconds = math.inf if fact.until_ms is None else fact.until_ms / 1000
        overlap_likelihoods = (
            time_range.likelihood
            for time_range in self._query.time_ranges
            if time_range.start.timestamp() < end_seconds and start_seconds < time_range.end.timestamp()
        )
        match_value = math.sqrt(self._matches.get_match(fact.uid).strength)
        return {
            "speaker": float(is_about_subject),
            "fact": match_value,
            "period": max(overlap_likelihoods, default=0) * match_value,
            "near_period": 0,
        }


def _collect_burst(message: Candidate, neighbors: Mapping[str, Candidate]) -> list[Candidate]:
    """Return the messages that the same speaker sent without a pause, following `neighbors` from `message`."""
    burst: list[Candidate] = []
    while len(burst) < _MAX_BURST_MESSAGES and (neighbor := neighbors.get(message.uid)):
        is_same_speaker = neighbor.speaker == message.speaker and neighbor.role == message.role
        if not is_same_speaker or abs(neighbor.at_ms - message.at_ms) > _MAX_BURST_GAP_MS:
            break
        burst.append(neighbor)
        message = neighbor
    return burst
