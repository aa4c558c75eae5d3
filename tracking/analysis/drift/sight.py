"""Whether something covered the target, from the pixels in the true box. Many annotations run on through that."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tracking.analysis.drift.spans import true_boxes
from tracking.analysis.metrics import visible
from tracking.geometry import Box, Frame, crop
from tracking.runs import Run

SIDE, CELLS, LEVELS = 24, 3, 6
BEFORE, AFTER = 40, 60
"""How far from a frame the target is looked for in plain view."""


@dataclass(frozen=True)
class Cover:
    """The true box looked alike on two frames, and unlike either on one between them."""

    before: int
    frame: int
    after: int
    depth: float
    """How much further the middle frame is from the other two than they are from each other, from 0 to 1."""


def deepest_cover(run: Run, first: int, last: int) -> Cover | None:
    """The best case for a cover on any frame from `first` to `last`."""
    truth = true_boxes(run)
    frames = np.arange(max(first - BEFORE, 0), min(last + AFTER, len(run)))
    frames = frames[visible(truth[frames])]
    if len(frames) < 3:
        return None
    looks = np.array([_look(run.sequence[frame], Box(*truth[frame])) for frame in frames])
    apart = np.sqrt(np.maximum(1 - looks @ looks.T, 0))
    covers = []
    for place in 1 + np.flatnonzero((frames[1:-1] >= first) & (frames[1:-1] <= last)):
        depths = np.minimum(apart[:place, place, None], apart[place, place + 1 :]) - apart[:place, place + 1 :]
        before = depths.max(axis=1).argmax()
        after = (depths[before] >= depths.max() - abs(depths.max()) / 3).argmax()  # The first that is nearly as good.
        covers.append(Cover(*frames[[before, place, place + 1 + after]].tolist(), float(depths.max())))
    return max(covers, key=lambda cover: cover.depth, default=None)


def _look(frame: Frame, box: Box) -> NDArray[np.float64]:
    """The roots of a colour histogram for each cell of a box's middle, as a unit vector."""
    levels = crop(frame, Box.around(*box.center, 0.8 * box.w, 0.8 * box.h), (SIDE, SIDE)).astype(int) * LEVELS >> 8
    cells = np.arange(SIDE) * CELLS // SIDE
    bins = (cells[:, None] * CELLS + cells) * LEVELS**3 + levels @ (LEVELS**2, LEVELS, 1)
    return np.sqrt(np.bincount(bins.ravel(), minlength=CELLS**2 * LEVELS**3) / SIDE**2)
