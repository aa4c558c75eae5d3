"""Scoring the true box with a tracker's own models, through its optional `score`."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tracking.analysis.drift.episode import Duel
from tracking.errors import InputError
from tracking.geometry import Box, Boxes, Frame, centers
from tracking.runs import Run
from tracking.runs.engine import Engine
from tracking.runs.record import Vector
from tracking.trackers.protocol import Tracker
from tracking.trackers.threads import one_thread

SLACK = np.array(list(product((0, -0.07, 0.07), repeat=2)))
"""Shifts, in box sides, by which a tracker and an annotation may differ about the same target."""

AROUND = np.array([shift for shift in product((-1, -0.6, 0, 0.6, 1), repeat=2) if any(shift)])
"""Shifts, in box sides, that take a box off its target."""

MAP_CELLS = 15


def can_replay(run: Run) -> bool:
    return run.recipe.entry.inspectable and not run.record.costly


def why_unscored(run: Run) -> str:
    """Why the run's tracker cannot score any box with any of its past models, or nothing if it can."""
    entry = run.recipe.entry
    if run.recipe.imported:
        return "An imported result has no model to score the true box"
    if not entry.load().scores():
        return f"{entry.title} cannot score the true box"
    return "" if can_replay(run) else f"{entry.title} is too slow to replay, or cannot be restored midway"


def trackers(run: Run, start: int, stop: int) -> Iterator[Tracker[Any]]:
    """The live tracker after each frame from `start` up to `stop`. The next step changes it."""
    with closing(Engine(run.recipe, run.sequence, run.record).steps(start, stop, save=False, watched=True)) as steps:
        yield from (stepped.tracker for stepped in steps if stepped.internals.index >= start)


def scores(tracker: Tracker[Any], frame: Frame, boxes: ArrayLike) -> Vector:
    rows = np.array(boxes, float).reshape(-1, 4)
    try:
        with one_thread():
            values = np.asarray(tracker.score(frame, rows), float)
    except Exception as error:  # The tracker may be anyone's.
        raise InputError(f"The tracker's score failed with {type(error).__name__}: {error}") from error
    if values.shape != (len(rows),) or not np.isfinite(values).all():
        raise InputError(f"The tracker's score must give one finite number for each of the {len(rows)} boxes.")
    return values


def shifted(box: Box, shifts: ArrayLike) -> Boxes:
    """A box moved by each of (N, 2) multiples of its sides."""
    return np.array(box) + np.pad(np.multiply(shifts, box[2:]), ((0, 0), (0, 2)))


def fits(truth: Box, like: Box) -> Boxes:
    """Boxes on the target, in its own size and in the tracker's. The tracker's box too is the best of many."""
    sizes = [Box.around(*truth.center, like.w, like.h)]
    if np.abs(np.log(np.divide(like[2:], truth[2:]))).max() > 0.1:
        sizes.append(truth)
    return np.concatenate([shifted(box, SLACK) for box in sizes])


def lead(tracker: Tracker[Any], frame: Frame, targets: Boxes, rivals: ArrayLike) -> float:
    """The best score on the target less the best of its rivals, from -1 to 1.

    Its unit is the range of the scores on and around the target, since a model's scale may change as it learns.
    """
    boxes = np.vstack([targets, rivals])
    values = scores(tracker, frame, np.vstack([boxes, shifted(Box(*targets[0]), AROUND)]))
    spread = np.ptp(values) or 1
    return float((values[: len(targets)].max() - values[len(targets) : len(boxes)].max()) / spread)


def duel(run: Run, index: int, truth: Box) -> Duel:
    tracker, frame, rival = run.tracker_at(index - 1), run.sequence[index], run.step(index).box
    targets = fits(truth, rival)
    *true_scores, rival_score = scores(tracker, frame, np.vstack([targets, rival])).tolist()
    ends = centers([truth, rival])
    region = Box.around(*ends.mean(axis=0), *np.full(2, np.ptp(ends, axis=0).max() + 1.5 * rival.size))
    steps = (np.arange(MAP_CELLS) + 0.5) / MAP_CELLS * region.w
    grid = [Box.around(region.x + x, region.y + y, rival.w, rival.h) for y in steps for x in steps]
    field = scores(tracker, frame, grid).reshape(MAP_CELLS, MAP_CELLS)
    best = Box(*targets[np.argmax(true_scores)].tolist())
    return Duel(index, best, rival, max(true_scores), rival_score, lead(tracker, frame, targets, rival), region, field)


@dataclass(frozen=True)
class Yardstick:
    """A model from before the trouble, with what it then gave the background and the target."""

    tracker: Tracker[Any]
    background: float
    contrast: float

    @classmethod
    def after(cls, run: Run, index: int) -> "Yardstick":
        """It is tried on the next frame, since every model flatters the frame that it was trained on."""
        tracker, box = run.tracker_at(index), run.step(index + 1).box
        values = scores(tracker, run.sequence[index + 1], shifted(box, np.vstack([SLACK, AROUND])))
        background = float(np.median(values[len(SLACK) :]))
        return cls(tracker, background, max(float(values.max()) - background, np.finfo(float).eps))

    def likeness(self, frame: Frame, boxes: ArrayLike) -> float:
        """The best of some boxes, on a scale from 0, for the background, to 1, for the target as it was."""
        return (float(scores(self.tracker, frame, boxes).max()) - self.background) / self.contrast
