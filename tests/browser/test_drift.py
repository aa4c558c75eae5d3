import numpy as np
import pytest

import tracking
from benchmarks.browser_driver import serve
from tests.clips import write_video

LEAP = "scene:jump=0.55,frames=40,resolution=180"
CALM = "scene:frames=24,resolution=180"


def says(app, words):
    app.page.get_by_text(words).filter(visible=True).first.wait_for()
    return app.settle()


def runs_shown(app):
    return app.player.evaluate("(node) => node.player.runs.map((run) => run.label)")


def pause(app, frame):
    app.player.evaluate("(node) => node.player.pause()")
    return app.seek(frame)


def test_three_clicks_lead_from_a_lost_target_to_a_tested_fork(app, new_app):
    app.open("track", sequence=LEAP, tracker="mkb", preset="paper", seed=2).wait_for_run()
    says(app.goto("Drift"), "The true position was never sampled")
    assert "Reach 0.5" in app.text
    says(app.press("Find a fix"), "Playing on its median seed")
    assert "Found a fix" in app.text
    assert runs_shown(app)[0] == "Unchanged"
    says(app.press("Keep this fork"), "It first differs on frame")
    assert runs_shown(app) == ["Fork", "Parent"]
    assert "first divergence" in app.text
    assert app.query["fork"].startswith("14")
    says(app.press("Cause"), "This run held its target")

    other = new_app().open("drift", **app.query | {"view": "fork"})
    says(other, "It first differs on frame")


def test_an_episode_opens_on_its_deciding_frame_and_its_filmstrip_seeks(app):
    says(app.open("drift", sequence=LEAP, tracker="wmil", preset="paper", episode="nonsense"), "never sampled")
    app.wait_for_frame(20)
    strip = app.page.locator(".st-key-filmstrip .tl-chart").bounding_box()
    app.page.mouse.click(strip["x"] + strip["width"] * 0.096, strip["y"] + strip["height"] * 0.58)
    app.wait_for_frame(12)
    assert app.query["episode"] == "20"


def test_forks_can_be_forked_and_are_listed(app):
    says(app.open("drift", sequence=CALM, tracker="mkb", preset="paper", view="fork", frame=6), "Fork this run")
    app.page.get_by_role("spinbutton", name="Particles").fill("50")
    app.page.keyboard.press("Enter")
    says(app.settle().press("Fork from frame 6"), "Fork: particles 50 from frame 6")
    assert "It first differs on frame 6" in app.text

    says(pause(app, 8).press("Skip one update").press("Fork without it"), "Fork: learning off on frame 10")
    says(pause(app, 12).press("Freeze learning").press("Fork from frame 12"), "Fork: learning off from frame 12")
    pause(app, 15).press("Redraw the box").drag(200, 40, 240, 100)
    says(app.press("Fork from frame 15"), "Fork: new box from frame 15")
    assert app.page.locator(".st-key-forks button").count() == 5

    app.page.locator(".st-key-forks button").first.click()
    says(app, "Fork this run")
    assert "fork" not in app.query
    assert app.page.locator(".st-key-forks button").count() == 5


def test_a_link_cannot_fork_a_fixed_parameter(app):
    app.open("drift", sequence=CALM, tracker="mkb", fork="5,resolution:20")
    says(app, "resolution cannot change in the middle of a run")


@pytest.mark.parametrize(("tracker", "following"), [("mkb", 15), ("wmil", 11)])
def test_the_audit_follows_the_video_and_skips_an_update(app, tracker, following):
    says(app.open("drift", sequence=CALM, tracker=tracker, preset="paper", view="updates"), "The first model")
    says(app.seek(10), "The update on frame 10")
    assert "Really background" in app.text
    says(app.press("Next"), f"The update on frame {following}")
    says(app.press("Skip this update"), f"Fork: learning off on frame {following}")


def test_a_baseline_says_what_it_cannot_show(app):
    says(app.open("drift", sequence=LEAP, tracker="mil"), "MIL cannot score the true box")
    assert "The cause is unclear" in app.text
    says(app.press("Fix"), "has no parameter that bears on this cause")
    says(app.press("Updates"), "does not show the examples")
    says(app.press("Fork"), "Drag a box around the target in the player")


def test_drawn_truth_confirms_a_suspected_episode_and_survives_a_restart(new_app, tmp_path):
    scene = tracking.open_sequence(LEAP)
    (tmp_path / "data").mkdir()
    write_video(tmp_path / "data" / "leap.mp4", list(scene))
    link = {"sequence": "data:leap.mp4", "box": ",".join(map(str, scene.truth[0])), "tracker": "mkb", "preset": "paper"}
    with serve(tmp_path / "home", data=tmp_path / "data") as server:
        app = says(new_app(server).open("drift", **link), "Suspected, not confirmed")
        app.press("Draw ground truth")
        for frame in (19, 39):
            x, y, w, h = scene.truth[frame]
            app.seek(frame).drag(x + w, y + h, x, y)
        app.seek(20).press("Target absent")
        assert "Key frames: 4 · Frames with a box: 21 of 40" in app.text
        assert "Frames with a box: 40 of 40" in app.press("Undo").text
        app.press("Target absent").seek(21).drag(*scene.truth[21, :2], *scene.truth[21, :2] + scene.truth[21, 2:])
        with app.page.expect_download() as download:
            app.press("CSV")
        download.value.save_as(tmp_path / "drawn.csv")
        port = int(server.url.rpartition(":")[2])
        app.page.goto("about:blank")

    drawn = tracking.read_boxes(tmp_path / "drawn.csv")
    assert np.isnan(drawn[20]).all()
    np.testing.assert_allclose(np.delete(drawn, 20, axis=0), np.delete(scene.truth, 20, axis=0), atol=6)

    with serve(tmp_path / "home", port, data=tmp_path / "data"):
        says(app.open("drift", **link), "Find a fix")
        assert "Suspected" not in app.text
        assert "Key frames: 5" in app.press("Ground truth").text
        assert "Key frames: 4" in app.seek(20).press("Remove key frame").text
        assert "Frames with a box: 0 of 40" in app.press("Discard").press("Discard all 4 key frames").text
        app.page.goto("about:blank")


def test_truth_can_be_drawn_on_a_trimmed_clip_before_any_run(app):
    app.open("drift", sequence=f"{CALM}@start=10", draft=1, view="truth")
    says(app, "This clip has ground truth").seek(2).press("Target absent")
    assert "Frames with a box: 2 of 14" in app.text
    says(app.open("drift", sequence=CALM, draft=1, view="truth"), "Frames with a box: 12 of 24")
    assert "Frames with a box: 24 of 24" in app.seek(12).press("Remove key frame").text


def test_a_run_that_holds_its_target_leads_to_one_that_does_not(app):
    says(app.open("drift", sequence=CALM, tracker="mkb"), "This run held its target")
    says(app.press("Show one that fails"), "The target was hidden or out of view")
    assert app.query["sequence"] == "demo:occlusion"
