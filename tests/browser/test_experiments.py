import re
import shutil
import zipfile

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

import tracking
from benchmarks.browser_driver import serve
from tests.clips import moving_square, write_images, write_zip
from tests.experiments.conftest import example_tracker

SCENE = "scene:frames=30,resolution=180"
GRID = {"tracker": "pf", "x": "motion", "values.motion": "0.05, 0.3", "seeds": 2}
SWEEP = {"sequence": SCENE, **GRID}
TIMEOUT = {"timeout": 120_000}
FRAMES, TRUTH = moving_square(20)
ONE_BASED = np.array([1, 1, 0, 0])
SLOW = """
import time

class Slow(tracking.Tracker):
    def start(self, frame, box, random):
        self.place = box
        return tracking.Step(box)

    def advance(self, frame, random):
        time.sleep(0.1)
        return tracking.Step(self.place)

tracking.register("slow", Slow)
"""


@pytest.fixture(scope="module")
def lab(tmp_path_factory, browser):
    """A server with a data folder and a plug-in."""
    root = tmp_path_factory.mktemp("lab")
    (root / "mine.py").write_text(example_tracker() + SLOW)
    write_images(root / "data" / "Plain", FRAMES)
    write_images(root / "data" / "Deer", FRAMES, TRUTH)
    jogging = write_images(root / "data" / "Jogging", FRAMES[:10])
    for number, boxes in enumerate([TRUTH[:10], np.tile([60, 5, 20, 20], (10, 1))], 1):
        np.savetxt(jogging / f"groundtruth_rect.{number}.txt", boxes + ONE_BASED, "%g", ",")
    with serve(root / "home", data=root / "data", TRACKLENS_TRACKERS=str(root / "mine.py")) as server:
        yield server


def button(app, name):
    return app.page.get_by_role("button", name=re.compile(rf"(^| ){name}$")).filter(visible=True).last


def start(app):
    button(app, "Start").click()
    return finished(app)


def finished(app):
    button(app, "Download").wait_for()
    return app.settle()


def add_sequence(app, title):
    app.page.get_by_role("combobox", name="Sequences").click()
    app.page.keyboard.type(title)
    app.page.get_by_role("option", name=title, exact=True).click()
    app.page.keyboard.press("Escape")
    return app.settle()


def click_centre(app, locator):
    box = locator.bounding_box()
    app.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    app.page.get_by_text("Adopt these settings").wait_for()
    return app.settle()


def saved_by(app, control):
    with app.page.expect_download() as saved:
        control.click()
    return saved.value.path()


def download(app, title):
    button(app, "Download").click()
    path = saved_by(app, app.page.get_by_text(title))
    app.page.keyboard.press("Escape")
    return path


def plotted(app):
    return app.page.locator(".js-plotly-plot").first.evaluate("(plot) => plot.data.map((trace) => trace.y)")


def test_a_fork_is_compared_with_its_parent_and_an_imported_result(app):
    app.open("compare", sequence=SCENE, tracker="pf", fork="12,motion:0.4")
    app.page.locator(".tl-player[data-runs='2']").wait_for()
    run = tracking.track(SCENE, "pf")
    table = app.page.get_by_test_id("stTable").last
    expect(table).to_contain_text(f"{run.metrics['auc']:.3f}", **TIMEOUT)
    assert "OTB protocol, 30 frames" in app.settle().text
    assert app.player.locator(".tl-stage").bounding_box()["width"] > 700

    chart = app.page.locator(".tl-chart").first
    assert "motion 0.4 from frame 12" in saved_by(app, chart.get_by_label("as SVG")).read_text("utf-8")
    assert Image.open(saved_by(app, chart.get_by_label("as PNG"))).size == (2160, 1260)
    assert "motion 0.4 from frame 12" in app.press("Differences").page.get_by_test_id("stTable").first.inner_text()

    app.press("Add")
    boxes = run.sequence.truth.copy()
    boxes[17:, :2] = 0
    result = tracking.sequences.format_boxes(boxes).encode()
    uploader = app.page.locator("input[type=file]")
    uploader.set_input_files({"name": "short.csv", "mimeType": "text/csv", "buffer": b"1,1,5,5\n2,2,5,5\n"})
    app.page.get_by_text("has 2 rows, but").wait_for()
    expect(uploader).to_have_count(1, **TIMEOUT)  # The used one stays until the rerun ends.
    app.settle()
    uploader.set_input_files({"name": "<b>*VTD*.csv", "mimeType": "text/csv", "buffer": result})
    app.page.locator(".tl-player[data-runs='3']").wait_for()
    expect(table).to_contain_text("<b>*VTD*", **TIMEOUT)
    expect(table.locator("td").last).to_have_text("17")


def test_a_sweep_on_another_clip_stays_itself_while_its_runs_are_inspected_and_adopted(new_app, lab):
    app = new_app(lab).open("sweep", **SWEEP | {"seeds": 3})
    app.page.get_by_role("combobox", name="Sequences").press("Backspace")
    add_sequence(app.settle(), "Deer")
    expect(app.page.locator("body")).to_contain_text(re.compile(r"6 runs\. They take about \d+ s"), **TIMEOUT)
    before = plotted(start(app))
    expected = tracking.sweep(lab.home.parent / "data" / "Deer", "pf", {"motion": [0.05, 0.3]}, workers=1)
    assert pd.read_csv(download(app, "Table as CSV"))["auc"].tolist() == pytest.approx(expected["auc"].tolist())
    assert len(zipfile.ZipFile(download(app, "OTB's layout")).namelist()) == 12

    best = int(tracking.summarize(expected)["mean"].argmax())
    click_centre(app, app.page.locator(".scatterlayer .trace").last.locator(".point").nth(best))
    app.choose("Repeat", "Deer, seed 2").page.get_by_role("button", name="Inspect").click()
    app.page.wait_for_url("**/inspect?*seed=2*")
    assert app.settle().query["box"] != "4,21,21,21"
    assert plotted(app.goto("Sweep")) == before

    app.press("Adopt these settings").wait_for_run()
    adopted = [app.query[name] for name in ("sequence", "set.motion", "seed", "box")]
    assert adopted == ["data:Deer", ("0.05", "0.3")[best], "0", "4,21,21,21"]


def test_a_running_sweep_is_found_again_and_is_cancelled_resumed_and_deleted(new_app, lab):
    link = {"on": "data:Deer|data:Jogging@target=1", "x": "tracker", "values.tracker": "slow, pf", "seeds": 50}
    app = new_app(lab).open("sweep", base="pf", **link)
    button(app, "Start").click()
    running = app.page.get_by_text("of 200 runs, about")
    running.wait_for()
    app.goto("Track").page.go_back()
    running.wait_for()
    app.goto("Track").page.reload()
    app.settle().page.get_by_test_id("stTopNavLink").filter(has_text="Sweep", visible=True).click()
    running.wait_for()

    app, first = app.new_tab(), app
    first.page.goto("about:blank")
    app.open("sweep", sequence=SCENE).press("Saved").page.get_by_text("Running:").wait_for()
    button(app, "Open").click()
    app.page.locator(".st-key-sweep-cancel button").click()
    app.page.get_by_text("No setting is named best").wait_for()
    button(app, "Resume").click()
    app.page.locator(".st-key-sweep-cancel button").click()
    app.page.get_by_text("Stopped after").first.wait_for()
    app.settle().press("Saved").press("Delete").page.get_by_text("that you start is kept here").wait_for()
    assert "Stopped after" not in app.text


def test_compare_and_a_started_sweep_on_an_upload_are_shared_and_deleted_with_it(app, new_app, tmp_path):
    app.upload(write_zip(tmp_path / "Mine.zip", write_images(tmp_path / "Mine", FRAMES[:9], TRUTH[:9])))
    source, stranger = app.query["sequence"], new_app()
    app.open("compare", sequence=source, tracker="pf", fork="4,motion:0.4")
    app.page.locator(".tl-player[data-runs='2']").wait_for()
    app.press("Add").press("MIL").page.locator(".tl-player[data-runs='3']").wait_for()
    app.page.keyboard.press("Escape")
    stranger.follow(app.settle().share())
    stranger.page.locator(".tl-player[data-runs='3']").wait_for()
    assert plotted(stranger.settle()) == plotted(app)

    start(app.open("sweep", sequence=source, box="6,22,20,20", **GRID))
    stranger.follow(app.share())
    assert plotted(finished(stranger)) == plotted(app)
    assert "starts from the box 6, 22, 20×20" in stranger.text

    app.open("sequences", sequence=source, tab="clip").press("Delete").press("Delete for good")
    app.open("sweep").press("Saved").page.get_by_text("that you start is kept here").wait_for()


def test_a_benchmark_starts_from_the_truth_takes_rivals_and_opens_a_loss_on_drift(new_app, lab, tmp_path):
    app = new_app(lab).open("track", sequence="data:Deer", box="60,5,20,20", tracker="template").wait_for_run()
    assert "Reach" in app.text
    assert "Use the ground truth's box" in app.goto("Sweep").text
    link = {"view": "benchmark", "trackers": "template|mil", "measure": "center_error", "seeds": 1}
    app.open("compare", **app.goto("Compare").query | link)
    add_sequence(add_sequence(app, "Jogging.1"), "Jogging.2")
    (rival := tmp_path / "results" / "Still").mkdir(parents=True)
    for name, box, count in (("Deer", TRUTH[0], 20), ("Jogging-1", TRUTH[0], 10), ("Jogging-2", (60, 5, 20, 20), 10)):
        np.savetxt(rival / f"{name}.txt", np.tile(box + ONE_BASED, (count, 1)), "%g", ",")
    app.press("Add results").page.locator("input[type=file]").first.set_input_files(rival.parent)
    app.page.get_by_text("Results (1)").wait_for()
    app.page.keyboard.press("Escape")
    shutil.rmtree(rival)

    table = pd.read_csv(download(start(app.settle()), "Table as CSV"))
    assert table["x"].tolist() == [4, 4, 60] * 3
    assert "OTB protocol, 3 sequences, 40 scored frames" in app.text
    assert f"Still [{table['auc'][6:].mean():.3f}]" in app.page.locator(".legend").first.text_content()
    assert "Still &" in saved_by(app, button(app, "LaTeX")).read_text()
    assert {"success.svg", "precision.png", "overall.md"} < {*zipfile.ZipFile(download(app, "for a paper")).namelist()}
    app.press("By cause").page.get_by_text("Frames lost by cause").wait_for()

    app.press("By sequence").choose("Sort by where", "Still")
    rows = pd.read_csv(saved_by(app, button(app, "CSV").first))
    assert rows.loc[0, ["Sequence", "MIL (published)"]].tolist() == ["Deer", 66.5]
    app.press("Open Still on Deer in Drift").page.wait_for_url("**/drift?*result=*")
    grid = app.settle().goto("Compare").page.get_by_test_id("stDataFrame")
    grid.locator("td").first.wait_for(state="attached")
    grid.click(position={"x": 0.3 * grid.bounding_box()["width"], "y": 50})
    app.page.wait_for_url("**/drift?*tracker=template*")


def test_a_heatmap_cell_opens_the_scene_that_it_stands_for(app):
    start(app.open("sweep", **SWEEP | {"y": "scene.speed", "values.scene.speed": "0.1, 0.9", "seeds": 1}))
    click_centre(app, app.page.locator(".heatmap-label").last).press("Adopt these settings").wait_for_run()
    assert "speed=0.9" in app.query["sequence"]


def test_a_bad_sweep_explains_itself(app):
    assert "the limit is 5,000" in app.open("sweep", **SWEEP | {"values.motion": "0.1:1:4000"}).text
    assert "no tracker 'magic'" in app.open("sweep", **SWEEP | {"base": "magic"}).text


def test_a_papers_experiment_is_estimated_before_it_starts(new_app, lab):
    app = new_app(lab).open("sweep", view="papers", seeds=1).press("WMIL Table 1")
    expect(app.page.locator("body")).to_contain_text(re.compile(r"4 runs\. They take about"), **TIMEOUT)
    assert app.query["on"] == "data:Deer"
    expect(start(app).page.get_by_test_id("stTable").first).to_contain_text("460.0")


def test_a_clip_without_truth_is_compared_by_agreement(new_app, lab):
    app = new_app(lab)
    assert "has no start box yet" in app.open("sweep", sequence="data:Plain").text
    text = app.open("sweep", sequence="data:Plain", box="4,21,21,21", tracker="template").text
    assert "ground truth's box" not in text
    app.goto("Compare").page.locator(".tl-player[data-runs='2']").wait_for()
    assert "Agreement" in app.settle().text
    assert "AUC" not in app.text
