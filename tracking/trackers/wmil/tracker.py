"""Superpixel tracking with weighted multiple-instance learning (Cheng, Li, Zhou, Zhou and Wu)."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tracking.geometry import Frame
from tracking.trackers.protocol import Event
from tracking.trackers.search.particles import disc, ring
from tracking.trackers.search.poses import Floats, Pose, Poses, box_of, shifted, size_of
from tracking.trackers.search.records import Check, Examples, Search, SearchInternals
from tracking.trackers.search.region import target_shape
from tracking.trackers.search.tracker import Lesson, SearchTracker
from tracking.trackers.wmil.clusters import Clusters, retain
from tracking.trackers.wmil.haar import HaarPool
from tracking.trackers.wmil.learning import Bags, learn_bags
from tracking.trackers.wmil.model import NEGATIVE_RING, Evidence, Scene, Strong, WmilModel, WmilView
from tracking.trackers.wmil.parameters import WmilParameters
from tracking.trackers.wmil.superpixels import draw_templates

TRAINING_FRAMES = 10
"""The clusters are rebuilt on each of the first frames (section 2.2)."""

LONG_DRIFT = 5
"""Frames of drift after which a recovery re-clusters at once (section 2.5)."""


@dataclass(frozen=True)
class WmilInternals(SearchInternals[WmilModel, WmilView]):
    bags: Bags | None

    def relearned(self, /, **changes: object) -> tuple[Strong, Bags] | None:
        """What this frame's examples would have taught under other settings. None if it taught nothing."""
        if self.bags is None or self.examples is None:
            return None
        model, before = self.model, None if self.learned is self.model else self.model.strong
        settings = model.settings.changed(**changes)
        return learn_bags(self.search.view.evidence, model.pool, self.examples, before, settings)


class WmilTracker(SearchTracker[WmilParameters, WmilModel, WmilView]):
    parameters_type = WmilParameters
    explanation = "tracking.explanations.wmil:EXPLANATION"

    def first_lesson(self, frame: Frame, pose: Pose, random: np.random.Generator) -> Lesson[WmilModel]:
        settings = self.parameters
        target, templates = target_shape(box_of(pose), settings.resolution), draw_templates(2, random)
        scene = Scene.around(frame, pose, settings.reach, target, templates, settings)
        retained = (scene.retained(self.index, pose),)
        clusters = Clusters.of(self.index, retained, settings.bandwidth, settings.background_weight)
        pool = HaarPool.draw(target, settings, random)
        examples = Examples.of(*self._bags(pose, settings.negatives + settings.hard_negatives, random))
        strong, bags = learn_bags(Evidence(scene, clusters, settings), pool, examples, None, settings)
        model = WmilModel(settings, target, templates, pool, retained, clusters, strong)
        return Lesson(model, examples, (Event.UPDATE,), bags)

    def learn(self, search: Search[WmilView], random: np.random.Generator) -> Lesson[WmilModel]:
        settings, model, evidence = self.parameters, self.model, search.view.evidence
        positives, negatives = self._bags(search.pose, settings.negatives, random)
        hard = self.hard_negatives(search, settings.hard_negatives)
        examples = Examples.of(positives, np.concatenate([negatives, hard]))
        strong, bags = learn_bags(evidence, model.pool, examples, model.strong, settings)

        after_long_drift = self.course.frames_held >= LONG_DRIFT
        newest = evidence.scene.retained(self.index, search.pose)
        retained = retain(model.retained, newest, settings.retained, settings.permanent + after_long_drift)
        model = replace(model, strong=strong, retained=retained)
        due = settings.update_interval and (after_long_drift or strong.frames % settings.update_interval == 0)
        if not (due or strong.frames <= TRAINING_FRAMES):
            return Lesson(model, examples, (), bags)
        clusters = Clusters.of(self.index, retained, settings.bandwidth, settings.background_weight)
        return Lesson(replace(model, clusters=clusters), examples, (Event.UPDATE,), bags)

    def relocation_scores(self, view: WmilView, poses: Poses, scores: Floats) -> Floats:
        """The paper relocates a drifted target on the confidence map alone (section 2.4)."""
        return scores if self.parameters.relative_drift_test else view.evidence.responses(poses)

    def drift_checks(self, search: Search[WmilView]) -> tuple[Check, ...]:
        settings = self.parameters
        if settings.relative_drift_test:
            return super().drift_checks(search)
        return (
            Check("drift", "posterior", posterior(search), settings.drift_score, below=True),
            Check("drift", "jump", search.jump, settings.drift_jump, below=False),
        )

    def found_checks(self, search: Search[WmilView]) -> tuple[Check, ...]:
        if self.parameters.relative_drift_test:
            return super().found_checks(search)
        response = float(search.view.evidence.responses(search.pose[None])[0])
        return (Check("found", "map response", response, 0.0, below=False),)

    def record(self, common: dict[str, Any], lesson: Lesson[WmilModel]) -> WmilInternals:
        return WmilInternals(**common, bags=lesson.detail)

    def series(self, search: Search[WmilView], lesson: Lesson[WmilModel]) -> dict[str, float]:
        series = {"clusters": float(len(lesson.model.clusters.centers)), "posterior": posterior(search)}
        if lesson.detail:
            series["positive term"], series["negative term"] = lesson.detail.selection.terms
            if lesson.model is not self.model:
                kept = np.isin(lesson.model.strong.selected, self.model.strong.selected, kind="table")
                series["turnover"] = 1 - float(kept.mean())
        return series

    def _bags(self, pose: Pose, negatives: int, random: np.random.Generator) -> tuple[Poses, Poses]:
        """Positives in a disc around the pose, and negatives in a ring outside it."""
        settings = self.parameters
        if settings.relative_radii:
            radius, inner, outer = (share * size_of(pose) for share in (settings.positive_radius, *NEGATIVE_RING))
        else:
            radius, inner, outer = settings.alpha, settings.alpha, 2 * settings.alpha
        distances = random.permutation(np.linspace(inner, outer, negatives))[:, None]
        inside, outside = disc(settings.positives, radius, random), ring(negatives, 1.0, random) * distances
        return shifted(pose, inside), shifted(pose, outside)


def posterior(search: Search[WmilView]) -> float:
    """p(y = 1 | x) of the box found: the sigmoid of H_K (Eq. 5)."""
    return 0.5 + 0.5 * math.tanh(float(search.view.weak_outputs(search.pose[None]).sum()) / 2)
