"""Where MKB's samples are taken (section 4)."""

from collections.abc import Iterator

import numpy as np

from tracking.geometry import Frame, overlap
from tracking.trackers.mkb.parameters import MkbParameters
from tracking.trackers.parts.negatives import MOST_OVERLAP, hard_negatives
from tracking.trackers.parts.poses import Pose, Poses, boxes_of, disc, reshaped, ring, shifted, size_of
from tracking.trackers.parts.region import Region, Shape
from tracking.trackers.parts.search import Particles

POSITIVE_RADIUS = 0.03
"""r_α, in target sizes."""

TURN = 20.0
HARD_NEGATIVES = 7
NEAR_TRIALS, FAR_TRIALS = (0.15, 0.26), (0.22, 0.5)
"""How far off the target its close boxes and its near misses lie, in box sides. They straddle the SVMs' boundary,
which is nearer with hard negatives than with the paper's."""

_NEIGHBOURS = np.array([(0, -1), (0, 1), (-1, 0), (1, 0)])


def first_samples(pose: Pose, settings: MkbParameters, random: np.random.Generator) -> tuple[Poses, Poses]:
    """The paper's 20 positives and 20 negatives that overlap them by under a quarter, or more and nearer negatives."""
    positives, negatives, most = (3, 50, MOST_OVERLAP) if settings.hard_negatives else (20, 20, 0.25)
    spread = np.maximum(pose[2:4] * (0.6 if settings.hard_negatives else 1.0), size_of(pose))
    around = shifted(pose, disc(4 * negatives, 1.0, random) * spread)
    overlaps = overlap(boxes_of(around), boxes_of(pose))
    apart = random.permutation(around[overlaps <= max(most, overlaps.min())])
    return shifted(pose, disc(positives, POSITIVE_RADIUS * size_of(pose), random)), apart[:negatives]


def first_trials(pose: Pose, settings: MkbParameters, random: np.random.Generator) -> tuple[Poses, Poses]:
    """With no other frame yet, boxes a little off the target stand for how it will look, against some further off."""
    close, misses = zip(*(near_trials(pose, settings, random) for _ in range(4)), strict=True)
    return np.vstack(close), np.vstack([*misses, first_samples(pose, settings, random)[1][:10]])


def negatives_around(pose: Pose, wide: Particles, settings: MkbParameters) -> Poses:
    """The four boxes above, below, left and right of the result, or else the best-scoring wrong particles."""
    hard = hard_negatives(wide, pose, HARD_NEGATIVES * settings.hard_negatives)
    return hard if len(hard) else shifted(pose, _NEIGHBOURS * pose[2:4])


def near_trials(pose: Pose, settings: MkbParameters, random: np.random.Generator) -> tuple[Poses, Poses]:
    """Boxes that are a little off the target, and near misses. A good SVM tells them apart, but none trains on them."""
    close, misses = (
        shifted(pose, ring(3, radius, random) * pose[2:4])
        for radius in (NEAR_TRIALS if settings.hard_negatives else FAR_TRIALS)
    )
    return close, misses


def turned_views(frame: Frame, pose: Pose, target: Shape) -> Iterator[tuple[Region, Pose]]:
    """The start box turned either way, each in a region of its own so that the gradients turn too."""
    for turned in reshaped(pose, np.array([(0, 0, -TURN), (0, 0, TURN)])):
        yield Region.around(frame, turned, target, 0.3), turned
