"""Extraction without an LLM: an event quotes the most salient sentences of a topic, and facts come from patterns."""

from collections.abc import Sequence
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import NamedTuple

from graphmem.extraction.results import ExtractedAlias, ExtractionResult, SourceMessage
from graphmem.extraction.salience import find_emotion, score_salience
from graphmem.extraction.topics import split_into_topics
from graphmem.graph.events.inputs import EXTRACTIVE_ORIGIN, EventInput, parse_event
from graphmem.graph.facts.inputs import FactInput
from graphmem.inference import statements
from graphmem.text.dates import find_periods

_MIN_EVENT_SALIENCE = 2.0
_MAX_EVENT_SENTENCES = 2
_MAX_EVENT_PERIOD = timedelta(days=31)  # a longer period is too imprecise to date an event
_NOON = time(12)

_PATTERN_CONFIDENCE = 0.9
_BASE_IMPORTANCE = 0.1
_SALIENCE_PER_IMPORTANCE = 7


class _ScoredSentence(NamedTuple):
    source: SourceMessage
    text: str
    salience: float


def extract_locally(sources: Sequence[SourceMessage], cache_directory: Path) -> ExtractionResult:
    events = [event for segment in split_into_topics(sources) if (event := _extract_event(segment))]
    result = ExtractionResult(events=events)
    user_sources = [source for source in sources if source.is_from_user]  # the assistant's statements are guesses
    statement_lists = statements.statements([source.message.text for source in user_sources], cache_directory)
    for source, source_statements in zip(user_sources, statement_lists, strict=True):
        for predicate, value in source_statements:
            if predicate == statements.ALIAS:
                result.aliases.append(ExtractedAlias(source.subject, value))
            else:
                result.facts.append(_build_fact(source, predicate, value))
    return result


def _build_fact(source: SourceMessage, predicate: str, value: str) -> FactInput:
    return FactInput(
        subject=source.subject,
        predicate=predicate,
        value=value,
        replaces=False,
        at=source.at,
        sources=(source.message,),
        origin=EXTRACTIVE_ORIGIN,
        kind="person",
        writer="extractor",
        confidence=_PATTERN_CONFIDENCE,
    )


def _extract_event(segment: Sequence[SourceMessage]) -> EventInput | None:
    sentences = [
        _ScoredSentence(source, text, salience)
        for source in segment
        if source.is_from_user and not source.has_event
        for text in statements.asserted(source.message.text)
        if (salience := score_salience(text)) >= _MIN_EVENT_SALIENCE
    ]
    if not sentences:
        return None
    top_sentence = max(sentences, key=lambda sentence: sentence.salience)
    event_time = _infer_event_time(top_sentence.text, top_sentence.source.at)
    quotes = _select_quotes(sentences, top_sentence, event_time)
    quoted_text = " ".join(quote.text for quote in quotes)
    source_messages = [quote.source.message for quote in quotes]
    return parse_event(
        {
            "text": f"{top_sentence.source.speaker_name}: {quoted_text}",
            "at": event_time,
            "importance": _compute_importance(top_sentence.salience),
            "emotion": find_emotion(" ".join(message.text for message in source_messages)),
            "sources": source_messages,
            "origin": EXTRACTIVE_ORIGIN,
        }
    )


def _select_quotes(
    sentences: Sequence[_ScoredSentence], top_sentence: _ScoredSentence, event_time: datetime
) -> list[_ScoredSentence]:
    """Return the most salient `sentences` that have the speaker and the day of `top_sentence`, in their own order."""

    def is_about_event(sentence: _ScoredSentence) -> bool:
        return (
            sentence.source.subject == top_sentence.source.subject
            and _infer_event_time(sentence.text, event_time).date() == event_time.date()
        )

    candidates = [sentence for sentence in sentences if sentence is top_sentence or is_about_event(sentence)]
    candidates.sort(key=lambda sentence: sentence.salience, reverse=True)
    return sorted(candidates[:_MAX_EVENT_SENTENCES], key=sentences.index)


def _compute_importance(salience: float) -> float:
    return round(min(_BASE_IMPORTANCE + salience / _SALIENCE_PER_IMPORTANCE, 1), 2)


def _infer_event_time(sentence: str, reference_time: datetime) -> datetime:
    """Return noon on the first day of a past period that `sentence` names, or else `reference_time`."""
    for period in find_periods(sentence, reference_time.date()):
        start, end = period.interpretations[0]
        if end <= reference_time.date() and end - start <= _MAX_EVENT_PERIOD:
            return datetime.combine(start, _NOON, reference_time.tzinfo)
    return reference_time
