"""Where MKB's samples are taken (section 4)."""

import numpy as np

from tracking.geometry import overlap
from tracking.trackers.mkb.parameters import MkbParameters
from tracking.trackers.parts.negatives import MOST_OVERLAP, hard_negatives
from tracking.trackers.parts.poses import Pose, Poses, boxes_of, disc, ring, shifted, size_of
from tracking.trackers.parts.search import Particles

POSITIVE_RADIUS = 0.03
"""r_α, in target sizes."""

HARD_NEGATIVES = 7
CLOSE = 0.12
NEAR_MISS = 0.3
"""How far a near miss lies from the target, in box widths and heights. It overlaps the target by about 0.6."""

_NEIGHBOURS = np.array([(0, -1), (0, 1), (-1, 0), (1, 0)])


def first_samples(pose: Pose, settings: MkbParameters, random: np.random.Generator) -> tuple[Poses, Poses]:
    """The paper's 20 positives and 20 negatives that overlap them by under a quarter, or more and nearer negatives."""
    positives, negatives, most = (5, 50, MOST_OVERLAP) if settings.hard_negatives else (20, 20, 0.25)
    spread = np.maximum(pose[2:4] * (0.6 if settings.hard_negatives else 1.0), size_of(pose))
    around = shifted(pose, disc(4 * negatives, 1.0, random) * spread)
    overlaps = overlap(boxes_of(around), boxes_of(pose))
    apart = random.permutation(around[overlaps <= max(most, overlaps.min())])
    return shifted(pose, disc(positives, POSITIVE_RADIUS * size_of(pose), random)), apart[:negatives]


def first_trials(pose: Pose, settings: MkbParameters, random: np.random.Generator) -> tuple[Poses, Poses]:
    """With no other frame yet, boxes a little off the target stand for how it will look, against some further off."""
    close, misses = zip(*(near_trials(pose, random) for _ in range(4)), strict=True)
    return np.vstack(close), np.vstack([*misses, first_samples(pose, settings, random)[1][:10]])


def negatives_around(pose: Pose, wide: Particles, settings: MkbParameters) -> Poses:
    """The four boxes above, below, left and right of the result, or else the best-scoring wrong particles."""
    hard = hard_negatives(wide, pose, HARD_NEGATIVES * settings.hard_negatives)
    return hard if len(hard) else shifted(pose, _NEIGHBOURS * pose[2:4])


def near_trials(pose: Pose, random: np.random.Generator) -> tuple[Poses, Poses]:
    """Boxes that are a little off the target, and near misses. A good SVM tells them apart, but none trains on them."""
    close, misses = (shifted(pose, ring(3, radius, random) * pose[2:4]) for radius in (CLOSE, NEAR_MISS))
    return close, misses
