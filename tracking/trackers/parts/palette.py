"""Which colours belong to the target rather than to its surroundings."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tracking.geometry import Frame
from tracking.trackers.parts.compiled import compiled
from tracking.trackers.parts.poses import Floats, Pose
from tracking.trackers.parts.region import Region

COLOURS = 16**3
SIDE, SPAN = 36, 2.0
"""The patch whose colours are counted: its side in pixels, and in box sides."""


@dataclass(frozen=True)
class Palette:
    target: Floats
    surroundings: Floats
    """Two histograms of `COLOURS` bins, each summing to 1."""

    @classmethod
    def of(cls, region: Region, pose: Pose) -> "Palette":
        """Count the colours in a box, favouring its middle, and in the ring around it."""
        return cls(*_count(region.patches(pose[None], SIDE, SPAN)[0]))

    def blended(self, other: "Palette", target_rate: float, surroundings_rate: float) -> "Palette":
        return Palette(
            _blend(self.target, other.target, target_rate),
            _blend(self.surroundings, other.surroundings, surroundings_rate),
        )

    @cached_property
    def beliefs(self) -> Floats:
        """From −1 for a colour seen only around the target to 1 for one seen only on it."""
        return _beliefs(self.target, self.surroundings)

    def object_map(self, picture: Frame) -> Floats:
        return _looked_up(picture, self.beliefs)

    def __reduce__(self) -> tuple[object, ...]:
        """Most bins are empty, and a checkpoint holds several palettes."""
        both = np.concatenate([self.target, self.surroundings])
        return _from_filled, (np.packbits(both != 0), both[both != 0])


def _from_filled(filled: NDArray[np.uint8], shares: Floats) -> Palette:
    both = np.zeros(2 * COLOURS, np.float32)
    both[np.unpackbits(filled).astype(bool)] = shares
    return Palette(both[:COLOURS], both[COLOURS:])


@compiled
def _bin(picture: Frame, y: int, x: int) -> np.uintp:
    return np.uintp((picture[y, x, 0] >> 4) * 256 + (picture[y, x, 1] >> 4) * 16 + (picture[y, x, 2] >> 4))


@compiled
def _count(patch: NDArray[np.uint8]) -> tuple[Floats, Floats]:
    inside, around = np.zeros(COLOURS, np.float32), np.zeros(COLOURS, np.float32)
    for y in range(SIDE):
        for x in range(SIDE):
            u, v = ((2 * x + 1) / SIDE - 1) * SPAN, ((2 * y + 1) / SIDE - 1) * SPAN
            if max(abs(u), abs(v)) < 1:
                inside[_bin(patch, y, x)] += max(1 - (u * u + v * v) / 1.3, 0)
            elif max(abs(u), abs(v)) > 1.15:
                around[_bin(patch, y, x)] += 1
    return inside / inside.sum(), around / around.sum()


@compiled
def _blend(old: Floats, new: Floats, rate: float) -> Floats:
    blended = old + np.float32(rate) * (new - old)
    return blended * (blended > np.float32(1e-9))  # A count left to fade would become denormal, and slow.


@compiled
def _beliefs(target: Floats, surroundings: Floats) -> Floats:
    return (target - surroundings) / (target + surroundings + np.float32(1e-4))


@compiled
def _looked_up(picture: Frame, table: Floats) -> Floats:
    out = np.empty(picture.shape[:2], np.float32)
    for y in range(picture.shape[0]):
        for x in range(picture.shape[1]):
            out[y, x] = table[_bin(picture, y, x)]
    return out
