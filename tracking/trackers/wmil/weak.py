"""Weak classifiers: two Gaussians for each Haar-like feature (Eq. 8 to 10)."""

from dataclasses import dataclass

import numpy as np

from tracking.trackers.search.compiled import compiled
from tracking.trackers.search.poses import Floats, Indices


@dataclass(frozen=True)
class Gaussians:
    """One class's distribution of every feature."""

    mean: Floats
    sigma: Floats

    @classmethod
    def of(cls, values: Floats, weights: Floats) -> "Gaussians":
        mean = weights @ values
        return cls(mean, np.sqrt(weights @ np.square(values - mean)))

    def updated(self, values: Floats, weights: Floats, gamma: float) -> "Gaussians":
        """Eq. 9 and 10, for (N, M) values whose weights sum to 1."""
        mean = gamma * self.mean + (1 - gamma) * (weights @ values)
        return Gaussians(mean, gamma * self.sigma + (1 - gamma) * np.sqrt(weights @ np.square(values - mean)))


@dataclass(frozen=True)
class WeakClassifiers:
    """The Gaussians as they score, after the floor and the sharing of σ."""

    positive: Gaussians
    negative: Gaussians
    limit: float

    @property
    def table(self) -> Floats:
        """(5, M): what `log_ratios` needs of each."""
        positive, negative = self.positive, self.negative
        spread = np.log(negative.sigma / positive.sigma)
        return np.array([positive.mean, 1 / positive.sigma, negative.mean, 1 / negative.sigma, spread])


@compiled
def log_ratios(readings: Floats, columns: Indices, table: Floats, limit: float) -> Floats:
    """h(x) = ln p(f | y = 1) − ln p(f | y = 0), clipped to ± `limit` (Eq. 8): (N, len(columns))."""
    out, bound = np.empty((len(readings), len(columns)), np.float32), np.float32(limit)
    for n in range(len(readings)):
        for k in range(len(columns)):
            out[n, k] = readings[n, np.uintp(columns[k])]
        for k in range(len(columns)):
            positive, negative = (out[n, k] - table[0, k]) * table[1, k], (out[n, k] - table[2, k]) * table[3, k]
            ratio = np.float32(0.5) * (negative * negative - positive * positive) + table[4, k]
            out[n, k] = min(max(ratio, -bound), bound)
    return out
