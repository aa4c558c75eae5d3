"""The search region: one resampled picture a frame, from which every particle is read.

The target always has the same size in it, so the cost of a frame does not depend on the resolution.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from tracking.geometry import Box, Frame, crop
from tracking.trackers.search.compiled import LANES, add_blend, compiled
from tracking.trackers.search.poses import Floats, Indices, Pose, Poses

STRIDE = 2
"""Region pixels along each side of one pixel of a feature plane."""

LONGEST_ASPECT = 4.0


def target_shape(box: Box, resolution: int) -> tuple[float, float]:
    """The target's width and height in region pixels: its own shape, with an area of `resolution` squared."""
    stretch = math.sqrt(min(max(box.w / box.h, 1 / LONGEST_ASPECT), LONGEST_ASPECT))
    return resolution * stretch, resolution / stretch


@dataclass(frozen=True)
class Stencil:
    """Where to read a box. Each of G rows is the weighted sum of R points on one plane."""

    planes: NDArray[np.intp]
    """(G, R)"""
    points: Floats
    """(G, R, 2), in box widths and heights from its centre."""
    weights: Floats
    """(G, R)"""


@dataclass(frozen=True)
class Region:
    image: Frame
    box: Box
    """The part of the frame that `image` shows, before it is turned by `angle`."""
    angle: float
    target: tuple[float, float]
    """The size in `image` of the pose that it was cut around."""
    from_frame: NDArray[np.float64]
    """(2, 3): takes frame coordinates to shares of the region's width and height."""

    @classmethod
    def around(cls, frame: Frame, pose: Pose, target: tuple[float, float], margin: tuple[float, float]) -> "Region":
        """Cut out a pose, with `margin` region pixels on each side of it."""
        step = 2 * STRIDE
        columns, rows = (
            step * math.ceil((side + 2 * extra) / step) for side, extra in zip(target, margin, strict=True)
        )
        cx, cy, width, height, angle = pose.tolist()
        box = Box.around(cx, cy, columns * width / target[0], rows * height / target[1])
        cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        from_frame = np.array(
            [
                (cos / box.w, sin / box.w, 0.5 - (cos * cx + sin * cy) / box.w),
                (-sin / box.h, cos / box.h, 0.5 - (cos * cy - sin * cx) / box.h),
            ]
        )
        return cls(crop(frame, box, (columns, rows), angle), box, angle, target, from_frame)

    def reduced(self) -> Frame:
        """The picture at the resolution of the feature planes."""
        return np.asarray(cv2.resize(self.image, None, fx=1 / STRIDE, fy=1 / STRIDE, interpolation=cv2.INTER_AREA))

    def locate(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        """(..., 2) points of the frame, as shares of the region's width and height."""
        return points @ self.from_frame[:, :2].T + self.from_frame[:, 2]

    def window(self, pose: Pose, scale: float = 1.0) -> tuple[slice, slice]:
        """The rows and columns of a feature plane that a pose covers, when it is `scale` times as large."""
        (across, down), (rows, columns) = self.locate(pose[:2]), self.image.shape[:2]
        spans = ((down, pose[3] / self.box.h, rows // STRIDE), (across, pose[2] / self.box.w, columns // STRIDE))
        vertical, horizontal = (
            slice(max(round((at - scale * side / 2) * count), 0), max(round((at + scale * side / 2) * count), 0))
            for at, side, count in spans
        )
        return vertical, horizontal

    def patches(self, poses: Poses, side: int) -> NDArray[np.uint8]:
        """Small pictures of the poses, to the nearest pixel: (N, side, side, 3)."""
        extent = np.array(self.image.shape[1::-1])
        centers, halves = self.locate(poses[:, :2]), poses[:, 2:4] / (2 * self.box.w, 2 * self.box.h)
        starts = np.clip((centers - halves) * extent + 0.5, 0, extent - 1).astype(int).tolist()
        stops = np.maximum((centers + halves) * extent + 1, 1).astype(int).tolist()
        pairs = zip(starts, stops, strict=True)
        return np.array(
            [cv2.resize(self.image[y : max(y1, y + 1), x : max(x1, x + 1)], (side, side)) for (x, y), (x1, y1) in pairs]
        )

    def read(self, planes: Floats, stencil: Stencil, poses: Poses, mirror: Indices | None = None) -> Floats:
        """Read (P, rows, columns, LANES) planes that cover the region at each pose: (N, G × LANES).

        To read the poses' mirror images, give the channel that each becomes in a `mirror`: (LANES,) or (G, LANES).
        """
        if mirror is not None:
            columns = np.arange(len(stencil.planes))[:, None] * LANES + mirror
            return self.read(planes, stencil, poses * (1, 1, -1, 1, 1)).take(columns.ravel(), axis=1)
        return _read(planes, self.from_frame, poses, stencil.planes, stencil.points, stencil.weights)


def pooled(plane: Floats, width: float, height: float, out: Floats | None = None) -> Floats:
    """The mean over a rectangle around every pixel of a plane. Its sides need not be whole."""
    across, down = _box_kernel(width), _box_kernel(height)
    return np.asarray(cv2.sepFilter2D(plane, -1, across, down, dst=out, borderType=cv2.BORDER_REPLICATE))


@lru_cache(maxsize=256)
def _box_kernel(side: float) -> Floats:
    reach = math.ceil((side - 1) / 2)
    covered = np.clip(side / 2 + 0.5 - np.abs(np.arange(-reach, reach + 1)), 0, 1)
    return (covered / covered.sum()).astype(np.float32)


@compiled
def _read(
    planes: Floats, from_frame: Poses, poses: Poses, which: NDArray[np.intp], points: Floats, weights: Floats
) -> Floats:
    _, rows, columns, _ = planes.shape
    groups, terms = which.shape
    count, one = groups * terms, np.float32(1)
    us, vs, scales = points[..., 0].ravel(), points[..., 1].ravel(), weights.ravel()
    bases = (which.ravel() * rows * columns).astype(np.int32)
    right, bottom = np.float32(columns - 1.001), np.float32(rows - 1.001)
    corner, blend = np.empty(count, np.int32), np.empty((4, count), np.float32)
    out = np.empty((len(poses), groups * LANES), np.float32)
    (a, b, c), (d, e, f) = from_frame[0] * columns, from_frame[1] * rows
    for n in range(len(poses)):
        cx, cy, width, height, angle = poses[n, 0], poses[n, 1], poses[n, 2], poses[n, 3], poses[n, 4]
        cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        x0, y0 = np.float32(a * cx + b * cy + c - 0.5), np.float32(d * cx + e * cy + f - 0.5)
        xu, xv = np.float32((a * cos + b * sin) * width), np.float32((b * cos - a * sin) * height)
        yu, yv = np.float32((d * cos + e * sin) * width), np.float32((e * cos - d * sin) * height)
        for i in range(count):
            x = min(max(x0 + xu * us[i] + xv * vs[i], np.float32(0)), right)
            y = min(max(y0 + yu * us[i] + yv * vs[i], np.float32(0)), bottom)
            column, row = np.int32(x), np.int32(y)
            across, down = x - np.float32(column), y - np.float32(row)
            corner[i] = bases[i] + row * np.int32(columns) + column
            blend[0, i], blend[1, i] = (one - across) * (one - down) * scales[i], across * (one - down) * scales[i]
            blend[2, i], blend[3, i] = (one - across) * down * scales[i], across * down * scales[i]
        for i in range(groups * LANES):
            out[n, i] = 0
        for group in range(groups):
            for term in range(terms):
                k = np.uintp(group * terms + term)
                top, below = corner[k] * LANES, (corner[k] + columns) * LANES
                corners = (top, top + LANES, below, below + LANES)
                shares = (blend[0, k], blend[1, k], blend[2, k], blend[3, k])
                add_blend(out, (n * groups + group) * LANES, planes, corners, shares)
    return out
