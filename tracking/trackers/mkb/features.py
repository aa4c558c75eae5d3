"""The three features of a box: a colour histogram, HoG and SIFT. Each has unit length."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from tracking.geometry import Frame
from tracking.trackers.mkb.parameters import MkbParameters
from tracking.trackers.search.channels import MIRRORED, normalised, orientations, shades
from tracking.trackers.search.compiled import LANES, compiled
from tracking.trackers.search.poses import Floats, Poses
from tracking.trackers.search.region import STRIDE, Region, Stencil, pooled

Features = tuple[Floats, ...]
"""One (N, length) array for each of `FEATURES`."""

LEVELS = 4
"""Histogram bins along each of red, green and blue."""

HISTOGRAM_WEIGHT = 0.5
"""The histogram's length beside the grid of shades, whose length is 1."""

CELL_OVERLAP = 1.15
BLOCK = 2.5
"""The side, in cells, of the block over which HoG is normalised."""


@dataclass(frozen=True)
class Grid:
    """Nearly square cells over the box and its context."""

    columns: int
    rows: int
    cell: tuple[float, float]
    """A cell's width and height, in pixels of a feature plane."""
    stencil: Stencil

    def pool(self, plane: Floats) -> Floats:
        return pooled(plane, self.cell[0] * CELL_OVERLAP, self.cell[1] * CELL_OVERLAP)


@lru_cache(maxsize=64)
def grid(cells: int, target: tuple[float, float], context: float) -> Grid:
    """About `cells` squared cells. Without context, exactly so many."""
    margin = context * math.sqrt(target[0] * target[1])
    width, height = target[0] + margin, target[1] + margin
    columns = round(cells * math.sqrt(width / height)) if context else cells
    rows = round(cells * cells / max(columns, 1))
    u, v = np.meshgrid((np.arange(columns) + 0.5) / columns - 0.5, (np.arange(rows) + 0.5) / rows - 0.5)
    points = np.stack([u * width / target[0], v * height / target[1]], axis=-1).reshape(-1, 1, 2)
    weights = np.ones((len(points), 1), np.float32)
    stencil = Stencil(np.zeros(weights.shape, np.intp), points.astype(np.float32), weights)
    return Grid(columns, rows, (width / columns / STRIDE, height / rows / STRIDE), stencil)


_WHOLE_BOX = Stencil(
    np.arange(LEVELS**3 // LANES)[:, None],
    np.zeros((LEVELS**3 // LANES, 1, 2), np.float32),
    np.ones((LEVELS**3 // LANES, 1), np.float32),
)


class FeaturePlanes:
    """A region, pooled so that a box's features are a few readings."""

    def __init__(self, region: Region, picture: Frame, objectness: Floats, settings: MkbParameters) -> None:
        def cells(count: int) -> Grid:
            return grid(count, region.target, settings.context)

        self.region = region
        self.hog_grid, self.sift_grid = cells(settings.hog_cells), cells(settings.sift_cells)
        self.shade_grid = cells(settings.colour_cells) if settings.colour_cells else None
        edges, slopes = orientations(region.image)
        mask = (1 + settings.gradient_mask * self.hog_grid.pool(objectness)).repeat(LANES, axis=1).reshape(edges.shape)
        block = (BLOCK * self.hog_grid.cell[0], BLOCK * self.hog_grid.cell[1])
        self.hog = (normalised(self.hog_grid.pool(edges), block) * mask)[None]
        self.sift = (np.sqrt(self.sift_grid.pool(slopes)) * mask)[None]
        box = (region.target[0] / STRIDE, region.target[1] / STRIDE)
        self.histogram = np.sqrt([pooled(plane, box[0] / 4, box[1] / 4) for plane in _count_colours(picture)])
        if self.shade_grid:
            self.shades = self.shade_grid.pool(shades(picture, objectness, box, settings.objectness))[None]

    def describe(self, poses: Poses, mirrored: bool = False) -> Features:
        def read(planes: Floats, stencil: Stencil, kind: int) -> Floats:
            return unit(self.region.read(planes, stencil, poses, MIRRORED[kind] if mirrored else None))

        colour = read(self.histogram, _WHOLE_BOX, 0)
        if self.shade_grid:
            layout = read(self.shades, self.shade_grid.stencil, 0)
            colour = unit(np.concatenate([colour * HISTOGRAM_WEIGHT, layout], axis=1))
        return colour, read(self.hog, self.hog_grid.stencil, 1), read(self.sift, self.sift_grid.stencil, 2)


@compiled
def unit(rows: Floats) -> Floats:
    """Scale each row to unit length, in place. A row of zeros stays so."""
    for n in range(rows.shape[0]):
        total = np.float32(1e-12)
        for i in range(rows.shape[1]):
            total += rows[n, i] * rows[n, i]
        gain = np.float32(1) / np.sqrt(total)
        for i in range(rows.shape[1]):
            rows[n, i] *= gain
    return rows


@compiled
def _count_colours(image: Frame) -> Floats:
    """Each 4 × 4 block's count of pixels in each of the 64 colour bins, as eight planes."""
    rows, columns, _ = image.shape
    counts = np.zeros((LEVELS**3 // LANES, (rows + 3) // 4, (columns + 3) // 4, LANES), np.float32)
    for y in range(rows):
        for x in range(columns):
            red, green, blue = image[y, x, 0] >> 6, image[y, x, 1] >> 6, image[y, x, 2] >> 6
            colour = (red * LEVELS + green) * LEVELS + blue
            counts[colour // LANES, y * counts.shape[1] // rows, x * counts.shape[2] // columns, colour % LANES] += 1
    return counts
