"""Whether something covered the target, from the pixels in the true box. Many annotations run on through that.

Seen from the true box, the target stands still while it turns, bends or changes its light. What covers it moves in from
outside. So each point of the box is traced back by optical flow, to see whether it came from there.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from tracking.analysis.drift.spans import STEADY, true_boxes
from tracking.analysis.metrics import visible
from tracking.geometry import Box, crop
from tracking.runs import Run

Image = NDArray[np.float32]

SIDE = 48
"""Pixels across a view of twice the true box."""
OUTSIDE = SIDE / 4 + 1
LONGEST_TRACE = 25
CONTEXT = 45
"""Frames on each side that show how much background the box holds anyway."""
SAME_COLOR = 15
"""A distance in CIELAB, with the lightness counted half."""

_OFFSETS = np.stack(np.meshgrid(*[np.arange(-9, 10, 2)] * 2), axis=-1).astype(np.float32)
_WEIGHTS = np.exp(-(_OFFSETS**2).sum(axis=-1) / 100)
_MIDDLE = np.float32((SIDE - 1) / 2)


@dataclass(frozen=True)
class Cover:
    before: int
    frame: int
    after: int
    """The frame on which most was covered, between two on which little was."""
    share: float
    """How much of the box had come from outside it, beyond what is usual."""


def deepest_cover(run: Run, first: int, last: int) -> Cover | None:
    """The best case for a cover on any frame from `first` to `last`."""
    frames = np.arange(max(first - CONTEXT, 0), min(last + CONTEXT, len(run)))
    frames = frames[visible(true_boxes(run)[frames])]
    asked = np.flatnonzero((frames >= first) & (frames <= last))
    if not len(asked):
        return None
    shares = _intrusions(run, frames.tolist())
    shares -= np.quantile(shares, 0.25)
    peak = asked[shares[asked].argmax()]
    plain = np.flatnonzero(shares <= max(shares[peak], 0) / 4)
    before, after = max(plain[plain < peak], default=0), min(plain[plain > peak], default=len(frames) - 1)
    return Cover(int(frames[max(before - STEADY, 0)]), int(frames[peak]), int(frames[after]), float(shares[peak]))


def _intrusions(run: Run, frames: list[int]) -> NDArray[np.float64]:
    """For each frame, the share of the true box that can be traced to outside it without a change of colour."""
    flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    flow.setFinestScale(0)
    flow.setPatchSize(6)
    flow.setPatchStride(3)
    greys, colors, backwards = {}, dict[int, Image](), dict[int, Image]()
    for frame in frames:
        box = Box(*true_boxes(run)[frame])
        view = crop(run.sequence[frame], Box.around(*box.center, 2 * box.w, 2 * box.h), (SIDE, SIDE))
        greys[frame] = cv2.cvtColor(view, cv2.COLOR_RGB2GRAY)
        colors[frame] = np.asarray(cv2.cvtColor(view, cv2.COLOR_RGB2LAB) * np.array([0.5, 1, 1]), np.float32)
        if frame - 1 in greys:
            backwards[frame] = flow.calc(greys[frame], greys[frame - 1], None)  # type: ignore[call-overload]
    return np.array([np.average(_came_in(frame, colors, backwards), weights=_WEIGHTS) for frame in frames])


def _came_in(frame: int, colors: dict[int, Image], backwards: dict[int, Image]) -> NDArray[np.bool_]:
    points = _MIDDLE + _OFFSETS
    own = _at(colors[frame], points)
    came_in, settled = np.zeros((2, *_WEIGHTS.shape), bool)
    for earlier in range(frame, frame - LONGEST_TRACE, -1):
        if earlier not in backwards:
            break
        points = points + _at(backwards[earlier], points)
        leaving = (np.abs(points - _MIDDLE).max(axis=-1) > OUTSIDE) & ~settled
        if leaving.any():
            came_in |= leaving & (np.linalg.norm(_at(colors[earlier - 1], points) - own, axis=-1) < SAME_COLOR)
            settled |= leaving
    return came_in


def _at(image: Image, points: Image) -> Image:
    across, down = points.transpose(2, 0, 1)
    return np.asarray(cv2.remap(image, across, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE), np.float32)
