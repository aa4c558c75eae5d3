"""The bare trackers: cost against resolution, and over a long run."""

import statistics
import time
from collections.abc import Iterator

import cv2
import numpy as np
import psutil

import tracking
from benchmarks.common import Context, Figure
from tracking.geometry import Frame
from tracking.trackers.threads import one_thread

SMALL, LARGE = (320, 240), (1920, 1080)


def frame_seconds(name: str, frames: list[Frame], box: np.ndarray, count: int) -> Iterator[float]:
    """Processor time for each of `count` frames, playing the clip forwards and backwards in turn."""
    tracker, loop = tracking.create(name), frames[1:] + frames[-2::-1]
    with one_thread():
        tracker.init(frames[0], box)
        for index in range(count):
            start = time.process_time()
            tracker.update(loop[index % len(loop)])
            yield time.process_time() - start


def measure(context: Context) -> Iterator[Figure]:
    scene = tracking.open_sequence("demo:lighting").trim(0, 100)
    assert scene.truth is not None
    clips = {
        size: (
            [cv2.resize(frame, size) for frame in scene.frames()],
            scene.truth[0] * np.tile(np.divide(size, scene.size), 2),
        )
        for size in (SMALL, LARGE)
    }
    tenth = 10 if context.quick else 1000
    for name in ("mkb", "wmil"):
        sum(frame_seconds(name, *clips[SMALL], 12))
        small, large = (statistics.mean(frame_seconds(name, *clips[size], tenth)) for size in (SMALL, LARGE))
        sides = "{:.0f}×{:.0f}".format(*clips[LARGE][1][2:])
        yield Figure(f"{name}: a frame", "library", f"1080p, {sides} target", large / small, "× 320×240", 1.5)

        times, memory = [], []
        for index, seconds in enumerate(frame_seconds(name, *clips[SMALL], 10 * tenth), 1):
            times.append(seconds)
            if index % tenth == 0:
                memory.append(psutil.Process().memory_info().rss)
        long = f"{10 * tenth:,} frames"
        growth = sum(times[-tenth:]) / sum(times[:tenth])
        yield Figure(f"{name}: time, last tenth", "library", long, growth, "× the first", 1.2)
        yield Figure(f"{name}: memory gained", "library", long, (memory[-1] - memory[0]) / 1e6, "MB", 10)
