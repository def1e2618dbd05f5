"""Finds everything that a redaction extends to: cited spans, the assistant's repetitions, and quoting events."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from graphmem.editing import queries
from graphmem.editing.queries import RedactableRow
from graphmem.editing.redaction import ItemRedaction, add_redactions, load_redactable_items
from graphmem.graph.events.inputs import EDITED_ORIGIN, EXTRACTIVE_ORIGIN, LLM_ORIGIN, TOOL_ORIGIN
from graphmem.graph.messages.replies import list_replies
from graphmem.graph.messages.sources import parse_offsets
from graphmem.store.ids import compute_digest
from graphmem.store.space_transactions import ReadTransaction, WriteTransaction
from graphmem.text.clauses import (
    ValueTerms,
    extract_value_terms,
    find_occurrences,
    find_value_clauses,
    iterate_clause_terms,
    list_clause_texts,
)
from graphmem.text.redaction import Redaction
from graphmem.text.sentences import Span
from graphmem.text.terms import extract_terms
from graphmem.transactions.effects import EditResult, Effects

PERMANENT_CAUSE = ""  # of a redaction that nothing can restore

_PARAPHRASE_ORIGINS = (LLM_ORIGIN, TOOL_ORIGIN, EDITED_ORIGIN)
_TERM_DIGEST_CHARS = 12
_MAX_VALUE_CHARS = 2000  # of a text whose repetitions are searched for


class Cause(NamedTuple):
    """A fact version or event that is retracted, archived or deleted."""

    uid: str
    scope: str
    value: str


def redact_sources(transaction: WriteTransaction, causes: Sequence[Cause]) -> EditResult[list[str]]:
    """Redact the spans that `causes` cite or that repeat them, and return the uids of their sources."""
    causes_by_uid = {cause.uid: cause for cause in causes}
    citations = transaction.fetch_all(queries.LIST_CITATIONS, uids=list(causes_by_uid))
    sources = load_redactable_items(transaction, (row.source_uid for row in citations if row.is_indirect))
    additions = []
    for row in citations:
        cause, spans = causes_by_uid[row.item_uid], parse_offsets(row.offsets)
        if row.is_indirect:  # the offsets are those of an event that the fact cites
            spans = find_value_clauses(sources[row.source_uid].text, cause.value) or spans
        agents = transaction.get_scope_agents(cause.scope)
        additions.append((row.source_uid, build_redaction(transaction, cause.uid, spans, cause.value, agents)))
    effects = propagate_redactions(transaction, additions)
    return EditResult(list({row.source_uid: None for row in citations if not row.is_repetition}), effects)


def build_redaction(
    transaction: ReadTransaction,
    cause_uid: str,
    spans: Iterable[Span],
    value: str | ValueTerms,
    agents: Sequence[str] = (),
) -> Redaction:
    value_terms = extract_value_terms(value[:_MAX_VALUE_CHARS]) if isinstance(value, str) else value
    terms, rare_terms = (_digest_terms(transaction, terms) for terms in value_terms)
    return Redaction(cause_uid, tuple(spans), tuple(agents), terms, rare_terms)


def propagate_redactions(transaction: WriteTransaction, additions: Sequence[ItemRedaction]) -> Effects:
    """Store `additions`, with the redactions that they imply in replies and events."""
    if not additions:
        return Effects.NONE
    additions = [*additions, *list_reply_redactions(transaction, additions)]
    return add_redactions(transaction, [*additions, *_list_event_redactions(transaction, additions)])


def list_reply_redactions(transaction: ReadTransaction, redactions: Sequence[ItemRedaction]) -> list[ItemRedaction]:
    """Return the redactions that those of user messages imply in the assistant's next turn."""
    replies_by_uid = list_replies(transaction, {uid for uid, _ in redactions})
    items = load_redactable_items(transaction, (reply.uid for replies in replies_by_uid.values() for reply in replies))
    additions = []
    for uid, redaction in redactions:
        for reply in replies_by_uid.get(uid, ()):
            text = items[reply.uid].text
            is_hidden = redaction.hides_reply and reply.is_direct
            spans = [Span(0, len(text))] if is_hidden else find_repetitions(transaction, text, redaction)
            additions.append((reply.uid, Redaction(redaction.cause, tuple(spans), redaction.agents)))
    return additions


def find_repetitions(transaction: ReadTransaction, text: str, redaction: Redaction) -> list[Span]:
    value_terms = ValueTerms(redaction.terms, redaction.rare_terms)
    clauses = iterate_clause_terms(text) if redaction.terms else ()
    return [span for span, terms in clauses if value_terms.is_repeated_in(_digest_terms(transaction, terms))]


def _list_event_redactions(transaction: ReadTransaction, redactions: Sequence[ItemRedaction]) -> list[ItemRedaction]:
    rows = transaction.fetch_all(queries.LIST_CITING_EVENTS, uids=list({uid for uid, _ in redactions}))
    event_uids_by_source = {row.source_uid: row.event_uids for row in rows}
    items = load_redactable_items(transaction, (uid for row in rows for uid in (row.source_uid, *row.event_uids)))
    event_causes = (
        set(transaction.fetch_one(queries.FILTER_EVENTS, uids=[redaction.cause for _, redaction in redactions]))
        if rows
        else ()
    )
    return [
        (event_uid, Redaction(redaction.cause, tuple(spans), redaction.agents))
        for source_uid, redaction in redactions
        for event_uid, spans in _find_event_spans(
            transaction,
            items,
            source_uid,
            event_uids_by_source.get(source_uid, ()),
            redaction,
            redaction.cause in event_causes,
        )
    ]


def _find_event_spans(
    transaction: ReadTransaction,
    items: Mapping[str, RedactableRow],
    source_uid: str,
    event_uids: Iterable[str],
    redaction: Redaction,
    is_caused_by_event: bool,
) -> Iterator[tuple[str, list[Span]]]:
    """A quotation is masked. A paraphrase has no offsets, so it is hidden whole if it may restate the value."""
    for uid in event_uids:
        if uid == redaction.cause or not redaction.spans:
            continue
        event = items[uid]
        spans = find_occurrences(event.text, list_clause_texts(items[source_uid].text, redaction.spans))
        whole_text = [Span(0, len(event.text))]
        if event.origin in _PARAPHRASE_ORIGINS and not is_caused_by_event:  # another event is another matter
            shares_term = not redaction.terms.isdisjoint(_digest_terms(transaction, extract_terms(event.text)))
            spans = whole_text if shares_term or redaction.hides_reply else spans
        elif event.origin == EXTRACTIVE_ORIGIN and spans and _leaves_only_label(event.text, spans):
            spans = whole_text
        yield uid, spans


def _leaves_only_label(event_text: str, spans: Sequence[Span]) -> bool:
    masked_offsets = {offset for span in spans for offset in range(*span)}
    remainder = "".join(character for offset, character in enumerate(event_text) if offset not in masked_offsets)
    return not extract_terms(remainder.partition(": ")[2])


def _digest_terms(transaction: ReadTransaction, terms: Iterable[str]) -> frozenset[str]:
    return frozenset(compute_digest(transaction.space_key, term)[:_TERM_DIGEST_CHARS] for term in terms)
