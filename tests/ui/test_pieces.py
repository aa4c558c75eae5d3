"""The pieces that need no browser."""

import json
import math
import time
from dataclasses import dataclass

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

import tracking
from tracking.figures import style
from tracking.figures.player import APP_FOLDER, player_html, player_spec
from tracking.figures.shapes import Dots, Heatmap, Line, Mark, Rect, listed
from tracking.geometry import Box
from tracking.trackers.registry import entries
from tracking.ui import proxies

SCENE = "scene:frames=30,resolution=180"


def test_a_scale_runs_between_its_ends_and_nan_is_clear():
    colors = style.colorize([-5, 0, 1, 2, np.nan], ("#000000", "#FF6400"), 0, 2)
    assert colors[:4].tolist() == [[0, 0, 0, 255], [0, 0, 0, 255], [128, 50, 0, 255], [255, 100, 0, 255]]
    assert colors[4, 3] == 0


def test_what_is_absent_is_left_out_of_the_json():
    assert listed([[1.234, 2], [np.nan, 3]]) == [[1.23, 2], None]
    shapes = [
        Rect(Box(math.nan, 0, 1, 1), angle=np.float32(3), fill=np.float32(0.5)),
        Line([(0, 0), (math.inf, 1)]),
        Dots([(math.nan, 0), (4, 5)], values=[0, 1], scale=("#000000", "#FFFFFF")),
        Dots(np.empty((0, 2))),
        Heatmap([[math.nan]], Box(0, 0, 1, 1)),
        Mark(np.int64(3)),
    ]
    rect, line, dots, none, _, mark = json.loads(json.dumps([each.to_json() for each in shapes], allow_nan=False))
    assert (rect["kind"], line["points"], none["points"], mark["stop"]) == ("absent", [[0, 0]], [], 3)
    assert (dots["points"], dots["colors"]) == ([[4, 5]], ["#ffffff"])


def test_a_label_cannot_close_the_standalone_players_script():
    page = player_html([tracking.track(SCENE, "pf")], b"", labels=["</script><!--"])
    assert (page.count("</script>"), page.count("<!--")) == (1, 0)


def test_the_player_counts_time_at_the_rate_that_the_video_really_has():
    phone_clip = tracking.open_sequence(SCENE).changed(fps=30.0004)  # A frame adrift after 75,000 of them.
    assert player_spec(phone_clip, [], [])["clip"]["fps"] == 30


def test_a_proxy_is_made_in_the_background_with_every_frame():
    sequence = tracking.open_sequence(f"{SCENE},seed=91").trim(3, 20)
    assert proxies.proxy(sequence) is None
    deadline = time.monotonic() + 120
    while (path := proxies.proxy(sequence)) is None and time.monotonic() < deadline:
        time.sleep(0.05)
    copy = tracking.open_sequence(path)
    assert len(copy) == 17
    assert np.argmin([np.abs(frame.astype(int) - copy[9][:180]).mean() for frame in sequence]) == 9


def widgets_of(values):
    import streamlit as st

    from tracking import ui

    st.session_state["p-more"] = True
    st.session_state["edited"] = ui.parameter_widgets(values, key="p")


@pytest.mark.parametrize(
    ("tracker", "preset"),
    [(name, preset) for name in ("mkb", "wmil", "pf") for preset in entries()[name].parameters_type.presets],
)
def test_every_parameter_has_a_widget_with_help_that_starts_at_its_preset(tracker, preset):
    values = entries()[tracker].parameters(preset)
    app = AppTest.from_function(widgets_of, args=(values,), default_timeout=60).run()
    shown, declarations = {}, values.declarations()
    for group in {declaration.group for declaration in declarations.values()}:
        app.session_state["p-group"] = group
        app.run()
        for widget in (*app.slider, *app.number_input, *app.toggle, *app.selectbox):
            name = widget.key.removeprefix("p-")
            shown[name] = widget.value
            assert declarations[name].help in widget.help
    assert shown == {name: getattr(values, name) for name in values.in_use()}
    assert app.session_state["edited"] == values


def test_an_edit_comes_back_in_its_own_type_even_without_bounds():
    @dataclass(frozen=True)
    class Own(tracking.Parameters):
        gain: float = tracking.parameter(0.0, help="Unbounded.")
        count: int = tracking.parameter(3, low=1, high=9, help="Bounded.")

    app = AppTest.from_function(widgets_of, args=(Own(),), default_timeout=60).run()
    app.number_input("p-gain").set_value(-2.5).run().slider("p-count").set_value(7).run()
    assert app.session_state["edited"] == Own(-2.5, 7)


def test_the_app_opens_a_link_without_a_browser():
    run = tracking.track(SCENE, "pf")
    app = AppTest.from_file(APP_FOLDER / "app.py", default_timeout=120)
    app.query_params.update(sequence=SCENE, tracker="pf")
    assert not app.run().exception
    assert any(f"**{run.metrics['auc']:.3f}**" in text.value for text in app.markdown)
