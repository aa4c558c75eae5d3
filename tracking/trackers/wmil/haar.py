"""The pool of Haar-like features that the weak classifiers read."""

import math
from dataclasses import dataclass

import numpy as np

from tracking.trackers.parts.compiled import LANES
from tracking.trackers.parts.planes import CELL, CHANNELS, OBJECT, Planes, extent_of
from tracking.trackers.parts.poses import Floats, Indices, Poses
from tracking.trackers.parts.region import RESOLUTION, Shape, Stencil
from tracking.trackers.wmil.parameters import WmilParameters

SPREAD = (0.7548776662, 0.5698402910)
"""The steps of the R2 sequence, which spreads rectangles evenly where independent draws would leave gaps."""


HUDDLE = 0.15
"""How far a feature's further rectangles lie from its first, in box sides."""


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
    """M features, each a weighted sum of rectangles in one channel.

    The paper does not say what the rectangles read. Here it is shades and gradients. Fine features share their
    rectangle eight at a time, so that one reading gives all eight.
    """

    stencil: Stencil
    columns: Indices
    """(M,): where each feature is in a reading of the stencil."""
    target: Shape

    @classmethod
    def draw(cls, target: Shape, settings: WmilParameters, random: np.random.Generator) -> "HaarPool":
        fine = settings.fine_features
        lanes = np.array([LANES if fine and settings.superpixels else OBJECT, LANES, LANES])
        groups = math.ceil(settings.pool_size / lanes.sum()) * len(lanes) if fine else settings.pool_size
        order, planes = np.divmod(np.arange(groups), len(lanes))
        fewest, most = (1, 1) if fine else (2, 4)
        spots = (random.random((len(lanes), most, 2))[planes] + order[:, None, None] * SPREAD) % 1
        spots[:, 1:] = spots[:, :1] + random.normal(0, HUDDLE, (len(planes), most - 1, 2))
        extents = np.array([extent_of(plane, target) if fine else (1, 1) for plane in planes])[:, None]
        points = (spots.clip(0, 1) - 0.5) * (extents - CELL * RESOLUTION / 2 / np.array(target))
        used = np.arange(most) < random.integers(fewest, most + 1, (len(planes), 1))
        weights = (1 - random.random((len(planes), most))) * used
        weights /= weights.sum(axis=1, keepdims=True)
        stencil = Stencil(planes[:, None].repeat(most, axis=1), points.astype(np.float32), weights.astype(np.float32))
        read = np.arange(LANES) < lanes[planes, None] if fine else np.arange(LANES) == (order % lanes[planes])[:, None]
        return cls(stencil, np.flatnonzero(read)[: settings.pool_size], target)

    def part(self, features: Indices) -> "HaarPool":
        """These features alone, which are quicker to read if they are few."""
        if len(features) >= len(self.stencil.planes):
            return HaarPool(self.stencil, self.columns[features], self.target)
        groups, lanes = np.divmod(self.columns[features], LANES)
        stencil = Stencil(self.stencil.planes[groups], self.stencil.points[groups], self.stencil.weights[groups])
        return HaarPool(stencil, np.arange(len(features)) * LANES + lanes, self.target)

    def values(self, planes: Planes, poses: Poses, mirrored: bool = False) -> Floats:
        """f_k(x): (N, M)."""
        return planes.read(self.stencil, poses, mirrored).take(self.columns, axis=1)

    def channel(self, feature: int) -> str:
        group, lane = divmod(int(self.columns[feature]), LANES)
        return CHANNELS[self.stencil.planes[group, 0]][lane]

    def rectangles(self, feature: int) -> list[Rectangle]:
        group, (width, height) = self.columns[feature] // LANES, (CELL * RESOLUTION / side for side in self.target)
        terms = zip(self.stencil.points[group].tolist(), self.stencil.weights[group].tolist(), strict=True)
        return [Rectangle(u, v, width, height, weight) for (u, v), weight in terms if weight]
