"""Redacts replies: to a message that is deleted or replaced, and replies that arrive after a redaction."""

from collections.abc import Collection, Mapping, Sequence
from datetime import timedelta

from msgspec import structs

from graphmem.editing import queries
from graphmem.editing.propagation import PERMANENT_CAUSE, build_redaction, list_reply_redactions, propagate_redactions
from graphmem.editing.redaction import ItemRedaction, add_redactions, load_redactable_items
from graphmem.graph.messages.replies import list_questions
from graphmem.graph.messages.sources import flatten_spans
from graphmem.store.space_transactions import WriteTransaction
from graphmem.text.clauses import ValueTerms, extract_value_terms, find_repeating_clauses
from graphmem.text.redaction import Redaction, decode_redactions
from graphmem.text.sentences import Span
from graphmem.transactions.effects import Effects

_MAX_REPLY_DELAY = timedelta(minutes=10)  # of a reply that was being generated when its question was deleted
_MIN_SURVIVING_FRACTION = 0.5  # of an edited message's terms; with fewer, its reply answers a different message


def redact_replies_to_deleted(transaction: WriteTransaction, uids: Sequence[str]) -> Effects:
    """Redact the whole reply to each user message among `uids`, which are about to be deleted."""
    deleted_uids = set(uids)
    redactions = [
        (uid, structs.replace(build_redaction(transaction, PERMANENT_CAUSE, (), item.text), hides_reply=True))
        for uid, item in load_redactable_items(transaction, uids).items()
        if item.role == "user"
    ]
    if not redactions:
        return Effects.NONE
    transaction.execute(queries.HIDE_PENDING_REPLIES, uids=list(uids), until=transaction.now + _MAX_REPLY_DELAY)
    additions = list_reply_redactions(transaction, redactions)
    return propagate_redactions(transaction, [addition for addition in additions if addition[0] not in deleted_uids])


def redact_replies_to_replaced(transaction: WriteTransaction, uid: str, old_text: str, new_text: str) -> Effects:
    """Redact what the reply repeats of the text that an edit removes, or all of it if little of the text is left."""
    old_terms, new_terms = extract_value_terms(old_text), extract_value_terms(new_text).terms
    removed_terms = ValueTerms(old_terms.terms - new_terms, old_terms.rare_terms - new_terms)
    hides_reply = len(removed_terms.terms) > (1 - _MIN_SURVIVING_FRACTION) * len(old_terms.terms)
    redaction = structs.replace(
        build_redaction(transaction, PERMANENT_CAUSE, (), removed_terms), hides_reply=hides_reply
    )
    return propagate_redactions(transaction, list_reply_redactions(transaction, [(uid, redaction)]))


def redact_late_replies(transaction: WriteTransaction, reply_uids: Collection[str], session_uid: str) -> Effects:
    """Extend the redactions and deletions of user messages to `reply_uids`, which arrived after them."""
    questions = load_redactable_items(transaction, list_questions(transaction, reply_uids))
    redactions = [
        (uid, redaction) for uid, item in questions.items() for redaction in decode_redactions(item.redactions)
    ]
    additions = list_reply_redactions(transaction, redactions) if redactions else []
    orphan_uids = transaction.fetch_one(
        queries.FIND_ORPHAN_REPLIES, session=session_uid, uids=list(reply_uids), now=transaction.now
    )
    for uid, reply in load_redactable_items(transaction, orphan_uids).items():
        additions.append((uid, Redaction(PERMANENT_CAUSE, (Span(0, len(reply.text)),))))
    return add_redactions(transaction, additions)


def record_repetitions(
    transaction: WriteTransaction, replies: Mapping[str, str], recalled_values: Mapping[str, str]
) -> Effects:
    """Link each reply's text to the recalled facts that it repeats. Both mappings are by uid.

    If such a fact has been retracted or deleted since it was recalled, the repetition is redacted now.
    """
    value_terms = {uid: extract_value_terms(value) for uid, value in recalled_values.items()}
    spans_by_edge = {
        (reply_uid, version_uid): spans
        for reply_uid, text in replies.items()
        for version_uid, terms in value_terms.items()
        if (spans := find_repeating_clauses(text, terms))
    }
    if not spans_by_edge:
        return Effects.NONE
    rows = [[*edge, flatten_spans(spans)] for edge, spans in spans_by_edge.items()]
    additions: list[ItemRedaction] = []
    for row in transaction.fetch_all(queries.LINK_REPETITIONS, rows=rows):
        cause, agents = (
            (row.version_uid, transaction.get_scope_agents(row.scope)) if row.scope else (PERMANENT_CAUSE, ())
        )
        additions.append(
            (row.reply_uid, Redaction(cause, tuple(spans_by_edge[row.reply_uid, row.version_uid]), agents))
        )
    return add_redactions(transaction, additions)
