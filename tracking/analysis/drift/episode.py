"""An episode of drift, its cause, and the evidence for it."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from tracking.analysis.drift.examples import Learned
from tracking.analysis.drift.sight import Cover
from tracking.analysis.drift.spans import Span
from tracking.geometry import Box, Boxes


class Cause(StrEnum):
    HIDDEN = "hidden"
    SIZE = "size"
    LEAP = "leap"
    SLIDE = "slide"
    UNSAMPLED = "never sampled"
    OUTSCORED = "out-scored"
    BAD_UPDATE = "bad update"
    DISTRUSTED = "distrusted"
    BAD_START = "bad start"
    UNCLEAR = "unclear"

    @property
    def headline(self) -> str:
        return _HEADLINES[self]


_HEADLINES = {
    Cause.HIDDEN: "The target was hidden or out of view",
    Cause.SIZE: "The size drifted",
    Cause.LEAP: "The box and the target parted in a leap",
    Cause.SLIDE: "The box slid off the target",
    Cause.UNSAMPLED: "The true position was never sampled",
    Cause.OUTSCORED: "Something else out-scored the target",
    Cause.BAD_UPDATE: "An update taught the model the background",
    Cause.DISTRUSTED: "The tracker gave up on a target in plain view",
    Cause.BAD_START: "The box did not start on the target",
    Cause.UNCLEAR: "The cause is unclear",
}


@dataclass(frozen=True)
class Finding:
    """One cause that the evidence points to."""

    cause: Cause
    sentence: str
    frame: int
    """The frame that shows it best."""
    clear: bool = True


@dataclass(frozen=True, eq=False)
class Duel:
    """The target against the tracker's box on one frame, under the model that made the choice."""

    frame: int
    true_box: Box
    """The best-scoring box that fits the ground truth."""
    rival_box: Box
    true_score: float
    rival_score: float
    lead: float
    """The difference of the two, as a share of the model's range of scores around the target."""
    region: Box
    scores: NDArray[np.float64]
    """(rows, columns): the score of a box centred on each cell of `region`."""


@dataclass(frozen=True, eq=False)
class Evidence:
    """What the replay found. A tracker that cannot score a given box leaves most of it empty."""

    frame: int
    """The frame that decided the matter."""
    cover: Cover | None = None
    particles: Boxes | None = None
    """Every candidate of the first frame on which the box was plainly in the wrong place."""
    duel: Duel | None = None
    margins: dict[int, float] | None = None
    """The target's lead in the duel, under the model as it was after each of some earlier frames."""
    update: int | None = None
    """The frame whose update took that lead away."""
    learned: Learned | None = None
    """What that update learned from."""


@dataclass(frozen=True)
class Episode(Span):
    finding: Finding
    evidence: Evidence
    alternative: Finding | None = None
    """The other likely cause, where the evidence is mixed."""
    sequel: Finding | None = None
    """What the cause led to, and made the loss last: an update that learned what had taken the target's place."""

    @property
    def cause(self) -> Cause:
        return self.finding.cause

    @property
    def findings(self) -> list[Finding]:
        return [each for each in (self.finding, self.alternative, self.sequel) if each]

    @property
    def certain(self) -> bool:
        """Whether the cause is stated without a hedge."""
        return self.finding.clear and not self.alternative

    @property
    def label(self) -> str:
        """The cause in a few words, with its hedge or its sequel."""
        if self.suspected:
            return "suspected"
        if self.alternative:
            return f"{self.cause} or {self.alternative.cause}"
        hedge = "" if self.certain or self.cause is Cause.UNCLEAR else "probably "
        return f"{hedge}{self.cause}" + (f", then {self.sequel.cause}" if self.sequel else "")

    @property
    def headline(self) -> str:
        if self.suspected:
            return "Suspected, not confirmed"
        if self.alternative:
            return f"The evidence is mixed: {self.label}"
        headline = self.cause.headline + ", and the model then learned something else" * bool(self.sequel)
        return (
            headline
            if self.certain or self.cause is Cause.UNCLEAR
            else f"Probably, {headline[0].lower()}{headline[1:]}"
        )

    @property
    def explanation(self) -> str:
        """A plain sentence for each finding, with this episode's numbers and the source clip's frame numbers."""
        return " ".join(each.sentence for each in self.findings)

    def __repr__(self) -> str:
        return f"<Episode {self.start}–{self.end}: {self.label}>"
