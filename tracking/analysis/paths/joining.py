"""One path through a stretch, from the passes that cross it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tracking.analysis.paths.passes import Leg, Passes
from tracking.analysis.paths.stretches import Stretch
from tracking.geometry import Boxes, overlap

SAME_OBJECT = 0.3


class Joined(NamedTuple):
    boxes: Boxes
    sure: NDArray[np.bool_]
    doubt: NDArray[np.float64]
    """How likely each frame is to be wrong."""


def join(stretch: Stretch, passes: Mapping[Leg, Passes]) -> Joined:
    """Passes that are missing or unfinished have no say on the frames that they have not reached."""
    frames = np.array(stretch.frames)
    rows, trusts, directions = [], [], []
    for leg in stretch.legs:
        steps = abs(frames - leg.origin)
        for track in np.swapaxes(passes[leg], 0, 1) if leg in passes else ():
            row = np.where((steps < len(track))[:, None], track[np.minimum(steps, len(track) - 1)], np.nan)
            trust = np.nan_to_num(row[:, 4] * (1 - row[:, 5])) / (steps + 10)
            for frame, box in stretch.ends:
                there = row[frame - stretch.first]
                if box is not None:
                    trust *= 0.2 + np.nan_to_num(overlap(there[:4], box), nan=0.5)
                elif frame != leg.end and there[5] == 0:
                    trust *= 0
            rows.append(row)
            trusts.append(trust)
            directions.append(leg.direction)
    if not rows:
        return Joined(np.full((len(frames), 4), np.nan), np.zeros(len(frames), bool), np.ones(len(frames)))
    boxes, trust, every = np.nan_to_num(np.array(rows)[..., :4]), np.array(trusts), np.arange(len(frames))
    overlaps = overlap(boxes[:, None], boxes[None])
    best = (overlaps * trust).sum(axis=1).argmax(axis=0)
    weights = trust * (overlaps[best, :, every].T > SAME_OBJECT)
    with np.errstate(invalid="ignore"):
        joined = (weights[..., None] * boxes).sum(axis=0) / weights.sum(axis=0)[:, None]
    forward, agreeing = np.array(directions) > 0, weights > 0
    sure = agreeing[forward].any(axis=0) & agreeing[~forward].any(axis=0) | agreeing.all(axis=0)
    sure |= (trust == 0).all(axis=0) & np.isfinite(rows).all(axis=(0, 2))
    return Joined(joined, sure, np.where(sure, 1 - np.nan_to_num(overlaps.mean(axis=(0, 1))), 4) / 4)
