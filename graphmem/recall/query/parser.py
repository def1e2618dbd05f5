"""Extracts a query's terms, names, time ranges and cues."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, time
from typing import NamedTuple

import regex

from graphmem.graph.facts.inputs import UNNAMED_USER
from graphmem.inference.names import is_used_as_name
from graphmem.text import cues
from graphmem.text.dates import extract_date_terms, find_periods
from graphmem.text.normalization import fold_text, is_key_within, is_unspaced, normalize_name
from graphmem.text.similarity import is_name_variant
from graphmem.text.terms import extract_terms
from graphmem.text.tokens import is_common_word

_CHARS_KEPT_AT_EACH_END = 1000
_MAX_TERMS = 64
_MIN_TERMS_WITHOUT_UNIGRAMS = 16
_LONG_TERM_CHARS = 6  # terms of at least this length have equal priority
_MAX_NAMES_PER_ENTITY = 4  # of an entity's name and aliases, how many are added to the terms
_MAX_PERIODS = 4
_INTERPRETATION_DECAY = 0.7  # the likelihood of a period's interpretation, relative to the preceding one
_CAPITALIZED_WORD = regex.compile(r"(?<!\p{Latin})\p{Lu}\p{Ll}{2,}")


class Speaker(NamedTuple):
    id: str
    name: str
    entity_uid: str


class QueryEntity(NamedTuple):
    """A stored entity whose name or alias occurs in the query."""

    uid: str
    key: str  # the normalized name that occurs in the query
    names: list[str]  # its primary name, then its aliases


class TimeRange(NamedTuple):
    start: datetime
    end: datetime  # exclusive
    likelihood: float


@dataclass(frozen=True)
class ParsedQuery:
    text: str  # the text to embed, without the speakers' names
    terms: list[str]
    entities: list[QueryEntity]
    speaker_ids: frozenset[str | None]  # the speakers that it asks about; None is the unnamed user
    speaker_names: frozenset[str]
    subject_keys: frozenset[str]  # the uids of the entities that it asks about, and for "I", the asker's name key
    time_ranges: list[TimeRange]
    now: datetime
    is_personal: bool
    asks_about_assistant: bool
    asks_when: bool
    asks_about_past: bool
    is_small_talk: bool
    # The entity uid of each speaker id whose display name another person uses too.
    namesake_ids: Mapping[str, str] = field(default_factory=dict)
    is_chat_turn: bool = False  # unlike a search, a chat turn need not be about anything that is stored


def truncate_query(text: str) -> str:
    """Remove the middle of a long text. In a long paste, the question is at the start or the end."""
    if len(text) < 2 * _CHARS_KEPT_AT_EACH_END:
        return text
    return f"{text[:_CHARS_KEPT_AT_EACH_END]}\n{text[-_CHARS_KEPT_AT_EACH_END:]}"


def parse_query(
    text: str,
    now: datetime,
    matched_entities: Sequence[QueryEntity],
    speakers: Sequence[Speaker],
    asker_ids: frozenset[str | None],
    agent: str,
) -> ParsedQuery:
    """Parse `text`, given the entities whose names occur in it and all the speakers that `agent` knows."""
    folded_text = fold_text(text)
    entities = _filter_entities(matched_entities, text)
    named_speakers, spellings = _find_named_speakers(text, entities, speakers)
    # A speaker's name selects whose messages to rank first. As a keyword, it would mostly match greetings.
    speaker_terms = {term for spelling in spellings for term in extract_terms(spelling)}
    speaker_entity_uids = {speaker.entity_uid for speaker in named_speakers}
    other_entities = [entity for entity in entities if entity.uid not in speaker_entity_uids]

    speaker_ids: frozenset[str | None] = frozenset(speaker.id for speaker in named_speakers)
    if cues.count_first_person_pronouns(folded_text):
        speaker_ids |= asker_ids
    addressee_terms = frozenset(speaker_terms | set(extract_terms(agent)))
    return ParsedQuery(
        text=_remove_names(text, spellings),
        terms=_limit_terms(_collect_terms(text, speaker_terms, other_entities)),
        entities=entities,
        speaker_ids=speaker_ids,
        subject_keys=_get_subject_keys(entities, speaker_ids, speakers),
        speaker_names=frozenset(spellings | {speaker.name for speaker in named_speakers}),
        time_ranges=_find_time_ranges(text, now),
        now=now,
        is_personal=bool(cues.PERSONAL.search(folded_text)),
        asks_about_assistant=bool(cues.ABOUT_ASSISTANT.search(folded_text)),
        asks_when=bool(cues.ASKS_WHEN.search(folded_text)),
        asks_about_past=bool(cues.ASKS_PAST.search(folded_text)),
        is_small_talk=cues.is_small_talk(text, addressee_terms),
        namesake_ids=_find_namesakes(speakers),
    )


def resolve_asker_ids(asker: str | None, owner: str | None, speakers: Sequence[Speaker]) -> frozenset[str | None]:
    """Return the speaker ids that "I" refers to. `asker` is a speaker id or else a name, and defaults to `owner`."""
    asker = asker or owner
    if asker is None:
        has_one_person = len({speaker.entity_uid for speaker in speakers}) == 1
        return frozenset([None, *(speaker.id for speaker in speakers if has_one_person)])
    matches = [speaker for speaker in speakers if speaker.id == asker]
    if not matches:
        matches = [speaker for speaker in speakers if fold_text(speaker.name) == fold_text(asker)]
    entity_uids = {speaker.entity_uid for speaker in matches}
    asker_ids: set[str | None] = {asker, *(speaker.id for speaker in speakers if speaker.entity_uid in entity_uids)}
    if owner in {asker, *(speaker.name for speaker in matches)}:
        asker_ids.add(None)  # the unnamed user is the owner
    return frozenset(asker_ids)


def _find_namesakes(speakers: Sequence[Speaker]) -> dict[str, str]:
    name_counts = Counter(name for name, _ in {(fold_text(speaker.name), speaker.entity_uid) for speaker in speakers})
    return {speaker.id: speaker.entity_uid for speaker in speakers if name_counts[fold_text(speaker.name)] > 1}


def _filter_entities(entities: Sequence[QueryEntity], text: str) -> list[QueryEntity]:
    """Return the entities whose key `text` uses as a name, and not only as a part of a longer name."""
    keys = {entity.key for entity in entities}
    is_case_uninformative = text.islower() or " " not in text.strip()
    return [
        entity
        for entity in entities
        if not any(entity.key != key and is_key_within(entity.key, key) for key in keys)
        and (is_used_as_name(entity.key, text) or entity.names[0].islower() or is_case_uninformative)
    ]


def _find_named_speakers(
    text: str, entities: Sequence[QueryEntity], speakers: Sequence[Speaker]
) -> tuple[list[Speaker], set[str]]:
    """Return the speakers that `text` names, exactly or approximately, and its spellings of their names."""
    entities_by_uid = {entity.uid: entity for entity in entities}
    named_speakers = [speaker for speaker in speakers if speaker.entity_uid in entities_by_uid]
    speaker_entities = (entities_by_uid[speaker.entity_uid] for speaker in named_speakers)
    spellings = {name for entity in speaker_entities for name in entity.names if normalize_name(name) == entity.key}
    for word in set(_CAPITALIZED_WORD.findall(text)) - spellings:
        similar_speakers = [speaker for speaker in speakers if is_name_variant(word, speaker.name)]
        is_unambiguous = len({speaker.entity_uid for speaker in similar_speakers}) == 1
        if is_unambiguous and not (is_common_word(word) and text.startswith(word)):
            named_speakers += similar_speakers
            spellings.add(word)
    return named_speakers, spellings


def _get_subject_keys(
    entities: Sequence[QueryEntity], speaker_ids: frozenset[str | None], speakers: Sequence[Speaker]
) -> frozenset[str]:
    """Return the entity uids that the query asks about, and a name key for each speaker id that has no entity."""
    subject_keys = {entity.uid for entity in entities}
    subject_keys |= {speaker.entity_uid for speaker in speakers if speaker.id in speaker_ids}
    unresolved_ids = speaker_ids - {speaker.id for speaker in speakers}
    subject_keys |= {normalize_name(speaker_id or UNNAMED_USER) for speaker_id in unresolved_ids}
    return frozenset(subject_keys)


def _collect_terms(text: str, speaker_terms: set[str], entities: Sequence[QueryEntity]) -> list[str]:
    """Return the distinct terms of `text` and of the entities' names, without `speaker_terms` if any others remain."""
    text_terms = extract_terms(text)
    content_terms = [term for term in text_terms if term not in speaker_terms] or text_terms
    entity_names = [name for entity in entities for name in entity.names[:_MAX_NAMES_PER_ENTITY]]
    return list(dict.fromkeys([*extract_date_terms(text), *content_terms, *extract_terms("\n".join(entity_names))]))


def _limit_terms(terms: list[str]) -> list[str]:
    """Return at most _MAX_TERMS terms, longest first, because each term costs an index lookup.

    A Chinese unigram is common, and adds little once there are many bigrams.
    """
    without_unigrams = [term for term in terms if len(term) > 1 or not is_unspaced(term)]
    kept_terms = without_unigrams if len(without_unigrams) >= _MIN_TERMS_WITHOUT_UNIGRAMS else terms
    return sorted(kept_terms, key=lambda term: -min(len(term), _LONG_TERM_CHARS))[:_MAX_TERMS]


def _remove_names(text: str, names: set[str]) -> str:
    """Return `text` without `names` and their possessive suffixes, or unchanged if no term would remain."""
    remainder = text
    for name in names:
        pattern = rf"(?<!\p{{Latin}}){regex.escape(name)}(?!\p{{Latin}})(?:['’]s|的)?"
        remainder = regex.sub(pattern, "", remainder, flags=regex.IGNORECASE)
    return remainder if extract_terms(remainder) else text


def _find_time_ranges(text: str, now: datetime) -> list[TimeRange]:
    return [
        TimeRange(
            start=datetime.combine(start, time(), now.tzinfo),
            end=datetime.combine(end, time(), now.tzinfo),
            likelihood=_INTERPRETATION_DECAY**rank,
        )
        for period in find_periods(text, now.date())[:_MAX_PERIODS]
        for rank, (start, end) in enumerate(period.interpretations)
    ]
