"""What each update of the model learned, and what that did to the target's lead."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracking.analysis.drift.scoring import Replayed, best_fit, can_score, looking
from tracking.analysis.drift.spans import GOOD, OFF, Flags, absences, has_truth, true_boxes
from tracking.analysis.drift.stored import stored
from tracking.analysis.metrics import visible
from tracking.errors import InputError
from tracking.geometry import Box, Boxes, intersection, overlap
from tracking.runs import Run
from tracking.runs.record import Vector
from tracking.trackers.mkb.model import MkbModel
from tracking.trackers.protocol import Event
from tracking.trackers.search.poses import Poses, boxes_of
from tracking.trackers.search.records import Model, SearchInternals
from tracking.trackers.threads import one_thread


@dataclass(frozen=True, eq=False)
class Learned:
    """The examples that went into one update, each with the frame that it was cut from."""

    frames: NDArray[np.intp]
    poses: Poses
    positive: Flags

    @property
    def boxes(self) -> Boxes:
        return boxes_of(self.poses)

    def target_shares(self, truth: Boxes, absent: Flags) -> Vector:
        """How much of each example's area lies on the target. NaN where that is not known."""
        shares = intersection(self.boxes, truth[self.frames]) / self.poses[:, 2:4].prod(axis=1)
        return np.where(absent[self.frames], 0, np.minimum(shares, 1))


@dataclass(frozen=True, eq=False)
class Update:
    frame: int
    """The model changed at the end of this frame."""
    learned: Learned
    target_shares: Vector
    tested_on: int | None
    """The next frame, or if that has no true box, the last on which the target was held."""
    margin_before: float
    margin_after: float
    """The target's lead over the best wrong candidate of that frame, under the old model and under the new.

    Without ground truth the tracker's own box stands for the target. NaN if there is nothing to compare.
    """

    @property
    def background_in_positives(self) -> float:
        return 1 - _mean(self.target_shares[self.learned.positive])

    @property
    def target_in_negatives(self) -> float:
        return _mean(self.target_shares[~self.learned.positive])

    @property
    def margin_change(self) -> float:
        return self.margin_after - self.margin_before

    def __repr__(self) -> str:
        return f"<Update on frame {self.frame}: margin {self.margin_change:+.2f}>"


def audit_updates(run: Run, progress: Callable[[int, int], object] | None = None) -> list[Update]:
    """Every update of the run's model: MKB's retrainings, and each frame on which WMIL learned."""
    if not can_score(run):
        raise InputError(f"{run.recipe.entry.title} does not show what it learns, so its updates cannot be audited.")
    return stored("update-audits", run, lambda: _audit(run, progress))


def learned_on(internals: Replayed) -> Learned | None:
    """What this frame's update learned from, if there was one. MKB queues its examples until it retrains."""
    examples, model = internals.examples, internals.model
    queues = isinstance(model, MkbModel)
    if examples is None or (queues and Event.UPDATE not in internals.step.events):
        return None
    parts = [(each.frames, each.poses, each.labels > 0) for each in (model.queue if queues else ())]
    parts.append((np.full(len(examples.poses), internals.index), examples.poses, examples.positive))
    return Learned(*map(np.concatenate, zip(*parts, strict=True)))


def update_frames(run: Run) -> list[int]:
    """The frames whose update could be skipped, from the run's record alone."""
    if "learning" not in run.parameters_at(0).declarations():
        return []
    queues = run.recipe.entry.family == "mkb"
    return [
        frame
        for frame, events in enumerate(run.events)
        if (Event.UPDATE in events if queues else Event.PAUSED not in events) and not run.recipe.box_at(frame)
    ]


def _audit(run: Run, progress: Callable[[int, int], object] | None) -> list[Update]:
    truth, absent = true_boxes(run), absences(run)
    reference = truth if has_truth(run) else run.boxes
    steps = (internals for _, internals in run.replay() if isinstance(internals, SearchInternals))
    updates, last_held = [], None
    with one_thread():
        for internals, following in pairwise(chain(steps, [None])):
            assert internals
            if progress:
                progress(internals.index, len(run))
            if run.overlaps[internals.index] >= GOOD:
                last_held = internals
            if not (learned := learned_on(internals)):
                continue
            test = following if following and visible(reference[following.index]) else last_held
            before = after = np.nan
            if test:
                target = Box(*reference[test.index])
                after = _margin(internals.learned, test, target)
                before = np.nan if run.recipe.box_at(internals.index) else _margin(internals.model, test, target)
            shares = learned.target_shares(truth, absent)
            updates.append(Update(internals.index, learned, shares, test.index if test else None, before, after))
    return updates


def _margin(model: Model[Any], test: Replayed, target: Box) -> float:
    search = test.search
    wrong = search.passes[0].poses[overlap(search.passes[0].boxes, target) < OFF]
    if not len(wrong):
        return np.nan
    view = search.view if model is test.model else model.view(test.frame, search.origin, search.reach)
    parts = best_fit(looking(model, test.frame), target, search.origin)[1]
    return float(parts.sum() - view.score(wrong).max())


def _mean(values: Vector) -> float:
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else np.nan
