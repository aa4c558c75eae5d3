"""Negatives beyond the papers' own."""

import numpy as np

from tracking.trackers.parts.compiled import compiled
from tracking.trackers.parts.poses import Floats, Pose, Poses
from tracking.trackers.parts.search import Particles, Vector, peaks

MOST_OVERLAP = 0.4
"""A box is a negative only if it overlaps the target by less than this."""

APART = 0.3


def hard_negatives(wide: Particles, target: Pose, count: int) -> Poses:
    """The best-scoring particles that are not the target, spread apart."""
    return wide.poses[peaks(wide.poses, _where_wrong(wide.poses, wide.scores, target, MOST_OVERLAP), count, APART)]


@compiled
def _where_wrong(poses: Poses, scores: Floats, target: Pose, most: float) -> Vector:
    """The scores, with −∞ where a box of the target's size would overlap it too much."""
    across = np.maximum(1 - np.abs(poses[:, 0] - target[0]) / target[2], 0)
    shared = across * np.maximum(1 - np.abs(poses[:, 1] - target[1]) / target[3], 0)
    return np.where(shared < most * (2 - shared), scores.astype(np.float64), -np.inf)
