import asyncio
import json
import os
import sys

from filelock import FileLock
from mcp import Client, StdioServerParameters

from graphmem import AsyncMemory
from graphmem.api.aio.memory import AsyncTools
from graphmem.mcp import _create_server

SESSION_TIMEOUT_SECONDS = 120


def run_mcp_session(use_client, *cli_arguments, **environment_variables):
    """Start `graphmem mcp` with `cli_arguments`, and return the result of awaiting `use_client(client)`."""
    server_parameters = StdioServerParameters(
        command=sys.executable, args=["-m", "graphmem", "mcp", *cli_arguments], env=os.environ | environment_variables
    )

    async def run_client():
        async with Client(server_parameters) as client:
            return await use_client(client)

    return asyncio.run(asyncio.wait_for(run_client(), SESSION_TIMEOUT_SECONDS))


def test_tools_have_annotations_and_writes_commit_immediately(space):
    async def check_tools(client):
        annotations = {tool.name: tool.annotations for tool in (await client.list_tools()).tools}
        assert annotations["memory_search"].read_only_hint
        assert annotations["fact_retract"].destructive_hint
        assert not annotations["event_record"].read_only_hint
        assert not annotations["event_record"].destructive_hint

        await client.call_tool("fact_set", {"subject": "Ada", "predicate": "likes", "value": "烏龍茶"})
        assert space.facts.list()[0].value == "烏龍茶"

        search_result = await client.call_tool("memory_search", {"query": "What does Ada like?"})
        assert "烏龍茶" in json.loads(search_result.content[0].text)[0]["snippet"]

        missing_query_result = await client.call_tool("memory_search", {})
        assert missing_query_result.is_error

    run_mcp_session(check_tools, "--space", space.name)


def test_write_that_becomes_invalid_before_its_commit_is_an_error(space, monkeypatch):
    event = space.events.record("Met Bo.")

    async def delete_event_and_commit(tools):
        space.events.delete(event.id)
        return tools.blocking.commit()

    async def revise_event():
        async with AsyncMemory() as memory:
            server = _create_server(memory.space(space.name), "en", read_only=False)
            async with Client(server) as client:
                return await client.call_tool("event_revise", {"id": event.id, "importance": 0.9})

    monkeypatch.setattr(AsyncTools, "commit", delete_event_and_commit)

    result = asyncio.run(revise_event())

    assert result.is_error
    assert result.content[0].text.startswith("Error: Nothing was saved.")


def test_read_only_exposes_only_read_tools_in_agent_allowlist(space):
    space.configure_agent(tools=["memory_search", "fact_set"])

    async def check_tools(client):
        assert [tool.name for tool in (await client.list_tools()).tools] == ["memory_search"]

        write_result = await client.call_tool("fact_set", {"subject": "a", "predicate": "b", "value": "c"})
        assert write_result.is_error

    run_mcp_session(check_tools, "--space", space.name, "--read-only")

    assert space.facts.list() == []


def test_handshake_does_not_wait_for_neo4j(tmp_path):
    async def get_instructions(client):
        return client.instructions

    (tmp_path / "neo4j").mkdir()

    with FileLock(tmp_path / "neo4j/start.lock"):  # simulates another process that is still downloading Neo4j
        instructions = run_mcp_session(get_instructions, "--space", "s", GRAPHMEM_HOME=str(tmp_path))

    assert "memory_search" in instructions
