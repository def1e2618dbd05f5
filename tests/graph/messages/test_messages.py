import random
from datetime import UTC, datetime, timedelta
from itertools import batched

import pytest
from helpers import get_texts, get_timeline_texts, make_assistant_message, make_user_message, run_in_threads

from graphmem import validation
from graphmem.errors import ConflictError, InputError

TOOL_CALL = {"id": "c1", "type": "function", "function": {"name": "weather", "arguments": '{"city": "Tromsø"}'}}


def test_add_stores_every_role_and_content_type(space):
    content_parts = [
        {"type": "text", "text": "Look at my kayak"},
        {"type": "image_url", "image_url": {"url": "data:,x"}},
    ]

    messages = space.add(
        [
            {"role": "system", "content": "You forecast hail."},
            make_user_message(content_parts, id=7, metadata={"client": {"os": "ios"}}, name="Ada"),
            make_assistant_message(None, tool_calls=[TOOL_CALL]),
            {"role": "tool", "content": "hail by noon", "tool_call_id": "c1"},
            make_assistant_message("Stay ashore."),
        ],
        session="s",
    )

    assert messages == space.messages.list("s")
    assert [message.role for message in messages] == ["system", "user", "assistant", "tool", "assistant"]
    _, user_message, tool_call_message, tool_result_message, _ = messages
    assert user_message.id == "7"
    assert user_message.content == content_parts
    assert user_message.text == "Look at my kayak"
    assert user_message.metadata == {"client": {"os": "ios"}}
    assert tool_call_message.content is None
    assert tool_call_message.extra == {"tool_calls": [TOOL_CALL]}
    assert tool_result_message.extra == {"tool_call_id": "c1"}


def test_system_and_tool_messages_are_recalled_only_on_request(space):
    space.add([{"role": "system", "content": "You forecast hail."}, {"role": "tool", "content": "hail by noon"}])

    assert space.recall("hail").text == ""
    assert "hail by noon" in get_texts(space.recall("hail", recipe={"tool_messages": True}))


def test_identical_messages_without_id_are_not_deduplicated(space):
    space.add(make_user_message("ok"))
    space.add(make_user_message("ok"))

    assert get_texts(space.messages.list()) == ["ok", "ok"]


def test_message_id_is_unique_within_session(space):
    [message] = space.add([make_user_message("one", id="1")], session="a")

    retried_messages = space.add([make_user_message("one", id="1"), make_user_message("one", id="1")], session="a")
    space.add([make_user_message("another one", id="1")], session="b")
    with pytest.raises(ConflictError, match="'1'"):
        space.add([make_user_message("new", id="2"), make_user_message("changed", id="1")], session="a")

    assert retried_messages == [message, message]
    assert get_texts(space.messages.list("a")) == ["one"]


def test_concurrent_adds_with_same_key_write_once(space):
    results = run_in_threads(4, lambda _: space.add([make_user_message("ok"), make_user_message("ok")], key="turn-1"))

    assert all(result == results[0] for result in results)
    assert len(space.messages.list()) == 2
    with pytest.raises(ConflictError, match="turn-1"):
        space.add([make_user_message("ok")], key="turn-1")


def test_timeline_is_in_time_order_regardless_of_insertion_order(space, run_cypher):
    start_time = datetime(2026, 1, 1, tzinfo=UTC)
    hours = list(range(30))
    random.Random(1).shuffle(hours)

    for batch in batched(hours, 5, strict=True):
        space.add([make_user_message(str(hour), at=start_time + timedelta(hours=hour)) for hour in batch])
    # Both have the same timestamp as message "3", so insertion order breaks the tie.
    space.add(
        [
            make_user_message("tie a", at="2026-01-01T11:00:00+08:00"),
            make_user_message("tie b", at="2026-01-01T03:00:00Z"),
        ]
    )

    expected_texts = [*map(str, range(4)), "tie a", "tie b", *map(str, range(4, 30))]
    assert get_timeline_texts(run_cypher, "Message") == expected_texts
    assert get_texts(space.messages.list()) == expected_texts


def test_concurrent_adds_form_one_timeline(memory, space_name, run_cypher):
    thread_count = 8
    messages_per_thread = 8

    def add_messages(thread_index):
        for index in range(messages_per_thread):
            memory.space(space_name).add(make_user_message(f"{thread_index}-{index}", name="Bo"), session="s")

    run_in_threads(thread_count, add_messages)

    texts = get_timeline_texts(run_cypher, "Message")
    assert len(texts) == thread_count * messages_per_thread
    single_thread_texts = [text for text in texts if text.startswith("3-")]
    assert single_thread_texts == [f"3-{index}" for index in range(messages_per_thread)]
    assert [entity.name for entity in memory.space(space_name).entities.list()] == ["Bo"]


def test_reply_follows_question_when_client_clock_is_ahead(space):
    future_time = datetime.now(UTC) + timedelta(minutes=5)

    space.add([make_user_message("question", at=future_time), make_assistant_message("reply")])

    assert get_texts(space.messages.list()) == ["question", "reply"]


def test_naive_timestamp_uses_timezone_of_space(space):
    space.configure(timezone="Asia/Taipei")

    [message] = space.add(make_user_message("late snack", at="2026-06-02 00:20"))

    assert message.at == datetime(2026, 6, 1, 16, 20, tzinfo=UTC)
    assert "## 2026-06-02" in space.recall("snack").text


def test_speaker_defaults_to_name_then_to_owner(space):
    space.configure(owner="Ada")

    messages = space.add(
        [
            make_user_message("a"),
            make_user_message("b", name="Bo"),
            make_user_message("c", name="Bo", speaker="u2"),
            make_assistant_message("d"),
        ]
    )

    assert [message.speaker for message in messages] == ["Ada", "Bo", "u2", None]


def test_group_session_is_visible_only_to_its_agents(memory, space_name):
    mogu = memory.space(space_name, "mogu")
    kiki = memory.space(space_name, "kiki")
    non_member = memory.space(space_name, "other")

    mogu.add(make_user_message("The picnic is at the lighthouse."), session="party", agents=["kiki"])
    kiki.add(make_assistant_message("I will bring a kite."), session="party")

    messages = mogu.messages.list("party")
    assert [(message.agent, message.speaker) for message in messages] == [("mogu", None), ("kiki", "kiki")]
    assert "lighthouse" in kiki.recall("picnic").text
    assert non_member.recall("picnic").text == ""
    assert non_member.messages.list("party") == []
    with pytest.raises(ConflictError, match="kiki, mogu"):
        mogu.add(make_user_message("hello"), session="party", agents=["other"])


@pytest.mark.parametrize(
    ("invalid_message", "error_pattern"),
    [
        ("hello", "must be a dict"),
        ({"content": "x"}, "role must be one of"),
        ({"role": "user", "body": "x"}, '"content" is missing'),
        (make_user_message(5), "content must be"),
        (make_user_message("x", at="01/02/2026"), "01/02/2026"),
        (make_user_message("x", metadata={"a": object()}), "JSON"),
        (make_user_message("x", name="a\nb"), "line break"),
        (make_user_message("x" * (validation.MAX_TEXT_CHARS + 1)), "limit"),
    ],
)
def test_invalid_message_rejects_whole_batch(space, invalid_message, error_pattern):
    with pytest.raises(InputError, match=f"Message 2: .*{error_pattern}"):
        space.add([make_user_message("fine"), invalid_message])

    assert space.messages.list() == []


def test_special_characters_are_stored_and_lone_surrogate_is_replaced(space):
    [message] = space.add(make_user_message("nul \0, half an emoji \ud83d, שלום 👩‍👩‍👧 $x `y` \\"))

    assert message.text == "nul \0, half an emoji \ufffd, שלום 👩‍👩‍👧 $x `y` \\"
    assert get_texts(space.recall("שלום")) == [message.text]
