"""The superpixel appearance model: mean shift clusters and their confidence (Eq. 1, 2), and the retained frames."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tracking.geometry import Frame
from tracking.trackers.parts.compiled import compiled
from tracking.trackers.parts.poses import Floats, Indices, Pose
from tracking.trackers.parts.region import Region
from tracking.trackers.wmil.superpixels import Superpixels

MOST_SHIFTS = 12

BANDWIDTH = 0.05
"""The radius of the mean shift, with Lab colour in hundreds."""

ETA = 2.0
RETAINED, PERMANENT = 12, 3
"""L, and k − 1."""

SURROUNDINGS = 2.0
"""How many times the box's sides are retained, however wide the search was."""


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
        labels, count = superpixels.labels, len(superpixels.areas)
        inside, around = (region.covered(labels, pose, span, count) for span in (1.0, SURROUNDINGS))
        used = around > 0
        colours = superpixels.colours[used]
        return cls(index, pose, superpixels.features[used], inside[used], (around - inside)[used], colours, picture)


@dataclass(frozen=True)
class Clusters:
    index: int
    """The frame at whose end they were found."""
    centers: Floats
    inside: Floats
    """S⁺"""
    outside: Floats
    """S⁻. The surroundings are larger than the box, and would outvote it, so they are scaled to its area."""
    colours: NDArray[np.uint8]

    @classmethod
    def of(cls, index: int, retained: tuple[RetainedFrame, ...]) -> "Clusters":
        features, inside, outside, colours = (
            np.concatenate([getattr(frame, name) for frame in retained])
            for name in ("features", "inside", "outside", "colours")
        )
        centers = mean_shift(features, BANDWIDTH)
        members, _ = nearest_center(features, centers)

        def total(values: NDArray[np.generic]) -> Floats:
            return np.bincount(members, values, len(centers)).astype(np.float32)

        counts = total(np.ones(len(members)))
        used = counts > 0
        colour = np.stack([total(channel) for channel in colours.T], axis=1)[used] / counts[used, None]
        balance = np.float32(inside.sum() / max(outside.sum(), 1))
        return cls(index, centers[used], total(inside)[used], total(outside)[used] * balance, colour.astype(np.uint8))

    @property
    def confidences(self) -> Floats:
        return cluster_confidence(self.inside, self.outside)


def cluster_confidence(inside: Floats, outside: Floats) -> Floats:
    """From −1 for a cluster wholly outside the box to 1 for one wholly inside (Eq. 1)."""
    return (inside - outside) / (inside + outside + np.float32(1e-6))


def superpixel_confidence(distances: Floats, confidences: Floats) -> Floats:
    """Its cluster's confidence, fading with distance from the cluster's centre (Eq. 2, with the sign repaired)."""
    return np.exp(-ETA * distances) * confidences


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
    retained: tuple[RetainedFrame, ...], newest: RetainedFrame, after_long_drift: bool
) -> tuple[RetainedFrame, ...]:
    """Append a frame. Past L frames, delete the kth, or after a long drift the (k + 1)th (section 2.5)."""
    frames = [*retained, newest]
    if len(frames) > RETAINED:
        del frames[PERMANENT + after_long_drift]
    return tuple(frames)
