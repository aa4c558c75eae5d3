"""Finds the update that turned the model against the target, by scoring one frame with earlier models."""

from dataclasses import dataclass
from typing import Any

from tracking.analysis.drift.episode import Duel
from tracking.analysis.drift.examples import Learned, learned_by
from tracking.analysis.drift.scoring import fits, lead, trackers
from tracking.analysis.drift.spans import true_boxes
from tracking.geometry import Box
from tracking.runs import Run
from tracking.trackers.protocol import Tracker

STRIDE = 16
LOOKS_BACK = (0, 1, 2, 4, 8)
"""Strides before the frame at which the model is tried. The engine keeps a checkpoint at about each."""


@dataclass(frozen=True)
class Blame:
    update: int
    learned: Learned
    before: float
    after: float
    """The target's lead under the model before that update, and after it."""


class Hindsight:
    """The target's lead in a duel that it lost, under the model as it was after earlier frames."""

    def __init__(self, run: Run, duel: Duel) -> None:
        self.run, self.duel, self.pixels = run, duel, run.sequence[duel.frame]
        self.targets = fits(Box(*true_boxes(run)[duel.frame]), duel.rival_box)
        self.margins = {duel.frame - 1: duel.lead}

    def blame(self, clear: float) -> Blame | None:
        """The update that put the target behind for good, if an earlier model gave it a `clear` lead."""
        last = self.duel.frame - 1
        first = max(frame for frame in range(self.duel.frame) if self.run.recipe.box_at(frame))
        earlier = {first, *(max((last // STRIDE - back) * STRIDE + 1, first) for back in LOOKS_BACK)}
        for frame in sorted((each for each in earlier if each < last), reverse=True):
            if self._score(self.run.tracker_at(frame)) >= clear:
                break
        else:
            return None
        while (gap := self._crossing())[1] - gap[0] > STRIDE:
            self._score(self.run.tracker_at(sum(gap) // 2))
        learned = {}
        for tracker in trackers(self.run, gap[0] + 1, gap[1] + 1):
            self._score(tracker)
            learned[tracker.index] = learned_by(tracker)
        before, update = self._crossing()
        examples = learned[update]
        return Blame(update, examples, self.margins[before], self.margins[update]) if examples else None

    def _score(self, tracker: Tracker[Any]) -> float:
        if tracker.index not in self.margins:
            self.margins[tracker.index] = lead(tracker, self.pixels, self.targets, self.duel.rival_box)
        return self.margins[tracker.index]

    def _crossing(self) -> tuple[int, int]:
        """The last scored frame whose model had the target ahead, and the next that is scored."""
        ahead = max(frame for frame, margin in self.margins.items() if margin > 0)
        return ahead, min(frame for frame in self.margins if frame > ahead)
