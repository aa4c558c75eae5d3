"""The pool of twelve SVMs, their locality affinities (Eq. 9, 10), and their retraining."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tracking.trackers.mkb.features import Features, dot_products
from tracking.trackers.mkb.parameters import SVM_NAMES, MkbParameters
from tracking.trackers.mkb.samples import Samples
from tracking.trackers.mkb.svm import kernels, train_svms
from tracking.trackers.parts.compiled import compiled
from tracking.trackers.parts.poses import Floats, Indices

LEAST_SPREAD = 0.09
"""Samples more alike than this differ by noise alone, which must not be scaled up into evidence."""

LAC_SCALE = 5.0
"""The paper leaves the features' scale open. In Eq. 10, two typical samples lie this far apart."""


@dataclass(frozen=True)
class Responses:
    """Every SVM's answer for N boxes. All are (12, N)."""

    outputs: Floats
    """h(x)"""
    to_positive: Floats
    to_negative: Floats
    """|x − μ⁺| and |x − μ⁻|, on the scale of Eq. 10."""

    affinities: Floats
    """A(x), raised to the least that the settings allow."""


def locality_affinity(to_positive: Floats, to_negative: Floats) -> Floats:
    """A(x): how clearly a sample lies on one side of an SVM's support vectors (Eq. 9).

    The log ratio of the two exponentials of Eq. 10 is the difference of the two distances.
    """
    return -np.expm1(-np.abs(to_negative - to_positive))


@dataclass(frozen=True)
class Pool:
    """Twelve SVMs over one shared set of samples."""

    samples: Samples
    spreads: Floats
    coefficients: Floats
    """(12, S): α·y. A sample is a support vector of the SVMs in which this is not zero."""
    biases: Floats
    averages: Floats
    """(3, 4 × 2, S): the weights of the samples in each SVM's μ⁺ and μ⁻, which are plain means."""
    mean_norms: Floats
    """(12, 2): the squared lengths of μ⁺ and μ⁻."""

    def respond(self, features: Features, floor: float = 0.0) -> Responses:
        products = dot_products(features, self.samples.features)
        outputs = (kernels(products, self.spreads) @ self.coefficients[:, :, None])[..., 0] + self.biases[:, None]
        to_means = self.averages @ products.transpose(0, 2, 1)
        to_positive, to_negative = _distances(to_means, self.mean_norms, self.spreads, LAC_SCALE)
        affinities = floor + (1 - floor) * locality_affinity(to_positive, to_negative)
        return Responses(outputs, to_positive, to_negative, affinities)


def train(queue: Samples, previous: Pool | None, settings: MkbParameters) -> Pool:
    """Train each SVM on its own support vectors and the queue, and find its μ⁺ and μ⁻ (Algorithm 2, step 5)."""
    samples, start = queue, np.zeros((len(SVM_NAMES), len(queue)), np.float32)
    if previous:
        kept = _within_budget(previous, settings.budget - len(queue))
        samples = Samples.joined([previous.samples[kept], queue])
        start = np.concatenate([previous.coefficients[:, kept], start], axis=1)
    products = dot_products(samples.features, samples.features)
    spreads = np.maximum(1 - products.mean(axis=(1, 2)), np.float32(LEAST_SPREAD))
    members = (start != 0) | samples.anchors | (np.arange(len(samples)) >= len(samples) - len(queue))
    limits = sample_limits(samples, members, settings)
    coefficients, biases = train_svms(kernels(products, spreads), samples.labels, limits, start)

    sides = np.stack([coefficients > 0, coefficients < 0], axis=1).astype(np.float32)
    averages = (sides / np.maximum(sides.sum(axis=2, keepdims=True), 1)).reshape(3, 8, -1)
    mean_norms = ((averages @ products) * averages).sum(axis=2).reshape(-1, 2)
    return Pool(samples, spreads, coefficients, biases, averages, mean_norms)


def sample_limits(samples: Samples, members: NDArray[np.bool_], settings: MkbParameters) -> Floats:
    """(12, S): each sample's own C in each SVM of which it is a member.

    A class shares `class_penalty`, since negatives outnumber positives, and old samples get less of it.
    """
    ages, positive = samples.frames[-1] - samples.frames, samples.labels > 0
    shares = members * np.where(samples.anchors, 1, (1 - settings.forgetting) ** ages + 1e-4)
    totals = np.where(positive, (shares @ positive)[:, None], (shares @ ~positive)[:, None])
    return (settings.class_penalty * shares / totals).astype(np.float32)


def _within_budget(pool: Pool, room: int) -> Indices:
    """The paper lets support vectors pile up. Here the weakest go, but never the first frame's positives."""
    anchors = pool.samples.anchors
    importance = np.where(anchors, np.inf, np.abs(pool.coefficients).sum(axis=0))
    order = np.argsort(-importance, kind="stable")[: max(room, int(anchors.sum()))]
    return np.sort(order[importance[order] > 0])


@compiled
def _distances(to_means: Floats, mean_norms: Floats, spreads: Floats, scale: float) -> tuple[Floats, Floats]:
    """From unit vectors' dot products with the means."""
    out = np.empty((2, len(mean_norms), to_means.shape[2]), np.float32)
    for svm in range(len(mean_norms)):
        gain = np.float32(scale * scale / (2 * spreads[svm // 4]))
        for side in range(2):
            for n in range(to_means.shape[2]):
                squared = 1 + mean_norms[svm, side] - 2 * to_means[svm // 4, svm % 4 * 2 + side, n]
                out[side, svm, n] = np.sqrt(gain * np.float32(max(squared, 0)))
    return out[0], out[1]
