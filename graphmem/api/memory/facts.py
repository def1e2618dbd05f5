"""`space.facts`"""

import builtins
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, Literal, TypedDict, Unpack, get_args

from graphmem.editing.facts import (
    delete_facts,
    edit_fact,
    end_facts,
    reject_facts,
    restore_facts,
    retract_facts,
    set_facts_pinned,
    share_facts,
)
from graphmem.graph.facts.inputs import FactInput, parse_fact, parse_fact_value
from graphmem.graph.facts.listing import FactFilter, list_facts
from graphmem.graph.facts.reader import build_fact_record, get_version, load_facts
from graphmem.graph.facts.writer import write_facts
from graphmem.records import Deletion, EntityKind, Fact, FactState
from graphmem.store.idempotency import (
    find_idempotent_result,
    get_single_result,
    run_idempotent,
    save_idempotent_result,
)
from graphmem.store.space_transactions import ReadTransaction, WriteTransaction
from graphmem.transactions.effects import EditResult, Effects
from graphmem.transactions.preparation import PreparedBatch
from graphmem.transactions.runner import TransactionRunner
from graphmem.validation import (
    Time,
    parse_optional_time,
    validate_audience,
    validate_choice,
    validate_each,
    validate_name,
    validate_names,
    validate_optional_name,
    validate_page,
)


class FactOptions(TypedDict, total=False):
    at: Time | None
    until: Time | None
    pinned: bool
    sources: Iterable[Any]
    origin: str
    agents: Iterable[str] | None
    kind: EntityKind | None


class Facts:
    """Facts: a subject, a predicate and a value, with every earlier version. An id identifies one version."""

    def __init__(self, runner: TransactionRunner) -> None:
        self._runner = runner

    def set(
        self,
        subject: str,
        predicate: str,
        value: str,
        *,
        key: str | None = None,
        timeout: float | None = None,
        **options: Unpack[FactOptions],
    ) -> Fact:
        """Replace the predicate's current values, which stay in the history. Repeating the value adds no version.

        Args:
            subject: An entity's name, alias or id. A new name creates an entity.
            predicate: The relation, such as "lives in". Synonyms share one history.
            value: The value.
            key: An idempotency key. Repeating the call with it returns the first result and writes nothing.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.
            **options:
                at: When it became true, or will; now by default.
                until: When it stops being true.
                pinned: Whether it is included in every recall.
                sources: The messages, events or document hits that it derives from, as records or ids.
                origin: A label for the writer; "manual" by default.
                agents: The agents that can read it; all by default.
                kind: The subject's entity kind, to choose among entities of that name or to create one.

        Returns:
            The new version, or the existing one that has this value.

        Raises:
            AmbiguousNameError: Several entities have the subject's name.
            NotFoundError: A source does not exist.
            ConflictError: `key` was used for a different write.
        """
        fact = parse_fact({"subject": subject, "predicate": predicate, "value": value, **options}, replaces=True)
        return get_single_result(self._write_inputs([fact], key, timeout), key)

    def add(
        self,
        subject: str,
        predicate: str,
        value: str,
        *,
        key: str | None = None,
        timeout: float | None = None,
        **options: Unpack[FactOptions],
    ) -> Fact:
        """Add a value beside the predicate's current values. For a single-valued predicate, this is `set`.

        Args:
            subject: An entity's name, alias or id. A new name creates an entity.
            predicate: The relation, such as "likes".
            value: The value.
            key: An idempotency key. Repeating the call with it returns the first result and writes nothing.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.
            **options: As for `set`.

        Returns:
            The new version, or the existing one that has this value.

        Raises:
            AmbiguousNameError: Several entities have the subject's name.
            NotFoundError: A source does not exist.
            ConflictError: `key` was used for a different write.
        """
        fact = parse_fact({"subject": subject, "predicate": predicate, "value": value, **options}, replaces=False)
        return get_single_result(self._write_inputs([fact], key, timeout), key)

    def set_many(
        self, facts: Iterable[Any], *, key: str | None = None, timeout: float | None = None
    ) -> builtins.list[Fact]:
        """Call `set` for several facts in one transaction.

        Args:
            facts: (subject, predicate, value) tuples, or dicts with those keys and `set`'s options.
            key: An idempotency key. Repeating the call with it returns the first result and writes nothing.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Returns:
            The version of each fact, in the order given.

        Raises:
            AmbiguousNameError: Several entities have the subject's name.
            NotFoundError: A source does not exist.
            ConflictError: `key` was used for a different write.
        """
        return self._write_inputs(validate_each(facts, "Fact", partial(parse_fact, replaces=True)), key, timeout)

    def add_many(
        self, facts: Iterable[Any], *, key: str | None = None, timeout: float | None = None
    ) -> builtins.list[Fact]:
        """Call `add` for several facts in one transaction.

        Args:
            facts: (subject, predicate, value) tuples, or dicts with those keys and `set`'s options.
            key: An idempotency key. Repeating the call with it returns the first result and writes nothing.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Returns:
            The version of each fact, in the order given.

        Raises:
            AmbiguousNameError: Several entities have the subject's name.
            NotFoundError: A source does not exist.
            ConflictError: `key` was used for a different write.
        """
        return self._write_inputs(validate_each(facts, "Fact", partial(parse_fact, replaces=False)), key, timeout)

    def list(
        self,
        subject: str | None = None,
        predicate: str | None = None,
        *,
        state: FactState | Literal["all"] = "current",
        as_of: Time | None = None,
        text: str | None = None,
        pinned: bool | None = None,
        include: Iterable[str] | None = None,
        limit: int | None = None,
        offset: int = 0,
        timeout: float | None = None,
    ) -> builtins.list[Fact]:
        """List the versions that match all the filters.

        Args:
            subject: The subject's name, alias or id.
            predicate: The predicate, or any synonym of it.
            state: "current", "past", "planned", "disputed", "retracted" or "all".
            as_of: A time at which the versions were true. It overrides `state`.
            text: Text that occurs in the fact, in an alias of its subject or in a synonym of its predicate.
            pinned: Whether to list only pinned facts, or only the others; both if None.
            include: The names of other spaces, whose shared facts and documents are also read.
            limit: The maximum number of results; all if None.
            offset: The number of results to skip.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Returns:
            The versions, ordered by subject, predicate and time.

        Raises:
            AmbiguousNameError: Several entities named `subject` have facts.
            NotFoundError: A space in `include` does not exist.
        """
        filters = FactFilter(
            validate_optional_name(subject, "subject"),
            validate_optional_name(predicate, "predicate"),
            get_args(FactState) if state == "all" else [validate_choice(state, "state", (*get_args(FactState), "all"))],
            parse_optional_time(as_of, "as_of"),
            validate_optional_name(text, "text"),
            pinned,
        )
        limit, offset = validate_page(limit, offset)
        facts = self._runner.run_read(partial(list_facts, filters=filters), timeout, validate_names(include, "include"))
        return facts[offset : offset + limit]

    def history(self, fact_id: str, *, timeout: float | None = None) -> builtins.list[Fact]:
        """List a version with those before and after it.

        Args:
            fact_id: The id of any version.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Returns:
            The versions, oldest first.

        Raises:
            NotFoundError: The fact does not exist.
        """
        uid = validate_name(fact_id, "fact_id")

        def load_lineage(transaction: ReadTransaction) -> builtins.list[Fact]:
            history, interval, _ = get_version(transaction, uid)
            return [build_fact_record(transaction, other) for other in history.list_lineage(interval)]

        return self._runner.run_read(load_lineage, timeout)

    def edit(
        self, fact_id: str, value: str, *, at: Time | None = None, key: str | None = None, timeout: float | None = None
    ) -> Fact:
        """Replace one version's value. The old version stays in the history.

        Args:
            fact_id: The version's id.
            value: The new value.
            at: When the value changed. If None, the old value was a mistake and was never true.
            key: An idempotency key. Repeating the call with it returns the first result and writes nothing.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Returns:
            The new version.

        Raises:
            NotFoundError: The fact does not exist.
            ConflictError: The version is retracted or was not valid at `at`, or `key` was used for a different write.
        """
        uid, value, time = validate_name(fact_id, "fact_id"), parse_fact_value(value), parse_optional_time(at, "at")
        key, request = validate_optional_name(key, "key"), ["edit", uid, value, time]

        def store_edit(transaction: WriteTransaction, prepared: PreparedBatch) -> EditResult[builtins.list[Fact]]:
            if (uids := find_idempotent_result(transaction, key, request)) is not None:
                return EditResult(load_facts(transaction, uids))
            result = edit_fact(transaction, prepared, uid, value, time)
            save_idempotent_result(transaction, key, request, [result.value])
            return EditResult(load_facts(transaction, [result.value]), result.effects)

        runner = self._runner.begin_call(timeout)
        version = runner.run_read(lambda transaction: get_version(transaction, uid), timeout).version
        index_input = FactInput(version.subject, version.predicate, value, replaces=False).index_input
        return get_single_result(runner.run_indexed_edit(store_edit, [index_input], (), timeout), key)

    def end(
        self, fact_ids: str | Iterable[str], *, at: Time | None = None, timeout: float | None = None
    ) -> builtins.list[Fact]:
        """Record that facts are no longer true. They stay in the history. One that has not started is cancelled.

        Args:
            fact_ids: A version's id, or a list of them.
            at: When they ended, or will; now if None.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Returns:
            The facts with their new `until`.

        Raises:
            NotFoundError: A fact does not exist. Nothing was changed.
            ConflictError: A fact is retracted, or was not true at `at`. Nothing was changed.
        """
        uids, end_time = validate_names(fact_ids, "fact_ids"), parse_optional_time(at, "at")

        def store_ends(transaction: WriteTransaction) -> EditResult[builtins.list[Fact]]:
            effects = end_facts(transaction, uids, end_time)
            return EditResult(load_facts(transaction, uids), effects)

        return self._runner.run_edit(store_ends, timeout)

    def reject(self, fact_ids: str | Iterable[str], *, timeout: float | None = None) -> Deletion:
        """Delete false positives. They are never extracted again, and their sources are still recalled.

        Args:
            fact_ids: A version's id, or a list of them.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Returns:
            The counts of what was deleted.

        Raises:
            NotFoundError: A fact does not exist. Nothing was changed.
        """
        return self._runner.run_delete(partial(reject_facts, uids=validate_names(fact_ids, "fact_ids")), timeout)

    def retract(self, fact_ids: str | Iterable[str], *, timeout: float | None = None) -> None:
        """Exclude facts from recall, and redact the clauses that state or repeat them, until `restore`.

        Args:
            fact_ids: A version's id, or a list of them.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Raises:
            NotFoundError: A fact does not exist. Nothing was changed.
        """
        self._edit_all(fact_ids, retract_facts, timeout)

    def restore(self, fact_ids: str | Iterable[str], *, timeout: float | None = None) -> None:
        """Undo `retract`.

        Args:
            fact_ids: A version's id, or a list of them.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Raises:
            NotFoundError: A fact does not exist. Nothing was changed.
            ConflictError: A newer value is valid. Nothing was changed.
        """
        self._edit_all(fact_ids, restore_facts, timeout)

    def pin(self, fact_ids: str | Iterable[str], *, timeout: float | None = None) -> None:
        """Include facts in every recall. A value that replaces a pinned one is pinned too.

        Args:
            fact_ids: A version's id, or a list of them.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Raises:
            NotFoundError: A fact does not exist. Nothing was changed.
        """
        self._edit_all(fact_ids, partial(set_facts_pinned, pinned=True), timeout)

    def unpin(self, fact_ids: str | Iterable[str], *, timeout: float | None = None) -> None:
        """Undo `pin`.

        Args:
            fact_ids: A version's id, or a list of them.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Raises:
            NotFoundError: A fact does not exist. Nothing was changed.
        """
        self._edit_all(fact_ids, partial(set_facts_pinned, pinned=False), timeout)

    def share(
        self, fact_ids: str | Iterable[str], agents: Iterable[str] | None, *, timeout: float | None = None
    ) -> None:
        """Change which agents can read facts and their histories.

        Args:
            fact_ids: A version's id, or a list of them.
            agents: The agents that can read them; all if None.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Raises:
            NotFoundError: A fact does not exist. Nothing was changed.
        """
        self._edit_all(fact_ids, partial(share_facts, agents=validate_audience(agents)), timeout)

    def delete(self, fact_ids: str | Iterable[str], *, sources: bool = False, timeout: float | None = None) -> Deletion:
        """Permanently delete facts: the latest version with its history, or an earlier version alone.

        Args:
            fact_ids: A version's id, or a list of them.
            sources: Whether to delete their source messages and events too. Otherwise the cited clauses are redacted.
            timeout: Seconds to wait for Neo4j; the `timeout` setting if None.

        Returns:
            The counts of what was deleted, and of the related items that remain.

        Raises:
            NotFoundError: A fact does not exist. Nothing was changed.
        """
        uids = validate_names(fact_ids, "fact_ids")
        return self._runner.run_delete(partial(delete_facts, uids=uids, delete_sources=sources), timeout)

    def _edit_all(
        self,
        fact_ids: str | Iterable[str],
        edit: Callable[[WriteTransaction, Sequence[str]], Effects],
        timeout: float | None,
    ) -> None:
        uids = validate_names(fact_ids, "fact_ids")
        self._runner.run_edit(lambda transaction: EditResult(None, edit(transaction, uids)), timeout)

    def _write_inputs(
        self, inputs: builtins.list[FactInput], key: str | None, timeout: float | None
    ) -> builtins.list[Fact]:
        key = validate_optional_name(key, "key")
        if not inputs:
            return []

        def store_facts(transaction: WriteTransaction, prepared: PreparedBatch) -> builtins.list[Fact]:
            request = ["facts", [fact.idempotency_values for fact in inputs]]
            uids = run_idempotent(transaction, key, request, lambda: write_facts(transaction, prepared, inputs))
            transaction.open_agent_scopes(fact.agents for fact in inputs)  # for a repeated call too
            return load_facts(transaction, uids)

        index_inputs, subjects = [fact.index_input for fact in inputs], [fact.subject for fact in inputs]
        return self._runner.run_indexed_write(store_facts, index_inputs, subjects, timeout)
