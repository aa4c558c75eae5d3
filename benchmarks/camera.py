"""The live camera, with Chromium's fake one fed from a file."""

import statistics
from collections.abc import Iterable, Iterator
from pathlib import Path

import av
import cv2

import tracking
from benchmarks.browser_driver import App, chromium, serve
from benchmarks.common import Context, Figure
from tracking.geometry import Box, Frame

SIZE = 640, 480
STEPS = """(node, count) => new Promise((resolve) => {
    const steps = [];
    const note = ({detail}) => steps.push({...detail, at: performance.now()}) === count && resolve([...steps]);
    node.addEventListener('step', note);
})"""


def fake_camera(frames: Iterable[Frame], path: Path) -> tuple[str, ...]:
    """Chromium's arguments for a camera that shows these frames over and over, 30 a second."""
    with av.open(str(path), "w", format="yuv4mpegpipe") as file:
        stream = file.add_stream("wrapped_avframe", rate=30, width=SIZE[0], height=SIZE[1], pix_fmt="yuv420p")
        for frame in frames:
            file.mux(stream.encode(av.VideoFrame.from_ndarray(cv2.resize(frame, SIZE), "rgb24")))
    return "--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={path}"


def draw_on_camera(app: App, box: Box) -> None:
    place = app.page.locator(".tl-camera:is([data-phase=aiming], [data-phase=tracking]) canvas").bounding_box()
    assert place
    scale = min(place["width"] / SIZE[0], place["height"] / SIZE[1])
    left, top = (
        place["x"] + (place["width"] - scale * SIZE[0]) / 2,
        place["y"] + (place["height"] - scale * SIZE[1]) / 2,
    )
    app.page.mouse.move(left + scale * box.x, top + scale * box.y)
    app.page.mouse.down()
    app.page.mouse.move(left + scale * (box.x + box.w), top + scale * (box.y + box.h), steps=2)
    app.page.mouse.up()


def measure(context: Context) -> Iterator[Figure]:
    clip = tracking.open_sequence(context.otb("FaceOcc2") or "scene:speed=0.02,frames=100").trim(0, 60)
    assert clip.truth is not None
    box = Box(*clip.truth[0] * [*(SIZE[axis] / clip.size[axis] for axis in (0, 1, 0, 1))])
    arguments = fake_camera([*clip, *list(clip)[::-1]], context.scratch / "camera.y4m")
    with chromium(*arguments) as browser, serve(context.scratch / "camera") as server:
        for tracker in ("mkb", "wmil"):
            app = App(browser, server, permissions=["camera"]).open(tracker=tracker).wait_for_run()
            draw_on_camera(app.choose("Sequence", "Camera"), box)
            steps = app.page.locator(".tl-camera").evaluate(STEPS, 40 if context.quick else 400)[30:]
            rate = 1000 * (len(steps) - 1) / (steps[-1]["at"] - steps[0]["at"])
            lags, subject = [step["lag"] for step in steps], f"{tracker}, 640×480"
            yield Figure(
                "Camera", "browser", subject, rate, "frames a second", 25, True, f"{rate / 30:.2f} × its own rate"
            )
            slow = statistics.quantiles(lags, n=20)[-1]
            typical = f"median {statistics.median(lags):.0f} ms"
            yield Figure(
                "The box behind the picture, 95th percentile", "browser", subject, slow, "ms", 80, peer=typical
            )
            app.close()
