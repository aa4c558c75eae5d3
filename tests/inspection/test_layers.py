import io
import pickle

import numpy as np
import pytest
from PIL import Image

import tracking
from tests.inspection.clips import SEEN
from tracking import figures
from tracking.exports import Overlays, export_frame
from tracking.figures.inspection import layers
from tracking.geometry import centers
from tracking.runs import cache


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch, tmp_path):
    monkeypatch.setattr(layers, "CHUNK", 8)
    monkeypatch.setenv("TRACKLENS_HOME", str(tmp_path))


def test_the_score_layer_holds_the_models_scores_and_peaks_on_the_result(run):
    (heatmap, _), internals = figures.map_layer(run, "score").shapes(SEEN), run.inspect(SEEN)
    row, column = np.unravel_index(np.nanargmax(heatmap.values), heatmap.values.shape)
    peak = np.add(heatmap.box[:2], (np.array([column, row]) + 0.5) / len(heatmap.values) * heatmap.box.w)
    origin = internals.search.origin
    scorer = internals.model.on(internals.frame, origin, max(internals.search.reach, internals.model.settings.reach))
    assert heatmap.values[row, column] == pytest.approx(scorer.score(np.array([[*peak, *origin[2:]]]))[0], abs=1e-3)
    assert np.hypot(*peak - centers(run.boxes[SEEN])) < 0.25 * internals.box.size


def test_a_prepared_layer_plays_without_replaying_anything(clip, monkeypatch):
    run, reports = tracking.track(clip, "wmil"), []
    assert not layers.is_prepared(run, "confidence")
    layers.prepare_layer(run, "confidence", lambda *report: reports.append(report))
    assert reports == [(0, 20), (8, 20), (16, 20)]
    assert layers.is_prepared(run, "confidence")
    tip = run.inspect(19).search.scorer.confidence_map.members[0]
    monkeypatch.delattr(tracking.Run, "replay")
    shapes = [figures.map_layer(run, "confidence").shapes(frame) for frame in range(len(run))]
    assert f"\ncluster {tip}:" in shapes[19][1].tips[0]


def test_a_layer_is_the_same_after_the_cache_is_cleared_and_in_another_process(clip):
    run = tracking.track(clip, "mkb")
    layers.prepare_layer(run, "particles")
    layer = figures.map_layer(run, "particles")
    prepared = layer.shapes(12)[0].to_json()
    cache.clear()
    assert pickle.loads(pickle.dumps(layer)).shapes(12)[0].to_json() == prepared


@pytest.mark.parametrize("tracker", ["mkb", "wmil", "pf"])
def test_every_layer_shows_in_an_export_around_the_target(clip, tracker):
    run = tracking.track(clip.trim(0, 3), tracker)
    x, y, w, h = run.boxes[2].astype(int)
    for name in layers.layer_titles(run):
        bare = {"box": False, "truth": False, "trail": False, "status": False}
        png = export_frame(run, 2, Overlays(**bare, layers=(figures.map_layer(run, name),)), longest_side=320)
        changed = (np.array(Image.open(io.BytesIO(png)).convert("RGB")) != clip[2]).any(axis=2)
        assert changed[y : y + h, x : x + w].mean() > 0.1
        assert not changed[:30, -30:].any()
