"""The player's and the charts' features, on pages that hold nothing else."""

import csv
from pathlib import Path

import pytest

from benchmarks.browser_driver import serve
from tests.clips import moving_square, write_images
from tracking.geometry import overlap

SCENE = "scene:frames=30,resolution=180"
FRAMES, BOXES = moving_square(45, (160, 96))
PATH = "document.querySelector('.tl-player').player.path"
PIXEL = """({player: {stage}}, [x, y]) => {
    const [view] = stage.views;
    const at = [view.x + x * view.scale, view.y + y * view.scale];
    return [...stage.canvas.getContext('2d').getImageData(...at, 1, 1).data.slice(0, 3)];
}"""


@pytest.fixture(scope="module")
def pieces(browser, tmp_path_factory):
    script = Path(__file__).with_name("pieces_app.py")
    data = tmp_path_factory.mktemp("data")
    write_images(data / "clip", FRAMES)
    with serve(tmp_path_factory.mktemp("pieces"), data=data, base="class/room", script=script) as running:
        yield running


@pytest.fixture
def app(new_app, pieces):
    return new_app(pieces).open(sequence=SCENE, frame=5)


def pixel(app, x, y):
    return app.player.evaluate(PIXEL, [x, y])


def test_layers_follow_the_frame_and_shapes_stay_on_theirs(app):
    app.page.get_by_label("Opacity").fill("1")
    assert pixel(app, 270, 120) == [0, 255, 255]
    assert "This frame's map" in app.text
    for frame in (5, 16, 29):
        app.seek(frame)
        assert pixel(app, 10 * frame + 5, 170) == [255, 0, 255]
        assert pixel(app, 10 * frame - 5, 170) != [255, 0, 255]
    app.player.evaluate("({player}) => player.footage.seek(8)")  # As in playback, Python does not hear of it.
    assert pixel(app.wait_for_frame(8), 270, 120) != [0, 255, 255]
    assert "This frame's map" not in app.text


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


def path(app):
    """The path on screen, once it has mended and the page has been drawn from it."""
    app.page.wait_for_function(f"() => {PATH}.data.version === {PATH}.spec.version")
    app.page.locator(".tl-player[data-mending=false]").wait_for()
    return app.settle().page.evaluate(f"() => {PATH}.data")


def test_a_path_is_drawn_corrected_undone_and_exported(new_app, pieces):
    app = new_app(pieces).open("drift", sequence="data:clip@start=5,stop=40", frame=15)
    assert (app.frame(), app.page.get_by_label("Frame", exact=True).input_value()) == (10, "15")
    x, y, w, h = BOXES[15]
    shown = path(app.drag(x, y, x + w, y + h))
    assert shown["keys"] == [10]
    assert overlap(shown["boxes"], BOXES[5:40]).min() > 0.5
    assert f"labelled {shown['states'].count('s')}" in app.text
    assert path(app.drag(x + w, y + h / 2, x + w + 4, y + h / 2))["boxes"][10] == [x, y, w + 4, h]

    other_tab = app.context.new_page()
    other_tab.goto(app.page.url)
    other_tab.locator(".tl-player[data-frame='10'][data-mending=false]").wait_for()
    app.page.bring_to_front()
    app.seek(34).page.keyboard.type("xk")  # The second has no box to confirm.
    other_tab.get_by_role("button", name="Remove key").click()
    other_tab.wait_for_function(f"() => !{PATH}.data.keys.includes(10)")
    other_tab.close()
    app.page.reload()
    assert path(app.settle())["keys"] == [34]
    app.page.keyboard.press("Control+z")
    app.page.keyboard.press("Control+z")
    assert path(app.settle())["keys"] == [10]
    app.page.keyboard.press("Control+Shift+z")
    assert len(path(app.settle())["keys"]) == 1 + 1

    app.press("Add a target").press("Edit").page.get_by_label("Name", exact=True).fill("=Second <b>")
    app.page.keyboard.press("Enter")
    app.settle().page.keyboard.press("Escape")
    assert path(app.seek(0).drag(100, 5, 140, 30))["keys"] == [0]
    with app.press("Export paths").page.expect_download() as download:
        app.press("CSV")
    rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert {(row["frame"], row["name"].lstrip("'")) for row in rows} >= {("15", "Target"), ("5", "=Second <b>")}
    app.press("Make a video").page.get_by_text("Download the video").wait_for()


def test_on_a_clip_with_truth_an_edit_changes_only_its_frame(app):
    before = path(app.goto("Drift"))["boxes"]
    after = path(app.seek(12).press("Not visible"))["boxes"]
    assert after == [*before[:12], None, *before[13:]]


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
    assert app.seek(3).player.evaluate("({player}) => player.footage.picture.image instanceof HTMLCanvasElement")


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
