"""The four kernels, and training one SVM on a precomputed kernel."""

import numpy as np

from tracking.trackers.parts.compiled import compiled
from tracking.trackers.parts.poses import Floats

TOLERANCE = 0.01
MOST_STEPS = 5000
GAMMA = 1.4
"""The steepness of the RBF and sigmoid kernels."""


def kernels(products: Floats, spreads: Floats) -> Floats:
    """All four kernels from each feature's dot products: (3, N, S) to (12, N, S), in the order of `SVM_NAMES`.

    The paper states no settings. `spreads` is each feature's mean of 1 − x·y over the samples. Dividing by it puts
    the features on one scale, on which a sample's similarity s is 1 to itself and 0 to a typical other. The kernels
    are then s, ((s + 2) / 3)³, exp(γ(s − 1)) and tanh(γs / 2) · 2 / γ.
    """
    exponents = (products - 1) * (GAMMA / spreads)[:, None, None]
    return _kernels(exponents.reshape(3, -1), np.exp(exponents).reshape(3, -1)).reshape(12, *products.shape[1:])


@compiled
def _kernels(exponents: Floats, powers: Floats) -> Floats:
    out, one = np.empty((3, 4, powers.shape[1]), np.float32), np.float32(1)
    for feature in range(3):
        for i in range(powers.shape[1]):
            similarity, rising = (
                one + exponents[feature, i] / np.float32(GAMMA),
                powers[feature, i] * np.float32(np.exp(GAMMA)),
            )
            base = (similarity + np.float32(2)) / np.float32(3)
            out[feature, 0, i], out[feature, 1, i], out[feature, 2, i] = (
                similarity,
                base * base * base,
                powers[feature, i],
            )
            out[feature, 3, i] = (rising - one) / (rising + one) * np.float32(2 / GAMMA)
    return out


@compiled
def train_svms(grams: Floats, labels: Floats, limits: Floats, starts: Floats) -> tuple[Floats, Floats]:
    """Each SVM's α·y for each sample, and its bias b, so that h(x) = Σ α·y·K(x, xᵢ) + b (Eq. 3, 4)."""
    coefficients, biases = np.empty_like(starts), np.empty(len(grams), np.float32)
    for svm in range(len(grams)):
        coefficients[svm], biases[svm] = train_svm(grams[svm], labels, limits[svm], starts[svm])
    return coefficients, biases


@compiled
def train_svm(kernel: Floats, labels: Floats, limits: Floats, start: Floats) -> tuple[Floats, float]:
    """Solve the SVM's dual by sequential minimal optimisation.

    `limits` is each sample's C, with 0 for one that this SVM does not train on. `start` is an earlier solution.
    scikit-learn's SVC gives the same answer, but cannot resume, and spends longer checking its input.
    """
    members = np.nonzero(limits)[0]
    count = len(members)
    gram, low, high = np.empty((count, count), np.float32), np.zeros(count, np.float32), np.zeros(count, np.float32)
    weights, slope = np.empty(count, np.float32), np.empty(count, np.float32)
    positive = negative = np.float32(1e-12)
    for i, member in enumerate(members):
        for j in range(count):
            gram[i, j] = kernel[member, np.uintp(members[j])]
        low[i], high[i] = min(labels[member] * limits[member], 0), max(labels[member] * limits[member], 0)
        weights[i], slope[i] = min(max(start[member], low[i]), high[i]), labels[member]
        positive, negative = positive + max(weights[i], np.float32(0)), negative - min(weights[i], np.float32(0))
    for i in range(count):  # The weights must sum to zero, which dropping samples has upset.
        weights[i] *= min(positive, negative) / (positive if weights[i] > 0 else negative)
        for j in range(count):
            slope[j] -= weights[i] * gram[i, j]

    for _ in range(MOST_STEPS):
        up, down, top, bottom = 0, 0, np.float32(-1e9), np.float32(1e9)
        for i in range(count):
            rising, falling = slope[i] if weights[i] < high[i] else top, slope[i] if weights[i] > low[i] else bottom
            if rising > top:
                up, top = i, rising
            if falling < bottom:
                down, bottom = i, falling
        if top - bottom < TOLERANCE:
            break
        curvature = max(gram[up, up] + gram[down, down] - 2 * gram[up, down], 1e-6)
        step = np.float32(min((top - bottom) / curvature, high[up] - weights[up], weights[down] - low[down]))
        weights[up], weights[down] = min(weights[up] + step, high[up]), max(weights[down] - step, low[down])
        for i in range(count):
            slope[i] -= step * (gram[up, i] - gram[down, i])

    solution = np.zeros(len(labels), np.float32)
    for i, member in enumerate(members):
        solution[member] = weights[i] if abs(weights[i]) > 1e-6 else 0
    return solution, float(top + bottom) / 2 if max(abs(top), abs(bottom)) < 1e9 else 0.0
