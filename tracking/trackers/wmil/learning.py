"""Online weighted multiple-instance learning from one frame's bags (section 2.3)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tracking.trackers.parts.negatives import hard_negatives
from tracking.trackers.parts.planes import Planes
from tracking.trackers.parts.poses import Floats, Pose, Poses, disc, ring, shifted, size_of
from tracking.trackers.parts.search import Particles
from tracking.trackers.wmil.bags import Selection, instance_weights, select, softening
from tracking.trackers.wmil.haar import HaarPool
from tracking.trackers.wmil.model import ConfidenceMap, Strong
from tracking.trackers.wmil.parameters import WmilParameters
from tracking.trackers.wmil.weak import LIMIT, Gaussians, log_ratios, weak_table

ALPHA = 5 / 45
"""α, in target sizes. It is the paper's 5 pixels for a target of 45, such as Woman's."""

PAPER_BAGS = (30, 30)
TIGHT_RADIUS, FAR_RING, TIGHT_BAGS, HARD_NEGATIVES = 0.04, (0.25, 0.7), (7, 12), 8
"""With hard negatives: the positives' radius and the negatives' ring in target sizes, and the three counts."""

MIRRORED_SHARE = 0.2


@dataclass(frozen=True)
class Bags:
    """One frame's training."""

    poses: Poses
    """The instances, positives first."""
    responses: Floats
    """Each positive instance's mean pixel confidence."""
    weights: Floats
    """wⱼ"""
    outputs: Floats
    """(instances, M): every weak classifier's h, after this frame's update of its Gaussians."""
    selection: Selection

    @property
    def positive(self) -> NDArray[np.bool_]:
        return np.arange(len(self.poses)) < len(self.weights)

    @property
    def posteriors(self) -> Floats:
        """p(y = 1 | xⱼ) of each instance under the selected classifiers (Eq. 5), softened as in the selection."""
        picks = self.selection.picks
        return 0.5 + 0.5 * np.tanh(self.outputs[:, picks].sum(axis=1) / softening(len(picks)) / 2)

    @property
    def terms(self) -> tuple[float, float]:
        """The positive and the negative bag's log probability (Eq. 4, and 6 as a mean), whose sum is L(H) (Eq. 11)."""
        posteriors, count = self.posteriors, len(self.weights)
        bags = np.array([self.weights @ posteriors[:count], 1 - posteriors[count:].mean()], float)
        return tuple(np.log(np.maximum(bags, 1e-30)).tolist())


def draw_bags(
    pose: Pose, wide: Particles | None, settings: WmilParameters, random: np.random.Generator
) -> tuple[Poses, Poses]:
    """Positives within α of the result, and negatives from α to 2α. Hard negatives come with a wider gap."""
    (positives, negatives), radius, (inner, outer) = PAPER_BAGS, ALPHA, (ALPHA, 2 * ALPHA)
    if settings.hard_negatives:
        (positives, negatives), radius, (inner, outer) = TIGHT_BAGS, TIGHT_RADIUS, FAR_RING
    size = size_of(pose)
    distances = size * (inner + (outer - inner) / (negatives - 1) * random.permutation(negatives))
    around = shifted(pose, ring(negatives, 1.0, random) * distances[:, None])
    if settings.hard_negatives and wide:
        around = np.vstack([around, hard_negatives(wide, pose, HARD_NEGATIVES)])
    return shifted(pose, disc(positives, radius * size, random)), around


def learn_bags(
    positives: Poses,
    negatives: Poses,
    planes: Planes,
    confidence_map: ConfidenceMap | None,
    pool: HaarPool,
    before: Strong | None,
    settings: WmilParameters,
) -> tuple[Strong, Bags]:
    """Weight the positive bag (Eq. 3), update every feature's Gaussians (Eq. 9, 10), and select K of them (Eq. 11)."""
    count, poses = len(positives), np.vstack([positives, negatives])
    responses = confidence_map.responses(positives) if confidence_map else np.zeros(count, np.float32)
    weights = instance_weights(responses * settings.instance_weights)

    values = pool.values(planes, poses)
    target, shares, even = values[:count], weights, np.full(len(negatives), 1 / len(negatives), np.float32)
    if settings.mirrored:
        target = np.vstack([target, pool.values(planes, positives[:1], mirrored=True)])
        shares = np.append(weights * np.float32(1 - MIRRORED_SHARE), np.float32(MIRRORED_SHARE))
    if before:
        gamma = negative_gamma = settings.retention
        if settings.anchor:
            # What the anchor holds, the means need not: they start quickly, and the negatives go on so.
            gamma = min(gamma, 1 - 1 / (before.frames + 5)) if gamma < 1 else 1
            negative_gamma = gamma**2
        positive = before.positive.updated(target, shares, gamma)
        negative = before.negative.updated(values[count:], even, negative_gamma)
    else:
        positive, negative = Gaussians.of(target, shares), Gaussians.of(values[count:], even)
    first, frames = (before.first_means, before.frames + 1) if before else (positive.mean, 1)

    table = weak_table(Gaussians(positive.mean + settings.anchor * (first - positive.mean), positive.sigma), negative)
    outputs = log_ratios(values, table, LIMIT)
    selection = select(outputs, weights, settings.selected)
    strong = Strong(positive, negative, first, frames, table, selection.picks)
    return strong, Bags(poses, responses, weights, outputs, selection)
