"""Erasing all data of one speaker or of one space."""

import pytest
from helpers import get_texts, get_timeline_texts, graph_contains, make_user_message

from graphmem.errors import NotFoundError


def count_nodes(server):
    [(node_count,)] = server.run_query("MATCH (n) RETURN count(n)")
    return node_count


def test_erase_speaker_removes_only_that_speaker_from_group_session(keyword_memory, space_name, run_cypher):
    space = keyword_memory.space(space_name)
    message_count = 1100
    speakers = [{"name": "Zebulon", "speaker": "u0"}, {"name": "Ada", "speaker": "u1"}]
    messages = space.add(
        [make_user_message(f"line {index}", **speakers[index % 2]) for index in range(message_count)], session="g"
    )
    space.facts.add("Zebulon", "likes", "chess", sources=[messages[0]])

    deletion = space.messages.erase_speaker("u0")

    assert deletion.deleted == {"message": 550, "fact": 1, "entity": 1}
    assert get_timeline_texts(run_cypher, "Message") == [f"line {index}" for index in range(1, message_count, 2)]
    assert not graph_contains(run_cypher, "zebulon")
    with pytest.raises(NotFoundError):
        space.messages.erase_speaker("u0")


def test_erase_space_removes_all_its_nodes_and_keeps_other_spaces(keyword_memory, memory, space_name, server):
    other_space = memory.space(space_name + "-kept")
    other_space.add(make_user_message("kept"))
    initial_node_count = count_nodes(server)
    space = keyword_memory.space(space_name, "a")
    space.add([make_user_message("filler", name="Ada", id=index) for index in range(2500)], key="k")
    space.messages.delete("1")
    space.facts.set("Ada", "city", "Oslo")
    space.documents.add("A note.")

    existed_at_first_erase = space.erase()
    existed_at_second_erase = space.erase()

    assert existed_at_first_erase
    assert not existed_at_second_erase
    assert count_nodes(server) == initial_node_count
    assert get_texts(other_space.recall("kept")) == ["kept"]

    # The deleted message's id and the idempotency key are reusable.
    space.add(make_user_message("filler", id=1), key="k")

    assert len(space.messages.list()) == 1
