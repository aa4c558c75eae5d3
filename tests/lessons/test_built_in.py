"""Every claim that a lesson makes is checked against its runs."""

import math
import os
import re
from dataclasses import replace
from pathlib import Path

import pytest

import tracking
from tracking.cli import main
from tracking.figures.inspection.catalog import views_of
from tracking.figures.inspection.layers import is_prepared, layer_titles
from tracking.figures.inspection.panel import Focus
from tracking.lessons.exercises import Exercise
from tracking.lessons.facts import Measure, facts_of, filled, frame_of, holds
from tracking.lessons.lesson import OVERLAP_VIEW, Lesson, lessons
from tracking.runs import cached_run, run_recipe
from tracking.ui.proxies import proxy
from tracking.ui.queries import checked_overlays

SEEDS = int(os.environ.get("LESSON_SEEDS", "1"))


def runs_of(lesson, seed=0):
    return {name: run_recipe(recipe) for name, recipe in lesson.recipes(seed).items()}


@pytest.fixture(scope="module", params=lessons())
def taught(request):
    lesson = lessons()[request.param]
    runs = runs_of(lesson)
    return lesson, runs, facts_of(lesson, runs)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_every_claim_holds(taught, seed):
    lesson = taught[0]
    facts = facts_of(lesson, runs_of(lesson, seed))
    assert all(step.claims or step.task or step.before.toy for step in lesson.steps)
    assert [claim for step in lesson.steps for claim in step.claims if not holds(claim, facts)] == [], facts


def test_every_lesson_has_an_exercise_that_its_solution_passes_and_no_change_does_not(taught):
    lesson = taught[0]
    (step,) = [step for step in lesson.steps if step.task]
    exercise = Exercise.of(lesson, step, tracking.open_sequence)
    exercise = replace(exercise, task=replace(step.task, seeds=max(step.task.seeds, SEEDS)))

    def passes(changes):
        return all(exercise.passes([exercise.overlap(run_recipe(recipe))]) for recipe in exercise.recipes(changes))

    assert passes(step.task.solution)
    assert not passes({})


def test_every_text_is_filled_from_facts_and_every_fact_is_used(taught):
    lesson, _, facts = taught
    assert all(map(math.isfinite, facts.values()))
    for step in lesson.steps:
        assert step.task or step.correct in step.choices
        assert "{" not in filled(step.question + step.answer, facts)
        assert not re.search(r"(?<![+−\d])\d\.\d", re.sub(r"{.*?}", "", step.answer)), "a measured number is typed"
    words = set(re.findall(r"\w+", repr((lesson.steps, [*lesson.facts.values()]))))
    assert words >= facts.keys()


def test_every_screen_can_be_shown(taught):
    lesson, runs, facts = taught
    for screen in [screen for screen in lesson.screens if not screen.toy]:
        run, frame = runs[screen.runs[0]], frame_of(screen.frame, facts)
        assert len({runs[name].sequence.fingerprint for name in screen.runs}) == 1
        assert 0 <= frame < len(run)
        assert set(screen.layers) <= layer_titles(run).keys()
        checked_overlays(screen.overlays)
        if screen.view != OVERLAP_VIEW:
            assert screen.choice in {"", *views_of(run)[screen.view].panel(Focus(run, frame)).options}


@pytest.mark.parametrize(
    ("claim", "true"),
    [("a > 2 * b + 0.5", True), ("a > 2 * b + 1.5", False), ("a + -2.5 < b", True), ("c < 1", False), ("c > 1", False)],
)
def test_a_claim_compares_sums_of_products_and_fails_on_a_missing_fact(claim, true):
    assert holds(claim, {"a": 3, "b": 1, "c": math.nan}) is true


def test_a_fact_sums_up_the_chosen_rows():
    run = tracking.track("scene:frames=30,resolution=180", "mkb")
    chosen = Measure("overlap", where={"frame": [2, "end"]})
    assert chosen.of(run, {"end": 5}) == pytest.approx(run.overlaps[2:6].mean())
    assert Measure("result", take="sum", view="probe", frame=7).of(run, {}) == pytest.approx(
        run.inspect(7).probe().score, abs=1e-4
    )
    assert math.isnan(Measure("frame", take="first", where={"recovery": True}).of(run, {}))


def test_the_manuals_lesson_is_true(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "teaching.md").read_text("utf-8")
    (path := tmp_path / "7-few.toml").write_text(re.findall(r"```toml\n(.*?)```", manual, re.DOTALL)[0], "utf-8")
    lesson = Lesson.read(path)
    facts = facts_of(lesson, runs_of(lesson))
    assert filled(lesson.steps[0].question, facts).startswith("Only 10 boxes")
    assert holds(lesson.steps[0].claims[0], facts)


def test_the_command_prepares_a_lessons_runs_videos_and_layers(capsys):
    assert main(["lessons", "particles"]) == 0
    assert capsys.readouterr().out == "particles: Tracking as classification ... ready\n"
    runs = [cached_run(recipe) for recipe in lessons()["particles"].recipes().values()]
    assert all(run and proxy(run.sequence) for run in runs)
    assert is_prepared(runs[0], "particles")
    assert main(["lessons", "nope"]) == 2
    assert "Choose from particles, kernels, lac, superpixels, bags, drift." in capsys.readouterr().err
