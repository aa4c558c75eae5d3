"""Poses: a particle's state, as centre x, centre y, width, height and angle."""

import math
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
    extent = np.array([frame_shape[1], frame_shape[0]], float)
    smallest, largest = np.minimum(start[2:4], 4 * SMALLEST_SIDE), np.maximum(start[2:4], extent)
    center = np.minimum(np.maximum(pose[:2], 0), extent)
    return np.concatenate([center, np.minimum(np.maximum(pose[2:4], smallest), largest), pose[4:]])
