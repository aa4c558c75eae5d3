"""Training samples: the support vectors and the queue."""

from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from tracking.trackers.mkb.features import FeaturePlanes, Features, unit
from tracking.trackers.search.poses import Floats, Indices, Poses
from tracking.trackers.search.records import Examples

PATCH_SIDE = 24


@dataclass(frozen=True)
class Samples:
    codes: NDArray[np.uint8]
    """The three features end to end, each scaled to bytes, which keeps checkpoints small."""
    labels: Floats
    """1 or −1."""
    mirrored: NDArray[np.bool_]
    frames: Indices
    poses: Poses
    patches: NDArray[np.uint8]
    """(N, PATCH_SIDE, PATCH_SIDE, 3), for display only."""

    @classmethod
    def of(cls, examples: Examples, planes: FeaturePlanes, index: int, mirrored: bool = False) -> "Samples":
        features, patches = planes.describe(examples.poses, mirrored), planes.region.patches(examples.poses, PATCH_SIDE)
        codes = [rows * (255 / (rows.max(axis=1, keepdims=True) + 1e-9)) + 0.5 for rows in features]
        return cls(
            np.concatenate(codes, axis=1).astype(np.uint8),
            np.where(examples.positive, np.float32(1), np.float32(-1)),
            np.full(len(examples.poses), mirrored),
            np.full(len(examples.poses), index),
            examples.poses,
            patches[:, :, ::-1] if mirrored else patches,
        )

    @classmethod
    def joined(cls, parts: "list[Samples]") -> "Samples":
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, which: Indices) -> "Samples":
        return Samples(*(getattr(self, field.name)[which] for field in fields(self)))

    @property
    def anchors(self) -> NDArray[np.bool_]:
        """The first frame's positives, which come first and are never dropped."""
        return (self.frames == self.frames[0]) & (self.labels > 0)

    def features(self, lengths: tuple[int, ...]) -> Features:
        return tuple(unit(codes.astype(np.float32)) for codes in np.split(self.codes, np.cumsum(lengths)[:-1], axis=1))
