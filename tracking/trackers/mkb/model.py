"""The strong classifier F (Eq. 8): what MKB has learned, and how it scores a box."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tracking.geometry import Frame
from tracking.trackers.mkb.boosting import Boosting
from tracking.trackers.mkb.features import Features, describe
from tracking.trackers.mkb.parameters import FEATURES, KERNELS, SVM_NAMES, MkbParameters
from tracking.trackers.mkb.pool import Pool, Responses
from tracking.trackers.mkb.samples import Samples, Trials
from tracking.trackers.parts.model import Model, Scorer
from tracking.trackers.parts.palette import Palette
from tracking.trackers.parts.planes import Planes
from tracking.trackers.parts.poses import Floats, Pose, Poses
from tracking.trackers.parts.region import RESOLUTION, Region, Shape

EQUAL_TOTAL = 6.0
"""About what boosting's β sum to, so that exp F is as sharp without it."""


@dataclass(frozen=True)
class MkbModel(Model["MkbScorer"]):
    settings: MkbParameters
    target: Shape
    palette: Palette
    pool: Pool
    boosting: Boosting
    updated_on: int
    """The frame at whose end the pool was trained and boosted."""
    queue: tuple[Samples, ...] = ()
    """Q: one entry for each frame since then."""
    trials: tuple[Trials, ...] = ()
    """One entry for each of the latest frames."""

    @property
    def term_names(self) -> tuple[str, ...]:
        return SVM_NAMES

    @cached_property
    def betas(self) -> Floats:
        """(12,): as Algorithm 1 gives them. Without it, or if it has selected nothing, all are alike."""
        usable = usable_svms(self.settings)
        betas = self.boosting.betas * usable
        return betas if self.settings.boosting and betas.any() else np.float32(EQUAL_TOTAL / usable.sum()) * usable

    def on(self, frame: Frame, pose: Pose, reach: float) -> "MkbScorer":
        least = 0 if self.settings.hard_negatives else neighbours_reach(self.target)
        region = Region.around(frame, pose, self.target, max(reach, least))
        return MkbScorer(self, planes_of(region, self.palette, self.settings))


def neighbours_reach(target: Shape) -> float:
    """The reach at which a region holds the boxes above, below, left and right of the target."""
    return max(target) / RESOLUTION


def usable_svms(settings: MkbParameters) -> NDArray[np.bool_]:
    features = [settings.features in ("all", feature) for feature in FEATURES]
    return np.outer(features, [settings.kernels in ("all", kernel) for kernel in KERNELS]).ravel()


def planes_of(region: Region, palette: Palette, settings: MkbParameters) -> Planes:
    picture = region.reduced()
    return Planes.of(region, picture, palette.object_map(picture), settings.object_map)


class MkbScorer(Scorer):
    temperature = 0.15
    """The paper leaves the scale of h open. On an SVM's own, exp F is so flat that the particles' mean lags behind."""

    def __init__(self, model: MkbModel, planes: Planes) -> None:
        self.model, self.planes, self.unit = model, planes, float(model.betas.sum())

    def describe(self, poses: Poses) -> Features:
        return describe(self.planes, poses, self.model.settings.fine_features)

    def respond(self, poses: Poses) -> Responses:
        return self.model.pool.respond(self.describe(poses), self.model.settings.lac_floor)

    def weighted(self, responses: Responses, lac: bool) -> Floats:
        """β·A(x)·h(x) for each SVM (Eq. 8), or β·h(x) without LAC (Eq. 5): (N, 12)."""
        return (responses.affinities * responses.outputs if lac else responses.outputs).T * self.model.betas

    def terms(self, poses: Poses) -> Floats:
        return self.weighted(self.respond(poses), self.model.settings.lac)
