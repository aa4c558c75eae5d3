"""Algorithm 2, written plainly from the paper with scikit-learn and scikit-image, against the `paper` preset."""

import math

import numpy as np
import pytest
from scipy import special
from skimage import data, feature
from sklearn.metrics import pairwise
from sklearn.svm import SVC

import tracking
from tracking.geometry import crop
from tracking.trackers.mkb.boosting import ERROR_FLOOR
from tracking.trackers.mkb.pool import LAC_SCALE
from tracking.trackers.mkb.svm import GAMMA
from tracking.trackers.parts.poses import box_of

PHOTO, BOX = data.astronaut(), (170, 60, 110, 130)


@pytest.fixture(scope="module")
def frames():
    tracker = tracking.create("mkb", "paper")
    tracker.init(PHOTO, BOX)
    first = tracker.internals
    tracker.update(np.roll(PHOTO, (5, -8), axis=(0, 1)))
    return first, tracker.internals


def kernel(kind, x, y, spread):
    gamma, shift = 1 / spread, 1 - 1 / spread
    return (
        lambda: gamma * pairwise.linear_kernel(x, y) + shift,
        lambda: pairwise.polynomial_kernel(x, y, 3, gamma / 3, (shift + 2) / 3),
        lambda: pairwise.rbf_kernel(x, y, gamma * GAMMA / 2),
        lambda: pairwise.sigmoid_kernel(x, y, gamma * GAMMA / 2, shift * GAMMA / 2) * 2 / GAMMA,
    )[kind]()


def svm_and_affinity(train, labels, kind, penalty):
    """h(x) by Eq. 4, and A(x) by Eq. 9 and 10."""
    spread = max(1 - (train @ train.T).mean(), 0.09)
    svm = SVC(C=penalty / 20, kernel="precomputed", tol=1e-4).fit(kernel(kind, train, train, spread), labels)
    means = [train[svm.support_][labels[svm.support_] == side].mean(axis=0) for side in (1, -1)]

    def both(x):
        likely = [np.exp(-LAC_SCALE / math.sqrt(2 * spread) * np.linalg.norm(x - mean, axis=1)) for mean in means]
        return svm.decision_function(kernel(kind, x, train, spread)), 1 - np.exp(-abs(np.log(likely[0] / likely[1])))

    return both


def algorithm_1(outputs, labels, rounds):
    weights = np.array([0.5 / (labels == label).sum() for label in labels])
    betas, pool = np.zeros(len(outputs)), list(range(len(outputs)))
    for _ in range(rounds):
        errors = {
            m: (weights * abs(outputs[m]) * (labels * outputs[m] < 0)).sum() / (weights @ abs(outputs[m])) for m in pool
        }
        best = min(errors, key=errors.get)
        error = max(errors[best], ERROR_FLOOR)
        if error >= 0.5:
            break
        betas[best] = 0.5 * math.log((1 - error) / error)
        weights = weights * np.exp(-betas[best] * labels * outputs[best])
        weights /= weights.sum()
        pool.remove(best)
    return betas


def test_a_whole_frame_has_the_papers_numbers(frames):
    first, second = frames
    samples, (particles,), trials = first.samples, second.search.passes, first.model.boosting.trials
    features = second.search.scorer.describe(particles.poses)
    penalty = first.model.settings.class_penalty
    svms = [svm_and_affinity(samples.features[m // 4], samples.labels, m % 4, penalty) for m in range(12)]
    outputs, affinities = np.array([svm(features[m // 4]) for m, svm in enumerate(svms)]).swapaxes(0, 1)
    betas = algorithm_1(trials.outputs.astype(float), trials.labels, rounds=10)
    scores = betas @ (affinities * outputs)
    weights = special.softmax(scores / 0.15)

    responses = second.search.scorer.respond(particles.poses)
    assert responses.outputs == pytest.approx(outputs, abs=0.03)
    assert np.abs(responses.affinities - affinities).mean() < 0.03
    assert first.model.betas == pytest.approx(betas, abs=1e-3)
    assert np.abs(particles.scores - scores).mean() < 0.02 * np.ptp(scores)
    assert second.pose == pytest.approx(weights @ particles.poses, abs=0.5)
    assert second.box.center == pytest.approx((BOX[0] + 55 - 8, BOX[1] + 65 + 5), abs=4)


def test_the_features_are_an_rgb_histogram_and_a_hog(frames):
    samples = frames[0].samples
    patches = [crop(PHOTO, box_of(pose), (32, 32)) for pose in samples.poses]
    colours = [np.histogramdd(patch.reshape(-1, 3), 4, [(0, 256)] * 3)[0].ravel() / 1024 for patch in patches]
    assert (np.sqrt(colours) * samples.features[0]).sum(axis=1).min() > 0.9

    # scikit-image's bins lie between ours, so the two agree on which boxes look alike, not bin by bin.
    hogs = np.array([feature.hog(patch, 8, (8, 8), (1, 1), channel_axis=-1) for patch in patches])
    assert hogs.shape == samples.features[1].shape
    pairs = np.triu_indices(len(hogs), 1)
    assert np.corrcoef(np.corrcoef(hogs)[pairs], np.corrcoef(samples.features[1])[pairs])[0, 1] > 0.9
