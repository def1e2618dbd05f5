"""A driver for one server address, with timeouts that also hold when the server is frozen."""

import re
import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import neo4j
from neo4j import exceptions

from graphmem.errors import GraphmemError, IncompatibleStoreError, InputError, TimedOutError, UnavailableError
from graphmem.store import queries
from graphmem.store.address import ServerAddress
from graphmem.store.cypher import Properties, Transaction
from graphmem.store.deadline import Deadline
from graphmem.store.driver_errors import is_driver_error, translate_driver_error
from graphmem.store.ids import generate_uid

MIN_SERVER_VERSION = (2026, 6)  # the first that filters inside a vector index as graphmem does
PLANNING_TIMEOUT_SECONDS = 20.0
_CONNECT_TIMEOUT_SECONDS = 5.0
_MAX_RETRY_SECONDS = 2.0
_MAX_CALLBACK_SECONDS = 600.0  # the time that a read may spend outside the database, such as in a model
_MIN_WAIT_SECONDS = 0.001  # a paused deadline can have almost no time left
_MAX_CONNECTIONS = 200  # more than the async pools have threads, so that a lock's waiters cannot use them all
_FETCH_ALL_ROWS = -1


class _CallbackError(Exception):
    """Carries an exception that did not come from the driver, so that it is neither retried nor translated."""

    def __init__(self, error: Exception) -> None:
        self.error = error


@dataclass
class _DriverCursor:
    transaction: neo4j.ManagedTransaction
    is_write: bool
    deadline: Deadline
    planned_queries: set[Hashable]
    query_error: Exception | None = None

    def fetch(self, text: str, parameters: Properties) -> list[Sequence[Any]]:
        # Neo4j keeps separate plans for transactions that have written, and for empty or null parameters.
        empty_parameters = (name for name, value in parameters.items() if value is None or _is_empty_list(value))
        plan_key = (text, self.is_write, *empty_parameters)
        if plan_key not in self.planned_queries:
            self.deadline.extend_for_planning()
        with self._track_query():
            rows: list[Sequence[Any]] = list(self.transaction.run(text, parameters))
        self.planned_queries.add(plan_key)
        return rows

    def stream(self, text: str, parameters: Properties) -> Iterator[Sequence[Any]]:
        with self._track_query():
            for row in self.transaction.run(text, parameters):
                self.deadline.raise_if_abandoned()
                yield row

    @contextmanager
    def _track_query(self) -> Iterator[None]:
        self.deadline.raise_if_abandoned()
        self.deadline.resume()
        try:
            yield
        except Exception as error:
            self.query_error = error
            raise
        self.deadline.pause()


class DriverClient:
    def __init__(self, address: ServerAddress) -> None:
        self.address = address
        self.server_version = ""
        self._planned_queries: set[Hashable] = set()
        self._usage_lock = threading.Lock()
        self._running_call_count, self._is_closing = 0, False
        try:
            self._driver = neo4j.GraphDatabase.driver(
                address.uri,
                auth=(address.user, address.password),
                connection_timeout=_CONNECT_TIMEOUT_SECONDS,
                connection_acquisition_timeout=2 * _CONNECT_TIMEOUT_SECONDS,
                max_connection_pool_size=_MAX_CONNECTIONS,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
            )
        except (exceptions.ConfigurationError, ValueError) as error:
            raise InputError(f"GRAPHMEM_URI cannot be used: {error}") from None

    def verify_server(self) -> None:
        """Connect, and raise unless the server accepts the credentials and is recent enough."""
        self._call_with_deadline(self._driver.verify_connectivity, Deadline(_CONNECT_TIMEOUT_SECONDS))
        self.server_version = self.run_transaction(
            lambda transaction: transaction.fetch_one(queries.GET_SERVER_VERSION),
            _CONNECT_TIMEOUT_SECONDS,
            allow_planning=True,
        )
        if tuple(map(int, re.findall(r"\d+", self.server_version)[:2])) < MIN_SERVER_VERSION:
            raise IncompatibleStoreError(
                f"Neo4j at {self.address.uri} is version {self.server_version}; "
                f"graphmem needs {MIN_SERVER_VERSION[0]}.{MIN_SERVER_VERSION[1]:02} or later. Upgrade it."
            )

    def is_reachable(self) -> bool:
        try:
            self._call_with_deadline(self._driver.verify_connectivity, Deadline(1))
        except UnavailableError:
            return False
        return True

    def clear_planned_queries(self) -> None:
        """Treat every query as unplanned, because the server may have restarted."""
        self._planned_queries.clear()

    def run_transaction[T](
        self,
        transaction_function: Callable[[Transaction], T],
        timeout: float,
        *,
        write: bool = False,
        allow_planning: bool = False,
        fetch_size: int = _FETCH_ALL_ROWS,
    ) -> T:
        """Run `transaction_function`, which the driver calls again after a transient error.

        For a read, `timeout` counts only the time in the database. For a write, which holds locks, it counts all time.

        A server takes up to a second to plan each query on its first run. With `allow_planning`, a transaction that
        runs a query for the first time on this client has at least PLANNING_TIMEOUT_SECONDS.
        """
        deadline = Deadline(timeout, PLANNING_TIMEOUT_SECONDS if allow_planning else 0, can_pause=not write)
        # The server's timeout cannot be paused, so a read has a longer one, and is terminated at its deadline instead.
        server_timeout = max(timeout, deadline.planning_timeout) + (0 if write else _MAX_CALLBACK_SECONDS)
        call_id = generate_uid()

        @neo4j.unit_of_work(timeout=server_timeout, metadata={"graphmem_call": call_id})
        def run_attempt(driver_transaction: neo4j.ManagedTransaction) -> T:
            cursor = _DriverCursor(driver_transaction, write, deadline, self._planned_queries)
            deadline.pause()
            try:
                result = transaction_function(Transaction(cursor))
            except Exception as error:
                if error is cursor.query_error:
                    raise
                raise _CallbackError(error) from None
            finally:
                deadline.resume()
            deadline.raise_if_abandoned()  # the caller has been told that it failed, so it must not commit
            return result

        def run_session() -> T:
            with self._driver.session(
                database=self.address.database,
                max_transaction_retry_time=min(timeout / 4, _MAX_RETRY_SECONDS),
                initial_retry_delay=0.05,
                fetch_size=fetch_size,
            ) as session:
                # Reads also go to a cluster's leader: a follower may lack another process's last write.
                try:
                    return session.execute_write(run_attempt)
                except exceptions.IncompleteCommit as error:
                    raise error if write else ConnectionError("it disconnected during a read") from None

        try:
            return self._call_with_deadline(run_session, deadline)
        finally:
            if deadline.abandoned and not write:
                threading.Thread(target=self._terminate_transaction, args=[call_id], daemon=True).start()

    def close(self) -> None:
        """Close the driver once no call uses it, including abandoned ones: its `close` is not thread-safe."""
        with self._use_driver():
            self._is_closing = True

    @contextmanager
    def _use_driver(self) -> Iterator[None]:
        with self._usage_lock:
            self._running_call_count += 1
        try:
            yield
        finally:
            with self._usage_lock:
                self._running_call_count -= 1
                if self._is_closing and not self._running_call_count:
                    self._driver.close()

    def _terminate_transaction(self, call_id: str) -> None:
        with suppress(GraphmemError):  # the server's timeout still applies
            self.run_transaction(
                lambda transaction: transaction.fetch_all(queries.TERMINATE_TRANSACTION, call_id=call_id),
                PLANNING_TIMEOUT_SECONDS,
                write=True,
            )

    def _call_with_deadline[T](self, function: Callable[[], T], deadline: Deadline) -> T:
        """Run `function` on another thread, because the driver waits indefinitely for a frozen server."""
        future: Future[T] = Future()

        def resolve_future() -> None:
            try:
                with self._use_driver():
                    result = function()
                future.set_result(result)
            except BaseException as error:
                future.set_exception(error)

        threading.Thread(target=resolve_future, name="graphmem-transaction", daemon=True).start()
        try:
            while not future.done():  # the deadline can be paused or extended during a wait
                if (remaining_seconds := deadline.remaining_seconds) <= 0:
                    raise self._build_timeout_error(deadline)
                wait([future], max(remaining_seconds, _MIN_WAIT_SECONDS))
        finally:
            deadline.abandoned = not future.done()
        error = future.exception()
        if isinstance(error, _CallbackError):
            raise error.error
        if not is_driver_error(error):
            return future.result()
        if deadline.remaining_seconds <= 0:
            raise self._build_timeout_error(deadline) from error
        raise translate_driver_error(error, self.address) from error

    def _build_timeout_error(self, deadline: Deadline) -> TimedOutError:
        return TimedOutError(
            f"Neo4j at {self.address.uri} did not answer within {deadline.timeout:g} s. "
            "Check the server, or raise the timeout."
        )


def _is_empty_list(value: object) -> bool:
    return isinstance(value, list) and not value
