"""Opening a store: initialization, migration from older formats, and rejection of incompatible databases."""

import pytest
import stored_formats
from helpers import get_invariant_failures, get_texts, make_user_message, run_in_threads

from graphmem import Memory
from graphmem.errors import IncompatibleStoreError, InputError
from graphmem.store.format import STORE_FORMAT

ALL_NODES_QUERY = "MATCH (n) RETURN labels(n), properties(n)"
NODE_COUNT_QUERY = "MATCH (n) RETURN count(n)"


def load_format_fixture(server, store_format):
    stored_formats.load_fixture(server, stored_formats.FIXTURE_DIRECTORY / f"format-{store_format}.json.gz")


# The `verify_*` functions check the data that `stored_formats.populate_store` wrote.


def verify_space_options(ada):
    info = ada.info()
    assert info.timezone == "Asia/Taipei"
    assert info.owner == "Ada"
    assert info.recipe == {"max_events": 5}


def verify_messages(ada):
    first_message, tool_call_message, tool_result_message, _ = ada.messages.list("s1")
    assert first_message.id == "m1"
    assert first_message.at.isoformat() == "2026-06-01T09:00:00+08:00"
    assert first_message.metadata == {"app": "web"}
    assert tool_call_message.extra["tool_calls"][0]["id"] == "c1"
    assert tool_result_message.text == "sunny"
    assert ada.add(make_user_message(first_message.text, id="m1"), "s1") == [first_message]


def verify_events(ada):
    typhoon, roof_repair = ada.events.list()
    assert typhoon.emotion == "afraid"
    assert roof_repair.people == ("Bo",)
    assert roof_repair.sources == ("m1",)
    assert {"Ada", "Bo", "Taipei", "ladder"} <= {entity.name for entity in ada.entities.list()}
    assert "CAUSED_BY" in next(item.why for item in ada.recall("roof").items if item.id == typhoon.id)
    assert get_texts(ada.events.list(archived=True)) == ["Lost a glove."]


def verify_search_indexes(ada, kiki):
    assert "greyhound" in ada.search("我領養了狗")[0].text
    assert get_texts(kiki.search("疫苗"))[0] == "週六帶貓去打疫苗"


def verify_facts(ada, default_agent):
    state_by_value = {fact.value: fact.state for fact in ada.facts.list("小艾", state="all")}
    assert state_by_value == {"Oslo": "past", "Taipei": "current", "short answers": "current", "durian": "retracted"}
    assert "short answers" in ada.recall("Hi").text
    assert "short" not in default_agent.recall("Hi").text
    assert ada.facts.list("Bo", "drives")[0].value == "a van"
    assert ada.entities.unmerge("Bobo").name == "Bobo"


def verify_documents(ada):
    [hit] = ada.documents.search("soft water")
    assert hit.heading == "Tea › Water"
    assert hit.first_line == 7
    assert b"\r\n" in ada.documents.original(hit.document.id)
    assert [document.title for document in ada.documents.process()] == ["Queue"]


def verify_message_tombstone(ada):
    assert ada.add(make_user_message("A slip.", id="gone"), "s1") == []


def verify_pending_maintenance(ada):
    assert ada.consolidate().messages == 3
    assert "typhoon" in ada.diary("2026-06-03").text


def verify_format_2_data(ida):
    assert "coast path" in ida.diaries()[0].text
    assert ida.tools().names == ["memory_search", "fact_query"]
    assert "coast path" in ida.history("next")[0]["content"]
    assert "Summary" in ida.history("long", window=250)[0]["content"]
    assert ida.consolidate().facts == 1


def verify_format_3_data(eve, kiki):
    assert eve.info().retention_days == 36_500
    state_by_value = {fact.value: fact.state for fact in eve.facts.list(state="all")}
    assert state_by_value == {
        "Oslo": "retracted",
        "shellfish": "past",
        "peanuts": "current",
        "a scooter": "past",
        "Acme": "planned",
    }
    assert "celery" in eve.recall("celery", session="private").text
    assert "celery" not in eve.recall("celery", session="lobby").text
    assert "Oslo" not in eve.recall("Oslo celery").text
    assert "xylophone" not in eve.recall("xylophone").text
    assert "xylophone" in eve.messages.list("private")[-1].text
    assert "picnic" in kiki.recall("picnic").text

    eve.facts.restore(eve.facts.list(state="retracted")[0].id)

    assert "I live in Oslo" in eve.recall("Oslo celery").text


@pytest.mark.parametrize("store_format", range(1, STORE_FORMAT + 1))
def test_store_of_each_format_opens_with_all_data_and_accepts_writes(empty_server, store_format):
    load_format_fixture(empty_server, store_format)

    with Memory(home=empty_server.home) as memory:
        assert memory.status().format == STORE_FORMAT
        ada = memory.space("ada", agent="mogu")
        verify_space_options(ada)
        verify_messages(ada)
        verify_events(ada)
        verify_search_indexes(ada, kiki=memory.space("ada", "kiki"))
        verify_facts(ada, default_agent=memory.space("ada"))
        verify_documents(ada)
        verify_message_tombstone(ada)
        verify_pending_maintenance(ada)
        if store_format >= 2:
            verify_format_2_data(memory.space("ida"))
        if store_format >= 3:
            verify_format_3_data(memory.space("eve"), kiki=memory.space("eve", "kiki"))

        ada.add(make_user_message("Later."), "s1")

        assert ada.messages.list("s1")[-1].text == "Later."
        assert get_invariant_failures(memory) == {}
    assert ("graphmem_factversion_scope_pinned",) not in empty_server.run_query("SHOW INDEXES YIELD name")


def test_database_with_foreign_nodes_under_graphmem_labels_is_rejected_unchanged(empty_server):
    empty_server.drop_schema()
    empty_server.run_query("CREATE (:Person {name: 'Keanu'}), (:Movie)")
    expected_nodes = empty_server.run_query(ALL_NODES_QUERY)

    with pytest.raises(IncompatibleStoreError, match="Person"), Memory(home=empty_server.home) as memory:
        memory.space("s").add(make_user_message("hello"))

    assert empty_server.run_query(ALL_NODES_QUERY) == expected_nodes
    assert empty_server.run_query("SHOW CONSTRAINTS") == []


def test_store_of_newer_format_is_rejected_unchanged(empty_server):
    empty_server.run_query("CREATE (:Store {name: 'graphmem', format: $format})", format=STORE_FORMAT + 1)
    expected_nodes = empty_server.run_query(ALL_NODES_QUERY)

    with pytest.raises(IncompatibleStoreError, match="Upgrade graphmem"), Memory(home=empty_server.home) as memory:
        memory.spaces()

    assert empty_server.run_query(ALL_NODES_QUERY) == expected_nodes


def test_concurrent_clients_initialize_new_database_once(empty_server, memory, space_name):
    def add_from_new_client(thread_index):
        with Memory(home=empty_server.home) as isolated_memory:
            isolated_memory.space(space_name).add(make_user_message(f"from {thread_index}"))

    empty_server.drop_schema()

    run_in_threads(4, add_from_new_client)

    [(node_count,)] = empty_server.run_query("MATCH (n:Store|Migration|Space|Session) RETURN count(n)")
    assert node_count == 3 + STORE_FORMAT  # one Store, Space and Session, and one Migration for each format
    with Memory(home=empty_server.home) as isolated_memory:
        assert len(isolated_memory.space(space_name).messages.list()) == 4
        assert isolated_memory.status().embedding_model.endswith("MiniLM-L12-v2")
    assert memory.space(space_name).info() is None  # `memory` is connected to a different server


def test_configure_preserves_omitted_options_and_changes_nothing_on_error(space):
    space.configure(timezone="Europe/Oslo", owner="Ida")

    space.configure(recipe="desktop")
    with pytest.raises(InputError, match="IANA"):
        space.configure(timezone="Mars/Olympus", owner="Nobody")

    info = space.info()
    assert info.timezone == "Europe/Oslo"
    assert info.owner == "Ida"
    assert info.recipe == {"extends": "desktop"}


def test_warm_creates_no_nodes(empty_server):
    with Memory(home=empty_server.home, embedding=False, extract_entities=False) as memory:
        memory.status()  # initializes the store
        expected_rows = empty_server.run_query(NODE_COUNT_QUERY)

        memory.warm()

        assert empty_server.run_query(NODE_COUNT_QUERY) == expected_rows


def test_migration_resumes_after_crash_during_constraint_creation(empty_server):
    load_format_fixture(empty_server, 1)
    # The crash leaves the constraint's backing index without the constraint.
    empty_server.run_query("CREATE INDEX graphmem_diary_uid FOR (n:Diary) ON (n.uid)")

    with Memory(home=empty_server.home, embedding=False) as memory:
        assert memory.status().format == STORE_FORMAT

    assert ("graphmem_diary_uid",) in empty_server.run_query("SHOW CONSTRAINTS YIELD name")
