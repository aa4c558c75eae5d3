"""Superpixel tracking with weighted multiple-instance learning (Cheng, Li, Zhou, Zhou and Wu): sections 2.1 to 2.5."""

from dataclasses import dataclass, replace

import numpy as np

from tracking.geometry import Box, Boxes, Frame
from tracking.trackers.advice import Advice, Times
from tracking.trackers.parts.advice import ADVICE, MISSED, MISTAUGHT
from tracking.trackers.parts.internals import PartInternals, step_of
from tracking.trackers.parts.poses import Floats, boxes_of, pose_of
from tracking.trackers.parts.recovery import locate, recover
from tracking.trackers.parts.region import Region, target_shape
from tracking.trackers.parts.search import Levels, search
from tracking.trackers.parts.track import Track
from tracking.trackers.protocol import Event, Examples, Tracker
from tracking.trackers.wmil.clusters import Clusters, RetainedFrame, retain
from tracking.trackers.wmil.haar import HaarPool
from tracking.trackers.wmil.learning import Bags, draw_bags, learn_bags
from tracking.trackers.wmil.model import ConfidenceMap, Strong, WmilModel, WmilScorer, planes_of
from tracking.trackers.wmil.parameters import WmilParameters
from tracking.trackers.wmil.recovery import posterior, recover_on_map
from tracking.trackers.wmil.superpixels import draw_templates, segment

TRAINING_FRAMES = 10
"""The paper builds its first clusters from ten frames. They are the tracker's own boxes, clustered as they arrive."""

LONG_DRIFT = 5
"""The frames after which a drift counts as long, which the paper leaves open."""


@dataclass(frozen=True)
class WmilInternals(PartInternals[WmilModel, WmilScorer]):
    bags: Bags | None
    """None if nothing was learned."""

    @property
    def learned_from(self) -> Examples | None:
        if (bags := self.bags) is None:
            return None
        return Examples(np.full(len(bags.poses), self.index), boxes_of(bags.poses), bags.positive)

    def relearned(self, /, **changes: object) -> tuple[Strong, Bags] | None:
        """What this frame's bags would have taught under other settings. None if it taught nothing."""
        if self.bags is None:
            return None
        model, scorer = self.model, self.search.scorer
        before, settings = None if self.learned is model else model.strong, model.settings.changed(**changes)
        positives, negatives = np.split(self.bags.poses, [len(self.bags.weights)])
        return learn_bags(positives, negatives, scorer.planes, scorer.confidence_map, model.pool, before, settings)


class WmilTracker(Tracker[WmilParameters]):
    parameters_type = WmilParameters
    explanation = "tracking.explanations.wmil:EXPLANATION"
    advice = (
        *ADVICE,
        Advice("Remember the first frame", MISTAUGHT, {"anchor": 0.6, "retention": 0.98}),
        Advice("Adapt faster", ("distrusted", "out-scored"), {"retention": Times(0.85), "anchor": Times(0.3)}),
        Advice("Test for drift by the usual score", ("hidden", *MISSED), {"recovery": True, "drift_test": "relative"}),
    )

    def start(self, frame: Frame, box: Box, random: np.random.Generator) -> WmilInternals:
        settings, pose, target = self.parameters, pose_of(box), target_shape(box)
        region, templates = Region.around(frame, pose, target, settings.reach), draw_templates(2, random)
        picture, clusters, mapped = region.reduced(), None, None
        retained: tuple[RetainedFrame, ...] = ()

        # 2.2: segment the surroundings into superpixels, and cluster them.
        if settings.superpixels:
            superpixels = segment(region, picture, settings.superpixel_feature, templates)
            retained = (RetainedFrame.of(self.index, pose, region, picture, superpixels),)
            clusters = Clusters.of(self.index, retained)
            mapped = ConfidenceMap.of(region, picture, superpixels, clusters)

        # 2.3: learn the first classifier from the weighted bags.
        pool, planes = HaarPool.draw(target, settings, random), planes_of(region, picture, mapped, settings)
        strong, bags = learn_bags(*draw_bags(pose, None, settings, random), planes, mapped, pool, None, settings)
        self.model = model = WmilModel(settings, target, templates, pool, retained, clusters, strong)

        found = search(frame, model, pose, settings.reach, Levels(), random)
        self.track, location, decision = Track.starting(frame, self.index, box, found, settings)
        step = step_of(self.track, location, decision, (Event.UPDATE,), self._series(model, bags))
        return WmilInternals(self.index, step, frame, model, model, location, decision, self.track, self.track, bags)

    def advance(self, frame: Frame, random: np.random.Generator) -> WmilInternals:
        settings, model, before = self.parameters, self.model, self.track

        # 2.1, 2.2: sample particles, map the superpixels' confidence around them, and take the best by H.
        location = locate(frame, model, before, random)
        # 2.4: on a drift, search a larger region.
        if settings.recovery:
            recovery = recover_on_map if settings.drift_test == "posterior" else recover
            location = recovery(frame, model, before, location, random)
        self.track, decision = before.after(frame, location, settings)

        bags: Bags | None = None
        events: tuple[Event, ...] = (Event.PAUSED,)
        if settings.learning and decision.trusted:
            # 2.3: weight a bag of positives by the map, update the weak classifiers, and select K of them.
            found, pose = location.search, self.track.pose
            mapped, instances = found.scorer.confidence_map, draw_bags(pose, found.passes[0], settings, random)
            strong, bags = learn_bags(*instances, found.scorer.planes, mapped, model.pool, model.strong, settings)
            self.model, events = replace(model, strong=strong), ()
            # 2.5: retain this frame's superpixels, and cluster again every U frames, or after a long drift.
            if mapped:
                after_drift, interval = before.frames_held >= LONG_DRIFT, settings.update_interval
                newest = RetainedFrame.of(self.index, pose, mapped.region, mapped.picture, mapped.superpixels)
                self.model = replace(self.model, retained=retain(model.retained, newest, after_drift))
                if strong.frames <= TRAINING_FRAMES or (interval and (after_drift or strong.frames % interval == 0)):
                    self.model = replace(self.model, clusters=Clusters.of(self.index, self.model.retained))
                    events = (Event.UPDATE,)

        series = self._series(model, bags) | {"posterior": posterior(location.search)}
        step = step_of(self.track, location, decision, events, series)
        return WmilInternals(self.index, step, frame, model, self.model, location, decision, before, self.track, bags)

    def score(self, frame: Frame, boxes: Boxes) -> Floats:
        return self.model.score(frame, boxes)

    def change(self, /, **changes: object) -> None:
        super().change(**changes)
        if self.index >= 0:
            self.model = replace(self.model, settings=self.parameters)

    def _series(self, before: WmilModel, bags: Bags | None) -> dict[str, float]:
        series = {"clusters": float(len(self.model.clusters.centers))} if self.model.clusters else {}
        if bags:
            series["positive term"], series["negative term"] = bags.terms
            selected = self.model.strong.selected.tolist()
            series["turnover"] = len(set(selected).difference(before.strong.selected.tolist())) / len(selected)
        return series
