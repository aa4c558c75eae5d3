"""Labelled boxes: the support vectors, the queue, and the trials on which the SVMs are judged."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tracking.trackers.mkb.features import Features, describe
from tracking.trackers.parts.planes import Planes
from tracking.trackers.parts.poses import Floats, Indices, Poses

PATCH_SIDE = 16


@dataclass(frozen=True)
class Samples:
    features: Features
    labels: Floats
    """1 or −1."""
    frames: Indices
    poses: Poses
    patches: NDArray[np.uint8]
    """(N, PATCH_SIDE, PATCH_SIDE, 3), for display only."""

    @classmethod
    def of(
        cls, planes: Planes, poses: Poses, positives: int, index: int, fine: bool, mirrored: bool = False
    ) -> "Samples":
        """The first `positives` of the poses are the target."""
        labels = np.where(np.arange(len(poses)) < positives, np.float32(1), np.float32(-1))
        patches = planes.region.patches(poses, PATCH_SIDE)[:, :, :: -1 if mirrored else 1]
        return cls(describe(planes, poses, fine, mirrored), labels, np.full(len(poses), index), poses, patches)

    @classmethod
    def joined(cls, parts: "Sequence[Samples]") -> "Samples":
        features = tuple(map(np.concatenate, zip(*(part.features for part in parts), strict=True)))
        rest = zip(*((part.labels, part.frames, part.poses, part.patches) for part in parts), strict=True)
        return cls(features, *map(np.concatenate, rest))

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, which: Indices | slice) -> "Samples":
        features = tuple(rows[which] for rows in self.features)
        return Samples(features, self.labels[which], self.frames[which], self.poses[which], self.patches[which])

    @property
    def anchors(self) -> NDArray[np.bool_]:
        """The first frame's positives, which come first and are never dropped."""
        return (self.frames == self.frames[0]) & (self.labels > 0)


@dataclass(frozen=True)
class Trials:
    """The twelve SVMs' answers for boxes that they had not been trained on."""

    outputs: Floats
    """(12, N): h(x)."""
    labels: Floats
    frames: Indices
    poses: Poses

    @classmethod
    def of(cls, samples: Samples, outputs: Floats) -> "Trials":
        return cls(outputs, samples.labels, samples.frames, samples.poses)

    @classmethod
    def joined(cls, parts: "Sequence[Trials]") -> "Trials":
        rest = zip(*((part.labels, part.frames, part.poses) for part in parts), strict=True)
        return cls(np.concatenate([part.outputs for part in parts], axis=1), *map(np.concatenate, rest))
