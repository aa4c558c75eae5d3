"""Poses: a particle's state, as centre x, centre y, width, height and angle."""

import cmath
import math
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracking.geometry import SMALLEST_SIDE, Box, Boxes

Floats = NDArray[np.floating[Any]]
"""Single precision throughout, which NumPy's annotations cannot follow through arithmetic."""

Indices = NDArray[np.intp]

Pose = NDArray[np.float64]
"""(5,)"""

Poses = NDArray[np.float64]
"""(N, 5)"""

Points = NDArray[np.float64]
"""(N, 2)"""

GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


def pose_of(box: Box, angle: float = 0.0) -> Pose:
    return np.array([*box.center, box.w, box.h, angle])


def box_of(pose: Pose) -> Box:
    return Box.around(*pose[:4])


def boxes_of(poses: Poses) -> Boxes:
    return np.concatenate([poses[..., :2] - poses[..., 2:4] / 2, poses[..., 2:4]], axis=-1)


def size_of(pose: Pose) -> float:
    """The side of the square with the same area. Distances are measured in these target sizes."""
    return math.sqrt(pose[2] * pose[3])


def shifted(pose: Pose, shifts: NDArray[np.float64]) -> Poses:
    """Copies of a pose, moved by (N, 2) pixels."""
    poses = np.empty((len(shifts), 5))
    poses[:] = pose
    poses[:, :2] += shifts
    return poses


def reshaped(pose: Pose, changes: NDArray[np.float64]) -> Poses:
    """Copies of a pose, changed by (N, 3) rows of log scale, log aspect and degrees."""
    poses = np.empty((len(changes), 5))
    poses[:] = pose
    poses[:, 2] *= np.exp(changes[:, 0] + changes[:, 1])
    poses[:, 3] *= np.exp(changes[:, 0] - changes[:, 1])
    poses[:, 4] += changes[:, 2]
    return poses


def confined(pose: Pose, start: Pose, frame_shape: tuple[int, ...]) -> Pose:
    """Keep the centre in the frame, and each side between a few pixels and the frame's (or the start box's)."""
    cx, cy, width, height, angle = pose.tolist()
    rows, columns = frame_shape[:2]
    width = min(max(width, min(start[2], 2 * SMALLEST_SIDE)), max(start[2], columns))
    height = min(max(height, min(start[3], 2 * SMALLEST_SIDE)), max(start[3], rows))
    return np.array([min(max(cx, 0), columns), min(max(cy, 0), rows), width, height, angle])


def distance(pose: Pose, origin: Pose) -> float:
    """Between two centres, in the origin's target sizes."""
    return math.hypot(pose[0] - origin[0], pose[1] - origin[1]) / size_of(origin)


@lru_cache(maxsize=64)
def _sunflower(count: int, power: float) -> NDArray[np.complex128]:
    steps = np.arange(count)
    return (steps / max(count - 1, 1)) ** power * np.exp(1j * GOLDEN_ANGLE * steps)


@lru_cache(maxsize=16)
def _circle(count: int) -> NDArray[np.complex128]:
    return np.exp(2j * math.pi / count * np.arange(count))


def disc(count: int, radius: float, random: np.random.Generator, power: float = 0.5) -> Points:
    """(count, 2) points that fill a disc evenly from its centre. A `power` above 0.5 crowds them inward."""
    return _turned(_sunflower(count, power), radius, random)


def ring(count: int, radius: float, random: np.random.Generator) -> Points:
    return _turned(_circle(count), radius, random)


def _turned(points: NDArray[np.complex128], radius: float, random: np.random.Generator) -> Points:
    return (points * cmath.rect(radius, 2 * math.pi * random.random())).view(np.float64).reshape(-1, 2)


def share_outside(pose: Pose, extent: tuple[int, ...]) -> float:
    """How much of a pose's upright box lies beyond a frame of this shape."""
    (x, y, width, height), (rows, columns) = pose[:4].tolist(), extent[:2]
    across, down = (
        min(x + width / 2, columns) - max(x - width / 2, 0),
        min(y + height / 2, rows) - max(y - height / 2, 0),
    )
    return 1 - max(across, 0) * max(down, 0) / (width * height)
