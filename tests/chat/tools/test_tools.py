import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from fake_llm import make_completion, make_tool_call_completion
from helpers import UNRELATED_TEXTS, get_texts, graph_contains, make_assistant_message, make_user_message

from graphmem.chat.tools.arguments import TOOL_ARGUMENT_MODELS
from graphmem.errors import ConflictError, InputError

CHAT_SCRIPT = Path(__file__).parents[3] / "pipelines/chat.py"


def call_tool(tools, tool_name, **arguments):
    """Call a tool with JSON arguments, and return its decoded result."""
    return json.loads(tools.call(tool_name, json.dumps(arguments)))


def test_tools_have_openai_and_anthropic_schemas_and_localized_instructions(space):
    tools = space.tools()

    search_function = tools.schemas[0]["function"]
    assert search_function["name"] == "memory_search"
    assert search_function["parameters"]["required"] == ["query"]
    assert search_function["parameters"]["properties"]["maxResults"]["default"] == 6
    assert list(tools.anthropic_schemas[1]["input_schema"]["properties"]) == ["id", "path", "from", "lines"]
    assert "memory_search" in tools.instructions
    assert "先用 memory_search" in space.tools(language="zh").instructions


def test_read_tools_return_recallable_items_but_not_archived_events_or_unmanaged_files(space, tmp_path):
    (tmp_path / "memory").mkdir()
    (tmp_path / "memory/boat.md").write_text("# Boat\n\nThe impeller is in the blue locker.\n")
    (tmp_path / "private.md").write_text("not for the model")
    space.workspace(tmp_path).sync()
    long_message = make_user_message(" ".join(UNRELATED_TEXTS * 5) + " The otter bit me.", id="m")
    space.add([*map(make_user_message, UNRELATED_TEXTS), long_message])
    event = space.events.record("Saw a heron.")
    fact = space.facts.set("Ada", "city", "Taipei")
    tools = space.tools()

    hit = call_tool(tools, "memory_search", query="impeller")[0]
    assert (hit["source"], hit["path"], hit["startLine"], hit["endLine"]) == ("chunk", "memory/boat.md", 3, 3)
    assert call_tool(tools, "memory_get", path=hit["path"], lines=1, **{"from": 3})["text"] == hit["snippet"].strip()
    assert call_tool(tools, "memory_search", query="impeller", minScore=1) == []

    snippet = call_tool(tools, "memory_search", query="otter", maxResults=1)[0]["snippet"]
    assert snippet.startswith("[…]")
    assert "otter" in snippet

    for item_id, expected_text in [("m", "otter"), (event.id, "heron"), (fact.id, "Taipei"), (hit["id"], "locker")]:
        assert expected_text in tools.call("memory_get", {"id": item_id})
    assert call_tool(tools, "fact_query", subject="ada")[0]["value"] == "Taipei"

    document_id = call_tool(tools, "document_search", query="locker")[0]["id"]
    assert "blue locker" in call_tool(tools, "document_open", id=document_id)["text"]

    space.events.archive(event.id)
    for arguments in (
        {"id": event.id},
        {"path": "private.md"},
        {"path": "memory/../private.md"},
        {"path": str(tmp_path / "private.md")},
    ):
        assert tools.call("memory_get", arguments).startswith("Error: ")


@pytest.mark.parametrize(
    ("tool_name", "arguments", "expected_text"),
    [
        ("memory_find", {}, "memory_search"),
        ("memory_search", "{query: x", "valid JSON"),
        ("memory_search", "[1]", "dictionary"),
        ("memory_search", {"q": "x"}, "query: Field required"),
        ("memory_search", {"query": "x", "maxResults": 0}, "maxResults"),
        ("memory_get", {}, "either id or path"),
        ("event_record", {"text": "x", "at": "last Friday"}, "2026-06-01T09"),
        ("event_revise", {"id": "nope", "text": "x"}, "no event 'nope'"),
        ("fact_retract", {"id": "nope"}, "no fact"),
    ],
)
def test_invalid_call_returns_error_message_and_adds_no_pending_write(space, tool_name, arguments, expected_text):
    tools = space.tools()

    result = tools.call(tool_name, arguments)

    assert result.startswith("Error: ")
    assert expected_text in result
    assert tools.drafts.pending == []


def test_pending_writes_are_committed_and_deleted_with_their_reply(space, run_cypher):
    space.configure(owner="Ida")
    old_fact = space.facts.add("Ida", "likes", "jam")
    old_event = space.events.record("Flew.")
    [user_message] = space.add(make_user_message("I live in Oslo.", id="1"), "s")

    def call_write_tools():
        tools = space.tools("s")
        tools.call("event_record", {"text": "Talked about Oslo.", "people": None})
        tools.call("fact_set", {"subject": "user", "predicate": "lives in", "value": "Oslo"})
        tools.call("event_revise", {"id": old_event.id, "emotion": "calm"})
        tools.call("fact_retract", {"id": old_fact.id})
        return tools

    tools = call_write_tools()
    with pytest.raises(ConflictError):
        space.add(make_assistant_message("Clash.", id="1"), commit=tools)
    assert space.facts.list() == [old_fact]
    assert space.events.list() == [old_event]

    for _ in range(2):  # the second iteration retries the whole turn
        space.add(make_assistant_message("Nice.", id="2"), commit=call_write_tools())
    events, facts = space.events.list(), space.facts.list()
    assert [(event.text, event.emotion) for event in events] == [("Flew.", "calm"), ("Talked about Oslo.", None)]
    assert [(fact.subject, fact.value, sorted(fact.sources)) for fact in facts] == [("Ida", "Oslo", ["1", "2"])]

    space.sessions.rewind("s", to=user_message)
    assert get_texts(space.events.list()) == ["Flew."]
    assert space.facts.list() == []

    space.messages.replace(user_message, "I live in Bergen.")
    assert not graph_contains(run_cypher, "oslo")


def test_allowlist_restricts_tools_and_recall(memory, space_name):
    restricted_agent, other_agent = memory.space(space_name, "narrow"), memory.space(space_name, "other")
    fact = other_agent.facts.set("Ada", "city", "Taipei", pinned=True)
    document = other_agent.documents.add("Taipei is rainy.")

    restricted_agent.configure_agent(tools=["memory_search", "memory_get"])
    tools = restricted_agent.tools()

    assert len(tools.schemas) == 2
    assert "no tool" in tools.call("fact_query", {})
    assert restricted_agent.recall("Taipei").text == ""
    assert call_tool(tools, "memory_search", query="Taipei") == []
    assert "Error" in tools.call("memory_get", {"id": fact.id})
    assert "Error" in tools.call("memory_get", {"id": document.id})
    with pytest.raises(InputError, match="this space and agent"):
        other_agent.add(make_assistant_message("x"), commit=tools)

    restricted_agent.configure_agent(tools="all")
    assert len(restricted_agent.recall("Taipei").items) == 2


def test_chat_script_recalls_fact_that_a_tool_saved_in_previous_turn(empty_server, fake_llm):
    fake_llm.script["chat"] = [
        make_tool_call_completion("fact_set", subject="user", predicate="city", value="Bergen"),
        make_completion("Noted."),
        make_completion("In Bergen."),
    ]
    environment = os.environ | {
        "GRAPHMEM_HOME": str(empty_server.home),
        "GRAPHMEM_LLM_URL": fake_llm.url,
        "GRAPHMEM_LLM_MODEL": "m",
    }

    process = subprocess.run(
        [sys.executable, CHAT_SCRIPT],
        input="i moved\nwhich city is mine?\n",
        env=environment,
        capture_output=True,
        text=True,
    )

    assert process.stdout == "Noted.\nIn Bergen.\n", process.stderr
    last_prompt = fake_llm.get_request_bodies("chat")[-1]["messages"]
    assert "User city: Bergen" in last_prompt[0]["content"]
    assert [message["role"] for message in last_prompt] == ["system", "user", "assistant", "tool", "assistant", "user"]


def test_only_tools_that_declare_a_write_leave_a_draft(space):
    fact, event = space.facts.set("Bo", "likes", "figs"), space.events.record("Met Bo.")
    document = space.documents.add("Figs are sweet.")
    values = {"query": "figs", "text": "Ate figs.", "subject": "Bo", "predicate": "likes", "value": "jam", "name": "Bo"}
    ids = {"event_revise": event.id, "document_open": document.id}

    for name, model in TOOL_ARGUMENT_MODELS.items():
        tools = space.tools()
        arguments = values | {"id": ids.get(name, fact.id)}
        result = tools.call(name, {key: value for key, value in arguments.items() if key in model.model_fields})

        assert not result.startswith("Error:"), (name, result)
        assert bool(tools.drafts.pending) == (model.access != "read"), name
