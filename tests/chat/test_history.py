import io
import json
import threading

import pytest
from fake_llm import make_completion, make_tool_call_completion
from helpers import get_texts, graph_contains, make_assistant_message, make_user_message
from tool_exchanges import assert_calls_match_results, make_tool_exchange

from graphmem.chat import session_reader
from graphmem.chat.message_format import count_message_tokens
from graphmem.errors import ConflictError
from graphmem.text.tokens import count_tokens


def make_conversation(turn_count):
    messages = []
    for miles in range(turn_count):
        messages += [make_user_message(f"I walked {miles} miles by the river."), make_assistant_message("Good.")]
    return messages


def wait_for_compaction():
    for thread in threading.enumerate():
        if thread.name == "graphmem-compaction":
            thread.join()


def test_short_session_is_returned_without_its_ids_and_metadata(space):
    system_message = {"role": "system", "content": "Be brief."}
    messages = [make_user_message([{"type": "text", "text": "Hi"}], name="Ada"), *make_tool_exchange(1, "ok")]

    space.add([system_message | {"metadata": {"a": 1}, "id": "x"}, *messages], "s")

    assert space.history("s") == [system_message, *messages]
    assert space.history("new") == []


def test_group_history_has_other_agents_replies_but_not_their_instructions_or_tool_calls(memory, space_name):
    mogu, kiki = memory.space(space_name, "mogu"), memory.space(space_name, "kiki")
    mogu_messages = [
        {"role": "system", "content": "You are Mogu."},
        make_user_message("Hi"),
        *make_tool_exchange(1, "secret"),
        make_assistant_message("Hello"),
    ]

    mogu.add(mogu_messages, "g", agents=["kiki"])
    kiki.add(make_assistant_message("Hey"), "g")

    assert kiki.history("g") == [
        make_user_message("Hi"),
        make_user_message("Hello", name="mogu"),
        make_assistant_message("Hey"),
    ]


def test_message_deleted_during_read_does_not_expose_suppressed_message_in_summary(space, monkeypatch):
    texts = ["I sold my bike.", "I adopted quokka-91 yesterday.", "I walked 3 miles."]
    deleted_message, suppressed_message, _ = space.add(list(map(make_user_message, texts)), "s")
    space.events.delete(space.events.record("Adopted a pet.", sources=[suppressed_message]).id)
    space.add(make_user_message("And then?"), "next", continues="s")
    load_existing_messages = session_reader.load_existing_messages

    def delete_and_load_messages(transaction, uids):
        if len(uids) == len(texts):
            space.messages.delete([deleted_message])
        return load_existing_messages(transaction, uids)

    monkeypatch.setattr(session_reader, "load_existing_messages", delete_and_load_messages)

    summary = space.history("next")[0]["content"]

    assert "miles" in summary
    assert "bike" not in summary
    assert "quokka" not in summary


def test_old_tool_results_are_pruned_and_then_cleared(space):
    result_text = "start " + "data point, " * 2000 + "end"
    messages = []
    for call_number in range(5):
        messages += [make_user_message("go"), *make_tool_exchange(call_number, result_text)]
    stored_messages = space.add(messages, "s")

    pruned_history = space.history("s", 100_000)
    cleared_history = space.history("s", 19_500, reserve=0)

    results = [message["content"] for message in pruned_history if message["role"] == "tool"]
    assert results[2:] == [result_text] * 3
    assert results[0].startswith(result_text[:1500] + "\n[… 21,009 characters")
    assert results[0].endswith(result_text[-1500:])
    assert len(cleared_history) == 15
    assert "cleared" in cleared_history[2]["content"]
    assert space.messages.list("s") == stored_messages


@pytest.mark.parametrize(
    ("turn_count", "window_tokens"), [(100, 2000), pytest.param(2000, 8000, marks=pytest.mark.soak)]
)
def test_long_session_fits_window_and_evicted_messages_are_recalled(
    keyword_memory, space_name, turn_count, window_tokens
):
    space = keyword_memory.space(space_name)
    space.add({"role": "system", "content": "Be brief."}, "s")

    for index in range(turn_count):
        text = "my locker code is zebra-4417." if index == 5 else f"please look at the report on region {index}."
        row_count = 9000 if index % 30 == 0 else 700
        tool_messages = make_tool_exchange(index, f"row {index}, " * row_count) if index % 5 == 0 else []
        space.add([make_user_message(text), *tool_messages, make_assistant_message("Done. " * 12)], "s")

        history = space.history("s", window=window_tokens)

        assert count_tokens(json.dumps(history, ensure_ascii=False)) <= window_tokens
        assert history[0]["content"] == "Be brief."
        assert make_user_message(text) in history
        assert_calls_match_results(history)

    assert "Summary" in history[1]["content"]
    assert "zebra-4417" in space.recall("What is my locker code?").text


def test_extractive_summary_is_continued_exported_and_invalidated_by_deletion(space, run_cypher):
    space.add([make_user_message("I adopted quokka-91 yesterday."), *make_conversation(30)], "s")
    assert "quokka-91" in space.history("s", 1000)[0]["content"]

    space.add(make_user_message("And then?"), "next", continues="s")
    assert "quokka-91" in space.history("next", 4000)[0]["content"]

    exported_text = "".join(space.sessions.export("s"))
    assert "quokka-91" in json.loads(exported_text.splitlines()[0])["summary"]
    assert space.ingest(io.BytesIO(exported_text.encode())).known == 61

    # The event exists because, without an LLM, the flush consolidates the session.
    space.events.delete(space.events.list(text="quokka")[0].id, sources=True)
    assert not graph_contains(run_cypher, "quokka")
    assert "quokka" not in repr(space.history("s", 1000) + space.history("next", 4000))

    with pytest.raises(ConflictError):
        space.add(make_user_message("Hello all"), "group", agents=["other"], continues="s")


def test_llm_compaction_runs_in_background_and_replaces_extractive_summary(llm_memory, fake_llm, space_name):
    space = llm_memory.space(space_name)
    llm_unblocked = threading.Event()

    def call_tool_when_unblocked():
        llm_unblocked.wait()
        return make_tool_call_completion("fact_set", subject="user", predicate="walks by", value="the river")

    fake_llm.script["chat"] = [call_tool_when_unblocked, make_completion("NO_REPLY")]
    space.add(make_conversation(30), "s")

    extractive_history = space.history("s", 1000)
    llm_unblocked.set()
    wait_for_compaction()
    history = space.history("s", 1000)

    assert "miles" in extractive_history[0]["content"]
    assert "Written by the model." in history[0]["content"]
    assert "NO_REPLY" not in repr(history + get_texts(space.messages.list("s")))
    [fact] = space.facts.list()
    assert fact.value == "the river"
    assert len(fact.sources) == 1
    assert len(fake_llm.get_request_bodies("chat")) == 2
    assert len(fake_llm.get_request_bodies("TextResponse")) == 1


def test_flush_starts_at_88_percent_of_window(llm_memory, fake_llm, space_name):
    space = llm_memory.space(space_name)
    space.add(make_conversation(30), "s")
    full_history = space.history("s", 100_000)
    token_count = sum(count_message_tokens(message, count_tokens) for message in full_history)
    window_87_percent_full, window_89_percent_full = int(token_count / 0.87), int(token_count / 0.89)

    assert space.history("s", window_87_percent_full) == full_history
    assert fake_llm.requests == []

    assert space.history("s", window_89_percent_full) == full_history
    wait_for_compaction()
    assert len(fake_llm.get_request_bodies("chat")) == 1
    assert "Written by the model." in space.history("s", window_89_percent_full)[0]["content"]


def test_small_window_does_not_shorten_later_large_one(space):
    space.add(make_conversation(40), "s1")

    message_counts = [len(space.history("s1", window=window)) for window in (200_000, 1000, 200_000, 1000)]

    assert message_counts[0] == message_counts[2] == 80
    assert message_counts[1] == message_counts[3] < 20


def test_history_loads_only_the_images_that_can_fit(space, monkeypatch):
    image_part = {"type": "image_url", "image_url": {"url": "data:image/jpeg;base64," + "A" * 250_000}}
    space.add([make_user_message([image_part, {"type": "text", "text": f"Photo {index}"}]) for index in range(20)])
    loaded_uids, load_messages = [], session_reader.load_existing_messages
    monkeypatch.setattr(
        session_reader,
        "load_existing_messages",
        lambda transaction, uids: loaded_uids.extend(uids) or load_messages(transaction, uids),
    )

    history = space.history(window=4000)

    assert history[-1]["content"][1]["text"] == "Photo 19"
    assert len(loaded_uids) == 4
