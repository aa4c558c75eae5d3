"""Sections 2.1 to 2.4, written plainly from the paper with scikit-learn and scikit-image, against `paper`."""

import numpy as np
import pytest
from scipy import special, stats
from skimage import color, data, segmentation
from sklearn.cluster import MeanShift

import tracking
from tracking.geometry import overlap
from tracking.trackers.protocol import Event
from tracking.trackers.wmil.bags import LIGHTEST, SOFTNESS
from tracking.trackers.wmil.clusters import BANDWIDTH
from tracking.trackers.wmil.weak import LIMIT, SHARING, SIGMA_FLOOR

PHOTO, BOX = data.astronaut(), (170, 60, 110, 130)


@pytest.fixture(scope="module")
def frames():
    tracker = tracking.create("wmil", "paper")
    tracker.init(PHOTO, BOX)
    first = tracker.internals
    tracker.update(np.roll(PHOTO, (5, -8), axis=(0, 1)))
    return first, tracker.internals


def within(mapped, pose, span=1.0):
    """The share of each pixel of a confidence map that lies in a pose's box."""
    corners = mapped.region.locate(pose[:2] + np.outer((-0.5, 0.5), span * pose[2:4])) * mapped.pixels.shape[::-1]
    across, down = (
        np.diff(np.arange(count + 1).clip(*ends))
        for count, ends in zip(mapped.pixels.shape[::-1], corners.T, strict=True)
    )
    return np.outer(down, across)


def weak_outputs(values, positive, negative):
    (high, narrow), (low, wide) = positive, negative
    shift = SHARING * (wide - narrow) / 2
    ratio = stats.norm.logpdf(values, high, narrow + shift + SIGMA_FLOOR)
    return (ratio - stats.norm.logpdf(values, low, wide - shift + SIGMA_FLOOR)).clip(-LIMIT, LIMIT)


def test_the_confidence_map_is_equations_1_and_2_over_slic_and_mean_shift(frames):
    mapped, pose = frames[0].search.scorer.confidence_map, frames[0].pose
    count = len(mapped.confidences)
    labels = segmentation.slic(mapped.picture, count, 15, enforce_connectivity=False, start_label=0)
    labels = np.unique(labels, return_inverse=True)[1].reshape(labels.shape)
    lab = color.rgb2lab(mapped.picture) / 100
    features = np.array([lab[labels == k].mean(axis=0) for k in range(labels.max() + 1)])
    clusters = MeanShift(bandwidth=BANDWIDTH).fit(features)
    members = clusters.labels_[labels]
    inside, around = (np.bincount(members.ravel(), within(mapped, pose, span).ravel()) for span in (1, 2))
    outside = (around - inside) * inside.sum() / (around - inside).sum()
    prior = (inside - outside) / (inside + outside + 1e-9)
    distances = np.linalg.norm(features - clusters.cluster_centers_[clusters.labels_], axis=1)
    expected = (np.exp(-2 * distances) * prior[clusters.labels_])[labels]
    near = within(mapped, pose, 2) > 0.5
    assert np.corrcoef(expected[near], mapped.pixels[near])[0, 1] > 0.7


def test_a_whole_frame_has_the_papers_numbers(frames):
    _, second = frames
    scorer, before, bags, (particles,) = second.search.scorer, second.model.strong, second.bags, second.search.passes
    positive, negative = ((each.mean, each.sigma) for each in (before.positive, before.negative))
    scores = weak_outputs(second.model.pool.values(scorer.planes, particles.poses), positive, negative)
    scores = scores[:, before.selected].sum(axis=1)  # Eq. 8
    assert particles.scores == pytest.approx(scores, abs=1e-2)
    assert second.pose == pytest.approx(particles.poses[scores.argmax()])

    sums = np.array(
        [(within(scorer.confidence_map, pose) * scorer.confidence_map.pixels).sum() for pose in bags.poses[:30]]
    )
    weights = np.interp(sums, (sums.min(), sums.max()), (LIGHTEST, 1))  # Eq. 3
    weights /= weights.sum()
    assert bags.weights == pytest.approx(weights, abs=1e-3)
    assert weights.max() > 2 * weights.min()

    values, updated = second.model.pool.values(scorer.planes, bags.poses), []
    for (mean, sigma), bag, shares in ((positive, values[:30], weights), (negative, values[30:], None)):
        mean = 0.8 * mean + 0.2 * np.average(bag, axis=0, weights=shares)  # Eq. 9, 10
        updated.append((mean, 0.8 * sigma + 0.2 * np.sqrt(np.square(bag - mean).mean(axis=0))))
    outputs, chosen = weak_outputs(values, *updated), []
    for pick in second.learned.strong.selected:
        posteriors = special.expit((outputs[:, chosen].sum(axis=1, keepdims=True) + outputs) / (SOFTNESS * 20))
        likelihoods = np.log(weights @ posteriors[:30]) + np.log((1 - posteriors[30:]).mean(axis=0))  # Eq. 11
        likelihoods[chosen] = -np.inf
        assert likelihoods[pick] == pytest.approx(likelihoods.max(), abs=1e-4)
        chosen.append(pick)
    assert sum(bags.terms) == pytest.approx(likelihoods[pick], abs=1e-3)


@pytest.mark.parametrize("recovery", [True, False])
def test_the_papers_recovery_follows_a_leap_by_the_confidence_map(recovery):
    ground = np.repeat(data.gravel()[:300, :, None], 3, axis=2)

    def scene(x):
        frame = ground.copy()
        frame[100:200, x : x + 100] = data.coffee()[100:300:2, 200:400:2]
        return frame

    tracker = tracking.create("wmil", "paper", recovery=recovery, reach=0.5)
    tracker.init(scene(100), (100, 100, 100, 100))
    for _ in range(10):
        tracker.update(scene(100))
    steps = [tracker.update(scene(230)) for _ in range(3)]
    assert any(Event.RECOVERY in step.events for step in steps) == recovery
    assert (overlap(steps[-1].box, (230, 100, 100, 100)) > 0.6) == recovery
