"""The four kernels, and training one SVM on a precomputed kernel."""

import numpy as np

from tracking.trackers.search.compiled import compiled
from tracking.trackers.search.poses import Floats

TOLERANCE = 0.01
MOST_STEPS = 5000


def kernels(products: Floats, spreads: Floats, width: float) -> Floats:
    """All four kernels from each feature's dot products: (3, N, S) to (12, N, S), in the order of `SVM_NAMES`.

    `spreads` is each feature's mean of 1 − x·y over the samples. Dividing by it puts the features on one
    scale, on which a sample's similarity is 1 to itself and 0 to a typical other.
    """
    similarity = 1 - (1 - products) / spreads[:, None, None]
    out = np.empty((len(products), 4, *products.shape[1:]), np.float32)
    out[:, 0] = similarity
    base = (similarity + 2) * np.float32(1 / 3)
    out[:, 1] = base * base * base
    np.exp((similarity - 1) * np.float32(1 / width), out=out[:, 2])
    np.tanh(similarity * np.float32(0.5), out=out[:, 3])
    out[:, 3] *= 2
    return out.reshape(-1, *products.shape[1:])


@compiled
def train_svm(kernel: Floats, labels: Floats, limits: Floats, start: Floats) -> Floats:
    """Solve the SVM's dual by sequential minimal optimisation. Returns each sample's α·y.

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
    return solution
