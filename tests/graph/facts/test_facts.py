from datetime import UTC, datetime

import pytest
from helpers import UNRELATED_TEXTS, get_texts, make_user_message, run_in_threads

from graphmem.errors import AmbiguousNameError, ConflictError, InputError, NotFoundError


def get_values(facts):
    return [fact.value for fact in facts]


def test_set_keeps_old_versions_and_inserts_backdated_version_in_time_order(space, run_cypher):
    oslo_fact = space.facts.set("Ida", "lives in", "Oslo", at="2024-01-01")
    bergen_fact = space.facts.set("ida", "City", "Bergen", at="2026-01-01")

    backdated_fact = space.facts.set("Ida", "住在", "Tromsø", at="2025-01-01")

    assert backdated_fact.state == "past"
    assert backdated_fact.until == datetime(2026, 1, 1, tzinfo=UTC)
    assert space.facts.list("Ida") == [bergen_fact]
    assert get_values(space.facts.history(oslo_fact.id)) == ["Oslo", "Tromsø", "Bergen"]
    assert get_values(space.facts.list("Ida", state="past")) == ["Oslo", "Tromsø"]
    assert get_values(space.facts.list("Ida", as_of="2023-01-01")) == []
    assert get_values(space.facts.list("Ida", as_of="2025-12-31T23:59")) == ["Tromsø"]
    assert get_values(space.facts.list("Ida", as_of="2026-01-01")) == ["Bergen"]
    rows = run_cypher(
        "MATCH (:Person {space: $space})-[:HAS_FACT]->(:Fact)-[:CURRENT]->(a)-[:SUPERSEDES]->(b)-[:SUPERSEDES]->(c) "
        "RETURN a.value, b.value, c.value, c.until.year"
    )
    assert rows == [("Bergen", "Tromsø", "Oslo", 2025)]


def test_add_accumulates_distinct_values_and_set_replaces_them(space):
    oolong_fact = space.facts.add("Ada", "likes", "oolong")
    space.facts.add("Ada", "喜歡", "cycling")

    duplicate_fact = space.facts.add("ADA", "loves", " Oolong", at="2020-01-01")

    assert (duplicate_fact.id, duplicate_fact.value, duplicate_fact.at.year) == (oolong_fact.id, "oolong", 2020)
    assert get_values(space.facts.list("Ada", "likes", state="all")) == ["oolong", "cycling"]

    space.facts.set("Ada", "likes", "coffee")

    assert get_values(space.facts.list("Ada")) == ["coffee"]


def test_different_predicates_do_not_supersede_each_other(space):
    space.facts.set_many([("Omar", "teaches at", "Hill School"), ("Omar", "coaches", "its chess club")])

    assert len(space.facts.list("Omar")) == 2


def test_configured_predicates_apply_to_existing_facts(space):
    space.facts.add("Ada", "car", "a Fiat", at="2020-01-01")
    space.facts.add("Ada", "drives", "a Volvo", at="2024-01-01")

    space.configure(predicates={"drives": {"one": True, "synonyms": ["car"]}})
    space.configure(predicates={"drives": {"synonyms": ["開"]}})

    assert get_values(space.facts.list("Ada")) == ["a Volvo"]

    van_fact = space.facts.add("Ada", "开", "a van")

    assert get_values(space.facts.history(van_fact.id)) == ["a Fiat", "a Volvo", "a van"]


def test_concurrent_identical_adds_create_one_fact_and_one_entity(memory, space_name):
    added_facts = run_in_threads(8, lambda _: memory.space(space_name).facts.add("Bo", "allergic to", "kiwi"))

    space = memory.space(space_name)
    assert space.facts.list(state="all") == [added_facts[0]]
    assert [entity.name for entity in space.entities.list()] == ["Bo"]


def test_edit_corrects_one_value_and_keeps_old_version(space):
    misspelled_fact, _ = space.facts.add_many([("Ada", "likes", "olong"), ("Ada", "likes", "jazz")])

    corrected_fact = space.facts.edit(misspelled_fact.id, "oolong")

    assert corrected_fact.at == misspelled_fact.at
    assert sorted(get_values(space.facts.list("Ada"))) == ["jazz", "oolong"]
    assert get_values(space.facts.history(corrected_fact.id)) == ["olong", "oolong"]
    assert "olong" not in space.recall("What did Ada like before?").text.replace("oolong", "")


def test_retracted_fact_is_hidden_and_restorable_unless_newer_value_is_current(space):
    oslo_fact = space.facts.set("Ida", "lives in", "Oslo")

    space.facts.retract(oslo_fact.id)

    assert space.facts.list() == []
    assert get_values(space.facts.list(state="retracted")) == ["Oslo"]
    assert "Oslo" not in space.recall("Where did Ida live before?").text

    bergen_fact = space.facts.set("Ida", "lives in", "Bergen")

    with pytest.raises(ConflictError, match="'Bergen' has been valid"):
        space.facts.restore(oslo_fact.id)

    space.facts.retract(bergen_fact.id)
    space.facts.restore(oslo_fact.id)

    assert space.facts.list() == [oslo_fact]


def test_delete_removes_all_versions_and_value_can_be_set_again(space):
    space.facts.set("Ida", "lives in", "Oslo")
    bergen_fact = space.facts.set("Ida", "lives in", "Bergen")

    deletion = space.facts.delete(bergen_fact.id)

    assert deletion.deleted["fact"] == 2
    assert space.facts.list(state="all") == []
    assert space.entities.list() == []
    with pytest.raises(NotFoundError):
        space.facts.history(bergen_fact.id)

    new_fact = space.facts.set("Ida", "lives in", "Bergen")

    assert new_fact.state == "current"


def test_list_filters_match_aliases_and_synonyms_in_any_case_or_script(space):
    space.facts.set_many([("Ada", "lives in", "Taipei"), ("Bo", "likes", "烏龍茶")])
    space.entities.alias("Ada", "小艾")

    for filters in ({"subject": "小艾"}, {"text": "TAIPEI"}, {"text": "小艾"}, {"text": "住在"}, {"predicate": "city"}):
        assert get_values(space.facts.list(**filters)) == ["Taipei"], filters
    assert get_values(space.facts.list(text="乌龙")) == ["烏龍茶"]
    assert space.facts.list("Nobody") == []


def test_value_that_names_entity_links_to_it(space):
    city_fact = space.facts.set("Ada", "lives in", "Lisbon")
    sister_fact = space.facts.add("Ada", "sister", "lin")
    space.facts.add("Lin", "likes", "plums")

    entity_ids_by_name = {entity.name: entity.id for entity in space.entities.list()}
    assert city_fact.value_id == entity_ids_by_name["Lisbon"]
    assert space.facts.history(sister_fact.id)[0].value_id == entity_ids_by_name["Lin"]
    assert space.facts.list("Lin")[0].value_id is None


def test_ambiguous_subject_raises_with_candidates_unless_kind_is_passed(space):
    space.events.record("A trip.", people=["Jordan"], places=["Jordan"])

    with pytest.raises(AmbiguousNameError) as exception_info:
        space.facts.set("Jordan", "capital", "Amman")
    fact = space.facts.set("Jordan", "capital", "Amman", kind="place")

    assert {entity.kind for entity in exception_info.value.candidates} == {"person", "place"}
    assert fact.subject_id == space.entities.list("place")[0].id


def test_set_many_validates_before_writing_and_set_with_key_is_idempotent(space):
    with pytest.raises(InputError, match="Fact 2: value"):
        space.facts.set_many([("Ada", "age", 41), ("Ada", "city", " ")])
    original_fact = space.facts.set("Ada", "age", 41, key="k")
    space.facts.set("Ada", "age", 42)

    retried_fact = space.facts.set("Ada", "age", 41, key="k")

    assert retried_fact.id == original_fact.id
    assert get_values(space.facts.list()) == ["42"]


def test_recall_returns_current_value_and_labels_past_value(space):
    space.configure(owner="Ida")
    space.add(list(map(make_user_message, UNRELATED_TEXTS)))
    space.facts.set("Ida", "lives in", "Oslo", at="2024-01-01")
    space.facts.set("Ida", "lives in", "Bergen", at="2026-01-01")
    space.facts.set("Bo", "lives in", "Graz")

    for query in ("Where does Ida live?", "Where do I live?", "我住在哪裡？"):
        assert space.search(query)[0].text == "Ida lives in: Bergen"
        assert "Oslo" not in space.recall(query).text
    expected_lines = "- (past, 2024-01-01 to 2026-01-01) Ida lives in: Oslo\n- (since 2026-01-01) Ida lives in: Bergen"
    assert expected_lines in space.recall("Where did Ida live before?").text
    assert "lives in" not in space.recall("Where does Ida live?", recipe="desktop").text


def test_source_of_superseded_fact_is_recalled_only_with_current_value(space):
    [message] = space.add(make_user_message("My flat by the harbour has a leaking skylight.", at="2024-01-01"))
    space.facts.set("Ida", "address", "4 Quay Lane", at="2024-01-01", sources=[message])
    space.facts.set("Ida", "address", "9 Hill Road", at="2026-01-01")

    default_budget_texts = get_texts(space.recall("leaking skylight"))
    small_budget_texts = get_texts(space.recall("leaking skylight", budget=30))

    assert message.text in default_budget_texts
    assert "Ida address: 9 Hill Road" in default_budget_texts
    assert message.text not in small_budget_texts


def test_pinned_facts_are_in_every_recall_up_to_pinned_share_of_budget(space):
    space.add([make_user_message(f"Ticket {number} is about the printer.") for number in range(40)])
    space.facts.set("Ada", "answer style", "long", pinned=True)
    style_fact = space.facts.set("Ada", "answer style", "short")  # inherits the pin

    for query in ("Hi!", "printer", ""):
        assert "Ada answer style: short" in get_texts(space.recall(query, budget=80))

    space.facts.add_many(
        {"subject": "Ada", "predicate": "rule", "value": f"number {number}", "pinned": True} for number in range(30)
    )

    message_count = sum(item.kind == "message" for item in space.recall("printer", budget=300).items)
    assert message_count > 15

    space.facts.unpin(style_fact.id)

    assert "short" not in space.recall("Hi!").text
