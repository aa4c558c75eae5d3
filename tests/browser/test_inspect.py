import csv
import re
from functools import partial

import numpy as np
import pytest

import tracking
from benchmarks.browser_driver import serve
from benchmarks.inspection import answered
from tests.inspection.clips import LOST, TRACKERS, write_blackout
from tracking.figures.inspection.catalog import views_of
from tracking.figures.inspection.panel import Focus

EQUATION = "document.querySelector('.st-key-equation annotation')?.textContent"
SHOWN = """() => {
    const bottom = (selector) => document.querySelector(selector).getBoundingClientRect().bottom;
    const formula = document.querySelector('.st-key-equation .katex-display');
    return {
        data: document.querySelector('.st-key-frame-data .js-plotly-plot').layout.meta.table,
        below: Math.max(bottom('.st-key-equation'), bottom('.tl-player')) - innerHeight,
        beside: formula.scrollWidth - formula.clientWidth,
    };
}"""


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    write_blackout(folder / "known")
    return folder, write_blackout(folder / "unknown", truth=False)[1]


@pytest.fixture(scope="module")
def data_server(browser, home, clips):
    with serve(home, data=clips[0]) as running:
        yield running


@pytest.fixture
def inspect(new_app, data_server, clips):
    """Opens the page on a run, and gives both."""
    app = new_app(data_server)

    def opened(tracker, preset="tuned", clip="known", **link):
        run = tracking.track(clips[0] / clip, tracker, clips[1], preset)
        box = ",".join(map(repr, clips[1]))
        return app.open("inspect", sequence=f"data:{clip}", box=box, tracker=tracker, preset=preset, **link), run

    return opened


def tab(app, title):
    return app.page.locator(".st-key-views button").get_by_text(title, exact=True)


def expect_view(app, run, view, frame, action):
    """After the action, the page shows that frame's own equation and data, beside the player and without scrolling."""
    panel = view.panel(Focus(run, frame))
    action()
    charts = f"document.querySelectorAll('.tl-chart .js-plotly-plot').length === {1 + len(panel.timelines)}"
    done = f"(text) => ({answered(frame)}) && {charts} && {EQUATION}?.includes(text)"
    app.page.wait_for_function(done, arg=panel.equation)
    app.check()
    shown = app.page.evaluate(SHOWN)
    assert shown["data"] == panel.figure.layout.meta["table"]
    assert shown["below"] <= 0, view.title
    assert shown["beside"] <= 2, view.title


@pytest.mark.parametrize(("tracker", "preset"), TRACKERS)
def test_every_view_at_the_start_before_the_first_update_and_while_lost(inspect, tracker, preset):
    app, run = inspect(tracker, preset, view="recovery", frame=LOST)
    assert run.statuses[LOST] == "lost"
    for view in views_of(run).values():
        expect_view(app, run, view, LOST, tab(app, view.title).click)
        for key, frame in (("Home", 0), ("ArrowRight", 1)):
            expect_view(app, run, view, frame, partial(app.page.keyboard.press, key))
        app.page.keyboard.press("End")
        app.page.wait_for_function(answered(LOST))


@pytest.mark.parametrize(("tracker", "preset"), TRACKERS)
def test_every_view_without_ground_truth(inspect, tracker, preset):
    app, run = inspect(tracker, preset, "unknown", view="recovery", frame=12)
    for view in views_of(run).values():
        expect_view(app, run, view, 12, tab(app, view.title).click)
        assert not re.search("Truth|overlap|true centre", app.page.locator(".st-key-charts").text_content())


def test_a_click_on_the_video_probes_that_place_and_the_link_keeps_it(inspect):
    app, run = inspect("mkb", frame=9)
    app.click(200, 90)
    x, y = map(float, app.query["probe"].split(","))
    assert (x, y, app.query["view"]) == (pytest.approx(200, abs=1), pytest.approx(90, abs=1), "probe")
    expected = views_of(run)["probe"].panel(Focus(run, 9, point=(x, y))).figure.layout.meta["table"]
    assert app.page.evaluate(SHOWN)["data"] == expected
    app.page.reload()
    assert app.settle().page.evaluate(SHOWN)["data"] == expected


def test_a_link_with_nonsense_in_it_opens_the_first_view(inspect):
    app, _ = inspect("wmil", view="lac", choice="<b>", probe="nan,1e99", layers="affinity,,x")
    assert "scatters candidate boxes" in app.text
    assert "strongest rival" in app.press("Probe").text


def test_a_time_chart_moves_the_video_and_its_data_downloads(inspect, tmp_path):
    app, run = inspect("mkb", "paper", view="svms")
    chart = app.page.locator(".st-key-feature_shares .tl-chart")
    area = chart.locator(".nsewdrag").bounding_box()
    app.page.mouse.click(area["x"] + area["width"] * 12.5 / len(run), area["y"] + 20)
    app.wait_for_frame(12).settle()
    assert chart.locator(".tl-needle").bounding_box()["x"] == pytest.approx(
        area["x"] + area["width"] * 12.5 / 20, abs=3
    )
    with app.page.expect_download() as download:
        chart.get_by_title("Download the data as CSV").click()
    download.value.save_as(path := tmp_path / "shares.csv")
    rows = list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
    assert [float(row["overlap"]) for row in rows] == pytest.approx(run.overlaps, abs=1e-5)
    app.page.locator(".st-key-stop-previous button").first.click()
    app.wait_for_frame(max(frame for frame in range(12) if "update" in run.events[frame]))


def test_the_stages_step_through_a_frame_and_on_to_the_next(inspect):
    app, _ = inspect("mkb", frame=4)
    for choice, frame in (("score", 4), ("choose", 4), ("learn", 4), ("sample", 5)):
        app.page.keyboard.press("n")
        assert (app.settle().query["choice"], app.frame()) == (choice, frame)


def test_hovering_names_a_superpixel_and_clicking_a_bar_lights_its_cluster(inspect):
    app, run = inspect("wmil", view="superpixels", frame=12)
    internals = run.inspect(12)
    app.page.mouse.move(*app.on_screen(*internals.box.center))
    tip = app.player.locator(".tl-stage .tl-tip").inner_text()
    assert re.fullmatch(r"cluster \d+\ndistance [\d.]+\nconfidence [+−][\d.]+", tip)

    app.press("Clusters")
    bar = app.page.locator(".st-key-frame-data .x2y2 .bars .point").last.bounding_box()
    app.page.mouse.move(bar["x"] + bar["width"] / 2, bar["y"] + bar["height"] / 2)
    app.page.locator(".hovertext").wait_for()
    app.page.mouse.down()
    app.page.mouse.up()
    cluster = int(app.settle().query["choice"])
    assert internals.model.clusters.confidences[cluster] == internals.model.clusters.confidences.min()
    assert f"Cluster {cluster}: {np.sum(internals.search.view.evidence.members == cluster)} superpixels" in app.text


def test_a_layer_plays_with_the_video_and_is_offered_to_exports(inspect):
    app, _ = inspect("wmil")
    app.page.locator(".st-key-layers button").get_by_text("Confidence").click()
    app.page.locator(".tl-layers", has_text="+1 target").wait_for()
    assert app.settle().query["layers"] == "confidence"
    app.wait_for_video().page.keyboard.press("Space")
    app.page.wait_for_function(
        """() => { const {player, dataset} = document.querySelector('.tl-player');
            return dataset.frame > 15 && player.layerShapes().some((shape) => shape.kind === 'picture'); }"""
    )
    app.page.keyboard.press("Space")
    app.settle().press("Export").page.get_by_role("dialog").get_by_text("Confidence").wait_for()


def test_a_baseline_says_what_it_cannot_show(inspect):
    app, _ = inspect("pf", frame=5)
    assert "no classifier, no probe" in app.text
    assert "effective" in app.text
    assert app.press("Signals").page.locator(".tl-chart").count() == 2
