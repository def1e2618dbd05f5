"""Updates and deletes items of any kind, keeping their terms, passages, timelines and scope counts consistent."""

from collections.abc import Iterable, Mapping, Sequence

from graphmem.store import queries
from graphmem.store.cypher import Properties, convert_stored_time
from graphmem.store.declarations import validate_properties
from graphmem.store.items import IndexData, build_passage_row, pack_or_queue_vector, serialize_terms
from graphmem.store.space_transactions import WriteTransaction
from graphmem.store.timeline import remove_from_timelines


def set_item_states(transaction: WriteTransaction, uids: Sequence[str], state: str) -> None:
    """Only an active item is in the full-text index, or passes the vector index's filter."""
    if uids:
        transaction.execute(queries.SET_ITEM_STATES, uids=list(uids), state=state)


def set_item_properties(transaction: WriteTransaction, properties_by_uid: Mapping[str, Properties]) -> None:
    """Set properties that no index or count depends on. A value of None removes the property."""
    if rows := [properties | {"uid": uid} for uid, properties in properties_by_uid.items()]:
        transaction.execute(queries.SET_ITEM_PROPERTIES, rows=rows)


def move_items_to_scope(transaction: WriteTransaction, uids: Sequence[str], scope_key: str) -> None:
    transaction.execute(queries.MOVE_ITEMS, uids=list(uids), scope=scope_key)


def rewrite_item(
    transaction: WriteTransaction, uid: str, text: str, index_data: IndexData, properties: Properties
) -> None:
    """Replace an item's text, terms, vectors and passages. A value of None in `properties` removes the property."""
    item = transaction.fetch_one(queries.CLEAR_ITEM, uid=uid, properties=properties)
    if item.state == "unindexed":
        set_item_properties(transaction, {uid: {"text": text, "tokens": index_data.tokens}})
        return
    first_passage, *other_passages = index_data.passages
    transaction.execute(
        queries.REWRITE_ITEM,
        uid=uid,
        text=text,
        tokens=index_data.tokens,
        terms=serialize_terms(item.scope, item.kind, index_data.terms),
        vector=pack_or_queue_vector(transaction, uid, first_passage),
    )
    inherited_properties = {
        "space": transaction.space_key,
        "scope": item.scope,
        "kind": item.kind,
        "state": item.state,
        "at": convert_stored_time(item.at),
        "until": convert_stored_time(item.until),
        "seq": item.seq,
        "heading": item.heading,
    }
    if rows := [build_passage_row(transaction, uid, inherited_properties, passage) for passage in other_passages]:
        transaction.execute(queries.CREATE_PASSAGES, rows=rows)


def delete_items(transaction: WriteTransaction, uids: Sequence[str]) -> None:
    if uids:
        remove_from_timelines(transaction, uids)
        set_item_states(transaction, uids, "pending")  # decrements the scope counts
        transaction.execute(queries.DELETE_ITEMS, uids=list(uids))


def create_tombstones(transaction: WriteTransaction, tombstone_uids: Iterable[str], **properties: object) -> None:
    """A tombstone that exists keeps the later of its `at` and the new one, which is now by default."""
    shared_properties = {"space": transaction.space_key, "at": transaction.now} | properties
    rows = [validate_properties("Tombstone", shared_properties | {"uid": uid}) for uid in tombstone_uids]
    if rows:
        transaction.execute(queries.CREATE_TOMBSTONES, rows=rows)
