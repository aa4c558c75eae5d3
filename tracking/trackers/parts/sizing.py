"""The box's width and height, from three cues: the spread of its points, a template, and the target's outline."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from tracking.trackers.parts.compiled import LANES
from tracking.trackers.parts.memory import Appearance
from tracking.trackers.parts.motion import GRID, Grey, flow, spread
from tracking.trackers.parts.outline import SIDE, SPAN, Outline, borders, cues_of
from tracking.trackers.parts.palette import Palette
from tracking.trackers.parts.parameters import PartParameters
from tracking.trackers.parts.planes import Planes
from tracking.trackers.parts.poses import Floats, Points, Pose
from tracking.trackers.parts.search import Vector
from tracking.trackers.parts.template import Match, misfits_after

POINTS = (SIDE / 2 - 0.5 + GRID * 0.72 * SIDE / SPAN).astype(np.float32)
TOLERANCE = 0.5
"""Pixels of a close-up by which a point may differ from the common stretch and agree with it."""

FLOW_GAIN, TEMPLATE_GAINS, PULL = 0.7, np.array([0.8, 0.5]), np.array([0.004, 0.02])
"""The shares of scale and aspect that a frame takes from flow, from the template, and from the start box."""

TEMPLATE_RATE, SIDES_RATE, STEADY_RATE, SURROUNDINGS_RATE = 0.05, 0.6, 0.3, 0.1
FIRST_MISFIT = 5e-4


@dataclass(frozen=True)
class Sizer:
    """What sizing carries from one frame to the next."""

    first: Pose
    first_borders: Floats
    palette: Palette
    """The start box's colours, against the recent surroundings."""
    close_up: Grey | None
    """The last frame's, unless the box was held or has jumped."""
    close_up_of: Pose
    steady: Floats
    template: Floats
    misfits: Floats
    sides: Vector
    """Four running means: of the close-ups, the descriptor, each cell's misfit, and the outline's moves."""

    @classmethod
    def starting(cls, planes: Planes, seen: Appearance) -> "Sizer":
        grey, levels, cues = _close_up(planes, seen.pose, seen.palette, None)
        misfits = np.full(len(seen.descriptor) // LANES, FIRST_MISFIT, np.float32)
        return cls(
            seen.pose, borders(cues), seen.palette, grey, seen.pose, levels, seen.descriptor, misfits, np.zeros(4)
        )

    def having_seen(self, seen: Appearance) -> "Sizer":
        return replace(self, template=self.template + np.float32(TEMPLATE_RATE) * (seen.descriptor - self.template))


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

    @classmethod
    def of(cls, earlier: Grey, before: Pose, later: Grey, after: Pose) -> "Stretch":
        ends, followed = flow(earlier, later, POINTS, POINTS, levels=1)
        starts, ends = POINTS[followed], ends[followed]
        across, down, agreeing = spread(starts, ends, TOLERANCE)
        was, now = (
            pose[:2] + (points - (SIDE - 1) / 2) * (pose[2:4] * (SPAN / SIDE))
            for pose, points in ((before, starts), (after, ends))
        )
        scale = math.log(across * down * after[2] * after[3] / (before[2] * before[3])) / 2
        return cls(was, now, scale, agreeing / len(POINTS))


@dataclass(frozen=True)
class Sizing:
    """What each cue said, if it was asked, and the boxes that came of them."""

    before: Pose
    stretch: Stretch | None
    match: Match | None
    outline: Outline | None
    pose: Pose
    """What the tracker learns from and goes on with. It follows the outline only slowly, lest errors pile up."""
    outlined: Pose
    """What it reports."""


def resize(
    planes: Planes, seen: Appearance, anchor: Floats, sizer: Sizer, extent: tuple[int, ...], settings: PartParameters
) -> tuple[Sizing, Sizer]:
    """Flow predicts the change of size, a template held by the memory's `anchor` corrects it, and then the outline."""
    found, earlier, misfits, sides = seen.pose, sizer.close_up, sizer.misfits, np.zeros(4)
    if not (settings.sizing or settings.outline):
        return Sizing(found, None, None, None, found, found), replace(sizer, close_up=None)
    grey, levels, cues = _close_up(planes, found, sizer.palette, None if earlier is None else sizer.steady)
    wider, taller = np.log(sizer.first[2:4] / found[2:4]).tolist()
    pose, change, stretch, match, outline = found, np.zeros(2), None, None, None
    if settings.sizing:
        if earlier is not None:
            stretch = Stretch.of(earlier, sizer.close_up_of, grey, found)
            change[0] = FLOW_GAIN * min(max((stretch.agreement - 0.25) / 0.35, 0), 1) * stretch.scale
        template = (sizer.template + anchor) / 2
        misfits = misfits_after(misfits, seen.descriptor, template)
        match = Match.of(planes, _resized(found, change), template, misfits, settings.scale_step)
        change += (0.4 + 0.6 * match.trust) * TEMPLATE_GAINS * match.change
        change += PULL * ((wider + taller) / 2, (wider - taller) / 2)
        pose = _resized(found, change)
        pose[:2] += match.shift
    outlined = pose
    if settings.outline:
        (scale, aspect), squeeze = change.tolist(), min(max(wider - taller, -0.5), 0.5)
        likeness = float(match.correlations.max()) - 0.8 if match else 0.0
        hints = np.array([(sign * squeeze, 10 * (scale + sign * aspect), 5 * likeness) for sign in (1, 1, -1, -1)])
        outline = Outline.of(cues, sizer.first_borders, hints)
        sides = sizer.sides + SIDES_RATE * (outline.moves - sizer.sides)
        outlined = _outlined((found[:2] + pose[:2]) / 2, found, sides, extent)
        haste = 2.5 - 1.5 * (match.trust if match else 0)  # The less the template fits, the more the outline counts.
        pose = pose + min(haste * settings.outline_rate, 1) * (outlined - pose)
    steady = levels if earlier is None else sizer.steady + np.float32(STEADY_RATE) * (levels - sizer.steady)
    palette = sizer.palette.blended(seen.palette, 0.0, SURROUNDINGS_RATE)
    after = Sizer(sizer.first, sizer.first_borders, palette, grey, found, steady, sizer.template, misfits, sides)
    return Sizing(found, stretch, match, outline, pose, outlined), after


def _close_up(planes: Planes, pose: Pose, palette: Palette, steady: Floats | None) -> tuple[Grey, Floats, Floats]:
    """The box and its surroundings in grey, as bytes and as floats, and the outline's cues there."""
    region = planes.region
    picture = region.close_up(region.image, pose, SIDE, SPAN)
    object_map = region.close_up(planes.object_map, pose, SIDE, SPAN)
    grey = np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), np.uint8)
    levels, first_colours = grey.astype(np.float32), palette.object_map(picture)
    return grey, levels, cues_of(object_map, picture, first_colours, levels, levels if steady is None else steady)


def _outlined(center: Points, pose: Pose, sides: Vector, extent: tuple[int, ...]) -> Pose:
    """Each side moved, and cut at the frame's edge, as annotations are."""
    (cx, cy), (width, height, angle), (left, right, top, bottom) = center.tolist(), pose[2:].tolist(), sides.tolist()
    x0, x1 = max(cx - width * (0.5 + left), 0), min(cx + width * (0.5 + right), extent[1])
    y0, y1 = max(cy - height * (0.5 + top), 0), min(cy + height * (0.5 + bottom), extent[0])
    return np.array([(x0 + x1) / 2, (y0 + y1) / 2, max(x1 - x0, width / 3), max(y1 - y0, height / 3), angle])


def _resized(pose: Pose, change: Vector) -> Pose:
    scale, aspect = change.tolist()
    return pose * (1, 1, math.exp(scale + aspect), math.exp(scale - aspect), 1)
