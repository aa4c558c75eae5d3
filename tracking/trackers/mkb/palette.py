"""Which colours belong to the target rather than to its surroundings. An extension of the colour feature."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tracking.geometry import Frame
from tracking.trackers.search.compiled import compiled
from tracking.trackers.search.poses import Floats, Pose
from tracking.trackers.search.region import Region

COLOURS = 16**3
RATE = 0.03


@dataclass(frozen=True)
class Palette:
    target: Floats
    surroundings: Floats

    @classmethod
    def of(cls, colours: NDArray[np.intp], region: Region, pose: Pose) -> "Palette":
        """Count the colours in the middle of a box, and in the ring around it."""
        middle, box, outer = (
            np.bincount(colours[region.window(pose, scale)].ravel(), minlength=COLOURS).astype(np.float32)
            for scale in (0.7, 1.0, 2.2)
        )
        return cls(middle / max(middle.sum(), 1), (outer - box) / max(outer.sum() - box.sum(), 1))

    def blended(self, other: "Palette") -> "Palette":
        return Palette(
            self.target + RATE * (other.target - self.target),
            self.surroundings + RATE * (other.surroundings - self.surroundings),
        )

    def objectness(self, colours: NDArray[np.intp]) -> Floats:
        """From −1 for a colour seen only around the target to 1 for one seen only on it."""
        return ((self.target - self.surroundings) / (self.target + self.surroundings + 1e-4)).take(colours)


@compiled
def colour_indices(image: Frame) -> NDArray[np.intp]:
    indices = np.empty(image.shape[:2], np.intp)
    for y in range(image.shape[0]):
        for x in range(image.shape[1]):
            indices[y, x] = (image[y, x, 0] >> 4) * 256 + (image[y, x, 1] >> 4) * 16 + (image[y, x, 2] >> 4)
    return indices
