"""What WMIL has learned, and how it scores a box."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tracking.geometry import Frame
from tracking.trackers.parts.model import Model, Scorer
from tracking.trackers.parts.planes import Planes
from tracking.trackers.parts.poses import Floats, Indices, Pose, Poses
from tracking.trackers.parts.region import Region, Shape, integral
from tracking.trackers.wmil.clusters import Clusters, RetainedFrame, nearest_center, superpixel_confidence
from tracking.trackers.wmil.haar import HaarPool
from tracking.trackers.wmil.parameters import WmilParameters
from tracking.trackers.wmil.superpixels import Superpixels, segment
from tracking.trackers.wmil.weak import LIMIT, Gaussians, log_ratios

MAP_TERM = "superpixel map"


@dataclass(frozen=True)
class ConfidenceMap:
    """A region's superpixels as the clusters see them (Eq. 2)."""

    region: Region
    picture: Frame
    superpixels: Superpixels
    members: Indices
    """Each superpixel's cluster."""
    distances: Floats
    """From that cluster's centre."""
    confidences: Floats

    @classmethod
    def of(cls, region: Region, picture: Frame, superpixels: Superpixels, clusters: Clusters) -> "ConfidenceMap":
        members, distances = nearest_center(superpixels.features, clusters.centers)
        confidences = superpixel_confidence(distances, clusters.confidences[members])
        return cls(region, picture, superpixels, members, distances, confidences)

    @cached_property
    def pixels(self) -> Floats:
        """v(i, j): each pixel has its superpixel's confidence."""
        return self.confidences.take(self.superpixels.labels)

    def responses(self, poses: Poses) -> Floats:
        """The mean confidence within each box: Eq. 3 over the box's area."""
        return self.region.means(self._sums, poses)

    def response_parts(self, pose: Pose) -> Floats:
        """Each superpixel's share of the response of one pose, which is linear in the map."""
        masks = ((self.superpixels.labels == label).astype(np.float32) for label in range(len(self.confidences)))
        return np.concatenate([self.region.means(integral(mask), pose[None]) for mask in masks]) * self.confidences

    @cached_property
    def _sums(self) -> Floats:
        return integral(self.pixels)


@dataclass(frozen=True)
class Strong:
    """H_K: the selected weak classifiers, and the Gaussians that they come from."""

    positive: Gaussians
    negative: Gaussians
    first_means: Floats
    frames: int
    """How many frames it has learned from."""
    table: Floats
    """(5, M): the Gaussians as they score. See `weak_table`."""
    selected: Indices


@dataclass(frozen=True)
class WmilModel(Model["WmilScorer"]):
    settings: WmilParameters
    target: Shape
    templates: Floats
    pool: HaarPool
    retained: tuple[RetainedFrame, ...]
    clusters: Clusters | None
    """None without superpixels."""
    strong: Strong

    @property
    def term_names(self) -> tuple[str, ...]:
        return (*(f"{self.pool.channel(feature)} #{feature}" for feature in self.strong.selected), MAP_TERM)

    def on(self, frame: Frame, pose: Pose, reach: float) -> "WmilScorer":
        region = Region.around(frame, pose, self.target, reach)
        picture, mapped = region.reduced(), None
        if self.clusters:
            superpixels = segment(region, picture, self.settings.superpixel_feature, self.templates)
            mapped = ConfidenceMap.of(region, picture, superpixels, self.clusters)
        return WmilScorer(self, planes_of(region, picture, mapped, self.settings), mapped)


def planes_of(region: Region, picture: Frame, mapped: ConfidenceMap | None, settings: WmilParameters) -> Planes:
    object_map = mapped.pixels if mapped else np.zeros(picture.shape[:2], np.float32)
    return Planes.of(region, picture, object_map, settings.fine_features)


class WmilScorer(Scorer):
    """The score is H_K(x), Eq. 8. With a `map_weight`, the map's response counts as so many times K votes."""

    temperature = 0.0

    def __init__(self, model: WmilModel, planes: Planes, confidence_map: ConfidenceMap | None) -> None:
        self.model, self.planes, self.confidence_map = model, planes, confidence_map
        self.unit = float(len(model.strong.selected))
        self._features = model.pool.part(model.strong.selected)
        self._table = model.strong.table.take(model.strong.selected, axis=1)

    def weak_outputs(self, poses: Poses) -> Floats:
        """h_k(x) for each selected weak classifier: (N, K)."""
        return log_ratios(self._features.values(self.planes, poses), self._table, LIMIT)

    def terms(self, poses: Poses) -> Floats:
        settings, terms = self.model.settings, np.zeros((len(poses), len(self._features.columns) + 1), np.float32)
        np.multiply(self.weak_outputs(poses), settings.classifier_weight, out=terms[:, :-1])
        if self.confidence_map and settings.map_weight:
            terms[:, -1] = self.confidence_map.responses(poses) * (settings.map_weight * self.unit)
        return terms
