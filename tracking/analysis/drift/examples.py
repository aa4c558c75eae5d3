"""The examples that a tracker learned from, measured against the truth."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tracking.analysis.drift.spans import Flags, absences, true_boxes
from tracking.analysis.metrics import visible
from tracking.geometry import Boxes, intersection
from tracking.runs import Run
from tracking.runs.record import Vector
from tracking.trackers.protocol import Event, Examples, Tracker


@dataclass(frozen=True, eq=False)
class Learned(Examples):
    def target_shares(self, truth: Boxes, absent: Flags) -> Vector:
        """How much of each example's area lies on the target. NaN where that is not known."""
        shares = intersection(self.boxes, truth[self.frames]) / self.boxes[:, 2:].prod(axis=1)
        return np.where(absent[self.frames], 0, np.minimum(shares, 1))

    def mistaken(self, run: Run, positive: bool) -> float:
        """The share of one side's area that belonged to the other."""
        shares = self.target_shares(true_boxes(run), absences(run))[self.positive == positive]
        known = shares[~np.isnan(shares)]
        return float(np.mean(1 - known if positive else known)) if len(known) else np.nan


def learned_by(tracker: Tracker[Any]) -> Learned | None:
    """What a tracker has just learned from. If it does not say, that is its own box, unless it paused."""
    assert tracker.internals
    step, examples = tracker.internals.step, tracker.internals.learned_from
    if examples:
        return Learned(examples.frames, np.asarray(examples.boxes, float), examples.positive)
    if Event.PAUSED in step.events or not visible(np.array(step.box)):
        return None
    return Learned(np.array([tracker.index]), np.array([step.box], float), np.ones(1, bool))
