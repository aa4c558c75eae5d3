import math

import numpy as np
import pytest
from sklearn.metrics import pairwise
from sklearn.svm import SVC

from tracking.trackers.mkb.boosting import ERROR_FLOOR, boost, svm_weight, weighted_error
from tracking.trackers.mkb.features import unit
from tracking.trackers.mkb.pool import locality_affinity
from tracking.trackers.mkb.samples import Trials
from tracking.trackers.mkb.svm import train_svm
from tracking.trackers.parts.search import particle_weights

LABELS = np.array([1, 1, -1, -1], np.float32)


def boosted(outputs, rounds=10):
    trials = Trials(np.array(outputs, np.float32), LABELS, np.zeros(4, int), np.zeros((4, 5)))
    return boost(trials, np.ones(len(outputs), bool), rounds)


def two_classes(seed, count=60):
    random = np.random.default_rng(seed)
    labels = np.where(np.arange(count) < count // 3, 1, -1).astype(np.float32)
    return unit((random.random((count, 12)) + 0.4 * (labels[:, None] > 0) * np.arange(12) / 12).astype("f")), labels


@pytest.mark.parametrize(
    ("outputs", "weights", "error"),
    [
        ([1, 2, -1, -3], [0.25] * 4, 0.0),
        ([-1, -2, 1, 3], [0.25] * 4, 1.0),
        ([2, -1, -3, 2], [0.25] * 4, 3 / 8),
        ([2, -1, -3, 2], [0.1, 0.6, 0.2, 0.1], 0.8 / 1.6),
        ([0, 0, 0, 0], [0.25] * 4, 0.5),
    ],
)
def test_error_is_the_weighted_share_of_output_on_the_wrong_side(outputs, weights, error):
    assert weighted_error(np.float32(outputs), LABELS, np.array(weights)) == pytest.approx(error)


@pytest.mark.parametrize(
    ("error", "beta"), [(0.5, 0), (0.2, math.log(2)), (0.8, -math.log(2)), (0, math.log(1 / ERROR_FLOOR - 1) / 2)]
)
def test_beta_is_half_the_log_odds_of_the_floored_error(error, beta):
    assert svm_weight(error) == pytest.approx(beta)


def test_boosting_turns_to_the_svm_that_mends_the_last_ones_mistake():
    boosting = boosted([[1, 1, -1, 1], [1, 1, -1, 1.2], [-1.5, 1, -1, -1]], rounds=2)
    assert boosting.picks.tolist() == [0, 2]
    assert boosting.sample_weights[1] == pytest.approx([1 / 6, 1 / 6, 1 / 6, 1 / 2])
    assert boosting.errors[1, 2] == pytest.approx(0.25 / (0.25 + 5 / 6))
    assert boosting.betas == pytest.approx([math.log(3) / 2, 0, math.log(10 / 3) / 2])


def test_boosting_selects_nothing_when_no_svm_beats_chance():
    assert boosted([[-1, -1, 1, 1], [1, -1, 1, -1]]).betas.tolist() == [0, 0]


@pytest.mark.parametrize(("to_positive", "to_negative"), [(0.2, 1.1), (1.1, 0.2), (0.7, 0.7)])
def test_locality_affinity_equals_equations_9_and_10_as_written(to_positive, to_negative):
    sigma = math.log(math.exp(-to_positive) / math.exp(-to_negative))
    assert locality_affinity(np.array(to_positive), np.array(to_negative)) == pytest.approx(1 - math.exp(-abs(sigma)))


def test_particle_weights_are_exp_f_normalised_and_do_not_overflow():
    scores = np.log([1.0, 3.0, 4.0])
    assert particle_weights(scores, 1.0) == pytest.approx([1 / 8, 3 / 8, 4 / 8])
    assert particle_weights(scores + 5000, 1.0) == pytest.approx([1 / 8, 3 / 8, 4 / 8])
    assert particle_weights(scores, 0.0).tolist() == [0, 0, 1]


@pytest.mark.parametrize("penalty", [0.06, 1.0, 10.0])
@pytest.mark.parametrize("resumed", [False, True])
def test_svm_training_agrees_with_scikit_learn(penalty, resumed):
    rows, labels = two_classes(1)
    gram = pairwise.rbf_kernel(rows, gamma=4).astype(np.float32)
    limits = (penalty * np.linspace(0.5, 1.5, len(labels))).astype(np.float32)
    start = labels * limits * resumed * (np.arange(len(labels)) % 3 == 0)
    ours, bias = train_svm(gram, labels, limits, start.astype(np.float32))
    theirs = SVC(C=1, kernel="precomputed", tol=1e-5).fit(gram, labels, sample_weight=limits)
    assert ours.sum() == pytest.approx(0, abs=1e-3)
    assert gram @ ours + bias == pytest.approx(theirs.decision_function(gram), abs=0.03)


def test_a_sample_without_a_limit_is_never_a_support_vector():
    rows, labels = two_classes(2)
    limits = (np.arange(len(labels)) % 2).astype(np.float32)
    coefficients, _ = train_svm(rows @ rows.T, labels, limits, labels.copy())
    assert not coefficients[::2].any()
    assert coefficients[1::2].any()
