"""Stores statements about facts. A caller, a tool, an LLM and the extractor all write through `write_facts`."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from graphmem.errors import InputError
from graphmem.graph.entities.resolver import EntityCandidate
from graphmem.graph.facts import queries
from graphmem.graph.facts.inputs import FactInput, format_fact_text
from graphmem.graph.facts.loading import (
    START_OF_TIME,
    HistoryKey,
    VersionLoader,
    get_predicate_table,
    load_histories,
)
from graphmem.graph.facts.predicates import Predicate
from graphmem.graph.facts.projection import update_projection
from graphmem.graph.facts.statements import apply_guards, find_inherited_pins, find_repeated_versions, link_targets
from graphmem.graph.facts.subjects import FactEntityResolver
from graphmem.graph.facts.validity import History
from graphmem.graph.facts.versions import Version
from graphmem.graph.messages.queries import Source
from graphmem.graph.messages.sources import Citation, create_citations, get_source_people, load_sources
from graphmem.graph.messages.writer import MAX_CLOCK_SKEW
from graphmem.store.audience import build_audience, intersect_people
from graphmem.store.cypher import Properties
from graphmem.store.declarations import validate_properties
from graphmem.store.ids import compute_digest, generate_uid
from graphmem.store.item_updates import delete_items, rewrite_item
from graphmem.store.items import END_OF_TIME, NewItem
from graphmem.store.space_transactions import ReadTransaction, WriteTransaction
from graphmem.text.clauses import extract_value_terms, find_repeating_clauses, find_value_clauses
from graphmem.text.sentences import Span
from graphmem.transactions.preparation import IndexInput, PreparedBatch, build_index_data

_MAX_STATED_TIMES = 1000  # of one version, without a source; the first and the latest are kept


@dataclass(frozen=True)
class _Claim:
    """An input with its provisional version."""

    fact: FactInput
    version: Version
    sources: Sequence[Source]


def write_facts(transaction: WriteTransaction, prepared: PreparedBatch, inputs: Sequence[FactInput]) -> list[str]:
    """Return the uid of each input's version: a new one, or the existing one that it repeats."""
    return _FactWriter(transaction, prepared, inputs).write_all() if inputs else []


def compute_fact_uid(subject_uid: str, predicate_key: str, scope_key: str, merged_from: Sequence[str]) -> str:
    """A merge moves a Fact node to another subject, and the node keeps the uid that it had under the first."""
    return compute_digest(merged_from[0] if merged_from else subject_uid, predicate_key, scope_key)


def upsert_fact_node(
    transaction: WriteTransaction, subject_uid: str, predicate_key: str, scope_key: str, merged_from: Sequence[str]
) -> str:
    """Return the uid of the Fact node for a subject's predicate in one scope, creating the node if necessary."""
    uid = compute_fact_uid(subject_uid, predicate_key, scope_key, merged_from)
    properties = {"uid": uid, "space": transaction.space_key, "scope": scope_key, "predicate": predicate_key}
    transaction.execute(
        queries.UPSERT_FACT_NODE,
        subject=subject_uid,
        fact=validate_properties("Fact", properties),
        merged_from=list(merged_from) or None,
    )
    return uid


def reindex_subject_facts(transaction: WriteTransaction, subject_uid: str) -> None:
    """Index a subject's facts under its current name, and update their projection."""
    table, loader = (
        get_predicate_table(transaction),
        VersionLoader(transaction.as_administrator(), [(subject_uid, None)]),
    )
    for row in loader.load_rows(START_OF_TIME):
        if (text := format_fact_text(loader.fact_nodes[row.fact_uid].subject, row.predicate, row.value)) != row.text:
            rewrite_item(
                transaction, row.uid, text, build_index_data(_build_index_input(text, table[row.predicate])), {}
            )
    update_projection(transaction, [(subject_uid, None)])


def build_provisional_version(
    transaction: ReadTransaction, fact: FactInput, subject: EntityCandidate, scope_key: str, seq: int, now: datetime
) -> Version:
    predicate = get_predicate_table(transaction)[fact.predicate]
    at = transaction.convert_to_utc(fact.at or now)
    if fact.is_dated_by_source and now < at < now + MAX_CLOCK_SKEW:
        at = now
    # Only a caller can schedule a value. What others say of the future is a plan.
    is_plan = fact.operation == "assert" and fact.writer != "caller" and at > now and not fact.is_dated_by_source
    return Version(
        uid=generate_uid(),
        fact_uid=compute_fact_uid(subject.uid, predicate.key, scope_key, fact.merged_from),
        scope=scope_key,
        subject_id=subject.uid,
        subject=subject.name,
        predicate_key=predicate.key,
        predicate=fact.predicate,
        value=fact.value,
        times=tuple(sorted({at, *fact.repeated_at})),
        seq=seq,
        tie_order=fact.tie_order or seq,
        recorded_at=now,
        replaces=fact.replaces or predicate.single_valued,
        operation="plan" if is_plan else fact.operation,
        writer=fact.writer,
        origin=fact.origin,
        confidence=fact.confidence,
        target_uids=fact.target_uids,
        pinned=fact.pinned,
        merged_from=fact.merged_from,
    )


def _build_index_input(text: str, predicate: Predicate) -> IndexInput:
    return IndexInput(text, keywords=predicate.spellings)


class _FactWriter:
    def __init__(self, transaction: WriteTransaction, prepared: PreparedBatch, inputs: Sequence[FactInput]) -> None:
        self._transaction, self._prepared, self._inputs = transaction, prepared, inputs
        self._predicates = get_predicate_table(transaction)
        self._entities = FactEntityResolver(transaction, prepared, inputs)
        self._new_items: list[NewItem] = []
        self._citations: list[Citation] = []
        self._repeats: dict[str, Properties] = {}
        self._obsolete_uids: list[str] = []

    def write_all(self) -> list[str]:
        transaction = self._transaction
        sources_by_input = [load_sources(transaction, fact.sources) for fact in self._inputs]
        for fact in self._inputs:
            self._validate_until(fact)
        subjects = self._entities.resolve_subjects(self._inputs)
        claims: list[_Claim] = []
        claims_by_key: dict[HistoryKey, list[_Claim]] = defaultdict(list)
        for fact, subject, sources in zip(self._inputs, subjects, sources_by_input, strict=True):
            claims.append(claim := self._build_claim(fact, subject, sources))
            history_claims = claims_by_key[subject.uid, claim.version.predicate_key]
            history_claims.append(claim)
            if fact.until:
                end = replace(fact, operation="end", at=fact.until, until=None, pinned=False)
                end_claim = self._build_claim(replace(end, target_uids=(claim.version.uid,)), subject, sources)
                history_claims.append(end_claim)

        since = min(claim.version.at for claim in claims)
        # Guards consider every scope: the claim's readers may see a pinned value that its writer cannot.
        histories = load_histories(transaction.as_administrator(), claims_by_key, since)
        stored_uids: dict[str, str] = {}
        for key, history_claims in claims_by_key.items():
            stored_uids |= self._plan_history(histories[key].versions if key in histories else [], history_claims)
        self._entities.entity_resolver.save(self._new_items)
        create_citations(transaction, self._citations)
        if self._repeats:
            rows = list(self._repeats.values())
            transaction.execute(queries.UPDATE_REPEATED_VERSIONS, rows=rows, max_times=_MAX_STATED_TIMES)
        delete_items(transaction, self._obsolete_uids)
        update_projection(transaction, claims_by_key, since)
        return [stored_uids[claim.version.uid] for claim in claims]

    def _validate_until(self, fact: FactInput) -> None:
        at = self._transaction.convert_to_utc(fact.at or self._transaction.now)
        if fact.until and self._transaction.convert_to_utc(fact.until) <= at:
            start = at.astimezone(self._transaction.timezone)
            raise InputError(f"until ({fact.until.isoformat()}) must be later than at ({start.isoformat()}).")

    def _build_claim(self, fact: FactInput, subject: EntityCandidate, sources: Sequence[Source]) -> _Claim:
        transaction = self._transaction
        people = intersect_people([fact.people, get_source_people(transaction, sources)])
        scope_key = transaction.open_audience_scope(build_audience(fact.agents, people))
        seq = transaction.allocate_seq()
        return _Claim(
            fact, build_provisional_version(transaction, fact, subject, scope_key, seq, transaction.now), sources
        )

    def _plan_history(self, stored_versions: list[Version], claims: list[_Claim]) -> dict[str, str]:
        """Buffer the writes of one history's claims, and map each provisional uid to the uid to report."""
        readable_keys = set(self._transaction.scope_keys)
        readable_versions = [version for version in stored_versions if version.scope in readable_keys]
        versions = self._guard_claims(stored_versions, claims)
        versions = link_targets(History([*readable_versions, *versions]), versions)
        history = History([*readable_versions, *versions])
        repeated_versions = find_repeated_versions(history, versions)
        pinned_uids = find_inherited_pins(history, {version.uid for version in versions})
        stored_uids = {uid: repeated.uid for uid, repeated in repeated_versions.items()}

        for fact_uid, version in {version.fact_uid: version for version in versions}.items():
            if all(other.fact_uid != fact_uid for other in stored_versions):
                upsert_fact_node(
                    self._transaction, version.subject_id, version.predicate_key, version.scope, version.merged_from
                )
        reported_uids = {}
        for claim, version in zip(claims, versions, strict=True):
            version = replace(version, pinned=version.pinned or version.uid in pinned_uids)
            uid = stored_uids.get(version.uid, version.uid)
            if uid == version.uid:
                self._buffer_version(claim.fact, version)
                for target_uid in version.target_uids:
                    self._entities.entity_resolver.add_edge(uid, "TARGETS", stored_uids.get(target_uid, target_uid))
            self._buffer_statement(claim, version, uid)
            if claim.fact.until:
                self._remove_scheduled_ends(history, version, claim.fact.until)
            reported_uid = _find_scope_head(history, version).uid
            reported_uids[version.uid] = stored_uids.get(reported_uid, reported_uid)
        return reported_uids

    def _guard_claims(self, stored_versions: list[Version], claims: list[_Claim]) -> list[Version]:
        versions: list[Version] = []
        for claim in claims:
            version = claim.version
            if version.writer != "caller":
                audience = self._transaction.get_scope_audience(version.scope)
                competing_versions = [
                    other
                    for other in [*stored_versions, *versions]
                    if self._transaction.get_scope_audience(other.scope).shares_agent(audience)
                ]
                version = apply_guards(History(competing_versions), version)
            versions.append(version)
        return versions

    def _remove_scheduled_ends(self, history: History, claim: Version, until: datetime) -> None:
        """A new `until` replaces an earlier one of the same interval and Fact node that has not passed."""
        members = history.get_interval_at(claim.uid, claim.at).members if history.get_intervals(claim.uid) else {}
        self._obsolete_uids += [
            version.uid
            for version in history.ends
            if (version.operation, version.fact_uid) == ("end", claim.fact_uid)
            and version.recorded_at < claim.recorded_at
            and not members.keys().isdisjoint(version.target_uids)
            and self._transaction.now < version.at != self._transaction.convert_to_utc(until)
        ]

    def _buffer_version(self, fact: FactInput, version: Version) -> None:
        properties = {
            "fact": version.fact_uid,
            "predicate": version.predicate,
            "value": version.value,
            "operation": version.operation,
            "writer": version.writer,
            "origin": version.origin,
            "confidence": version.confidence,
            "replaces": version.replaces,
            "tie_order": fact.tie_order,
            "disputed": version.disputed or None,
            "recorded_at": version.recorded_at,
            "scope_until": END_OF_TIME,
        }
        text = format_fact_text(version.subject, version.predicate, version.value)
        index_data = self._prepared.get_index_data(_build_index_input(text, self._predicates[version.predicate]))
        state = "active" if version.states_value else "unindexed"
        self._new_items.append(
            NewItem(
                "FactVersion",
                "fact",
                version.scope,
                text,
                version.at,
                index_data,
                properties,
                version.uid,
                state,
                seq=version.seq,
            )
        )
        if version.states_value:
            self._entities.link_value_entity(version.uid, fact, version.scope)

    def _buffer_statement(self, claim: _Claim, version: Version, uid: str) -> None:
        """Record on the version `uid` that it was stated at the times of `version`."""
        row = self._repeats.setdefault(uid, {"uid": uid, "stated_at": [], "pinned": False, "confidence": 0})
        row["pinned"] |= version.pinned and not version.disputed
        row["confidence"] = max(row["confidence"], version.confidence)
        if not claim.sources:
            row["stated_at"] += version.times
        for source in claim.sources:
            spans = find_fact_spans(source, version.value, is_turn=claim.fact.citation_group is not None)
            self._citations.append(Citation(uid, source.uid, spans, version.at, claim.fact.citation_group))


def _find_scope_head(history: History, version: Version) -> Version:
    """Return the version that represents the interval of `version` within its scope."""
    if not history.get_intervals(version.uid):
        return version
    members = history.get_interval_at(version.uid, version.at).members.values()
    same_scope_members = (member for member in members if member.scope == version.scope)
    return min(same_scope_members, key=lambda member: (member.writer != "caller", member.seq))


def find_fact_spans(source: Source, value: str, *, is_turn: bool) -> list[Span]:
    if is_turn and source.role == "assistant":  # the reply of a tool's turn is cited even if it says only "Noted."
        return find_repeating_clauses(source.text, extract_value_terms(value))
    return find_value_clauses(source.text, value) or [Span(0, len(source.text))]
