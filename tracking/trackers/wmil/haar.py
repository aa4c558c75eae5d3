"""The pool of Haar-like features that the weak classifiers read."""

import math
from dataclasses import dataclass

import numpy as np

from tracking.geometry import Frame
from tracking.trackers.search.channels import MIRRORED, SHADES, normalised, orientations, shades
from tracking.trackers.search.compiled import LANES
from tracking.trackers.search.poses import Floats, Indices
from tracking.trackers.search.region import STRIDE, Region, Stencil, pooled
from tracking.trackers.wmil.parameters import WmilParameters

CHANNELS = (
    SHADES,
    tuple(f"edge {22.5 * lane:g}°" for lane in range(LANES)),
    tuple(f"slope {45 * lane}°" for lane in range(LANES)),
)
"""The three kinds of plane. The angles are the gradient's."""

SIZES = 2
"""A rectangle is small, or twice as wide and high. Each kind of plane is pooled once at each size."""

LARGE_SHARE = 0.35


@dataclass(frozen=True)
class Rectangle:
    """Centre and size in box widths and heights, from the box's centre."""

    u: float
    v: float
    width: float
    height: float
    weight: float


@dataclass(frozen=True)
class HaarPool:
    """M features. Eight at a time share their rectangles and differ in channel, so one reading gives all eight."""

    stencil: Stencil
    columns: Indices
    """(M,): where each feature is in a reading of the stencil."""
    small: tuple[float, float]
    """A small rectangle's size, in box widths and heights."""

    @classmethod
    def draw(cls, target: tuple[float, float], settings: WmilParameters, random: np.random.Generator) -> "HaarPool":
        lanes = [LANES if settings.read_map else SHADES.index("object"), *[LANES] * (2 * settings.gradients)]
        groups = math.ceil(settings.pool_size / sum(lanes)) * len(lanes)
        kinds = np.arange(groups) % len(lanes)
        fewest, most = (1, 1) if settings.single_rectangles else (2, 4)
        large = random.random((groups, most)) < LARGE_SHARE
        shares = math.sqrt(target[0] * target[1]) / np.array(target)
        small = settings.rectangle_size * shares
        # The R2 sequence spreads the rectangles evenly, where independent draws would leave gaps.
        order = (np.arange(groups) // len(lanes))[:, None, None]
        spots = (random.random((len(lanes), most, 2))[kinds] + order * (0.7548776662, 0.5698402910)) % 1
        spots[:, 1:] = random.random((groups, most - 1, 2))
        points = (spots - 0.5) * (1 + settings.context * shares - small * (1 + large[..., None]) / 2)
        used = np.arange(most) < random.integers(fewest, most + 1, (groups, 1))
        weights = (1 - random.random((groups, most))) * used
        weights /= weights.sum(axis=1, keepdims=True)
        stencil = Stencil(kinds[:, None] * SIZES + large, points.astype(np.float32), weights.astype(np.float32))
        columns = np.flatnonzero(np.arange(LANES) < np.array(lanes)[kinds, None])[: settings.pool_size]
        return cls(stencil, columns, (float(small[0]), float(small[1])))

    @property
    def mirror(self) -> Indices:
        return MIRRORED[self.stencil.planes[:, 0] // SIZES]

    def channel_means(self, values: Floats) -> Floats:
        """For each of (M,) values, their mean over the features that read the same channel."""
        channels = self.stencil.planes[self.columns // LANES, 0] // SIZES * LANES + self.columns % LANES
        return (np.bincount(channels, values) / np.maximum(np.bincount(channels), 1)).astype(np.float32)[channels]

    def channel(self, feature: int) -> str:
        group, lane = divmod(int(self.columns[feature]), LANES)
        return CHANNELS[self.stencil.planes[group, 0] // SIZES][lane]

    def rectangles(self, feature: int) -> list[Rectangle]:
        group = self.columns[feature] // LANES
        terms = zip(
            self.stencil.points[group], self.stencil.planes[group] % SIZES + 1, self.stencil.weights[group], strict=True
        )
        return [
            Rectangle(float(u), float(v), float(self.small[0] * times), float(self.small[1] * times), float(weight))
            for (u, v), times, weight in terms
            if weight
        ]


def small_side(settings: WmilParameters) -> float:
    """A small rectangle's side, in pixels of a feature plane."""
    return settings.rectangle_size * settings.resolution / STRIDE


def haar_planes(region: Region, picture: Frame, confidence: Floats, settings: WmilParameters) -> Floats:
    """Every channel's mean over a small and a large rectangle, at every place in the region."""
    box = (region.target[0] / STRIDE, region.target[1] / STRIDE)
    side = small_side(settings)
    planes = np.empty((SIZES * (3 if settings.gradients else 1), *confidence.shape, LANES), np.float32)
    pooled(shades(picture, confidence, box, 1.0), side, side, planes[0])
    if settings.gradients:
        for kind, plane in enumerate(orientations(region.image), 1):
            planes[kind * SIZES] = normalised(pooled(plane, side, side), (2 * side, 2 * side))
    for small, large in zip(planes[::SIZES], planes[1::SIZES], strict=True):
        pooled(small, math.sqrt(3) * side, math.sqrt(3) * side, large)
    return planes
