"""Every view can be made of every kind of frame, and making it changes nothing."""

import json
import pickle
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import plotly.graph_objects as go
import pytest

import tracking
from tests.inspection.clips import LOST, SEEN
from tracking import figures
from tracking.exports.cards import card_picture
from tracking.figures.inspection.catalog import limits_of, views_of
from tracking.figures.inspection.panel import Focus


def check_every_view(run, frames, options=2, skip=()):
    views = views_of(run)
    for view in (view for name, view in views.items() if name not in skip):
        for frame in frames:
            choices = list(view.panel(Focus(run, frame, "no such choice")).options)
            for choice in {*choices[:options], *choices[-1:]} or [""]:
                panel = view.panel(Focus(run, frame, choice))
                assert panel.reading.endswith(".")
                assert re.search(r"\d", panel.equation) or panel.cards or panel.note
                for card in panel.cards:
                    assert card.view in views
                    assert card_picture(card, Focus(run, frame)).startswith("data:image/")
                assert not re.search(r"\b(nan|inf)\b", panel.equation + panel.note)
                json.dumps([shape.to_json() for shape in panel.shapes], allow_nan=False)
                check_figure(panel.figure) if panel.figure else None
        for timeline in panel.timelines:
            check_figure(timeline(run))


def check_figure(figure):
    assert isinstance(figure, go.Figure)
    columns = json.loads(figure.to_json())["layout"]["meta"]["table"].values()
    assert len({len(column) for column in columns}) == 1


def test_every_view_shows_the_start_a_tracked_frame_and_a_loss(run):
    assert run.statuses[LOST] == "lost"
    check_every_view(run, (0, SEEN, LOST))


@pytest.mark.parametrize(
    ("tracker", "changes"),
    [
        ("mkb-s1", {}),
        ("mkb", {"learning": False, "recovery": False, "particles": 10, "reach": 0.1, "boosting": False}),
        ("spt", {}),
        ("wmil", {"selected": 1, "search": "gaussian", "rotation_step": 8}),
        ("wmil", {"pool_size": 24, "learning": False, "superpixels": False}),
    ],
)
def test_every_view_shows_variants_and_extreme_settings(clip, tracker, changes):
    check_every_view(tracking.track(clip.with_truth(None), tracker, clip.truth[0], **changes), [9], options=1)


@pytest.mark.parametrize("tracker", ["mkb", "wmil"])
@pytest.mark.parametrize("box", [(0, 0, 320, 180), (-8, 170, 300, 6)])
def test_every_view_shows_an_odd_box_on_a_single_frame(clip, tracker, box):
    check_every_view(tracking.track(clip.trim(0, 1), tracker, box), [0], options=1)


def test_every_view_follows_a_fork_with_a_new_box(run):
    check_every_view(run.fork(8, box=(100, 60, 30, 40), learning=False), [8], options=0)


def test_inspecting_in_any_order_gives_the_runs_boxes_and_changes_nothing(run):
    before = pickle.dumps((run.boxes, run.confidences, dict(run.series)))
    for frame in np.random.default_rng(0).permutation(len(run))[:3]:
        for view in views_of(run).values():
            view.panel(Focus(run, int(frame), point=(20, 20)))
    for frame in np.random.default_rng(1).permutation(len(run)):
        assert run.inspect(frame).box == tuple(run.boxes[frame])
    assert pickle.dumps((run.boxes, run.confidences, dict(run.series))) == before
    assert run.fork(3).divergence(run) is None


def test_a_new_process_sees_the_same_boxes_and_scores(clip, tmp_path):
    runs = [tracking.track(clip, tracker) for tracker in ("mkb", "wmil")]
    (path := tmp_path / "runs").write_bytes(pickle.dumps(runs))
    script = """
import json, pickle, sys
from tracking import figures
runs = pickle.load(open(sys.argv[1], "rb"))
print(json.dumps([[[*r.inspect(i).box, figures.probe_parts(r, i).layout.meta] for i in (17, 2, 19)] for r in runs]))
"""
    seen = json.loads(subprocess.run([sys.executable, "-c", script, path], capture_output=True, check=True).stdout)
    assert seen == [[[*run.boxes[i], figures.probe_parts(run, i).layout.meta] for i in (17, 2, 19)] for run in runs]


def test_a_baseline_says_what_it_cannot_show_and_shows_the_rest(clip):
    check_every_view(tracking.track(clip, "pf"), (0, LOST))
    runs = tracking.track(clip, "mil"), tracking.import_result(clip, clip.truth)
    assert [list(views_of(run)) for run in runs] == [["signals"], ["signals"]]
    for run, words in zip(runs, ("MIL keeps its model", "only boxes"), strict=True):
        assert words in limits_of(run)
        check_every_view(run, (0, LOST))


@pytest.mark.parametrize(
    ("tracker", "call", "message"),
    [
        ("wmil", lambda run: figures.lac_maps(run, 3), "WMIL does not compute"),
        ("wmil", figures.feature_shares, "WMIL has no SVMs"),
        ("mkb", figures.likelihood_over_time, "MKB has no weak classifiers"),
        ("pf", figures.recovery_over_time, "PF has no test for drift"),
        ("mkb", lambda run: figures.training_bags(run, 3), "MKB does not compute"),
        ("mkb", lambda run: figures.svm_grid(run, 99), "no frame 99"),
        ("mkb", lambda run: figures.lac_maps(run, 3, "hog"), "no SVM 'hog'.*hog rbf"),
        ("mkb", lambda run: figures.boosting_round(run, 3, 0), "no round 0"),
        ("mkb", lambda run: figures.frame_stage(run, 3, "think"), "sample, score, choose, learn"),
        ("mkb", lambda run: figures.probe_parts(run, 3, (900, 0, 9, 9)), "outside"),
        ("mkb", lambda run: figures.map_layer(run, "superpixels"), "It has: particles, score, affinity"),
    ],
)
def test_a_figure_that_cannot_be_made_says_why(clip, tracker, call, message):
    with pytest.raises(tracking.InputError, match=message):
        call(tracking.track(clip, tracker))


def test_the_manuals_examples_run(clip, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    manual = (Path(__file__).parents[2] / "docs" / "inspect.md").read_text("utf-8")
    names = {}
    for example in re.findall(r"```python\n(.*?)```", manual, re.DOTALL):
        exec(example.replace(".show()", ".to_json()"), names)
    assert names["Still"].explanation.views["brightness"].panel(Focus(tracking.track(clip, "mkb"), 5)).figure.data
    for name in re.findall(r"`(\w+)\(run", manual):
        assert callable(getattr(figures, name))
