"""Propagates scores from the best candidates to the candidates that they are connected to."""

import functools
import heapq
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import regex

from graphmem.graph.documents.chunking import HEADING_SEPARATOR
from graphmem.recall.candidates import VIA_EVENT_SOURCE, Candidate, ExpansionEdge
from graphmem.recall.query.parser import ParsedQuery
from graphmem.recall.ranking.matching import HitMatches
from graphmem.text.normalization import is_key_within, normalize_name
from graphmem.text.terms import STOP_WORDS

_WEIGHT_DECAY_RATE = 5  # per unit of score below the top score
_FAN_OUT_LOG_BASE = 200  # the fan-out at which the signal `bridge` reaches 0
_MAX_NAME_SOURCES = 6  # how many of the best candidates are searched for names and titles
_MAX_NAMES_PER_SOURCE = 12
_MAX_TARGETS_PER_NAME = 20
_MAX_SEARCHED_CHARS = 2000  # of each candidate
_CAPITALIZED_NAME = regex.compile(r"(?<=[\p{Ll}\d,] |\()\p{Lu}\p{L}{2,}(?: \p{Lu}\p{L}+)*")
_TITLE_QUALIFIER = regex.compile(r"(?<=.)[(（].*")


@dataclass
class PropagatedSignals:
    """The signals that one candidate receives, and the reason for each."""

    values: dict[str, float] = field(default_factory=dict)
    reasons: dict[str, str] = field(default_factory=dict)

    def update_maximum(self, signal: str, value: float, reason: str) -> None:
        if value > self.values.get(signal, 0):
            self.values[signal] = value
            self.reasons[signal] = reason


def propagate_scores(
    query: ParsedQuery,
    candidates: Mapping[str, Candidate],
    scores: Mapping[str, float],
    matches: HitMatches,
    edges: Sequence[ExpansionEdge],
    *,
    follow_names: bool,
) -> dict[str, PropagatedSignals]:
    """Return the signals that candidates receive along `edges`, by uid.

    With `follow_names`, also follow the capitalized names and document titles in the best candidates' texts.
    """
    signals_by_uid: dict[str, PropagatedSignals] = defaultdict(PropagatedSignals)
    top_score = max(scores.values(), default=0)

    def propagate_shared_name(signal: str, edge: ExpansionEdge) -> None:
        source, target = candidates[edge.source_uid], candidates[edge.target_uid]
        if target.kind == "chunk" and target.timeline == source.timeline:
            return
        signals, reason = signals_by_uid[target.uid], f"shares {edge.via} with a match"
        weight = compute_propagation_weight(scores[source.uid], top_score)
        signals.update_maximum(signal, weight / math.sqrt(edge.fan_out), reason)
        complementary_coverage = matches.compute_complementary_coverage(target.uid, source.uid)
        signals.update_maximum("bridge", compute_bridge_signal(weight, complementary_coverage, edge.fan_out), reason)

    for edge in edges:
        if edge.target_uid not in candidates:
            continue
        if edge.via == VIA_EVENT_SOURCE:  # the event itself is no longer a candidate
            strength = matches.get_match(edge.source_uid).strength
            signals_by_uid[edge.target_uid].update_maximum("event", strength, "is the source of a matching event")
        elif edge.source_uid in candidates and edge.is_relation:
            strength = matches.get_match(edge.source_uid).strength
            signals_by_uid[edge.target_uid].update_maximum("relation", strength, f"is related to a match by {edge.via}")
        elif edge.source_uid in candidates:
            propagate_shared_name("shared_entity", edge)

    source_uids = heapq.nlargest(_MAX_NAME_SOURCES, scores, key=scores.__getitem__) if follow_names else []
    query_key = normalize_name(" ".join([query.text, *query.speaker_names]))
    for edge in _find_shared_name_edges(source_uids, candidates, query_key):
        propagate_shared_name("shared_name", edge)
    for source_uid, chunk_uid in _find_title_citations(source_uids, candidates, query_key):
        weight = compute_propagation_weight(scores[source_uid], top_score)
        signals_by_uid[chunk_uid].update_maximum("cited", weight, "is in a document that a match names")
    return signals_by_uid


def compute_propagation_weight(score: float, top_score: float) -> float:
    """Return the weight of a source's edges: 1 for the best candidate, decaying exponentially below it."""
    return math.exp(_WEIGHT_DECAY_RATE * (score - top_score))


def compute_bridge_signal(propagation_weight: float, complementary_coverage: float, fan_out: int) -> float:
    """Return the signal for a target that contains the query terms that its source lacks."""
    specificity = 1 - math.log(fan_out, _FAN_OUT_LOG_BASE)
    return propagation_weight * math.sqrt(max(complementary_coverage, 0)) * specificity


def get_title_key(chunk: Candidate) -> str:
    """Return the normalized title of the chunk's document."""
    return _normalize_title(chunk.label or "")


@functools.lru_cache(maxsize=4096)
def _normalize_title(heading: str) -> str:
    # A text that names a document omits any qualifier in parentheses.
    return normalize_name(_TITLE_QUALIFIER.sub("", heading.partition(HEADING_SEPARATOR)[0]))


def _find_shared_name_edges(
    source_uids: Sequence[str], candidates: Mapping[str, Candidate], query_key: str
) -> Iterator[ExpansionEdge]:
    """Yield an edge to each candidate that contains a capitalized name of a source, unless the query has that name.

    This finds the names that were too uncertain to become entities.
    """
    texts = {
        uid: f"{candidate.label if candidate.kind == 'chunk' else ''} {candidate.text[:_MAX_SEARCHED_CHARS]}"
        for uid, candidate in candidates.items()
    }
    for source_uid in source_uids:
        names = list(dict.fromkeys(_CAPITALIZED_NAME.findall(candidates[source_uid].text[:_MAX_SEARCHED_CHARS])))
        for name in names[:_MAX_NAMES_PER_SOURCE]:
            if is_key_within(normalize_name(name), query_key) or name.lower() in STOP_WORDS:
                continue
            target_uids = [uid for uid, text in texts.items() if name in text and uid != source_uid]
            if len(target_uids) <= _MAX_TARGETS_PER_NAME:
                for target_uid in target_uids:
                    yield ExpansionEdge(source_uid, target_uid, name, is_relation=False, fan_out=len(target_uids))


def _find_title_citations(
    source_uids: Sequence[str], candidates: Mapping[str, Candidate], query_key: str
) -> Iterator[tuple[str, str]]:
    """Yield a source's uid and a chunk's uid if the source, but not the query, names the chunk's document."""
    chunks = [
        candidate
        for candidate in candidates.values()
        if candidate.kind == "chunk" and not is_key_within(get_title_key(candidate), query_key)
    ]
    if not chunks:
        return
    for source_uid in source_uids:
        source = candidates[source_uid]
        text_key = normalize_name(source.text[:_MAX_SEARCHED_CHARS])
        for chunk in chunks:
            if chunk.timeline != source.timeline and is_key_within(get_title_key(chunk), text_key):
                yield source_uid, chunk.uid
