"""Scoring the true box with a tracker's own models."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from tracking.geometry import Box, Frame
from tracking.runs import Run
from tracking.trackers.search.poses import Floats, Pose, pose_of, shifted
from tracking.trackers.search.records import Model, SearchInternals, View
from tracking.trackers.search.tracker import SearchTracker

Replayed = SearchInternals[Any, Any]
Look = Callable[[Pose], View]

SLACK = np.array(list(product((0, -0.07, 0.07), repeat=2)))
"""Shifts, in box sides, by which a tracker and an annotation may differ about the same target."""

CLOSE_REACH = 0.5


def can_score(run: Run) -> bool:
    """Whether the run's tracker can score any box with any of its past models."""
    return not run.recipe.imported and issubclass(run.recipe.entry.load(), SearchTracker)


def replayed(run: Run, frame: int) -> Replayed:
    internals = run.inspect(frame)
    assert isinstance(internals, SearchInternals)
    return internals


def looking(model: Model[Any], frame: Frame) -> Look:
    """Any model's look at any frame. A frame's own model has `view_of`, which gives the very scores of its search."""
    return lambda pose: model.view(frame, pose, CLOSE_REACH)


def parts_at(look: Look, pose: Pose) -> Floats:
    return look(pose).parts(pose[None])[0]


def best_fit(look: Look, truth: Box, like: Pose) -> tuple[Pose, Floats]:
    """The best-scoring pose on the target, in its true size or in that of the tracker's pose, and its score's parts.

    The tracker's box is the best of many, so the target too is given its best chance.
    """
    own = np.array([*truth.center, *like[2:]])
    alike = np.abs(np.log(own[2:4] / truth[2:])).max() < 0.1
    fits: list[tuple[Pose, Floats]] = []
    for center in [own] if alike else [own, pose_of(truth)]:
        poses = shifted(center, SLACK * center[2:4])
        fits += zip(poses, look(center).parts(poses), strict=True)
    return max(fits, key=lambda fit: fit[1].sum())


@dataclass(frozen=True)
class Yardstick:
    """A model from before the trouble, with what it then gave the background and the target."""

    model: Model[Any]
    pose: Pose
    background: float
    contrast: float

    @classmethod
    def at(cls, internals: Replayed) -> "Yardstick":
        search = internals.search
        background = float(np.median(search.view.score(search.passes[0].poses)))
        score = float(search.view.score(search.pose[None])[0])
        return cls(internals.model, internals.pose, background, max(score - background, search.usual / 2))

    def likeness(self, parts: Floats) -> float:
        """A score on a scale from 0, for the background, to 1, for the target as it was."""
        return (float(parts.sum()) - self.background) / self.contrast

    def of_truth(self, frame: Frame, truth: Box) -> float:
        return self.likeness(best_fit(looking(self.model, frame), truth, self.pose)[1])

    def of_pose(self, frame: Frame, pose: Pose) -> float:
        return self.likeness(parts_at(looking(self.model, frame), pose))
