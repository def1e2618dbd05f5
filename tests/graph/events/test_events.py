from datetime import UTC, datetime

import pytest
from helpers import UNRELATED_TEXTS, get_texts, get_timeline_texts, make_user_message, run_in_threads

from graphmem.errors import ConflictError, InputError, NotFoundError


def test_record_stores_every_field(space):
    [source_message] = space.add(make_user_message("We made it to the top!", id="m1"))

    event = space.events.record(
        "Climbed Elephant Mountain with Bo.",
        at="2026-06-13T17:00:00+08:00",
        people=["Bo"],
        places=["Elephant Mountain"],
        objects=["tripod"],
        topics=["hiking"],
        organizations=["Alpine Club"],
        importance=0.8,
        emotion="proud",
        sources=[source_message],
        metadata={"photos": 3},
    )

    assert space.events.list() == [event]
    assert event.at == datetime(2026, 6, 13, 9, tzinfo=UTC)
    assert event.people == ("Bo",)
    assert event.places == ("Elephant Mountain",)
    assert event.objects == ("tripod",)
    assert event.topics == ("hiking",)
    assert event.organizations == ("Alpine Club",)
    assert event.importance == 0.8
    assert event.emotion == "proud"
    assert event.sources == ("m1",)
    assert event.metadata == {"photos": 3}
    assert get_texts(space.search("tripod")) == [event.text]


def test_concurrent_events_form_one_timeline_in_time_order(space, run_cypher):
    thread_count = 6
    day_count = 24

    def record_events_newest_first(thread_index):
        for day in range(day_count - thread_index, 0, -thread_count):
            space.events.record(f"{day:02}", at=f"2026-03-{day:02}")

    run_in_threads(thread_count, record_events_newest_first)

    expected_texts = [f"{day:02}" for day in range(1, day_count + 1)]
    assert get_timeline_texts(run_cypher, "Event") == expected_texts
    assert get_texts(space.events.list()) == expected_texts
    page = space.events.list(since="2026-03-03", until="2026-03-08", offset=1, limit=3)
    assert get_texts(page) == ["04", "05", "06"]


def test_each_agent_has_separate_timeline(memory, space_name):
    agent_a = memory.space(space_name, "a")
    agent_b = memory.space(space_name, "b")

    event_a = agent_a.events.record("Planted tulips.")
    event_b = agent_b.events.record("Pruned roses.")

    assert agent_b.events.list() == [event_b]
    with pytest.raises(NotFoundError):
        agent_b.events.relate(event_b.id, event_a.id, "SAME_TOPIC")


def test_record_many_is_atomic(space):
    with pytest.raises(NotFoundError, match="no-such"):
        space.events.record_many([{"text": "one", "people": ["Bo"]}, {"text": "two", "sources": ["no-such"]}])
    with pytest.raises(InputError, match="Event 2: importance"):
        space.events.record_many([{"text": "one"}, {"text": "two", "importance": 7}])

    assert space.events.list() == []
    assert space.entities.list() == []


def test_record_with_key_is_idempotent(space):
    event = space.events.record("Swam.", key="k")

    retried_event = space.events.record("Swam.", key="k")

    assert retried_event == event
    with pytest.raises(ConflictError):
        space.events.record("Ran.", key="k")
    assert get_texts(space.events.list()) == ["Swam."]


def test_list_applies_filters_and_pagination(space):
    [message] = space.add(make_user_message("We flew."), session="trip")
    space.events.record("Flew to Lisbon.", at="2026-01-01", importance=0.9, places=["Lisbon"], sources=[message])
    space.events.record("帶貓看醫生", at="2026-01-02", origin="import")
    space.events.record("Flew home.", at="2026-01-03")
    space.entities.alias("Lisbon", "里斯本")
    cases = [
        ({"min_importance": 0.8}, ["Flew to Lisbon."]),
        ({"entity": "里斯本"}, ["Flew to Lisbon."]),
        ({"entity": "Nowhere"}, []),
        ({"session": "trip"}, ["Flew to Lisbon."]),
        ({"origin": "import"}, ["帶貓看醫生"]),
        ({"text": "猫"}, ["帶貓看醫生"]),
        ({"text": "FLEW", "offset": 1}, ["Flew home."]),
        ({"newest_first": True, "limit": 2}, ["Flew home.", "帶貓看醫生"]),
    ]

    for filters, expected_texts in cases:
        assert get_texts(space.events.list(**filters)) == expected_texts, filters


def test_show_returns_adjacent_events_sources_and_relations(space):
    daily_events = space.events.record_many(
        {"text": text, "at": f"2026-03-{day:02}"} for day, text in enumerate(UNRELATED_TEXTS[:4], start=1)
    )
    [message] = space.add(make_user_message("It happened."))
    event = space.events.record("Between.", at="2026-03-02T12:00", sources=[message])
    space.events.relate(event.id, daily_events[0].id, "CAUSED_BY")
    space.events.relate(daily_events[3].id, event.id, "SAME_TOPIC")
    space.events.relate(event.id, daily_events[3].id, "SAME_TOPIC")

    detail = space.events.show(event.id)

    assert detail.previous == daily_events[1]
    assert detail.next == daily_events[2]
    assert detail.conversation == (message,)
    assert [(related.relation, related.outgoing, related.event) for related in detail.relations] == [
        ("CAUSED_BY", True, daily_events[0]),
        ("SAME_TOPIC", False, daily_events[3]),
    ]

    space.events.unrelate(event.id, daily_events[3].id)

    assert len(space.events.show(event.id).relations) == 1
