"""Connects lazily, and reconnects after the server has restarted or changed its address."""

import os
import threading
from collections.abc import Callable

from graphmem.errors import GraphmemError, InputError, TimedOutError, UnavailableError
from graphmem.store.address import ServerAddress
from graphmem.store.client import DriverClient
from graphmem.store.cypher import Transaction
from graphmem.store.driver_errors import UnreachableError, is_driver_error

_STREAMING_FETCH_SIZE = 100


class Connection:
    """`locate_server` returns the address, and starts the managed server if necessary.

    `prepare_store` runs on each new client before its first use.
    """

    def __init__(
        self, locate_server: Callable[[], ServerAddress], prepare_store: Callable[[DriverClient], None]
    ) -> None:
        self._locate_server = locate_server
        self._prepare_store = prepare_store
        self._client: DriverClient | None = None
        self._pid = os.getpid()
        self._connect_lock = threading.Lock()
        self._closed = False
        self._server_pid: int | None = None  # of the managed server, when it was last located

    def get_client(self) -> DriverClient:
        if self._pid != os.getpid():  # after a fork, the sockets belong to the parent
            self._client, self._pid, self._connect_lock = None, os.getpid(), threading.Lock()
        if client := self._client:
            return client
        if self._closed:
            raise build_closed_error()
        address = self._refresh_address()
        try:
            return self._connect(address)
        except UnavailableError:
            new_address = self._refresh_address()
            if new_address.pid == address.pid:
                raise
            return self._connect(new_address)  # the managed server was shutting down

    def run_transaction[T](
        self,
        transaction_function: Callable[[Transaction], T],
        timeout: float,
        *,
        write: bool = False,
        allow_planning: bool = False,
    ) -> T:
        """Run the transaction, and retry it once if the server has restarted."""
        client, server_pid = self.get_client(), self._server_pid
        try:
            return client.run_transaction(transaction_function, timeout, write=write, allow_planning=allow_planning)
        except GraphmemError as error:
            # A server that is shutting down can fail in any way, and a program that took its port may not respond.
            if not isinstance(error, TimedOutError) and not is_driver_error(error.__cause__):
                raise
            address = self._refresh_address()  # waits for a vacuum, and restarts a managed server
            address_changed = address != client.address
            has_restarted = address_changed or address.pid != server_pid
            if address_changed and self._client is client:
                self._client = None
                client.close()
            if isinstance(error, UnreachableError):
                can_retry = has_restarted or client.is_reachable()
            else:
                can_retry = has_restarted and not write  # a write may have committed
            if not can_retry:
                raise
            client.clear_planned_queries()
            return self.get_client().run_transaction(transaction_function, timeout, write=write, allow_planning=True)

    def run_streaming_transaction[T](
        self, transaction_function: Callable[[Transaction], T], timeout: float, *, write: bool
    ) -> T:
        """Run a transaction whose results may be larger than memory."""
        return self.get_client().run_transaction(
            transaction_function, timeout, write=write, fetch_size=_STREAMING_FETCH_SIZE
        )

    def close(self) -> None:
        client, self._client, self._closed = self._client, None, True
        if client and self._pid == os.getpid():
            client.close()

    def _connect(self, address: ServerAddress) -> DriverClient:
        client = DriverClient(address)
        try:
            client.verify_server()
            with self._connect_lock:
                if self._client is None:
                    self._prepare_store(client)
                    self._client = client
                return self._client
        finally:
            if self._client is not client:
                client.close()

    def _refresh_address(self) -> ServerAddress:
        address = self._locate_server()
        self._server_pid = address.pid
        return address


def build_closed_error() -> InputError:
    return InputError("This Memory is closed; create a new one.")
