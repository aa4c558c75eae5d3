from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as some

from tracking.geometry import Box
from tracking.runs import History, Recipe
from tracking.sequences import Library
from tracking.ui.queries import HOME_SOURCE, read_link, write_link
from tracking.ui.view import View

SCENE = "scene:frames=30,resolution=180@start=2,stop=28"


def read(text, owner="reader"):
    return read_link(text, "inspect", Library(owner), History(owner))


@given(
    x=some.floats(-5, 200),
    seed=some.integers(0, 2**53 - 1),
    motion=some.floats(0.01, 0.5),
    frame=some.integers(0, 25),
    note=some.text(some.characters(exclude_categories=["Cs"]), min_size=1),
)
def test_a_link_gives_back_exactly_the_same_recipe(x, seed, motion, frame, note):
    sequence = Library("writer").open(SCENE)
    recipe = Recipe.of(sequence, "pf", (x, 1e-7, 30, 40), seed=seed, parameters={"motion": motion})
    recipe = recipe.forked(frame, until=frame + 3, seed=0, particles=20).forked(7, box=(x, 2.5, 20, 20))
    written = replace(View.of(recipe, sequence), frame=frame, overlays=(), options={"view": note})
    view, problems = read(write_link(written))
    assert (view.recipe, view.draft, problems) == (recipe, False, [])
    assert (view.frame, view.overlays, view.options) == (frame, (), {"view": note})


def test_no_link_means_the_demo_and_a_sequence_alone_waits_for_run():
    assert (read("")[0].sources, read("")[0].draft) == ([HOME_SOURCE], False)
    assert read(f"sequence={SCENE}")[0].draft
    assert read(f"sequence={SCENE}&tracker=pf&draft=1")[0].draft


@pytest.mark.parametrize(
    ("part", "cause"),
    [
        ("sequence=/etc", "does not name a sequence"),
        ("sequence=demo:gone", "gone"),
        ("sequence=upload:0123", "someone else's"),
        ("box=1,2,3", "four numbers"),
        ("box=900,0,10,10", "outside the 320×180 frame"),
        ("box=nan,0,10,10", "finite"),
        ("tracker=kalman", "no tracker 'kalman'"),
        ("tracker=imported", "imported result"),
        ("preset=old", "no preset 'old'"),
        ("seed=-1", "seed must be a whole number"),
        ("set.particles=0", "particles must be between"),
        ("set.self=1", "no parameter 'self'"),
        ("particles=50", "set.particles"),
        ("fork=99", "from 2 to 27"),
        ("fork=5,until:2", "must end after"),
        ("fork=5,bins:4", "bins cannot change"),
        ("fork=5,self:4", "no parameter 'self'"),
        ("result=abc", "has been removed"),
        ("frame=²", "frame must be a whole number"),
        ("overlays=box,sparkles", "no overlay 'sparkles'"),
    ],
)
def test_a_bad_part_is_named_and_starts_no_run(part, cause):
    view, problems = read(f"sequence={SCENE}&tracker=pf&{part}")
    assert len(problems) == 1
    assert cause in problems[0]
    assert view.draft or view.sources == [HOME_SOURCE]


def test_the_good_parts_of_a_bad_link_are_kept():
    view, _ = read(f"sequence={SCENE}&box=1,2,30,40&tracker=pf&set.gone=1&set.particles=50&frame=9")
    assert (view.box, dict(view.recipe.changes), view.frame) == (Box(1, 2, 30, 40), {"particles": 50}, 7)


def test_an_imported_result_opens_for_whoever_has_its_link_and_its_frames():
    sequence = Library("importer").open(SCENE)
    recipe = Recipe.of_result(sequence, sequence.truth + 1, "IVT")
    History("importer").add(recipe)
    link = write_link(View.of(recipe, sequence))
    assert read(link, "importer")[0].recipe == recipe
    renamed = link.replace("start%3D2,stop%3D28", "stop%3D28,start%3D2")
    viewed = read(renamed, "stranger")[0]
    assert viewed.recipe.key != recipe.key
    assert read(write_link(viewed), "stranger")[0].recipe.imported == recipe.imported
    assert read(link.replace("start%3D2", "start%3D3"), "stranger")[0].recipe.imported is None


def test_links_number_frames_as_the_source_does_and_those_of_the_first_release_still_open():
    old, problems = read(f"sequence={SCENE}&tracker=pf&fork=5,until:8,particles:20&frame=9&overlays=box")
    fork = old.recipe.interventions[0]
    assert (old.frame, fork.frame, fork.until, problems) == (9, 5, 8, [])
    assert "fork=7,until:10,particles:20&frame=11&" in write_link(old)
    assert (read(write_link(old))[0].recipe, read(write_link(old))[0].frame) == (old.recipe, 9)


def test_every_clip_of_a_view_is_renamed_in_its_link():
    first, second = (Library("writer").open(f"scene:frames=30,resolution=180,seed={seed}") for seed in (1, 2))
    view = View(runs=(Recipe.of(first, "pf"), Recipe.of(first, "pf", seed=1)), clips=(second,))
    back = read(write_link(view))[0]
    assert (back.runs, back.sources) == (view.runs, [first.id, second.id])
    assert "scene" not in write_link(back, lambda source: "other")


def test_a_start_box_that_was_left_out_stays_out():
    assert read(write_link(View.of_clip(Library("writer").open(SCENE))))[0].recipe is None
