"""Training samples: the support vectors and the queue."""

from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from tracking.geometry import crop
from tracking.trackers.mkb.features import Features, unit
from tracking.trackers.search.poses import Floats, Indices, Poses, box_of
from tracking.trackers.search.records import Examples
from tracking.trackers.search.region import Region

PATCH_SIDE = 24


@dataclass(frozen=True)
class Samples:
    codes: NDArray[np.uint8]
    """The three features end to end, each scaled to bytes, which keeps checkpoints small."""
    labels: Floats
    """1 or −1."""
    frames: Indices
    poses: Poses
    patches: NDArray[np.uint8]
    """(N, PATCH_SIDE, PATCH_SIDE, 3), for display only."""

    @classmethod
    def of(cls, examples: Examples, features: Features, region: Region, index: int) -> "Samples":
        codes = [rows * (255 / (rows.max(axis=1, keepdims=True) + 1e-9)) + 0.5 for rows in features]
        rows, columns = region.image.shape[:2]
        inside = examples.poses.copy()
        inside[:, :2] = region.locate(inside[:, :2]) * (columns, rows)
        inside[:, 2:4] *= (columns / region.box.w, rows / region.box.h)
        return cls(
            np.concatenate(codes, axis=1).astype(np.uint8),
            np.where(examples.positive, np.float32(1), np.float32(-1)),
            np.full(len(inside), index),
            examples.poses,
            np.stack([crop(region.image, box_of(pose), (PATCH_SIDE, PATCH_SIDE)) for pose in inside]),
        )

    @classmethod
    def joined(cls, parts: "list[Samples]") -> "Samples":
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, which: Indices) -> "Samples":
        return Samples(*(getattr(self, field.name)[which] for field in fields(self)))

    def features(self, lengths: tuple[int, ...]) -> Features:
        return tuple(unit(codes.astype(np.float32)) for codes in np.split(self.codes, np.cumsum(lengths)[:-1], axis=1))
