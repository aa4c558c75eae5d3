import numpy as np
import pytest
from got10k.utils.metrics import center_error, rect_iou

from tracking.analysis import metrics

ABSENT = [np.nan] * 4


@pytest.mark.parametrize("seed", range(5))
def test_metrics_equal_got10k(seed):
    random = np.random.default_rng(seed)
    truth = random.integers(5, 80, (300, 4)).astype(float)
    boxes = np.abs(truth + random.integers(-25, 25, truth.shape) * random.choice([0, 0.37, 1], (300, 1)))
    ious, errors = rect_iou(boxes, truth), center_error(boxes, truth)
    success = np.array([np.mean(ious > threshold) for threshold in np.linspace(0, 1, 21)])
    precision = np.array([np.mean(errors <= pixels) for pixels in range(51)])

    np.testing.assert_allclose(metrics.overlaps(boxes, truth), ious, atol=1e-12)
    np.testing.assert_array_equal(metrics.success_curve(boxes, truth), success)
    np.testing.assert_array_equal(metrics.precision_curve(boxes, truth), precision)
    assert metrics.summary(boxes, truth) == pytest.approx(
        {
            "auc": success.mean(),
            "precision": precision[20],
            "center_error": errors.mean(),
            "success_rate": success[10],
            "mean_overlap": ious.mean(),
        }
    )


def test_a_perfect_run_scores_twenty_of_twenty_one():
    truth = [(0.1, 0.2, 10.3, 10.7)] * 3
    assert metrics.summary(truth, truth)["auc"] == pytest.approx(20 / 21)


def test_frames_without_a_target_are_left_out():
    scores = metrics.summary([(0, 0, 10, 10), (90, 90, 10, 10)], [(5, 0, 10, 10), ABSENT])
    assert scores == pytest.approx(
        {"auc": 7 / 21, "precision": 1, "center_error": 5, "success_rate": 0, "mean_overlap": 1 / 3}
    )


def test_a_missing_box_is_a_miss():
    scores = metrics.summary([(0, 0, 10, 10), ABSENT], [(0, 0, 10, 10)] * 2)
    assert (scores["precision"], scores["success_rate"], scores["mean_overlap"]) == (0.5, 0.5, 0.5)


@pytest.mark.parametrize("missing", [ABSENT, (np.inf, 0, 10, 10)])
def test_giving_up_never_wins_on_centre_error(missing):
    truth = [(0, 0, 10, 10)] * 2
    far = metrics.summary([(9000, 0, 10, 10)] * 2, truth)
    assert metrics.summary([truth[0], missing], truth)["center_error"] > far["center_error"]


def test_a_score_says_what_it_rests_on(clip):
    assert metrics.basis(clip) == "OTB protocol, 50 frames"
    sparse = clip.with_truth(clip.truth, np.arange(50) % 5 == 0)
    assert metrics.basis(sparse) == "OTB protocol, 10 of 50 frames"
    boxes = np.where(sparse.labelled[:, None], clip.truth, 1)
    assert metrics.summary(boxes, sparse.truth)["success_rate"] == 1
    assert metrics.basis(clip.with_truth(clip.truth, estimated=True)).startswith("An estimate")
    assert metrics.basis(clip.with_truth(None)) == ""


@pytest.mark.parametrize("truth", [None, [ABSENT]])
def test_there_are_no_metrics_without_truth(truth):
    assert metrics.summary([(0, 0, 10, 10)], truth) == {}
