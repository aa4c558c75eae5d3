"""Plug-ins: what `show` costs while nobody looks, and stepping through a slow tracker that cannot be pickled."""

import statistics
import threading
import time
from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np

import tracking
from benchmarks.common import Context, Figure, seconds
from tracking.geometry import Box, Frame


class Silent(tracking.Tracker):
    def start(self, frame: Frame, box: Box, random: np.random.Generator) -> tracking.Step:
        self.box = box
        return tracking.Step(box)

    def advance(self, frame: Frame, random: np.random.Generator) -> tracking.Step:
        self.offer(cv2.GaussianBlur(frame[..., 0].astype(np.float32), (0, 0), 3))
        return tracking.Step(self.box)

    def offer(self, response: np.ndarray) -> None:
        pass


class Showing(Silent):
    def offer(self, response: np.ndarray) -> None:
        self.show("response", response)


class Slow(Showing):
    def advance(self, frame: Frame, random: np.random.Generator) -> tracking.Step:
        self.lock = threading.Lock()
        time.sleep(1)
        return super().advance(frame, random)


def measure(context: Context) -> Iterator[Figure]:
    for tracker in (Silent, Showing, Slow):
        tracking.register(tracker.__name__, tracker)
    clip = context.short_clip()
    sequence = tracking.open_sequence(clip.path, clip.truth_path)

    def whole(name: str, seed: int) -> float:
        return seconds(partial(tracking.track, sequence, name, seed=seed))

    ratio = statistics.median(whole("showing", s) / whole("silent", s) for s in range(1 if context.quick else 21))
    yield Figure("Track while showing a map", "library", "a blur of each frame", ratio, "× without show", 1.05)

    run = tracking.track(sequence.trim(0, 3 if context.quick else 12), "slow")
    wait = max(seconds(partial(run.inspect, frame)) for frame in reversed(range(len(run))))
    peer = f"{wait:.4f} × tracking one frame"
    yield Figure("Step back, at worst", "library", "1 s a frame, cannot be pickled", 1000 * wait, "ms", 150, peer=peer)
