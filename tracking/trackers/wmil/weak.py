"""Weak classifiers: two Gaussians for each Haar-like feature (Eq. 8 to 10)."""

from dataclasses import dataclass

import numpy as np

from tracking.trackers.parts.compiled import compiled
from tracking.trackers.parts.poses import Floats

SIGMA_FLOOR = 0.08
"""Added to every σ. A bag's instances nearly coincide, so without it a steady feature would outvote all others."""

LIMIT = 2.5
"""The largest vote of one weak classifier, which lets part of the target be hidden."""

SHARING = 0.5
"""How far a feature's two σ are drawn together, so that one narrow Gaussian does not decide alone."""


@dataclass(frozen=True)
class Gaussians:
    """One class's distribution of every feature."""

    mean: Floats
    sigma: Floats

    @classmethod
    def of(cls, values: Floats, weights: Floats) -> "Gaussians":
        """The paper does not say how they start: here, from the first frame's bag."""
        nothing = np.zeros(values.shape[1], np.float32)
        return cls(nothing, nothing).updated(values, weights, 0.0)

    def updated(self, values: Floats, weights: Floats, gamma: float) -> "Gaussians":
        """Eq. 9 and 10, for (N, M) values. The mean ū is weighted, as the classifier is trained on weighted samples."""
        mean = gamma * self.mean + (1 - gamma) * (weights @ values)
        return Gaussians(mean, gamma * self.sigma + (1 - gamma) * _deviations(values, mean))


def weak_table(positive: Gaussians, negative: Gaussians) -> Floats:
    """(5, M): what `log_ratios` needs of each feature."""
    shift = SHARING * (negative.sigma - positive.sigma) / 2
    narrow, wide = positive.sigma + shift + SIGMA_FLOOR, negative.sigma - shift + SIGMA_FLOOR
    return np.array([positive.mean, 1 / narrow, negative.mean, 1 / wide, np.log(wide / narrow)])


@compiled
def log_ratios(values: Floats, table: Floats, limit: float) -> Floats:
    """h(x) = ln p(f | y = 1) − ln p(f | y = 0), clipped to ± `limit` (Eq. 8), for (N, K) values."""
    out, bound = np.empty_like(values), np.float32(limit)
    for n in range(len(values)):
        for k in range(values.shape[1]):
            positive, negative = (values[n, k] - table[0, k]) * table[1, k], (values[n, k] - table[2, k]) * table[3, k]
            ratio = np.float32(0.5) * (negative * negative - positive * positive) + table[4, k]
            out[n, k] = min(max(ratio, -bound), bound)
    return out


@compiled
def _deviations(values: Floats, mean: Floats) -> Floats:
    squares = np.zeros_like(mean)
    for n in range(len(values)):
        for m in range(len(mean)):
            squares[m] += (values[n, m] - mean[m]) ** 2
    return np.sqrt(squares / np.float32(len(values)))
