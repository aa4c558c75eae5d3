import json
from dataclasses import replace
from pathlib import Path

import pytest

import tracking
from tracking import InputError
from tracking.runs import History, Intervention, Recipe, import_result, run_recipe
from tracking.runs.script import python_lines
from tracking.runs.sharing import read_recipe_file, recipe_file

SCENE = "scene:frames=30,resolution=180"
FROZEN = Path(__file__).with_name("format-1")
"""Files as the first release wrote them. They must never be edited."""


def forked(sequence):
    recipe = Recipe.of(sequence, "pf", (100, 40, 30, 60), seed=2, parameters={"particles": 50})
    return recipe.forked(5, until=9, learning=False).forked(12, box=(90, 40, 30, 60), seed=4)


def test_the_first_history_format_still_opens():
    history, [stored] = History("local"), FROZEN.glob("history/*.json")
    history.folder.mkdir(parents=True)
    (history.folder / stored.name).write_bytes(stored.read_bytes())
    [item] = history.list()
    assert history.folder.name == "25bf8e1a2393f1108d37029b3df55932"
    assert (item.sequence_id, item.key) == (SCENE, stored.stem)
    assert (item.recipe.box, item.recipe.seed, item.recipe.changes) == ((100, 40, 30, 60), 2, (("particles", 50),))
    assert item.recipe.interventions == (
        Intervention(5, (("learning", False),), until=9),
        Intervention(12, box=(90, 40, 30, 60), seed=4),
    )


def test_the_first_recipe_file_format_still_opens():
    recipe, source = read_recipe_file((FROZEN / "recipe.json").read_bytes(), tracking.open_sequence)
    assert (recipe, source) == (forked(tracking.open_sequence(SCENE)), SCENE)


def test_history_is_private_newest_first_and_skips_a_damaged_file(clip):
    history = History("ann")
    first, second = forked(tracking.open_sequence(SCENE)), import_result(clip, clip.truth, "IVT").recipe
    for recipe in (first, second, first):
        history.add(recipe)
    (history.folder / f"{'0' * 32}.json").write_text("{")
    assert [item.recipe for item in history.list()] == [first, second]
    assert History("bo").list() == []
    assert History("bo").get(f"../{history.folder.name}/{first.key}") is None
    history.remove(first.key)
    assert history.get(first.key) is None


def test_a_run_whose_tracker_is_gone_is_still_listed(clip):
    History("ann").add(replace(Recipe.of(clip, "pf", seed=1), tracker="removed"))
    assert [item.recipe.label for item in History("ann").list()] == ["removed · seed 1"]


def test_a_recipe_file_holds_no_path_and_opens_beside_its_clip(clip, folder):
    def nothing_here(source):
        raise InputError("No such sequence.")

    for recipe in (Recipe.of(clip, "pf").forked(3, motion=0.2), import_result(clip, clip.truth, "IVT").recipe):
        text = recipe_file(recipe)
        assert str(folder.parent) not in text + python_lines(recipe)
        assert read_recipe_file(text.encode(), nothing_here, clip)[0] == recipe
        with pytest.raises(InputError, match="is for square, which is not here"):
            read_recipe_file(text.encode(), nothing_here, clip.trim(1))


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"format": 3}, "newer TrackLens"),
        ({"kind": "other"}, "not a TrackLens recipe"),
        ({"box": [0, 0, -4, 4]}, "too small"),
        ({"interventions": [{"frame": 999}]}, "no frame 999"),
        ({"interventions": 3}, "damaged"),
        ({"tracker": "magic"}, "no tracker 'magic'"),
    ],
)
def test_a_bad_recipe_file_is_explained(edit, message):
    content = json.loads((FROZEN / "recipe.json").read_bytes()) | edit
    with pytest.raises(InputError, match=message):
        read_recipe_file(json.dumps(content).encode(), tracking.open_sequence)


def test_the_python_lines_repeat_the_run():
    recipe, namespace = forked(tracking.open_sequence(SCENE).trim(2, 22)), {}
    exec(python_lines(recipe), namespace)
    assert namespace["run"].recipe == recipe
    assert namespace["run"].divergence(run_recipe(recipe)) is None
