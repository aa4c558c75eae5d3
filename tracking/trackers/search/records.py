"""What both trackers can show about one frame."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, Literal, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from tracking.geometry import Box, Boxes, Frame
from tracking.trackers.protocol import Examples as Learned
from tracking.trackers.protocol import Internals
from tracking.trackers.search.parameters import SearchParameters
from tracking.trackers.search.particles import Particles
from tracking.trackers.search.poses import Floats, Pose, Poses, boxes_of, pose_of
from tracking.trackers.search.region import Region

Guide = Literal["motion", "flow", "roaming"]

RIVAL_DISTANCE = 0.4
"""In box widths or heights. A nearer particle is the same find, less well placed."""


class View(ABC):
    """A model looking at one region of one frame. It can score any pose near the region's own size."""

    region: Region

    @abstractmethod
    def parts(self, poses: Poses) -> Floats:
        """Each pose's score, split into the model's `part_names`: (N, parts)."""

    def score(self, poses: Poses) -> Floats:
        return self.parts(poses).sum(axis=1)

    def fit(self, poses: Poses) -> Floats:
        """The score that ranks sizes and angles at one place."""
        return self.score(poses)

    def screen(self, poses: Poses) -> Floats:
        """The score that ranks the wide pass when finer passes follow."""
        return self.score(poses)


V = TypeVar("V", bound=View, covariant=True)


class Model(ABC, Generic[V]):
    """All that a tracker has learned. It never changes: learning makes a new one."""

    settings: SearchParameters

    @property
    @abstractmethod
    def part_names(self) -> tuple[str, ...]:
        """What a score is the sum of."""

    @abstractmethod
    def view(self, frame: Frame, pose: Pose, reach: float) -> V:
        """Look at a pose and at everything within `reach` target sizes of it."""


M = TypeVar("M", bound=Model[View], covariant=True)


@dataclass(frozen=True)
class Search(Generic[V]):
    """One search of one region."""

    view: V
    origin: Pose
    """The middle of the search."""
    reach: float
    passes: tuple[Particles, ...]
    pose: Pose
    """The best pose found."""
    score: float
    """Its score, on the scale of the wide pass."""
    background: float
    """The median score of the wide pass."""
    usual: float
    """How far above the background the recent frames have scored."""
    guide: Guide = "motion"
    """What chose the origin."""

    @property
    def contrast(self) -> float:
        return self.score - self.background

    @property
    def strength(self) -> float:
        """How far the best pose stands above the background, as a share of how far it usually does."""
        return self.contrast / self.usual

    @cached_property
    def lead(self) -> float:
        """How far the best pose stands above the best particle that is somewhere else."""
        wide = self.passes[0]
        elsewhere = np.hypot(*((wide.poses[:, :2] - self.pose[:2]) / self.pose[2:4]).T) > RIVAL_DISTANCE
        return self.score - float(wide.scores.max(where=elsewhere, initial=self.background))

    @property
    def jump(self) -> float:
        """Pixels from the expected place to the best pose."""
        return math.dist(self.pose[:2], self.origin[:2])


@dataclass(frozen=True)
class Check:
    """One comparison. The "drift" test fires, or the "found" test accepts, when all of its checks pass."""

    test: str
    name: str
    value: float
    threshold: float
    below: bool
    """Whether it passes below the threshold, or else at and above it."""

    @property
    def passed(self) -> bool:
        return (self.value < self.threshold) == self.below


@dataclass(frozen=True)
class Examples:
    """The boxes of this frame that the tracker took to learn from."""

    poses: Poses
    positive: NDArray[np.bool_]

    @classmethod
    def of(cls, positives: Poses, negatives: Poses) -> Self:
        poses = np.concatenate([positives, negatives])
        return cls(poses, np.arange(len(poses)) < len(positives))

    @property
    def boxes(self) -> Boxes:
        return boxes_of(self.poses)


@dataclass(frozen=True)
class Probe:
    """One box, scored."""

    box: Box
    names: tuple[str, ...]
    parts: Floats

    @property
    def score(self) -> float:
        return float(self.parts.sum())


@dataclass(frozen=True)
class SearchInternals(Internals, Generic[M, V]):
    frame: Frame
    pose: Pose
    """The result, which is `search.pose` unless the target is lost."""
    model: M
    """The model that scored this frame. On the first frame, the one just learned from it."""
    learned: M
    """The model after this frame, which scores the next."""
    searches: tuple[Search[V], ...]
    """The usual search, then the widened one if the drift test fired. Only the widened one while lost."""
    checks: tuple[Check, ...]
    examples: Examples | None
    """None when nothing was learned."""

    @property
    def search(self) -> Search[V]:
        return self.searches[-1]

    @property
    def candidates(self) -> Boxes:
        return np.concatenate([each.boxes for search in self.searches for each in search.passes])

    @property
    def learned_from(self) -> Learned | None:
        examples = self.examples
        return examples and Learned(np.full(len(examples.poses), self.index), examples.boxes, examples.positive)

    def view_of(self, pose: Pose) -> View:
        """This frame's own view if it holds the pose, or else the same model's view around the pose."""
        search = self.search
        places = np.vstack([pose[:2], search.passes[0].poses[:, :2]])
        distances = np.hypot(*(places - search.origin[:2]).T) / np.sqrt(search.origin[2] * search.origin[3])
        searched = distances[0] <= max(search.reach + 0.1, distances[1:].max() + 1e-9)
        alike = np.abs(np.log(pose[2:4] / search.origin[2:4])).max() < 0.2
        return search.view if alike and searched else self.model.view(self.frame, pose, 1.0)

    def probe(self, box: Box | None = None, angle: float | None = None) -> Probe:
        """Score any box, by default the result, as this frame's model does."""
        box = self.box if box is None else Box(*box)
        pose = pose_of(box, self.step.angle if angle is None else angle)
        return Probe(box, self.model.part_names, self.view_of(pose).parts(pose[None])[0])
