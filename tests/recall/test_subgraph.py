from helpers import UNRELATED_TEXTS


def test_graph_returns_nodes_within_depth_and_truncates_at_limit(space):
    space.events.record_many({"text": text, "at": "2026-03-01"} for text in UNRELATED_TEXTS[:3])
    event = space.events.record("Tea.", at="2026-03-09", people=["Nia"])
    space.facts.add("Nia", "likes", "tea")

    graph = space.graph(around=event.id, depth=2)
    limited_graph = space.graph(around="nia", depth=5, limit=3)

    assert {(node.label, node.caption) for node in graph.nodes} == {
        ("Event", "Tea."),
        ("Event", UNRELATED_TEXTS[1]),
        ("Event", UNRELATED_TEXTS[2]),
        ("Person", "Nia"),
        ("Fact", "likes"),
    }
    assert sorted(edge.type for edge in graph.edges) == ["HAS_FACT", "MENTIONS", "PREVIOUS", "PREVIOUS"]
    assert not graph.truncated
    assert len(limited_graph.nodes) == 3
    assert limited_graph.truncated
