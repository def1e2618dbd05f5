"""Starts, finds and stops the managed server. Each home directory has at most one."""

import copy
import secrets
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from filelock import FileLock
from tenacity import RetryError, Retrying, retry_if_result, stop_after_delay, wait_fixed

from graphmem.downloads.terminal import print_notice
from graphmem.errors import GraphmemError, SetupError
from graphmem.server.jars import ensure_jars
from graphmem.server.java import ensure_java
from graphmem.server.launch import Launcher
from graphmem.server.ports import Ports, find_free_ports
from graphmem.server.processes import is_server_process, stop_servers
from graphmem.server.state import ServerState, load_state, save_state
from graphmem.server.swap import commit_swap, get_replacement_home, recover_swap
from graphmem.settings import Settings

_START_TIMEOUT_SECONDS = 180
_POLL_INTERVAL_SECONDS = 0.1
_MAX_START_ATTEMPTS = 3
_PASSWORD_BYTES = 24
_MAX_CAUSE_CHARS = 300


class ManagedServer:
    """The Neo4j server in `settings.home`. A file lock serializes starts and stops across processes."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.directory = settings.home / "neo4j"
        self.password_file = self.directory / "password"
        self._state_file = self.directory / "server.json"
        self._log_file = self.directory / "console.log"

    def read_password(self) -> str:
        try:
            return self.password_file.read_text().strip()
        except OSError as error:
            raise SetupError(
                f"Cannot read {self.password_file}: {error.strerror}. Restore the file or correct its owner."
            ) from None

    def find_running(self) -> ServerState | None:
        """Return the server's state if it is running and ready for connections, or else None."""
        state = load_state(self._state_file)
        if state and state.ready and is_server_process(state.pid, self.directory):
            return state
        return None

    def ensure_running(self, *, quiet: bool = False) -> ServerState:
        """Start the server unless it is running, and return its state. `quiet` suppresses the startup notice."""
        if state := self.find_running():
            return state
        with self._acquire_lock():
            if state := self.find_running():  # another process started it while this one waited for the lock
                return state
            # Reuse the previous ports, so that bookmarks of Neo4j Browser keep working.
            previous_state = load_state(self._state_file)
            state = self._start_process(previous_state.ports if previous_state else None)
            ready_state = copy.replace(state, ready=True)
            save_state(self._state_file, ready_state)
            if not quiet:
                print_notice(f"started a local Neo4j in {self.directory}. It runs until you run `graphmem down`.")
            return ready_state

    @contextmanager
    def replace_store(self) -> Iterator[tuple[str, ManagedServer]]:
        """Yield this server's URI and an empty replacement server, whose store replaces this server's on success.

        This server restarts on new ports and is not marked ready, so other processes do not find it and wait for the
        lock. Both servers are stopped on exit. If this process is killed, the next start completes or rolls back the
        swap.
        """
        with self._acquire_lock():
            previous_state = load_state(self._state_file)
            replacement = self._create_replacement_server()
            try:
                private_uri = self._start_process(preferred_ports=None).uri
                replacement.directory.mkdir(mode=0o700, parents=True)
                replacement._initialize_password(replacement._create_launcher(), self.read_password())
                yield private_uri, replacement
                self._stop_processes()
                commit_swap(self.directory, replacement.directory)
            finally:
                self._stop_processes()
                if previous_state:  # so that the next start reuses the original ports
                    save_state(self._state_file, copy.replace(previous_state, ready=False))
                recover_swap(self.directory)

    def stop(self) -> bool:
        """Stop the server, and return whether it was running."""
        if not self.directory.exists():
            return False
        with self._acquire_lock():
            return self._stop_processes()

    @contextmanager
    def _acquire_lock(self) -> Iterator[None]:
        """Hold the lock on the server directory, and convert any `OSError` in the block to a `SetupError`."""
        try:
            self.directory.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(self.directory / "start.lock"):
                yield
        except GraphmemError:  # TimedOutError is also an OSError, and must not be converted
            raise
        except OSError as error:
            raise SetupError(
                f"Cannot use {self.directory}: {error.strerror}. Fix that, or set GRAPHMEM_HOME to another directory."
            ) from error

    def _create_launcher(self) -> Launcher:
        return Launcher(ensure_java(self._settings.cache), ensure_jars(self._settings.cache), self.directory)

    def _create_replacement_server(self) -> ManagedServer:
        return ManagedServer(copy.replace(self._settings, home=get_replacement_home(self.directory)))

    def _start_process(self, preferred_ports: Ports | None) -> ServerState:
        """Start the server, on `preferred_ports` if they are free, and return its state, not yet marked ready."""
        # If an earlier caller was killed during startup, its server may still hold the store's lock.
        self._stop_processes()
        recover_swap(self.directory)
        launcher = self._create_launcher()
        ports = find_free_ports(preferred_ports)
        for _ in range(_MAX_START_ATTEMPTS):
            launcher.write_configuration(ports, self._settings.page_cache)
            self._initialize_password(launcher, secrets.token_hex(_PASSWORD_BYTES))
            process = launcher.spawn_server(self._settings.heap, self._log_file)
            state = ServerState(pid=process.pid, bolt=ports.bolt, http=ports.http)
            save_state(self._state_file, state)
            if self._wait_for_startup(process):
                threading.Thread(target=process.wait, daemon=True).start()  # reaps the process when it exits
                return state
            if "already in use" not in self._read_log():
                break
            ports = find_free_ports()
        raise SetupError(f"Neo4j did not start: {_find_failure_cause(self._read_log())} See {self._log_file}.")

    def _initialize_password(self, launcher: Launcher, password: str) -> None:
        """Set the initial password of a new server to `password`. Do nothing if the server already has one."""
        if self.password_file.exists():
            return
        if (self.directory / "data/databases/system").exists():
            raise SetupError(f"{self.password_file} is missing. Restore it; the store cannot be opened without it.")
        launcher.run_admin_tool("dbms", "set-initial-password", password)
        staging_file = self.password_file.with_suffix(".new")
        staging_file.touch(mode=0o600)
        staging_file.write_text(password)
        staging_file.replace(self.password_file)

    def _wait_for_startup(self, process: subprocess.Popen[bytes]) -> bool:
        """Wait until `process` has started or exited, killing it on timeout, and return whether it is running."""

        def is_starting() -> bool:
            # Poll the log and not the port: another process may own the port, and an invalid setting ends the server.
            return process.poll() is None and " Started." not in self._read_log()

        wait_while = Retrying(
            retry=retry_if_result(bool),
            wait=wait_fixed(_POLL_INTERVAL_SECONDS),
            stop=stop_after_delay(_START_TIMEOUT_SECONDS),
        )
        try:
            wait_while(is_starting)
        except RetryError:
            process.kill()
            process.wait()
        return process.poll() is None

    def _stop_processes(self) -> bool:
        """Stop this server and its replacement server, and return whether either was running."""
        # A shutdown takes seconds. A client whose call fails meanwhile must wait for the lock, not reuse this server.
        if (state := load_state(self._state_file)) and state.ready:
            with suppress(OSError):  # the server must also stop when the disk is full
                save_state(self._state_file, copy.replace(state, ready=False))
        return stop_servers([self.directory, self._create_replacement_server().directory])

    def _read_log(self) -> str:
        return self._log_file.read_text(encoding="utf-8", errors="replace")


def _find_failure_cause(log_text: str) -> str:
    """Return the last error line of `log_text`, or its last line if it has no error line."""
    lines = log_text.strip().splitlines() or ["no output"]
    error_lines = [line for line in lines if "Caused by" in line or "ERROR" in line]
    return (error_lines or lines)[-1][:_MAX_CAUSE_CHARS]
