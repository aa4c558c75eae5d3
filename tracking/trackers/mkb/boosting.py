"""Multiple kernel boosting: Algorithm 1 and Eq. 6."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tracking.trackers.mkb.samples import Trials
from tracking.trackers.parts.compiled import compiled
from tracking.trackers.parts.poses import Floats, Indices

Vector = NDArray[np.float64]

ERROR_FLOOR = 0.002
"""The least ε, which keeps β finite for an SVM that makes no mistake."""


@dataclass(frozen=True)
class Boosting:
    """One run of Algorithm 1. Each array has a row for each round that selected an SVM."""

    trials: Trials
    sample_weights: Vector
    """(rounds, trials): w(i) going into the round."""
    errors: Vector
    """(rounds, 12): every SVM's ε under those weights."""
    picks: Indices
    round_betas: Vector

    @property
    def betas(self) -> Floats:
        """(12,): each SVM's β in F, or 0 if it was not selected."""
        return np.bincount(self.picks, self.round_betas, len(self.trials.outputs)).astype(np.float32)


def boost(trials: Trials, usable: NDArray[np.bool_], rounds: int) -> Boosting:
    """Algorithm 1, steps 2 and 3.

    The paper takes ε on the training set, which most SVMs separate: they then tie, and β is infinite. So ε is taken
    on boxes that the SVMs had not been trained on. Few of those are positive, so the classes start with equal weight.
    A selected SVM leaves the pool, or the best would be selected in every round.
    """
    return Boosting(trials, *_rounds(trials.outputs, trials.labels, usable.copy(), rounds))


@compiled
def weighted_error(outputs: Floats, labels: Floats, weights: Vector) -> float:
    """ε: the share of one SVM's weighted |h| that lies on the wrong side (Eq. 6)."""
    wrong = total = 0.0
    for i in range(len(labels)):
        wrong += weights[i] * max(-labels[i] * outputs[i], 0)
        total += weights[i] * abs(outputs[i])
    return wrong / total if total > 0 else 0.5


@compiled
def svm_weight(error: float) -> float:
    """β (Algorithm 1, step 3)."""
    error = min(max(error, ERROR_FLOOR), 1 - ERROR_FLOOR)
    return 0.5 * math.log((1 - error) / error)


@compiled
def _rounds(
    outputs: Floats, labels: Floats, usable: NDArray[np.bool_], rounds: int
) -> tuple[Vector, Vector, Indices, Vector]:
    weights, errors = np.empty((rounds + 1, len(labels))), np.empty((rounds, len(outputs)))
    picks, betas, done = np.empty(rounds, np.intp), np.empty(rounds), 0
    weights[0] = np.where(labels > 0, 0.5 / (labels > 0).sum(), 0.5 / (labels < 0).sum())
    while done < rounds:
        for svm in range(len(outputs)):
            errors[done, svm] = weighted_error(outputs[svm], labels, weights[done])
        picks[done] = pick = np.where(usable, errors[done], 2.0).argmin()
        betas[done] = beta = svm_weight(errors[done, pick])
        if beta <= 1e-6 or not usable[pick]:
            break
        usable[pick] = False
        raised = weights[done] * np.exp(np.minimum(-beta * labels * outputs[pick], 20))
        done += 1
        weights[done] = raised / raised.sum()
    return weights[:done], errors[:done], picks[:done], betas[:done]
