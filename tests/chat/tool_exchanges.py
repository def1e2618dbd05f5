"""Builds and checks tool calls and their results, in OpenAI's message format."""

from helpers import make_assistant_message


def make_tool_exchange(call_number, result_text):
    """Return an assistant message with one tool call, and the tool message that answers it."""
    call = {"id": f"c{call_number}", "type": "function", "function": {"name": "read", "arguments": "{}"}}
    return [
        make_assistant_message(None, tool_calls=[call]),
        {"role": "tool", "tool_call_id": call["id"], "content": result_text},
    ]


def assert_calls_match_results(messages):
    call_ids = [call["id"] for message in messages for call in message.get("tool_calls", ())]
    answered_call_ids = [message["tool_call_id"] for message in messages if message["role"] == "tool"]
    assert call_ids == answered_call_ids, f"The calls {call_ids} have the results {answered_call_ids}"
