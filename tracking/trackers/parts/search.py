"""Drawing particles around the expected place, scoring them, and choosing the box."""

from dataclasses import dataclass
from typing import Generic, Literal

import numpy as np
from numpy.typing import NDArray

from tracking.geometry import Boxes, Frame
from tracking.trackers.parts.compiled import compiled
from tracking.trackers.parts.model import Model, S, Scorer
from tracking.trackers.parts.poses import Floats, Indices, Pose, Poses, boxes_of, disc, reshaped, ring, shifted, size_of

Vector = NDArray[np.float64]
Guide = Literal["motion", "flow", "widened", "map", "redetection"]

SIGMAS = 2.5
"""The reach, in standard deviations of the Gaussian particles."""

CROWDING, PEAKS, PEAKS_APART = 0.62, 3, 0.25
PEAK_RADIUS, FINE_RADIUS = 0.07, 0.04
"""How far the two refining passes look, in target sizes."""

SOFTNESS = 0.04
"""The refined search's temperature, as a share of the usual score."""

RIVAL_DISTANCE = 0.4
"""In box widths or heights. A nearer particle is the same find, less well placed."""

LEAST_USUAL = 0.02


@dataclass(frozen=True)
class Levels:
    """How recent frames have gone. Scores are in the scorer's units."""

    usual: float = 1.0
    """How far the target stands above the background."""
    usual_when_seen: float = 1.0
    background: float = 0.0
    surprise: float = 0.2
    """How far from the expected place the target has been found, in target sizes."""
    frames_seen: int = 0

    @classmethod
    def starting(cls, first: "Search[Scorer]") -> "Levels":
        """No later frame matches the model as well as the one that it was trained on."""
        usual = max(0.6 * first.contrast, LEAST_USUAL)
        return cls(usual, usual, first.background / first.scorer.unit)

    def after(self, found: "Search[Scorer]", surprise: float, lost: bool) -> "Levels":
        """While the target is lost the usual score sinks a little, so that a changed target is taken back."""
        rate = 0.015 if lost else max(0.05, 1 / (2 + self.frames_seen))
        usual = max(self.usual + rate * (found.contrast - self.usual), 0.7 * self.usual_when_seen * lost, LEAST_USUAL)
        background = (self.background + found.background / found.scorer.unit) / 2
        surprise = self.surprise + 0.2 * (min(surprise, 1) - self.surprise)
        return Levels(
            usual, self.usual_when_seen if lost else usual, background, surprise, self.frames_seen + (not lost)
        )

    @property
    def knee(self) -> float:
        """The distance, in target sizes, at which the motion prior takes half of the most that it can."""
        return 0.25 + 5 * self.surprise


@dataclass(frozen=True)
class Particles:
    """One pass of candidates."""

    stage: Literal["wide", "peaks", "fine"]
    poses: Poses
    scores: Floats
    penalties: Vector
    """What the motion prior takes from each score."""
    temperature: float

    @property
    def boxes(self) -> Boxes:
        return boxes_of(self.poses)

    @property
    def merits(self) -> Vector:
        return self.scores - self.penalties

    @property
    def weights(self) -> Vector:
        return particle_weights(self.merits, self.temperature)

    @property
    def effective_size(self) -> float:
        """How many particles really share the weight."""
        return float(1 / np.square(self.weights).sum())

    def mean(self) -> Pose:
        """Σ wᵢ xᵢ (MKB's Algorithm 2, step 3)."""
        return self.weights @ self.poses


@dataclass(frozen=True)
class Search(Generic[S]):
    """One search of one region."""

    scorer: S
    origin: Pose
    reach: float
    guide: Guide
    """What chose the origin and the reach."""
    passes: tuple[Particles, ...]
    pose: Pose
    """The weighted mean of the last pass."""
    score: float
    """That of the last pass's best particle."""
    background: float
    """The lower quartile of the wide pass's scores, or of an earlier one's if this is too narrow to show it."""
    rival: float
    """The best score that the wide pass has somewhere else."""

    @property
    def contrast(self) -> float:
        """How far the find stands above the background, in the scorer's units."""
        return (self.score - self.background) / self.scorer.unit

    @property
    def lead(self) -> float:
        return (self.score - self.rival) / self.scorer.unit


def search(
    frame: Frame,
    model: Model[S],
    origin: Pose,
    reach: float,
    levels: Levels,
    random: np.random.Generator,
    guide: Guide = "motion",
) -> Search[S]:
    """Look within `reach` target sizes of `origin`."""
    settings, scorer = model.settings, model.on(frame, origin, reach)
    count = max(round(settings.particles * min(reach / settings.reach, 3) ** 1.4), 10)
    narrow = reach < settings.reach
    radius, usual = reach * size_of(origin), levels.usual * scorer.unit
    prior = settings.motion_model * settings.motion_prior * usual * min(settings.reach / reach, 1) ** 0.4

    def scored(stage: Literal["wide", "peaks", "fine"], poses: Poses, temperature: float) -> Particles:
        penalties = motion_penalties(poses, origin, prior * (stage != "fine"), levels.knee)
        return Particles(stage, poses, scorer.score(poses), penalties, temperature)

    if settings.search == "gaussian":
        poses = gaussian(
            origin, count, radius, settings.scale_step * (not settings.sizing), settings.rotation_step, random
        )
        passes = [scored("wide", poses, scorer.temperature)]
    else:
        size, temperature = size_of(origin), SOFTNESS * usual
        passes = [scored("wide", shifted(origin, disc(count, radius, random, CROWDING)), temperature)]
        if not narrow:
            tops = passes[0].poses[peaks(passes[0].poses, passes[0].merits, PEAKS, PEAKS_APART)]
            passes.append(scored("peaks", _rosettes(tops, ring(6, PEAK_RADIUS * size, random)), temperature))
        center = _peak(passes[-1].poses, passes[-1].merits, temperature)
        passes.append(scored("fine", _rosettes(center[None], ring(6, FINE_RADIUS * size, random)), temperature))
    pose = passes[-1].mean()
    quartile, rival = _rest(passes[0].poses, passes[0].scores, pose)
    background = levels.background * scorer.unit if narrow else quartile
    return Search(scorer, origin, reach, guide, tuple(passes), pose, float(passes[-1].scores.max()), background, rival)


def gaussian(origin: Pose, count: int, radius: float, scale: float, angle: float, random: np.random.Generator) -> Poses:
    """Independent Gaussians over place, scale and angle: p(xᵗ | xᵗ⁻¹) of MKB's Eq. 11."""
    poses = reshaped(origin, random.normal(0, (scale, 0, angle), (count, 3)))
    poses[:, :2] += random.normal(0, radius / SIGMAS, (count, 2))
    return poses


@compiled
def particle_weights(scores: Vector, temperature: float) -> Vector:
    """exp F / Z (MKB's Algorithm 2, step 2). At temperature 0 the best particle has it all, as in WMIL."""
    if temperature == 0:
        return (np.arange(len(scores)) == scores.argmax()).astype(np.float64)
    weights = np.exp((scores - scores.max()) / temperature)
    return weights / weights.sum()


@compiled
def motion_penalties(poses: Poses, origin: Pose, most: float, knee: float) -> Vector:
    distances = np.sqrt((poses[:, 0] - origin[0]) ** 2 + (poses[:, 1] - origin[1]) ** 2)
    return most * distances / (distances + knee * np.sqrt(origin[2] * origin[3]))


@compiled
def peaks(poses: Poses, merits: Vector, count: int, apart: float) -> Indices:
    """The best particles, each more than `apart` box widths or heights from every better one."""
    kept, merits = np.empty(count, np.intp), merits.copy()
    for found in range(count):
        kept[found] = best = merits.argmax()
        if merits[best] == -np.inf:
            return kept[:found]
        for i in range(len(poses)):
            if _is_within(poses[i], poses[best], apart):
                merits[i] = -np.inf
    return kept


@compiled
def _peak(poses: Poses, merits: Vector, temperature: float) -> Pose:
    """The weighted mean of the particles around the best."""
    weights, best = particle_weights(merits, temperature), poses[merits.argmax()]
    total, center = 0.0, np.zeros(5)
    for i in range(len(poses)):
        if _is_within(poses[i], best, PEAKS_APART):
            total += weights[i]
            for axis in range(5):
                center[axis] += weights[i] * poses[i, axis]
    return center / total


@compiled
def _rosettes(centers: Poses, petals: Poses) -> Poses:
    """Each centre, followed by its copies at the petals."""
    poses = np.empty((len(centers), len(petals) + 1, 5))
    for n in range(len(centers)):
        for k in range(len(petals) + 1):
            for axis in range(5):
                poses[n, k, axis] = centers[n, axis] + (petals[k - 1, axis] if k and axis < 2 else 0)
    return poses.reshape(-1, 5)


@compiled
def _rest(poses: Poses, scores: Floats, found: Pose) -> tuple[float, float]:
    """The scores' lower quartile, and the best of those away from the find."""
    background = rival = np.sort(scores)[len(scores) // 4]
    for i in range(len(poses)):
        if not _is_within(poses[i], found, RIVAL_DISTANCE):
            rival = max(rival, scores[i])
    return float(background), float(rival)


@compiled
def _is_within(pose: Pose, center: Pose, sides: float) -> bool:
    return bool(((pose[0] - center[0]) / center[2]) ** 2 + ((pose[1] - center[1]) / center[3]) ** 2 <= sides * sides)
