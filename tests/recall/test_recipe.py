import pytest
from helpers import get_texts, make_user_message

from graphmem.errors import InputError


def test_builtin_recipes_limit_the_event_count(space):
    space.events.record_many({"text": f"Tennis lesson number {index}."} for index in range(20))

    item_counts = {name: len(space.recall("tennis", recipe=name).items) for name in ("group", "desktop", "default")}

    assert item_counts == {"group": 3, "desktop": 8, "default": 20}


def test_automatic_false_disables_recall_but_not_search(space):
    space.add(make_user_message("I keep bees."))

    space.configure(recipe={"automatic": False})

    assert space.recall("bees").text == ""
    assert space.recall("bees", recipe="desktop").text == ""
    assert get_texts(space.search("bees")) == ["I keep bees."]
    assert get_texts(space.recall("bees", recipe={"automatic": True})) == ["I keep bees."]


def test_user_recipe_is_loaded_by_name_or_stored_from_a_path(space, memory, tmp_path):
    space.add(make_user_message("I keep bees."))
    space.events.record("Harvested honey from the bees.")
    recipes_directory = memory.settings.home / "recipes"
    recipes_directory.mkdir(exist_ok=True)
    (recipes_directory / "quiet.toml").write_text('extends = "group"\nmessages = false\n')

    assert [item.kind for item in space.recall("bees", recipe="quiet").items] == ["event"]

    recipe_path = tmp_path / "custom.toml"
    recipe_path.write_bytes(b"\xef\xbb\xbfevents = false\r\n")
    space.configure(recipe=recipe_path)
    recipe_path.unlink()  # the space stores a copy

    assert [item.kind for item in space.recall("bees").items] == ["message"]


@pytest.mark.parametrize(
    ("recipe", "expected_message"),
    [
        ("desktp", "Did you mean 'desktop'"),
        ({"budgt": 5}, "'budget'"),
        ({"events": "no"}, "true or false"),
        (5, "string"),
    ],
)
def test_invalid_recipe_raises_an_error_that_names_the_cause(space, recipe, expected_message):
    with pytest.raises(InputError, match=expected_message):
        space.recall("bees", recipe=recipe)
    with pytest.raises(InputError, match=expected_message):
        space.configure(recipe=recipe)


def test_configure_updates_the_stored_recipe_until_it_is_reset(space):
    space.configure(recipe="group")
    space.configure(recipe={"budget": 300, "weights": {"meaning": 0.5}})
    space.configure(recipe={"weights": {"keywords": 0.25}})

    assert space.info().recipe == {"extends": "group", "budget": 300, "weights": {"meaning": 0.5, "keywords": 0.25}}

    space.configure(recipe={})

    assert space.info().recipe == {}
