import io

import numpy as np
import pandas as pd
import pytest

import tracking
from tracking import InputError, figures
from tracking.analysis.comparison import compare, differences
from tracking.exports.layouts import result_files, save_results
from tracking.exports.tables import table_csv
from tracking.runs import import_result


@pytest.fixture
def runs(clip):
    run = tracking.track(clip, "pf")
    return [run, run.fork(20, motion=0.3), tracking.track(clip, "pf", particles=50), import_result(clip, clip.truth)]


def test_runs_are_compared_with_the_first(runs):
    table = compare(runs)
    assert table["divergence"].tolist() == [pd.NA, 20, 1, 1]
    assert table["auc"].tolist() == [run.metrics["auc"] for run in runs]
    assert table["agreement"][3] == pytest.approx(runs[0].metrics["mean_overlap"])


def test_runs_part_where_they_follow_different_things_and_charts_use_the_sources_frames(clip):
    clip = clip.trim(10)
    boxes = clip.truth + 1
    boxes[[5, 6, *range(20, 40)], 0] += 15
    runs = [import_result(clip, each) for each in (clip.truth, clip.truth + 1, boxes)]
    assert compare(runs)["parting"].tolist() == [pd.NA, pd.NA, 20]
    assert figures.overlap_over_time(runs).data[0].x[[0, -1]].tolist() == [10, 49]


def test_only_the_settings_that_differ_are_listed(runs):
    table = differences(runs[:3])
    assert table.index.tolist() == ["forks", "pf.particles"]
    assert table.loc["pf.particles"].tolist() == ["200", "200", "50"]


def test_runs_of_other_frames_are_not_compared(clip, runs):
    with pytest.raises(InputError, match="other frames"):
        compare([runs[0], tracking.track(clip.trim(1), "pf")])


def test_the_plots_show_the_tables_numbers(runs):
    for run, success, precision in zip(
        runs, figures.success_plot(runs).data, figures.precision_plot(runs).data, strict=True
    ):
        assert (success.y.mean(), precision.y[20]) == (run.metrics["auc"], run.metrics["precision"])


def test_without_truth_there_is_agreement_but_no_accuracy(clip):
    runs = [tracking.track(clip.with_truth(None), "pf", clip.truth[0], seed=seed) for seed in range(2)]
    assert compare(runs).columns.tolist() == ["run", "fps", "confidence", "agreement", "divergence", "parting"]
    assert 0.5 < figures.agreement_over_time(runs).data[1].y.mean() < 1
    with pytest.raises(InputError, match="no ground truth"):
        figures.success_plot(runs)


@pytest.mark.parametrize(
    ("layout", "names"),
    [
        ("otb", ["PF+2/square.txt", "PF+2/times/square_time.txt", "PF/square.txt", "PF/times/square_time.txt"]),
        ("got10k", ["PF/square/square_001.txt", "PF/square/square_002.txt", "PF/square/square_time.txt"]),
        ("csv", ["PF+2/square.csv", "PF/square.csv"]),
    ],
)
def test_results_are_saved_in_each_layout_and_read_back(clip, tmp_path, layout, names):
    runs = [tracking.track(clip, "pf", seed=seed) for seed in range(2)]
    save_results(runs, tmp_path / "out", layout)
    files = {path.relative_to(tmp_path / "out").as_posix(): path for path in (tmp_path / "out").rglob("*.*")}
    assert sorted(files) == names
    first = next(name for name in names if name.startswith("PF/"))
    np.testing.assert_allclose(tracking.read_boxes(files[first]), runs[0].boxes, atol=1e-8)


def test_names_stay_names_in_paths_and_spreadsheets(clip):
    runs = [import_result(clip.changed(name="../../a"), clip.truth, name) for name in ("=1+1", "1/1")]
    assert [name for name, _ in result_files(runs, "csv")] == ["1_1/a.csv", "1_1 (2)/a.csv"]
    assert pd.read_csv(io.StringIO(table_csv(compare(runs))))["run"][0] == "'=1+1"
