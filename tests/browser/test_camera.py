"""The live camera, against Chromium's fake one."""

import numpy as np
import pytest
from skimage import data

import tracking
from benchmarks.browser_driver import chromium_path
from benchmarks.camera import STEPS, draw_on_camera, fake_camera
from tracking.geometry import Box

TARGET = Box(270, 170, 100, 120)
SLOW_LINK = """(() => {
    const send = WebSocket.prototype.send;
    let waiting = window.mostWaiting = 0;
    addEventListener('step', () => waiting--, true);
    WebSocket.prototype.send = function (data) {
        if (!(data instanceof Blob)) return send.call(this, data);
        window.mostWaiting = Math.max(window.mostWaiting, ++waiting);
        setTimeout(() => send.call(this, data), 200);
    };
})()"""
NOTE_BOXES = """(node) => node.addEventListener('step', ({detail: {index}}) => {
    (window.boxes ??= [])[index] = node.camera.latest.box.box;
})"""


def frames():
    """A face that sways a little, and is covered for half a second in every three."""
    ground, face = np.repeat(np.tile(data.gravel(), 2)[:480, :640, None], 3, axis=2), data.astronaut()[60:180, 175:275]
    for index in range(90):
        frame, x = ground.copy(), 270 + round(4 * np.sin(index * np.pi / 15))
        frame[170:290, x : x + 100] = face
        if index >= 75:
            frame[130:330, 230:410] = 30, 60, 160
        yield frame


@pytest.fixture(scope="module")
def filming(browser, tmp_path_factory):
    arguments = fake_camera(frames(), tmp_path_factory.mktemp("camera") / "camera.y4m")
    with browser.browser_type.launch(executable_path=chromium_path(), args=arguments) as running:
        yield running


def follow_the_face(app):
    app.page.locator(".tl-camera[data-phase=aiming]").wait_for()
    app.page.wait_for_function("document.querySelector('.tl-camera video').currentTime % 3 < 1.2")
    draw_on_camera(app, TARGET)
    return app.page.locator(".tl-camera")


def test_a_covered_target_pauses_learning_and_the_kept_clip_gives_the_same_run(new_app, filming, home):
    app = new_app(browser=filming, permissions=["camera"]).open().wait_for_run().choose("Sequence", "Camera")
    stored = {*home.glob("library/uploads/*")}
    app.page.locator(".tl-camera").evaluate(NOTE_BOXES)
    camera = follow_the_face(app)
    app.page.wait_for_function(
        "(({latest}) => latest?.paused && latest.status === 'lost')(document.querySelector('.tl-camera').camera)"
    )
    app.page.wait_for_function("document.querySelector('.tl-camera').camera.latest.status === 'tracking'")
    assert "HoG linear" in app.text
    app.page.get_by_text("Lac", exact=False).first.click()
    app.settle()
    camera.evaluate(STEPS, 5)
    app.press("Stop")
    assert {*home.glob("library/uploads/*")} == stored

    seen = app.page.evaluate("boxes")
    app.press("Keep as a clip").wait_for_run()
    assert app.query["fork"].endswith("lac:false")
    assert "camera" not in app.query
    assert app.player.evaluate("({player}) => player.runs[0].boxes") == seen
    (clip,) = ({*home.glob("library/uploads/*")} - stored).pop().glob("files/*")
    assert (np.diff(tracking.open_sequence(clip).times) > 0).all()
    assert "step by step" in app.goto("Inspect").text


def test_a_slow_link_drops_pictures_and_only_the_last_minute_need_be_kept(new_app, filming):
    app = new_app(browser=filming, permissions=["camera"])
    app.page.add_init_script(SLOW_LINK)
    app.open(camera=1, tracker="wmil")
    assert app.page.locator(".tl-camera").get_attribute("data-phase") == "off"
    camera = follow_the_face(app.press("Start the camera"))
    steps = camera.evaluate(STEPS, 8)
    assert [step["index"] for step in steps] == list(range(steps[0]["index"], steps[0]["index"] + 8))
    assert app.page.evaluate("mostWaiting") == 1
    camera.evaluate("({camera: {take}}) => (take[0].time -= 100_000)")
    assert "may differ from what you saw" in app.press("Stop").text
    count = camera.evaluate("({camera}) => camera.take.length")
    app.press("Keep the last minute").wait_for_run()
    assert 1 < app.player.evaluate("({player}) => player.spec.clip.count") < count


def test_a_refusal_no_camera_and_a_plain_address_each_say_what_to_do(new_app, filming):
    app = new_app(browser=filming, permissions=[]).open(camera=1).press("Start the camera")
    app.page.get_by_text("Allow it with the icon beside the address").wait_for()

    app = new_app(permissions=["camera"])
    app.page.add_init_script(
        "navigator.mediaDevices.getUserMedia = async () => { throw new DOMException('', 'NotFoundError'); }"
    )
    app.open(camera=1).press("Start the camera").page.get_by_text("No camera was found").wait_for()
    app.page.add_init_script("Object.defineProperty(window, 'isSecureContext', {value: false})")
    app.reload().press("Start the camera").page.get_by_text("on this computer or on HTTPS").wait_for()
