"""Ends, corrections, plans, rejections and repeats, through the API."""

import json
import time
from datetime import UTC, datetime, timedelta
from itertools import permutations

import pytest
from helpers import get_texts, make_assistant_message, make_user_message

from graphmem.errors import ConflictError, InputError, NotFoundError
from graphmem.store.cypher import Transaction


def get_values(facts):
    return [fact.value for fact in facts]


def get_periods(facts):
    return [(fact.value, fact.at.year, fact.until and fact.until.year) for fact in facts]


def call_and_commit(space, tool_name, **arguments):
    tools = space.tools("s1")
    result = tools.call(tool_name, arguments)
    tools.commit()
    return result


def test_history_is_the_same_for_every_order_of_arrival(space):
    statements = [("Oslo", 2020), ("Bergen", 2022), ("Oslo", 2024), ("Oslo", 2025)]
    for index, ordering in enumerate(list(permutations(statements))[::3]):
        for value, year in ordering:
            space.facts.set(f"Person {index}", "lives in", value, at=f"{year}-01-01")

        facts = space.facts.list(f"Person {index}", state="all")

        assert get_periods(facts) == [("Oslo", 2020, 2022), ("Bergen", 2022, 2024), ("Oslo", 2024, None)], ordering
        assert len({fact.id for fact in facts}) == 3


def test_repeat_is_a_citation_and_its_deletion_removes_only_its_time(space, run_cypher):
    first, second = space.add([make_user_message("i live in oslo"), make_user_message("still in oslo")], "s1")
    space.facts.set("Ada", "lives in", "Oslo", at="2020-01-01", sources=[first])
    space.facts.set("Ada", "lives in", "OSLO", at="2024-01-01", sources=[second])

    assert run_cypher("MATCH (v:FactVersion {space: $space}) RETURN count(v)") == [(1,)]

    space.messages.delete(first)

    assert get_periods(space.facts.list()) == [("Oslo", 2024, None)]


def test_versions_in_repeated_daylight_saving_hour_are_ordered_by_instant(space):
    space.configure(timezone="Europe/Berlin")
    space.facts.set("Ada", "lives in", "First", at="2025-10-26T00:40:00Z")
    space.facts.set("Ada", "lives in", "Second", at="2025-10-26T01:10:00Z")

    assert get_values(space.facts.list()) == ["Second"]


def test_value_that_differs_in_accent_replaces(space):
    space.facts.set("Ada", "surname", "Pena")

    assert space.facts.set("Ada", "surname", "Peña").value == "Peña"


def test_end_makes_fact_past_without_replacement_or_redaction(space):
    [message] = space.add(make_user_message("I drive a Saab.", at="2020-01-01"))
    car, _ = space.facts.add_many(
        [{"subject": "Ada", "predicate": "owns", "value": value, "at": "2020-01-01"} for value in ("a Saab", "a kayak")]
    )
    space.facts.add("Ada", "owns", "a Saab", at="2026-01-01", sources=[message])  # a repeat after the end

    [ended] = space.facts.end(car.id, at="2025-01-01")

    assert (ended.state, ended.until) == ("past", datetime(2025, 1, 1, tzinfo=UTC))
    assert get_values(space.facts.list()) == ["a kayak"]
    assert sorted(get_values(space.facts.list(as_of="2024-01-01"))) == ["a Saab", "a kayak"]
    context = space.recall("Do I drive a Saab?")
    assert "I drive a Saab." in context.text
    assert "(past, 2020-01-01 to 2025-01-01) Ada owns: a Saab" in context.text
    assert space.facts.end(car.id) == [ended]
    with pytest.raises(ConflictError, match="at is 2019"):
        space.facts.end(car.id, at="2019-01-01")


def test_until_ends_fact_and_can_be_rescheduled(space):
    space.facts.set("Ada", "works at", "Acme", at="2020-01-01", until="2022-01-01")
    space.facts.set("Ada", "plan", "trial", until="2090-01-01")

    extended = space.facts.set("Ada", "plan", "trial", until="2091-01-01")

    assert space.facts.list() == [extended]
    assert extended.until.year == 2091
    assert get_values(space.facts.list("Ada", "works at", as_of="2021-01-01")) == ["Acme"]
    with pytest.raises(InputError, match=r"until \(2019-01-01"):
        space.facts.set("Bo", "works at", "Acme", at="2020-01-01", until="2019-01-01")
    assert space.entities.find("Bo") == []


def test_future_value_becomes_current_on_its_date(space, memory, run_cypher):
    space.facts.set("Ada", "lives in", "Oslo", at="2020-01-01")
    start_time = datetime.now(UTC) + timedelta(seconds=2)
    space.facts.set("Ada", "lives in", "Tokyo", at=start_time)

    assert get_values(space.facts.list(as_of=start_time - timedelta(seconds=1))) == ["Oslo"]

    time.sleep(max(0, (start_time - datetime.now(UTC)).total_seconds()) + 0.1)

    assert get_values(space.facts.list()) == ["Tokyo"]
    memory.worker().run_once()
    assert run_cypher("MATCH (:Fact {space: $space})-[:CURRENT]->(v) RETURN v.value") == [("Tokyo",)]


def test_ending_future_value_cancels_it(space):
    space.facts.set("Ada", "lives in", "Oslo", at="2020-01-01")
    future = space.facts.set("Ada", "lives in", "Tokyo", at="2090-01-01")

    assert future.state == "planned"
    assert "(planned for 2090-01-01) Ada lives in: Tokyo" in space.recall("Will Ada live in Tokyo?").text

    space.facts.end(future.id)

    assert get_periods(space.facts.list(as_of="2091-01-01")) == [("Oslo", 2020, None)]


def test_tool_plan_is_never_current_until_it_is_asserted(space):
    space.configure(owner="Ada")
    call_and_commit(space, "fact_set", subject="user", predicate="works at", value="Acme", at="2090-03-01")

    assert space.facts.list(as_of="2091-01-01") == []
    assert [fact.operation for fact in space.facts.list(state="planned")] == ["plan"]

    call_and_commit(space, "fact_set", subject="user", predicate="works at", value="Acme")

    assert get_values(space.facts.list()) == ["Acme"]
    assert space.facts.list(state="planned") == []


def test_correction_keeps_dates_and_end_of_its_target(space):
    fact = space.facts.add("Ada", "owns", "a Sab", at="2020-01-01", until="2022-01-01")

    corrected = space.facts.edit(fact.id, "a Saab")
    final = space.facts.edit(corrected.id, "a Saab 900")
    space.facts.delete(corrected.id)

    assert get_periods([final]) == [("a Saab 900", 2020, 2022)]
    assert get_values(space.facts.list(as_of="2021-01-01")) == ["a Saab 900"]
    assert space.facts.list() == []


@pytest.mark.parametrize("recipe", ["default", "desktop"])
def test_source_of_corrected_value_is_quoted_only_with_correction(space, recipe):
    [message] = space.add(make_user_message("I'm allergic to shellfish."))
    fact = space.facts.add("Ada", "allergic to", "shellfish", sources=[message])
    space.facts.edit(fact.id, "peanuts")

    texts = get_texts(space.recall("shellfish", recipe=recipe))

    assert texts == ["Ada allergic to: peanuts", message.text]


def test_rejected_fact_is_not_extracted_again_and_its_text_stays(space):
    space.configure(owner="Ada")
    space.add(make_user_message("I live in Denial."), "s1")
    space.consolidate()

    space.facts.reject(space.facts.list()[0].id)
    space.add(make_user_message("I live in Denial, as I said."), "s2")
    space.consolidate()

    assert space.facts.list(state="all") == []
    assert "I live in Denial." in space.recall("Denial").text


def test_deleted_entity_is_not_extracted_again_and_its_text_stays(space):
    space.add(make_user_message("We drove to Lisbon.", name="Ada"), "s1")
    space.facts.set("Lisbon", "weather", "mild")

    deletion = space.entities.delete("lisbon")
    space.add(make_user_message("Then we flew from Lisbon.", name="Ada"), "s1")

    assert deletion.deleted == {"entity": 1, "fact": 1}
    assert [entity.name for entity in space.entities.list()] == ["Ada"]
    assert "We drove to Lisbon." in space.recall("Lisbon").text
    with pytest.raises(ConflictError, match="erase_speaker"):
        space.entities.delete("Ada")


def test_operation_on_one_twin_applies_to_both_and_unmerge_keeps_later_write(space):
    space.facts.add_many([("Jo", "likes", "figs"), ("Joanna", "likes", "figs")])
    space.facts.set("Jo", "lives in", "Graz", at="2020-01-01")
    space.entities.merge("Jo", into="Joanna")
    [figs] = space.facts.list("Joanna", "likes")

    space.facts.retract(figs.id)
    space.facts.set("Joanna", "lives in", "Graz")
    space.entities.unmerge("Jo")

    assert [(fact.subject, fact.value) for fact in space.facts.list()] == [("Jo", "Graz"), ("Joanna", "Graz")]


def test_included_space_uses_its_own_predicates_and_must_exist(space, memory):
    handbook = memory.space(f"{space.name}-handbook")
    handbook.configure(predicates={"hosted on": {"one": True, "synonyms": ["host"]}})
    handbook.facts.add("Wiki", "hosted on", "alpha", at="2024-01-01")
    handbook.facts.add("Wiki", "host", "beta", at="2025-01-01")

    assert get_values(space.facts.list("Wiki", "host", include=[handbook.name])) == ["beta"]
    with pytest.raises(NotFoundError, match="handbok"):
        space.recall("wiki", include=["handbok"])


def test_tool_cannot_override_pinned_fact(space):
    space.configure(owner="Ada")
    pinned = space.facts.set("Ada", "plan", "free", pinned=True)

    results = [
        call_and_commit(space, "fact_set", subject="user", predicate="plan", value="enterprise", replace=True),
        call_and_commit(space, "fact_end", id=pinned.id),
    ]
    errors = [call_and_commit(space, name, id=pinned.id) for name in ("fact_retract", "fact_reject")]

    assert all("'free' is pinned" in result for result in results)
    assert all(error.startswith("Error:") and "pinned" in error for error in errors)
    assert space.facts.list() == [pinned]
    [disputed] = space.facts.list(state="disputed")
    assert (disputed.value, disputed.pinned, disputed.writer) == ("enterprise", False, "tool")
    for recipe in ("default", "desktop", "group"):
        text = space.recall("Hi!", recipe=recipe).text
        assert f"(disputed, said {disputed.at:%Y-%m-%d}) Ada plan: enterprise" in text
        assert f"(since {pinned.at:%Y-%m-%d}) Ada plan: free" in text


def test_extractor_cannot_replace_pinned_fact_or_later_correction(space):
    space.configure(owner="Ada")
    space.facts.set("Ada", "lives in", "Oslo", at="2020-01-01", pinned=True)
    job = space.facts.set("Ada", "works at", "Acne", at="2020-01-01")
    space.add([make_user_message(text, at="2025-01-01") for text in ("I live in Bergen.", "I work at Initech.")])
    space.facts.edit(job.id, "Acme")

    space.consolidate()

    assert get_values(space.facts.list()) == ["Oslo", "Acme"]

    space.add(make_user_message("I work at Globex."))
    space.consolidate()

    assert get_values(space.facts.list()) == ["Oslo", "Globex"]


def test_tool_adds_under_unknown_predicate_and_names_what_it_replaces(space):
    space.configure(owner="Ada")
    for predicate, value in [("has allergy", "latex"), ("has allergy", "penicillin"), ("lives in", "Oslo")]:
        assert "replaces" not in call_and_commit(space, "fact_set", subject="user", predicate=predicate, value=value)

    result = call_and_commit(space, "fact_set", subject="user", predicate="city", value="Bergen")

    assert "It replaces 'Oslo'." in result
    assert get_values(space.facts.list()) == ["latex", "penicillin", "Bergen"]


def test_rewind_undoes_tool_end(space):
    space.configure(owner="Ada")
    fact = space.facts.add("Ada", "partner", "Sam", at="2020-01-01")
    [question] = space.add(make_user_message("we broke up"), "s1")
    tools = space.tools("s1")
    [listed] = json.loads(tools.call("fact_query", {"subject": "user"}))
    tools.call("fact_end", {"id": listed["id"]})
    space.add(make_assistant_message("I'm sorry."), "s1", commit=tools)

    assert space.facts.list() == []

    space.sessions.rewind("s1", to=question)

    assert space.facts.list() == [fact]


def test_rows_read_do_not_grow_with_history(keyword_memory, space_name, monkeypatch):
    row_counts = []
    fetch_all = Transaction.fetch_all

    def fetch_and_count(transaction, query, /, **parameters):
        rows = fetch_all(transaction, query, **parameters)
        row_counts.append(len(rows))
        return rows

    def count_rows(version_count):
        space = keyword_memory.space(f"{space_name}-{version_count}")
        space.facts.set_many(
            {"subject": "Ada", "predicate": "mood", "value": f"level {index % 7}", "at": 1_700_000_000 + 3600 * index}
            for index in range(version_count)
        )
        row_counts.clear()
        space.facts.set("Ada", "mood", "calm", pinned=True)
        assert get_texts(space.recall("What is Ada's mood?")) == ["Ada mood: calm"]
        return sum(row_counts)

    monkeypatch.setattr(Transaction, "fetch_all", fetch_and_count)

    assert count_rows(600) < 1.2 * count_rows(210)


def test_projection_spans_public_and_private_versions(space, run_cypher):
    [message] = space.add(make_user_message("moved to bergen", speaker="u1"), "dm")
    space.facts.set("Ada", "lives in", "Oslo", at="2020-01-01")
    space.facts.set("Ada", "lives in", "Bergen", at="2022-01-01", until="2023-01-01", sources=[message])
    space.facts.set("Ada", "lives in", "Oslo", at="2019-01-01")

    assert run_cypher("MATCH (:Fact {space: $space})-[:CURRENT]->(v) RETURN v.value") == []
    query = "MATCH (a {space: $space, operation: 'assert'})-[:SUPERSEDES]->(b) RETURN a.value, b.value, b.until.year"
    assert run_cypher(query) == [("Bergen", "Oslo", 2022)]
    assert get_texts(space.recall("Where does Ada live?", speaker="u2")) == ["Ada lives in: Oslo"]
    assert "Oslo" not in space.recall("Where does Ada live?", speaker="u1").text


def test_end_correction_and_share_during_a_merge_follow_their_fact_at_unmerge(space):
    tea, jazz, chess = space.facts.add_many([("Kat", "likes", value) for value in ("tea", "jaz", "chess")])
    space.facts.add("Kate", "likes", "rowing")
    space.entities.merge("Kat", into="Kate")
    space.facts.end(tea.id)
    space.facts.edit(jazz.id, "jazz")
    space.facts.share(chess.id, ["default"])

    space.entities.unmerge("Kat")

    assert sorted(get_values(space.facts.list("Kat"))) == ["chess", "jazz"]
    assert get_values(space.facts.list("Kate", state="all")) == ["rowing"]


def test_new_until_replaces_a_scheduled_end_of_another_version_of_the_interval(space):
    space.facts.set("Ada", "lives in", "Rome", at="2020-01-01")
    space.facts.set("Ada", "lives in", "Oslo", at="2022-01-01", until="2090-01-01")

    fact = space.facts.set("Ada", "lives in", "Oslo", at="2020-01-01", until="2095-01-01")

    assert get_periods([fact]) == [("Oslo", 2020, 2095)]


def test_deleting_an_earlier_correction_does_not_make_the_wrong_value_true(space):
    wrong_fact = space.facts.set("Ada", "lives in", "Olso", at="2020-01-01")
    correction = space.facts.edit(wrong_fact.id, "Oslo")
    space.facts.set("Ada", "lives in", "Rome", at="2090-01-01")

    space.facts.delete(correction.id)

    assert get_values(space.facts.list(state="all")) == ["Rome"]


@pytest.mark.parametrize("at", [None, "2022-01-01"])
def test_edit_leaves_no_scheduled_end_for_the_old_value(space, at):
    fact = space.facts.set("Ada", "lives in", "Oslo", at="2020-01-01", until="2090-01-01")
    assert space.facts.edit(fact.id, "Rome", at=at).until.year == 2090

    assert space.facts.set("Ada", "lives in", "Oslo").until is None


def test_postponing_an_end_applies_to_every_audience_of_the_interval(space):
    fact = space.facts.set("Ada", "lives in", "Oslo", at="2020-01-01")
    space.facts.set("Ada", "lives in", "Oslo", at="2021-01-01", agents=["default"])
    space.facts.end(fact.id, at="2090-01-01")

    assert get_periods(space.facts.end(fact.id, at="2095-01-01")) == [("Oslo", 2020, 2095)]


@pytest.mark.parametrize("predicate", ["lives in", "likes"])
@pytest.mark.parametrize("until", [None, "2099-01-01"])
@pytest.mark.parametrize("is_rejected", [True, False])
def test_old_value_is_current_again_when_its_edits_are_rejected_or_reverted(space, predicate, until, is_rejected):
    oslo = space.facts.add("Ada", predicate, "Oslo", at="2020-01-01", until=until)
    bergen = space.facts.edit(oslo.id, "Bergen", at="2021-01-01")
    tromso = space.facts.edit(bergen.id, "Tromso", at="2022-01-01")

    if is_rejected:
        space.facts.reject([bergen.id, tromso.id])
    else:
        space.facts.retract([oslo.id, bergen.id, tromso.id])
        space.facts.restore(oslo.id)

    assert get_periods(space.facts.list("Ada")) == [("Oslo", 2020, until and 2099)]
