"""The main job: bring a clip, draw a box, run a tracker, and watch it."""

import random
import re
from dataclasses import replace
from urllib.parse import urlsplit

import numpy as np
import pytest

import tracking
from benchmarks.browser_driver import READ_NUMBER, numbered, serve
from tests.clips import moving_square, write_video
from tracking.runs import History
from tracking.trackers.builtin import MKB
from tracking.ui.visitors import VISITOR_COOKIE

SCENE = "scene:frames=30,resolution=180"
LONG_SCENE = "scene:frames=3000,resolution=180"

# Draw the frame with and without the box: the pixels that differ are the overlay.
DRAWN_BOX = """({player}) => {
    const {canvas} = player.stage;
    const [without, drawn] = [{}, {box: true}].map((overlays) => {
        player.set({overlays});
        return canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data;
    });
    let [left, top, right, bottom] = [Infinity, Infinity, 0, 0];
    for (let at = 0; at < drawn.length; at += 4) {
        if (drawn[at] === without[at]) continue;
        const [x, y] = [(at / 4) % canvas.width, Math.floor(at / 4 / canvas.width)];
        [left, top, right, bottom] = [Math.min(left, x), Math.min(top, y), Math.max(right, x), Math.max(bottom, y)];
    }
    const [view] = player.stage.views;
    return [(left + right + 1) / 2 - view.x, (top + bottom + 1) / 2 - view.y].map((value) => value / view.scale);
}"""


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    """Each frame shows its own number, and a square that moves three pixels from the last."""
    frames, _ = moving_square(120, (240, 136))
    frames = [numbered(frame, number) for number, frame in enumerate(frames[::3])]
    return write_video(tmp_path_factory.mktemp("clip") / "numbered.mp4", frames)


def test_the_first_visit_plays_a_demo_run(app):
    app.open().wait_for_run()
    first = app.frame()
    app.page.locator(f".tl-player[data-playing=true]:not([data-frame='{first}'])").wait_for()
    said = ["find out why it drifts", "AUC", MKB.full_name, "Yang, Lu and Chen", MKB.tuned]
    assert [words for words in said if words not in app.text] == []
    timeline = app.page.locator(".tl-timeline").bounding_box()
    assert timeline["y"] + timeline["height"] <= 768
    with app.context.expect_page() as opened:
        app.press("Help").page.get_by_role("link", name="Read the manual").click()
    opened.value.get_by_role("heading", name="A tour of the app").wait_for()


def test_upload_draw_run_play_pause_keeps_the_overlay_on_its_frame(app, clip):
    app.upload(clip).drag(4, 45, 49, 90)
    assert app.query["box"] == "4,45,45,45"
    app.choose("Tracker", "PF").press("Run").wait_for_run().wait_for_video()
    run = tracking.track(tracking.open_sequence(clip), "pf", (4, 45, 45, 45))
    centers = run.boxes[:, :2] + run.boxes[:, 2:] / 2
    assert np.median(np.abs(np.diff(centers[:, 0]))) > 2, "A neighbouring frame's box must be told apart."

    for _ in range(3):
        app.page.locator(".tl-player[data-playing=true]").wait_for()
        app.page.wait_for_timeout(350)
        app.page.get_by_label("Pause").click()
        frame = app.settle().frame()
        assert app.player.evaluate(READ_NUMBER) == frame == int(app.query["frame"])
        assert app.player.evaluate(DRAWN_BOX) == pytest.approx(centers[frame], abs=0.6)
        app.page.keyboard.press("Space")

    for frame in random.Random(0).sample(range(len(run)), 20):
        app.player.evaluate("({player}, frame) => player.seek(frame)", frame)
        assert app.wait_for_frame(frame).player.evaluate(READ_NUMBER) == frame


def test_changed_settings_mark_the_result_as_earlier_and_it_stays_one_click_away(app):
    app.open(sequence=SCENE, tracker="pf").wait_for_run()
    app.page.get_by_label("Seed", exact=True).fill("4")
    app.page.keyboard.press("Enter")
    assert "Settings changed" in app.settle().text
    assert "AUC" not in app.text
    assert "Settings changed" in app.reload().text
    assert "seed 4" in app.press("Run").wait_for_run().page.locator(".st-key-headline").inner_text()
    rows = app.press("Runs").page.locator("[class*=st-key-open-] button")
    run = tracking.track(SCENE, "pf")
    assert re.search(rf"AUC {run.metrics['auc']:.3f} on 30 frames · box .* \d\d:.?\d\d", rows.last.inner_text())
    rows.last.click()
    assert app.settle().query["seed"] == "0"


def test_edits_survive_a_look_at_another_preset_or_tracker(app):
    app.open(sequence=SCENE, tracker="mkb", draft=1, **{"set.particles": 77})
    assert "set.particles" not in app.press("Paper").query
    assert app.press("Tuned").query["set.particles"] == "77"
    assert app.choose("Tracker", "PF").choose("Tracker", "MKB").query["set.particles"] == "77"


def test_a_run_shows_live_survives_a_reload_and_can_be_cancelled(app):
    app.page.goto(f"{app.server.url}/?sequence={LONG_SCENE}&tracker=pf&set.particles=2000")
    live = "() => document.querySelector('.tl-player')?.player.frameShapes()[0]?.frame > 20"
    app.page.wait_for_function(live)
    reached = app.frame()
    app.page.reload()
    app.page.wait_for_function(live)
    assert app.frame() > reached
    app.press("Cancel")
    assert app.page.get_by_role("button", name="Run").first.is_enabled()
    assert (app.wait_for_frame(0).query["draft"], app.query["set.particles"]) == ("1", "2000")
    assert "cancelled · box" in app.press("Runs").text

    app.page.locator(".st-key-run button").first.click()
    app.page.wait_for_function(live)
    other = app.new_tab().open("lessons")
    other.page.get_by_role("button", name="1 running").click()
    other.page.get_by_role("button", name="Cancel").click()
    other.page.get_by_role("button", name="1 running").wait_for(state="detached")
    app.page.wait_for_url(lambda url: "draft=1" in url)


def test_a_box_outside_the_frame_is_refused_and_the_last_one_kept(app):
    app.open(sequence=SCENE, box="10,20,30,40").press("Start box")
    app.page.get_by_label("x", exact=True).fill("900")
    app.page.keyboard.press("Enter")
    assert "lies outside the 320×180 frame" in app.settle().text
    assert app.query["box"] == "10,20,30,40"


def test_a_box_drawn_on_a_later_frame_starts_the_clip_there(app):
    app.open(sequence=SCENE).seek(12).drag(100, 50, 140, 120).page.wait_for_url(lambda url: "start" in url)
    assert (app.query["sequence"], app.query["box"], app.query["frame"]) == (
        f"{SCENE}@start=12,stop=30",
        "100,50,40,70",
        "12",
    )


def test_a_drawn_box_survives_a_change_of_range_and_truth_is_offered_only_where_it_is(app, clip):
    app.upload(clip).drag(4, 45, 49, 90).press("Start box")
    assert "Use the ground truth's box" not in app.text
    first = app.page.locator(".st-key-range").get_by_role("slider").first
    first.press("ArrowRight")
    app.page.wait_for_url(lambda url: "start%3D1" in url)
    assert "box" not in app.settle().query
    first.press("ArrowLeft")
    app.page.wait_for_url(lambda url: "start%3D1" not in url)
    assert app.settle().query["box"] == "4,45,45,45"

    app.open(sequence=SCENE, box="10,20,30,40", panel="start").press("Use the ground truth's box")
    assert [float(value) for value in app.query["box"].split(",")] == list(tracking.open_sequence(SCENE).truth[0])
    assert "Use the ground truth's box" not in app.text


def test_a_path_corrected_on_track_scores_the_run_as_an_estimate(app, clip):
    app.upload(clip).open(sequence=app.query["sequence"], box="4,45,45,45", tracker="pf").wait_for_run()
    assert "AUC" not in app.text
    app.press("Correct the path").seek(10).drag(34, 45, 79, 90)
    app.page.locator(".st-key-headline").get_by_text("estimate").wait_for()
    assert re.search(r"AUC\s0\.\d+.*on\s\d+(\sof\s40)?\sframes", app.reload().text)


def test_share_and_export_take_the_frame_on_screen_during_playback(app):
    app.open(sequence="scene:frames=300,resolution=90@start=20", tracker="pf").wait_for_run().wait_for_video()
    app.page.keyboard.press("Space")
    link = app.wait_past_frame(25).share()
    shown = app.frame()
    assert shown > 25
    assert f"frame={20 + shown}&" in link
    app.page.get_by_label("Play (Space)").click()
    app.wait_past_frame(shown + 5).press("Export").press("PNG")
    assert app.frame() > shown + 5
    assert f"Frame {20 + app.frame()}" in app.page.get_by_role("dialog").inner_text()


def test_track_is_readable_on_a_phone(new_app):
    app = new_app(viewport={"width": 390, "height": 844}).open(sequence=SCENE, tracker="pf").wait_for_run()
    assert app.page.locator(".st-key-headline").bounding_box()["height"] < 110
    boxes = [app.page.locator(part).first.bounding_box() for part in (".tl-player", ".st-key-export", ".st-key-tools")]
    assert all(box["x"] >= 0 and box["x"] + box["width"] <= 390 for box in boxes)
    assert boxes[0]["width"] > 350


def test_a_box_can_be_drawn_by_touch_on_a_tablet(new_app):
    app = new_app(viewport={"width": 820, "height": 1180}, has_touch=True).open(sequence=SCENE)
    session = app.context.new_cdp_session(app.page)
    for kind, points in [
        ("touchStart", [(200, 30)]),
        ("touchMove", [(230, 60)]),
        ("touchMove", [(260, 100)]),
        ("touchEnd", []),
    ]:
        touches = [dict(zip("xy", app.on_screen(*point), strict=True)) for point in points]
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})
    assert app.settle().query["box"] == "200,30,60,70"
    assert app.player.bounding_box()["width"] > 750


def test_a_link_restores_everything_and_follows_from_page_to_page(app):
    link = {
        "sequence": SCENE,
        "box": "100.5,50,40,70",
        "tracker": "pf",
        "preset": "tuned",
        "seed": "3",
        "set.motion": "0.12345",
        "set.particles": "50",
        "fork": "10,until:20,particles:30",
        "frame": "17",
        "overlays": "box,zoom",
        "v": "2",
    }
    app.open(**link).wait_for_run().wait_for_frame(17)
    assert app.page.locator(".tl-chip[aria-pressed=true]").all_inner_texts() == ["Box", "Zoom"]
    run = tracking.track(SCENE, "pf", (100.5, 50, 40, 70), seed=3, motion=0.12345, particles=50).fork(
        10, until=20, particles=30
    )
    assert np.allclose(app.player.evaluate("({player}) => player.runs[0].boxes"), run.boxes, atol=0.006)
    assert app.goto("Sequences").goto("Track").wait_for_frame(17).query == link


def test_a_tab_keeps_its_place_when_the_server_restarts(new_app, tmp_path):
    with serve(tmp_path) as server:
        app = new_app(server).open(sequence=SCENE).drag(200, 30, 260, 100).seek(7)
        link = app.query
    with serve(tmp_path, urlsplit(server.url).port):
        app.page.wait_for_event("load")
        assert (app.settle().query, app.frame()) == (link, 7)


def test_runs_from_another_release_leave_the_list_usable(app):
    app.open(sequence=SCENE, tracker="pf").wait_for_run()
    history = History(next(cookie["value"] for cookie in app.context.cookies() if cookie["name"] == VISITOR_COOKIE))
    recipe = history.list()[0].recipe
    history.add(replace(recipe, tracker="gone"))
    history.add(old := replace(recipe, seed=5))
    path = history.folder / f"{old.key}.json"
    path.write_text(path.read_text().replace('"values": {', '"values": {"retired": 1, '))
    app.press("Runs").page.get_by_role("button", name="seed 5").click()
    assert "retired" in app.settle().page.get_by_test_id("stAlert").inner_text()
    assert "AUC" in app.wait_for_run().text


def test_a_bad_link_explains_itself_and_runs_nothing(app):
    app.open(sequence=SCENE, tracker="pf", seed=77, frame=99, **{"set.particels": 50})
    assert "Did you mean particles?" in app.text
    assert "from 0 to 29, not '99'" in app.text
    assert app.player.get_attribute("data-runs") == "0"


def test_presenter_mode_hides_the_controls_and_steps_by_clicker(app):
    app.open(sequence=SCENE, tracker="pf", frame=4).wait_for_run()
    width = app.player.bounding_box()["width"]
    app.press("Present").page.keyboard.press("PageDown")
    assert app.wait_for_frame(5).player.bounding_box()["width"] > 1.3 * width
    assert not app.page.get_by_role("combobox", name="Tracker").is_visible()
    app.page.keyboard.press("Escape")
    assert "present" not in app.settle().query
