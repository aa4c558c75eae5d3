"""The search region: one resampled picture a frame, from which every particle is read.

The target always has the same size in it, so the cost of a frame does not depend on the resolution.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

from tracking.geometry import Box, Frame, crop
from tracking.trackers.parts.compiled import LANES, add_blend, compiled
from tracking.trackers.parts.poses import Floats, Indices, Pose, Poses

T = TypeVar("T", np.uint8, np.float32)

STRIDE = 2
"""Region pixels along each side of one pixel of a feature plane."""

RESOLUTION = 36
"""The side, in region pixels, of the square with the target's area."""

CONTEXT = 0.15
"""Extra width and height, in target sizes, that fine features see, so that they include the target's outline."""

LONGEST_ASPECT = 3.0

Shape = tuple[float, float]


def target_shape(box: Box) -> Shape:
    """The target's width and height in region pixels: its own shape, with an area of `RESOLUTION` squared."""
    stretch = math.sqrt(min(max(box.w / box.h, 1 / LONGEST_ASPECT), LONGEST_ASPECT))
    return RESOLUTION * stretch, RESOLUTION / stretch


@dataclass(frozen=True)
class Stencil:
    """Where to read a box. Each of G rows is the weighted sum of R points on one plane."""

    planes: NDArray[np.intp]
    """(G, R)"""
    points: Floats
    """(G, R, 2), in box widths and heights from its centre."""
    weights: Floats
    """(G, R)"""

    @classmethod
    def grid(cls, plane: int, columns: int, rows: int, extent: Shape = (1, 1), split: int = 1) -> "Stencil":
        """Cells that tile `extent` box widths and heights, row by row. Each is the mean of `split` squared points."""
        u, v = np.meshgrid(*((np.arange(count * split) + 0.5) / (count * split) - 0.5 for count in (columns, rows)))
        points = (np.stack([u, v], axis=-1) * extent).reshape(rows, split, columns, split, 2).swapaxes(1, 2)
        shape = (rows * columns, split * split)
        weights = np.full(shape, 1 / split**2, np.float32)
        return cls(np.full(shape, plane, np.intp), points.reshape(*shape, 2).astype(np.float32), weights)


@dataclass(frozen=True)
class Region:
    image: Frame
    box: Box
    """The part of the frame that `image` shows, before it is turned by `angle`."""
    angle: float
    target: Shape
    """The size in `image` of the pose that it was cut around."""
    from_frame: NDArray[np.float64]
    """(2, 3): takes frame coordinates to shares of the region's width and height."""

    @classmethod
    def around(cls, frame: Frame, pose: Pose, target: Shape, reach: float) -> "Region":
        """Cut out every box within `reach` target sizes of a pose, and the pose's own surroundings."""
        step, margin = 2 * STRIDE, (reach + CONTEXT / 2) * RESOLUTION
        columns, rows = (step * math.ceil((side + 2 * max(margin, side / 2)) / step) for side in target)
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

    def patches(self, poses: Poses, side: int, span: float = 1.0) -> NDArray[np.uint8]:
        """Pictures of `span` times each pose's box, to the nearest pixel: (N, side, side, 3)."""
        return _patches(self.image, self.from_frame, poses, side, span)

    def close_up(self, picture: NDArray[T], pose: Pose, side: int, span: float) -> NDArray[T]:
        """`span` times a pose's box, interpolated from any picture of the region: (side, side, ...)."""
        to_picture = _placement(self.from_frame, pose, picture.shape[1], picture.shape[0], side, span)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return np.asarray(cv2.warpAffine(picture, to_picture, (side, side), None, flags, cv2.BORDER_REPLICATE))

    def covered(self, labels: NDArray[np.int32], pose: Pose, span: float, count: int) -> Floats:
        """How many pixels of each of `count` labels lie within `span` times a pose's upright box."""
        shape = np.array(labels.shape[::-1])
        center, half = self.locate(pose[:2]), pose[2:4] * span / (2 * self.box.w, 2 * self.box.h)
        (left, top), (right, bottom) = (
            np.maximum((center + side) * shape + 0.5, 0).astype(int) for side in (-half, half)
        )
        return np.bincount(labels[top:bottom, left:right].ravel(), minlength=count).astype(np.float32)

    def means(self, sums: Floats, poses: Poses) -> Floats:
        """The mean of a map of the region within each pose's upright box, from the map's `integral`."""
        return _means(sums, self.from_frame, poses, self.box.w, self.box.h)

    def read(self, planes: Floats, stencil: Stencil, poses: Poses, mirror: Indices | None = None) -> Floats:
        """Read (P, rows, columns, LANES) planes that cover the region at each pose: (N, G × LANES).

        To read the poses' mirror images, give the channel that each becomes in a `mirror`: (LANES,) or (G, LANES).
        """
        if mirror is not None:
            columns = np.arange(len(stencil.planes))[:, None] * LANES + mirror
            return self.read(planes, stencil, poses * (1, 1, -1, 1, 1)).take(columns.ravel(), axis=1)
        return _read(planes, self.from_frame, poses, stencil.planes, stencil.points, stencil.weights)


def integral(values: Floats) -> Floats:
    return np.asarray(cv2.integral(values, sdepth=cv2.CV_32F))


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
def _placement(from_frame: Poses, pose: Pose, columns: int, rows: int, side: int, span: float) -> Poses:
    """(2, 3): takes a pixel of a pose's square patch to a pixel of a picture of the region."""
    cos, sin = math.cos(math.radians(pose[4])), math.sin(math.radians(pose[4]))
    out = np.empty((2, 3))
    for axis, count in enumerate((columns, rows)):
        a, b, c = from_frame[axis, 0] * count, from_frame[axis, 1] * count, from_frame[axis, 2] * count
        across, down = (a * cos + b * sin) * pose[2] * span / side, (b * cos - a * sin) * pose[3] * span / side
        out[axis, 0], out[axis, 1] = across, down
        out[axis, 2] = a * pose[0] + b * pose[1] + c - 0.5 - (across + down) * (side - 1) / 2
    return out


@compiled
def _patches(image: Frame, from_frame: Poses, poses: Poses, side: int, span: float) -> NDArray[np.uint8]:
    rows, columns, _ = image.shape
    out = np.empty((len(poses), side, side, 3), np.uint8)
    for n in range(len(poses)):
        (xu, xv, x0), (yu, yv, y0) = _placement(from_frame, poses[n], columns, rows, side, span)
        for v in range(side):
            for u in range(side):
                x = np.uintp(min(max(int(x0 + xu * u + xv * v + 0.5), 0), columns - 1))
                y = np.uintp(min(max(int(y0 + yu * u + yv * v + 0.5), 0), rows - 1))
                for channel in range(3):
                    out[n, v, u, channel] = image[y, x, channel]
    return out


@compiled
def _means(sums: Floats, from_frame: Poses, poses: Poses, width: float, height: float) -> Floats:
    """What lies beyond the region counts as −1, as in WMIL's section 2.3."""
    rows, columns, out = sums.shape[0] - 1, sums.shape[1] - 1, np.empty(len(poses), np.float32)
    for n in range(len(poses)):
        cx = (from_frame[0, 0] * poses[n, 0] + from_frame[0, 1] * poses[n, 1] + from_frame[0, 2]) * columns
        cy = (from_frame[1, 0] * poses[n, 0] + from_frame[1, 1] * poses[n, 1] + from_frame[1, 2]) * rows
        across, down, total = poses[n, 2] / width * columns, poses[n, 3] / height * rows, 0.0
        for u in (-1, 1):
            for v in (-1, 1):
                x, y = min(max(cx + u * across / 2, 0), columns - 1e-6), min(max(cy + v * down / 2, 0), rows - 1e-6)
                i, j = int(y), int(x)
                above = sums[i, j] + (x - j) * (sums[i, j + 1] - sums[i, j])
                below = sums[i + 1, j] + (x - j) * (sums[i + 1, j + 1] - sums[i + 1, j])
                total += u * v * (above + (y - i) * (below - above) + x * y)
        out[n] = total / (across * down) - 1
    return out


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
    for n in range(len(poses)):
        placement = _placement(from_frame, poses[n], columns, rows, 1, 1.0)
        xu, xv, x0 = np.float32(placement[0, 0]), np.float32(placement[0, 1]), np.float32(placement[0, 2])
        yu, yv, y0 = np.float32(placement[1, 0]), np.float32(placement[1, 1]), np.float32(placement[1, 2])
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
