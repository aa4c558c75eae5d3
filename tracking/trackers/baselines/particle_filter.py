"""The colour particle filter that the MKB paper compares with (Nummiaro, Koller-Meier and Van Gool, 2002)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tracking.geometry import SMALLEST_SIDE, Box, Boxes, Frame
from tracking.trackers.parameters import Parameters, parameter
from tracking.trackers.protocol import Event, Internals, Status, Step, Tracker

Array = NDArray[np.float64]

LOST_BELOW, SURE_ABOVE = 0.5, 0.7
"""Similarities that separate the statuses."""
SCALE_RANGE = (0.25, 4.0)

# A histogram reads a fixed grid of pixels inside the box's ellipse, so its cost does not depend on the box's size.
_STEPS = (np.arange(16) + 0.5) / 16
_SQUARE = np.stack(np.meshgrid(_STEPS, _STEPS), axis=-1).reshape(-1, 2)
_EPANECHNIKOV = 1 - ((2 * _SQUARE - 1) ** 2).sum(axis=1)
_POINTS = _SQUARE[_EPANECHNIKOV > 0]
_POINT_WEIGHTS = _EPANECHNIKOV[_EPANECHNIKOV > 0] / _EPANECHNIKOV[_EPANECHNIKOV > 0].sum()


@dataclass(frozen=True)
class ParticleFilterParameters(Parameters):
    particles: int = parameter(
        200, low=10, high=2000, symbol="N", group="Search", help="Candidate boxes tried on each frame."
    )
    motion: float = parameter(
        0.15,
        low=0.01,
        high=1,
        unit="× target size",
        group="Search",
        help="How far a particle moves between frames. Higher follows fast motion, and jumps to look-alikes.",
    )
    scale_noise: float = parameter(
        0.005, low=0, high=0.1, group="Search", help="How much a particle's size changes between frames."
    )
    bins: int = parameter(
        8, low=2, high=16, unit="per channel", group="Model", fixed=True, help="Bins of the RGB histogram."
    )
    tolerance: float = parameter(
        0.1,
        low=0.01,
        high=1,
        symbol="σ",
        group="Model",
        help="How quickly a particle's weight falls as its colours differ from the target's.",
    )
    learning: bool = parameter(True, group="Learning", help="Blend each confident result into the target's histogram.")
    learning_rate: float = parameter(
        0.02, low=0, high=1, symbol="α", group="Learning", help="The share of the histogram that each result replaces."
    )


@dataclass(frozen=True)
class ParticleFilterInternals(Internals):
    particles: Boxes
    weights: Array
    histogram: Array
    """The target's colours that scored this frame, (bins³,)."""
    scores: Array

    @property
    def candidates(self) -> Boxes:
        return self.particles


def histograms(frame: Frame, boxes: Boxes, bins: int) -> Array:
    """Each box's colour distribution, with pixels near its centre counting most, (len(boxes), bins³)."""
    height, width = frame.shape[:2]
    columns = (boxes[:, :1] + boxes[:, 2:3] * _POINTS[:, 0]).astype(np.intp).clip(0, width - 1)
    rows = (boxes[:, 1:2] + boxes[:, 3:] * _POINTS[:, 1]).astype(np.intp).clip(0, height - 1)
    levels = frame.reshape(-1, 3).take(rows * width + columns, axis=0).astype(np.uint16) * bins >> 8
    colours = (levels[..., 0] * bins + levels[..., 1]) * bins + levels[..., 2]
    cells = colours + np.arange(len(boxes))[:, None] * bins**3
    counts = np.bincount(cells.ravel(), np.tile(_POINT_WEIGHTS, len(boxes)), len(boxes) * bins**3)
    return counts.reshape(len(boxes), -1).astype(float, copy=False)


def similarity(candidates: Array, target: Array) -> Array:
    """The Bhattacharyya coefficient, from 0 (no colour in common) to 1 (the same distribution)."""
    used = target > 0
    return np.minimum(np.sqrt(candidates[..., used] * target[used]).sum(axis=-1), 1.0)


class ParticleFilter(Tracker[ParticleFilterParameters]):
    parameters_type = ParticleFilterParameters
    explanation = "tracking.explanations.pf:EXPLANATION"

    def start(self, frame: Frame, box: Box, random: np.random.Generator) -> Internals:
        self.first_box = box
        self.states = np.array([(*box.center, 1.0)])
        self.weights = np.ones(1)
        self.target = histograms(frame, np.array([box]), self.parameters.bins)[0]
        return ParticleFilterInternals(self.index, Step(box), np.array([box]), self.weights, self.target, np.ones(1))

    def advance(self, frame: Frame, random: np.random.Generator) -> Internals:
        settings, target = self.parameters, self.target
        self.states = self._sample(frame, random)
        particles = self._boxes(self.states)
        scores = similarity(histograms(frame, particles, settings.bins), target)
        likelihoods = np.exp((scores - scores.max()) / (2 * settings.tolerance**2))
        self.weights = likelihoods / likelihoods.sum()

        chosen = self._boxes((self.weights[:, None] * self.states).sum(axis=0, keepdims=True))
        seen = histograms(frame, chosen, settings.bins)[0]
        confidence = float(similarity(seen, target))
        learns = settings.learning and confidence > SURE_ABOVE
        if learns:
            self.target = target + settings.learning_rate * (seen - target)

        step = Step(
            Box(*chosen[0].tolist()),
            confidence,
            Status.LOST
            if confidence < LOST_BELOW
            else Status.TRACKING
            if confidence > SURE_ABOVE
            else Status.UNCERTAIN,
            events=() if learns else (Event.PAUSED,),
            series={"effective_particles": float(1 / (self.weights**2).sum())},
        )
        return ParticleFilterInternals(self.index, step, particles, self.weights, target, scores)

    def score(self, frame: Frame, boxes: Boxes) -> Array:
        return similarity(histograms(frame, np.asarray(boxes, float), self.parameters.bins), self.target)

    def _sample(self, frame: Frame, random: np.random.Generator) -> Array:
        """Resample the (x, y, scale) states by weight, and move each at random."""
        settings, first = self.parameters, self.first_box
        states = self.states[random.choice(len(self.states), settings.particles, p=self.weights)]
        noise = random.standard_normal(states.shape)
        states[:, :2] += noise[:, :2] * states[:, 2:] * settings.motion * first.size
        states[:, 2] *= np.exp(noise[:, 2] * settings.scale_noise)
        smallest = max(SCALE_RANGE[0], SMALLEST_SIDE / min(first.w, first.h))
        return states.clip((0, 0, smallest), (frame.shape[1], frame.shape[0], SCALE_RANGE[1]))

    def _boxes(self, states: Array) -> Boxes:
        sizes = states[:, 2:] * (self.first_box.w, self.first_box.h)
        return np.hstack([states[:, :2] - sizes / 2, sizes])
