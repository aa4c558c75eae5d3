from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tracking
from tracking.cli import main
from tracking.geometry import centers

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_correlation_filter_shows_and_scores_the_response_that_it_follows(clip, monkeypatch):
    monkeypatch.setenv("TRACKLENS_TRACKERS", str(EXAMPLES / "correlation_filter.py"))
    run = tracking.track(clip, "correlation")
    assert run.metrics["success_rate"] == 1
    internals = run.inspect(30)
    response, region = internals.shown["response"], internals.shown_boxes["response"]
    row, column = np.unravel_index(response.argmax(), response.shape)
    assert (region.x + column * region.w / 64, region.y + row * region.h / 64) == pytest.approx(centers(run.boxes[30]))
    chosen, aside, far = run.scorer(30)(run.boxes[30] + np.outer([0, 6, 40], [1, 0, 0, 0]))
    assert chosen == pytest.approx(response.max())
    assert chosen > max(aside, far)


def test_shown_values_reach_the_csv_and_the_video(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("TRACKLENS_TRACKERS", str(EXAMPLES / "correlation_filter.py"))
    monkeypatch.chdir(tmp_path)
    command = ["track", str(folder), "--tracker", "correlation", "--frames", ":5", "--out", "run.csv", "--video"]
    assert main([*command, "plain.mp4"]) == main([*command, "layered.mp4", "--layer", "response"]) == 0
    run = tracking.track(tracking.open_sequence(folder).trim(0, 5), "correlation")
    np.testing.assert_allclose(pd.read_csv("run.csv")["shown_sharpness"], run.series["sharpness"])
    plain, layered = (tracking.open_sequence(name)[3].astype(int) for name in ("plain.mp4", "layered.mp4"))
    assert np.abs(plain - layered)[25:35, 10:25].mean() > 10


def test_sam_follows_the_walker_and_its_masks_need_no_replay(monkeypatch, updates):
    pytest.importorskip("transformers", reason="SAM 2.1 needs torch and transformers, and takes minutes")
    monkeypatch.setenv("TRACKLENS_TRACKERS", str(EXAMPLES / "sam2_tracker.py"))
    run = tracking.track(tracking.open_sequence("demo:walk").trim(0, 10), "sam2")
    updates.clear()
    masks = [run.inspect(frame).shown["mask"] for frame in range(10)]
    print(run.metrics, run.fps)
    assert not updates
    assert [mask.sum() for mask in masks] == run.series["area"].tolist()
    assert run.metrics["mean_overlap"] > 0.6
