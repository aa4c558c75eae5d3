"""The Inspect page: from a key press to updated views, and the pass that prepares a layer."""

import random
import statistics
from collections.abc import Iterator
from functools import partial

from playwright.sync_api import Browser

import tracking
from benchmarks.browser_driver import App, chromium, serve
from benchmarks.common import Context, Figure, seconds
from tracking.figures.inspection.catalog import views_of
from tracking.figures.inspection.layers import layer_titles, prepare_layer
from tracking.storage import home

TARGET_MS = 250

_SLOW = """
import time, tracking

class Slow(tracking.Tracker):
    checkpoints = False

    def start(self, frame, box, random):
        self.box = box
        return tracking.Step(box)

    def advance(self, frame, random):
        time.sleep(1)
        self.show("response", random.random((64, 64)), box=self.box)
        return tracking.Step(self.box)

tracking.register("slow", Slow)
"""

_PLAY = """(node, last) => new Promise((resolve) => {
    const layered = new Set();
    node.addEventListener('frame', ({detail}) => {
        if (detail > 0 && detail <= last && node.player.layerShapes().length) layered.add(detail);
        if (detail >= last) resolve(layered.size / last);
    });
    node.player.set({loop: false});
    node.player.togglePlay();
})"""


def answered(frame: int) -> str:
    """A script that is true once the server has answered for this frame, and the player and charts have drawn."""
    return f"""(({{player, dataset}}) => player.spec.frame === {frame} && dataset.frame == {frame})
        (document.querySelector('.tl-player')) && document.querySelector('[data-test-script-state=notRunning]')
        && !document.querySelector('.tl-chart[aria-busy=true]')"""


def measure(context: Context) -> Iterator[Figure]:
    short = context.otb("Woman") or context.short_clip().path
    clips = {short.name if short.is_dir() else "a short clip": short}
    if not context.quick:
        clips["3,000 frames of 720p"] = context.long_clip().path
    with chromium() as browser:
        for name, path in clips.items():
            sequence = tracking.open_sequence(path, None if path.is_dir() else path.with_suffix(".csv"))
            with serve(home(), data=path.parent) as server:
                app = App(browser, server)
                for tracker in ("mkb", "wmil"):
                    run, subject = tracking.track(sequence, tracker), f"{tracker.upper()} on {name}"
                    box = ",".join(map(repr, run.recipe.box))
                    app.open("inspect", sequence=f"data:{path.name}", box=box, tracker=tracker, view="recovery")
                    yield from _key_presses(
                        app.wait_for_run().wait_for_video(), run, subject, 1 if context.quick else 3
                    )
                    if path == short:
                        yield from _layers(app, run, subject)
                app.close()
        yield from _slow_tracker(browser)


def _slow_tracker(browser: Browser) -> Iterator[Figure]:
    (plug_in := home() / "slow.py").write_text(_SLOW)
    with serve(home(), TRACKLENS_TRACKERS=str(plug_in)) as server:
        link = {"sequence": "scene:frames=8", "tracker": "slow", "view": "shown-response"}
        app, times = App(browser, server).open("inspect", **link).wait_for_run().wait_for_video().seek(7), []
        for frame in range(6, 0, -1):
            times.append(app.seconds_until(partial(app.page.keyboard.press, "ArrowLeft"), answered(frame), idle=False))
        app.close()
    subject = "a tracker that needs 1 s a frame and cannot be pickled"
    yield Figure("Key press to its own map", "browser", subject, 1000 * statistics.median(times), "ms", 150)


def _key_presses(app: App, run: tracking.Run, subject: str, presses: int) -> Iterator[Figure]:
    """Each view is stepped through from a random frame, forwards and then back past it."""
    times, places = {}, random.Random(0)
    for name, view in views_of(run).items():
        app.open("inspect", **app.query | {"view": name}).wait_for_video().seek(
            places.randrange(presses, len(run) - presses)
        )
        times[view.title] = []
        for key, step in [("ArrowRight", 1)] * presses + [("ArrowLeft", -1)] * 2 * presses:
            press, done = partial(app.page.keyboard.press, key), answered(app.frame() + step)
            times[view.title].append(1000 * app.seconds_until(press, done, idle=False))
            app.page.wait_for_timeout(60)
    medians = {title: statistics.median(each) for title, each in times.items()}
    slowest, every = max(medians, key=medians.__getitem__), [time for each in times.values() for time in each]
    yield Figure("Key press to updated view", "browser", subject, statistics.median(every), "ms", TARGET_MS)
    yield Figure(f"The same in the slowest view, {slowest}", "browser", subject, medians[slowest], "ms", TARGET_MS)


def _layers(app: App, run: tracking.Run, subject: str) -> Iterator[Figure]:
    for name, title in layer_titles(run).items():
        fps = len(run) / seconds(partial(prepare_layer, run, name))
        yield Figure(
            f"Prepare the {title} layer", "library", subject, fps, "fps", peer=f"{fps / run.fps:.2f} × the tracker"
        )
    app.open("inspect", **app.query | {"layers": name, "frame": "0"}).wait_for_video()
    app.page.wait_for_function("document.querySelector('.tl-player').player.layerShapes().length")
    share = app.player.evaluate(_PLAY, min(len(run) - 1, 150))
    yield Figure(f"Frames played with the {title} layer", "browser", subject, 100 * share, "%", 98, at_least=True)
