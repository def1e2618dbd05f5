"""The managed server, and connections to managed and external servers."""

import json
import os
import socket
import stat
import subprocess
import sys
import time

import psutil
import pytest
from helpers import get_texts, make_user_message

from graphmem import Memory, settings
from graphmem.errors import (
    AuthenticationError,
    IncompatibleStoreError,
    InputError,
    SetupError,
    TimedOutError,
    UnavailableError,
)
from graphmem.server.managed import ManagedServer
from graphmem.server.processes import is_alive
from graphmem.store import client

GROUP_AND_OTHER_PERMISSIONS = stat.S_IRWXG | stat.S_IRWXO


@pytest.fixture
def managed_server(tmp_path):
    """A server that has not been started, with `tmp_path` as its home directory."""
    server = ManagedServer(settings.load_settings({"home": tmp_path}))
    yield server
    server.stop()


def spawn_cli(home_directory, *arguments):
    command = [sys.executable, "-m", "graphmem", *arguments]
    environment = os.environ | {"GRAPHMEM_HOME": str(home_directory)}
    return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def kill_and_wait(pid):
    process = psutil.Process(pid)
    process.kill()
    while is_alive(process):
        time.sleep(0.05)


def test_server_starts_once_restarts_after_crash_and_stops(managed_server, tmp_path):
    # Two concurrent `up` commands start one server, and only one of them prints the startup notice.
    up_processes = [spawn_cli(tmp_path, "up") for _ in range(2)]
    outputs = [process.communicate() for process in up_processes]
    assert [process.returncode for process in up_processes] == [0, 0], outputs
    (first_stdout, _), (second_stdout, _) = outputs
    assert first_stdout == second_stdout
    assert sum(stderr.count("graphmem down") for _, stderr in outputs) == 1

    with Memory(home=tmp_path, embedding=False, recall_timeout=2) as memory:  # shorter than query planning takes
        memory.space("s").add(make_user_message("still here"))
        assert memory.space("s").recall("still").items

        # After a crash, the next call restarts the server, on a different port if the previous one is in use.
        original_state = managed_server.find_running()
        kill_and_wait(original_state.pid)
        with socket.create_server(("127.0.0.1", original_state.bolt)):
            assert get_texts(memory.space("s").recall("still")) == ["still here"]
        assert managed_server.find_running().bolt != original_state.bolt

    down_stdout, _ = spawn_cli(tmp_path, "down").communicate()
    assert "Stopped" in down_stdout
    assert spawn_cli(tmp_path, "status").wait() == 3


def test_server_listens_only_on_loopback_tcp(server):
    sockets = psutil.Process(server.managed.find_running().pid).net_connections()

    assert {open_socket.laddr.ip.removeprefix("::ffff:") for open_socket in sockets} == {"127.0.0.1"}
    assert {open_socket.type for open_socket in sockets} == {socket.SOCK_STREAM}


def test_other_users_cannot_read_server_password(server):
    command_line = psutil.Process(server.managed.find_running().pid).cmdline()

    assert server.managed.password_file.stat().st_mode & GROUP_AND_OTHER_PERMISSIONS == 0
    assert server.managed.directory.stat().st_mode & GROUP_AND_OTHER_PERMISSIONS == 0
    assert server.password not in " ".join(command_line)


def test_server_telemetry_is_disabled(server):
    rows = server.run_query("SHOW SETTINGS 'dbms.usage_report.enabled', 'client.allow_telemetry' YIELD value")

    assert rows == [("false",), ("false",)]


def test_stop_ignores_unrelated_process_with_stale_pid(managed_server):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as unrelated_process:
        stale_state = {"pid": unrelated_process.pid, "bolt": 1, "http": 2, "ready": True}
        managed_server.directory.mkdir()
        (managed_server.directory / "server.json").write_text(json.dumps(stale_state))

        assert managed_server.find_running() is None
        assert not managed_server.stop()
        assert unrelated_process.poll() is None

        unrelated_process.communicate(b"\n")


def test_external_server_creates_no_home_or_cache_directory(server, tmp_path, space_name):
    directories = {"home": tmp_path / "home", "cache": tmp_path / "cache"}

    for uri in (server.uri, server.uri.replace("bolt:", "neo4j:")):
        with Memory(uri, password=server.password, embedding=False, extract_entities=False, **directories) as memory:
            memory.space(space_name).add(make_user_message("over the wire"))
            assert "wire" in memory.space(space_name).recall("wire").text

    assert not list(tmp_path.iterdir())


def test_connection_error_names_cause_on_one_line_without_password(server):
    with socket.socket() as refusing_socket, socket.create_server(("127.0.0.1", 0)) as unresponsive_socket:
        refusing_socket.bind(("127.0.0.1", 0))
        cases = [
            ({"uri": f"bolt://127.0.0.1:{refusing_socket.getsockname()[1]}"}, UnavailableError, "Cannot reach"),
            ({"uri": f"bolt://127.0.0.1:{unresponsive_socket.getsockname()[1]}"}, TimedOutError, "did not answer"),
            ({"uri": f"bolt://127.0.0.1:{server.managed.find_running().http}"}, UnavailableError, "HTTP"),
            ({"uri": server.uri, "password": "not-the-secret"}, AuthenticationError, "GRAPHMEM_PASSWORD"),
            ({"uri": server.uri, "password": server.password, "database": "nope"}, InputError, "GRAPHMEM_DATABASE"),
        ]

        for arguments, expected_error, expected_message in cases:
            with pytest.raises(expected_error, match=expected_message) as error_info, Memory(**arguments) as memory:
                memory.spaces()
            assert "\n" not in str(error_info.value)
            assert "not-the-secret" not in str(error_info.value)


def test_server_below_minimum_version_is_rejected(server, monkeypatch):
    monkeypatch.setattr(client, "MIN_SERVER_VERSION", (2099, 1))

    with pytest.raises(IncompatibleStoreError, match=r"needs 2099\.01 or later"), Memory() as memory:
        memory.spaces()


def test_suspended_server_times_out_without_committing_write(empty_server):
    server_process = psutil.Process(empty_server.managed.find_running().pid)
    with Memory(home=empty_server.home, embedding=False) as memory:
        space = memory.space("s")
        space.add(make_user_message("before"))

        server_process.suspend()
        try:
            with pytest.raises(TimedOutError):
                space.recall("before", timeout=0.2)
            with pytest.raises(TimedOutError):
                space.add(make_user_message("during"), timeout=0.2)
        finally:
            server_process.resume()
        space.add(make_user_message("after"))

        assert get_texts(space.messages.list()) == ["before", "after"]


def test_disabling_managed_server_requires_uri(monkeypatch):
    monkeypatch.setenv("GRAPHMEM_MANAGED", "false")

    with pytest.raises(SetupError, match="GRAPHMEM_URI"):
        Memory()
