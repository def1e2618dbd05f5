import json

from workspace_helpers import remove_comments, replace_in_file

from graphmem.workspace.reader import read_visible_file


def read_file(space, file_name, **options):
    return space._runner.run_read(lambda transaction: read_visible_file(transaction, file_name, **options), None)


def test_memory_get_omits_fact_that_is_no_longer_shared(memory, space, tmp_path):
    other_space = memory.space(space.name, "other")
    salary = space.facts.set("Ada", "salary", "98765")
    space.facts.set("Bo", "likes", "jazz")
    other_space.workspace(tmp_path).sync()
    path = tmp_path / "MEMORY.md"
    space.facts.share(salary.id, ["default"])

    for saved_text in (path.read_text(), remove_comments(path.read_text()), path.read_text().replace("98", "99")):
        path.write_text(saved_text)
        text = json.loads(other_space.tools().call("memory_get", {"path": "MEMORY.md"}))["text"]

        assert remove_comments(text).split() == ["##", "Bo", "-", "likes:", "jazz"]


def test_reader_shows_store_content_and_keeps_line_numbers_of_notes(space, facts_path):
    replace_in_file(facts_path, "likes: oolong", "likes:\n  oolong")
    facts_path.write_text(facts_path.read_text() + "My own line.\n")
    space.facts.set("Ada", "lives in", "Rome")
    space.facts.add("Bo", "likes", "jazz")

    text = read_file(space, "MEMORY.md")

    assert text.splitlines().index("My own line.") == facts_path.read_text().splitlines().index("My own line.")
    assert {"oolong", "Rome", "jazz", "Taipei"} & set(text.split()) == {"oolong", "Rome", "jazz"}


def test_reader_without_notes_returns_only_store_content(space, facts_path):
    space.events.record("Swam in Taipei", at="2026-06-01")
    space.diary("2026-06-01")
    file_names = ["MEMORY.md", "memory/2026-06-01.md", "dailynotes/2026-06-01.md"]
    for file_name in [*file_names, "memory/boat.md"]:
        with (facts_path.parent / file_name).open("a") as file:
            file.write("\nMy own line.\n")

    for file_name in file_names:
        assert {"Taipei", "own"} <= set(read_file(space, file_name).split())
        assert {"Taipei", "own"} & set(read_file(space, file_name, include_notes=False).split()) == {"Taipei"}
    assert read_file(space, "memory/boat.md", include_notes=False) is None
    assert read_file(space, "memory/2026-13-45.md") is None
