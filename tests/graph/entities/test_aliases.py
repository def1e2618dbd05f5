import pytest
from helpers import UNRELATED_TEXTS, get_texts, make_user_message

from graphmem.errors import AmbiguousNameError, NotFoundError


@pytest.fixture
def populated_space(space):
    """A space with one event and one fact about "Ada", and one message about "小艾" among distractors."""
    space.add([*map(make_user_message, UNRELATED_TEXTS), make_user_message("the courier saw 小艾 at the depot")])
    space.events.record("Won the raffle.", people=["Ada"])
    space.facts.add("Ada", "plays", "the bassoon")
    return space


def test_alias_links_facts_events_and_messages_until_removed(populated_space):
    entity = populated_space.entities.alias("Ada", "小艾")

    assert entity.aliases == ("小艾",)
    expected_texts = {"the courier saw 小艾 at the depot", "Won the raffle.", "Ada plays: the bassoon"}
    for name in ("Ada", "小艾"):
        assert expected_texts <= set(get_texts(populated_space.search(name)))
    profile = populated_space.entities.show("小艾")
    assert (len(profile.facts), len(profile.events), len(profile.messages)) == (1, 1, 1)

    entity = populated_space.entities.unalias("Ada", "小艾")

    assert entity.aliases == ()
    assert populated_space.entities.show("Ada").messages == ()
    assert populated_space.facts.list("小艾") == []


def test_alias_merges_extracted_entity_of_same_name(populated_space):
    populated_space.add(make_user_message("Yesterday my friend Adelaide called me."))

    populated_space.entities.alias("Ada", "Adelaide")

    assert [entity.name for entity in populated_space.entities.find("adelaide")] == ["Ada"]
    assert len(populated_space.entities.show("Ada").messages) == 1


def test_rename_keeps_old_name_as_alias_and_updates_facts_and_labels(populated_space, run_cypher):
    entity = populated_space.entities.rename("Ada", "Ada Okafor")

    assert entity.name == "Ada Okafor"
    assert entity.aliases == ("Ada",)
    assert "Ada Okafor plays: the bassoon" in get_texts(populated_space.search("Okafor"))

    entity = populated_space.entities.rename("Ada", kind="organization")

    assert entity.kind == "organization"
    organization_rows = run_cypher(
        "MATCH (e:Organization {space: $space}) WHERE e.text STARTS WITH 'Ada' AND NOT e:Person RETURN e.text"
    )
    assert organization_rows == [("Ada Okafor",)]
    assert run_cypher("MATCH (n:Item {space: $space, unembedded: true}) RETURN n") == []


def test_merge_combines_entities_and_unmerge_restores_them(space):
    space.facts.set("Bob", "lives in", "a tent", at="2020-01-01")
    space.facts.set("Robert", "lives in", "a yurt", at="2024-01-01")
    space.events.record("Fishing.", people=["Bob", "Robert"])
    space.add(make_user_message("hello", name="Bobby", speaker="u1"))
    original_entities = space.entities.list()
    original_facts = space.facts.list()

    space.entities.merge("Bobby", into="Bob")
    merged_entity = space.entities.merge("Bob", into="Robert")

    assert set(merged_entity.aliases) == {"Bob", "Bobby"}
    assert [entity.name for entity in space.entities.list()] == ["Robert"]
    assert [(fact.subject, fact.value) for fact in space.facts.list("Bob")] == [("Robert", "a yurt")]
    assert "hello" in get_texts(space.entities.show("Robert").messages)

    space.entities.unmerge("Bobby")
    space.entities.unmerge("bob")

    assert space.entities.list() == original_entities
    assert space.facts.list() == original_facts
    with pytest.raises(NotFoundError):
        space.entities.unmerge("Bob")


def test_merge_proposals_exclude_pairs_that_differ_in_number_kind_or_speaker(space):
    people = ["Katherine Smith", "Katharine Smith", "Jordan", "王小明", "王小華", "Henry VII", "Henry VIII"]
    places = ["Gate B12", "Gate B13", "Jordan", "三号航站楼", "二号航站楼"]
    space.events.record("A day.", people=people, places=places)
    space.add([make_user_message("a", name="Alex", speaker="u1"), make_user_message("b", name="Alex", speaker="u2")])

    proposals = space.entities.propose_merges()

    name_pairs = [(proposal.entity.name, proposal.into.name) for proposal in proposals]
    assert name_pairs == [("Katharine Smith", "Katherine Smith")]


def test_show_suggests_candidates_for_unknown_or_ambiguous_name(space):
    space.events.record("A trip.", people=["Jordan", "Katherine"], places=["Jordan"])

    with pytest.raises(NotFoundError, match="Did you mean 'Katherine'"):
        space.entities.show("Kathrine")
    with pytest.raises(AmbiguousNameError) as exception_info:
        space.entities.show("jordan")

    second_candidate = exception_info.value.candidates[1]
    assert space.entities.show(second_candidate.id).entity.kind == "place"
