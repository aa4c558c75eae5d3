"""What both trackers can show about one frame."""

from dataclasses import dataclass
from typing import Generic, TypeVar, cast

import numpy as np

from tracking.geometry import Box, Boxes, Frame
from tracking.trackers.parts.location import Location
from tracking.trackers.parts.model import ALIKE, Model, S, Scorer
from tracking.trackers.parts.poses import Floats, Pose, distance, pose_of
from tracking.trackers.parts.search import Search
from tracking.trackers.parts.track import Decision, Track
from tracking.trackers.protocol import Event, Internals, Step

M = TypeVar("M", bound=Model[Scorer], covariant=True)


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
class PartInternals(Internals, Generic[M, S]):
    frame: Frame
    model: M
    """The model that scored this frame. On the first frame, the one just learned from it."""
    learned: M
    """The model after this frame, which scores the next."""
    location: Location[S]
    decision: Decision
    before: Track
    track: Track
    """The parts' state before this frame, and after it."""

    @property
    def pose(self) -> Pose:
        return self.track.pose

    @property
    def search(self) -> Search[S]:
        """The one that counts."""
        return self.location.search

    @property
    def searches(self) -> tuple[Search[S], ...]:
        return tuple(candidate.search for candidate in self.location.candidates)

    @property
    def candidates(self) -> Boxes:
        return np.concatenate([each.boxes for search in self.searches for each in search.passes])

    def scorer_of(self, pose: Pose) -> S:
        """This frame's own scorer if its region holds the pose, or else the same model's around the pose."""
        search = self.search
        furthest = max(search.reach + 0.1, *(distance(each, search.origin) for each in search.passes[0].poses))
        if distance(pose, search.origin) <= furthest and np.abs(pose[2:4] / search.origin[2:4] - 1).max() < ALIKE:
            return search.scorer
        return cast(S, self.model.on(self.frame, pose, self.model.settings.reach))

    def probe(self, box: Box | None = None, angle: float | None = None) -> Probe:
        """Score any box, by default the result, as this frame's model does."""
        box = self.box if box is None else Box(*box)
        pose = pose_of(box, self.step.angle if angle is None else angle)
        return Probe(box, self.model.term_names, self.scorer_of(pose).terms(pose[None])[0])


def step_of(
    track: Track, location: Location[S], decision: Decision, events: tuple[Event, ...], series: dict[str, float]
) -> Step:
    """The frame's result, with the tracker's own events and timelines."""
    search, signals = location.search, location.chosen.signals
    common = {"score": search.score, "background": search.background, "strength": signals.strength}
    common |= {"likeness": signals.likeness, "evidence": signals.evidence, "movement": track.mobility.recent}
    angle = float(track.pose[4])
    return Step(decision.box, decision.confidence, decision.status, angle, location.events + events, common | series)
