"""Generated scenes: the wait for a first frame, the cost of each one after, and the scene builder's preview."""

import subprocess
import sys
from collections import deque
from collections.abc import Iterator

import tracking
from benchmarks.browser_driver import App, chromium, serve
from benchmarks.common import Context, Figure, median_seconds, seconds
from tracking.sequences.scenes import DEMOS

_FIRST_FRAME = """
import time, cv2, tracking
tracking.open_sequence
start = time.perf_counter()
tracking.open_sequence("demo:{}")[0]
print(time.perf_counter() - start)
"""
_SHOWN_CLIP = "document.querySelector('.tl-player').player.footage"


def measure(context: Context) -> Iterator[Figure]:
    first = next(iter(DEMOS))
    printed = subprocess.run([sys.executable, "-c", _FIRST_FRAME.format(first)], capture_output=True, check=True)
    yield Figure("Open a scene in a new process", "library", f"demo:{first}", 1000 * float(printed.stdout), "ms")

    times = {name: _frame_ms(f"demo:{name}") for name in list(DEMOS)[: 1 if context.quick else None]}
    decoding = f"{max(times.values()) / _frame_ms(str(context.long_clip(250, (640, 360)).path)):.1f} × decoding H.264"
    yield Figure("Render a frame", "library", "the slowest demo", max(times.values()), "ms", 2, peer=decoding)
    yield Figure("Render a frame", "library", "1080p", _frame_ms("scene:resolution=1080,frames=10"), "ms")

    with serve(context.scratch / "scenes-home") as server, chromium() as browser:
        app = App(browser, server).open("sequences", build="scene:subject=walker")

        def move_slider() -> None:
            before = app.page.evaluate(f"{_SHOWN_CLIP}.clip.video")
            app.page.get_by_role("slider", name="Occlusion").press("ArrowRight")
            shown = f"(before) => {_SHOWN_CLIP}.clip.video !== before && {_SHOWN_CLIP}.picture"
            app.page.wait_for_function(shown, arg=before)

        waits = sorted(seconds(move_slider) for _ in range(1 if context.quick else 7) if app.settle().wait_for_video())
        yield Figure("From a slider to the new preview", "browser", "a walker", 1000 * waits[len(waits) // 2], "ms")


def _frame_ms(source: str) -> float:
    sequence = tracking.open_sequence(source)
    return 1000 * median_seconds(lambda: deque(sequence.frames(), 0), 3) / len(sequence)
