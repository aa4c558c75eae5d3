"""The loop that both papers' trackers follow: sample, score, choose, test for drift, learn."""

import math
from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

import numpy as np

from tracking.geometry import Box, Boxes, Frame
from tracking.trackers.protocol import Event, Status, Step, Tracker
from tracking.trackers.search.course import Course
from tracking.trackers.search.flow import Glimpse, carried
from tracking.trackers.search.negatives import hard_negatives
from tracking.trackers.search.parameters import SearchParameters
from tracking.trackers.search.particles import Particles, motion_penalties, refine, scatter
from tracking.trackers.search.poses import Floats, Pose, Poses, box_of, confined, pose_of, size_of
from tracking.trackers.search.records import Check, Examples, Guide, Model, Search, SearchInternals, View

P = TypeVar("P", bound=SearchParameters)
M = TypeVar("M", bound=Model[Any])
V = TypeVar("V", bound=View)

SAME_PLACE = 0.25
"""In target sizes. A second search so near the first would find the same."""
FAR, BEYOND = 0.7, (2.5, 4.0)
"""Distances from where the target was lost, in target sizes, at which more is asked of a find."""

# glibc hands freed memory back to the system until it has seen one large block freed. Without this
# one, every frame's working arrays are mapped afresh, and the page faults double the time of a frame.
np.empty(24 << 20, np.uint8)


@dataclass(frozen=True)
class Sighting(Generic[V]):
    """What looking for the target in one frame gave."""

    searches: tuple[Search[V], ...]
    checks: tuple[Check, ...] = ()
    events: tuple[Event, ...] = ()
    held: bool = False
    """Recovery is still searching."""

    @property
    def relocated(self) -> bool:
        return Event.RECOVERY in self.events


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
    course: Course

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
        pose = pose_of(box)
        lesson = self.first_lesson(frame, pose, random)
        self.model, self.course = lesson.model, Course(pose, pose, frame.shape, Glimpse.of(frame, pose))
        search = self.search(frame, pose, self.parameters.reach, random)
        self.course = self.course.calibrated(search)
        return self._finish(frame, Step(box), Sighting((replace(search, usual=self.course.usual),)), lesson)

    def advance(self, frame: Frame, random: np.random.Generator) -> SearchInternals[M, V]:
        settings = self.parameters
        sighting = self.locate(frame, random)
        search = sighting.searches[-1]
        confidence = self.course.confidence(search, settings)
        status = self.judge(sighting, confidence)
        if status is Status.LOST:
            confidence /= 2  # However well the box stands out, a lost target is more likely elsewhere.
        trusted = not sighting.held and max(search.strength, 0) >= settings.pause_below
        lesson = self.learn(search, random) if settings.learning and trusted else self.pause()
        self.course = self.course.after(search, status, sighting.held, sighting.relocated, settings)
        step = Step(box_of(self.course.pose), confidence, status, float(self.course.pose[4]))
        return self._finish(frame, step, sighting, lesson)

    def score(self, frame: Frame, boxes: Boxes) -> Floats:
        poses = np.array([pose_of(Box(*box)) for box in boxes]).reshape(-1, 5)
        scores, left = np.empty(len(poses)), np.ones(len(poses), bool)
        while left.any():
            first = poses[left.argmax()]
            near = left & (np.hypot(*(poses[:, :2] - first[:2]).T) <= size_of(first))
            near &= np.abs(np.log(poses[:, 2:4] / first[2:4])).max(axis=1) < 0.2
            scores[near] = self.model.view(frame, first, 1.0).score(poses[near])
            left &= ~near
        return scores

    def change(self, /, **changes: object) -> None:
        super().change(**changes)
        if self.index >= 0:
            self.model = replace(self.model, settings=self.parameters)  # type: ignore[type-var]

    def locate(self, frame: Frame, random: np.random.Generator) -> Sighting[V]:
        """Search near the expected place. If the target is not there, search a wider region, and then elsewhere."""
        settings, before = self.parameters, self.course.glimpse
        self.course = course = replace(self.course, glimpse=Glimpse.of(frame, self.course.pose))
        near: Sighting[V] = Sighting(())
        origin = course.expected(settings)
        guide: Guide = "motion"
        if not (course.frames_held and settings.recovery):
            search = self.search(frame, origin, course.reach(settings), random)
            search = self._or_where_carried(search, frame, before, random)
            near, origin, guide = Sighting((search,), self.drift_checks(search)), search.origin, search.guide
            if not (settings.recovery and all(check.passed for check in near.checks)):
                return near
            near = replace(near, events=(Event.DRIFT,))
        elif (lookout := course.lookout(settings)) is not None:
            origin, guide = lookout, "roaming"
        reach = max(settings.recovery_reach, settings.reach)
        wide = replace(self.search(frame, origin, reach, random, recovering=True), guide=guide)
        checks = self.found_checks(wide)
        found = all(check.passed for check in checks)
        events = near.events + (Event.RECOVERY,) * found
        return Sighting((*near.searches, wide), near.checks + checks, events, held=not found)

    def search(
        self, frame: Frame, origin: Pose, reach: float, random: np.random.Generator, recovering: bool = False
    ) -> Search[V]:
        settings, usual = self.parameters, self.course.usual
        view: V = self.model.view(frame, origin, reach)
        poses = scatter(origin, reach, settings, random)
        coarse = view.screen if settings.refined_peaks else view.score
        scores = coarse(poses)
        ranks = self.relocation_scores(view, poses, scores) if recovering else scores
        prior = settings.motion_prior * usual * min(settings.reach / reach, 1) ** 0.4  # Gentler over a wider region.
        wide = Particles("wide", poses, ranks, motion_penalties(poses, origin, prior), settings.temperature * usual)
        if settings.refined_peaks:
            pose, finer = refine(wide, origin, prior, view.score, view.fit, usual, settings, random)
        else:
            pose, finer = wide.mean(), ()
        pose = confined(pose, self.course.first, frame.shape)
        score, background = coarse(pose[None])[0], np.sort(scores)[len(scores) // 2]
        return Search(view, origin, reach, (wide, *finer), pose, float(score), float(background), usual)

    def relocation_scores(self, view: V, poses: Poses, scores: Floats) -> Floats:
        """What ranks the particles of a widened search."""
        return scores

    def drift_checks(self, search: Search[V]) -> tuple[Check, ...]:
        return (Check("drift", "strength", search.strength, self.parameters.lost_below, below=True),)

    def found_checks(self, search: Search[V]) -> tuple[Check, ...]:
        """The further a box is from where the target was lost, the better it must score and stand out."""
        settings, course = self.parameters, self.course
        distance = math.dist(search.pose[:2], course.pose[:2]) / size_of(course.pose)
        # A whole picture holds many chance matches, so there the standard is the score from before the loss.
        strictest = settings.found_above * course.usual_when_seen / search.usual
        levels = (settings.lost_below + 0.05, settings.found_above, settings.found_above, strictest)
        needed = float(np.interp(distance, (0, FAR, *BEYOND), levels))
        checks = [Check("found", "strength", search.strength, needed, below=False)]
        if settings.found_lead:
            needed = settings.found_lead * min(distance / FAR, 1)
            checks.append(Check("found", "lead", search.lead / course.usual_when_seen, needed, below=False))
        return tuple(checks)

    def judge(self, sighting: Sighting[V], confidence: float) -> Status:
        """A lost target counts as recovered on the first frame that is sure of it."""
        settings, search = self.parameters, sighting.searches[-1]
        if sighting.held or (search.strength < settings.lost_below and not sighting.relocated):
            return Status.LOST
        if search.strength < settings.uncertain_below or confidence < 0.5:
            return Status.UNCERTAIN
        return Status.RECOVERED if sighting.relocated or self.course.missing else Status.TRACKING

    def hard_negatives(self, search: Search[V], count: int) -> Poses:
        """While the box is in doubt, a particle good enough to be the real target is not learned as a negative."""
        settings = self.parameters
        ceiling = search.background + settings.found_above * search.usual if self.course.rechecks_left else math.inf
        return hard_negatives(search, count, settings.hard_overlap, ceiling)

    def pause(self) -> Lesson[M]:
        return Lesson(self.model, None, (Event.PAUSED,))

    def _or_where_carried(
        self, search: Search[V], frame: Frame, before: Glimpse, random: np.random.Generator
    ) -> Search[V]:
        """A poor search gives way to a better one at the place to which optical flow has carried the box."""
        settings = self.parameters
        if max(search.strength, 0) >= settings.flow_below:
            return search
        origin = carried(self.course.pose, before, self.course.glimpse)
        if min(math.dist(origin[:2], pose[:2]) for pose in (search.origin, search.pose)) < SAME_PLACE * size_of(origin):
            return search

        def merit(each: Search[V]) -> float:
            return each.score - motion_penalties(each.pose[None], each.origin, settings.motion_prior * each.usual)[0]

        return max(search, replace(self.search(frame, origin, settings.reach, random), guide="flow"), key=merit)

    def _finish(self, frame: Frame, step: Step, sighting: Sighting[V], lesson: Lesson[M]) -> SearchInternals[M, V]:
        search = sighting.searches[-1]
        series = {"score": search.score, "background": search.background, "strength": search.strength}
        common = {
            "index": self.index,
            "step": replace(step, events=sighting.events + lesson.events, series=series | self.series(search, lesson)),
            "frame": frame,
            "pose": self.course.pose,
            "model": self.model,
            "learned": lesson.model,
            "searches": sighting.searches,
            "checks": sighting.checks,
            "examples": lesson.examples,
        }
        self.model = lesson.model
        return self.record(common, lesson)
