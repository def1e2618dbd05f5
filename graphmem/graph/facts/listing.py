"""Lists facts by subject, predicate, state, time and text."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime

from graphmem.errors import AmbiguousNameError
from graphmem.graph.entities.reader import find_entities, load_entities
from graphmem.graph.facts import queries
from graphmem.graph.facts.inputs import format_fact_text
from graphmem.graph.facts.loading import START_OF_TIME, VersionLoader, get_predicate_table, group_into_histories
from graphmem.graph.facts.reader import build_fact_record
from graphmem.records import Fact
from graphmem.store.space_transactions import ReadTransaction
from graphmem.text.normalization import fold_text


@dataclass(frozen=True)
class FactFilter:
    subject: str | None = None
    predicate: str | None = None
    states: Collection[str] = ("current",)  # ignored if `as_of` is set
    as_of: datetime | None = None
    text: str | None = None
    pinned: bool | None = None


def list_facts(transaction: ReadTransaction, filters: FactFilter) -> list[Fact]:
    """Return the facts that match `filters`, ordered by subject, predicate and time."""
    if filters.subject is None:
        subject_uids = transaction.fetch_one(queries.LIST_VISIBLE_SUBJECTS, spaces=transaction.space_keys)
        subjects = load_entities(transaction, subject_uids)
    else:
        subjects = find_entities(transaction, filters.subject)
    timestamp = transaction.convert_to_utc(filters.as_of or datetime.now(UTC))
    states = ("current",) if filters.as_of else filters.states
    loader = VersionLoader(transaction, [(subject.id, filters.predicate) for subject in subjects])
    if filters.subject:
        nodes = loader.fact_nodes.values()
        subjects_with_facts = [subject for subject in subjects if any(node.subject_uid == subject.id for node in nodes)]
        space_keys = {transaction.get_scope_space_key(node.scope) for node in nodes}
        if len(subjects_with_facts) > max(len(space_keys), 1):  # one subject in each included space is not ambiguous
            raise AmbiguousNameError(filters.subject, subjects_with_facts)
    since = START_OF_TIME if "past" in states or "retracted" in states else timestamp
    histories = group_into_histories(loader.load_versions(since, ()))

    subjects_by_uid = {subject.id: subject for subject in subjects}
    table, search_text = get_predicate_table(transaction), _fold_for_search(filters.text or "")
    facts = []
    for subject_uid, predicate_key in sorted(
        histories, key=lambda key: (_fold_for_search(subjects_by_uid[key[0]].name), key)
    ):
        subject = subjects_by_uid[subject_uid]
        names = [subject.name, *subject.aliases, *table[predicate_key].spellings]
        for interval in histories[subject_uid, predicate_key].intervals:
            if interval.get_state(timestamp) in states and filters.pinned in (None, interval.pinned):
                fact = build_fact_record(transaction, interval)
                texts = [format_fact_text(fact.subject, fact.predicate, fact.value), *names]
                if not search_text or any(search_text in _fold_for_search(text) for text in texts):
                    facts.append(fact)
    return facts


def _fold_for_search(text: str) -> str:
    return " ".join(fold_text(text).split())
