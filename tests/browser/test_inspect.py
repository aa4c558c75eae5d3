import csv
import json
import re
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import tracking
from benchmarks.browser_driver import serve
from benchmarks.inspection import answered
from tests.browser.labels import LABELS, LOWEST, WIDEST
from tests.inspection.clips import LOST, write_blackout
from tracking.figures.inspection.catalog import views_of
from tracking.figures.inspection.panel import Focus

EQUATION = "document.querySelector('.st-key-equation annotation')?.textContent"
DATA = "document.querySelector('.st-key-frame-data .js-plotly-plot')?.layout.meta.table"
PLUG_IN = 'import tracking\nfrom tests.inspection.showy import Showy\ntracking.register("showy", Showy)'


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    write_blackout(folder / "known")
    return folder, write_blackout(folder / "unknown", truth=False)[1]


@pytest.fixture(scope="module")
def data_server(browser, home, clips):
    (plug_in := clips[0] / "plug_in.py").write_text(PLUG_IN)
    root = str(Path(__file__).parents[2])
    with serve(home, data=clips[0], TRACKLENS_TRACKERS=str(plug_in), PYTHONPATH=root) as running:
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


def open_view(app, title):
    app.page.locator(".st-key-view-menu button").first.click()
    app.page.get_by_role("menuitem", name=title).click()


def expect_view(app, run, view, frame, action):
    """After the action, the page shows that frame's own equation and data, legibly and without scrolling."""
    panel = view.panel(Focus(run, frame))
    action()
    charts = (
        f"document.querySelectorAll('.tl-chart .js-plotly-plot').length === {bool(panel.figure) + len(panel.timelines)}"
    )
    app.page.wait_for_function(
        f"(text) => ({answered(frame)}) && {charts} && ({EQUATION} ?? '').includes(text)", arg=panel.equation
    )
    table = panel.figure and json.dumps(panel.figure.layout.meta["table"])
    app.page.wait_for_function(
        f"(table) => JSON.stringify({DATA} ?? null) === JSON.stringify(JSON.parse(table))", arg=table or "null"
    )
    app.page.wait_for_function(answered(frame))
    app.check()
    return [
        (view.title, frame, fault)
        for fault in app.page.evaluate(LABELS, 13) + ["too low"] * (app.page.evaluate(LOWEST) > 0)
    ]


def on_chart(app, x, y, axes):
    """Where a point of one of the figure's plots lies in the window."""
    script = """(plot, [x, y, axes]) => {
        const [{left, top}, [across, down]] = [plot.getBoundingClientRect(), axes.map((at) => plot._fullLayout[at])];
        return [left + across._offset + across.l2p(x), top + down._offset + down.l2p(y)];
    }"""
    return app.page.locator(".st-key-frame-data .js-plotly-plot").evaluate(
        script, [x, y, [f"xaxis{axes}", f"yaxis{axes}"]]
    )


def click_chart(app, *place):
    app.page.mouse.move(*on_chart(app, *place), steps=2)
    app.page.wait_for_function("document.querySelector('.st-key-frame-data .js-plotly-plot')._hoverdata")
    app.page.mouse.down()
    app.page.mouse.up()
    return app.settle()


@pytest.mark.parametrize(("tracker", "preset", "clip"), [("mkb", "tuned", "known"), ("wmil", "paper", "unknown")])
def test_every_view_on_a_tracked_frame_and_while_lost(inspect, tracker, preset, clip):
    app, run = inspect(tracker, preset, clip, frame=12)
    faults, frame = [], 12
    for view in list(views_of(run).values())[1:]:
        faults += expect_view(app, run, view, frame, partial(open_view, app, view.title))
        frame = 12 + LOST - frame
        faults += expect_view(
            app, run, view, frame, partial(app.player.evaluate, f"(node) => node.player.seek({frame})")
        )
        if clip == "unknown":
            assert not re.search("Truth|overlap|true centre", app.page.locator(".st-key-view").text_content())
    assert not faults, "\n".join(map(str, faults))


@pytest.mark.parametrize("tracker", ["mkb", "wmil"])
def test_the_page_opens_on_the_algorithm_whose_steps_lead_to_their_views_also_on_a_phone(inspect, tracker):
    app, run = inspect(tracker, frame=9, view="nonsense", choice="<b>", probe="nan,1e99", layers="affinity,,x")
    cards, buttons = views_of(run)["algorithm"].panel(Focus(run, 9)).cards, app.page.locator(".st-key-diagram button")
    assert all(words in app.text for card in cards for words in (card.title, card.numbers, card.source))
    assert run.recipe.entry.full_name in app.text
    assert app.page.evaluate(LOWEST) <= 0
    app.page.set_viewport_size({"width": 390, "height": 844})
    assert app.settle().page.evaluate(WIDEST) <= 390
    for position in (3, len(cards) - 1):
        buttons.nth(position).click()
        assert (app.settle().query["view"], app.frame()) == (cards[position].view, 9)
        assert app.page.evaluate(WIDEST) <= 390
        assert app.page.evaluate(LABELS, 13) == []
        app.press("The algorithm")


def test_a_click_on_the_video_probes_that_place_and_the_link_keeps_it(inspect):
    app, run = inspect("mkb", frame=9)
    app.click(200, 90)
    x, y = map(float, app.query["probe"].split(","))
    assert (x, y, app.query["view"]) == (pytest.approx(200, abs=1), pytest.approx(90, abs=1), "probe")
    expected = views_of(run)["probe"].panel(Focus(run, 9, point=(x, y))).figure.layout.meta["table"]
    assert app.page.evaluate(DATA) == expected
    app.page.reload()
    assert app.settle().page.evaluate(DATA) == expected


def test_next_update_three_times_and_a_reload_give_the_same_frame(inspect, tmp_path):
    app, run = inspect("mkb", "paper", view="svms")
    third = [frame for frame, events in enumerate(run.events) if "update" in events][3] + 1
    for _ in range(3):
        app.page.locator(".st-key-stop-next button").filter(visible=True).click()
        app.settle()
    assert app.frame() == third
    app.page.reload()
    assert app.settle().frame() == third

    chart = app.page.locator(".st-key-over-time-2 .tl-chart")
    area = chart.locator(".nsewdrag").bounding_box()
    app.page.mouse.click(across := area["x"] + area["width"] * 12.5 / len(run), area["y"] + 20)
    app.wait_for_frame(12).settle()
    assert chart.locator(".tl-needle").bounding_box()["x"] == pytest.approx(across, abs=3)
    with app.page.expect_download() as download:
        chart.get_by_text("CSV").click()
    download.value.save_as(path := tmp_path / "shares.csv")
    rows = list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
    assert [float(row["overlap"]) for row in rows] == pytest.approx(run.overlaps, abs=1e-5)


def test_a_clicked_svm_is_followed_into_lac_whose_map_is_named_on_the_video_and_in_files(inspect):
    app, _ = inspect("mkb", "paper", view="svms", frame=5)
    assert click_chart(app, 2, 1, 2).query["choice"] == "hog rbf"
    open_view(app, "Locality affinity")
    app.settle().page.keyboard.press("ArrowRight")
    app.player.get_by_text("A(x) · h(x) of HoG RBF, frame 6").wait_for()
    assert "update after frame 5" in app.settle().text
    chart = app.page.locator(".st-key-frame-data .tl-chart")
    chart.hover()
    with app.page.expect_download() as download:
        chart.get_by_text("SVG").click()
    assert download.value.suggested_filename.endswith("A-x-h-x-of-HoG-RBF-frame-6.svg")
    app.press("Export").page.get_by_role("dialog").get_by_text("of HoG RBF").wait_for()


def test_the_stages_step_through_a_frame_and_on_to_the_next(inspect):
    app, _ = inspect("mkb", frame=4, view="stages")
    for choice, frame in (("score", 4), ("choose", 4), ("learn", 4), ("sample", 5)):
        app.page.keyboard.press("n")
        assert (app.settle().query["choice"], app.frame()) == (choice, frame)


def test_the_superpixel_under_the_pointer_is_named_outlined_and_picked_and_its_cluster_followed(inspect):
    app, run = inspect("wmil", view="superpixels", frame=5)
    mapped = run.inspect(5).search.scorer.confidence_map
    labels, box = mapped.superpixels.labels, mapped.region.box
    borders = np.argwhere(labels[:, 1:] != labels[:, :-1])
    for row, column in borders[len(borders) // 3 :: len(borders) // 12][:4]:
        x, y = box.x + (column + 0.5) / labels.shape[1] * box.w, box.y + (row + 0.5) / len(labels) * box.h
        label = labels[row, column]
        app.page.mouse.move(*on_chart(app, x, y, 4), steps=2)
        app.page.locator(".hovertext", has_text=f"superpixel {label}:").wait_for()
    cluster, tip = mapped.members[label], app.page.locator(".hovertext").text_content()
    numbers = [mapped.confidences[label], run.inspect(5).model.clusters.confidences[cluster]]
    assert [float(each) for each in re.findall(r"[+-]\d\.\d+", tip.replace("−", "-"))] == pytest.approx(
        numbers, abs=0.006
    )
    assert app.page.locator(".tl-outline path").count() == 1
    assert f"Con_{{{label}}}" in click_chart(app, x, y, 4).page.evaluate(EQUATION)
    app.page.mouse.move(*app.on_screen(x, y))
    assert f"cluster {cluster}:" in app.player.locator(".tl-stage .tl-tip").inner_text()

    open_view(app, "Clusters of superpixels")
    assert f"Cluster {cluster}:" in app.settle().text
    assert click_chart(app, 0, 0.3, 2).query["choice"].endswith("@4")
    app.page.keyboard.press("ArrowRight")
    assert re.search(r"It is your cluster \d+, renumbered|is gone", app.wait_for_frame(6).settle().text)


def test_a_plug_ins_map_plays_with_the_video_shows_its_values_and_is_offered_to_exports(inspect, clips):
    app = inspect("pf")[0]
    app.open("inspect", **app.query | {"tracker": "showy", "frame": 4}).wait_for_run()
    app.page.locator(".st-key-layers button").get_by_text("response").click()
    app.page.wait_for_function("document.querySelector('.tl-player').player.layerShapes().length")
    app.settle().page.mouse.move(*app.on_screen(170, 90))
    assert app.player.locator(".tl-stage .tl-tip").inner_text() == "response 11"
    app.wait_for_video().page.keyboard.press("Space")
    app.page.wait_for_function(
        """() => { const {player, dataset} = document.querySelector('.tl-player');
            return dataset.frame > 15 && player.layerShapes().some((shape) => shape.kind === 'picture'); }"""
    )
    app.page.keyboard.press("Space")
    open_view(app.settle(), "Broken")
    assert "ZeroDivisionError" in app.settle().text
    app.press("Export").page.get_by_role("dialog").get_by_text("response").wait_for()


def test_a_baseline_says_what_it_cannot_show(inspect):
    assert "MIL keeps its model to itself" in inspect("mil", frame=5)[0].text
