import pytest


@pytest.fixture
def facts_path(space, tmp_path):
    """The path of a synced MEMORY.md that has two facts."""
    space.facts.set("Ada", "lives in", "Taipei", at="2026-01-01")
    space.facts.add("Ada", "likes", "oolong")
    space.workspace(tmp_path).sync()
    return tmp_path / "MEMORY.md"
