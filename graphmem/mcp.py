"""Serves the agent tools over MCP, on standard input and output."""

import asyncio
import logging
import threading
from contextlib import suppress
from importlib.metadata import version
from typing import Any

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from graphmem.api.aio.memory import AsyncMemory, AsyncSpace
from graphmem.chat.tools import arguments
from graphmem.errors import GraphmemError

logger = logging.getLogger("graphmem")

_LIST_TOOLS_TIMEOUT_SECONDS = 10


async def serve_stdio(space_name: str, agent_name: str | None, language: str, *, read_only: bool) -> None:
    """Serve the tools of `agent_name` in `space_name` until the client disconnects.

    `language` selects the server's instructions for the model. `read_only` omits the tools that write.
    """
    async with AsyncMemory() as memory:
        server = _create_server(memory.space(space_name, agent_name), language, read_only=read_only)
        async with stdio_server() as (read_stream, write_stream):
            # On first use the downloads take minutes. A daemon thread blocks neither the handshake nor the exit.
            threading.Thread(target=_warm_memory, args=[memory], daemon=True).start()
            await server.run(read_stream, write_stream, server.create_initialization_options())


def _warm_memory(memory: AsyncMemory) -> None:
    try:
        memory.blocking.warm()
    except GraphmemError as error:
        logger.warning("%s", error)


def _create_server(space: AsyncSpace, language: str, *, read_only: bool) -> Server[Any]:
    exposed_names = [
        name for name, model in arguments.TOOL_ARGUMENT_MODELS.items() if model.access == "read" or not read_only
    ]

    async def list_tools(_context: object, _request: object) -> types.ListToolsResult:
        # If the agent's allowlist cannot be loaded, list every exposed tool: each call is checked against it anyway.
        allowed_names = exposed_names
        with suppress(TimeoutError, GraphmemError):
            tools = await asyncio.wait_for(space.tools(None), _LIST_TOOLS_TIMEOUT_SECONDS)
            allowed_names = tools.names
        definitions = [_build_tool_definition(name) for name in exposed_names if name in allowed_names]
        return types.ListToolsResult(tools=definitions)

    async def call_tool(_context: object, request: types.CallToolRequestParams) -> types.CallToolResult:
        if request.name not in exposed_names:
            return _build_result(f"Error: there is no tool {request.name!r}. Use one of: {', '.join(exposed_names)}.")
        try:
            tools = await space.tools(None)
            result_text = await tools.call(request.name, request.arguments)
            if tools.drafts.pending:
                note = tools.drafts.pending[0].note
                problems = await tools.commit()
                result_text = f"Error: Nothing was saved. {problems[0]}" if problems else f"Saved. {note}".rstrip()
        except GraphmemError as error:
            result_text = f"Error: {error}"
        return _build_result(result_text)

    return Server(
        "graphmem",
        version=version("graphmem"),
        instructions=arguments.INSTRUCTIONS[language],
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def _build_tool_definition(name: str) -> types.Tool:
    description, input_schema = arguments.describe_tool(name)
    access = arguments.TOOL_ARGUMENT_MODELS[name].access
    annotations = types.ToolAnnotations(
        read_only_hint=access == "read", destructive_hint=access == "modify", open_world_hint=False
    )
    return types.Tool(name=name, description=description, input_schema=input_schema, annotations=annotations)


def _build_result(text: str) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=text.startswith("Error:"))
