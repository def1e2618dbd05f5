from helpers import make_assistant_message, make_user_message


def get_mention_counts(space):
    """Return the mention count of each entity of `space`, keyed by (name, kind)."""
    return {(entity.name, entity.kind): entity.mentions for entity in space.entities.list()}


def test_entities_are_extracted_from_english_and_chinese_messages(space):
    space.add(
        [
            make_user_message("I flew to Lisbon with my friend Priya, who works at Siemens."),
            make_user_message("我昨天和陳志明去了杭州。"),
        ]
    )

    assert set(get_mention_counts(space)) == {
        ("Lisbon", "place"),
        ("Priya", "person"),
        ("Siemens", "organization"),
        ("陳志明", "person"),
        ("杭州", "place"),
    }


def test_messages_without_names_create_no_entities(space):
    user_texts = [
        "Wanna come along?",
        "Glad you liked it! Awww.",
        "Congrats! Sounds fun.",
        "今天吃了黄牛肉 and a little cake。",
    ]
    assistant_text = "Try these: **Hidden Gems**, Day One, Pro Tips."

    space.add([*map(make_user_message, user_texts), make_assistant_message(assistant_text)])

    assert get_mention_counts(space) == {}


def test_later_mention_resolves_to_existing_entity(space):
    space.events.record("Met for lunch.", people=["Priya", "陈志明", "Will"], places=["Café Über"])

    space.add(
        [
            make_user_message("priya liked cafe uber"),
            make_user_message("陳志明也來了"),
            make_user_message("it will rain"),
            make_assistant_message("Did Will come?"),
        ]
    )

    assert get_mention_counts(space) == {
        ("Priya", "person"): 2,
        ("陈志明", "person"): 2,
        ("Café Über", "place"): 2,
        ("Will", "person"): 2,
    }


def test_similar_names_and_different_kinds_are_separate_entities(space):
    space.events.record("Changed gates.", places=["Gate B12", "Gate B13"], topics=["C", "C++"])
    space.add(
        [
            make_user_message("My colleague Jordan fixed the printer."),
            make_user_message("Last year we travelled to Jordan."),
        ]
    )

    mention_counts = get_mention_counts(space)

    assert {("Gate B12", "place"), ("Gate B13", "place"), ("C", "topic"), ("C++", "topic")} < set(mention_counts)
    assert mention_counts["Jordan", "person"] == 1
    assert mention_counts["Jordan", "place"] == 1


def test_speaker_id_identifies_entity_and_display_names_become_aliases(space):
    space.add([make_user_message("a", speaker="u1", name="Alex"), make_user_message("b", speaker="u2", name="Alex")])
    space.add(make_user_message("c", speaker="u1", name="Lexi"))

    entities = space.entities.list()

    assert [(entity.name, entity.aliases, entity.mentions) for entity in entities] == [
        ("Alex", ("Lexi",), 2),
        ("Alex", (), 1),
    ]


def test_agent_lists_only_entities_mentioned_in_its_items(memory, space_name):
    memory.space(space_name, "a").events.record("Dinner.", people=["Mira", "Tove"])
    memory.space(space_name, "b").events.record("Chess.", people=["Mira"])

    assert get_mention_counts(memory.space(space_name, "b")) == {("Mira", "person"): 1}


def test_explicit_kind_overrides_inferred_kind(space):
    space.facts.add("Mira", "locker", "teal")

    space.events.record("Lunch.", people=["Mira"])

    assert get_mention_counts(space) == {("Mira", "person"): 2}
