"""Computes and applies the scopes that items have once audiences include people."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from graphmem.store.audience import Audience, intersect_people
from graphmem.store.item_updates import move_items_to_scope
from graphmem.store.space_transactions import WriteTransaction


def ensure_derived_scope(transaction: WriteTransaction, scope_key: str, source_scope_keys: Iterable[str]) -> str:
    """Return the scope with the agents of `scope_key`, and the people who may hear of all the sources."""
    people = intersect_people(transaction.get_scope_audience(key).people for key in source_scope_keys)
    return transaction.ensure_scope(Audience(transaction.get_scope_agents(scope_key), people))


def move_items_to_scopes(transaction: WriteTransaction, scope_keys_by_uid: Mapping[str, str]) -> None:
    uids_by_scope = defaultdict(list)
    for uid, scope_key in scope_keys_by_uid.items():
        uids_by_scope[scope_key].append(uid)
    for scope_key, uids in uids_by_scope.items():
        move_items_to_scope(transaction, uids, scope_key)
