"""Tracking from one key frame, forwards or backwards. Frames are numbered as in the source clip."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tracking.geometry import SMALLEST_SIDE, Box, Frame
from tracking.runs import cache
from tracking.runs.engine import code_fingerprint
from tracking.sequences import Sequence
from tracking.trackers.protocol import Status
from tracking.trackers.registry import create

TRACKERS = ("mkb", "wmil")
BLOCK_BYTES = 128 * 2**20
"""Video decodes forwards only, so going backwards holds this much of it at a time."""
LEAST_FRAME_SIDE, LEAST_TARGET_SIZE = 640, 40
"""A frame is halved for as long as its longer side and the target keep these many pixels."""

Passes = NDArray[np.float64]
"""(frames from the key frame on, trackers, 6): a box, its confidence, and 1 where the tracker has lost the target."""
Progress = Callable[[int, int, Passes], object]


@dataclass(frozen=True)
class Leg:
    """The way from a key frame's box to frame `end`, which may come before it."""

    origin: int
    box: Box
    end: int

    @property
    def direction(self) -> int:
        return 1 if self.end >= self.origin else -1

    @property
    def frames(self) -> range:
        return range(self.origin, self.end + self.direction, self.direction)

    def covers(self, other: "Leg", done: int) -> bool:
        """Whether the first `done` frames of this leg hold all of the other."""
        return self.box == other.box and self.frames[:done][: len(other.frames)] == other.frames


def stored(sequence: Sequence, leg: Leg) -> Passes | None:
    """The passes, if they are cached. Those of a longer leg serve too, so a new key frame reuses its neighbours'."""
    passes: Passes | None = cache.peek("passes", _key(sequence, leg), sequence)
    return None if passes is None or len(passes) < len(leg.frames) else passes[: len(leg.frames)]


def follow(sequence: Sequence, leg: Leg, progress: Progress | None = None) -> Passes:
    """Run the trackers along a leg. `progress` is given the passes so far."""
    if (found := stored(sequence, leg)) is not None:
        return found
    trackers, shrink = [create(name) for name in TRACKERS], _shrink(sequence, leg.box)
    passes = np.empty((len(leg.frames), len(trackers), 6))
    for done, frame in enumerate(_frames(sequence, leg, shrink)):
        for row, tracker in zip(passes[done], trackers, strict=True):
            step = tracker.update(frame) if done else tracker.init(frame, np.divide(leg.box, shrink))
            row[:] = *np.multiply(step.box, shrink), step.confidence, step.status is Status.LOST
        if progress:
            progress(done + 1, len(passes), passes[: done + 1])
    cache.put("passes", _key(sequence, leg), passes, sequence)
    return passes


def _key(sequence: Sequence, leg: Leg) -> str:
    code = code_fingerprint(), cache.source_fingerprint(Path(__file__))
    return repr((code, sequence.reader.digest, leg.origin, tuple(leg.box), leg.direction))


def _shrink(sequence: Sequence, box: Box) -> int:
    width, height = sequence.size
    seen = min(box.x + box.w, width) - max(box.x, 0), min(box.y + box.h, height) - max(box.y, 0)
    room = min(max(width, height) / LEAST_FRAME_SIDE, box.size / LEAST_TARGET_SIZE, min(seen) / (4 * SMALLEST_SIDE))
    return 1 << max(int(room).bit_length() - 1, 0)


def _frames(sequence: Sequence, leg: Leg, shrink: int) -> Iterator[Frame]:
    import cv2

    def read(number: int) -> Frame:
        frame = sequence.reader.read(number)
        if shrink == 1:
            return frame
        return np.asarray(cv2.resize(frame, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA))

    if leg.direction > 0:
        yield from map(read, leg.frames)
        return
    width, height = sequence.size
    most = max(BLOCK_BYTES * shrink**2 // (3 * width * height), 1)
    waiting, length = leg.frames, min(8, most)  # A short first block gives the first boxes at once.
    while waiting:
        block = [read(number) for number in reversed(waiting[:length])]
        while block:
            yield block.pop()
        waiting, length = waiting[length:], most
