"""Mending a path: from a correction to the screen, and memory on a long clip."""

import subprocess
import sys
from collections.abc import Iterator

import tracking
from benchmarks.browser_driver import App, chromium, chromium_path, serve
from benchmarks.common import Clip, Context, Figure, seconds

_PATH = "document.querySelector('.tl-player').player.path"
_PEAK = """
import resource, sys, tracking
clip = tracking.open_sequence(sys.argv[1])
tracking.annotate(clip, {len(clip) - 1: clip.truth[-1]})
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
"""


def measure(context: Context) -> Iterator[Figure]:
    clip = context.long_clip(200)
    sequence = tracking.open_sequence(clip.path, clip.truth_path)
    assert sequence.truth is not None
    size, last = "{} frames of {}×{}".format(len(sequence), *sequence.size), len(sequence) - 1
    keys = {frame: sequence.truth[frame] for frame in (0, last)}
    tracking.annotate(sequence, keys)
    plain = seconds(lambda: tracking.track(sequence, "mkb", seed=1))
    edit = seconds(lambda: tracking.annotate(sequence, keys | {last // 2: sequence.truth[last // 2] + 0.5}))
    yield Figure("Mend a path after an edit", "Library", size, edit, "s", peer=f"{edit / plain:.1f} × one run of MKB")
    if chromium_path():
        yield from _on_screen(context, clip, size, plain)


def _on_screen(context: Context, clip: Clip, size: str, plain: float) -> Iterator[Figure]:
    data, truth = context.scratch / "bare", tracking.read_boxes(clip.truth_path)
    data.mkdir(exist_ok=True)
    (data / "clip.mp4").write_bytes(clip.path.read_bytes())
    with chromium() as browser, serve(context.scratch / "paths-home", data=data) as server:
        app = App(browser, server).open(sequence="data:clip.mp4", panel="path").wait_for_video()

        def put(frame: int) -> None:
            app.seek(frame).player.evaluate(
                "({player}, box) => (window.put = () => player.path.put(box))", [*truth[frame]]
            )
            app.page.evaluate("() => addEventListener('keydown', () => put(), {once: true})")
            app.page.evaluate(f"() => (window.before = JSON.stringify({_PATH}.data.boxes[{frame - 1}]))")

        mended = f"!{_PATH}.data.mending && !{_PATH}.edits.length"
        for frame in (0, len(truth) - 1):
            put(frame)
            app.seconds_until(lambda: app.page.keyboard.press("Shift"), mended)
        middle = len(truth) // 2
        for feature, condition, target in (
            (
                "The first change beside a correction",
                f"JSON.stringify({_PATH}.data.boxes[{middle - 1}]) !== before",
                0.3,
            ),
            ("From a correction to the mended path", mended, 2.0),
        ):
            truth[middle] += 3
            put(middle)
            taken = app.seconds_until(lambda: app.page.keyboard.press("Shift"), condition, idle=False)
            yield Figure(feature, "Browser", size, taken, "s", target, peer=f"{taken / plain:.2f} × one run of MKB")
            app.page.wait_for_function(f"() => {mended}")


def memory(context: Context) -> Iterator[Figure]:
    """Too long for every run of the benchmarks: python -m benchmarks.paths"""
    peaks = []
    for frames in (1000, 10_000):
        clip = context.long_clip(frames, (640, 360))
        peaks.append(float(subprocess.check_output([sys.executable, "-c", _PEAK, str(clip.path)])))
    peer = f"{peaks[1] / peaks[0]:.2f} × 1,000 frames"
    yield Figure("Peak memory of a path tracked backwards", "Library", "10,000 frames", peaks[1], "MB", peer=peer)


if __name__ == "__main__":
    import os
    import tempfile
    from pathlib import Path

    with tempfile.TemporaryDirectory() as scratch:
        os.environ["TRACKLENS_HOME"] = scratch
        print(*memory(Context(None, Path(scratch))))
