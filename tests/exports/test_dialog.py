import av
import pytest
from streamlit.testing.v1 import AppTest

from tracking.runs import jobs


def page():
    import tracking
    from tracking.figures.shapes import Heatmap, Layer
    from tracking.ui.exports import downloads
    from tracking.ui.visitors import library

    run = tracking.track(library().open("scene:frames=12,resolution=90"), "pf")
    white = Heatmap([[1]], tracking.Box(0, 0, 160, 90), ("#000000", "#FFFFFF"), 0, 1)
    downloads(run, layers=[Layer("white", "White", lambda _: [white])])


def press(app, label):
    return next(button for button in app.button if button.label == label).click().run()


def test_the_video_has_the_pages_heatmap_and_the_chosen_frames():
    app = press(AppTest.from_function(page, default_timeout=120).run(), "Export")
    app.slider(key="export-opacity").set_value(1.0)
    app.slider(key="export-frames-0-11").set_range(3, 7).run()
    press(app, "Make the MP4")
    assert not app.exception
    with av.open(str(jobs.find(app.session_state["export-wanted"]).result(timeout=300))) as file:
        corners = [frame.to_ndarray(format="rgb24")[-1, -1, 0] for frame in file.decode(video=0)]
    assert corners == pytest.approx([255] * 5, abs=8)
    assert "Download the MP4" in app.run().get("link_button")[0].proto.label
