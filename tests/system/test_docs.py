"""The examples in README.md and docs/ run, and their tables and links are current."""

import json
import re
import shlex
from pathlib import Path

import cli_reference
import pytest
from helpers import make_user_message

from graphmem.recall import recipe
from graphmem.settings import Settings

PROJECT_DIRECTORY = Path(__file__).parents[2]
DOCS_DIRECTORY = PROJECT_DIRECTORY / "docs"
PAGE_PATHS = [PROJECT_DIRECTORY / "README.md", *sorted(DOCS_DIRECTORY.glob("*.md"))]

CODE_BLOCK_PATTERN = re.compile(r"```(\w*)\n(.*?)```", re.DOTALL)
COMMAND_PATTERN = re.compile(r"^\$ graphmem (.*)", re.MULTILINE)
RELATIVE_LINK_PATTERN = re.compile(r"\]\((?!http)([^)#]+)")


@pytest.fixture
def example_data(memory, tmp_path, monkeypatch):
    """Create the files and the space "me" that the examples use, in a temporary working directory."""
    monkeypatch.chdir(tmp_path)
    Path("chat.jsonl").write_text(json.dumps(make_user_message("My flight is on Friday.")))
    Path("notes").mkdir()
    Path("notes/tea.md").write_text("Steep oolong briefly.")
    memory.embed_missing()  # other tests leave items without vectors, which `graphmem doctor` reports as a failure
    memory.space("me").ingest("chat.jsonl")


def find_undocumented_names(names, *page_names):
    """Return the `names` that appear in backticks on none of the pages."""
    text = "".join((DOCS_DIRECTORY / page_name).read_text() for page_name in page_names)
    return [name for name in names if f"`{name}`" not in text]


@pytest.mark.parametrize("page_path", PAGE_PATHS, ids=lambda page_path: page_path.name)
def test_page_examples_run_and_link_targets_exist(page_path, run_cli, example_data):
    page_text = page_path.read_text()
    namespace = {}  # shared by all Python examples on the page

    for language, code in CODE_BLOCK_PATTERN.findall(page_text):
        if language == "python":
            exec(compile(code, page_path.name, "exec"), namespace)
        for command in COMMAND_PATTERN.findall(code):
            assert run_cli(*shlex.split(command)).stdout
    if "memory" in namespace:
        namespace["memory"].close()

    for link_target in RELATIVE_LINK_PATTERN.findall(page_text):
        assert (page_path.parent / link_target).exists()


def test_every_setting_is_documented():
    assert find_undocumented_names(Settings.model_fields, "settings.md", "maintenance.md") == []


def test_every_recipe_setting_and_signal_is_documented():
    default_recipe = recipe.resolve_recipe(Path(), {})

    assert find_undocumented_names([*vars(default_recipe), *default_recipe.weights], "recall.md") == []


def test_command_reference_matches_help_texts():
    assert cli_reference.REFERENCE_PATH.read_text() == cli_reference.render_reference()
