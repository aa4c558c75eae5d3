"""The strong classifier F (Eq. 8), with its locality affinity constraints (Eq. 9, 10)."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from tracking.trackers.mkb.features import Features
from tracking.trackers.mkb.parameters import KERNELS, MkbParameters
from tracking.trackers.mkb.samples import Samples
from tracking.trackers.mkb.svm import kernels
from tracking.trackers.search.poses import Floats


def locality_affinity(to_positive: Floats, to_negative: Floats, scale: Floats | float) -> Floats:
    """How clearly a sample lies on one side of an SVM's support vectors, from its distances to μ⁺ and μ⁻.

    The log ratio of the two exponentials of Eq. 10 is the difference of the two distances (Eq. 9).
    """
    return -np.expm1(-np.abs(to_negative - to_positive) * scale)


@dataclass(frozen=True)
class Responses:
    """Every SVM's answer for N boxes. All are (12, N)."""

    outputs: Floats
    """h(x)"""
    to_positive: Floats
    to_negative: Floats
    affinities: Floats
    """A(x)"""


@dataclass(frozen=True)
class Classifier:
    """Twelve SVMs over one shared set of samples, and the weight that boosting gave each."""

    samples: Samples
    lengths: tuple[int, ...]
    """The three features' lengths."""
    spreads: Floats
    kernel_width: float
    coefficients: Floats
    """(12, S): α·y. A sample is a support vector of the SVMs in which this is not zero."""
    gains: Floats
    biases: Floats
    """h(x) = gain · Σ α·y·K(x, xᵢ) + bias"""
    mean_norms: Floats
    """(12, 2): the squared lengths of μ⁺ and μ⁻."""
    betas: Floats
    """(12,), summing to 1 (Eq. 1). Zero for an SVM that was not selected."""

    @cached_property
    def vectors(self) -> Features:
        return self.samples.features(self.lengths)

    @cached_property
    def mean_weights(self) -> Floats:
        return mean_weights(self.coefficients)

    @cached_property
    def linear(self) -> tuple[Features, float]:
        """The three linear SVMs as one weight vector a feature and a bias, mixed by each feature's share of β."""
        shares = self.betas.reshape(3, 4).sum(axis=1)
        gains = self.coefficients[::4] * (shares * self.gains[::4] / self.spreads)[:, None]
        weights = tuple(gain @ vectors for gain, vectors in zip(gains, self.vectors, strict=True))
        return weights, float(shares @ self.biases[::4])

    def screen(self, features: Features) -> Floats:
        weights, bias = self.linear
        return np.sum([rows @ weight for rows, weight in zip(features, weights, strict=True)], axis=0) + bias

    def respond(self, features: Features, settings: MkbParameters) -> Responses:
        products = dot_products(features, self.vectors)
        sums = (kernels(products, self.spreads, self.kernel_width) @ self.coefficients[:, :, None])[..., 0]
        outputs = sums * self.gains[:, None] + self.biases[:, None]
        to_means = (self.mean_weights @ products.transpose(0, 2, 1)).reshape(len(outputs), 2, -1)
        to_positive, to_negative = np.sqrt(np.maximum(1 + self.mean_norms[:, :, None] - 2 * to_means, 0)).swapaxes(0, 1)
        scale = (settings.lac_scale / np.sqrt(2 * self.spreads)).repeat(len(KERNELS))[:, None]
        affinities = locality_affinity(to_positive, to_negative, scale)
        if settings.lac_agreement:
            affinities *= (to_positive < to_negative) == (outputs > 0)
        return Responses(outputs, to_positive, to_negative, settings.lac_floor + (1 - settings.lac_floor) * affinities)

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}


def dot_products(first: Features, second: Features) -> Floats:
    """(3, N, S): each feature's Gram matrix, which its four kernels share."""
    products = np.empty((len(first), len(first[0]), len(second[0])), np.float32)
    for rows, columns, out in zip(first, second, products, strict=True):
        np.matmul(rows, columns.T, out=out)
    return products


def mean_weights(coefficients: Floats) -> Floats:
    """(3, 4 × 2, S): the averages over samples that give each SVM's μ⁺ and μ⁻."""
    sides = np.stack([coefficients > 0, coefficients < 0], axis=1).astype(np.float32)
    return (sides / np.maximum(sides.sum(axis=2, keepdims=True), 1)).reshape(3, 8, -1)
