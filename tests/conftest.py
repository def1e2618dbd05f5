"""Shared fixtures. Storage tests run on a real Neo4j server, which the test session starts and stops."""

import os
import uuid

import pytest
from click.testing import CliRunner
from fake_llm import FakeLlmServer
from helpers import Server, get_invariant_failures
from hypothesis import HealthCheck, settings

from graphmem import Memory
from graphmem.cli import main

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def isolated_settings(tmp_path_factory):
    """Isolate the tests from the developer's settings, server and data. Only the download cache is shared."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        for variable_name in list(os.environ):
            if variable_name.startswith("GRAPHMEM_") and variable_name != "GRAPHMEM_CACHE":
                monkeypatch.delenv(variable_name)
        monkeypatch.setenv("GRAPHMEM_HOME", str(tmp_path_factory.mktemp("home")))
        # A long timeout keeps recall results independent of the machine's speed.
        monkeypatch.setenv("GRAPHMEM_RECALL_TIMEOUT", "60")
        yield


@pytest.fixture(scope="session")
def server(isolated_settings):
    server = Server(os.environ["GRAPHMEM_HOME"])
    yield server
    server.stop()


@pytest.fixture(scope="session")
def memory(server):
    """A `Memory` with the default settings. Teardown checks that no test has broken a store invariant."""
    with Memory() as memory:
        yield memory
        assert get_invariant_failures(memory) == {}


@pytest.fixture(scope="session")
def keyword_memory(server):
    """A `Memory` with no embedding model, on the same server as `memory`."""
    with Memory(embedding=False) as memory:
        yield memory


@pytest.fixture
def space_name():
    return f"test-{uuid.uuid4().hex[:8]}"


@pytest.fixture
def space(memory, space_name):
    space = memory.space(space_name)
    space.configure(timezone="UTC")
    return space


@pytest.fixture
def run_cypher(server, space_name):
    """A function that runs a query with `$space` bound to the key of the test's space, or null if it does not exist."""

    def run_query(cypher, **parameters):
        rows = server.run_query("MATCH (s:Space {name: $name}) RETURN s.key", name=space_name)
        space_key = rows[0][0] if rows else None
        return server.run_query(cypher, space=space_key, **parameters)

    return run_query


@pytest.fixture(scope="session")
def second_server(isolated_settings, tmp_path_factory):
    """The server behind `empty_server`. Its data directory has a space and a non-ASCII character in its path."""
    server = Server(tmp_path_factory.mktemp("second home 家"))
    yield server
    server.stop()


@pytest.fixture
def empty_server(second_server):
    """A server with no nodes and no vector indexes, for tests that need a whole database."""
    second_server.run_query("MATCH (n) DETACH DELETE n")
    for slot in "ab":
        second_server.run_query(f"DROP INDEX graphmem_vectors_{slot} IF EXISTS")
    return second_server


@pytest.fixture
def run_cli(server):
    """A function that runs the CLI in this process and asserts that its exit status equals `status`."""

    def run_command(*arguments, status=0, **invoke_options):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **invoke_options)
        assert result.exit_code == status, result.output
        return result

    return run_command


@pytest.fixture
def fake_llm():
    with FakeLlmServer() as llm_server:
        yield llm_server
        llm_server.shutdown()


@pytest.fixture
def llm_memory(server, fake_llm):
    with Memory(llm_url=fake_llm.url, llm_model="main", llm_knowledge_model="facts", llm_api_key="hush") as memory:
        yield memory
