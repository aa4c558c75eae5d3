"""Retraining the twelve SVMs and selecting among them: step 5 of Algorithm 2."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tracking.trackers.mkb.boosting import Round, boost
from tracking.trackers.mkb.classifier import Classifier, dot_products, mean_weights
from tracking.trackers.mkb.parameters import FEATURES, KERNELS, SVM_NAMES, MkbParameters
from tracking.trackers.mkb.samples import Samples
from tracking.trackers.mkb.svm import kernels, train_svm
from tracking.trackers.search.poses import Floats, Indices

ANCHOR_TRUST = 1.5
"""The first frame's positives are the only samples known to be right, so they count for more."""

LEAST_SPREAD = 0.09
"""Samples more alike than this differ by noise alone, which must not be scaled up into evidence."""

DISTANCE_GAIN = 3.0
"""h is this many times the distance from the SVM's plane, which puts typical samples near ±1."""

THRESHOLD = 0.35
"""Where h is 0, from the negatives' mean to the positives'. Below the middle, as a new frame matches less well."""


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
    settings: MkbParameters,
    random: np.random.Generator,
) -> Training:
    """Train each SVM on its own support vectors and the queue, then boost."""
    samples, start = queue, np.zeros((len(SVM_NAMES), len(queue)), np.float32)
    if previous:
        kept = _within_budget(previous, settings.budget - len(queue))
        samples = Samples.joined([previous.samples[kept], queue])
        start = np.concatenate([previous.coefficients[:, kept], start], axis=1)
    vectors = samples.features(lengths)
    products = dot_products(vectors, vectors)
    spreads = np.maximum(1 - products.mean(axis=(1, 2)), np.float32(LEAST_SPREAD))
    grams = kernels(products, spreads, settings.kernel_width)

    members = (start != 0) | samples.anchors | (np.arange(len(samples)) >= len(samples) - len(queue))
    limits = members * sample_limits(samples, settings)
    solutions = [train_svm(gram, samples.labels, *rows) for gram, *rows in zip(grams, limits, start, strict=True)]
    coefficients = np.array(solutions)
    gains, biases, outputs = calibrate(grams, coefficients, samples.labels)

    usable = _usable(settings)
    rounds = boost(outputs, samples.labels, usable, settings.rounds, settings.error_floor, random)
    betas = np.zeros(len(usable), np.float32) if rounds else usable.astype(np.float32)
    betas[[one.pick for one in rounds]] = [one.beta for one in rounds]
    averages = mean_weights(coefficients)
    support = np.flatnonzero(coefficients.any(axis=0) | samples.anchors)
    classifier = Classifier(
        samples=samples[support],
        lengths=lengths,
        spreads=spreads,
        kernel_width=settings.kernel_width,
        coefficients=coefficients.take(support, axis=1),
        gains=gains,
        biases=biases,
        mean_norms=((averages @ products) * averages).sum(axis=2).reshape(-1, 2),
        betas=betas / betas.sum(),
    )
    return Training(samples, outputs, rounds, classifier)


def sample_limits(samples: Samples, settings: MkbParameters) -> Floats:
    """Each sample's C, which fades with its age. The first frame's positives never fade."""
    fresh = np.where(samples.mirrored, settings.mirrored, 1)
    faded = fresh * (1 - settings.forgetting) ** (samples.frames[-1] - samples.frames)
    return (settings.penalty * np.where(samples.anchors, ANCHOR_TRUST, faded)).astype(np.float32)


def calibrate(grams: Floats, coefficients: Floats, labels: Floats) -> tuple[Floats, Floats, Floats]:
    """Put every SVM's output on one scale. Returns their gains, their biases, and h for each training sample.

    Each sample's own vote is left out. Otherwise every SVM is right about all of them, and Eq. 6 is zero.
    """
    sums = (grams @ coefficients[:, :, None])[..., 0]
    gains = DISTANCE_GAIN / np.sqrt(np.maximum((sums * coefficients).sum(axis=1), np.float32(1e-4)))
    held_out = gains[:, None] * (sums - coefficients * (grams.diagonal(axis1=1, axis2=2) - grams.mean(axis=2)))
    high, low = held_out[:, labels > 0].mean(axis=1), held_out[:, labels < 0].mean(axis=1)
    biases = -(low + THRESHOLD * (high - low))
    return gains, biases, held_out + biases[:, None]


def _usable(settings: MkbParameters) -> NDArray[np.bool_]:
    features = [settings.features in ("all", feature) for feature in FEATURES]
    return np.outer(features, [settings.kernels in ("all", kernel) for kernel in KERNELS]).ravel()


def _within_budget(classifier: Classifier, room: int) -> Indices:
    """The support vectors that matter most, and always the first frame's positives."""
    anchors = classifier.samples.anchors
    importance = np.where(anchors, np.inf, np.abs(classifier.coefficients).sum(axis=0))
    return np.sort(np.argsort(-importance, kind="stable")[: max(room, int(anchors.sum()))])
