"""The loop that both papers' trackers follow: sample, score, choose, test for drift, learn."""

import math
from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from tracking.geometry import Box, Frame, overlap
from tracking.trackers.protocol import Event, Status, Step, Tracker
from tracking.trackers.search.parameters import SearchParameters
from tracking.trackers.search.particles import Particles, peaks, refine, scatter
from tracking.trackers.search.poses import (
    Floats,
    Pose,
    Poses,
    box_of,
    boxes_of,
    confined,
    pose_of,
    reshaped,
    shifted,
    size_of,
)
from tracking.trackers.search.records import Examples, Model, Search, SearchInternals, View

P = TypeVar("P", bound=SearchParameters)
M = TypeVar("M", bound=Model[Any])
V = TypeVar("V", bound=View)

LEAST_USUAL = 0.01

# glibc hands freed memory back to the system until it has seen one large block freed. Without this
# one, every frame's working arrays are mapped afresh, and the page faults double the time of a frame.
np.empty(24 << 20, np.uint8)


@dataclass(frozen=True)
class Lesson(Generic[M]):
    """What learning from one frame gave."""

    model: M
    examples: Examples | None
    events: tuple[Event, ...] = ()
    detail: Any = None
    """The tracker's own record of it."""


class SearchTracker(Tracker[P], Generic[P, M, V]):
    model: M

    @abstractmethod
    def first_lesson(self, frame: Frame, pose: Pose, random: np.random.Generator) -> Lesson[M]:
        """Learn a model from the start box."""

    @abstractmethod
    def learn(self, search: Search[V], random: np.random.Generator) -> Lesson[M]:
        """Learn from a frame on which the target was found."""

    @abstractmethod
    def record(self, common: dict[str, Any], lesson: Lesson[M]) -> SearchInternals[M, V]:
        """The frame's internals, from the fields that all have and the lesson's detail."""

    @abstractmethod
    def series(self, search: Search[V], lesson: Lesson[M]) -> dict[str, float]:
        """The tracker's own numbers for the timelines."""

    def start(self, frame: Frame, box: Box, random: np.random.Generator) -> SearchInternals[M, V]:
        self.first_pose = self.pose = pose_of(box)
        self.velocity = np.zeros(2)
        self.status = Status.TRACKING
        self.frames_held = self.frames_found = 0
        self.usual = 1.0
        lesson = self.first_lesson(frame, self.pose, random)
        self.model = lesson.model
        search = self.search(frame, self.pose, self.parameters.reach, random)
        # No later frame will match the model as well as the one that it was trained on.
        self.usual = max(0.8 * (search.score - search.background), LEAST_USUAL)
        return self._finish(frame, Step(box), (replace(search, usual=self.usual),), lesson)

    def advance(self, frame: Frame, random: np.random.Generator) -> SearchInternals[M, V]:
        settings = self.parameters
        searches, events = self.locate(frame, random)
        search = searches[-1]
        held = settings.recovery and (bool(self.frames_held) or Event.DRIFT in events) and Event.RECOVERY not in events
        status = self.judge(search, held, Event.RECOVERY in events)
        trusted = (
            settings.learning and not held and (search.strength >= settings.pause_below or not settings.pause_below)
        )
        lesson = self.learn(search, random) if trusted else self.pause()
        self.move(search, status, held)
        confidence = 1 / (1 + math.exp(min(-8 * (search.strength - 0.6), 50)))
        step = Step(box_of(self.pose), confidence, status, float(self.pose[4]), events)
        return self._finish(frame, step, searches, lesson)

    def change(self, **changes: object) -> None:
        super().change(**changes)
        if self.index >= 0:
            self.model = replace(self.model, settings=self.parameters)  # type: ignore[type-var]

    def locate(self, frame: Frame, random: np.random.Generator) -> tuple[tuple[Search[V], ...], tuple[Event, ...]]:
        """Search near the expected place. If the target is not there, search a wider region."""
        settings = self.parameters
        expected = shifted(self.pose, settings.momentum * self.velocity[None])[0]
        searches: tuple[Search[V], ...] = ()
        events: tuple[Event, ...] = ()
        if not (self.frames_held and settings.recovery):
            searches = (self.search(frame, expected, settings.reach, random),)
            if not (settings.recovery and self.drifted(searches[0])):
                return searches, events
            events = (Event.DRIFT,)
        wide = self.search(frame, expected, max(settings.recovery_reach, settings.reach), random, recovering=True)
        return (*searches, wide), (*events, Event.RECOVERY) if self.found(wide) else events

    def search(
        self, frame: Frame, origin: Pose, reach: float, random: np.random.Generator, recovering: bool = False
    ) -> Search[V]:
        settings = self.parameters
        view: V = self.model.view(frame, origin, reach)
        count = round(settings.particles * min(reach / settings.reach, 3) ** 1.5)
        poses = scatter(origin, count, reach, settings, random)
        steepness = settings.motion_prior * self.usual / (reach * size_of(origin))

        def penalty(poses: Poses) -> NDArray[np.float64]:
            return steepness * np.hypot(poses[:, 0] - origin[0], poses[:, 1] - origin[1])

        coarse = view.screen if settings.refined_peaks else view.score
        scores = coarse(poses)
        ranks = self.relocation_scores(view, poses, scores) if recovering else scores
        wide = Particles("wide", poses, ranks, penalty(poses), settings.temperature * self.usual)
        if settings.refined_peaks:
            pose, finer = refine(wide, view.score, view.fit, penalty, self.usual, settings, random)
        else:
            pose, finer = wide.mean(), ()
        pose = confined(pose, self.first_pose, frame.shape)
        score, background = coarse(pose[None])[0], np.sort(scores)[len(scores) // 2]
        return Search(view, origin, reach, (wide, *finer), pose, float(score), float(background), self.usual)

    def relocation_scores(self, view: V, poses: Poses, scores: Floats) -> Floats:
        """What ranks the particles of a widened search."""
        return scores

    def drifted(self, search: Search[V]) -> bool:
        return search.strength < self.parameters.lost_below

    def found(self, search: Search[V]) -> bool:
        """The further a box is from where the target was lost, the better it must score."""
        near, far = self.parameters.lost_below + 0.05, self.parameters.found_above
        return search.strength >= near + (far - near) * min(search.jump / size_of(search.origin) / 0.7, 1)

    def judge(self, search: Search[V], held: bool, relocated: bool) -> Status:
        if held or (search.strength < self.parameters.lost_below and not relocated):
            return Status.LOST
        if relocated or self.status is Status.LOST:
            return Status.RECOVERED
        return Status.TRACKING if search.strength >= self.parameters.uncertain_below else Status.UNCERTAIN

    def pause(self) -> Lesson[M]:
        return Lesson(self.model, None, (Event.PAUSED,))

    def move(self, search: Search[V], status: Status, held: bool) -> None:
        """Take the new pose, and keep the running velocity and usual score."""
        pose, lost = self.pose if held else search.pose, status is Status.LOST
        steady = status in (Status.TRACKING, Status.UNCERTAIN)
        self.velocity = (self.velocity + (pose[:2] - self.pose[:2]) * steady) / 2
        self.pose, self.status = pose, status
        self.frames_held = self.frames_held + 1 if held else 0
        self.frames_found += not lost
        rate = self.parameters.patience if lost else max(self.parameters.score_rate, 1 / (1 + self.frames_found))
        self.usual = max(self.usual + rate * (search.score - search.background - self.usual), LEAST_USUAL)

    def _finish(
        self, frame: Frame, step: Step, searches: tuple[Search[V], ...], lesson: Lesson[M]
    ) -> SearchInternals[M, V]:
        search = searches[-1]
        series = {"score": search.score, "background": search.background, "strength": search.strength}
        common = {
            "index": self.index,
            "step": replace(step, events=step.events + lesson.events, series=series | self.series(search, lesson)),
            "frame": frame,
            "pose": self.pose,
            "model": self.model,
            "learned": lesson.model,
            "searches": searches,
            "examples": lesson.examples,
        }
        self.model = lesson.model
        return self.record(common, lesson)


def hard_negatives(search: Search[Any], count: int, most_overlap: float) -> Poses:
    """The best-scoring particles that are not the target, spread apart."""
    wide = search.passes[0]
    wrong = overlap(wide.boxes, boxes_of(search.pose)) < most_overlap
    return wide.poses[peaks(wide.poses, np.where(wrong, wide.scores, -np.inf), count, 0.3)]


def wrong_scales(pose: Pose, factor: float) -> Poses:
    """The target's own place, `factor` times too large and too small. None when the factor is 1."""
    return reshaped(pose, np.array([(1, 0, 0), (-1, 0, 0)])[: 2 * (factor > 1)] * math.log(factor))
