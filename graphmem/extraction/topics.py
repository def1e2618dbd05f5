"""Splits a conversation into segments that each have one topic."""

from collections.abc import Iterator, Sequence

import numpy as np

from graphmem.extraction.results import SourceMessage
from graphmem.graph.messages.writer import SESSION_IDLE_SECONDS
from graphmem.text.terms import extract_terms

_MIN_SAME_TOPIC_COSINE = 0.25  # between a message and the centroid of the current segment
_MAX_SEGMENT_MESSAGES = 12
_MAX_INPUT_CHARS = 2000  # of each message
_MIN_NEW_TOPIC_TERMS = 2


def split_into_topics(sources: Sequence[SourceMessage]) -> Iterator[list[SourceMessage]]:
    segment: list[SourceMessage] = []
    for source in sources:
        if segment and _starts_new_topic(segment, source):
            yield segment
            segment = []
        segment.append(source)
    if segment:
        yield segment


def _starts_new_topic(segment: Sequence[SourceMessage], source: SourceMessage) -> bool:
    """Compare `source` with `segment` by vector similarity or, without vectors, by shared terms."""
    idle_seconds = (source.at - segment[-1].at).total_seconds()
    if idle_seconds > SESSION_IDLE_SECONDS or len(segment) >= _MAX_SEGMENT_MESSAGES:
        return True
    terms = _extract_term_set(source)
    if not source.is_from_user or len(terms) < _MIN_NEW_TOPIC_TERMS:
        return False
    segment_vectors = [other.vector for other in segment if other.vector]
    if source.vector and segment_vectors:
        centroid = np.mean(segment_vectors, axis=0)
        cosine = float(centroid @ source.vector / np.linalg.norm(centroid))  # `source.vector` has unit length
        return cosine < _MIN_SAME_TOPIC_COSINE
    return all(terms.isdisjoint(_extract_term_set(other)) for other in segment)


def _extract_term_set(source: SourceMessage) -> set[str]:
    return set(extract_terms(source.message.text[:_MAX_INPUT_CHARS]))
