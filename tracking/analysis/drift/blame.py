"""Finds the update that turned the model against the target, by scoring one frame with earlier models."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from tracking.analysis.drift.audit import learned_on
from tracking.analysis.drift.scoring import Replayed, best_fit, looking, parts_at, replayed
from tracking.analysis.drift.spans import absences, true_boxes
from tracking.geometry import Box
from tracking.runs import Run
from tracking.runs.engine import CHECKPOINT_INTERVAL
from tracking.trackers.search.poses import Pose

LOOKS_BACK = (0, 1, 2, 4, 8)
"""Checkpoints before the frame whose models are tried, beside the first model."""


@dataclass(frozen=True)
class Blame:
    update: int
    background: float
    """The share of that update's positives that was not the target."""


class Hindsight:
    """The target's lead over the rival on one frame, under the model as it was after earlier frames."""

    def __init__(self, run: Run, internals: Replayed, truth: Box, rival: Pose) -> None:
        self.run, self.internals, self.truth, self.rival = run, internals, truth, rival
        self.margins: dict[int, float] = {}
        self._last = internals.index - 1
        first = max(frame for frame in range(internals.index) if run.recipe.box_at(frame))
        # A checkpoint gives the model after its own frame at the cost of one step.
        latest = self._last // CHECKPOINT_INTERVAL
        for frame in {first, self._last, *((latest - back) * CHECKPOINT_INTERVAL for back in LOOKS_BACK)}:
            if frame >= first:
                self._score(frame)

    def blame(self, lead: float) -> Blame | None:
        """The worst update since the latest model that gave the target this lead, if any model did."""
        good = [frame for frame, margin in self.margins.items() if margin >= lead and frame < self._last]
        if not good:
            return None
        start, stop = self._steepest(max(good))
        while stop - start > 1:
            stride = -(-(stop - start) // CHECKPOINT_INTERVAL)
            for frame in range(start + stride, stop, stride):
                self._score(frame)
            start, stop = self._steepest(start, stop)
        learned = learned_on(replayed(self.run, stop))
        if learned is None:
            return None
        shares = learned.target_shares(true_boxes(self.run), absences(self.run))[learned.positive]
        return Blame(stop, 1 - float(np.nan_to_num(shares, nan=1).mean()))

    def _score(self, frame: int) -> None:
        look = looking(replayed(self.run, frame + 1).model, self.internals.frame)
        target = best_fit(look, self.truth, self.internals.search.origin)[1]
        self.margins[frame] = float(target.sum() - parts_at(look, self.rival).sum())

    def _steepest(self, start: int, stop: int | None = None) -> tuple[int, int]:
        """The neighbouring scored frames between which the margin fell most."""
        frames = sorted(frame for frame in self.margins if start <= frame <= (stop or self._last))
        return max(pairwise(frames), key=lambda pair: self.margins[pair[0]] - self.margins[pair[1]])
