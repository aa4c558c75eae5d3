"""An episode of drift, its cause, and the evidence for it."""

from dataclasses import dataclass
from enum import StrEnum

from tracking.analysis.drift.spans import Span
from tracking.geometry import Box, Boxes
from tracking.runs.record import Vector


class Cause(StrEnum):
    UNSAMPLED = "never sampled"
    OUTSCORED = "out-scored"
    SIZE = "size"
    HIDDEN = "hidden"
    BAD_UPDATE = "bad update"
    DISTRUSTED = "distrusted"
    BAD_START = "bad start"
    UNCLEAR = "unclear"

    @property
    def headline(self) -> str:
        return _HEADLINES[self]


_HEADLINES = {
    Cause.UNSAMPLED: "The true position was never sampled",
    Cause.OUTSCORED: "Something else out-scored the target",
    Cause.SIZE: "The size drifted",
    Cause.HIDDEN: "The target was hidden or out of view",
    Cause.BAD_UPDATE: "An update taught the model the background",
    Cause.DISTRUSTED: "The tracker found the target but did not trust it",
    Cause.BAD_START: "The box did not start on the target",
    Cause.UNCLEAR: "The cause is unclear",
}


@dataclass(frozen=True, eq=False)
class Duel:
    """The target against the search's best box, as one frame's model scored them."""

    true_box: Box
    """The best-scoring box that fits the ground truth."""
    rival_box: Box
    names: tuple[str, ...]
    """The SVMs, or the weak classifiers and the superpixel map."""
    true_parts: Vector
    rival_parts: Vector

    @property
    def true_score(self) -> float:
        return float(self.true_parts.sum())

    @property
    def rival_score(self) -> float:
        return float(self.rival_parts.sum())


@dataclass(frozen=True, eq=False)
class Evidence:
    """What the replay found. A tracker that cannot score a given box leaves most of it empty."""

    frame: int
    """The frame that decided the matter."""
    particles: Boxes | None = None
    """Every candidate of that frame."""
    duel: Duel | None = None
    margins: dict[int, float] | None = None
    """The target's lead over the rival on that frame, under the model as it was after each of some earlier frames."""
    update: int | None = None
    """The frame whose update did the most harm."""


@dataclass(frozen=True)
class Episode(Span):
    cause: Cause
    explanation: str
    """One plain sentence, with this episode's numbers."""
    evidence: Evidence

    def __repr__(self) -> str:
        return f"<Episode {self.start}–{self.end}: {'suspected' if self.suspected else self.cause}>"
