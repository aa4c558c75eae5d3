"""Weighted bags, and the greedy selection of weak classifiers by their likelihood (Eq. 3, 4, 6, 11)."""

from dataclasses import dataclass

import numpy as np

from tracking.trackers.parts.compiled import compiled
from tracking.trackers.parts.poses import Floats, Indices

STEPS = 20
"""The most greedy steps. The paper's K takes one weak classifier at each, and a larger K takes several."""

SOFTNESS = 0.3
"""H is divided by this share of K inside Eq. 11, which would otherwise saturate in a few steps and leave only ties."""

LIGHTEST = 0.4


def instance_weights(responses: Floats) -> Floats:
    """wⱼ, from each instance's summed or mean pixel confidence (Eq. 3).

    That can be negative, and Eq. 11 takes its log. It also differs little between boxes a few pixels apart. So the
    responses are rescaled within the bag, to run from `LIGHTEST` to 1, and then made to sum to 1.
    """
    above = responses - responses.min()
    weights = np.float32(LIGHTEST) + np.float32(1 - LIGHTEST) * above / (above.max() + np.float32(1e-6))
    return weights / weights.sum()


@dataclass(frozen=True)
class Selection:
    """The greedy steps. Row s holds what each candidate would have given at step s, taken ones included."""

    picks: Indices
    """The K chosen features, in order."""
    per_step: int
    positive_bag: Floats
    """(steps, M): Σ wⱼ p(y = 1 | xⱼ), Eq. 4."""
    negative_bag: Floats
    """(steps, M): the mean of 1 − p(y = 1 | xⱼ), which is Eq. 6 over the bag's size."""

    @property
    def log_likelihoods(self) -> Floats:
        """(steps, M): Eq. 11."""
        return np.log(self.positive_bag) + np.log(self.negative_bag)


def softening(count: int) -> float:
    return max(SOFTNESS * count, 1)


def select(outputs: Floats, weights: Floats, count: int) -> Selection:
    """Choose `count` of the (instances, M) weak outputs. The first `len(weights)` instances are the positive bag."""
    count = min(count, outputs.shape[1])
    per_step, temperature = 1 if count <= STEPS else -(-count // (STEPS // 2)), softening(count)
    signs = np.where(np.arange(len(outputs)) < len(weights), np.float32(-1 / temperature), np.float32(1 / temperature))
    picks, positive, negative = _greedy(np.exp(outputs * signs[:, None]), weights, count, per_step)
    return Selection(picks, per_step, positive, negative)


@compiled
def _greedy(odds: Floats, weights: Floats, count: int, per_step: int) -> tuple[Indices, Floats, Floats]:
    """`odds` are each weak classifier's odds against an instance's label, so adding one multiplies the odds.

    The chance of a mistake is summed, not that of being right, which would round to 1 and make all candidates tie.
    """
    instances, pool = odds.shape
    steps, one = -(-count // per_step), np.float32(1)
    positive, negative = np.zeros((steps, pool), np.float32), np.zeros((steps, pool), np.float32)
    picks, barred, against = np.empty(count, np.intp), np.zeros(pool, np.float32), np.ones(instances, np.float32)
    costs = np.empty(pool, np.float32)
    for step in range(steps):
        for i in range(instances):
            bag = positive[step] if i < len(weights) else negative[step]
            weight = weights[i] if i < len(weights) else one / np.float32(instances - len(weights))
            so_far = against[i]
            for m in range(pool):
                bag[m] += weight * so_far * odds[i, m] / (one + so_far * odds[i, m])
        for m in range(pool):
            missed, false = positive[step, m], negative[step, m]
            costs[m] = missed + false - missed * false + barred[m]
            positive[step, m], negative[step, m] = max(one - missed, 1e-30), max(one - false, 1e-30)
        chosen = picks[step * per_step : (step + 1) * per_step]
        _cheapest(costs, chosen)
        for pick in chosen:
            barred[pick] = 2
            for i in range(instances):
                against[i] = min(max(against[i] * odds[i, pick], 1e-18), 1e18)
    return picks, positive, negative


@compiled
def _cheapest(costs: Floats, out: Indices) -> None:
    """Fill `out` with the places of the lowest costs, lowest first, in one pass."""
    lowest = np.full(len(out), np.inf, np.float32)
    for m in range(len(costs)):
        place = len(out) - 1
        if costs[m] < lowest[place]:
            while place and costs[m] < lowest[place - 1]:
                lowest[place], out[place] = lowest[place - 1], out[place - 1]
                place -= 1
            lowest[place], out[place] = costs[m], m
