"""What the parts need of a tracker's appearance model."""

from abc import ABC, abstractmethod
from typing import Generic, TypeVar

import numpy as np

from tracking.geometry import Boxes, Frame
from tracking.trackers.parts.parameters import PartParameters
from tracking.trackers.parts.planes import Planes
from tracking.trackers.parts.poses import Floats, Pose, Poses, size_of
from tracking.trackers.parts.region import Shape

ALIKE = 0.2
"""The difference in log width or height up to which two boxes can be read from one region."""


class Scorer(ABC):
    """A model applied to one region of one frame. It scores any pose there that is near the region's own size."""

    planes: Planes
    unit: float
    """The size of a score. It changes as the model is updated, so scores over it compare between frames."""
    temperature: float
    """How the paper weighs particles: by exp(score / temperature), or at 0 the best alone."""

    @abstractmethod
    def terms(self, poses: Poses) -> Floats:
        """Each pose's score, split into the model's `term_names`: (N, terms)."""

    def score(self, poses: Poses) -> Floats:
        return self.terms(poses).sum(axis=1)


S = TypeVar("S", bound=Scorer, covariant=True)


class Model(ABC, Generic[S]):
    """All that a tracker has learned. It never changes: learning makes a new one."""

    settings: PartParameters
    target: Shape

    @property
    @abstractmethod
    def term_names(self) -> tuple[str, ...]:
        """What a score is the sum of."""

    @abstractmethod
    def on(self, frame: Frame, pose: Pose, reach: float) -> S:
        """Apply the model to everything within `reach` target sizes of a pose."""

    def score(self, frame: Frame, boxes: Boxes) -> Floats:
        """The scores of any (N, 4) boxes. Those of like size and place share a region."""
        sides = np.asarray(boxes, float).reshape(-1, 4)
        poses = np.column_stack([sides[:, :2] + sides[:, 2:] / 2, sides[:, 2:], np.zeros(len(sides))])
        scores, left = np.full(len(poses), np.nan), np.isfinite(poses).all(axis=1) & (sides[:, 2:] > 0).all(axis=1)
        while left.any():
            first = poses[left.argmax()]
            away = np.hypot(*(poses[:, :2] - first[:2]).T) / size_of(first)
            near = left & (away <= 2) & (np.abs(poses[:, 2:4] / first[2:4] - 1).max(axis=1) < ALIKE)
            scores[near] = self.on(frame, first, max(away[near].max(), self.settings.reach)).score(poses[near])
            left &= ~near
        return scores
