"""Negatives beyond the papers' own."""

import math

import numpy as np

from tracking.geometry import overlap
from tracking.trackers.search.particles import peaks
from tracking.trackers.search.poses import Pose, Poses, boxes_of, reshaped
from tracking.trackers.search.records import Search, View


def hard_negatives(search: Search[View], count: int, most_overlap: float, ceiling: float = math.inf) -> Poses:
    """The best-scoring particles that are not the target, spread apart."""
    wide = search.passes[0]
    wrong = overlap(wide.boxes, boxes_of(search.pose)) < most_overlap
    wrong &= wide.scores < ceiling
    return wide.poses[peaks(wide.poses, np.where(wrong, wide.scores, -np.inf), count, 0.3)]


def wrong_scales(pose: Pose, factor: float) -> Poses:
    """The target's own place, `factor` times too large and too small. None when the factor is 1."""
    return reshaped(pose, np.array([(1, 0, 0), (-1, 0, 0)])[: 2 * (factor > 1)] * math.log(factor))
