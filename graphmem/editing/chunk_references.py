"""Carries citations and redactions from the chunks that a document update replaces to the new chunks."""

from collections.abc import Mapping, Sequence

from msgspec import structs

from graphmem.editing import queries
from graphmem.editing.propagation import find_repetitions
from graphmem.editing.redaction import ItemRedaction, add_redactions, load_redactable_items
from graphmem.graph.messages.sources import Citation, create_citations, parse_offsets
from graphmem.store.cypher import convert_stored_time
from graphmem.store.space_transactions import WriteTransaction
from graphmem.text.clauses import find_occurrences, list_clause_texts
from graphmem.text.redaction import decode_redactions


def carry_references(transaction: WriteTransaction, obsolete_uids: Sequence[str], new_texts: Mapping[str, str]) -> None:
    """`new_texts` are the texts of the same document's current chunks, by uid."""
    citations = transaction.fetch_all(queries.LIST_INCOMING_CITATIONS, uids=list(obsolete_uids))
    redacted_uids = transaction.fetch_one(queries.FILTER_REDACTED_ITEMS, uids=list(obsolete_uids))
    chunks = load_redactable_items(transaction, [*redacted_uids, *(row.source_uid for row in citations)])

    carried_citations = []
    for row in citations:
        clauses = list_clause_texts(chunks[row.source_uid].text, parse_offsets(row.offsets))
        if all(any(clause in text for text in new_texts.values()) for clause in clauses):
            for uid, text in new_texts.items():
                if spans := find_occurrences(text, clauses):
                    carried_citations.append(Citation(row.item_uid, uid, spans, convert_stored_time(row.at), row.group))
    create_citations(transaction, carried_citations)

    additions: list[ItemRedaction] = []
    for chunk in chunks.values():
        for redaction in decode_redactions(chunk.redactions):
            clauses = list_clause_texts(chunk.text, redaction.spans)
            for uid, text in new_texts.items():
                # A clause that was reworded is recognized by the redacted value.
                spans = find_occurrences(text, clauses) or (
                    []
                    if any(clause in other for clause in clauses for other in new_texts.values())
                    else find_repetitions(transaction, text, redaction)
                )
                additions.append((uid, structs.replace(redaction, spans=tuple(spans))))
    add_redactions(transaction, additions)
