"""A memory of the target that is kept apart from the model, so that a model that drifts cannot take it along."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from tracking.geometry import Frame
from tracking.trackers.parts.compiled import LANES, compiled
from tracking.trackers.parts.palette import Palette
from tracking.trackers.parts.planes import EDGES, OBJECT, SHADES, SLOPES, Planes, fine_grid
from tracking.trackers.parts.poses import Floats, Pose, Poses
from tracking.trackers.parts.region import Region, Shape, Stencil

CELLS = 7
VIEWS = 8
PICTURE_SIDE, PICTURE_SPAN = 24, 1.25
NOVEL_BELOW = 0.8
"""A view is remembered if it is less like every remembered one than this."""

COLOUR_RATE = 0.15


@dataclass(frozen=True)
class Appearance:
    """How one box looks."""

    pose: Pose
    descriptor: Floats
    palette: Palette

    @classmethod
    def of(cls, planes: Planes, pose: Pose) -> "Appearance":
        return cls(pose, describe(planes, pose[None])[0], Palette.of(planes.region, pose))

    def picture(self, region: Region) -> Frame:
        return region.close_up(region.image, self.pose, PICTURE_SIDE, PICTURE_SPAN)


@dataclass(frozen=True)
class Memory:
    """Views from frames on which the tracker was sure. The first is the start box's, and is never forgotten."""

    frames: tuple[int, ...]
    poses: Poses
    descriptors: Floats
    pictures: tuple[Frame, ...]
    palette: Palette
    first_palette: Palette

    @classmethod
    def of(cls, seen: Appearance, region: Region, index: int) -> "Memory":
        return cls(
            (index,), seen.pose[None], seen.descriptor[None], (seen.picture(region),), seen.palette, seen.palette
        )

    def likenesses(self, seen: Appearance) -> Floats:
        """The correlation with each remembered view."""
        return self.descriptors @ seen.descriptor

    def anchor(self, seen: Appearance) -> Floats:
        """The mean of the first view and of the one most like a box."""
        return (self.descriptors[0] + self.descriptors[self.likenesses(seen).argmax()]) / 2

    def with_view(self, seen: Appearance, region: Region, index: int) -> "Memory":
        """Take in a view's colours, and the view itself if it is new. The view most like another then makes room."""
        palette = self.palette.blended(seen.palette, COLOUR_RATE, 3 * COLOUR_RATE)
        if self.likenesses(seen).max() >= NOVEL_BELOW:
            return replace(self, palette=palette)
        descriptors, kept = np.vstack([self.descriptors, seen.descriptor]), list(range(len(self.frames) + 1))
        if len(kept) > VIEWS:
            del kept[1 + int(np.sort(descriptors @ descriptors.T)[1:-1, -2].argmax())]
        frames, pictures = (*self.frames, index), (*self.pictures, seen.picture(region))
        poses = np.vstack([self.poses, seen.pose])[kept]
        return Memory(
            tuple(frames[i] for i in kept),
            poses,
            descriptors[kept],
            tuple(pictures[i] for i in kept),
            palette,
            self.first_palette,
        )


def describe(planes: Planes, poses: Poses) -> Floats:
    """(N, length) unit vectors, whose dot product is the mean correlation of two boxes' three planes."""
    return _standardised(planes.read(_stencil(planes.region.target), poses))


@lru_cache(maxsize=16)
def _stencil(target: Shape) -> Stencil:
    grids = [fine_grid(plane, CELLS, target) for plane in (SHADES, EDGES, SLOPES)]
    return Stencil(
        *(np.concatenate([getattr(grid, name) for grid in grids]) for name in ("planes", "points", "weights"))
    )


@compiled
def _standardised(readings: Floats) -> Floats:
    """Take each channel's mean away, and give each plane a third of unit length, in place.

    The object map is left out, since it comes from the model.
    """
    planes = readings.reshape(3 * len(readings), -1)
    cells, means = planes.shape[1] // LANES, np.empty(planes.shape[1], np.float32)
    for n, plane in enumerate(planes):
        if n % 3 == SHADES:
            plane[OBJECT::LANES] = plane[OBJECT + 1 :: LANES] = 0
        for lane in range(LANES):
            total = np.float32(0)
            for cell in range(cells):
                total += plane[cell * LANES + lane]
            for cell in range(cells):
                means[cell * LANES + lane] = total / np.float32(cells)
        energy = np.float32(1e-2)
        for i in range(len(plane)):
            plane[i] -= means[i]
            energy += plane[i] * plane[i]
        gain = np.float32(1) / np.sqrt(np.float32(3) * energy)
        for i in range(len(plane)):
            plane[i] *= gain
    return readings
