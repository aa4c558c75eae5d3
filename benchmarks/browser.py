"""The app as a user meets it in Chromium: starting, playing, seeking, changing page and running."""

import random
import shutil
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Browser

import tracking
from benchmarks.browser_driver import PROJECTOR, READ_NUMBER, TIMEOUT_SECONDS, App, chromium, numbered, serve
from benchmarks.common import Context, Figure
from benchmarks.peers import csrt_seconds
from tracking.exports.video import write_mp4

PAGES = ("Sequences", "Inspect", "Drift", "Compare", "Sweep", "Lessons", "Track")
LOOKING_SECONDS = 8
"""Spent on the first page, with its demo paused, before the first change of page."""
PLAYER = "document.querySelector('.tl-player')"
PLAYING_A_RUN = f"{PLAYER}?.dataset.runs > 0 && {PLAYER}.dataset.playing === 'true' && {PLAYER}.dataset.frame > 0"

_PROGRESS_OR_RESULT = f"document.querySelector('[data-testid=stProgress]') || {PLAYING_A_RUN}"
_PLAY_THROUGH = """(node) => new Promise((resolve) => {
    const drawn = new Set([0]);
    node.addEventListener('frame', ({detail}) => drawn.add(detail));
    node.player.set({loop: false});
    node.player.footage.video.addEventListener('ended', () => resolve(drawn.size), {once: true});
    node.player.togglePlay();
})"""


def measure(context: Context) -> Iterator[Figure]:
    home = context.scratch / "browser"
    with chromium() as browser:
        if not context.quick:
            compiled = str(context.scratch / "compiled")
            for label, target in (("nothing compiled or cached", 20), ("second start", 5)):
                yield _figure("Start to a playing demo run", label, _start(browser, home, compiled), "s", target)
        with serve(home) as server:
            app = App(browser, server)
            app.page.goto(server.host_link)
            app.wait_for_run().seek(20).page.wait_for_timeout(0 if context.quick else 1000 * LOOKING_SECONDS)
            yield from _page_changes(app, 1 if context.quick else 3)
            yield from _playback(app, context)
            clips = {"Woman": woman} if (woman := context.otb("Woman")) else {"short clip": context.short_clip().path}
            if not context.quick:
                clips["3,000 frames of 720p"] = context.long_clip().path
            for name, path in clips.items():
                yield from _running(app, name, path, context)
            app.check()


def _figure(feature: str, subject: str, value: float, unit: str, target: float | None = None, **more: object) -> Figure:
    return Figure(feature, "browser", subject, value, unit, target, **more)


def _start(browser: Browser, home: Path, compiled: str) -> float:
    page = browser.new_page(viewport=PROJECTOR)
    page.wait_for_timeout(2000)  # A new window is busy with itself at first.
    started = time.perf_counter()
    with serve(home, NUMBA_CACHE_DIR=compiled) as server:
        page.goto(server.url)
        page.wait_for_function(PLAYING_A_RUN, polling=50, timeout=1000 * TIMEOUT_SECONDS)
        elapsed = time.perf_counter() - started
        page.close()
    return elapsed


def _page_changes(app: App, rounds: int) -> Iterator[Figure]:
    """The first round loads each page's code and fills its caches, so it is given apart."""
    times: dict[str, list[float]] = {page: [] for page in PAGES}
    for page in PAGES * (rounds + 1):
        link = app.page.get_by_test_id("stTopNavLink").filter(has_text=page, visible=True).first
        times[page].append(app.seconds_until(link.click, f"document.title.startsWith('{page}')"))
        app.settle()
    for page, (first, *later) in times.items():
        peer = f"{1000 * first:,.0f} ms the first time"
        yield _figure(f"Change to the {page} page", "demo", 1000 * statistics.median(later), "ms", 400, peer=peer)


def _playback(app: App, context: Context) -> Iterator[Figure]:
    scene = tracking.open_sequence(f"scene:frames={30 if context.quick else 300}")
    path = context.scratch / "numbered.mp4"
    write_mp4(map(numbered, scene, range(len(scene))), path, 30)
    box = ",".join(map(str, scene.truth[0]))
    app.upload(path).open(sequence=app.query["sequence"], box=box, tracker="mkb").wait_for_run().wait_for_video()
    subject = f"{len(scene)} frames of 360p at 30 fps"
    yield _figure(
        "Frames drawn", subject, 100 * app.player.evaluate(_PLAY_THROUGH) / len(scene), "%", 98, at_least=True
    )

    frames = random.Random(0).choices(range(len(scene)), k=10 if context.quick else 100)
    right = 0
    for frame in frames:
        app.player.evaluate("({player}, frame) => player.seek(frame)", frame)
        right += app.wait_for_frame(frame).player.evaluate(READ_NUMBER) == frame
    yield _figure("Random seeks that show the right frame", subject, 100 * right / len(frames), "%", 100, at_least=True)


def _running(app: App, name: str, path: Path, context: Context) -> Iterator[Figure]:
    """Upload a clip, run both trackers on it as soon as it shows, then go back to the first of the runs."""
    if path.is_dir():
        app.upload(Path(shutil.make_archive(str(context.scratch / name), "zip", path)))
    else:
        app.upload(path, path.with_suffix(".csv"))
    source, peer = app.query["sequence"], csrt_seconds(tracking.open_sequence(path)) if path.is_dir() else None
    for tracker in ("mkb", "wmil"):
        app.open(sequence=source, tracker=tracker, draft=1)
        subject = f"{name}, {tracker.upper()}"
        started = time.perf_counter()
        shown = app.seconds_until(app.page.locator(".st-key-run button").first.click, _PROGRESS_OR_RESULT, idle=False)
        app.page.wait_for_function(PLAYING_A_RUN, polling=50)
        playable = time.perf_counter() - started
        yield _figure("Run to visible progress", subject, 1000 * shown, "ms", 500)
        ratio = f"{playable / peer:.2f} × CSRT's bare time" if peer else ""
        yield _figure("Run to playing", subject, playable, "s", peer and round(peer / 2, 1), peer=ratio)

    app.seek(5).press("Runs")
    earlier = app.page.locator("[class*=st-key-open-] button").filter(has_text="MKB").first
    opened = f"document.querySelector('.st-key-headline').innerText.startsWith('MKB') && {PLAYER}.dataset.runs > 0"
    yield _figure("Open a cached run", name, 1000 * app.seconds_until(earlier.click, opened), "ms", 500)
