"""Redactions: the parts of a stored text that must not be quoted. Every quotation passes through `apply_redactions`."""

from collections.abc import Iterable, Sequence
from enum import Enum, auto

import msgspec

from graphmem.text.clauses import find_occurrences, list_clause_texts
from graphmem.text.sentences import Span
from graphmem.text.terms import extract_terms

MASK = "[…]"


class Redaction(msgspec.Struct, frozen=True, omit_defaults=True):
    """An item stores a JSON list of these, so the field names are part of the stored format."""

    cause: str  # the uid of the item whose retraction, archival or deletion caused it
    spans: tuple[Span, ...]  # in the verbatim text
    agents: tuple[str, ...] = ()  # empty for every agent that can read the item
    # Digests of the cause's terms, for a reply that arrives later.
    terms: frozenset[str] = frozenset()
    rare_terms: frozenset[str] = frozenset()
    hides_reply: bool = False


class Reader(Enum):
    """Selects the redactions to apply, where the reader is not one agent."""

    INDEX = auto()  # those for the item's whole audience
    ALL_AGENTS = auto()  # those for any agent


def decode_redactions(redactions_json: str | None) -> list[Redaction]:
    return msgspec.json.decode(redactions_json, type=list[Redaction]) if redactions_json else []


def encode_redactions(redactions: Sequence[Redaction]) -> str | None:
    return msgspec.json.encode(redactions, order="deterministic").decode() if redactions else None


def apply_redactions(text: str, redactions_json: str | None, reader: str | Reader) -> str:
    """Return the verbatim `text` with a mask for each span that is redacted for `reader`. Line numbers are preserved.

    If no term remains, the whole text is masked.
    """
    spans = [
        span
        for redaction in decode_redactions(redactions_json)
        if not redaction.agents or reader is Reader.ALL_AGENTS or reader in redaction.agents
        for span in redaction.spans
        if span.start < len(text)  # `text` may be only the start of the item's
    ]
    if not spans:
        return text
    parts, offset = [], 0
    for span in _merge_spans(text, spans):
        parts += [text[offset : span.start], _mask_text(span.get_text(text))]
        offset = span.end
    masked_text = "".join([*parts, text[offset:]])
    return masked_text if extract_terms(masked_text) else _mask_text(text)


def relocate_redaction(redaction: Redaction, old_text: str, new_text: str) -> Redaction:
    """Return `redaction` with the spans at which `new_text` has the clauses that it hides in `old_text`."""
    spans = find_occurrences(new_text, list_clause_texts(old_text, redaction.spans))
    return msgspec.structs.replace(redaction, spans=tuple(spans))


def is_fully_redacted(masked_text: str) -> bool:
    return masked_text.rstrip("\n") == MASK


def _mask_text(text: str) -> str:
    return MASK + "\n" * text.count("\n")


def _merge_spans(text: str, spans: Iterable[Span]) -> list[Span]:
    """Merge the spans that overlap, or that only whitespace separates."""
    merged: list[Span] = []
    for span in sorted(spans):
        if merged and not text[merged[-1].end : span.start].strip():
            merged[-1] = Span(merged[-1].start, max(merged[-1].end, span.end))
        else:
            merged.append(span)
    return merged
