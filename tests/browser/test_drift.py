import re
from pathlib import Path

import numpy as np
import pytest

from benchmarks.browser_driver import serve
from tests.clips import write_video
from tests.drift import toys

CALM = {"sequence": "data:calm", "tracker": "telling"}
PLUG_IN = """import tracking
from tests.drift import toys
tracking.register("telling", toys.Telling)
tracking.register("blind", toys.Blind)
"""


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    """With the toy trackers and their clips, one of them a video without ground truth."""
    folder = tmp_path_factory.mktemp("drift")
    for trouble in ("leap", "calm", "pole"):
        (clip := folder / "data" / trouble).mkdir(parents=True)
        sequence = toys.film(clip, trouble)
        rows = (",".join(f"{value:g}" for value in box + np.array([1, 1, 0, 0])) for box in sequence.truth)
        (clip / "groundtruth_rect.txt").write_text("\n".join(rows))
    write_video(folder / "data" / "bare.mp4", list(toys.film(tmp_path_factory.mktemp("bare"), "dimming")))
    (folder / "plug_in.py").write_text(PLUG_IN)
    plug_in = {"TRACKLENS_TRACKERS": str(folder / "plug_in.py"), "PYTHONPATH": str(Path(__file__).parents[2])}
    with serve(folder / "home", data=folder / "data", **plug_in) as running:
        yield running


def says(app, words):
    app.page.get_by_text(words).filter(visible=True).first.wait_for()
    return app.settle()


def runs_shown(app):
    return app.player.evaluate("(node) => node.player.runs.map((run) => [run.label, run.color])")


def pause(app, frame):
    app.player.evaluate("(node) => node.player.pause()")
    return app.seek(frame)


def test_three_clicks_lead_from_any_frame_to_the_onset_and_a_tested_fork(app, new_app):
    pause(app.open("track", sequence="data:leap@start=7", tracker="telling").wait_for_run(), 3)
    says(app.press("Why did it drift?"), "The true position was never sampled").wait_for_frame(13)
    assert "On frame 20 " in app.text
    assert (app.query["episode"], app.query["frame"]) == ("20", "20")
    assert app.page.locator(".tl-legend > span").count() <= 6
    strip = app.page.locator(".st-key-filmstrip .tl-chart").bounding_box()
    app.page.mouse.click(strip["x"] + strip["width"] * 0.096, strip["y"] + strip["height"] * 0.58)
    app.wait_for_frame(5)

    says(app.press("Find a fix"), "Playing on its median seed")
    assert "Found a fix" in app.text
    (unchanged, before), (_, after) = runs_shown(app)
    says(app.press("Keep this fork"), "Fork: reach")
    assert "from frame 7" in app.text
    assert (unchanged, runs_shown(app)) == ("Unchanged", [["Parent", before], ["Fork", after]])
    says(app.press("Cause"), "This run held its target")
    says(new_app().open("drift", **app.query | {"view": "fork"}), "It first differs on frame")


def test_forks_start_on_the_frame_on_screen_are_never_doubled_and_are_all_named(app):
    says(app.open("drift", **CALM, view="fork", how="freeze", frame=12), "Fork this run")
    says(app.press("Fork from this frame"), "Fork: learning off on 12–41")
    says(pause(app, 12).press("Fork from this frame"), "already has that change")
    assert app.page.locator(".st-key-forks button").count() == 2

    app.page.locator(".st-key-forks button").first.click()
    says(app, "Fork this run").press("Redraw the box")
    for frame in (40, 15):
        pause(app, frame).drag(20, 10, 50, 40).press("Fork from this frame")
        says(app, re.compile(f"^Fork: .*{frame}$"))
        app.page.locator(".tl-player[data-runs='2'][data-playing=true]").wait_for()
    says(app, "Fork: new box from frame 40; new box from frame 15")

    says(app.open("drift", **CALM, view="fork", how="freeze"), "Fork this run")
    app.player.get_by_role("button", name="Play").first.click()
    app.wait_past_frame(3)
    button = app.page.locator(".st-key-fork button")
    button.hover()
    app.page.mouse.down()
    app.page.locator(".tl-player[data-playing=false]").wait_for()
    frame = app.settle().frame()
    app.page.mouse.up()
    says(app, "Fork: learning off")
    assert app.query["fork"].split(",")[0].split("-")[0] == str(frame)


def test_a_chain_leads_to_the_blamed_update_and_reads_on_a_phone(app, new_app):
    link = {"sequence": "data:pole", "tracker": "telling", "set.rate": 0.5}
    says(app.open("drift", **link, episode="nonsense"), "hidden or out of view, and the model then learned")
    says(app.press("See that update"), "is to blame")
    assert "lead over the box that won" in app.text
    says(app.press("Skip this update"), "Fork: learning off on frame")

    phone = says(new_app(viewport={"width": 390, "height": 844}).open("drift", **link), "hidden or out of view")
    captions = phone.page.locator(".st-key-filmstrip .textpoint text")
    edges = sorted((box["x"], box["x"] + box["width"]) for box in (each.bounding_box() for each in captions.all()))
    assert len(edges) >= 4
    assert [x for pair in edges for x in pair] == sorted(x for pair in edges for x in pair)
    assert phone.page.evaluate("document.documentElement.scrollWidth") <= 390


def test_a_tracker_without_a_score_gets_a_cause_and_a_fix(app):
    says(app.open("drift", sequence="data:leap@start=14,stop=28", tracker="blind"), "blind cannot score the true box")
    assert "parted in a leap" in app.text
    says(app.press("Find a fix"), "draws no random numbers")
    says(app.press("Updates"), "No updates to audit")


def test_one_box_on_a_clip_without_truth_gives_the_onset_and_a_fix_to_find(app):
    link = {"sequence": "data:bare.mp4", "box": "16,24,16,16", "tracker": "blind", "set.lost_below": -0.12}
    says(app.open("drift", **link), "Where is the target now?").wait_for_frame(49)
    says(app.drag(114, 24, 130, 40), "An estimate, from a path that trackers made")
    assert "Find a fix" in app.text
    assert abs(int(app.query["episode"]) - toys.TROUBLE) <= 3


def test_a_run_that_holds_its_target_leads_to_one_that_does_not(app):
    says(app.open("drift", **CALM), "This run held its target")
    says(app.press("Show one that fails"), "The target was hidden")
    assert app.query["sequence"] == "demo:occlusion"
