"""Accuracy against ground truth, as the OTB benchmark and the got10k toolkit define it.

Boxes and truth are (N, 4). Only frames with a true box are scored: the truth is NaN where the target is absent or the
frame is unlabelled. A scored frame on which the tracker gives no box is a miss, at an infinite distance.
"""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tracking.geometry import centers, overlap

if TYPE_CHECKING:
    from tracking.sequences import Sequence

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
    return np.isfinite(np.asarray(truth, float)).all(axis=-1)


def scored_frames(sequence: "Sequence") -> int:
    """How many frames a run's metrics rest on."""
    return 0 if sequence.truth is None else int(visible(sequence.truth).sum())


def basis(sequence: "Sequence") -> str:
    """What to say beside a run's metrics, such as "OTB protocol, 40 of 50 frames". Empty where there are none."""
    if not (count := scored_frames(sequence)):
        return ""
    frames = f"{count:,} of " * (count < len(sequence)) + f"{len(sequence):,} frame" + "s" * (len(sequence) > 1)
    return "An estimate, against a path that trackers made. " * sequence.estimated + f"OTB protocol, {frames}"


def overlaps(boxes: ArrayLike, truth: ArrayLike) -> Vector:
    """Intersection over union on each frame, NaN where the target is absent."""
    return np.where(visible(truth), np.nan_to_num(overlap(boxes, truth)), np.nan)


def center_errors(boxes: ArrayLike, truth: ArrayLike) -> Vector:
    """The distance between centres on each frame in pixels, NaN where either box is missing."""
    return np.linalg.norm(centers(boxes) - centers(truth), axis=-1)


def success_curve(boxes: ArrayLike, truth: ArrayLike, thresholds: Vector = OVERLAP_THRESHOLDS) -> Vector:
    """The share of frames whose overlap is strictly above each threshold."""
    return (overlaps(boxes, truth)[visible(truth), None] > thresholds).mean(axis=0)


def precision_curve(boxes: ArrayLike, truth: ArrayLike) -> Vector:
    """The share of frames whose centre error is at most each of `ERROR_THRESHOLDS`."""
    return (center_errors(boxes, truth)[visible(truth), None] <= ERROR_THRESHOLDS).mean(axis=0)


def summary(boxes: ArrayLike, truth: ArrayLike | None) -> dict[str, float]:
    """Each metric of `TITLES`, or nothing when no frame has ground truth."""
    if truth is None or not visible(truth).any():
        return {}
    shared, errors = overlaps(boxes, truth)[visible(truth)], center_errors(boxes, truth)[visible(truth)]
    return {
        "auc": float(success_curve(boxes, truth).mean()),
        "precision": float(precision_curve(boxes, truth)[PRECISION_PIXELS]),
        "center_error": float(np.where(np.isnan(errors), np.inf, errors).mean()),
        "success_rate": float((shared > SUCCESS_OVERLAP).mean()),
        "mean_overlap": float(shared.mean()),
    }
