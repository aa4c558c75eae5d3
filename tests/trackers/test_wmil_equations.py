import math

import numpy as np
import pytest
from scipy import special, stats
from skimage import color, data, segmentation
from sklearn.cluster import MeanShift
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from tracking.trackers.wmil.bags import instance_weights, select
from tracking.trackers.wmil.clusters import (
    cluster_confidence,
    mean_shift,
    nearest_center,
    retain,
    superpixel_confidence,
)
from tracking.trackers.wmil.superpixels import SLIC_ROUNDS, slic
from tracking.trackers.wmil.weak import Gaussians, log_ratios

f32 = np.float32


def test_cluster_confidence_is_the_balance_of_area_inside_and_outside():
    assert cluster_confidence(f32([30, 0, 5, 7]), f32([10, 9, 5, 0])) == pytest.approx([0.5, -1, 0, 1])


def test_superpixel_confidence_fades_with_distance_from_its_cluster():
    assert superpixel_confidence(f32([0, 0.5]), f32([0.8, -0.8])) == pytest.approx([0.8, -0.8 / math.e])


@pytest.mark.parametrize(
    ("responses", "weights"),
    [([1, 0, -0.5], [0.5, 0.3, 0.2]), ([-0.2, -0.22, -0.23], [0.5, 0.3, 0.2]), ([0.3] * 3, [1 / 3] * 3)],
)
def test_instance_weights_follow_the_confidence_however_little_it_differs(responses, weights):
    assert instance_weights(f32(responses)) == pytest.approx(weights, abs=1e-4)


def test_gaussians_update_by_equations_9_and_10():
    after = Gaussians(f32([1]), f32([2])).updated(f32([[5], [7]]), f32([0.5, 0.5]), gamma=0.8)
    assert after.mean == pytest.approx([2])
    assert after.sigma == pytest.approx([0.8 * 2 + 0.2 * math.sqrt((3**2 + 5**2) / 2)])


def test_a_weak_classifier_is_the_clipped_log_ratio_of_its_gaussians():
    table = f32([[1], [1 / 0.5], [-1], [1 / 2], [math.log(2 / 0.5)]])
    values = f32([[-4], [0], [0.7], [1.5]])
    expected = (stats.norm.logpdf(values, 1, 0.5) - stats.norm.logpdf(values, -1, 2)).clip(-3, 3)
    assert log_ratios(values, table, 3.0) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(("count", "temperature"), [(3, 1), (10, 3)])
def test_greedy_selection_maximises_equation_11_at_every_step(count, temperature):
    random = np.random.default_rng(0)
    outputs, weights = random.normal(0, 1, (14, 30)).astype(f32), f32([0.4, 0.3, 0.2, 0.1])
    selection = select(outputs, weights, count)
    for step, pick in enumerate(selection.picks):
        taken = selection.picks[:step]
        posteriors = special.expit((outputs[:, taken].sum(axis=1, keepdims=True) + outputs) / temperature)
        likelihoods = np.log(weights @ posteriors[:4]) + np.log((1 - posteriors[4:]).mean(axis=0))
        assert selection.log_likelihoods[step] == pytest.approx(likelihoods, abs=1e-4)
        likelihoods[taken] = -np.inf
        assert pick == likelihoods.argmax()


def test_instance_weights_decide_which_weak_classifier_wins():
    outputs = f32([[2, -2], [-2, 2], [-1, -1]])
    assert [select(outputs, f32(weights), 1).picks[0] for weights in ([0.9, 0.1], [0.1, 0.9])] == [0, 1]


def test_selection_in_batches_takes_each_feature_once_even_when_saturated():
    outputs = np.repeat(f32([[5], [-5]]), 50, axis=1)
    assert sorted(select(outputs, f32([1]), count=80).picks) == list(range(50))


def test_the_retained_sequence_keeps_its_first_frames_and_drops_the_next():
    assert retain(tuple(range(11)), 11, after_long_drift=False) == tuple(range(12))
    assert retain(tuple(range(12)), 12, after_long_drift=False) == (0, 1, 2, *range(4, 13))
    assert retain(tuple(range(12)), 12, after_long_drift=True) == (0, 1, 2, 3, *range(5, 13))


def test_mean_shift_finds_the_clusters_that_scikit_learn_does():
    points = make_blobs(300, 6, centers=5, cluster_std=0.012, center_box=(0, 1), random_state=0)[0].astype(f32)
    theirs = MeanShift(bandwidth=0.08, bin_seeding=True).fit(points)
    ours = mean_shift(points, 0.08)
    assert adjusted_rand_score(nearest_center(points, ours)[0], theirs.labels_) == 1
    assert nearest_center(theirs.cluster_centers_.astype(f32), ours)[1].max() < 0.005


def test_superpixels_are_as_uniform_in_colour_as_scikit_images():
    picture = data.astronaut()[::8, ::8]
    lab = color.rgb2lab(picture).astype(f32)

    def unexplained(labels):
        return sum(np.square(lab[labels == k] - lab[labels == k].mean(axis=0)).sum() for k in np.unique(labels))

    ours, _ = slic(np.ascontiguousarray(lab.transpose(2, 0, 1)), 4.0, 15.0)
    theirs = segmentation.slic(picture, 256, 15, max_num_iter=SLIC_ROUNDS, enforce_connectivity=False)
    assert len(np.unique(ours)) == pytest.approx(len(np.unique(theirs)), rel=0.05)
    assert unexplained(ours) < 1.15 * unexplained(theirs)
