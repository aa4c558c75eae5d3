"""Multiple kernel boosting with locality affinity constraints (Yang, Lu and Chen): Algorithm 2."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tracking.geometry import Frame, overlap
from tracking.trackers.mkb.features import FeaturePlanes
from tracking.trackers.mkb.model import MkbModel, MkbView, cut_region
from tracking.trackers.mkb.palette import Palette, colour_indices
from tracking.trackers.mkb.parameters import SVM_NAMES, MkbParameters
from tracking.trackers.mkb.samples import Samples
from tracking.trackers.mkb.training import Training, train
from tracking.trackers.protocol import Event
from tracking.trackers.protocol import Examples as Learned
from tracking.trackers.search.negatives import wrong_scales
from tracking.trackers.search.particles import disc
from tracking.trackers.search.poses import Pose, Poses, box_of, boxes_of, shifted, size_of
from tracking.trackers.search.records import Examples, Search, SearchInternals
from tracking.trackers.search.region import target_shape
from tracking.trackers.search.tracker import Lesson, SearchTracker


@dataclass(frozen=True)
class MkbInternals(SearchInternals[MkbModel, MkbView]):
    training: Training | None
    """The update made at the end of this frame, if there was one."""

    @property
    def learned_from(self) -> Learned | None:
        if not (self.examples and Event.UPDATE in self.step.events):
            return None
        parts = [(each.frames, boxes_of(each.poses), each.labels > 0) for each in self.model.queue]
        parts.append((np.full(len(self.examples.poses), self.index), self.examples.boxes, self.examples.positive))
        return Learned(*map(np.concatenate, zip(*parts, strict=True)))


class MkbTracker(SearchTracker[MkbParameters, MkbModel, MkbView]):
    parameters_type = MkbParameters
    explanation = "tracking.explanations.mkb:EXPLANATION"

    def first_lesson(self, frame: Frame, pose: Pose, random: np.random.Generator) -> Lesson[MkbModel]:
        settings = self.parameters
        target = target_shape(box_of(pose), settings.resolution)
        region = cut_region(frame, pose, target, max(settings.reach, 1.0), settings)
        picture = region.reduced()
        colours = colour_indices(picture)
        palette = Palette.of(colours, region, pose)
        positives = shifted(pose, disc(settings.first_positives, settings.positive_radius * size_of(pose), random))
        negatives = np.concatenate([self._ring_of_negatives(pose, random), wrong_scales(pose, settings.wrong_scale)])
        examples = Examples.of(positives, negatives)
        planes = FeaturePlanes(region, picture, palette.objectness(colours), settings)
        lengths = tuple(rows.shape[1] for rows in planes.describe(pose[None]))
        training = train(Samples.of(examples, planes, self.index), lengths, None, settings, random)
        return Lesson(MkbModel(settings, target, palette, training.classifier), examples, (Event.UPDATE,), training)

    def learn(self, search: Search[MkbView], random: np.random.Generator) -> Lesson[MkbModel]:
        settings, model, view = self.parameters, self.model, search.view
        examples = Examples.of(search.pose[None], self._negatives(search))
        newest = Samples.of(examples, view.planes, self.index)
        if settings.mirrored and not model.queue:
            target = Examples(examples.poses[:1], examples.positive[:1])
            newest = Samples.joined([Samples.of(target, view.planes, self.index, mirrored=True), newest])
        palette = model.palette.blended(Palette.of(view.colours, view.region, search.pose))
        model = replace(model, palette=palette, queue=(*model.queue, newest))
        if len(model.queue) < settings.update_interval:
            return Lesson(model, examples)
        old = model.classifier
        training = train(Samples.joined(list(model.queue)), old.lengths, old, settings, random)
        classifier, event = (training.classifier, Event.UPDATE) if training.rounds else (old, Event.UPDATE_REJECTED)
        return Lesson(replace(model, classifier=classifier, queue=()), examples, (event,), training)

    def pause(self) -> Lesson[MkbModel]:
        """Switching learning off also empties the queue, so that the update it was for is skipped, not put off."""
        lesson = super().pause()
        return lesson if self.parameters.learning else replace(lesson, model=replace(self.model, queue=()))

    def record(self, common: dict[str, Any], lesson: Lesson[MkbModel]) -> MkbInternals:
        return MkbInternals(**common, training=lesson.detail)

    def series(self, search: Search[MkbView], lesson: Lesson[MkbModel]) -> dict[str, float]:
        classifier = lesson.model.classifier
        betas = {f"beta {name}": beta for name, beta in zip(SVM_NAMES, classifier.betas.tolist(), strict=True)}
        return betas | {"support vectors": len(classifier.samples)}

    def _ring_of_negatives(self, pose: Pose, random: np.random.Generator) -> Poses:
        settings = self.parameters
        spread = np.maximum(pose[2:4] * (0.6 if settings.hard_negatives else 1.0), size_of(pose))
        around = shifted(pose, disc(4 * settings.first_negatives, 1.0, random) * spread)
        overlaps = overlap(boxes_of(around), boxes_of(pose))
        apart = around[overlaps <= max(settings.hard_overlap, overlaps.min())]
        return apart[random.permutation(len(apart))[: settings.first_negatives]]

    def _negatives(self, search: Search[MkbView]) -> Poses:
        """The paper's four neighbouring boxes, or else the hardest ones; and in turn one too large or too small."""
        settings, pose = self.parameters, search.pose
        negatives = self.hard_negatives(search, settings.hard_negatives)
        if not len(negatives):
            negatives = shifted(pose, np.array([(0, -1), (0, 1), (-1, 0), (1, 0)]) * pose[2:4])
        return np.concatenate([negatives, wrong_scales(pose, settings.wrong_scale)[self.index % 2 :][:1]])
