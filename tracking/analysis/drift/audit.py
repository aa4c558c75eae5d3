"""What each update of the model learned, and what that did to the target's lead."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from tracking.analysis.drift.diagnosis import find_episodes
from tracking.analysis.drift.examples import Learned, learned_by
from tracking.analysis.drift.scoring import AROUND, fits, lead, shifted, trackers, why_unscored
from tracking.analysis.drift.spans import GOOD, OFF, has_truth, true_boxes
from tracking.analysis.drift.stored import stored
from tracking.analysis.metrics import visible
from tracking.errors import InputError
from tracking.geometry import Box, overlap
from tracking.runs import Run
from tracking.trackers.protocol import Event, Tracker


@dataclass(frozen=True, eq=False)
class Update:
    frame: int
    """The model changed at the end of this frame."""
    learned: Learned
    background_in_positives: float
    target_in_negatives: float
    tested_on: int | None
    """The next frame, or if that has no true box, the last on which the target was held."""
    margin_before: float
    margin_after: float
    """The target's lead over the best wrong box near it on that frame, under the old model and under the new.

    Each is a share of that model's range of scores there, or NaN if there is nothing to compare.
    Without ground truth the tracker's own box stands for the target.
    """
    blamed: bool = False
    """An episode's diagnosis blames it. It is then tested on that episode's frame, against the box that won."""

    @property
    def margin_change(self) -> float:
        return self.margin_after - self.margin_before

    def __repr__(self) -> str:
        return f"<Update on frame {self.frame}: margin {self.margin_change:+.2f}>"


def audit_updates(run: Run, progress: Callable[[int, int], object] | None = None) -> list[Update]:
    """Every update of the run's model."""
    if reason := why_unscored(run):
        raise InputError(f"{reason}, so its updates cannot be audited.")
    return stored("update-audits", run, lambda: _with_blame(run, _audit(run, progress)))


def _with_blame(run: Run, updates: list[Update]) -> list[Update]:
    by_frame = {update.frame: update for update in updates}
    for evidence in (episode.evidence for episode in find_episodes(run)):
        frame, margins, duel = evidence.update, evidence.margins, evidence.duel
        if frame in by_frame and margins and duel:
            before, after = margins[frame - 1], margins[frame]
            by_frame[frame] = replace(
                by_frame[frame], tested_on=duel.frame, margin_before=before, margin_after=after, blamed=True
            )
    return list(by_frame.values())


def _audit(run: Run, progress: Callable[[int, int], object] | None) -> list[Update]:
    reference = true_boxes(run) if has_truth(run) else run.boxes
    testable, pixels = visible(reference) & visible(run.boxes), lru_cache(4)(run.sequence.__getitem__)
    last_held = np.maximum.accumulate(np.where(run.overlaps >= GOOD, np.arange(len(run)), -1))
    tests = np.where(np.r_[testable[1:], False], np.arange(len(run)) + 1, last_held).tolist()

    def margin(tracker: Tracker[Any], test: int) -> float:
        if test < 0:
            return np.nan
        target, own = Box(*reference[test]), run.step(test).box
        rivals = np.vstack([shifted(Box.around(*target.center, own.w, own.h), AROUND), own])
        rivals = rivals[overlap(rivals, target) < OFF]
        return lead(tracker, pixels(test), fits(target, own), rivals) if len(rivals) else np.nan

    updates, before, says = [], np.nan, False
    for tracker in trackers(run, 0, len(run)):
        frame, said = tracker.index, bool(tracker.internals and tracker.internals.learned_from)
        if progress:
            progress(frame, len(run))
        says |= said
        if (learned := learned_by(tracker)) and said == says:
            test, restarted = tests[frame], run.recipe.box_at(frame)
            margins = np.nan if restarted else before, margin(tracker, test)
            if said or margins[0] != margins[1]:  # A model that scores as it did has not changed.
                mistakes = learned.mistaken(run, positive=True), learned.mistaken(run, positive=False)
                updates.append(Update(frame, learned, *mistakes, test if test >= 0 else None, *margins))
        if frame + 1 < len(run) and Event.PAUSED not in run.events[frame + 1]:
            before = margin(tracker, tests[frame + 1])
    return updates
