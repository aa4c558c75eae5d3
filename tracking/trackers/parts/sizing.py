"""The box's width and height, from three cues: the spread of its points, a template, and the target's outline."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from tracking.trackers.parts.memory import Appearance, describe
from tracking.trackers.parts.motion import GRID, Grey, flow, spread
from tracking.trackers.parts.outline import SIDE, SPAN, Outline, borders, cues_of
from tracking.trackers.parts.palette import Palette
from tracking.trackers.parts.parameters import PartParameters
from tracking.trackers.parts.planes import Planes
from tracking.trackers.parts.poses import Floats, Points, Pose, Poses, reshaped
from tracking.trackers.parts.search import Vector, particle_weights

POINTS = (SIDE / 2 - 0.5 + GRID * 0.72 * SIDE / SPAN).astype(np.float32)
TOLERANCE = 0.5
"""Pixels of a close-up by which a point may differ from the common stretch and agree with it."""

FLOW_GAIN = 0.7
REMEMBERED_SHARE, STEADY_RATE, SURROUNDINGS_RATE = 0.5, 0.3, 0.1
STEPS = np.array([-2.5, -1, 0, 1, 2.5])
ASPECT_STEP = 0.7
"""As a share of the step in scale."""

PERFECT_MATCH, MATCH_SOFTNESS, STEP_COST = 1.05, 0.045, 0.01
TEMPLATE_RATES = np.array([0.8, 0.5])
PULL = np.array([0.002, 0.03])
SIDES_RATE = 0.6


@dataclass(frozen=True)
class Sizer:
    """What sizing carries from one frame to the next."""

    first: Pose
    first_borders: Floats
    palette: Palette
    """The start box's colours, against the recent surroundings."""
    template: Floats
    """A running mean of the target's descriptor."""
    close_up: Grey | None
    """The last frame's, unless the box was held or has jumped."""
    close_up_of: Pose
    steady: Floats
    """A running mean of the close-ups."""
    sides: Vector
    """A running mean of the outline's moves."""

    @classmethod
    def starting(cls, planes: Planes, seen: Appearance) -> "Sizer":
        grey, cues = _close_up(planes, seen.pose, seen.palette, None)
        return cls(
            seen.pose,
            borders(cues),
            seen.palette,
            seen.descriptor,
            grey,
            seen.pose,
            grey.astype(np.float32),
            np.zeros(4),
        )


@dataclass(frozen=True)
class Stretch:
    """How points inside the box have moved since the last frame."""

    starts: Points
    ends: Points
    """(N, 2), in pixels of the frame before and of this one."""
    scale: float
    """The change of log size."""
    agreement: float
    """The share of the points that moved as one."""


@dataclass(frozen=True)
class Match:
    """Boxes of other sizes, then of other proportions, against the template."""

    poses: Poses
    correlations: Floats
    change: Vector
    """The best change of scale and aspect."""


@dataclass(frozen=True)
class Sizing:
    """What each cue said, if it was asked, and the box that came of them."""

    before: Pose
    stretch: Stretch | None
    match: Match | None
    outline: Outline | None
    pose: Pose
    """What the tracker learns from and goes on with. It follows the outline only slowly, lest errors pile up."""
    outlined: Pose
    """What it reports."""


def resize(
    planes: Planes, seen: Appearance, remembered: Floats, sizer: Sizer, settings: PartParameters
) -> tuple[Sizing, Sizer]:
    """Flow predicts the change of size, and the template and the outline correct it.

    The template is anchored by the `remembered` view that is most like the box.
    """
    found, change, sides = seen.pose, np.zeros(2), np.zeros(4)
    grey, cues = _close_up(planes, found, sizer.palette, None if sizer.close_up is None else sizer.steady)
    stretch = None if sizer.close_up is None else _stretch(sizer.close_up, sizer.close_up_of, grey, found)
    to_first, match, outline = _change(*np.log(sizer.first[2:4] / found[2:4]).tolist()), None, None
    if settings.sizing:
        if stretch:
            change[0] = FLOW_GAIN * min(max((stretch.agreement - 0.25) / 0.35, 0), 1) * stretch.scale
        template = sizer.template + np.float32(REMEMBERED_SHARE) * (remembered - sizer.template)
        match = _match(planes, _resized(found, change), template, settings.scale_step)
        change += TEMPLATE_RATES * match.change + PULL * to_first
    if settings.outline:
        (scale, aspect), squeeze = change.tolist(), min(max(2 * to_first[1], -0.5), 0.5)
        likeness = float(match.correlations.max()) - 0.8 if match else 0.0
        hints = np.array([(sign * squeeze, 10 * (scale + sign * aspect), 5 * likeness) for sign in (1, 1, -1, -1)])
        outline = Outline.of(cues, sizer.first_borders, hints)
        sides = sizer.sides + SIDES_RATE * (outline.moves - sizer.sides)
    pose = _resized(found, change)
    outlined = _outlined(found, sides) if outline else pose
    pose = pose + settings.outline_rate * (outlined - pose)
    steady = grey.astype(np.float32) if sizer.close_up is None else sizer.steady + STEADY_RATE * (grey - sizer.steady)
    palette = sizer.palette.blended(seen.palette, 0, SURROUNDINGS_RATE)
    after = Sizer(sizer.first, sizer.first_borders, palette, sizer.template, grey, found, steady, sides)
    return Sizing(found, stretch, match, outline, pose, outlined), after


def _close_up(planes: Planes, pose: Pose, palette: Palette, steady: Floats | None) -> tuple[Grey, Floats]:
    """The box and its surroundings in grey, and the outline's cues there."""
    region = planes.region
    picture = region.close_up(region.image, pose, SIDE, SPAN)
    object_map = region.close_up(planes.object_map, pose, SIDE, SPAN)
    grey = np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), np.uint8)
    levels = grey.astype(np.float32)
    return grey, cues_of(object_map, picture, palette.object_map(picture), levels, levels if steady is None else steady)


def _outlined(pose: Pose, sides: Vector) -> Pose:
    (cx, cy, width, height, angle), (left, right, top, bottom) = pose.tolist(), sides.tolist()
    center = (cx + width * (right - left) / 2, cy + height * (bottom - top) / 2)
    return np.array([*center, width * (1 + left + right), height * (1 + top + bottom), angle])


def _change(wider: float, taller: float) -> Vector:
    """Changes of log width and height, as those of scale and aspect."""
    return np.array([(wider + taller) / 2, (wider - taller) / 2])


def _resized(pose: Pose, change: Vector) -> Pose:
    scale, aspect = change.tolist()
    return pose * (1, 1, math.exp(scale + aspect), math.exp(scale - aspect), 1)


def _stretch(earlier: Grey, before: Pose, later: Grey, after: Pose) -> Stretch:
    ends, followed = flow(earlier, later, POINTS, POINTS, levels=1)
    starts, ends = POINTS[followed], ends[followed]
    across, down, agreeing = spread(starts, ends, TOLERANCE)
    was, now = (
        pose[:2] + (points - (SIDE - 1) / 2) * (pose[2:4] * (SPAN / SIDE))
        for pose, points in ((before, starts), (after, ends))
    )
    scale = math.log(across * down * after[2] * after[3] / (before[2] * before[3])) / 2
    return Stretch(was, now, scale=scale, agreement=agreeing / len(POINTS))


def _match(planes: Planes, pose: Pose, template: Floats, step: float) -> Match:
    """The log makes a difference count for more between close matches, so a deforming target is slow to resize."""
    changes = np.zeros((2, len(STEPS), 3))
    changes[0, :, 0], changes[1, :, 1] = step * STEPS, step * ASPECT_STEP * STEPS
    poses = reshaped(pose, changes.reshape(-1, 3))
    correlations = describe(planes, poses) @ template / np.sqrt(template @ template + np.float32(1e-9))
    merits = -np.log(PERFECT_MATCH - correlations).reshape(2, -1) - STEP_COST * np.abs(STEPS)
    best = [particle_weights(merits[axis], MATCH_SOFTNESS) @ changes[axis, :, axis] for axis in range(2)]
    return Match(poses, correlations, np.array(best))
