import json
import shutil
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest

import tracking
from tests.clips import moving_square, write_images, write_video
from tracking import InputError
from tracking.runs import History, Intervention, Recipe, import_result, run_recipe
from tracking.runs.script import python_lines
from tracking.runs.sharing import read_recipe_file, recipe_file
from tracking.runs.stored import first_values

SCENE = "scene:frames=30,resolution=180"
FROZEN = Path(__file__).with_name("format-1")
"""Files as the first release wrote them. They must never be edited."""


def forked(sequence):
    recipe = Recipe.of(sequence, "pf", (100, 40, 30, 60), seed=2, parameters={"particles": 50})
    return recipe.forked(5, until=9, learning=False).forked(12, box=(90, 40, 30, 60), seed=4)


@pytest.fixture
def first_history():
    history = History("local")
    shutil.copytree(FROZEN / "history", history.folder)
    assert history.folder.name == "25bf8e1a2393f1108d37029b3df55932"
    return history


def test_the_first_history_format_opens_whole(first_history):
    items = {item.recipe.tracker: item for item in first_history.list()}
    assert {item.key for item in items.values()} == {path.stem for path in FROZEN.glob("history/*")}
    assert {(item.sequence_id, item.recipe.version) for item in items.values()} == {(SCENE, "0.1.0")}
    pf, mkb, imported = (items[name].recipe for name in ("pf", "mkb", "imported"))
    assert (pf.box, pf.seed, pf.changes, pf.note) == ((100, 40, 30, 60), 2, (("particles", 50),), "")
    assert pf.interventions == (
        Intervention(5, (("learning", False),), until=9),
        Intervention(12, box=(90, 40, 30, 60), seed=4),
    )
    assert (mkb.preset, mkb.values["update_interval"]) == ("paper", 7)
    assert mkb.label.endswith("learning off from frame 15")
    assert items["mkb"].details == "box 100, 40, 30×60 · frames 10–29"
    assert run_recipe(mkb).boxes.shape == (20, 4)
    assert imported.key == items["imported"].key  # Links name an imported result by it.
    for recipe in (mkb, items["wmil-no-recovery"].recipe):
        assert first_values(recipe.tracker, recipe.preset, {}).keys() <= {*recipe.values, *recipe.dropped}


def test_a_run_of_the_first_format_is_listed_once_and_removed_for_good(first_history):
    old = next(item for item in first_history.list() if item.recipe.tracker == "pf")
    first_history.add(old.recipe, SCENE, "AUC 0.5")
    first_history.add(old.recipe, SCENE)
    assert [item.outcome for item in first_history.list() if item.recipe.tracker == "pf"] == ["AUC 0.5"]
    first_history.remove(old.recipe.key)
    assert (len(first_history.list()), first_history.get(old.key)) == (3, None)


def test_a_stored_recipe_keeps_its_values_and_says_what_is_gone(clip, plugin):
    def declare(**defaults):
        lines = [f"{name}: int = tracking.parameter({value}, help='')" for name, value in defaults.items()]
        plugin("pass", top="@dataclass(frozen=True)\nclass Settings(tracking.Parameters): " + "; ".join(lines))

    declare(reach=5, retired=1)
    recipe = Recipe.of(clip, "mine").forked(3, retired=2, reach=6)
    History("ann").add(recipe)
    text = recipe_file(recipe)
    assert json.loads(text)["version"] == version("tracklens")
    declare(reach=9, new=3)
    for read in (History("ann").list()[0].recipe, read_recipe_file(text.encode(), None, clip)[0]):
        assert read.values == {"reach": 5, "new": 3}
        assert read.interventions[0].changes == (("reach", 6),)
        assert read.note.endswith("dropped: retired = 2.")
        assert run_recipe(read).parameters_at(0).reach == 5


def test_an_amount_of_zero_turns_off_what_is_now_a_switch(clip):
    recipe = Recipe.of(clip, "pf").restored({"learning": 0.0, "particles": -1})
    assert (recipe.changes, recipe.dropped) == ((("learning", False),), {"particles": -1})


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


def repeated(run):
    namespace, text = {}, python_lines(run.recipe, run.sequence)
    exec(text, namespace)
    assert (namespace["run"].divergence(run), namespace["run"].metrics) == (None, run.metrics)
    return text


def test_the_python_lines_repeat_a_fork_on_a_scene():
    repeated(run_recipe(forked(tracking.open_sequence(SCENE).trim(2, 22))))


def test_the_python_lines_run_beside_the_users_files(tmp_path, monkeypatch):
    frames, boxes = moving_square()
    video, square = write_video(tmp_path / "clip.mp4", frames), write_images(tmp_path / "square", frames, boxes)
    np.savetxt(tmp_path / "clip.txt", boxes + 1)
    np.savetxt(tmp_path / "second look.txt", boxes + 3)
    archive = shutil.make_archive(tmp_path / "set", "zip", tmp_path, "square")
    monkeypatch.chdir(tmp_path)
    clip = tracking.open_sequence(video)
    sparse = clip.with_truth(boxes * np.where(np.arange(12) == 4, np.nan, 1)[:, None], np.arange(12) % 2 == 0)
    for sequence, call in [
        (clip.trim(3, 9), "('clip.mp4').trim(3, 9)"),
        (tracking.open_sequence(video, "second look.txt"), "('clip.mp4', truth='second look.txt')"),
        (clip.with_truth(None), "('clip.mp4', truth=False)"),
        (sparse, "with_truth(truth, labelled=[1, 0,"),
        (tracking.open_sequence(square), "('square/img')"),
        (tracking.open_sequence(archive), "('set.zip/square/img')"),
    ]:
        text = repeated(tracking.track(sequence, "pf", boxes[sequence.start]))
        assert call in text
        assert str(tmp_path) not in text
    repeated(import_result(clip, sparse.truth, "IVT"))
