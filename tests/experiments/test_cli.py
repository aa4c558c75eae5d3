import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tracking
from tests.clips import moving_square, write_images
from tests.experiments.conftest import DOCS, example_tracker
from tracking import cli

SCOREBOARD = Path(__file__).parents[3] / "shared" / "tools" / "scoreboard.py"


@pytest.fixture
def tracklens(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def call(*arguments, status=0):
        try:
            code = cli.main(list(map(str, arguments)))
        except SystemExit as stop:
            code = stop.code
        printed = capsys.readouterr()
        assert code == status, printed.err
        return printed

    return call


def test_help_imports_nothing_heavy():
    script = "import sys; from tracking import cli; cli.parser().format_help(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "cv2", "streamlit", "joblib"} & set(modules)


@pytest.mark.parametrize("name", ["boxes.csv", "boxes.txt"])
def test_track_saves_the_librarys_boxes(tracklens, folder, clip, name):
    printed = tracklens(
        "track", folder, "--tracker", "pf", "--box", "-2,20.5,21,21", "--set", "bins=4", "--seed", 3, "--out", name
    )
    run = tracking.track(clip, "pf", (-2, 20.5, 21, 21), seed=3, bins=4)
    np.testing.assert_allclose(tracking.read_boxes(name), run.boxes, atol=1e-8)
    assert f"{run.metrics['auc']:.3f}" in printed.out
    assert "50/50" in printed.err


def test_track_saves_a_video_of_a_range_with_a_plugin(tracklens, folder):
    Path("mine.py").write_text(example_tracker())
    tracklens("track", folder, "--plugin", "mine.py", "--tracker", "template", "--frames", "5:15", "--video", "a.mp4")
    assert len(tracking.open_sequence("a.mp4")) == 10


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--box", "1,2,3"], "four numbers"),
        (["--box", "900,0,10,10"], "outside the 96×64 frame"),
        (["--no-truth"], "give a start box"),
        (["--set", "particles"], "KEY=VALUE"),
        (["--set", "particles=many"], "must be a number"),
        (["--tracker", "magic"], "no tracker 'magic'"),
        (["--preset", "best"], "no preset 'best'"),
        (["--seed", "-1"], "0 or more"),
        (["--seed", "x"], "invalid int value"),
        (["--frames", "5"], "START:STOP"),
        (["--video", "a.avi"], ".mp4 or .gif"),
        (["--out", "."], "is a folder"),
        (["--plugin", "absent.py"], "not a Python file"),
    ],
)
def test_bad_input_is_one_line_and_status_2(tracklens, folder, arguments, message):
    [line] = tracklens("track", folder, "--tracker", "pf", *arguments, status=2).err.splitlines()
    assert message in line


def test_an_input_is_never_overwritten(tracklens, folder):
    copy = shutil.copytree(folder, "copy") + "/groundtruth_rect.txt"
    before = Path(copy).read_text()
    for options in (["--truth", copy], []):
        tracklens("track", "copy", "--tracker", "pf", "--out", copy, *options, status=2)
    tracklens("benchmark", "copy", "--tracker", "pf", "--out", copy, status=2)
    tracklens("sweep", "copy", "--tracker", "pf", "--vary", "motion", "--out", copy, status=2)
    assert Path(copy).read_text() == before


def test_benchmark_prints_and_saves_its_table(tracklens, folder, clip):
    printed = tracklens("benchmark", folder.parent, "--tracker", "pf,pf:bins=4", "--workers", 1, "--results", "boxes")
    table = pd.read_csv("benchmark.csv")
    assert table["auc"].tolist()[:3] == pytest.approx(
        [tracking.track(clip, "pf", seed=s).metrics["auc"] for s in range(3)]
    )
    assert f"{table['auc'][:3].mean():.3f}" in printed.out
    assert Path("boxes/PF_bins_4+3/square.txt").exists()


@pytest.mark.skipif(not SCOREBOARD.exists(), reason="The independent scorer is not here.")
def test_benchmark_equals_an_independent_scorer(tracklens, folder):
    tracklens("benchmark", folder.parent, "--tracker", "pf", "--workers", 1)
    command = [sys.executable, SCOREBOARD, "pf", "--data", folder.parent, "--json"]
    theirs = json.loads(subprocess.check_output(command))["pf"]["ALL"]
    ours = pd.read_csv("benchmark.csv")[["auc", "precision", "center_error", "success_rate", "mean_overlap"]].mean()
    assert ours.tolist() == pytest.approx([theirs[name] for name in ("auc", "p20", "cle", "sr", "iou")])


def test_sweep_prints_a_verdict_even_without_truth(tracklens, folder):
    options = ["--tracker", "pf", "--vary", "motion=0.0375,0.2", "--workers", 1, "--out", "sweep.csv"]
    printed = tracklens("sweep", folder, "--no-truth", "--box", "4,21,21,21", *options)
    assert "has the highest mean confidence" in printed.out
    assert "0.0375" in printed.out
    assert len(pd.read_csv("sweep.csv")) == 6


def test_a_paper_experiment_runs_on_the_papers_own_sequences(tracklens):
    for name in ("Deer", "Other"):
        write_images(Path("otb", name), *moving_square(5))
    printed = tracklens("paper", "wmil-table1", "otb", "--seeds", 1, "--workers", 1).out
    assert "Deer" in printed
    assert "Other" not in printed
    assert "460.0" in printed
    assert "of update interval 10 is" in printed
    tuned = tracklens("paper", "wmil-table1", "otb", "--seeds", 1, "--workers", 1, "--preset", "tuned").out
    assert "no verdict on the paper" in tuned
    assert "reference" not in tuned


def test_the_manuals_parameter_tables_are_current(tracklens):
    manual = (DOCS / "parameters.md").read_text("utf-8")
    assert tracklens("trackers", "--markdown").out == manual, "Run: tracklens trackers --markdown > docs/parameters.md"
