"""Consolidation with an LLM, and embedding with a remote model."""

import pytest
from fake_llm import HttpResponse, make_completion
from helpers import UNRELATED_TEXTS, get_texts, make_assistant_message, make_user_message

from graphmem import Memory
from graphmem.errors import RemoteModelError


def make_event_candidate(text, sources, at=None):
    entity_fields = {"people": [], "places": [], "objects": [], "topics": []}
    return {"text": text, "sources": sources, "at": at, "importance": 0.7, "emotion": None, **entity_fields}


def test_llm_extracts_events_facts_aliases_and_relations_and_summarizes_documents(llm_memory, fake_llm, space_name):
    space = llm_memory.space(space_name)
    storm_event = space.events.record("A storm hit the coast.", at="2026-06-01")
    space.add(list(map(make_user_message, UNRELATED_TEXTS)), "consolidated")
    space.consolidate()
    space.add(
        [
            make_user_message("our ferry got cancelled on friday, call me Kit", name="Ida"),
            make_assistant_message("You must live on an island."),
        ]
    )
    document = space.documents.add("Ferries sail hourly.")
    event_candidates = [
        make_event_candidate("Ida's ferry was cancelled.", [1], at="2026-06-12"),
        make_event_candidate("Made up.", [9]),  # there is no message 9
    ]
    fact_candidates = [
        {"subject": "Ida", "predicate": "takes", "value": "the ferry", "sources": [1]},
        {"subject": "Ida", "predicate": "home", "value": "an island", "sources": [2]},  # from the assistant
    ]
    alias_candidates = [{"name": "Ida", "alias": "Kit", "sources": [1]}]
    fake_llm.script["Events"] = [{"events": event_candidates}]
    fake_llm.script["Knowledge"] = [{"facts": fact_candidates, "aliases": alias_candidates}]
    fake_llm.script["Relations"] = [{"relations": [{"source": 1, "target": 2, "relation": "CAUSED_BY"}]}]

    space.consolidate()

    events = space.events.list()
    assert get_texts(events) == [storm_event.text, "Ida's ferry was cancelled."]
    detail = space.events.show(events[-1].id)
    assert f"{detail.event.at:%F}" == "2026-06-12"
    assert detail.relations[0].event == storm_event
    facts = space.facts.list(subject="Kit")
    assert [(fact.subject, fact.predicate, fact.value) for fact in facts] == [("Ida", "takes", "the ferry")]
    assert space.documents.get(document.id).summary == "Written by the model."
    recalled_texts = get_texts(space.recall("our ferry got cancelled"))
    assert detail.event.text in recalled_texts
    assert detail.conversation[0].text not in recalled_texts
    assert {(request.kind, request.body["model"], request.authorization) for request in fake_llm.requests} >= {
        ("Events", "main", "Bearer hush"),
        ("Knowledge", "facts", "Bearer hush"),
    }

    space.messages.delete(detail.conversation)
    assert space.entities.find("Kit") == []


@pytest.mark.parametrize(
    ("failed_responses", "expected_reason"),
    [
        ([make_completion(refusal="No.")], "refused"),
        ([make_completion('{"events": [', finish_reason="length")], "cut off"),
        ([make_completion("Sure! Here you go.")], "does not fit"),
        ([HttpResponse(503, {"Retry-After": "0"}, {})] * 4, "503"),
        ([HttpResponse(401, {}, {"error": "bad key hush"})], "401"),
    ],
)
def test_llm_failure_is_reported_and_leaves_messages_pending(
    llm_memory, fake_llm, space_name, failed_responses, expected_reason
):
    space = llm_memory.space(space_name)
    space.add(make_user_message("I sold my bike."))
    fake_llm.script["Events"] = [
        *failed_responses,
        HttpResponse(429, {"Retry-After": "0"}, {}),
        {"events": [make_event_candidate("Sold a bike.", [1])]},
    ]

    with pytest.raises(RemoteModelError, match=expected_reason):
        space.consolidate()
    [failure] = llm_memory.status().failures
    assert expected_reason in failure
    assert "hush" not in failure

    assert space.consolidate().events == 1
    assert llm_memory.status().failures == ()


def test_retry_delay_follows_retry_after_header(llm_memory, fake_llm, space_name, monkeypatch):
    sleep_seconds = []
    monkeypatch.setattr("tenacity.nap.time.sleep", sleep_seconds.append)
    fake_llm.script["Events"] = [HttpResponse(429, {"Retry-After": "7"}, {})]
    space = llm_memory.space(space_name)
    space.add(make_user_message("I sold my bike."))

    space.consolidate()

    assert sleep_seconds == [7]


def test_openai_environment_variables_do_not_enable_llm(server, fake_llm, space_name, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "stray")
    monkeypatch.setenv("OPENAI_BASE_URL", fake_llm.url)

    with Memory() as memory:
        space = memory.space(space_name)
        space.add(make_user_message("I sold my bike."))
        result = space.consolidate()

    assert result.events == 1
    assert fake_llm.requests == []


def test_search_uses_remote_embeddings_and_falls_back_to_keywords(empty_server, fake_llm):
    with Memory(home=empty_server.home, embedding_url=fake_llm.url, embedding_model="remote") as memory:
        space = memory.space("s")
        space.add(list(map(make_user_message, UNRELATED_TEXTS)))

        assert space.search(UNRELATED_TEXTS[2])[0].signals["meaning"] == 1
        assert memory.status().embedding_model == "remote"

        fake_llm.script["embeddings"] = [HttpResponse(500, {}, {})]
        assert space.search("bicycle")[0].text == UNRELATED_TEXTS[2]
