"""Accuracy against ground truth, as the OTB benchmark and the got10k toolkit define it.

Boxes and truth are (N, 4). Frames where the target is absent are left out. A frame where the target is visible and the
tracker gives no box is a miss.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tracking.geometry import centers, overlap

Vector = NDArray[np.float64]

OVERLAP_THRESHOLDS = np.linspace(0, 1, 21)
ERROR_THRESHOLDS = np.arange(51.0)
PRECISION_PIXELS = 20
SUCCESS_OVERLAP = 0.5

TITLES = {
    "auc": "AUC",
    "precision": "Precision",
    "center_error": "Centre error (px)",
    "success_rate": "Success rate",
    "mean_overlap": "Mean overlap",
}
LOWER_IS_BETTER = frozenset({"center_error"})


def visible(truth: ArrayLike) -> NDArray[np.bool_]:
    return ~np.isnan(np.asarray(truth, float)).any(axis=-1)


def overlaps(boxes: ArrayLike, truth: ArrayLike) -> Vector:
    """Intersection over union on each frame, NaN where the target is absent."""
    return np.where(visible(truth), np.nan_to_num(overlap(boxes, truth)), np.nan)


def center_errors(boxes: ArrayLike, truth: ArrayLike) -> Vector:
    """The distance between centres on each frame in pixels, NaN where either box is missing."""
    return np.linalg.norm(centers(boxes) - centers(truth), axis=-1)


def success_curve(boxes: ArrayLike, truth: ArrayLike) -> Vector:
    """The share of frames whose overlap is strictly above each of `OVERLAP_THRESHOLDS`."""
    return (overlaps(boxes, truth)[visible(truth), None] > OVERLAP_THRESHOLDS).mean(axis=0)


def precision_curve(boxes: ArrayLike, truth: ArrayLike) -> Vector:
    """The share of frames whose centre error is at most each of `ERROR_THRESHOLDS`."""
    return (center_errors(boxes, truth)[visible(truth), None] <= ERROR_THRESHOLDS).mean(axis=0)


def summary(boxes: ArrayLike, truth: ArrayLike | None) -> dict[str, float]:
    """Each metric of `TITLES`, or nothing when no frame has ground truth."""
    if truth is None or not visible(truth).any():
        return {}
    shared, errors = overlaps(boxes, truth)[visible(truth)], center_errors(boxes, truth)
    measured = errors[~np.isnan(errors)]
    return {
        "auc": float(success_curve(boxes, truth).mean()),
        "precision": float(precision_curve(boxes, truth)[PRECISION_PIXELS]),
        "center_error": float(measured.mean()) if measured.size else float("nan"),
        "success_rate": float((shared > SUCCESS_OVERLAP).mean()),
        "mean_overlap": float(shared.mean()),
    }
