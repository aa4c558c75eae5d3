"""What a stretch's passes show about themselves and each other, frame by frame."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

from tracking.analysis.paths.passes import Leg, Passes
from tracking.analysis.paths.stretches import Stretch
from tracking.geometry import Box, centers, overlap

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Signs = dict[str, Floats]
"""Named numbers that bear on whether a box is right."""

SAME_OBJECT = 0.3
"""Boxes that overlap by more than this are on the same thing."""


@dataclass(frozen=True)
class Evidence:
    """Arrays are (passes, frames of the stretch, ...)."""

    boxes: Floats
    steps: Floats
    """Frames since the pass's key frame."""
    forward: Flags
    """(passes,)"""
    reached: Flags
    """False where a pass has yet to come, or has been refuted."""
    lost: Flags
    signs: Signs


def evidence_of(stretch: Stretch, passes: Mapping[Leg, Passes]) -> Evidence | None:
    rows = [
        _laid_out(stretch, leg, track)
        for leg in stretch.legs
        if leg in passes
        for track in np.swapaxes(passes[leg], 0, 1)
    ]
    if not rows:
        return None
    *columns, signs = zip(*rows, strict=True)
    boxes, steps, forward, reached, lost = map(np.array, columns)
    stacked = {name: np.array([each[name] for each in signs]) for name in signs[0]}
    return Evidence(boxes, steps, forward, reached, lost, stacked)


def shape_of(boxes: Floats) -> Floats:
    """The centre and the logarithms of the sides, in which boxes are averaged."""
    return np.concatenate([centers(boxes), np.log(boxes[..., 2:])], axis=-1)


def boxes_of(shapes: Floats) -> Floats:
    sides = np.exp(shapes[..., 2:])
    return np.concatenate([shapes[..., :2] - sides / 2, sides], axis=-1)


def _laid_out(stretch: Stretch, leg: Leg, track: Floats) -> tuple[Floats, Floats, bool, Flags, Flags, Signs]:
    """One pass in the order of the stretch's frames."""
    keys, whole = dict(stretch.ends), len(track) == len(leg.frames)
    goal = keys.get(leg.end) if whole else None
    steps = abs(np.array(stretch.frames) - leg.origin)
    at, lost = np.minimum(steps, len(track) - 1), track[:, 5] > 0
    reached = steps < len(track)
    if steps.min() > 0 and not lost[at.min()]:  # It claims the target on a key frame that says there is none.
        reached[:] = False
    signs = {
        name: np.broadcast_to(sign, len(track))[at]
        for name, sign in _signs(track, goal, whole and leg.end in keys).items()
    }
    return _bridged(track[:, :4], goal)[at], steps, leg.direction > 0, reached, lost[at], signs


def _bridged(boxes: Floats, goal: Box | None) -> Floats:
    """A pass that ends near the next key frame's box has its error there spread over the way."""
    if goal is None or overlap(boxes[-1], goal) < SAME_OBJECT:
        return boxes
    shapes = shape_of(boxes)
    error = shape_of(np.array(goal)) - shapes[-1]
    scale = np.ones_like(shapes)
    scale[:, :2] = boxes[:, 2:] / boxes[-1, 2:] / 2  # The centre wanders back by itself, as the size does not.
    return boxes_of(shapes + np.linspace(0, 1, len(boxes))[:, None] * scale * error)


def _signs(track: Floats, goal: Box | None, checked: bool) -> Signs:
    """A pass that is `checked` ends on a key frame. If it misses there, its trouble on the way tells where it left."""
    confidence, lost, shapes = track[:, 4], track[:, 5], shape_of(track[:, :4])
    steady = uniform_filter1d(confidence, 5, mode="nearest")
    trouble = np.cumsum((1 - confidence) ** 2 + 0.01)
    arrival = 0.0 if goal is None else min(float(overlap(track[-1, :4], goal)) / 0.5, 1)
    missed = checked * (1 - (lost[-1] if goal is None else arrival))
    moves = np.hypot(*np.diff(shapes[:, :2], axis=0, prepend=shapes[:1, :2]).T) / np.exp(shapes[:, 2:].mean(axis=1))
    return {
        "confidence": confidence,
        "steady": steady,
        "lost": lost,
        "lowest so far": np.minimum.accumulate(steady),
        "ever lost": np.maximum.accumulate(lost),
        "trouble": np.log1p(trouble),
        "steps": np.log1p(np.arange(len(track))),
        "leap": np.log1p(np.maximum.accumulate(moves)),
        "reshaped": np.minimum(abs(shapes[:, 2:] - shapes[0, 2:]).max(axis=1), 1.5),
        "arrival": np.array(arrival),
        "arrival untroubled": arrival * np.minimum.accumulate(steady[::-1])[::-1],
        "missed": missed * np.linspace(0, 1, len(track)) ** 0.5,
        "missed by now": missed * trouble / trouble[-1],
    }
