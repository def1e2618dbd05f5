"""Gives each FROM edge of an event or a fact its offsets, time and group."""

from collections.abc import Sequence

from graphmem.graph.events.inputs import CONSOLIDATED_GROUP, CONSOLIDATED_ORIGINS
from graphmem.graph.events.writer import find_event_spans
from graphmem.graph.facts.writer import find_fact_spans
from graphmem.graph.messages.sources import flatten_spans, load_sources_by_uid
from graphmem.maintenance.migration import queries
from graphmem.store.space_transactions import WriteTransaction

_TURN_GROUP = "turn"  # an item of format 2 cites at most one turn


def migrate_citations(transaction: WriteTransaction, keys: Sequence[str]) -> None:
    """Each key is "item uid/source uid". Every citation gets its item's time, which keeps a fact's validity."""
    citations = transaction.fetch_all(queries.LOAD_CITATIONS, pairs=[key.split("/") for key in keys])
    source_uids = list({citation.source_uid for citation in citations})
    sources = {source.uid: source for source in load_sources_by_uid(transaction, source_uids)}
    rows = []
    for citation in citations:
        source, group = sources[citation.source_uid], _TURN_GROUP if citation.is_essential else None
        if citation.kind == "fact":
            spans = find_fact_spans(source, citation.text, is_turn=citation.is_essential)
        else:
            spans = find_event_spans(source, citation.text, citation.origin, is_grouped=citation.is_essential)
            group = CONSOLIDATED_GROUP if citation.origin in CONSOLIDATED_ORIGINS else group
        rows.append(
            {"item_uid": citation.item_uid, "source_uid": source.uid, "offsets": flatten_spans(spans), "group": group}
        )
    transaction.execute(queries.SET_CITATIONS, rows=rows)
