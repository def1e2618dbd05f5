"""Converts format 2's suppression of whole sources to redactions, and extends it to what quotes them."""

from collections.abc import Sequence

from graphmem.editing.propagation import (
    PERMANENT_CAUSE,
    Cause,
    build_redaction,
    list_reply_redactions,
    propagate_redactions,
    redact_sources,
)
from graphmem.editing.redaction import add_redactions, load_redactable_items
from graphmem.graph.events.inputs import EXTRACTIVE_ORIGIN
from graphmem.maintenance.migration import queries
from graphmem.maintenance.migration.queries import CauseRow
from graphmem.store.item_updates import set_item_properties
from graphmem.store.space_transactions import WriteTransaction
from graphmem.text.redaction import Redaction
from graphmem.text.sentences import Span


def redact_suppressed_items(transaction: WriteTransaction, uids: Sequence[str]) -> None:
    """Hide each item whole, for every agent. This must precede any other redaction, which would make it active."""
    additions = [
        (item.uid, Redaction(cause_uid, (Span(0, item.text_length),)))
        for item in transaction.fetch_all(queries.LOAD_SUPPRESSED_ITEMS, uids=uids)
        for cause_uid in ([PERMANENT_CAUSE] if item.is_permanent or not item.cause_uids else item.cause_uids)
    ]
    add_redactions(transaction, additions)


def redact_repetitions_of_causes(transaction: WriteTransaction, uids: Sequence[str]) -> None:
    """Add the redactions that retracting these facts or archiving these events makes in format 3."""
    rows = transaction.fetch_all(queries.LOAD_CAUSES, uids=uids)
    redact_sources(transaction, [Cause(row.uid, row.scope, _get_cause_value(row)) for row in rows])


def redact_quotations_of_forgotten_items(transaction: WriteTransaction, uids: Sequence[str]) -> None:
    """The deleted value is unknown, so redact what replies repeat and events quote of any part of these sources."""
    texts = {uid: item.text for uid, item in load_redactable_items(transaction, uids).items()}
    repeated = [(uid, build_redaction(transaction, PERMANENT_CAUSE, (), text)) for uid, text in texts.items()]
    # These have no terms, because an event that only shares a word with a whole message does not restate it.
    quoted = [(uid, Redaction(PERMANENT_CAUSE, (Span(0, len(text)),))) for uid, text in texts.items()]
    propagate_redactions(transaction, [*quoted, *list_reply_redactions(transaction, repeated)])
    set_item_properties(transaction, {uid: {"forgotten": None} for uid in uids})


def _get_cause_value(row: CauseRow) -> str:
    # An extractive event starts with its speaker's name.
    return row.value or (row.text.partition(": ")[2] if row.origin == EXTRACTIVE_ORIGIN else row.text)
