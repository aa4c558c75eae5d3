"""What a replay shows about an episode: which boxes the tracker tried, and how its models scored the target."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from tracking.analysis.drift import scoring
from tracking.analysis.drift.blame import Blame, Hindsight
from tracking.analysis.drift.episode import Cause, Duel, Finding
from tracking.analysis.drift.paths import Paths, alignment
from tracking.analysis.drift.scoring import Yardstick, can_replay, why_unscored
from tracking.analysis.drift.spans import GONE, GOOD, OFF, RECENT, STEADY, absences
from tracking.analysis.metrics import visible
from tracking.geometry import Box, centers
from tracking.trackers.protocol import Status

CLEAR_LEAD = 0.1
"""A difference of scores that counts, as a share of the model's range of scores."""

LOOKALIKE, TWIN = 0.6, 0.8
"""Likenesses to the target, from 0 for the background to 1."""

SAMPLED = 0.8
"""How well a candidate must line up with the target to count as a try at it."""

TAINTED = 0.2
"""The share of background in an update's positives from which it can be said to teach the background."""


class Models:
    """Raises InputError if the tracker cannot be replayed after all, or its score fails."""

    def __init__(self, paths: Paths, frame: int) -> None:
        self.paths, self.run, self.frame = paths, paths.run, frame
        run, self.target = paths.run, Box(*paths.truth[frame].tolist())
        testable = not run.recipe.box_at(frame) and visible(np.array([self.target, run.boxes[frame]])).all()
        self.candidates = run.inspect(frame).candidates if testable and can_replay(run) else None
        self.duel: Duel | None = scoring.duel(run, frame, self.target) if testable and not why_unscored(run) else None
        self.margins: dict[int, float] | None = None
        self.blame: Blame | None = None
        if self.duel and self.lead <= 0:
            hindsight = Hindsight(run, self.duel)
            self.blame = hindsight.blame(2 * CLEAR_LEAD)
            self.margins = dict(sorted(hindsight.margins.items()))

    @cached_property
    def yardstick(self) -> Yardstick:
        return Yardstick.after(self.run, max(self.paths.span.start - 2 * STEADY, 0))

    @property
    def lead(self) -> float:
        return self.duel.lead if self.duel else np.nan

    @cached_property
    def nearest(self) -> float:
        """How well the best-placed candidate lined up with the target. NaN if the tracker does not say."""
        if self.candidates is None or not len(self.candidates):
            return np.nan
        return float(alignment(np.asarray(self.candidates, float), np.array(self.target)).max())

    @cached_property
    def likeness(self) -> float:
        """How much like the target the box looked, once clear of it, to a model from before the trouble."""
        span = self.paths.span
        apart = span.loss + np.flatnonzero(self.run.overlaps[span.loss : span.loss + 2 * RECENT] < GONE)
        if not (self.duel and len(apart) and visible(self.run.boxes[apart[0]])):
            return 0.0
        return self.yardstick.likeness(self.run.sequence[apart[0]], self.run.boxes[apart[0]])

    def unsampled(self) -> Finding | None:
        gave_up = self.run.statuses[self.frame] is Status.LOST
        missed = self.nearest < SAMPLED or (np.isnan(self.nearest) and not gave_up)
        if not (self.nearest < OFF or (missed and self.lead > CLEAR_LEAD)):
            return None
        sentence = f"On {self.paths.named(self.frame)} the search did not reach the target"
        if self.candidates is not None:
            gap = np.hypot(*(centers(self.candidates) - self.target.center).T).min()
            sentence += f": the nearest of {len(self.candidates)} candidates was {gap:.0f} pixels away"
        if self.lead > 0:
            sentence += f". It would have won: {self._scores()}"
        return Finding(Cause.UNSAMPLED, sentence + ".", self.frame)

    def distrust(self) -> Finding | None:
        if self.run.statuses[self.frame] is not Status.LOST or not self.lead > 0 or self.nearest < GOOD:
            return None
        sentence = f"On {self.paths.named(self.frame)} {self._scores()}, but the tracker reported the target lost."
        return Finding(Cause.DISTRUSTED, sentence, self.frame)

    def bad_update(self) -> Finding | None:
        blame = self.blame
        if not blame or blame.before - blame.after < CLEAR_LEAD:
            return None
        if not (background := blame.learned.mistaken(self.run, positive=True)) >= TAINTED:
            return None
        sentence = (
            f"The update on {self.paths.named(blame.update)} learned a “target” that was {background:.0%} background. "
            f"It put the target behind on {self.paths.named(self.frame)}, where earlier models have it ahead."
        )
        return Finding(Cause.BAD_UPDATE, sentence, blame.update)

    def learned_cover(self, hidden: Finding) -> Finding | None:
        """While the target is covered, even the true box teaches the wrong thing. A later update learned no cover."""
        if not self.blame or self.blame.update < self.paths.span.start - STEADY:
            return None
        if self.blame.update > hidden.frame + 2 * STEADY and not absences(self.run)[self.blame.update]:
            return None
        sentence = (
            f"From the update on {self.paths.named(self.blame.update)} on, the model learned what covered it, "
            f"so that the target, back in view on {self.paths.named(self.frame)}, no longer won."
        )
        return Finding(Cause.BAD_UPDATE, sentence, self.blame.update)

    def lookalike(self) -> Finding | None:
        found = self.outscored() if self.lead < 0 and self.likeness >= LOOKALIKE else None
        return found and replace(found, clear=self.likeness >= TWIN)

    def outscored(self) -> Finding | None:
        if not self.lead < 0 or self.nearest < GOOD:
            return None
        rival = "something that looks like the target" if self.likeness >= TWIN else "the wrong box"
        sentence = f"On {self.paths.named(self.frame)} the model preferred {rival}: {self._scores()}."
        return Finding(Cause.OUTSCORED, sentence, self.frame)

    def _scores(self) -> str:
        assert self.duel
        scores = [f"{self.duel.true_score:.3g}", f"{self.duel.rival_score:.3g}"]
        true, rival = (score.replace("-", "−") for score in scores)
        if self.lead > 0:
            return f"the target scored {true}, and the tracker's box only {rival}"
        return f"it scored {rival}, and the target only {true}"
