"""Which items recall returns: expansion, the relevance cutoff, time ranges and speakers."""

import os
import subprocess
import sys

import pytest
from helpers import UNRELATED_TEXTS, get_texts, make_assistant_message, make_user_message


def record_events_on_alternate_days(space, texts):
    return space.events.record_many(
        {"text": text, "at": f"2026-03-{2 * index + 1:02}"} for index, text in enumerate(texts)
    )


def test_recall_includes_the_preceding_and_latest_events_regardless_of_relevance(space):
    matching_text = "Went scuba diving on a coral reef."
    record_events_on_alternate_days(space, [*UNRELATED_TEXTS[:4], matching_text, *UNRELATED_TEXTS[4:]])

    context = space.recall("scuba diving")
    small_context = space.recall("scuba diving", budget=24)

    assert {UNRELATED_TEXTS[3], matching_text, UNRELATED_TEXTS[-1]} <= set(get_texts(context))
    assert UNRELATED_TEXTS[0] not in get_texts(context)
    assert "latest" in context.items[-1].why
    assert get_texts(small_context) == [matching_text]


@pytest.mark.parametrize("relation", ["CAUSED_BY", "SAME_EVENT", "SAME_TOPIC"])
def test_recall_follows_a_relation_to_an_event_with_no_query_term(space, relation):
    events = record_events_on_alternate_days(
        space, ["A pipe burst upstairs.", *UNRELATED_TEXTS[:5], "Bought a new laptop.", *UNRELATED_TEXTS[5:]]
    )
    pipe_event, laptop_event = events[0], events[6]
    space.events.relate(laptop_event.id, pipe_event.id, relation)

    context = space.recall("my new laptop")

    [related_item] = [item for item in context.items if item.id == pipe_event.id]
    assert relation in related_item.why
    for recipe in ("basic", "desktop", "group"):
        assert pipe_event.text not in space.recall("my new laptop", recipe=recipe).text


def test_recall_follows_a_shared_entity_to_an_event(space):
    space.events.record("Oyelaran prescribed rest.", at="2026-02-01", people=["Oyelaran"])
    record_events_on_alternate_days(space, UNRELATED_TEXTS)
    space.events.record("Bought a telescope.", at="2026-03-10", people=["Oyelaran"])

    context = space.recall("telescope")

    [related_item] = [item for item in context.items if "rest" in item.text]
    assert "shares Oyelaran" in related_item.why


def test_recall_finds_an_answer_through_its_question(space):
    space.add(
        [
            *map(make_user_message, UNRELATED_TEXTS),
            make_assistant_message("What is your favourite film?"),
            make_user_message("Stalker, easily."),
        ]
    )

    assert "Stalker, easily." in get_texts(space.recall("What is my favourite film?", budget=60))


@pytest.mark.parametrize("query", ["What did you recommend?", "你之前推薦了什麼？"])
def test_query_about_the_assistant_returns_its_message(space, query):
    space.add(list(map(make_user_message, UNRELATED_TEXTS)), "other")
    space.add(
        [make_user_message("Any ideas for a book to read?"), make_assistant_message("Try The Left Hand of Darkness.")]
    )

    assert "Try The Left Hand of Darkness." in get_texts(space.recall(query, budget=50))


@pytest.mark.parametrize("query", ["Hi!", "hello there, how are you?", "Thanks, Ada!", "你好", "早安～", "???", ""])
def test_small_talk_returns_only_the_latest_event(space, query):
    space.add(
        [
            make_user_message("Hi! How are you?", name="Ada"),
            make_assistant_message("Hello! 你好！"),
            *map(make_user_message, UNRELATED_TEXTS),
        ]
    )
    record_events_on_alternate_days(space, UNRELATED_TEXTS)

    assert get_texts(space.recall(query)) == [UNRELATED_TEXTS[-1]]


def test_unrelated_query_returns_an_empty_context(space):
    space.add(list(map(make_user_message, UNRELATED_TEXTS)))

    assert space.recall("How do black holes evaporate?").text == ""


@pytest.mark.parametrize(
    ("query", "expected_meal"),
    [
        ("What did I eat last weekend?", "dumplings"),
        ("我上個月吃了什麼？", "paella"),
        ("What did I eat on 3 April?", "ramen"),
    ],
)
def test_item_in_the_time_range_of_the_query_ranks_first(space, query, expected_meal):
    dates_by_meal = {"ramen": "2026-04-03", "paella": "2026-05-20", "dumplings": "2026-06-13", "tacos": "2026-06-16"}
    space.events.record_many({"text": f"Ate {meal}.", "at": date} for meal, date in dates_by_meal.items())

    assert expected_meal in space.search(query, now="2026-06-17T12:00")[0].text


def test_recall_returns_items_dated_after_now(space):
    space.add(make_user_message("My passport expires soon.", at="2030-01-01"))

    assert "passport" in space.recall("passport", now="2020-01-01").text


def test_named_speaker_ranks_first_with_a_short_or_misspelled_name(space):
    space.add(make_user_message("I am learning the cello.", name="Melanie"), "a")
    space.add(make_user_message("I am learning the oboe.", name="Caroline"), "b")

    for spelling, instrument in [("Melanie", "cello"), ("Mel", "cello"), ("Carolien", "oboe"), ("caroline", "oboe")]:
        assert instrument in space.search(f"What is {spelling} learning?")[0].text


def test_speaker_id_distinguishes_speakers_with_the_same_name(space):
    space.add(make_user_message("I live in Porto.", name="Alex", speaker="u1"))
    space.add(make_user_message("I live in Graz.", name="Alex", speaker="u2"))

    assert "Porto" in space.search("Where do I live?", speaker="u1")[0].text
    assert "Graz" in space.search("Where do I live?", speaker="u2")[0].text


def test_recall_does_not_create_a_missing_space(memory, space_name):
    context = memory.space(space_name).recall("anything")

    assert context.text == ""
    assert memory.space(space_name).info() is None


def test_recall_imports_neither_torch_nor_spacy_and_starts_no_telemetry(space, memory, tmp_path):
    space.add(make_user_message("I keep bees in Ljubljana."))
    program = (
        "import sys, graphmem; assert 'neo4j' not in sys.modules\n"
        f"print(graphmem.Memory().space({space.name!r}).recall('蜜蜂').text)\n"
        "assert not {'torch', 'spacy', 'sentence_transformers'} & set(sys.modules)"
    )
    environment = {name: value for name, value in os.environ.items() if name not in ("ORT_DISABLE_TELEMETRY", "CI")}
    environment |= {"GRAPHMEM_CACHE": str(memory.settings.cache), "XDG_CACHE_HOME": str(tmp_path)}

    process = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, env=environment)

    assert not list(tmp_path.iterdir())  # onnxruntime's telemetry would store its device id in XDG_CACHE_HOME
    assert process.returncode == 0, process.stderr
    assert "bees" in process.stdout
