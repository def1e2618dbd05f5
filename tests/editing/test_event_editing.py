"""Editing, archiving and deleting events."""

import pytest
from helpers import UNRELATED_TEXTS, get_texts, get_timeline_texts, graph_contains, make_user_message

DAILY_EVENT_TEXTS = UNRELATED_TEXTS[:4]


@pytest.fixture
def daily_events(space):
    """One event on each day from 2026-03-01 to 2026-03-04."""
    return space.events.record_many(
        {"text": text, "at": f"2026-03-{day:02}"} for day, text in enumerate(DAILY_EVENT_TEXTS, start=1)
    )


def test_edit_event_updates_timeline_entities_and_indexes(space, daily_events, run_cypher):
    event = space.events.record("Saw a quokka. " * 60, at="2026-03-09", people=["Nia"], emotion="glad")

    edited_event = space.events.edit(event.id, text="Baked sourdough.", at="2026-03-01T12:00", people=["Pim"])

    assert edited_event.id == event.id
    assert edited_event.emotion == "glad"
    assert edited_event.people == ("Pim",)
    assert get_timeline_texts(run_cypher, "Event") == [DAILY_EVENT_TEXTS[0], "Baked sourdough.", *DAILY_EVENT_TEXTS[1:]]
    assert space.entities.find("Nia") == []
    assert not graph_contains(run_cypher, "quokka")
    assert space.search("烤麵包")[0].id == event.id
    assert space.search("sourdough")[0].id == event.id


def test_archive_excludes_event_and_source_from_recall_until_restored(space, daily_events, run_cypher):
    [message] = space.add(make_user_message("I owe Pim 40 euros."))
    event = space.events.record("Borrowed 40 euros from Pim.", at="2026-03-02T12:00", sources=[message])
    fact = space.facts.add("Ada", "owes", "40 euros to Pim", sources=[message])

    space.events.archive(event.id)
    space.facts.retract(fact.id)

    assert "40" not in space.recall("Do I owe Pim 40 euros?").text
    assert get_timeline_texts(run_cypher, "Event") == DAILY_EVENT_TEXTS
    assert get_texts(space.events.list(archived=True)) == [event.text]
    assert space.messages.list() == [message]

    space.events.restore(event.id)

    assert get_timeline_texts(run_cypher, "Event")[2] == event.text
    assert message.text not in space.recall("euros").text  # the retracted fact still suppresses its source

    space.facts.restore(fact.id)

    assert {message.text, event.text} <= set(get_texts(space.recall("euros")))


def test_archived_events_do_not_displace_active_event_in_search(space):
    matching_events = space.events.record_many([{"text": "notes on noodles"}] * 2000)
    space.events.record("I had a bowl of ramen", at="2020-01-01")

    space.events.archive([event.id for event in matching_events])

    assert get_texts(space.search("noodles")) == ["I had a bowl of ramen"]


def test_delete_event_with_sources_removes_all_its_data_and_relinks_timeline(space, daily_events, run_cypher):
    [message] = space.add(make_user_message("Nia told me the code is quokka-91."))
    event = space.events.record(
        "Nia said quokka-91.", at="2026-03-02T12:00", people=["Nia"], topics=["quokka-91"], sources=[message], key="k"
    )
    space.facts.add("Nia", "code", "quokka-91", sources=[event])
    space.events.record("Tea with Nia.", at="2026-03-09", people=["Nia"])

    deletion = space.events.delete(event.id, sources=True)

    assert deletion.deleted["event"] == 1
    assert deletion.deleted["fact"] == 1
    assert deletion.deleted["message"] == 1
    assert not graph_contains(run_cypher, "quokka")
    assert get_timeline_texts(run_cypher, "Event") == [*DAILY_EVENT_TEXTS, "Tea with Nia."]
    assert space.entities.find("Nia")[0].mentions == 1


def test_delete_event_excludes_source_from_recall_but_not_from_history(space):
    [message] = space.add(make_user_message("I crashed the van."))
    event = space.events.record("Crashed the van.", sources=[message])

    deletion = space.events.delete(event.id)

    assert deletion.hidden_sources == 1
    assert space.messages.list() == [message]
    assert space.recall("van").text == ""
