"""A plug-in gets views for what it shows and scores, and adds its own as the built-in trackers do."""

import re

import numpy as np
import pytest

import tracking
from tests.inspection import showy
from tests.inspection.test_views import check_every_view
from tracking import figures
from tracking.figures.inspection import shown
from tracking.figures.inspection.catalog import layers_of, limits_of, views_of
from tracking.figures.inspection.panel import Focus
from tracking.trackers import registry


@pytest.fixture
def plugged(clip, monkeypatch):
    monkeypatch.setattr(registry, "_entries", dict(registry._entries))
    tracking.register("showy", showy.Showy)
    return tracking.track(clip.trim(4, 12), "showy")


def panel(run, view, frame, **options):
    return views_of(run)[view].panel(Focus(run, frame, **options))


def test_each_shown_value_gets_a_view_a_step_of_the_diagram_and_if_it_has_a_place_a_layer(plugged):
    names = [f"shown-{name}" for name in ("response", "left edge", "profile", "template", "bright", "candidates")]
    assert list(views_of(plugged)) == ["algorithm", "brightness", "broken", *names, "scores", "probe", "signals"]
    assert [card.view for card in panel(plugged, "algorithm", 3).cards] == [*names, "scores", "signals"]
    assert list(layers_of(plugged)) == ["score", "response", "template", "bright", "candidates"]
    assert not limits_of(plugged)
    check_every_view(plugged, (0, 1, 2), skip=("brightness", "broken"))
    assert "did not show" in panel(plugged, "shown-candidates", 2).note


def test_a_map_lies_on_its_box_with_one_colour_bar_and_its_values_under_the_pointer(plugged):
    layer = figures.map_layer(plugged, "response")
    heatmap, tips = layer.shapes(2)
    assert (layer.bar.low, layer.bar.high) == (heatmap.low, heatmap.high) == (0, 7 * showy.RESPONSE.max())
    assert heatmap.box == tips.box == (60, 40, 120, 60)
    assert [tips.tips[label] for label in tips.labels[1]] == [f"response {at / 2:g}" for at in range(6, 12)]
    table = figures.shown_figure(plugged, 2, "response").layout.meta["table"]
    assert (table["x"][7], table["y"][7], table["value"][7]) == (90, 85, 3.5)


def test_a_large_map_keeps_its_narrow_peak():
    values = np.zeros((720, 1280))
    values[333, 777], values[5, 5] = 9, -4
    pooled = shown._pooled(values)
    assert (pooled.shape, pooled.max(), pooled.min()) == ((72, 128), 9, -4)


def test_charts_and_texts_number_frames_as_the_source_does(plugged):
    figure = figures.shown_figure(plugged, 0, "left edge")
    assert figure.layout.meta["table"]["frame"] == list(range(4, 12))
    assert (figure.data[0].x0, figure.layout.xaxis.range) == (4, (3.5, 11.5))
    assert panel(plugged, "brightness", 3).reading == "The channels of frame 7."


@pytest.mark.parametrize(
    ("frame", "down", "words"), [(3, 30, "not sampled.* 30 px away"), (2, 30, "does not say"), (3, -10, "1 less")]
)
def test_the_probe_says_why_a_better_box_lost(plugged, frame, down, words):
    x, y = plugged.inspect(frame).box.center
    probed = panel(plugged, "probe", frame, point=(x, y + down))
    assert probed.figure.layout.meta["table"]["score"][:2] == pytest.approx([-3, -abs(30 - down) / 10])
    assert re.search(words, probed.note)


def test_a_fault_in_a_plug_ins_view_is_named(plugged, monkeypatch):
    with pytest.raises(tracking.InputError, match="“Broken” of showy failed on frame 6: ZeroDivisionError"):
        panel(plugged, "broken", 2)
    monkeypatch.setattr(showy.Showy, "explanation", "no_such_module:VIEWS")
    with pytest.raises(tracking.InputError, match=r"no_such_module.* cannot be loaded"):
        views_of(plugged)
