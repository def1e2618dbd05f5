"""Work that began before an erasure, a rewind or a deletion does not write after it."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from helpers import graph_contains, make_assistant_message, make_user_message

from graphmem.errors import ConflictError, InputError, NotFoundError
from graphmem.store import items
from graphmem.transactions import runner


def run_during_inference(monkeypatch, function):
    """Call `function` once, between the start of the next indexed write and its transaction."""
    prepare_batch = runner.PreparedBatch

    def call_and_prepare(*arguments):
        monkeypatch.setattr(runner, "PreparedBatch", prepare_batch)
        function()
        return prepare_batch(*arguments)

    monkeypatch.setattr(runner, "PreparedBatch", call_and_prepare)


@pytest.mark.parametrize("write_name", ["add", "consolidate", "document", "tools"])
def test_write_that_began_before_erase_does_not_recreate_space(space, monkeypatch, write_name):
    space.add(make_user_message("I moved to Bergen yesterday."), "s1")
    tools = space.tools("s1")
    tools.call("event_record", {"text": "Moved to Bergen."})
    writes = {
        "add": lambda: space.add(make_user_message("A secret."), "s1"),
        "consolidate": space.consolidate,
        "document": lambda: space.documents.add("A secret."),
        "tools": tools.commit,
    }
    run_during_inference(monkeypatch, space.erase)

    with pytest.raises(ConflictError, match="erased after this call began"):
        writes[write_name]()

    assert space.info() is None
    assert space.add(make_user_message("A new start."))


@pytest.mark.parametrize("erase_name", ["erase", "erase_speaker"])
def test_ingest_stops_at_erasure(keyword_memory, space_name, tmp_path, erase_name):
    space, path = keyword_memory.space(space_name), tmp_path / "chat.jsonl"
    path.write_text("\n".join(json.dumps(make_user_message(f"note {index}", speaker="u3")) for index in range(300)))
    erase = space.erase if erase_name == "erase" else lambda: space.erase_speaker("u3")

    with pytest.raises(ConflictError, match="erased after this call began"):
        space.ingest(path, progress=lambda _: erase())

    assert space.messages.list() == []


def test_reply_to_refuses_reply_to_erased_replaced_or_answered_message(space):
    [question] = space.add(make_user_message("2+2?"), "s1")
    tool_call = {"id": "c1", "type": "function", "function": {"name": "add", "arguments": "{}"}}
    space.add(make_assistant_message(None, tool_calls=[tool_call]), reply_to=question)
    [reply] = space.add(make_assistant_message("4", id="r1"), reply_to=question)

    assert space.add(make_assistant_message("4", id="r1"), reply_to=question) == [reply]
    with pytest.raises(ConflictError, match="already answered"):
        space.add(make_assistant_message("Four."), "s1", reply_to=question.id)

    space.sessions.rewind("s1", to=question)
    space.messages.replace(question, "3+3?")

    with pytest.raises(ConflictError, match="replaced"):
        space.add(make_assistant_message("4"), reply_to=question)

    space.erase()

    with pytest.raises(ConflictError, match="has been deleted"):
        space.add(make_assistant_message("4"), reply_to=question)
    assert space.info() is None


def test_reply_sorts_after_question_from_clock_that_is_ahead_and_can_be_regenerated_unchanged(space):
    [question] = space.add(make_user_message("2+2?", at=datetime.now(UTC) + timedelta(minutes=1)), "s1")
    space.add(make_assistant_message("4", id="r1"), "s1")

    assert space.sessions.rewind("s1", to=question).deleted == {"message": 1}

    space.add(make_assistant_message("4", id="r1"), "s1")

    assert [message.text for message in space.messages.list("s1")] == ["2+2?", "4"]


def test_rewind_keeps_fact_that_other_messages_state(space):
    space.configure(owner="Ada")
    [question] = space.add(make_user_message("I am allergic to kiwi."), "s1")
    tools = space.tools("s1")
    tools.call("fact_set", {"subject": "user", "predicate": "allergic to", "value": "kiwi"})
    space.add(make_assistant_message("Noted."), "s1", commit=tools)
    space.consolidate()

    space.sessions.rewind("s1", to=question)

    assert [(fact.value, fact.sources) for fact in space.facts.list()] == [("kiwi", (question.id,))]


def test_erase_speaker_reaches_all_agents_and_per_agent_call_says_what_it_left(space, memory, run_cypher):
    mogu, kiki = memory.space(space.name, "mogu"), memory.space(space.name, "kiki")
    for agent in (mogu, kiki):
        turn = [make_user_message("I live in Zagreb.", speaker="u3", name="Quinn"), make_assistant_message("Zagreb!")]
        agent.add(turn, "quinn-dm")
    kiki.add([make_user_message("I like tea.", speaker=speaker) for speaker in ("u3", "u4")], "lobby")
    kiki.consolidate()
    kiki.facts.set("u3", "phone", "555-0199")

    assert mogu.messages.erase_speaker("u3").remaining_messages == 2

    space.erase_speaker("u3")

    for marker in ("zagreb", "quinn", "555-0199", "'u3'"):
        assert not graph_contains(run_cypher, marker), marker
    assert [(fact.subject, fact.value) for fact in kiki.facts.list()] == [("u4", "tea")]
    with pytest.raises(NotFoundError, match="'u5'"):
        space.erase_speaker("u5")


def test_worker_applies_retention_and_keeps_current_and_pinned_facts(space, memory, run_cypher):
    space.configure(owner="Ada", retention_days=30, upkeep=False)
    space.facts.set("Ada", "works at", "Acme", at="2019-01-01")
    for year, text in [(2020, "I live in Zagreb."), (2021, "I live in Oslo."), (2022, "I work at Initech.")]:
        space.add(make_user_message(text, at=f"{year}-01-01"), "old")
    space.consolidate()
    space.facts.end(space.facts.list("Ada", "works at")[0].id)
    space.events.record("Visited Zagreb.", at="2020-06-01")
    [recent] = space.add(make_user_message("A recent note."), "new")

    memory.worker().run_once()

    assert [session.name for session in space.sessions.list()] == ["new"]
    assert [(fact.value, fact.at.year, fact.sources) for fact in space.facts.list()] == [("Oslo", 2021, ())]
    assert not graph_contains(run_cypher, "zagreb")

    space.configure(retention_days="forever")

    assert space.info().retention_days is None
    assert space.messages.list("new") == [recent]
    with pytest.raises(InputError, match="retention_days must be a whole number from 1"):
        space.configure(retention_days=0)


def test_deletion_batches_are_bounded_by_size(space, monkeypatch, run_cypher):
    image_part = {"type": "image_url", "image_url": {"url": "data:image/jpeg;base64," + "A" * 300_000}}
    space.add([make_user_message([image_part, {"type": "text", "text": f"Photo {index}"}]) for index in range(9)], "s1")
    monkeypatch.setattr(items, "MAX_DELETED_CHARS", 500_000)
    get_write_count = "MATCH (s:Space {key: $space}), (l:SpaceLock {name: s.name}) RETURN l.writes"
    [(initial_count,)] = run_cypher(get_write_count)

    assert len(list(space.sessions.export("s1"))) == 10
    assert space.sessions.delete("s1").deleted == {"message": 9}
    assert run_cypher(get_write_count) == [(initial_count + 5,)]
