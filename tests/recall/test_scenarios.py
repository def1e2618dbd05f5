"""Cases that the public benchmarks do not cover. Most use one space with messages, events, facts and documents."""

from itertools import product

import pytest
from helpers import UNRELATED_TEXTS, make_assistant_message, make_user_message

NOW = "2026-07-15T10:00"  # a Wednesday
CHORES = ["watered the ferns", "sorted the receipts", "oiled the hinges", "aired the blankets", "swept the porch"]
ADVERBIALS = ["before breakfast", "in a hurry", "with the radio on", "after the rain", "and felt better", "once more"]


@pytest.fixture(scope="module")
def mixed_space(memory):
    space = memory.space("scenarios")
    space.configure(timezone="Asia/Taipei", owner="Ada")
    distractors = [*UNRELATED_TEXTS, *(f"I {chore} {adverbial}." for chore, adverbial in product(CHORES, ADVERBIALS))]
    space.add(
        [
            make_user_message(text, at=f"2026-03-{1 + index % 28:02}", session=f"day {index % 9}")
            for index, text in enumerate(distractors)
        ]
    )
    for session, at, text in [
        ("lin", "2026-04-02", "My friend Lin restores violins. Her brother flies rescue helicopters."),
        ("noor", "2026-04-09", "My colleague Noor teaches chemistry. Her brother bakes sourdough."),
        ("lin again", "2026-04-20", "Lin was born in Tainan."),
        ("noor again", "2026-04-22", "Noor was born in Leeds."),
        ("pet", "2026-05-05", "我養了一隻烏龜，牠最愛吃草莓。"),
        ("allergy", "2026-05-06", "I am allergic to shrimp, so I avoid seafood restaurants."),
        ("may", "2026-05-16", "我去了故宮看青銅器。"),
        ("june", "2026-06-20", "我去了墾丁學衝浪。"),
        ("july", "2026-07-04", "We went bowling."),
        ("weekend", "2026-07-11", "We went kayaking."),
    ]:
        space.add(make_user_message(text, at=at), session)
    [job_message] = space.add(make_user_message("I work at Fjord Maps now.", at="2025-01-10"), "job")
    space.facts.set("Ada", "works at", "Fjord Maps", at="2025-01-10", sources=[job_message])
    space.facts.set("Ada", "works at", "Harbour Press", at="2026-06-01")
    space.events.record("Bought a secondhand espresso machine.", at="2026-06-25")
    space.facts.add("Ada", "likes", "double espresso")
    space.documents.add("Descale the espresso machine every two months with citric acid.", "Espresso care")
    space.add(make_user_message("My espresso tastes sour lately.", at="2026-07-01"), "coffee")
    return space


def get_top_text(context):
    return max(context.items, key=lambda item: item.score).text


@pytest.mark.parametrize(
    ("previous_query", "follow_up", "expected_text"),
    [
        ("What does Lin do?", "and her brother?", "helicopters"),
        ("What does Noor do?", "and her brother?", "sourdough"),
        ("Tell me about Lin.", "Where was she born?", "Tainan"),
        ("Tell me about Noor.", "Where was she born?", "Leeds"),
        ("Noor是誰？", "她在哪裡出生的呢？", "Leeds"),
    ],
)
def test_follow_up_is_resolved_from_visible_or_stored_turns(mixed_space, previous_query, follow_up, expected_text):
    messages = [
        make_user_message(previous_query),
        make_assistant_message("Let me think."),
        make_user_message(follow_up),
    ]

    assert expected_text in get_top_text(mixed_space.recall(follow_up, visible=messages, now=NOW))

    message_ids = [message.id for message in mixed_space.add(messages, "now")]
    try:
        assert expected_text in get_top_text(mixed_space.recall(follow_up, session="now", visible=message_ids, now=NOW))
    finally:
        mixed_space.sessions.delete("now")


def test_query_that_names_its_subject_ignores_previous_turns(mixed_space):
    query = "What does Noor say her brother does?"

    context = mixed_space.recall(query, visible=[make_user_message("Tell me about Lin.")], now=NOW)

    assert context == mixed_space.recall(query, now=NOW)


def test_superseded_fact_is_returned_only_for_a_query_about_the_past(mixed_space):
    present_context = mixed_space.recall("Where do I work?", now=NOW)
    past_context = mixed_space.recall("Where did I work before?", now=NOW)

    job_facts = [item.text for item in present_context.items if item.kind == "fact" and "works" in item.text]
    assert job_facts == ["Ada works at: Harbour Press"]
    assert "past, 2025-01-10 to 2026-06-01" in past_context.text


@pytest.mark.parametrize(
    ("query", "expected_text"),
    [
        ("What did we do last weekend?", "kayaking"),
        ("我上個月去了哪裡？", "墾丁"),
        ("What does my turtle like to eat?", "草莓"),
        ("我對什麼過敏？", "shrimp"),
    ],
)
def test_time_range_and_cross_language_queries_find_their_message(mixed_space, query, expected_text):
    assert expected_text in mixed_space.recall(query, 70, now=NOW).text


def test_one_context_contains_every_matching_kind(mixed_space):
    context = mixed_space.recall("Help with my espresso", 200, now=NOW)

    assert {item.kind for item in context.items if "espresso" in item.text} == {"message", "event", "fact", "chunk"}


@pytest.mark.parametrize("query", ["What is the capital of Mongolia?", "How do I reverse a list?", "木星有幾顆衛星？"])
def test_unrelated_query_returns_few_tokens(mixed_space, query):
    assert mixed_space.recall(query, now=NOW).tokens < 60


def test_recall_follows_a_shared_name_to_a_second_document(space):
    texts_by_title = {
        "Blue Hour": "The film was directed by Oda Vinter.",
        "Obituaries": "Last week Oda Vinter died in Tromsø.",
    }
    texts_by_title |= {f"Note {index}": text for index, text in enumerate(UNRELATED_TEXTS)}
    space.documents.add_many({"title": title, "text": text} for title, text in texts_by_title.items())

    items = space.recall("What became of the director of Blue Hour?").items

    assert "shares Oda Vinter" in next(item.why for item in items if "Tromsø" in item.text)


def test_thorough_recipe_adds_the_reranker_signal(mixed_space):
    top_item = mixed_space.search("What food am I allergic to?", recipe="thorough")[0]

    assert "shrimp" in top_item.text
    assert top_item.signals["reranker"] > 0.3


def test_answer_in_a_burst_of_messages_gets_the_strength_of_its_question(space):
    dialog = [("Bo", "where did you park the van?"), ("Bo", "no rush"), ("Ada", "oh"), ("Ada", "behind the bakery")]
    space.add([make_user_message(text, name=name) for name, text in dialog], "van")
    space.add([make_user_message(text, name="Ada") for text in UNRELATED_TEXTS], "other")

    items_by_text = {item.text: item for item in space.search("Where is the van parked?", None)}

    assert items_by_text["behind the bakery"].signals["answers"] > 0.9
    assert items_by_text["no rush"].signals["same_turn"] > 0.9


def test_general_query_that_shares_one_term_with_many_items_returns_few(space):
    space.add(
        [make_user_message(f"I {chore} {adverbial} at the port.") for chore, adverbial in product(CHORES, ADVERBIALS)]
    )

    assert len(space.recall("Which port does HTTPS use?").items) <= 3
    assert len(space.recall("What did I do at the port?").items) == 30


def test_traditional_and_simplified_chinese_have_equal_similarity(space):
    space.add([make_user_message(text) for text in ("週末帶貓去醫院體檢", "周末带猫去医院体检", "今天下雨")])

    items = space.search("宠物看医生", 2)

    assert [round(item.signals["meaning"], 4) for item in items] == [1, 1]
