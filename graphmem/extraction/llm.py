"""Extraction with an LLM. An item is accepted only if all its sources are among the messages in the request."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Any

from graphmem.errors import InputError
from graphmem.extraction import prompts
from graphmem.extraction.prompts import AliasCandidate, EventCandidate, FactCandidate
from graphmem.extraction.results import (
    EventReference,
    ExtractedAlias,
    ExtractedRelation,
    ExtractionResult,
    SourceMessage,
)
from graphmem.graph.events.inputs import LLM_ORIGIN, EventInput, parse_event
from graphmem.graph.facts.inputs import FactInput, parse_fact
from graphmem.inference.remote import LlmClient
from graphmem.records import Event
from graphmem.text.normalization import fold_text
from graphmem.text.terms import extract_terms
from graphmem.validation import parse_optional_time, validate_name

type _SourcesByNumber = Mapping[int, SourceMessage]  # the LLM cites a message by its one-based number

_MAX_INPUT_CHARS = 4000  # of each message or event
_CHARS_PER_EXTRA_EVENT = 100  # a response may have one event for each message, and one more for this much text
_FACT_LIMIT_FACTOR = 2  # the limit on facts and on aliases, as a multiple of the limit on events
_MAX_RELATIONS_PER_EVENT = 2
_FACT_CONFIDENCE = 0.9  # the prompt asks for none
_SPEAKER_REFERENCES = ("i", "user", "我")


def extract_with_llm(
    llm: LlmClient, sources: Sequence[SourceMessage], recent_events: Sequence[Event]
) -> ExtractionResult:
    """Extract from `sources`, and relate the new events to each other and to `recent_events`.

    An invalid item is skipped, because an error would make every retry of the batch fail.
    """
    sources_by_number = dict(enumerate(sources, 1))
    transcript = [_build_transcript_entry(number, source) for number, source in sources_by_number.items()]
    input_chars = sum(len(_get_input_text(source)) for source in sources)
    max_events = len(sources) + input_chars // _CHARS_PER_EXTRA_EVENT

    response = llm.request_structured("memory", prompts.EVENTS_PROMPT, transcript, prompts.Events, max_events)
    events = _parse_events(response.events, sources_by_number)
    knowledge = llm.request_structured(
        "knowledge", prompts.FACTS_PROMPT, transcript, prompts.Knowledge, _FACT_LIMIT_FACTOR * max_events
    )
    return ExtractionResult(
        events=events,
        facts=_parse_facts(knowledge.facts, sources_by_number),
        aliases=_parse_aliases(knowledge.aliases, sources_by_number),
        relations=_request_relations(llm, events, recent_events),
    )


def _build_transcript_entry(number: int, source: SourceMessage) -> dict[str, Any]:
    return {
        "number": number,
        "time": f"{source.at:%A %Y-%m-%d %H:%M}",
        "role": source.message.role,
        "speaker": source.speaker_name,
        "text": _get_input_text(source),
    }


def _get_input_text(source: SourceMessage) -> str:
    return source.message.text[:_MAX_INPUT_CHARS]


def _get_cited_sources(numbers: Sequence[int], sources_by_number: _SourcesByNumber) -> list[SourceMessage]:
    """Return the messages that `numbers` cite, oldest first, or an empty list if any number is invalid."""
    if not all(number in sources_by_number for number in numbers):
        return []
    return [sources_by_number[number] for number in sorted(set(numbers))]


def _parse_events(candidates: Sequence[EventCandidate], sources_by_number: _SourcesByNumber) -> list[EventInput]:
    distinct_candidates = {(candidate.text, candidate.at): candidate for candidate in candidates}
    events = []
    for candidate in distinct_candidates.values():
        sources = _get_cited_sources(candidate.sources, sources_by_number)
        if not sources or all(source.has_event for source in sources):
            continue
        fields = candidate.model_dump() | {
            "at": _parse_time_or_none(candidate.at) or sources[0].at,
            "importance": min(max(candidate.importance, 0), 1),
            "sources": [source.message for source in sources],
            "origin": LLM_ORIGIN,
        }
        with suppress(InputError):
            events.append(parse_event(fields))
    return events


def _parse_time_or_none(value: str | None) -> datetime | None:
    try:
        return parse_optional_time(value, "at")
    except InputError:
        return None


def _parse_facts(candidates: Sequence[FactCandidate], sources_by_number: _SourcesByNumber) -> list[FactInput]:
    facts = []
    for candidate in candidates:
        sources = _get_cited_sources(candidate.sources, sources_by_number)
        user_sources = [source for source in sources if source.is_from_user]
        if not user_sources or not _is_grounded(candidate.value, sources):
            continue
        fields = candidate.model_dump() | {
            "at": user_sources[-1].at,
            "sources": [source.message for source in user_sources],
            "origin": LLM_ORIGIN,
        }
        with suppress(InputError):
            fact = parse_fact(fields, replaces=False)
            subject = _resolve_subject(candidate.subject, user_sources)
            facts.append(replace(fact, subject=subject, writer="llm", confidence=_FACT_CONFIDENCE))
    return facts


def _is_grounded(value: str, sources: Sequence[SourceMessage]) -> bool:
    """Return whether `value` shares a term with one of `sources`. If not, it is a hallucination."""
    value_terms = set(extract_terms(value))
    return any(not value_terms.isdisjoint(extract_terms(_get_input_text(source))) for source in sources)


def _parse_aliases(candidates: Sequence[AliasCandidate], sources_by_number: _SourcesByNumber) -> list[ExtractedAlias]:
    aliases = []
    for candidate in candidates:
        sources = _get_cited_sources(candidate.sources, sources_by_number)
        if any(fold_text(candidate.alias) in fold_text(source.message.text) for source in sources):
            with suppress(InputError):
                subject = _resolve_subject(candidate.name, sources)
                aliases.append(ExtractedAlias(subject, validate_name(candidate.alias, "alias")))
    return aliases


def _resolve_subject(name: str, sources: Sequence[SourceMessage]) -> str:
    """Return a speaker's `subject` if `name` refers to the speaker, so that a namesake does not get their facts."""
    folded_name = fold_text(name.strip())
    for source in sources:
        if source.is_from_user and folded_name in (fold_text(source.speaker_name), *_SPEAKER_REFERENCES):
            return source.subject
    return validate_name(name, "subject")


def _request_relations(
    llm: LlmClient, new_events: Sequence[EventInput], recent_events: Sequence[Event]
) -> list[ExtractedRelation]:
    """Return the relations that the LLM proposes between two different events, of which at least one is new."""
    events: list[EventInput | Event] = [*new_events, *recent_events]
    if not new_events or len(events) < 2:
        return []
    references: list[EventReference] = [*range(len(new_events)), *(event.id for event in recent_events)]
    references_by_number = dict(enumerate(references, 1))
    entries = [
        {"number": number, "time": event.at, "text": event.text[:_MAX_INPUT_CHARS]}
        for number, event in enumerate(events, 1)
    ]
    response = llm.request_structured(
        "relations", prompts.RELATIONS_PROMPT, entries, prompts.Relations, _MAX_RELATIONS_PER_EVENT * len(new_events)
    )
    relations = []
    for candidate in response.relations:
        numbers = {candidate.source, candidate.target}
        has_new_event = min(numbers) <= len(new_events)
        if len(numbers) == 2 and numbers <= references_by_number.keys() and has_new_event:
            source, target = references_by_number[candidate.source], references_by_number[candidate.target]
            relations.append(ExtractedRelation(source, target, candidate.relation))
    return relations
