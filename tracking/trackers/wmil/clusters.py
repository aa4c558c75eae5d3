"""The superpixel appearance model: mean shift clusters and their confidence (Eq. 1, 2), and the retained frames."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tracking.geometry import Frame
from tracking.trackers.search.compiled import compiled
from tracking.trackers.search.poses import Floats, Indices, Pose
from tracking.trackers.search.region import Region
from tracking.trackers.wmil.superpixels import Superpixels

MOST_SHIFTS = 12

SURROUNDINGS = 4.0
"""How many times the box's size is retained, however wide the search was."""


@dataclass(frozen=True)
class RetainedFrame:
    """One frame's superpixels, as evidence for the clusters."""

    index: int
    pose: Pose
    features: Floats
    inside: Floats
    """Each superpixel's area inside the box."""
    outside: Floats
    colours: NDArray[np.uint8]
    """For display only."""
    picture: Frame
    """The region, for display only."""

    @classmethod
    def of(cls, index: int, pose: Pose, region: Region, picture: Frame, superpixels: Superpixels) -> "RetainedFrame":
        areas = superpixels.areas
        inside = np.bincount(superpixels.labels[region.window(pose)].ravel(), minlength=len(areas)).astype(np.float32)
        used = np.bincount(superpixels.labels[region.window(pose, SURROUNDINGS)].ravel(), minlength=len(areas)) > 0
        colours = superpixels.colours[used]
        return cls(index, pose, superpixels.features[used], inside[used], (areas - inside)[used], colours, picture)


@dataclass(frozen=True)
class Clusters:
    index: int
    """The frame at whose end they were found."""
    centers: Floats
    inside: Floats
    """S⁺"""
    outside: Floats
    """S⁻, after `background_weight`."""
    colours: NDArray[np.uint8]

    @classmethod
    def of(
        cls, index: int, retained: tuple[RetainedFrame, ...], bandwidth: float, background_weight: float
    ) -> "Clusters":
        features, inside, outside, colours = (
            np.concatenate([getattr(frame, name) for frame in retained])
            for name in ("features", "inside", "outside", "colours")
        )
        centers = mean_shift(features, bandwidth)
        members, _ = nearest_center(features, centers)

        def total(values: NDArray[np.generic]) -> Floats:
            return np.bincount(members, values, len(centers)).astype(np.float32)

        counts = total(np.ones(len(members)))
        used = counts > 0
        colour = np.stack([total(channel) for channel in colours.T], axis=1)[used] / counts[used, None]
        return cls(
            index, centers[used], total(inside)[used], total(outside)[used] * background_weight, colour.astype(np.uint8)
        )

    @property
    def confidences(self) -> Floats:
        return cluster_confidence(self.inside, self.outside)


def cluster_confidence(inside: Floats, outside: Floats) -> Floats:
    """From −1 for a cluster wholly outside the box to 1 for one wholly inside (Eq. 1)."""
    return (inside - outside) / (inside + outside)


def superpixel_confidence(distances: Floats, confidences: Floats, eta: float) -> Floats:
    """Its cluster's confidence, fading with distance from the cluster's centre (Eq. 2, with the sign repaired)."""
    return np.exp(-eta * distances) * confidences


def nearest_center(points: Floats, centers: Floats) -> tuple[Indices, Floats]:
    """Each point's nearest centre, and its distance from it."""
    members = (points @ centers.T - np.square(centers).sum(axis=1) / 2).argmax(axis=1)
    return members, np.sqrt(np.square(points - centers[members]).sum(axis=1))


@compiled
def mean_shift(points: Floats, bandwidth: float) -> Floats:
    """The modes of the points under a flat kernel.

    It starts only from points that no earlier start or mode lies near, so that it takes a millisecond
    where scikit-learn's MeanShift takes most of a second.
    """
    count, length = points.shape
    columns, limit = points.T.copy(), np.float32(bandwidth * bandwidth)
    covered, within, center = np.zeros(count, np.float32), np.empty(count, np.float32), np.empty(length, np.float32)
    modes, found = np.empty((count, length), np.float32), 0
    for seed in range(count):
        if covered[seed]:
            continue
        for axis in range(length):
            center[axis] = points[seed, axis]
        for shift in range(MOST_SHIFTS):
            within[:] = 0
            for axis in range(length):
                at = center[axis]
                for i in range(count):
                    within[i] += (columns[axis, i] - at) * (columns[axis, i] - at)
            members = np.float32(1e-9)
            for i in range(count):
                within[i] = np.float32(within[i] <= limit)
                members += within[i]
            if shift == 0:
                covered += within
            moved = np.float32(0)
            for axis in range(length):
                total = np.float32(0)
                for i in range(count):
                    total += within[i] * columns[axis, i]
                moved += (total / members - center[axis]) ** 2
                center[axis] = total / members
            if moved < limit / 400:
                break
        distinct = True
        for mode in range(found):
            apart = np.float32(0)
            for axis in range(length):
                apart += (modes[mode, axis] - center[axis]) ** 2
            distinct = distinct and bool(apart > limit)
        for axis in range(length):
            modes[found, axis] = center[axis]
        found += distinct
    return modes[:found].copy()


def retain(
    retained: tuple[RetainedFrame, ...], newest: RetainedFrame, length: int, drop: int
) -> tuple[RetainedFrame, ...]:
    """Append a frame, and once there are more than `length`, delete the one at `drop` (section 2.5)."""
    frames = [*retained, newest]
    while len(frames) > length:
        del frames[min(drop, len(frames) - 2)]
    return tuple(frames)
