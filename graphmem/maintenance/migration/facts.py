"""Converts fact versions to operations, moves them to their sources' audience, and projects them again."""

from collections.abc import Sequence

from graphmem.graph.events.inputs import EXTRACTIVE_ORIGIN, LLM_ORIGIN, TOOL_ORIGIN
from graphmem.graph.facts.projection import update_projection
from graphmem.graph.facts.writer import upsert_fact_node
from graphmem.maintenance.migration import queries
from graphmem.maintenance.migration.queries import VersionRow
from graphmem.maintenance.migration.scopes import ensure_derived_scope, move_items_to_scopes
from graphmem.store.cypher import Properties, convert_stored_time
from graphmem.store.item_updates import set_item_properties
from graphmem.store.items import EdgeSpec, IndexData, IndexedPassage, NewItem, create_edges, create_items
from graphmem.store.space_transactions import WriteTransaction

_WRITERS_BY_ORIGIN = {EXTRACTIVE_ORIGIN: "extractor", LLM_ORIGIN: "llm", TOOL_ORIGIN: "tool"}
_CONFIDENCES_BY_ORIGIN = {EXTRACTIVE_ORIGIN: 0.9, LLM_ORIGIN: 0.9}


def migrate_versions(transaction: WriteTransaction, keys: Sequence[str]) -> None:
    """Each key ends with "/uid". They are in time order, so a version is converted before its edits."""
    uids = [key.partition("/")[2] for key in keys]
    versions = {version.uid: version for version in transaction.fetch_all(queries.LOAD_VERSIONS, uids=uids)}
    fact_uids: dict[tuple[str, str, str, tuple[str, ...]], str] = {}
    ends: list[NewItem] = []
    edges: list[EdgeSpec] = []
    converted = [versions[uid] for uid in uids if uid in versions and versions[uid].operation is None]
    for version in converted:
        target = versions.get(version.edited_uid or "")
        if (scope_key := _ensure_version_scope(transaction, version, target)) != version.scope:
            fact_key = (version.subject_uid, version.predicate_key, scope_key, version.merged_from)
            if fact_key not in fact_uids:
                fact_uids[fact_key] = upsert_fact_node(transaction, *fact_key)
            version.scope, version.fact_uid = scope_key, fact_uids[fact_key]
        version.operation = "assert"
        if target and target.at == version.at:
            _convert_correction(version, target)
        elif target:
            version.target_uids = [target.uid]
            if not version.reverted:
                ends.append(end := _build_end(version, target))
                edges.append((end.uid, "TARGETS", target.uid))
        edges += [(version.uid, "TARGETS", uid) for uid in version.target_uids]

    transaction.execute(queries.DELETE_PROJECTION_EDGES, uids=[version.uid for version in converted])
    set_item_properties(transaction, {version.uid: _build_properties(version) for version in converted})
    move_items_to_scopes(transaction, {version.uid: version.scope for version in converted})
    create_items(transaction, ends)
    create_edges(transaction, edges)


def project_histories(transaction: WriteTransaction, keys: Sequence[str]) -> None:
    """Each key is "subject uid/predicate key"."""
    partitions = (key.partition("/") for key in keys)
    update_projection(transaction, [(subject_uid, predicate_key) for subject_uid, _, predicate_key in partitions])


def _ensure_version_scope(transaction: WriteTransaction, version: VersionRow, target: VersionRow | None) -> str:
    if target:  # an edit has no source of its own, and must not reveal a private fact's new value
        return ensure_derived_scope(transaction, version.scope, [target.scope])
    return ensure_derived_scope(transaction, version.scope, [] if version.is_standalone else version.source_scopes)


def _convert_correction(version: VersionRow, target: VersionRow) -> None:
    """A correction takes its target's place. A reverted target had no effect for it to take over."""
    version.operation, version.target_uids = "correct", [target.uid]
    if not target.reverted:
        version.replaces |= target.replaces
        version.tie_order = target.tie_order or target.seq
        version.target_uids += target.target_uids if target.operation == "correct" else []


def _build_end(version: VersionRow, target: VersionRow) -> NewItem:
    """Return the statement that ends `target` just before `version` starts."""
    at = convert_stored_time(version.at)
    properties = {
        "fact": version.fact_uid,
        "predicate": target.predicate,
        "value": target.value,
        "operation": "end",
        "writer": "caller",
        "origin": version.origin,
        "confidence": 1.0,
        "replaces": False,
        "recorded_at": convert_stored_time(version.recorded_at),
        "stated_at": [at],
    }
    index_data = IndexData((), target.tokens, [IndexedPassage(0, target.text, target.tokens, None)])
    return NewItem(
        "FactVersion",
        "fact",
        version.scope,
        target.text,
        at,
        index_data,
        properties,
        state="unindexed",
        seq=version.seq - 1,
    )


def _build_properties(version: VersionRow) -> Properties:
    return {
        "fact": version.fact_uid,
        "operation": version.operation,
        "writer": _WRITERS_BY_ORIGIN.get(version.origin, "caller"),
        "confidence": _CONFIDENCES_BY_ORIGIN.get(version.origin, 1.0),
        "replaces": version.replaces,
        "tie_order": version.tie_order,
        "stated_at": [convert_stored_time(version.at)] if version.is_standalone or not version.source_scopes else None,
        # Format 2 did not record the time, so this is the earliest possible one.
        "retracted_at": convert_stored_time(version.recorded_at) if version.retracted else None,
        "edits": None,
        "standalone": None,
    }
