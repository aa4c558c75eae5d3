"""Multiple kernel boosting: Algorithm 1 and Eq. 6."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tracking.trackers.search.poses import Floats

Vector = NDArray[np.float64]


@dataclass(frozen=True)
class Round:
    sample_weights: Vector
    """w(i) going into the round."""
    errors: Vector
    """Every SVM's ε under those weights."""
    pick: int
    beta: float


def weighted_errors(outputs: Floats, labels: Floats, weights: Vector) -> Vector:
    """Each SVM's share of weighted |h| that lies on the wrong side (Eq. 6). `outputs` is (SVMs, samples)."""
    wrong, total = np.maximum(-labels * outputs, 0) @ weights, np.abs(outputs) @ weights
    return np.divide(wrong, total, out=np.full(len(outputs), 0.5), where=total > 0)


def svm_weight(error: float, floor: float) -> float:
    """β (Algorithm 1, step 3). The floor keeps it finite for an SVM that makes no mistake."""
    error = min(max(error, floor), 1 - floor)
    return 0.5 * math.log((1 - error) / error)


def boost(
    outputs: Floats, labels: Floats, usable: NDArray[np.bool_], rounds: int, floor: float, random: np.random.Generator
) -> tuple[Round, ...]:
    """Pick each SVM at most once, until the rounds are spent or none beats chance. Ties fall at random."""
    weights = np.where(labels > 0, 0.5 / (labels > 0).sum(), 0.5 / (labels < 0).sum())
    barred = np.where(usable, random.random(len(outputs)) * 1e-9, np.inf)
    history = []
    for _ in range(min(rounds, int(usable.sum()))):
        errors = weighted_errors(outputs, labels, weights)
        pick = int((errors + barred).argmin())
        beta = svm_weight(errors[pick], floor)
        if beta <= 0:
            break
        history.append(Round(weights, errors, pick, beta))
        barred[pick] = np.inf
        weights = weights * np.exp(np.clip(-beta * labels * outputs[pick], -20, 20))
        weights /= weights.sum()
    return tuple(history)
