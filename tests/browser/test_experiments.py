import re
import zipfile

import pandas as pd
import pytest
from playwright.sync_api import expect

import tracking
from benchmarks.browser_driver import serve
from tests.clips import moving_square, write_images
from tests.experiments.conftest import example_tracker

SCENE = "scene:frames=30,resolution=180"
SWEEP = {"sequence": SCENE, "tracker": "pf", "x": "motion", "values.motion": "0.05, 0.3", "seeds": 2}
TIMEOUT = {"timeout": 120_000}


def start(app):
    app.page.get_by_role("button", name="Start").first.click()
    return finished(app)


def finished(app):
    app.page.get_by_text("Click a point to play").wait_for()
    return app.settle()


def click_centre(app, locator):
    box = locator.bounding_box()
    app.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    app.page.get_by_text("Adopt these settings").wait_for()


def download(app, title):
    app.press("Download")
    with app.page.expect_download() as saved:
        app.page.get_by_text(title).click()
    app.page.keyboard.press("Escape")
    return saved.value.path()


def test_a_fork_is_compared_with_its_parent_and_an_imported_result(app, new_app):
    app.open("compare", sequence=SCENE, tracker="pf", fork="12,motion:0.4")
    app.page.locator(".tl-player[data-runs='2']").wait_for()
    run = tracking.track(SCENE, "pf")
    table = app.page.get_by_test_id("stTable").last
    expect(table).to_contain_text(f"{run.metrics['auc']:.3f}", **TIMEOUT)
    expect(table.locator("td").last).to_have_text("12")
    assert "motion 0.4 from frame 12" in app.press("Differences").page.get_by_test_id("stTable").first.inner_text()

    app.press("Add")
    result = tracking.sequences.format_boxes(run.sequence.truth).encode()
    uploader = app.page.locator("input[type=file]")
    uploader.set_input_files({"name": "short.csv", "mimeType": "text/csv", "buffer": b"1,1,5,5\n2,2,5,5\n"})
    app.page.get_by_text("has 2 rows, but").wait_for()
    uploader.set_input_files({"name": "<b>*VTD*.csv", "mimeType": "text/csv", "buffer": result})
    app.page.locator(".tl-player[data-runs='3']").wait_for()
    expect(table).to_contain_text("<b>*VTD*", **TIMEOUT)

    stranger = new_app().open("compare", **app.settle().query)
    stranger.page.locator(".tl-player[data-runs='2']").wait_for()
    assert "imported by someone else" in stranger.text


def test_a_sweep_is_estimated_run_downloaded_and_its_point_adopted(app):
    app.open("sweep", **SWEEP | {"jitter": 7, "values.motion": "0.051, 0.3"})
    expect(app.page.locator("body")).to_contain_text(re.compile(r"4 runs.*: about \d+ s"), **TIMEOUT)
    start(app)
    expected = tracking.sweep(SCENE, "pf", {"motion": [0.051, 0.3]}, seeds=2, jitter=0.07, workers=1)
    assert pd.read_csv(download(app, "Table as CSV"))["auc"].tolist() == pytest.approx(expected["auc"].tolist())
    assert len(zipfile.ZipFile(download(app, "OTB's layout")).namelist()) == 8

    app.page.reload()
    click_centre(finished(app), app.page.locator(".scatterlayer .trace").last.locator(".point").last)
    app.press("Adopt these settings").wait_for_run()
    assert (app.query["set.motion"], app.query["seed"]) == ("0.3", "0")
    app.goto("Sweep").page.get_by_text("Adopt these settings").wait_for()
    assert "Start over from the current run" in app.text


def test_a_sweep_is_cancelled_and_resumed(app):
    app.open("sweep", **SWEEP | {"values.motion": "0.11:0.5:20", "seeds": 50})
    app.page.get_by_role("button", name="Start").click()
    app.page.get_by_text("of 1,000 runs, about").wait_for()
    app.page.get_by_role("button", name="Cancel").click()
    app.page.get_by_text("Stopped after").wait_for()
    app.page.get_by_role("button", name="Resume").click()
    app.page.get_by_role("button", name="Cancel").click()
    app.page.get_by_text("Stopped after").wait_for()


def test_a_heatmap_cell_opens_the_scene_that_it_stands_for(app):
    start(app.open("sweep", **SWEEP | {"y": "scene.speed", "values.scene.speed": "0.1, 0.9", "seeds": 1}))
    click_centre(app, app.page.locator(".heatmap-label").last)
    app.press("Adopt these settings").wait_for_run()
    assert "speed=0.9" in app.query["sequence"]


@pytest.mark.parametrize(
    ("link", "message"),
    [
        ({"values.motion": "0.1:1:4000"}, "the limit is 5,000"),
        ({"base": "magic"}, "no tracker 'magic'"),
    ],
)
def test_a_bad_sweep_explains_itself(app, link, message):
    assert message in app.open("sweep", **SWEEP | link).text


def test_one_click_reruns_a_papers_experiment(app):
    app.open("sweep", sequence=SCENE, view="papers", seeds=1, **{"on.wmil": SCENE})
    app.page.get_by_role("button", name="WMIL Table 1").first.click()
    expect(finished(app).page.get_by_test_id("stTable").first).to_contain_text("460.0")


def test_own_tracker_has_widgets_and_runs_on_a_clip_without_truth(new_app, tmp_path):
    (tmp_path / "mine.py").write_text(example_tracker())
    frames, truth = moving_square(20)
    write_images(tmp_path / "data" / "Plain", frames)
    write_images(tmp_path / "data" / "Deer", frames, truth)
    with serve(tmp_path / "home", data=tmp_path / "data", TRACKLENS_TRACKERS=str(tmp_path / "mine.py")) as server:
        app = new_app(server)
        assert "has no start box yet" in app.open("sweep", sequence="data:Plain").text
        app.open("track", sequence="data:Plain", box="4,21,21,21", tracker="template").wait_for_run()
        assert "Reach" in app.text

        app.goto("Compare").page.locator(".tl-player[data-runs='2']").wait_for()
        assert "Agreement" in app.settle().text
        assert "AUC" not in app.text

        link = {"view": "benchmark", "trackers": "template|mil", "measure": "center_error", "seeds": 1}
        start(app.open("compare", sequence="data:Deer", **link))
        assert "mil (published)" in app.text
        assert "66.5" in app.text
