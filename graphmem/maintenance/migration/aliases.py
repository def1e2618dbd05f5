"""Moves each display name to the scopes of the messages that use it, and each extracted alias to its sources'."""

from collections.abc import Sequence

from graphmem.maintenance.migration import queries
from graphmem.maintenance.migration.queries import AliasRow
from graphmem.maintenance.migration.scopes import ensure_derived_scope, move_items_to_scopes
from graphmem.store.ids import compute_digest
from graphmem.store.space_transactions import WriteTransaction
from graphmem.text.normalization import normalize_name


def migrate_aliases(transaction: WriteTransaction, uids: Sequence[str]) -> None:
    scope_keys_by_uid, copies = {}, []
    for alias in transaction.fetch_all(queries.LOAD_ALIASES, uids=uids):
        if transaction.get_scope_audience(alias.scope).people is not None:  # a copy from an earlier page
            continue
        scope_keys_by_uid[alias.uid], *other_keys = _list_scope_keys(transaction, alias)
        for scope_key in other_keys:
            copy_uid = compute_digest(alias.uid, scope_key)
            copies.append({"uid": alias.uid, "copy_uid": copy_uid})
            scope_keys_by_uid[copy_uid] = scope_key
    if copies:
        transaction.execute(queries.COPY_ALIASES, rows=copies)
    move_items_to_scopes(transaction, scope_keys_by_uid)


def _list_scope_keys(transaction: WriteTransaction, alias: AliasRow) -> list[str]:
    """Return the scopes that need the alias, starting with its own if that is one."""
    agents = transaction.get_scope_agents(alias.scope)
    usages = [usage for usage in alias.usages if transaction.get_scope_agents(usage.scope) == agents]
    # A display name that no message uses, such as one that `unalias` renamed, still maps the speaker id to the person.
    usages = [usage for usage in usages if normalize_name(usage.name) == alias.name_key] or usages
    scope_keys = sorted({usage.scope for usage in usages}, key=lambda scope_key: scope_key != alias.scope)
    return scope_keys or [ensure_derived_scope(transaction, alias.scope, alias.source_scopes)]
