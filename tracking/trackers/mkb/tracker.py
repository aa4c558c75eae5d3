"""Multiple kernel boosting with locality affinity constraints (Yang, Lu and Chen): Algorithm 2."""

from dataclasses import dataclass, replace

import numpy as np

from tracking.geometry import Box, Boxes, Frame
from tracking.trackers.advice import Advice, Times
from tracking.trackers.mkb.boosting import boost
from tracking.trackers.mkb.model import MkbModel, MkbScorer, neighbours_reach, planes_of, usable_svms
from tracking.trackers.mkb.parameters import SVM_NAMES, MkbParameters
from tracking.trackers.mkb.pool import train
from tracking.trackers.mkb.samples import Samples, Trials
from tracking.trackers.mkb.sampling import first_samples, first_trials, near_trials, negatives_around, turned_views
from tracking.trackers.parts.advice import ADVICE, MISTAUGHT
from tracking.trackers.parts.confidence import Candidate
from tracking.trackers.parts.internals import PartInternals, step_of
from tracking.trackers.parts.palette import Palette
from tracking.trackers.parts.planes import Planes
from tracking.trackers.parts.poses import Floats, Poses, boxes_of, pose_of
from tracking.trackers.parts.recovery import locate, recover
from tracking.trackers.parts.region import Region, target_shape
from tracking.trackers.parts.search import Levels, search
from tracking.trackers.parts.track import Track
from tracking.trackers.protocol import Event, Examples, Tracker

TRIAL_FRAMES = 20
"""How many of the latest full searches give the boxes on which ε is taken."""

PALETTE_RATES = (0.035, 0.15)

_BETA_SERIES = tuple(f"beta {name}" for name in SVM_NAMES)


@dataclass(frozen=True)
class MkbInternals(PartInternals[MkbModel, MkbScorer]):
    samples: Samples | None
    """What this frame put in the queue, if anything."""

    @property
    def learned_from(self) -> Examples | None:
        if not (self.samples and Event.UPDATE in self.step.events):
            return None
        queue = Samples.joined([*self.model.queue, self.samples])
        return Examples(queue.frames, boxes_of(queue.poses), queue.labels > 0)


class MkbTracker(Tracker[MkbParameters]):
    parameters_type = MkbParameters
    explanation = "tracking.explanations.mkb:EXPLANATION"
    advice = (
        *ADVICE,
        Advice("Retrain less often", MISTAUGHT, {"update_interval": Times(4), "forgetting": Times(0.3)}),
        Advice("Retrain on every frame", ("out-scored", "distrusted"), {"update_interval": 1, "forgetting": 0.05}),
    )

    def start(self, frame: Frame, box: Box, random: np.random.Generator) -> MkbInternals:
        """Algorithm 2, for the first frame."""
        settings, pose, target = self.parameters, pose_of(box), target_shape(box)
        region = Region.around(frame, pose, target, neighbours_reach(target))
        palette = Palette.of(region, pose)
        planes = planes_of(region, palette, settings)

        # 1: positive and negative samples.
        positives, negatives = first_samples(pose, settings, random)
        parts = [self._samples(planes, np.vstack([positives, negatives]), len(positives))]
        if settings.mirrored:
            parts.append(self._samples(planes, pose[None], 1, mirrored=True))
            for view, turned in turned_views(frame, pose, target):
                parts.append(self._samples(planes_of(view, palette, settings), turned[None], 1))
        # 2, 3: the twelve SVMs, and their locality affinities.
        samples = Samples.joined(parts)
        pool = train(samples, None, settings)
        # 4: Algorithm 1.
        close, misses = first_trials(pose, settings, random)
        unseen = self._samples(planes, np.vstack([close, misses]), len(close))
        trials = Trials.of(unseen, pool.respond(unseen.features).outputs)
        boosting = boost(trials, usable_svms(settings), settings.rounds)
        self.model = model = MkbModel(settings, target, palette, pool, boosting, self.index, trials=(trials,))

        found = search(frame, model, pose, settings.reach, Levels(), random)
        self.track, location, decision = Track.starting(frame, self.index, box, found, settings)
        step = step_of(self.track, location, decision, (Event.UPDATE,), self._series())
        return MkbInternals(self.index, step, frame, model, model, location, decision, self.track, self.track, samples)

    def advance(self, frame: Frame, random: np.random.Generator) -> MkbInternals:
        """Algorithm 2, for each new frame."""
        settings, model, before = self.parameters, self.model, self.track

        # 1 to 3: sample particles, weigh them by exp F, and take their weighted mean.
        location = locate(frame, model, before, random)
        if settings.recovery:
            location = recover(frame, model, before, location, random)
        self.track, decision = before.after(frame, location, settings)

        samples: Samples | None = None
        events: tuple[Event, ...] = (Event.PAUSED,)
        if settings.learning and decision.trusted:
            # 4: push the result and its negatives into the queue.
            samples, events = self._enqueue(location.chosen, random), ()
            if len(self.model.queue) >= settings.update_interval:
                # 5: retrain each SVM on its support vectors and the queue, boost again, and empty the queue.
                pool = train(Samples.joined(self.model.queue), model.pool, settings)
                boosting = boost(Trials.joined(self.model.trials), usable_svms(settings), settings.rounds)
                self.model = replace(self.model, pool=pool, boosting=boosting, updated_on=self.index, queue=())
                events = (Event.UPDATE,)
        elif not settings.learning:
            self.model = replace(model, queue=())  # The update that it was for is skipped, not put off.

        step = step_of(self.track, location, decision, events, self._series())
        return MkbInternals(self.index, step, frame, model, self.model, location, decision, before, self.track, samples)

    def score(self, frame: Frame, boxes: Boxes) -> Floats:
        return self.model.score(frame, boxes)

    def change(self, /, **changes: object) -> None:
        super().change(**changes)
        if self.index >= 0:
            self.model = replace(self.model, settings=self.parameters)

    def _samples(self, planes: Planes, poses: Poses, positives: int, mirrored: bool = False) -> Samples:
        return Samples.of(planes, poses, positives, self.index, self.parameters.fine_features, mirrored)

    def _enqueue(self, chosen: Candidate[MkbScorer], random: np.random.Generator) -> Samples:
        """Also note what the SVMs say of these boxes and of some near ones, before they are trained on them.

        A narrow search has seen too little of the background to give negatives.
        """
        settings, model, found, pose = self.parameters, self.model, chosen.search, self.track.pose
        planes, trials = found.scorer.planes, model.trials
        if found.reach < settings.reach:
            samples = self._samples(planes, pose[None], 1)
        else:
            close, misses = near_trials(pose, settings, random)
            poses = np.vstack([close, pose, negatives_around(pose, found.passes[0], settings), misses])
            unseen = self._samples(planes, poses, len(close) + 1)
            trials = (*trials[1 - TRIAL_FRAMES :], Trials.of(unseen, model.pool.respond(unseen.features).outputs))
            samples = unseen[len(close) : -len(misses)]
        if settings.mirrored and not model.queue:
            samples = Samples.joined([self._samples(planes, pose[None], 1, mirrored=True), samples])
        palette = model.palette.blended(chosen.appearance.palette, *PALETTE_RATES)
        self.model = replace(model, palette=palette, queue=(*model.queue, samples), trials=trials)
        return samples

    def _series(self) -> dict[str, float]:
        betas = dict(zip(_BETA_SERIES, self.model.betas.tolist(), strict=True))
        return betas | {"support vectors": len(self.model.pool.samples)}
