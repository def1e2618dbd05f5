"""The index searches: Lucene syntax in user input, Chinese terms, tenant filters and common terms."""

import pytest
from helpers import UNRELATED_TEXTS, get_texts, make_user_message


@pytest.fixture(params=["spaces", "agents"])
def tenants(request, memory, space_name):
    """Two handles that must not read each other's messages and events."""
    if request.param == "spaces":
        return memory.space(space_name), memory.space(space_name + "-b")
    return memory.space(space_name, "a"), memory.space(space_name, "b")


def test_lucene_and_cypher_syntax_in_a_query_is_plain_text(space):
    space.add([make_user_message("tea/coffee rota"), *map(make_user_message, UNRELATED_TEXTS)])
    unrelated_queries = [
        '12" pan (',
        "C++ AND",
        "???",
        "",
        " ".join(f"word{index}" for index in range(5000)),
        "a:* OR ~^ \\ {x} [1 TO 2]",
        "'}) DELETE n //",
        "\ud800\0",
    ]

    assert space.search("tea/coffee rota")[0].text == "tea/coffee rota"
    for query in unrelated_queries:
        assert "rota" not in space.recall(query).text


def test_space_name_is_not_tokenized_as_a_search_term(memory):
    space_names = ["shop-7", "shop", "the", "商店"]
    message_ids = {name: memory.space(name).add(make_user_message("blue kettle"))[0].id for name in space_names}

    for name in space_names:
        assert [item.id for item in memory.space(name).search("blue kettle")] == [message_ids[name]]


def test_keyword_search_matches_chinese_words_and_characters_in_both_scripts(keyword_memory, space_name):
    space = keyword_memory.space(space_name)
    space.add([make_user_message("周六带猫去打疫苗"), make_user_message("明天开会")])

    for query in ("疫苗", "猫", "貓"):
        assert space.search(query)[0].text == "周六带猫去打疫苗"


def test_exact_identifier_ranks_above_a_similar_one(space):
    texts = [*UNRELATED_TEXTS, "parcel ZK-48213", "parcel ZK-48231"]
    space.add([make_user_message(text) for text in texts])

    assert space.search("ZK-48213")[0].text == "parcel ZK-48213"


def test_shared_entity_does_not_expose_items_of_another_tenant(tenants):
    first_tenant, second_tenant = tenants
    first_tenant.add(make_user_message("Mira's locker code is 4417"))
    first_tenant.events.record("Mira's locker code is 4417", people=["Mira"])
    second_tenant.add(make_user_message("I had lunch with Mira"))
    second_tenant.events.record("Lunch with Mira", people=["Mira"])

    for query in ("Mira", "Mira's locker code", "4417"):
        items = [*second_tenant.recall(query).items, *second_tenant.search(query)]
        assert "4417" not in " ".join(item.text + item.why for item in items)
    assert "4417" in first_tenant.recall("Mira").text


def test_items_of_another_tenant_do_not_count_toward_the_search_limit(tenants):
    large_tenant, small_tenant = tenants
    large_tenant.add([make_user_message("notes on noodles")] * 2000)
    small_tenant.add(make_user_message("I had a bowl of ramen"))

    assert get_texts(small_tenant.recall("noodles")) == ["I had a bowl of ramen"]


def test_common_term_finds_the_newest_of_many_equal_matches(keyword_memory, space_name):
    space = keyword_memory.space(space_name)
    space.add([make_user_message(f"noodles {index}", at="2026-01-01") for index in range(2000)])
    space.add(make_user_message("noodles today", at="2026-06-01"), "new")

    assert space.search("noodles", recipe={"timeline": False})[0].text == "noodles today"
