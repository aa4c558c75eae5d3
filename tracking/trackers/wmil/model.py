"""What WMIL has learned, and how it scores a box."""

from dataclasses import dataclass

import numpy as np

from tracking.geometry import Frame
from tracking.trackers.search.channels import SHADES
from tracking.trackers.search.compiled import LANES
from tracking.trackers.search.poses import Floats, Indices, Pose, Poses
from tracking.trackers.search.records import Model, View
from tracking.trackers.search.region import STRIDE, Region, Stencil, pooled
from tracking.trackers.wmil.clusters import Clusters, RetainedFrame, nearest_center, superpixel_confidence
from tracking.trackers.wmil.haar import HaarPool, haar_planes, small_side
from tracking.trackers.wmil.parameters import WmilParameters
from tracking.trackers.wmil.superpixels import Superpixels, segment
from tracking.trackers.wmil.weak import Gaussians, WeakClassifiers, log_ratios

MAP_PART = "superpixel map"

NEGATIVE_RING = (0.25, 0.9)
"""Where the negatives lie when the radii are relative, in target sizes."""

FIT_GAIN, PERFECT_FIT = 0.35, 1.05
"""They put a shape's fit on the scale of the score, and keep it finite at a correlation of 1."""

_SPOTS = (np.arange(5) - 2) / 5
INSIDE = Stencil(
    np.zeros((1, 25), np.intp),
    np.stack(np.meshgrid(_SPOTS, _SPOTS), axis=-1).reshape(1, 25, 2).astype(np.float32),
    np.full((1, 25), 1 / 25, np.float32),
)
"""Small rectangles that tile the box."""


@dataclass(frozen=True)
class Scene:
    """A region and its superpixels, before any model has judged them."""

    region: Region
    picture: Frame
    superpixels: Superpixels

    @classmethod
    def around(
        cls,
        frame: Frame,
        pose: Pose,
        reach: float,
        target: tuple[float, float],
        templates: Floats,
        settings: WmilParameters,
    ) -> "Scene":
        margin = (max(reach, NEGATIVE_RING[1]) + settings.context / 2) * settings.resolution
        region = Region.around(frame, pose, target, (margin, margin))
        picture, step = region.reduced(), max(settings.superpixel_size * settings.resolution / STRIDE, 2.0)
        return cls(
            region,
            picture,
            segment(region, picture, step, settings.compactness, settings.superpixel_feature, templates),
        )

    def retained(self, index: int, pose: Pose) -> RetainedFrame:
        return RetainedFrame.of(index, pose, self.region, self.picture, self.superpixels)


@dataclass(frozen=True)
class Strong:
    """H_K: the selected weak classifiers, and the Gaussians that they come from."""

    positive: Gaussians
    negative: Gaussians
    first: Gaussians
    """The positive Gaussians of the first frame."""
    frames: int
    """How many frames it has learned from."""
    weak: WeakClassifiers
    selected: Indices


@dataclass(frozen=True)
class WmilModel(Model["WmilView"]):
    settings: WmilParameters
    target: tuple[float, float]
    templates: Floats
    pool: HaarPool
    retained: tuple[RetainedFrame, ...]
    clusters: Clusters
    strong: Strong

    @property
    def part_names(self) -> tuple[str, ...]:
        return (*(f"{self.pool.channel(feature)} #{feature}" for feature in self.strong.selected), MAP_PART)

    def view(self, frame: Frame, pose: Pose, reach: float) -> "WmilView":
        scene = Scene.around(frame, pose, reach, self.target, self.templates, self.settings)
        return WmilView(self, Evidence(scene, self.clusters, self.settings))


class Evidence:
    """A scene as the clusters see it: the confidence map, and the planes that the Haar-like features read."""

    def __init__(self, scene: Scene, clusters: Clusters, settings: WmilParameters) -> None:
        self.scene, self._side = scene, small_side(settings)
        self.members, self.distances = nearest_center(scene.superpixels.features, clusters.centers)
        self.confidences = superpixel_confidence(self.distances, clusters.confidences[self.members], settings.eta)
        self.confidence_map = self.confidences.take(scene.superpixels.labels)
        self.planes = haar_planes(scene.region, scene.picture, self.confidence_map, settings)

    def read(self, stencil: Stencil, poses: Poses, mirror: Indices | None = None) -> Floats:
        return self.scene.region.read(self.planes, stencil, poses, mirror)

    def responses(self, poses: Poses) -> Floats:
        """The mean of the confidence map within each box: Eq. 3 over the box's area."""
        means = self.read(INSIDE, poses)
        return means[:, SHADES.index("object")] - means[:, SHADES.index("background")]

    def response_parts(self, pose: Pose) -> Floats:
        """Each superpixel's share of the response of one pose, which is linear in the confidence map."""
        labels, count = self.scene.superpixels.labels[..., None], len(self.confidences)
        areas = []
        for first in range(0, count, LANES):
            masks = (labels == np.arange(first, first + LANES)).astype(np.float32)
            areas.append(self.scene.region.read(pooled(masks, self._side, self._side)[None], INSIDE, pose[None])[0])
        return np.concatenate(areas)[:count] * self.confidences


class WmilView(View):
    def __init__(self, model: WmilModel, evidence: Evidence) -> None:
        self.model, self.evidence, self.region = model, evidence, evidence.scene.region
        self._columns = model.pool.columns[model.strong.selected]
        self._table = model.strong.weak.table.take(model.strong.selected, axis=1)

    def weak_outputs(self, poses: Poses) -> Floats:
        """h_k(x) for each selected weak classifier: (N, K). Their sum is H_K(x), Eq. 8."""
        readings = self.evidence.read(self.model.pool.stencil, poses)
        return log_ratios(readings, self._columns, self._table, self.model.strong.weak.limit)

    def parts(self, poses: Poses) -> Floats:
        settings = self.model.settings
        weak = self.weak_outputs(poses) * np.float32(settings.classifier_weight / len(self._columns))
        return np.column_stack([weak, self.evidence.responses(poses) * np.float32(settings.map_weight)])

    def fit(self, poses: Poses) -> Floats:
        """From the correlation of the whole pool's features with their positive means.

        Its log makes a difference count for more between close matches, so a deforming target is slow to resize.
        """
        pool, template = self.model.pool, self.model.strong.weak.positive
        if not self.model.settings.template_shape:
            return self.score(poses)
        level = pool.channel_means(template.mean)
        wanted = (template.mean - level) / template.sigma
        seen = (self.evidence.read(pool.stencil, poses).take(pool.columns, axis=1) - level) / template.sigma
        lengths = np.sqrt(np.einsum("nm,nm->n", seen, seen) * (wanted @ wanted))
        return -FIT_GAIN * np.log(PERFECT_FIT - seen @ wanted / (lengths + np.float32(1e-9)))
