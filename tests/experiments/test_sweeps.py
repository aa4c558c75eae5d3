import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_rel

import tracking
from tests.runs.waiting import until
from tracking import InputError
from tracking.analysis.axes import suggested_values
from tracking.analysis.noise import summarize, verdict
from tracking.analysis.results import distinct, failures, measured
from tracking.analysis.sweeps import benchmark, plan, sweep
from tracking.runs import cache, jobs
from tracking.runs.batch import Batch, estimate
from tracking.trackers.registry import entries

SCENE = "scene:frames=20,resolution=180"
GRID = {"motion": [0.05, 0.3]}
TIMES = ["fps", "ms"]


def scores(by_value, sequences=("a",)):
    """A table with these AUCs over the seeds of each value."""
    rows = [
        {"sequence": name, "tracker": "pf", "knob": value, "seed": seed, "auc": auc, "center_error": auc}
        for value, aucs in by_value.items()
        for name in sequences
        for seed, auc in enumerate(aucs)
    ]
    return pd.DataFrame(rows).assign(confidence=1.0)


def test_each_row_is_the_run_that_its_columns_describe(clip):
    table = sweep(clip, "pf", GRID | {"particles": "20:40:2"}, seeds=2, workers=2)
    assert len(table) == 8
    cache.clear()
    for row in table.itertuples():
        box = row.x, row.y, row.w, row.h
        run = tracking.track(clip, "pf", box, seed=row.seed, motion=row.motion, particles=row.particles)
        assert row.auc == run.metrics["auc"]


def test_repeats_share_their_jittered_boxes_and_the_first_is_exact(clip):
    boxes = np.array([recipe.box for recipe in plan(clip, "pf", GRID, jitter=0.1).recipes]).reshape(2, 3, 4)
    np.testing.assert_array_equal(boxes[0], boxes[1])
    shifts = np.abs(boxes[0] - clip.truth[0]).max(axis=1)
    assert shifts[0] == 0 < shifts[1:].min() <= shifts.max() <= 0.15 * 21


def test_a_stopped_sweep_resumes_and_a_repeat_tracks_nothing(clip, updates):
    def stop(done, total):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        sweep(clip, "pf", GRID, workers=1, progress=stop)
    assert estimate(plan(clip, "pf", GRID).recipes)[0] == 4
    updates.clear()
    table = sweep(clip, "pf", GRID, workers=1)
    pd.testing.assert_frame_equal(sweep(clip, "pf", GRID, workers=1), table)
    assert len(updates) == 4 * 49


def test_a_scene_setting_is_swept_like_a_parameter():
    table = sweep(SCENE, "pf", {"scene.speed": [0, 1], "tracker": ["pf", "pf:particles=20"]}, seeds=1, workers=1)
    expected = tracking.track(f"{SCENE},speed=1", "pf", particles=20).metrics["auc"]
    assert table.set_index(["scene.speed", "tracker"])["auc"][1.0, "pf:particles=20"] == expected


def test_an_ablation_switches_off_one_part_at_a_time(clip):
    planned = plan(clip, "mkb", {"without": None}, seeds=1)
    changes = {row["without"]: dict(recipe.changes) for row, recipe in zip(planned.rows, planned.recipes, strict=True)}
    assert (changes.pop("nothing"), changes["lac"]) == ({}, {"lac": False})
    assert all(list(change) == [part] for part, change in changes.items())
    assert len(changes) > 2


def test_an_ablation_is_judged_against_the_whole_tracker():
    table = scores({"nothing": [0.5, 0.51], "a": [0.7, 0.71], "b": [0.5, 0.52], "c": [0.1, 0.11]})
    table = table.rename(columns={"knob": "without"})
    assert summarize(table)["verdict"].tolist() == ["reference", "better", "within noise", "worse"]
    assert verdict(table).startswith("The AUC of the whole tracker is 0.505. Without a is clearly better.")


def test_a_refused_run_is_named_and_the_others_go_on(clip):
    table = benchmark(clip, ["pf", "mil"], box=(5, 5, 3, 3), seeds=1, workers=1)
    assert table["auc"].notna().tolist() == [True, False]
    assert failures(table) == ["MIL failed on square: OpenCV's MIL needs at least 6 pixels of the box each way."]
    with pytest.raises(InputError, match="at least 6 pixels"):
        benchmark(clip, ["mil"], box=(5, 5, 3, 3), workers=1)


@pytest.mark.parametrize(
    ("grid", "options", "message"),
    [
        ({}, {}, "one or two parameters"),
        ({"moton": None}, {}, "Did you mean motion"),
        ({"motion": [9]}, {}, "motion must be between"),
        ({"motion": " "}, {}, "at least one value"),
        ({"scene.speed": None}, {}, "not a generated scene"),
        ({"tracker": ["pf", "mil"], "motion": None}, {}, "no parameter 'motion'"),
        (GRID, {"seeds": 0}, "seeds must be between"),
        ({"motion": "0.1:1:2000", "particles": range(10, 2000)}, {}, "11,940,000 runs, and the limit is 5,000"),
    ],
)
def test_a_bad_sweep_is_refused_before_any_run(clip, grid, options, message):
    with pytest.raises(InputError, match=message):
        plan(clip, "pf", grid, **options)


@pytest.mark.parametrize("name", ["mkb", "wmil", "pf"])
def test_every_parameter_has_values_to_try_that_include_its_own(name):
    for preset in ("tuned", "paper"):
        parameters = entries()[name].parameters(preset)
        for key, declaration in parameters.declarations().items():
            values = suggested_values(declaration, getattr(parameters, key))
            assert getattr(parameters, key) in values
            assert len({declaration.read(value) for value in values}) > 1, key


def test_the_apps_batch_equals_the_librarys_and_can_be_cancelled(clip):
    planned = plan(clip, "pf", GRID)
    batch = Batch("me", planned.recipes, measured)
    assert batch.wait(60)
    cache.clear()
    pd.testing.assert_frame_equal(planned.table(batch.results).drop(columns=TIMES), planned.run(1).drop(columns=TIMES))

    batch = Batch("me", plan(clip, "pf", GRID, seeds=200).recipes, measured)
    until(lambda: batch.tracked)
    batch.cancel()
    assert batch.wait(60)
    assert len(batch.results) < 400
    assert not jobs.active("me")


def test_the_margin_of_two_settings_is_the_paired_t_interval():
    better, worse = [0.4, 0.6, 0.8], [0.31, 0.5, 0.69]
    interval = ttest_rel(better, worse).confidence_interval()
    summary = summarize(scores({1: better, 2: worse}))
    assert summary["margin"][1] == pytest.approx((interval.high - interval.low) / 2)
    assert summary["verdict"].tolist() == ["best", "worse"]
    assert summarize(scores({1: better, 2: worse}), "center_error")["verdict"].tolist() == ["worse", "best"]


def test_an_erratic_setting_does_not_hide_the_gap_between_steady_ones():
    table = scores({1: [0.80, 0.801, 0.802], 2: [0.70, 0.701, 0.702], 3: [0.1, 0.5, 0.9]})
    assert summarize(table)["verdict"].tolist() == ["best", "worse", "within noise"]


def test_settings_that_do_nothing_are_rarely_told_apart():
    random = np.random.default_rng(0)
    tables = (scores(dict(enumerate(random.normal(0.5, 0.05, (5, 3))))) for _ in range(100))
    assert sum("worse" in summarize(table)["verdict"].tolist() for table in tables) <= 5


@pytest.mark.parametrize(
    ("by_value", "words"),
    [
        ({1: [0.5, 0.6], 2: [0.52, 0.57]}, "Every difference could come from the choice of seeds."),
        ({1: [0.5], 2: [0.1]}, "With one seed on one sequence, no difference can be told"),
        ({1: [0.8, 0.81], 2: [0.1, 0.11]}, "Knob 1 has the highest AUC, 0.805. Knob 2 is clearly worse."),
        ({1: [0.8, 0.81], 2: [0.1, 0.11], 3: [0.8, 0.8]}, "Knob 3 cannot be told from it. Knob 2 is clearly worse."),
    ],
)
def test_the_verdict_says_what_is_beyond_chance(by_value, words):
    assert words in verdict(scores(by_value))


def test_a_verdict_allows_for_the_choice_of_sequences():
    def benchmarked(gaps):
        tables = [
            scores({"a": [0.76, 0.761, 0.759], "b": 0.76 - gap + np.array([0, 1e-3, 0])}, [name])
            for name, gap in enumerate(gaps)
        ]
        return pd.concat(tables, ignore_index=True)

    assert summarize(benchmarked([0.05, 0.012]))["verdict"].tolist() == ["best", "within noise"]
    assert "choice of seeds and sequences" in verdict(benchmarked([0.05, 0.012]))
    gaps = [0.05, 0.012, 0.03, 0.04, 0.02, 0.035]
    summary, interval = summarize(benchmarked(gaps)), ttest_rel(gaps, [0] * 6).confidence_interval()
    assert summary["verdict"].tolist() == ["best", "worse"]
    assert summary["margin"][1] == pytest.approx((interval.high - interval.low) / 2)


def test_no_best_is_named_from_unequal_numbers_of_seeds():
    table = scores({1: [0.5, 0.5, 0.5], 2: [0.9, 0.1, 0.1]})
    unfinished = table.copy()
    unfinished.loc[4:, ["auc", "confidence"]] = np.nan
    for each in (unfinished, table[:4]):
        assert summarize(each)["verdict"].tolist() == ["", ""]
        assert verdict(each) == "No setting is named best until each has had all its runs."
        assert "star" not in tracking.figures.sweep_figure(each).data[-1].marker.symbol


def test_a_setting_that_gives_up_is_not_ranked_on_centre_error():
    table = scores({1: [0.0, np.inf], 2: [50, 60], 3: [70, 81]})
    assert summarize(table, "center_error")["verdict"].tolist()[:2] == ["missing boxes", "best"]
    assert "Knob 1 has frames with no box" in verdict(table, "center_error")


def test_a_plugin_that_raises_fills_the_error_column_and_is_not_ranked(clip):
    class Broken(tracking.Tracker):
        def start(self, frame, box, random):
            return tracking.Step(box)

        def advance(self, frame, random):
            raise ZeroDivisionError("oops")

    tracking.register("broken", Broken)
    table = benchmark(clip, ["broken", "pf"], seeds=1, workers=1)
    assert ["oops" in error for error in table["error"]] == [True, False]
    assert summarize(table)["verdict"].tolist() == ["failed", "best"]


def test_a_repeat_counts_only_once_all_its_sequences_are_in():
    table = scores({1: [0.2, 0.4]}, ["a", "b", "no truth"])
    table.loc[3, ["auc", "confidence"]] = np.nan
    table.loc[table["sequence"] == "no truth", "auc"] = np.nan
    assert summarize(table)[["mean", "repeats"]].to_numpy().tolist() == [[0.2, 1]]


def test_figures_point_at_the_rows_that_they_show(clip):
    table = sweep(clip, "pf", GRID | {"bins": [4, 6, 8]}, seeds=2, workers=1)
    cells = tracking.figures.sweep_figure(table).data[0]
    row = table.iloc[cells.customdata[2][0]]
    assert (row.motion, row.bins, cells.x[0], cells.y[2]) == (0.05, 8, "0.05", "8")
    assert cells.z[2][0] == pytest.approx(table.query("motion == 0.05 and bins == 8")["auc"].mean())

    curve = table[table["bins"] == 8].drop(columns="bins")
    dots = next(trace for trace in tracking.figures.sweep_figure(curve).data if trace.name.startswith("One seed"))
    assert list(dots.y) == curve["auc"].iloc[list(dots.customdata)].tolist()


def test_repeated_names_are_numbered_apart():
    assert distinct(["a", "a (2)", "a", "a"]) == ["a", "a (2)", "a (3)", "a (4)"]
