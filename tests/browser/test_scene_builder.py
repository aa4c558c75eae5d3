import re

import tracking
from tests.clips import moving_square, write_video

SMALL = "frames=40,resolution=180"


def preview(app):
    return app.player.evaluate("({player}) => ({truth: player.truth, labels: player.runs.map((run) => run.label)})")


def test_a_slider_changes_the_preview_and_the_link_restores_it(app, new_app):
    app.open("sequences", build=f"scene:subject=coin,{SMALL}")
    faster = f"scene:subject=coin,speed=0.21,{SMALL}"
    truth = tracking.open_sequence(faster).truth.tolist()
    assert preview(app)["truth"] != truth
    app.page.get_by_role("slider", name="Speed").press("ArrowRight")
    app.page.wait_for_url(lambda url: "0.21" in url)
    assert app.settle().query["sequence"] == faster
    assert preview(app)["truth"] == truth
    assert preview(new_app().open("sequences", **app.query))["truth"] == truth
    app.press("Track it").page.wait_for_function("() => document.title.startsWith('Track ')")
    assert app.wait_for_run().query["sequence"] == faster


def test_both_trackers_run_on_the_scene_until_it_changes(app):
    source = f"scene:subject=cup,{SMALL}"
    expected = [tracking.track(source, name, preset="paper") for name in ("mkb", "wmil")]
    app.open("sequences", build=source).press("Paper").press("Run both trackers")
    app.page.locator(".tl-player[data-runs='2']").wait_for()
    assert preview(app.settle())["labels"] == ["MKB paper", "WMIL paper"]
    assert all(f"{run.label}: AUC {run.metrics['auc']:.3f}" in app.text for run in expected)
    assert app.query["both"] == "paper"
    app.choose("Start from", "A bouncing ball").page.locator(".tl-player[data-runs='0']").wait_for()
    assert app.query["sequence"].startswith("scene:subject=ball")
    assert "AUC" not in app.text


def test_a_bad_link_explains_itself_and_leaves_a_working_builder(app):
    assert "blur must be between 0 and 1" in app.open("sequences", build="scene:blur=7").text
    app.choose("Subject", "drone")
    assert app.query["sequence"] == "scene:subject=drone,backdrop=launchpad"
    assert "must be between" not in app.text


def test_share_gives_the_scene_at_its_frame_and_never_the_upload_that_was_open_before(app, new_app, tmp_path):
    app.upload(write_video(tmp_path / "private.mp4", moving_square(5)[0]))
    upload = app.query["sequence"]
    link = app.open("sequences", sequence=upload, tab="scene").seek(9).share()
    assert not re.search("upload|shared", link)
    other = new_app().follow(link)
    assert (other.frame(), preview(other)) == (9, preview(app))
    assert "private" not in other.text
