"""Superpixel tracking with weighted multiple-instance learning (Cheng, Li, Zhou, Zhou and Wu)."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tracking.geometry import Frame
from tracking.trackers.protocol import Event
from tracking.trackers.search.particles import disc, ring
from tracking.trackers.search.poses import Floats, Pose, Poses, box_of, shifted, size_of
from tracking.trackers.search.records import Examples, Search, SearchInternals
from tracking.trackers.search.region import target_shape
from tracking.trackers.search.tracker import Lesson, SearchTracker, hard_negatives, wrong_scales
from tracking.trackers.wmil.bags import Selection, instance_weights, select
from tracking.trackers.wmil.clusters import Clusters, retain
from tracking.trackers.wmil.haar import HaarPool
from tracking.trackers.wmil.model import Evidence, Scene, Strong, WmilModel, WmilView
from tracking.trackers.wmil.parameters import WmilParameters
from tracking.trackers.wmil.superpixels import draw_templates
from tracking.trackers.wmil.weak import Gaussians, WeakClassifiers, log_ratios

TRAINING_FRAMES = 10
"""The clusters are rebuilt on each of the first frames (section 2.2)."""

LONG_DRIFT = 5
"""Frames of drift after which a recovery re-clusters at once (section 2.5)."""


@dataclass(frozen=True)
class Bags:
    """One frame's training. The instances are the frame's `examples`, positives first."""

    responses: Floats
    """Each positive instance's mean pixel confidence."""
    weights: Floats
    """wⱼ"""
    outputs: Floats
    """(instances, M): every weak classifier's h, after this frame's update of its Gaussians."""
    selection: Selection


@dataclass(frozen=True)
class WmilInternals(SearchInternals[WmilModel, WmilView]):
    bags: Bags | None


class WmilTracker(SearchTracker[WmilParameters, WmilModel, WmilView]):
    parameters_type = WmilParameters

    def first_lesson(self, frame: Frame, pose: Pose, random: np.random.Generator) -> Lesson[WmilModel]:
        settings = self.parameters
        self.frames_learned = 1
        target, templates = target_shape(box_of(pose), settings.resolution), draw_templates(2, random)
        scene = Scene.around(frame, pose, settings.reach, target, templates, settings)
        retained = (scene.retained(self.index, pose),)
        clusters = Clusters.of(self.index, retained, settings.bandwidth, settings.background_weight)
        pool = HaarPool.draw(target, settings, random)
        examples = self._examples(
            pose, self._annulus(pose, settings.negatives + settings.hard_negatives, random), random
        )
        strong, bags = self._train(Evidence(scene, clusters, settings), pool, examples, None)
        model = WmilModel(settings, target, templates, pool, retained, clusters, strong)
        return Lesson(model, examples, (Event.UPDATE,), bags)

    def learn(self, search: Search[WmilView], random: np.random.Generator) -> Lesson[WmilModel]:
        settings, model, pose, evidence = self.parameters, self.model, search.pose, search.view.evidence
        self.frames_learned += 1
        hard = hard_negatives(search, settings.hard_negatives, settings.hard_overlap)
        examples = self._examples(pose, np.concatenate([self._annulus(pose, settings.negatives, random), hard]), random)
        strong, bags = self._train(evidence, model.pool, examples, model.strong)

        after_long_drift = self.frames_held >= LONG_DRIFT
        retained = model.retained
        if (
            self.frames_learned % settings.retain_every == 0
            or self.frames_learned <= settings.permanent
            or after_long_drift
        ):
            newest = evidence.scene.retained(self.index, pose)
            retained = retain(model.retained, newest, settings.retained, settings.permanent + after_long_drift)
        due = settings.update_interval and (after_long_drift or self.frames_learned % settings.update_interval == 0)
        if not (due or self.frames_learned <= TRAINING_FRAMES):
            return Lesson(replace(model, strong=strong, retained=retained), examples, (), bags)
        clusters = Clusters.of(self.index, retained, settings.bandwidth, settings.background_weight)
        return Lesson(
            replace(model, strong=strong, retained=retained, clusters=clusters), examples, (Event.UPDATE,), bags
        )

    def relocation_scores(self, view: WmilView, poses: Poses, scores: Floats) -> Floats:
        """The paper relocates a drifted target on the confidence map alone (section 2.4)."""
        return scores if self.parameters.relative_drift_test else view.evidence.responses(poses)

    def drifted(self, search: Search[WmilView]) -> bool:
        settings = self.parameters
        if settings.relative_drift_test:
            return super().drifted(search)
        return posterior(search) < settings.drift_score and search.jump > settings.drift_jump

    def found(self, search: Search[WmilView]) -> bool:
        if self.parameters.relative_drift_test:
            return super().found(search)
        return bool(search.view.evidence.responses(search.pose[None])[0] > 0)

    def record(self, common: dict[str, Any], lesson: Lesson[WmilModel]) -> WmilInternals:
        return WmilInternals(**common, bags=lesson.detail)

    def series(self, search: Search[WmilView], lesson: Lesson[WmilModel]) -> dict[str, float]:
        series = {"clusters": float(len(lesson.model.clusters.centers)), "posterior": posterior(search)}
        if lesson.detail:
            series["positive term"], series["negative term"] = lesson.detail.selection.terms
        return series

    def _annulus(self, pose: Pose, count: int, random: np.random.Generator) -> Poses:
        settings = self.parameters
        inner, outer = (
            np.array([settings.negative_inner, settings.negative_outer]) * size_of(pose)
            if settings.relative_radii
            else (settings.alpha, 2 * settings.alpha)
        )
        return shifted(pose, ring(count, 1.0, random) * random.permutation(np.linspace(inner, outer, count))[:, None])

    def _examples(self, pose: Pose, negatives: Poses, random: np.random.Generator) -> Examples:
        settings = self.parameters
        radius = settings.positive_radius * size_of(pose) if settings.relative_radii else settings.alpha
        positives = shifted(pose, disc(settings.positives, radius, random))
        return Examples.of(positives, np.concatenate([negatives, wrong_scales(pose, settings.wrong_scale)]))

    def _train(
        self, evidence: Evidence, pool: HaarPool, examples: Examples, before: Strong | None
    ) -> tuple[Strong, Bags]:
        settings = self.parameters
        count, readings = settings.positives, evidence.read(pool.stencil, examples.poses)
        responses = evidence.responses(examples.poses[:count])
        weights = instance_weights(responses, settings.sharpness * settings.instance_weights)
        values = readings.take(pool.columns, axis=1)
        even = np.full(len(values) - count, 1 / (len(values) - count), np.float32)
        if before:
            young = 1 - 1 / (self.frames_learned + 2)
            positive = before.positive.updated(values[:count], weights, min(settings.retention, young))
            negative = before.negative.updated(values[count:], even, min(settings.negative_retention, young))
        else:
            positive, negative = Gaussians.of(values[:count], weights), Gaussians.of(values[count:], even)
        first = before.first if before else positive
        shared = (positive.sigma + negative.sigma) / 2
        weak = WeakClassifiers(
            Gaussians(
                positive.mean + settings.anchor * (first.mean - positive.mean),
                positive.sigma + settings.sigma_sharing * (shared - positive.sigma) + settings.sigma_floor,
            ),
            Gaussians(
                negative.mean,
                negative.sigma + settings.sigma_sharing * (shared - negative.sigma) + settings.sigma_floor,
            ),
            settings.weak_limit,
        )
        outputs = log_ratios(readings, pool.columns, weak.table(np.arange(len(pool.columns))), weak.limit)
        selection = select(
            outputs, weights, settings.selected, settings.picks_per_step, max(settings.softness * settings.selected, 1)
        )
        return Strong(positive, negative, first, weak, selection.picks), Bags(responses, weights, outputs, selection)


def posterior(search: Search[WmilView]) -> float:
    """p(y = 1 | x) of the box found: the sigmoid of H_K (Eq. 5)."""
    return 0.5 + 0.5 * math.tanh(float(search.view.weak_outputs(search.pose[None]).sum()) / 2)
