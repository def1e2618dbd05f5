"""Consolidation without an LLM."""

import pytest
from helpers import get_texts, graph_contains, make_assistant_message, make_user_message, run_in_threads

from graphmem.errors import SetupError
from graphmem.extraction import consolidation
from graphmem.transactions import preparation


def list_fact_triples(space, **filters):
    return [(fact.subject, fact.predicate, fact.value) for fact in space.facts.list(**filters)]


def test_each_topic_becomes_an_event_and_small_talk_does_not(space):
    space.configure(owner="Ida")
    messages = [
        make_user_message("Hi!"),
        make_assistant_message("Hello! You live in Paris, I guess. I moved to Rome."),
        make_user_message("I ran my first marathon last Friday. I am so proud!"),
        make_assistant_message("Well done on the marathon."),
        make_user_message("Also, we bought a dishwasher for the kitchen."),
        make_user_message("Thanks, bye!"),
    ]
    space.add([message | {"at": "2026-06-17T10:00"} for message in messages])

    assert space.consolidate().messages == 6
    marathon, purchase = space.events.list()
    assert marathon.text == "Ida: I ran my first marathon last Friday."
    assert f"{marathon.at:%F}" == "2026-06-12"
    assert marathon.emotion == "proud"
    assert marathon.sources == (space.messages.list()[2].id,)
    assert "dishwasher" in purchase.text
    assert list_fact_triples(space) == [("Ida", "bought", "dishwasher")]

    assert space.consolidate().messages == 0
    assert len(space.events.list()) == 2
    assert space.recall("my marathon").text.count("first marathon") == 1


def test_interrupted_and_concurrent_runs_consolidate_each_message_once(space, monkeypatch):
    space.add([make_user_message(f"I walked {miles} miles today.", at=f"2026-03-{miles + 1:02}") for miles in range(9)])
    monkeypatch.setattr(consolidation, "MAX_BATCH_MESSAGES", 2)
    with monkeypatch.context() as patch:
        patch.setattr(consolidation, "sum_consolidations", lambda *_: 1 / 0)  # fail after the first batch commits
        with pytest.raises(ZeroDivisionError):
            space.consolidate()

    results = run_in_threads(3, lambda _: space.consolidate())

    assert sum(result.messages for result in results) == 7
    events = space.events.list()
    assert len(events) == 9
    assert space.events.show(events[-1].id).relations[0].relation == "SAME_TOPIC"


def test_extracted_alias_resolves_and_predicate_synonyms_supersede_each_other(space):
    space.configure(owner="Ida")
    space.add(
        [
            make_user_message("I live in Oslo.", at="2024-01-01"),
            make_user_message("我搬到卑爾根了", at="2025-01-01"),
            make_user_message("Call me Kit."),
        ]
    )

    space.consolidate()
    assert list_fact_triples(space, subject="Kit") == [("Ida", "住在", "卑爾根")]

    tools = space.tools()
    tools.call("fact_set", {"subject": "user", "predicate": "city", "value": "Bergen"})
    space.add(make_assistant_message("Noted."), commit=tools)
    assert list_fact_triples(space) == [("Ida", "city", "Bergen")]


def test_retracted_fact_and_archived_event_are_not_extracted_again_from_earlier_messages(space):
    space.add(make_user_message("I owe Pim 40 euros. I live in Oslo."), "a")
    space.consolidate()
    space.add(make_user_message("I live in Oslo."), "b")
    space.events.archive([event.id for event in space.events.list()])
    space.facts.retract(space.facts.list()[0].id)

    space.consolidate()
    assert list_fact_triples(space) == []
    assert "40" not in space.recall("Do I owe Pim 40 euros?").text

    space.add(make_user_message("I moved to Oslo."), "c")  # stated again after the retraction
    space.consolidate()
    assert list_fact_triples(space) == [("User", "lives in", "Oslo")]


def test_replaced_message_is_consolidated_again(space, run_cypher):
    [message] = space.add(make_user_message("I moved to Oslo.", name="Ida"))
    space.consolidate()

    space.messages.replace(message, "I moved to Bergen.")
    space.consolidate()

    assert list_fact_triples(space, state="all") == [("Ida", "lives in", "Bergen")]
    assert not graph_contains(run_cypher, "oslo")


def test_extracted_facts_are_scoped_to_their_audience_and_speaker(memory, space_name):
    mogu, kiki, other_agent = (memory.space(space_name, agent) for agent in ("mogu", "kiki", "other"))
    namesake_messages = [
        make_user_message("I moved to Porto.", name="Alex", speaker="u1"),
        make_user_message("I live in Graz.", name="Alex", speaker="u2"),
    ]
    mogu.add(namesake_messages, "group", agents=["kiki"])

    mogu.consolidate()
    assert len(list_fact_triples(kiki)) == 2
    assert len(kiki.events.list()) == 1
    assert list_fact_triples(other_agent) == []
    result_texts = get_texts(kiki.search("Where do I live?", speaker="u2"))
    assert next(text for text in result_texts if ":" in text) == "Alex lives in: Graz"

    mogu.configure(share_derived=True)
    mogu.add(make_user_message("I am allergic to kiwi.", name="Bo"))
    mogu.consolidate()
    assert list_fact_triples(other_agent) == [("Bo", "allergic to", "kiwi")]


def test_message_is_stored_without_spacy_and_its_names_are_linked_later(space, monkeypatch):
    def fail_to_fetch(*_):
        raise SetupError("Cannot download the model.")

    with monkeypatch.context() as patch:
        patch.setattr(preparation, "find_names", fail_to_fetch)
        [message] = space.add(make_user_message("Is the weather in Lisbon good?"))

    assert (space.messages.list(), space.entities.list()) == ([message], [])

    space.consolidate()

    assert [entity.name for entity in space.entities.list()] == ["Lisbon"]
