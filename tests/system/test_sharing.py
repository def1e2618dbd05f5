"""Visibility of facts and documents to other agents (`agents=`) and to other spaces (`include=`)."""

import pytest
from helpers import get_texts, make_user_message

from graphmem.errors import InputError, NotFoundError


@pytest.fixture
def agents(memory, space_name):
    """The test's space, opened as each of the agents "a", "b" and "c"."""
    return [memory.space(space_name, agent_name) for agent_name in "abc"]


def dump_visible_data(space, query, **read_options):
    """Return one string with everything that `space` can list, or retrieve for `query`.

    `read_options` go to the calls that accept `include`.
    """
    profiles = [space.entities.show(entity.id) for entity in space.entities.list()]
    node_captions = [node.caption for profile in profiles for node in space.graph(profile.entity.id, depth=6).nodes]
    passages = [
        hit.passage for mode in ("both", "regex") for hit in space.documents.search(query, mode, **read_options)
    ]
    recalled_texts = [item.text + item.why for item in space.recall(query, **read_options).items]
    facts = space.facts.list(state="all", **read_options)
    documents = space.documents.list(**read_options)
    entities = space.entities.search(query)
    return repr([profiles, node_captions, passages, recalled_texts, facts, documents, entities])


def test_facts_and_documents_are_visible_to_all_agents_by_default(agents):
    agent_a, agent_b, _ = agents

    agent_a.facts.set("Mira", "locker", "teal-door")
    agent_a.documents.add("Mira parks in bay nine.")

    assert {"Mira locker: teal-door", "Mira parks in bay nine."} <= set(get_texts(agent_b.recall("Mira")))


def test_audience_restricts_every_operation_and_share_changes_it(agents):
    agent_a, agent_b, agent_c = agents
    fact = agent_a.facts.set("Mira", "locker", "teal-door", agents=["a", "b"], pinned=True)
    document = agent_a.documents.add("My friend Mira hides the teal-door key in Lisbon.", agents=["a", "b"])
    agent_a.entities.alias("Mira", "teal-door keeper", agents=["a"])
    agent_c.events.record("Lunch with Mira.", people=["Mira"])

    assert "teal" in dump_visible_data(agent_b, "Mira")
    for query in ("Mira", "teal"):
        visible_data = dump_visible_data(agent_c, query)
        assert "teal" not in visible_data
        assert "Lisbon" not in visible_data
    for operation in (agent_c.facts.history, agent_c.facts.retract, agent_c.facts.delete, agent_c.graph):
        with pytest.raises(NotFoundError):
            operation(fact.id)
    for operation in (agent_c.documents.read, agent_c.documents.delete):
        with pytest.raises(NotFoundError):
            operation(document.id)

    agent_a.facts.share(fact.id, ["c"])
    agent_a.documents.share(document.id, ["c"])

    assert {"Mira locker: teal-door", document.summary} <= set(get_texts(agent_c.search("teal")))
    assert "teal" not in dump_visible_data(agent_b, "Mira")

    agent_c.facts.share(fact.id, None)

    assert agent_b.facts.list()[0].agents == ()
    with pytest.raises(InputError, match="None"):
        agent_c.facts.share(fact.id, [])


def test_current_value_is_latest_version_visible_to_agent(agents):
    agent_a, agent_b, _ = agents

    agent_a.facts.set("Ida", "lives in", "Oslo", at="2024-01-01")
    agent_a.facts.set("Ida", "lives in", "Bergen", at="2025-01-01", agents=["a"])

    assert get_texts(agent_a.search("Where does Ida live?")) == ["Ida lives in: Bergen"]
    assert [(fact.value, fact.until) for fact in agent_b.facts.list(state="all")] == [("Oslo", None)]

    agent_a.facts.set("Ida", "lives in", "Oslo")

    assert [fact.value for fact in agent_a.facts.list()] == ["Oslo"]


def test_shared_fact_does_not_expose_private_source(agents):
    agent_a, agent_b, _ = agents
    private_messages = agent_a.add(make_user_message("In confidence: teal-door. Also, Mira likes figs."))

    agent_a.facts.add("Mira", "likes", "figs", sources=private_messages)

    assert agent_b.facts.list()[0].sources == ()
    assert "teal" not in dump_visible_data(agent_b, "Mira figs")


def test_include_gives_read_only_access_to_shared_facts_and_documents_of_another_space(memory, space_name, space):
    company_space = memory.space(space_name + "-company")
    fact = company_space.facts.set("Acme", "holiday allowance", "25 days")
    document = company_space.documents.add("Holiday requests go to the front desk.")
    company_space.documents.add("Holiday teal-door.", agents=["default"])
    company_space.add(make_user_message("Holiday teal-door."))
    company_space.events.record("Holiday teal-door.", organizations=["Acme"])
    assert space.recall("holiday").text == ""

    visible_data = dump_visible_data(space, "Acme holiday", include=[company_space.name])

    assert "25 days" in visible_data
    assert "front desk" in visible_data
    assert "teal" not in visible_data
    assert space.documents.read(document.id, include=company_space.name) == "Holiday requests go to the front desk."
    with pytest.raises(NotFoundError):
        space.facts.retract(fact.id)
