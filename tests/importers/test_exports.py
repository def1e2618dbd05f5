"""Imports of other programs' exports. The records are synthetic, in those programs' formats."""

import io
import json
import zipfile

import pytest
from helpers import get_texts
from hypothesis import given
from hypothesis import strategies as st

from graphmem.errors import InputError
from graphmem.importers import chatgpt, claude, openclaw
from graphmem.importers.chat import read_messages
from graphmem.importers.records import Record
from graphmem.importers.stats import ImportStats


def make_json_stream(value):
    return io.BytesIO(json.dumps(value).encode())


def make_chatgpt_node(node_id, parent_id, role, text, create_time=1780000000, **message_fields):
    content = {"content_type": "text", "parts": [text]}
    message = {"id": node_id, "author": {"role": role}, "create_time": create_time, "content": content}
    return {"id": node_id, "parent": parent_id, "message": message | message_fields}


def make_chatgpt_conversation(leaf_id):
    nodes = [
        {"id": "root", "parent": None, "message": None},
        make_chatgpt_node("hidden", "root", "system", "", None),
        make_chatgpt_node("dropped", "hidden", "user", "I live in Oslo."),
        make_chatgpt_node("kept", "hidden", "user", "I live in Bergen \ud83d."),
        make_chatgpt_node("call", "kept", "assistant", "search('rain')", recipient="browser"),
        make_chatgpt_node("result", "call", "tool", "It rains."),
        make_chatgpt_node("reply", "result", "assistant", "Bring a coat.\ue200cite\ue202turn0\ue201", 1770000000),
        make_chatgpt_node("later", "reply", "user", "Thanks, I will."),
    ]
    mapping = {node["id"]: node for node in nodes}
    return {"title": "Weather", "conversation_id": "c1", "current_node": leaf_id, "mapping": mapping}


def make_claude_message(message_id, parent_id, sender, *parts):
    return {"uuid": message_id, "parent_message_uuid": parent_id, "sender": sender, "text": "", "content": list(parts)}


def make_openclaw_entry(entry_id, parent_id, role, content, **message_fields):
    message = {"role": role, "content": content, **message_fields}
    return {"type": "message", "id": entry_id, "parentId": parent_id, "message": message}


def test_chatgpt_import_keeps_current_branch_and_newer_export_extends_it(space, tmp_path):
    export_path = tmp_path / "export"
    with zipfile.ZipFile(export_path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("user.json", "{}")
        archive.writestr("conversations.json", json.dumps([{"mapping": 5}, make_chatgpt_conversation("reply")]))

    report = space.ingest(export_path)

    assert report.formats == ("chatgpt",)
    assert report.problems[0].startswith("conversations.json: item 1: not a conv")
    assert get_texts(space.messages.list("c1")) == ["I live in Bergen \ufffd.", "", "It rains.", "Bring a coat."]
    assert [message["role"] for message in space.history("c1")] == ["user", "assistant", "tool", "assistant"]

    newer_report = space.ingest(make_json_stream([make_chatgpt_conversation("later")]))

    assert (newer_report.added, newer_report.known) == (1, 4)
    with pytest.raises(InputError, match="zip"):
        space.ingest(io.BytesIO(export_path.read_bytes()[:-30]))


def test_claude_import_keeps_last_branch_and_its_text_parts(space):
    reply_parts = [{"type": "thinking"}, {"type": "tool_use"}, {"type": "text", "text": "Mochi"}]
    messages = [
        make_claude_message("a", "none", "human", {"type": "text", "text": "Name my cat."}),
        make_claude_message("b", "a", "assistant", {"type": "text", "text": "Tom"}),
        make_claude_message("c", "a", "assistant", *reply_parts),
    ]
    conversation = {"uuid": "k", "name": "Cat", "created_at": "2026-03-01T10:00:00Z", "chat_messages": messages}

    report = space.ingest(make_json_stream([conversation]))

    assert report.formats == ("claude",)
    question, answer = space.messages.list("k")
    assert (question.role, question.at.day) == ("user", 1)
    assert (answer.text, answer.metadata["title"]) == ("Mochi", "Cat")
    assert "Mochi" in space.recall("Mochi").text


def test_openclaw_import_keeps_last_branch_tool_results_and_compaction(space):
    tool_call = {"type": "toolCall", "id": "t", "name": "save", "arguments": {"a": 1}}
    entries = [
        {"type": "session", "id": "s", "timestamp": "2026-08-03T14:00:00Z"},
        make_openclaw_entry("1", None, "user", "The code is quokka."),
        make_openclaw_entry("x", "1", "assistant", "Abandoned."),
        make_openclaw_entry("2", "1", "assistant", [tool_call]),
        make_openclaw_entry("3", "2", "toolResult", [{"type": "text", "text": "saved"}], toolCallId="t"),
        make_openclaw_entry("4", "lost", "user", "And now?"),
        {"type": "compaction", "id": "5", "parentId": "4", "summary": "Saved quokka.", "firstKeptEntryId": "4"},
    ]
    lines = [json.dumps(entry) for entry in entries]
    lines.insert(5, '{"id": "lost')
    data = "\n".join(lines).encode()

    report = space.ingest(io.BytesIO(data))

    assert report.formats == ("openclaw",)
    assert report.problems[0].startswith("line 6: ")
    messages = space.messages.list("s")
    assert get_texts(messages) == ["The code is quokka.", "", "saved", "And now?"]
    assert messages[2].extra["tool_call_id"] == "t"
    summary_message, last_message = space.history("s")
    assert "Saved quokka." in summary_message["content"]
    assert last_message["content"] == "And now?"

    space.messages.delete("1")
    second_report = space.ingest(io.BytesIO(data))

    assert second_report.added == 0
    assert "quokka" not in str(space.history("s"))


EXPORT_KEYWORDS = """
mapping message parent author role content parts text type id uuid sender chat_messages current_node parentId
create_time created_at timestamp session compaction summary firstKeptEntryId toolCall name user assistant tool
"""
KEYWORDS = st.sampled_from(EXPORT_KEYWORDS.split())
JSON_VALUES = st.recursive(
    st.none() | st.integers() | KEYWORDS,
    lambda children: st.lists(children, max_size=2) | st.dictionaries(KEYWORDS, children),
)


@given(st.data(), JSON_VALUES)
def test_corrupted_export_record_is_parsed_or_reported(data, replacement):
    def corrupt_value(value):
        """Replace `value`, or a randomly selected value nested in it, with `replacement`."""
        if not isinstance(value, dict | list) or not value or data.draw(st.integers(0, 5)) == 0:
            return replacement
        key = data.draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
        value[key] = corrupt_value(value[key])
        return value

    openclaw_records = [Record("line 1", corrupt_value(make_openclaw_entry("1", None, "user", [{"type": "text"}])))]
    chatgpt_records = [Record("item 1", corrupt_value(make_chatgpt_conversation("later")))]
    claude_messages = [{"uuid": "a", "sender": "human", "content": [{"type": "text"}]}]
    claude_records = [Record("item 1", corrupt_value({"uuid": "k", "chat_messages": claude_messages}))]

    for records in (
        chatgpt.convert_records(chatgpt_records),
        claude.convert_records(claude_records),
        openclaw.convert_records(lambda: openclaw_records, {}),
    ):
        stats = ImportStats()
        assert all(located.message.id for located in read_messages(records, None, stats))
        assert all(problem.startswith(("item 1", "line 1")) for problem in stats.problems)
