from datetime import UTC, datetime

from helpers import make_user_message
from hypothesis import given
from hypothesis import strategies as st
from tool_exchanges import assert_calls_match_results, make_tool_exchange

from graphmem.chat import window
from graphmem.records import Message
from graphmem.text.tokens import count_tokens

AGENT = "a"
TURN_KINDS = ["user", "assistant", "answered_call", "orphan_result", "unanswered_call"]
TURNS = st.lists(st.tuples(st.sampled_from(TURN_KINDS), st.integers(1, 3000)), min_size=1, max_size=10)


def make_turn(kind, turn_number, word_count):
    text = "ab " * word_count
    call, result = make_tool_exchange(turn_number, text)
    match kind:
        case "answered_call":
            return [call, result]
        case "orphan_result":
            return [result]
        case "unanswered_call":
            return [call]
        case role:
            return [{"role": role, "content": text}]


def make_timeline_message(chat_message):
    message = Message(
        id="",
        session="s",
        role=chat_message["role"],
        text=chat_message["content"] or "",
        content=chat_message["content"],
        at=datetime.now(UTC),
        name=None,
        speaker=None,
        agent=AGENT,
        metadata={},
        extra={key: value for key, value in chat_message.items() if key.startswith("tool")},
    )
    return window.TimelineMessage(message, position="", quotable=message)


@given(TURNS, st.integers(300, 4000))
def test_any_conversation_fits_budget_and_keeps_calls_with_results(turns, token_budget):
    messages = []
    for turn_number, (kind, word_count) in enumerate(turns):
        messages += make_turn(kind, turn_number, word_count)
    messages.append(make_user_message("hi"))

    groups = window.group_messages(AGENT, list(map(make_timeline_message, messages)), count_tokens)
    groups = window.prune_tool_results(groups)
    groups = window.clear_tool_results(groups, token_budget)
    groups = window.truncate_to_budget(groups, token_budget)

    assert window.count_group_tokens(groups) <= token_budget
    assert groups[-1].messages == (make_user_message("hi"),)
    assert_calls_match_results([message for group in groups for message in group.messages])
