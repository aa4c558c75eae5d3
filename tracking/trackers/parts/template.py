"""Placing and sizing the box by its correlation with a template of the target."""

from dataclasses import dataclass

import numpy as np

from tracking.trackers.parts.compiled import LANES, compiled
from tracking.trackers.parts.memory import describe
from tracking.trackers.parts.planes import Planes
from tracking.trackers.parts.poses import Floats, Pose, Poses, reshaped, shifted
from tracking.trackers.parts.search import Vector

SHIFTS = 0.045 * np.array([-1.0, 0, 1])
"""In box widths or heights."""

STEPS, ASPECT_STEP, STEP_COST = np.array([-2.5, -1, 0, 1, 2.5]), 0.7, 0.01
"""Multiples of `scale_step`, the share of them that proportions take, and what each costs."""

TRUSTED = (0.6, 0.88)
"""The correlations between which the template comes to be trusted. A target that deforms stays below them."""

_CROSS, _RESHAPINGS = np.kron(np.eye(2), SHIFTS[:, None]), np.kron([(1, 0, 0), (0, ASPECT_STEP, 0)], STEPS[:, None])
_COSTS = STEP_COST * np.abs(STEPS)


@dataclass(frozen=True)
class Match:
    """Boxes of other sizes, then of other proportions, against the template."""

    poses: Poses
    correlations: Floats
    trust: float
    shift: Vector
    """The move, in pixels, that was made first. Sizes compared at the wrong place would make up for it."""
    change: Vector
    """The best change of log size, and half that of log width over height."""

    @classmethod
    def of(cls, planes: Planes, pose: Pose, template: Floats, misfits: Floats, step: float) -> "Match":
        """A cell counts for less, the greater its `misfits` have been: what keeps changing is background."""
        weights = 1 / (misfits + np.float32(0.1 * misfits.mean() + 1e-6))
        nearby = _correlations(describe(planes, shifted(pose, _CROSS * pose[2:4])), template, weights)
        trust = min(max((float(nearby[1]) - TRUSTED[0]) / (TRUSTED[1] - TRUSTED[0]), 0), 1)
        shift = 0.8 * trust**2 * pose[2:4] * _best(nearby, SHIFTS, 0 * SHIFTS)
        poses = reshaped(shifted(pose, shift[None])[0], step * _RESHAPINGS)
        correlations = _correlations(describe(planes, poses), template, weights)
        return cls(poses, correlations, trust, shift, _best(correlations, STEPS, _COSTS) * (step, step * ASPECT_STEP))


@compiled
def misfits_after(misfits: Floats, descriptor: Floats, template: Floats) -> Floats:
    """Each cell's running mean of its squared difference from the template."""
    after = misfits * np.float32(0.8)
    for i in range(len(template)):
        after[i // LANES] += np.float32(0.2) * (descriptor[i] - template[i]) ** 2
    return after


@compiled
def _best(correlations: Floats, steps: Vector, costs: Vector) -> Vector:
    """The soft best step along each of two axes. The log makes a difference count for more between close matches."""
    best = np.empty(2)
    for axis in range(2):
        merits = -np.log(1.05 - correlations[axis * len(steps) : (axis + 1) * len(steps)]) - costs
        weights = np.exp((merits - merits.max()) / 0.045)
        best[axis] = (weights * steps).sum() / weights.sum()
    return best


@compiled
def _correlations(descriptors: Floats, template: Floats, cell_weights: Floats) -> Floats:
    weights, out = cell_weights.repeat(LANES), np.empty(len(descriptors), np.float32)
    own = (weights * template * template).sum()
    for n in range(len(descriptors)):
        shared = energy = np.float32(0)
        for i in range(len(template)):
            shared += weights[i] * descriptors[n, i] * template[i]
            energy += weights[i] * descriptors[n, i] * descriptors[n, i]
        out[n] = shared / np.sqrt(own * energy + np.float32(1e-9))
    return out
