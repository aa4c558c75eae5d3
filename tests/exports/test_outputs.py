import csv
import os
import subprocess
import sys

import numpy as np
import pytest

import tracking
from tests.clips import moving_square, write_images, write_video
from tracking import InputError
from tracking.cli import main
from tracking.exports import export_report, export_video

TIMES = [0, 40, 80, 200, 240, 280, 320, 360, 400, 440, 480, 520]


@pytest.fixture
def here(tmp_path, monkeypatch):
    frames, boxes = moving_square()
    folder = tmp_path / "mine"
    write_images(folder / "square", frames, boxes)
    write_video(folder / "clip.mp4", frames, times=TIMES)
    np.savetxt(folder / "clip.txt", boxes + 1)
    monkeypatch.chdir(folder)
    return folder


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_csv_has_the_frames_and_times_of_the_source(here):
    assert main(["track", "clip.mp4", "--tracker", "pf", "--frames", "2:5", "--out", "run.csv"]) == 0
    rows = csv.DictReader((here / "run.csv").read_text().splitlines())
    assert [(row["frame"], row["time"]) for row in rows] == [("2", "0.08"), ("3", "0.2"), ("4", "0.24")]


@pytest.mark.parametrize(
    "line",
    [
        "clip.mp4 --out clip.txt",
        "clip.mp4 --no-truth --out clip.txt",
        "clip.mp4 --out clip_gt.txt",
        "clip.mp4 --report link",
        "clip.mp4 --video clip.mp4",
        "clip.mp4 --out same.mp4 --video same.mp4",
        "square --out square/groundtruth_rect.txt",
        "square --report square/img/0013.png",
        "square --truth clip.txt --out clip.txt",
    ],
)
def test_no_command_writes_where_an_input_is_or_would_be(here, line, capsys):
    (here / "link").symlink_to("clip.mp4")
    before = contents(here)
    assert main(["track", "--tracker", "pf", "--box", "4,21,21,21", *line.split()]) == 2
    assert capsys.readouterr().err.count("\n") == 1
    assert contents(here) == before


def test_no_function_writes_where_an_input_is(here):
    np.savetxt("rival.txt", moving_square()[1])
    run, before = tracking.import_result(tracking.open_sequence("clip.mp4"), "rival.txt"), contents(here)
    for name in ("clip.mp4", "clip.txt", "rival.txt"):
        with pytest.raises(InputError, match=f"{name} is one of the inputs"):
            export_report(run, name)
    with pytest.raises(InputError, match="is one of the inputs"):
        tracking.save_results([tracking.import_result(run.sequence, run.boxes, "mine")], here.parent)
    assert contents(here) == before


def test_an_export_under_way_leaves_nothing_in_the_users_folder_and_a_failure_names_its_file(here):
    before = contents(here)

    def fail(done, total):
        assert contents(here) == before
        if done == total:
            raise OSError(28, "No space left on device", "elsewhere")

    with pytest.raises(InputError, match=r"^run\.mp4 could not be saved: No space left on device"):
        export_video(tracking.track("clip.mp4", "pf"), "run.mp4", progress=fail)
    assert contents(here) == before


def test_a_report_needs_no_home(here, monkeypatch):
    monkeypatch.setenv("TRACKLENS_HOME", str(here / "clip.txt" / "home"))
    assert main(["track", "clip.mp4", "--tracker", "pf", "--frames", "3:", "--report", "report.html"]) == 0
    assert "Frames 3 to 11" in (here / "report.html").read_text("utf-8")


def test_a_narrow_code_page_does_not_stop_a_command():
    command = [sys.executable, "-m", "tracking.cli", "trackers", "--markdown"]
    assert b"particles" in subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "ascii"})
