"""The player's and the charts' features, on pages that hold nothing else."""

import csv
from pathlib import Path

import pytest

from benchmarks.browser_driver import serve

SCENE = "scene:frames=30,resolution=180"
PIXEL = """({player: {stage}}, [x, y]) => {
    const [view] = stage.views;
    const at = [view.x + x * view.scale, view.y + y * view.scale];
    return [...stage.canvas.getContext('2d').getImageData(...at, 1, 1).data.slice(0, 3)];
}"""


@pytest.fixture(scope="module")
def pieces(browser, tmp_path_factory):
    script = Path(__file__).with_name("pieces_app.py")
    with serve(tmp_path_factory.mktemp("pieces"), base="class/room", script=script) as running:
        yield running


@pytest.fixture
def app(new_app, pieces):
    return new_app(pieces).open(sequence=SCENE, frame=5)


def pixel(app, x, y):
    return app.player.evaluate(PIXEL, [x, y])


def test_layers_follow_the_frame_and_shapes_stay_on_theirs(app):
    app.page.get_by_label("Opacity").fill("1")
    assert pixel(app, 270, 120) == [0, 255, 255]
    for frame in (5, 16, 29):
        app.seek(frame)
        assert pixel(app, 10 * frame + 5, 170) == [255, 0, 255]
        assert pixel(app, 10 * frame - 5, 170) != [255, 0, 255]
    app.player.evaluate("({player}) => player.footage.seek(8)")  # As in playback, Python does not hear of it.
    assert pixel(app.wait_for_frame(8), 270, 120) != [0, 255, 255]


def test_keys_step_and_python_hears_of_the_last_frame(app):
    for key in ["ArrowRight"] * 6 + ["Shift+ArrowRight", "PageUp"]:
        app.page.keyboard.press(key)
    app.page.get_by_text("frame 20 note").wait_for()
    assert (app.settle().frame(), app.query["frame"]) == (20, "20")


def test_a_click_probes_in_frame_pixels_and_hovering_names_the_region(app):
    assert "note 5 120 45" in app.click(120, 45).text
    app.page.get_by_role("button", name="Side by side").click()
    assert "note 5 200 90" in app.settle().click(200, 90).text
    app.page.mouse.move(*app.on_screen(75, 80))
    assert app.page.locator(".tl-stage .tl-tip").inner_text() == "right half"


def test_a_time_chart_shares_the_cursor(app):
    area = app.page.locator(".st-key-line .nsewdrag").bounding_box()
    x = area["x"] + area["width"] * 20 / 29
    app.page.mouse.click(x, area["y"] + 30)
    app.wait_for_frame(20).settle()
    assert "frame 20 note" in app.text
    assert app.page.locator(".st-key-line .tl-needle").bounding_box()["x"] == pytest.approx(x, abs=4)


def test_a_heatmap_cell_can_be_clicked(app):
    area = app.page.locator(".st-key-grid .nsewdrag").bounding_box()
    app.page.mouse.move(area["x"] + area["width"] * 0.75, area["y"] + area["height"] * 0.75)
    app.page.locator(".st-key-grid .hovertext").wait_for()
    app.page.mouse.down()
    app.page.mouse.up()
    app.page.get_by_text("note 20 30").wait_for()


def test_a_charts_data_downloads_with_names_as_text(app):
    with app.page.expect_download() as download:
        app.page.locator(".st-key-line").get_by_label("Download the data").click()
    rows = list(csv.reader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert rows[0] == ["series", "x", "y", "value"]
    assert rows[1:] == [["'=A1<b>", str(frame), str(2 * frame), ""] for frame in range(30)]


def test_names_stay_text(app):
    assert app.text.count("<img src=x onerror=hacked()> **bold** :red[x] www.example.com :smile: $x$") == 2
    assert app.page.get_by_test_id("stMain").locator("img, a[href*=example]").count() == 0


def test_key_frames_are_drawn_on_the_frame_shown(app):
    app.goto("Drift").seek(3).drag(200, 20, 240, 70)
    assert "{3: [200, 20, 40, 50]}" in app.text
    assert "{3: [200, 20, 60, 50]}" in app.drag(240, 45, 260, 45).text
    assert "{3: [190, 30, 60, 50]}" in app.drag(230, 45, 220, 55).text


def test_the_frame_follows_to_the_next_page_even_while_playing(app):
    app.player.evaluate("({player}) => player.set({speed: 0.25, loop: false})")
    app.page.keyboard.press("Space")
    app.wait_past_frame(7).goto("Drift")
    assert app.settle().frame() >= 8
    assert app.query["frame"] == str(app.frame())


def test_stills_play_when_there_is_no_video(new_app, pieces):
    app = new_app(pieces)
    app.page.route("**/video", lambda route: route.fulfill(status=204))
    app.open(sequence=SCENE).page.keyboard.press("Space")
    app.wait_past_frame(12)
    assert not app.player.evaluate("({player}) => player.footage.ready")
    app.page.unroute("**/video")
    assert app.wait_for_video().player.get_attribute("data-playing") == "true"
    assert app.seek(3).player.evaluate("({player}) => player.footage.picture instanceof VideoFrame")


def test_a_component_ignores_data_that_arrives_after_newer_data(app):
    deliver = """async (editions) => {
        const script = performance.getEntriesByType('resource').find(({name}) => name.endsWith('/player.js'));
        const [shown, parentElement] = [[], {}];
        const mount = (await import(script.name)).inOrder(({data}) => shown.push(data));
        editions.forEach((edition) => mount({data: {edition, content: edition}, parentElement}));
        return shown;
    }"""
    assert app.page.evaluate(deliver, [2, 1, 2, 3]) == [2, 2, 3]
    edition = "(node) => node.parentElement.edition"
    before = app.player.evaluate(edition)
    assert app.seek(9).player.evaluate(edition) > before
