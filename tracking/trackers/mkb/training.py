"""Retraining the twelve SVMs and selecting among them: step 5 of Algorithm 2."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tracking.trackers.mkb.boosting import Round, boost
from tracking.trackers.mkb.classifier import Classifier, dot_products, mean_weights
from tracking.trackers.mkb.parameters import FEATURES, KERNELS, MkbParameters
from tracking.trackers.mkb.samples import Samples
from tracking.trackers.mkb.svm import kernels, train_svm
from tracking.trackers.search.poses import Floats, Indices


@dataclass(frozen=True)
class Training:
    """One update."""

    samples: Samples
    """All that Algorithm 1 saw: the support vectors kept from before, then the queue."""
    outputs: Floats
    """(12, samples): each SVM's h for each sample, with that sample's own vote left out."""
    rounds: tuple[Round, ...]
    """Empty if no SVM beat chance."""
    classifier: Classifier


def train(
    queue: Samples,
    lengths: tuple[int, ...],
    previous: Classifier | None,
    first_frame: int,
    settings: MkbParameters,
    random: np.random.Generator,
) -> Training:
    """Train each SVM on its own support vectors and the queue, then boost."""
    samples, start = queue, np.zeros((12, len(queue)), np.float32)
    if previous:
        kept = _within_budget(previous, first_frame, settings.budget - len(queue))
        samples = Samples.joined([previous.samples[kept], queue])
        start = np.concatenate([previous.coefficients[:, kept], start], axis=1)
    vectors = samples.features(lengths)
    products = dot_products(vectors, vectors)
    spreads = np.maximum(1 - products.mean(axis=(1, 2)), np.float32(0.01))
    grams = kernels(products, spreads, settings.kernel_width)

    anchors = (samples.frames == first_frame) & (samples.labels > 0)
    members = (start != 0) | anchors | (np.arange(len(samples)) >= len(samples) - len(queue))
    ages = np.where(anchors, 0, samples.frames[-1] - samples.frames)
    limits = (
        settings.penalty
        * np.where(samples.labels > 0, 1, settings.negative_penalty)
        * (1 - settings.forgetting) ** ages
    )
    limits = (members * limits).astype(np.float32)
    solutions = [train_svm(grams[svm], samples.labels, limits[svm], start[svm]) for svm in range(12)]
    coefficients, biases = (np.array(column, np.float32) for column in zip(*solutions, strict=True))
    own = coefficients * (grams.diagonal(axis1=1, axis2=2) - grams.mean(axis=2))
    outputs = (grams @ coefficients[:, :, None])[..., 0] + biases[:, None] - own
    high, low = outputs[:, samples.labels > 0].mean(axis=1), outputs[:, samples.labels < 0].mean(axis=1)
    gains = 2 / np.maximum(high - low, np.float32(0.01))
    zero = low + np.float32(settings.zero) * (high - low)
    outputs = (outputs - zero[:, None]) * gains[:, None]
    biases = (biases - zero) * gains

    rounds = boost(outputs, samples.labels, _usable(settings), settings.rounds, settings.error_floor, random)
    betas = np.zeros(12, np.float32) if rounds else _usable(settings).astype(np.float32)
    for one in rounds:
        betas[one.pick] = one.beta
    averages = mean_weights(coefficients)
    mean_norms = ((averages @ products) * averages).sum(axis=2).reshape(12, 2)
    support = np.flatnonzero(coefficients.any(axis=0) | anchors)
    classifier = Classifier(
        samples[support],
        lengths,
        spreads,
        settings.kernel_width,
        np.ascontiguousarray(coefficients[:, support]),
        gains,
        biases,
        mean_norms,
        betas / betas.sum(),
    )
    return Training(samples, outputs, rounds, classifier)


def _usable(settings: MkbParameters) -> NDArray[np.bool_]:
    return np.array(
        [settings.features in ("all", f) and settings.kernels in ("all", k) for f in FEATURES for k in KERNELS]
    )


def _within_budget(classifier: Classifier, first_frame: int, room: int) -> Indices:
    """The support vectors that matter most, and always the first frame's positives."""
    anchors = (classifier.samples.frames == first_frame) & (classifier.samples.labels > 0)
    importance: Floats = np.where(anchors, np.inf, np.abs(classifier.coefficients).sum(axis=0))
    return np.sort(np.argsort(-importance, kind="stable")[: max(room, int(anchors.sum()))])
