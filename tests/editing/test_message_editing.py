"""Deleting and replacing messages, and rewinding sessions."""

import io
import json

import pytest
from helpers import get_texts, get_timeline_texts, graph_contains, make_assistant_message, make_user_message

from graphmem.errors import InputError


def test_delete_message_cascades_only_to_items_derived_solely_from_it(space, run_cypher):
    first_message, second_message, third_message = space.add(
        [
            make_user_message("I live in Oslo."),
            make_user_message("Now Bergen."),
            make_user_message("Yes, Bergen is rainy."),
        ]
    )
    space.facts.set("Ida", "lives in", "Oslo", sources=[first_message])
    space.facts.set("Ida", "lives in", "Bergen", sources=[second_message])
    space.facts.add("Ida", "owns", "boots", sources=[first_message])
    space.facts.add("Ida", "owns", "boots", sources=[second_message])
    two_source_event = space.events.record("Moved house.", sources=[second_message, third_message])

    deletion = space.messages.delete(second_message)

    assert deletion.deleted["fact"] == 1
    assert deletion.kept_derived == 2
    assert [fact.value for fact in space.facts.list("Ida")] == ["Oslo", "boots"]
    assert space.events.list()[0].id == two_source_event.id
    assert get_timeline_texts(run_cypher, "Message") == [first_message.text, third_message.text]


def test_rewind_and_replace_remove_old_text_and_derived_items(space, run_cypher):
    """These are the calls behind the edit and regenerate buttons of a chat UI."""
    user_message, reply = space.add(
        [make_user_message("I live in Oslo.", id="1"), make_assistant_message("Oslo is lovely.", id="2")], session="s"
    )
    space.events.record("Talked about Oslo.", sources=[reply])
    space.facts.set("Ida", "lives in", "Oslo", sources=[user_message])

    space.sessions.rewind("s", to=user_message.id)
    replacement = space.messages.replace(user_message.id, "I live in Bergen.")
    space.add(make_assistant_message("Bergen is wet.", id="2"), session="s")

    assert replacement.id == user_message.id
    assert replacement.at == user_message.at
    assert get_texts(space.messages.list("s")) == ["I live in Bergen.", "Bergen is wet."]
    assert not graph_contains(run_cypher, "oslo")
    assert space.search("Bergen")[0].kind == "message"
    assert space.info().counts["message"] == 2


def test_repeated_ingest_does_not_restore_deleted_or_replaced_messages(space):
    chat_json = json.dumps([make_user_message("one"), make_user_message("two"), make_user_message("three")]).encode()
    space.ingest(io.BytesIO(chat_json), session="s")
    first_message, second_message, _ = space.messages.list("s")
    space.messages.delete(first_message)
    space.messages.replace(second_message, "deux")

    report = space.ingest(io.BytesIO(chat_json), session="s")

    assert report.added == 0
    assert report.problems == ()
    assert get_texts(space.messages.list("s")) == ["deux", "three"]

    space.sessions.delete("s")
    report = space.ingest(io.BytesIO(chat_json), session="s")

    assert report.added == 0
    assert space.sessions.list() == []


def test_delete_requires_session_when_message_id_is_ambiguous(space):
    for session_name in "ab":
        space.add(make_user_message(session_name, id="1"), session=session_name)

    with pytest.raises(InputError, match="session"):
        space.messages.delete("1")
    space.messages.delete("1", session="a")

    assert [(session.name, session.messages) for session in space.sessions.list() if session.messages] == [("b", 1)]
