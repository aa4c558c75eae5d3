"""The player in Firefox, in the app, in a report and in a notebook, on a clip whose frames show their numbers."""

import os
import shutil
import socket
from contextlib import contextmanager

import pytest
from marionette_driver import Wait
from marionette_driver.marionette import Marionette

import tracking
from benchmarks.browser_driver import READ_NUMBER, TIMEOUT_SECONDS, numbered, serve
from tests.clips import moving_square, write_images
from tracking.exports import export_report
from tracking.figures import style
from tracking.lessons.authoring import new_lesson, with_step
from tracking.lessons.lesson import Screen
from tracking.lessons.offline import export_lesson

FIRST, COUNT = 10, 50
PLAYER = "document.querySelector('.tl-player')"
EXERCISE = f"""
const [node, done] = [{PLAYER}, arguments[0]];
const {{player}} = node;
const boxed = (frame) => {{
    const [[view], [x, y, w]] = [player.stage.views, player.runs[0].boxes[frame]];
    const at = [view.x + (x + w / 2) * view.scale, view.y + y * view.scale];
    const drawn = [...player.stage.canvas.getContext('2d').getImageData(...at, 1, 1).data.slice(0, 3)];
    return drawn.map((part) => part.toString(16).padStart(2, '0')).join('').toUpperCase();
}};
const seen = [];
node.addEventListener('frame', ({{detail}}) => seen.push([detail, ({READ_NUMBER})(node), boxed(detail)]));
const until = async (holds) => {{ while (!holds()) await new Promise((resolve) => setTimeout(resolve, 10)); }};
(async () => {{
    player.set({{loop: false, overlays: {{box: true}}}});
    for (const frame of [17, 18, 49, 3, 30, 29, 1]) {{
        player.seek(frame);
        await until(() => node.dataset.frame == frame);
    }}
    const sought = seen.splice(0);
    player.togglePlay();
    await until(() => !player.footage.playing);
    done([sought, seen, player.footage.ready]);
}})();
"""


@contextmanager
def firefox(log):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        reason = "These tests need Firefox on the PATH."
        pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    options = {"headless": True, "gecko_log": str(log), "startup_timeout": TIMEOUT_SECONDS}
    driver = Marionette(bin=program, port=port, **options)
    try:
        driver.start_session()
        driver.timeout.script = TIMEOUT_SECONDS
        yield driver
    finally:
        driver.cleanup()


def wait_for(driver, condition):
    return Wait(driver, TIMEOUT_SECONDS).until(lambda _: driver.execute_script(f"return {condition}", sandbox=None))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("firefox")
    frames, boxes = moving_square(FIRST + COUNT, (192, 128))
    clip = write_images(folder / "data" / "clip", [numbered(frame, at) for at, frame in enumerate(frames)], boxes)
    run = tracking.track(tracking.open_sequence(clip).trim(FIRST), "pf")
    export_report(run, folder / "report.html")
    (folder / "notebook.html").write_text('<meta charset="utf-8">' + run._repr_html_(), "utf-8")
    lesson = with_step(new_lesson("Numbers"), "Watch", [("PF", run.recipe)], Screen(view="particles"))
    export_lesson(lesson, dict.fromkeys(lesson.runs, run.recipe), folder / "lesson.html")
    return folder


@pytest.fixture(scope="module")
def driver(folder):
    with firefox(folder / "gecko.log") as running:
        yield running


def check_player(driver):
    wait_for(driver, f"{PLAYER}?.dataset.runs > 0 && {PLAYER}.player.footage.decoded")
    sought, played, by_video = driver.execute_async_script(EXERCISE, sandbox=None)
    assert by_video
    assert len(played) > 5
    for frame, pixels, color in sought + played:
        assert pixels == FIRST + frame
        assert f"#{color}" in style.STATUSES.values()
    assert driver.execute_script("return document.querySelector('[aria-label=Frame]').value") == str(FIRST + COUNT - 1)


def test_the_app_plays_seeks_exactly_and_draws_boxes(driver, folder):
    with serve(folder / "home", data=folder / "data") as server:
        driver.navigate(f"{server.url}/?sequence=data:clip@start={FIRST}&tracker=pf")
        check_player(driver)
        wait_for(driver, f"location.search.includes('frame={FIRST + COUNT - 1}')")
        driver.navigate("about:blank")


def test_the_report_does(driver, folder):
    driver.navigate((folder / "report.html").as_uri())
    check_player(driver)


def test_a_notebook_does(driver, folder):
    driver.navigate((folder / "notebook.html").as_uri())
    driver.switch_to_frame(0)
    check_player(driver)


def test_a_lesson_does_with_its_view_and_equation(driver, folder):
    driver.navigate((folder / "lesson.html").as_uri() + "#2")
    check_player(driver)
    wait_for(driver, "!!document.querySelector('.tl-chart[data-drawn]')")
    wait_for(driver, "document.querySelector('math').getBoundingClientRect().height > 9")


def test_a_browser_without_the_codec_says_so(driver, folder):
    with driver.using_prefs({"media.mp4.enabled": False}):
        driver.navigate((folder / "report.html").as_uri())
        wait_for(driver, "document.querySelector('.tl-notes')?.innerText.includes('cannot play')")
