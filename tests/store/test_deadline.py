"""Which time counts against a transaction's timeout. A fake clock stands for slow queries and slow callbacks."""

import threading
import time
from types import SimpleNamespace

import neo4j
import pytest
from helpers import make_user_message, wait_until

from graphmem import Memory
from graphmem.errors import TimedOutError
from graphmem.store import deadline
from graphmem.store.spaces import get_write_count, lock_existing_space

TIMEOUT_SECONDS = 0.05


@pytest.fixture
def clock(monkeypatch):
    """The deadlines' clock, which advances only when a test adds to `seconds`."""
    clock = SimpleNamespace(seconds=0, monotonic=lambda: clock.seconds)
    monkeypatch.setattr(deadline, "time", clock)
    return clock


def test_slow_token_counter_does_not_count_against_recall_timeout(space, clock):
    def count_tokens_slowly(text):
        clock.seconds += 1
        time.sleep(2 * TIMEOUT_SECONDS)  # lets the waiting thread check its deadline
        return len(text.split())

    space.add(make_user_message("blue kettle"))

    assert "kettle" in space.recall("kettle", count_tokens=count_tokens_slowly, timeout=TIMEOUT_SECONDS).text


def test_slow_callback_counts_against_write_timeout(memory, clock):
    end_event = threading.Event()

    def exceed_timeout(_transaction):
        clock.seconds += 1
        end_event.wait()

    with pytest.raises(TimedOutError):
        memory._engine.run_transaction(exceed_timeout, TIMEOUT_SECONDS, write=True)
    end_event.set()


def test_read_that_times_out_is_terminated_on_server(server, memory, space, clock):
    def count_blocked_transactions():
        query = "SHOW TRANSACTIONS YIELD status WHERE status STARTS WITH 'Blocked' RETURN count(*)"
        return server.run_query(query)[0][0]

    def advance_clock_once_blocked():
        wait_until(count_blocked_transactions)
        clock.seconds += 1

    with server.lock_space(space.name):
        threading.Thread(target=advance_clock_once_blocked).start()
        with pytest.raises(TimedOutError):  # a lock wait stands for a slow query
            memory._engine.run_transaction(lambda transaction: lock_existing_space(transaction, space.name), 0.5)

        wait_until(lambda: not count_blocked_transactions())


def test_planning_allowance_applies_only_to_the_first_run_of_a_query(space, clock, monkeypatch):
    run_query = neo4j.ManagedTransaction.run

    def run_query_slowly(transaction, text, parameters):
        if parameters.get("name") == space.name:
            clock.seconds += 1
            time.sleep(10 * TIMEOUT_SECONDS)  # lets the waiting thread check its deadline
        return run_query(transaction, text, parameters)

    def read(transaction):
        return get_write_count(transaction, space.name)

    monkeypatch.setattr(neo4j.ManagedTransaction, "run", run_query_slowly)
    with Memory(embedding=False) as new_memory:
        engine = new_memory._engine
        assert engine.run_transaction(read, TIMEOUT_SECONDS, allow_planning=True) > 0
        with pytest.raises(TimedOutError, match=r"within 0\.05 s"):
            engine.run_transaction(read, TIMEOUT_SECONDS, allow_planning=True)

        engine.connection.get_client().clear_planned_queries()
        with pytest.raises(TimedOutError, match=r"within 0\.05 s"):
            engine.run_transaction(read, TIMEOUT_SECONDS)
