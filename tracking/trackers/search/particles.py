"""Sampling particles around the last box, and choosing the next box from their scores."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from tracking.geometry import Boxes
from tracking.trackers.search.compiled import compiled
from tracking.trackers.search.parameters import SearchParameters
from tracking.trackers.search.poses import Floats, Indices, Pose, Poses, boxes_of, reshaped, shifted, size_of

Scorer = Callable[[Poses], Floats]

GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
PEAK_RADIUS, FINE_RADIUS = 0.063, 0.04
"""How far the two passes that settle the position look, in target sizes."""

_ROSETTE = np.append(0, np.exp(2j * math.pi / 6 * np.arange(6)))

PRIOR_KNEE = 0.7
"""The distance, in target sizes, at which the motion prior takes half of the most that it can."""

SHAPE_STEPS = np.array([-3.5, -2, -1, 0, 1, 2, 3.5])
SHAPE_TEMPERATURE = 0.03
SHAPE_RATES = np.array([0.8, 0.5, 1.0])
"""The share of the best change of scale, aspect and angle that one frame makes."""


@dataclass(frozen=True)
class Particles:
    """One pass of candidates."""

    stage: str
    """"wide", then, where the search is refined, "peaks", "fine" and "shape"."""
    poses: Poses
    scores: Floats
    penalties: NDArray[np.float64]
    """What the motion prior, or the cost of resizing, takes from each score."""
    temperature: float

    @property
    def boxes(self) -> Boxes:
        return boxes_of(self.poses)

    @property
    def merits(self) -> NDArray[np.float64]:
        return self.scores - self.penalties

    @property
    def weights(self) -> NDArray[np.float64]:
        return particle_weights(self.merits, self.temperature)

    @property
    def effective_size(self) -> float:
        """How many particles really share the weight."""
        return float(1 / np.square(self.weights).sum())

    def mean(self) -> Pose:
        return self.weights @ self.poses


def particle_weights(scores: NDArray[np.float64], temperature: float) -> NDArray[np.float64]:
    """exp F, normalised (MKB's Algorithm 2). At temperature 0 the best particle has it all, as in WMIL."""
    if temperature == 0:
        return (np.arange(len(scores)) == scores.argmax()).astype(float)
    weights = np.exp((scores - scores.max()) / temperature)
    return weights / weights.sum()


@lru_cache(maxsize=64)
def _sunflower(count: int, power: float) -> NDArray[np.complex128]:
    steps = np.arange(count)
    return (steps / max(count - 1, 1)) ** power * np.exp(1j * GOLDEN_ANGLE * steps)


def disc(count: int, radius: float, random: np.random.Generator, power: float = 0.5) -> NDArray[np.float64]:
    """(count, 2) points that fill a disc evenly from its centre. A `power` above 0.5 crowds them inward."""
    return _turned(_sunflower(count, power), radius, random)


def ring(count: int, radius: float, random: np.random.Generator) -> NDArray[np.float64]:
    return _turned(np.exp(2j * math.pi / max(count, 1) * np.arange(count)), radius, random)


def _turned(points: NDArray[np.complex128], radius: float, random: np.random.Generator) -> NDArray[np.float64]:
    return (points * (radius * np.exp(2j * math.pi * random.random()))).view(np.float64).reshape(-1, 2)


def scatter(pose: Pose, reach: float, settings: SearchParameters, random: np.random.Generator) -> Poses:
    """The wide pass: independent Gaussians over the state (MKB's Eq. 11), or an even cover of the same reach."""
    count = round(settings.particles * min(reach / settings.reach, 3) ** 1.5)
    radius = reach * size_of(pose)
    shifts = disc(count, radius, random, 0.6) if settings.even_spread else random.normal(0, radius / 2.5, (count, 2))
    if settings.refined_peaks:
        return shifted(pose, shifts)
    steps = (settings.scale_step, settings.aspect_step, settings.rotation_step)
    poses = reshaped(pose, random.normal(0, steps, (count, 3)))
    poses[:, :2] += shifts
    return poses


def peaks(poses: Poses, merits: NDArray[np.float64], count: int, apart: float) -> Indices:
    """The best particles, each at least `apart` box widths or heights from every better one."""
    return _suppress(poses, merits.astype(np.float64), count, apart)


def motion_penalties(poses: Poses, origin: Pose, most: float) -> NDArray[np.float64]:
    distances = np.hypot(poses[:, 0] - origin[0], poses[:, 1] - origin[1])
    return most * distances / (distances + PRIOR_KNEE * size_of(origin))


def refine(
    wide: Particles,
    origin: Pose,
    prior: float,
    score: Scorer,
    fit: Scorer,
    usual: float,
    settings: SearchParameters,
    random: np.random.Generator,
) -> tuple[Pose, tuple[Particles, ...]]:
    """Look closer at the best peaks of the wide pass, then settle the position, and then the shape."""
    around = _rosette(PEAK_RADIUS * size_of(origin), random)
    tops = wide.poses[peaks(wide.poses, wide.merits, settings.refined_peaks, 0.2)]
    poses = np.concatenate([shifted(top, around) for top in tops])
    near = Particles("peaks", poses, score(poses), motion_penalties(poses, origin, prior), 0)
    merits = near.merits.reshape(len(tops), -1)
    best = merits.max(axis=1).argmax()
    center = particle_weights(merits[best], wide.temperature) @ poses.reshape(len(tops), -1, 5)[best]

    poses = shifted(center, _rosette(FINE_RADIUS * size_of(origin), random))
    fine = Particles("fine", poses, score(poses), np.zeros(len(poses)), wide.temperature)
    center = fine.mean()

    steps = np.array([settings.scale_step, settings.aspect_step, settings.rotation_step])
    axes = np.diag(steps)[steps > 0]
    if not len(axes):
        return center, (near, fine)
    poses = reshaped(center, (SHAPE_STEPS[:, None] * axes[:, None]).reshape(-1, 3))
    costs = np.tile(np.abs(SHAPE_STEPS), len(axes)) * settings.resize_cost * usual
    shape = Particles("shape", poses, fit(poses), costs, SHAPE_TEMPERATURE * usual)
    along = [particle_weights(row, shape.temperature) @ SHAPE_STEPS for row in shape.merits.reshape(len(axes), -1)]
    return reshaped(center, (along @ axes * SHAPE_RATES)[None])[0], (near, fine, shape)


def _rosette(radius: float, random: np.random.Generator) -> NDArray[np.float64]:
    return _turned(_ROSETTE, radius, random)


@compiled
def _suppress(poses: Poses, merits: NDArray[np.float64], count: int, apart: float) -> Indices:
    kept = np.empty(count, np.intp)
    for found in range(count):
        best = merits.argmax()
        if merits[best] == -np.inf:
            return kept[:found]
        kept[found] = best
        for i in range(len(poses)):
            across, down = (
                (poses[i, 0] - poses[best, 0]) / poses[best, 2],
                (poses[i, 1] - poses[best, 1]) / poses[best, 3],
            )
            if across * across + down * down <= apart * apart:
                merits[i] = -np.inf
    return kept
