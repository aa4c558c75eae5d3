"""The probability that a box is on the target: two logistic regressions, fitted by `benchmarks.fit`."""

import math
from dataclasses import dataclass
from typing import Generic, NamedTuple

import numpy as np

from tracking.trackers.parts import fitted
from tracking.trackers.parts.compiled import compiled
from tracking.trackers.parts.memory import Appearance, Memory
from tracking.trackers.parts.model import S, Scorer
from tracking.trackers.parts.movement import Mobility
from tracking.trackers.parts.poses import Floats
from tracking.trackers.parts.search import Search

SURE_ABOVE = 0.9
VERIFIED_ABOVE = 2.0
"""The evidence, in log odds, at which the memory knows a box as the target."""

COLOUR_CREDIT = 0.8


class Signals(NamedTuple):
    """What one frame says about one box. Higher is more like the target."""

    strength: float
    """The model's score above the background, as a share of the usual one."""
    lead: float
    """Its score above the best rival, on the same scale."""
    colour_contrast: float
    """How much more the remembered colours are in the box than around it, as a share of what they were."""
    likeness: float
    """The correlation with the start box. Later views say little more, since they may have drifted with the box."""
    colours: float
    """How alike its colours are to the memory's, from 0 to 1."""
    distinction: float
    """The colour contrast outright, times its likeness in colour to the start box."""

    @classmethod
    def of(cls, search: Search[Scorer], seen: Appearance, memory: Memory, usual: float) -> "Signals":
        palette = memory.palette
        contrast, known = (
            _contrast(each.target, each.surroundings, palette.beliefs) for each in (seen.palette, palette)
        )
        first_colours = _bhattacharyya(seen.palette.target, memory.first_palette.target)
        return cls(
            min(max(search.contrast / usual, 0), 1.2),
            min(max(search.lead / usual, -0.2), 1),
            min(max((contrast + 0.05) / (known + 0.05), 0), 1.2),
            float(memory.descriptors[0] @ seen.descriptor),
            _bhattacharyya(seen.palette.target, palette.target),
            max(contrast, 0) * first_colours,
        )

    @property
    def presence(self) -> float:
        """The strength, raised where the target's colours still fill the box: it has then changed, not gone."""
        return self.strength + COLOUR_CREDIT * max(min(self.colour_contrast, 1) - 0.5, 0)

    @property
    def remembered(self) -> tuple[float, ...]:
        """Those that come from the memory, not from the model, which learns whatever the box has settled on."""
        return self[3:]

    @property
    def evidence(self) -> float:
        """The log odds that the box is on the target, by the memory alone."""
        return float(fitted.EVIDENCE[0] + fitted.EVIDENCE[1:] @ self.remembered)


class History(NamedTuple):
    """What the frames so far say about the box."""

    evidence: float
    lasting_evidence: float
    lead: float
    """Running means, over many frames and over a few."""
    broken: float
    """1 if the target has been lost and the memory has not known it since."""
    movement: float = 0.0
    stillness: float = 0.0
    """How much more the box's content has lately moved than the background, and by how much less than is usual."""
    outside: float = 0.0
    """The share of the box that lies beyond the frame."""

    @classmethod
    def starting(cls, signals: Signals) -> "History":
        """For the start box, or one that has jumped elsewhere."""
        evidence = min(signals.evidence, 2 * VERIFIED_ABOVE)
        return cls(evidence, evidence, signals.lead, 0.0)

    def after(self, signals: Signals, broken: bool, mobility: Mobility, outside: float) -> "History":
        evidence, lasting, lead = signals.evidence, self.lasting_evidence, self.lead
        means = lasting + 0.05 * (evidence - lasting), lead + 0.3 * (signals.lead - lead)
        return History(evidence, *means, float(broken), mobility.recent, mobility.shortfall, outside)

    @property
    def confidence(self) -> float:
        return 0.5 + 0.5 * math.tanh(float(fitted.CONFIDENCE[0] + fitted.CONFIDENCE[1:] @ self) / 2)


@dataclass(frozen=True)
class Candidate(Generic[S]):
    """A search's find, checked against the memory."""

    search: Search[S]
    appearance: Appearance
    signals: Signals


@compiled
def _bhattacharyya(first: Floats, second: Floats) -> float:
    total = np.float32(0)
    for i in range(len(first)):
        total += np.sqrt(first[i] * second[i])
    return float(total)


@compiled
def _contrast(inside: Floats, around: Floats, beliefs: Floats) -> float:
    total = np.float32(0)
    for i in range(len(beliefs)):
        total += (inside[i] - around[i]) * beliefs[i]
    return float(total)
