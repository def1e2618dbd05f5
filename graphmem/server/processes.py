"""Finds and stops the Java processes of managed servers."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil
from tenacity import RetryError, Retrying, retry_if_result, stop_after_delay, wait_fixed

from graphmem.server.launch import SERVER_CLASS

_STOP_TIMEOUT_SECONDS = 60
_POLL_INTERVAL_SECONDS = 0.05


def is_server_process(pid: int, server_directory: Path) -> bool:
    """Return whether process `pid` is the server in `server_directory`.

    The command line is checked because the operating system reuses process ids.
    """
    try:
        command_line = psutil.Process(pid).cmdline()
    except psutil.Error:
        return False
    return SERVER_CLASS in command_line and f"--home-dir={server_directory}" in command_line


def stop_servers(server_directories: Sequence[Path]) -> bool:
    """Terminate the servers in `server_directories`, killing them on timeout, and return whether any was running."""
    server_processes = [
        process
        for process in psutil.process_iter()
        if any(is_server_process(process.pid, directory) for directory in server_directories)
    ]
    wait_while = Retrying(
        retry=retry_if_result(bool),
        wait=wait_fixed(_POLL_INTERVAL_SECONDS),
        stop=stop_after_delay(_STOP_TIMEOUT_SECONDS),
    )
    for process in server_processes:
        with suppress(psutil.NoSuchProcess):
            process.terminate()
            try:
                wait_while(is_alive, process)
            except RetryError:
                process.kill()
    return bool(server_processes)


def is_alive(process: psutil.Process) -> bool:
    # A JVM is reported as a zombie while its other threads are still running and holding its file locks.
    return process.is_running() and (process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1)
