import pytest
from helpers import make_user_message
from neo4j.exceptions import ServiceUnavailable

from graphmem.errors import IncompatibleStoreError
from graphmem.store.audience import Audience
from graphmem.store.cypher import Query
from graphmem.store.queries import GET_WRITE_COUNT
from graphmem.transactions.effects import EditResult, Effects
from graphmem.transactions.runner import TransactionRunner


@pytest.mark.parametrize("error_type", [TypeError, KeyError, ValueError, AttributeError, OSError, ServiceUnavailable])
def test_callback_error_in_a_read_is_raised_unchanged_without_a_retry(space, error_type):
    space.add(make_user_message("blue kettle"))
    counted_texts = []

    def count_tokens(text):
        counted_texts.append(text)
        raise error_type

    with pytest.raises(error_type):
        space.recall("kettle", count_tokens=count_tokens)
    assert len(counted_texts) == 1


def test_read_of_a_half_deleted_node_is_retried_under_the_lock(space, monkeypatch):
    def convert_half_deleted_rows(query, rows):
        if query.name == "graph/messages/load_messages":
            monkeypatch.undo()
            rows = [[None] * len(row) for row in rows]
        return convert_rows(query, rows)

    def get_write_count():
        return space._runner.run_read(lambda transaction: transaction.fetch_one(GET_WRITE_COUNT, name=space.name), None)

    messages = space.add(make_user_message("blue kettle"))
    write_count = get_write_count()
    convert_rows = Query.convert_rows
    monkeypatch.setattr(Query, "convert_rows", convert_half_deleted_rows)

    assert space.messages.list() == messages
    assert get_write_count() == write_count + 1


def test_effects_run_once_after_a_commit_and_never_after_a_rollback(memory, space):
    owners_at_sync = []
    runner = TransactionRunner(
        memory._engine, space.name, space.agent, lambda _: owners_at_sync.append(space.info().owner)
    )

    def set_owner(transaction):
        transaction.set_space_properties({"owner": "Ada"})
        return EditResult("value", Effects.SYNC_WORKSPACES)

    def set_owner_and_fail(transaction):
        set_owner(transaction)
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        runner.run_edit(set_owner_and_fail, None)
    assert runner.run_edit(lambda _: EditResult("unchanged"), None) == "unchanged"
    assert owners_at_sync == []

    assert runner.run_edit(set_owner, None) == "value"
    assert owners_at_sync == ["Ada"]


def test_handle_for_another_agent_leaves_the_original_unchanged(memory, space_name):
    def use_both_handles(transaction):
        other = transaction.as_agent("kiki")
        scope_key = other.ensure_scope(Audience(("kiki",)))
        assert (transaction.agent, other.agent) == ("mogu", "kiki")
        assert scope_key in other.scope_keys
        assert scope_key not in transaction.scope_keys
        return [transaction.allocate_seq(), other.allocate_seq(), transaction.allocate_seq()]

    first, second, third = memory.space(space_name, "mogu")._runner.run_write(use_both_handles, None)

    assert first < second < third


def test_running_process_is_excluded_once_the_store_has_a_newer_format(space, server):
    server.run_query("MATCH (store:Store) SET store.format = store.format + 1")
    try:
        for call in (space.facts.list, lambda: space.facts.set("Ada", "age", "30")):
            with pytest.raises(IncompatibleStoreError, match="Upgrade graphmem"):
                call()
    finally:
        server.run_query("MATCH (store:Store) SET store.format = store.format - 1")

    assert space.facts.list() == []
