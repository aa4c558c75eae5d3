"""The three features of a box (section 5.1): an RGB histogram, HoG and SIFT. Each has unit length."""

import numpy as np
from numpy.typing import NDArray

from tracking.trackers.parts.compiled import compiled
from tracking.trackers.parts.planes import EDGES, SHADES, SLOPES, Planes, fine_grid
from tracking.trackers.parts.poses import Floats, Poses
from tracking.trackers.parts.region import Stencil

Features = tuple[Floats, ...]
"""One (N, length) array for each of `FEATURES`."""

LEVELS, HISTOGRAM_SIDE = 4, 10
"""Bins along each of red, green and blue, and pixels counted along each side of the box."""

FINE_CELLS = (5, 8, 5)
"""Cells a side of the fine grids of shades, HoG and SIFT."""

HISTOGRAM_WEIGHT = 0.5
"""The histogram's length beside the grid of shades, whose length is 1."""

_PAPER_GRIDS = tuple(Stencil.grid(plane, 4, 4, split=2) for plane in (EDGES, SLOPES))


def describe(planes: Planes, poses: Poses, fine: bool, mirrored: bool = False) -> Features:
    """The paper gives only the lengths, 64, 128 and 128: read as 4×4×4 bins, and 4×4 cells of 8 orientations."""
    colours = histograms(planes.region.patches(poses, HISTOGRAM_SIDE))
    if not fine:
        return colours, *(unit(planes.read(grid, poses, mirrored)) for grid in _PAPER_GRIDS)
    layout, hog, sift = (
        unit(planes.read(fine_grid(plane, FINE_CELLS[plane], planes.region.target), poses, mirrored))
        for plane in (SHADES, EDGES, SLOPES)
    )
    return unit(np.concatenate([colours * HISTOGRAM_WEIGHT, layout], axis=1)), hog, sift


@compiled
def histograms(patches: NDArray[np.uint8]) -> Floats:
    """The square root of each patch's RGB histogram, so that one large flat area does not outweigh the rest."""
    count, side = patches.shape[:2]
    shares, pixels = np.zeros((count, LEVELS**3), np.float32), patches.reshape(count, -1, 3)
    for n in range(count):
        for i in range(side * side):
            red, green, blue = pixels[n, i, 0] >> 6, pixels[n, i, 1] >> 6, pixels[n, i, 2] >> 6
            shares[n, np.uintp((red * LEVELS + green) * LEVELS + blue)] += np.float32(1 / (side * side))
    return np.sqrt(shares)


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


def dot_products(first: Features, second: Features) -> Floats:
    """(3, N, S): each feature's Gram matrix, which its four kernels share."""
    products = np.empty((len(first), len(first[0]), len(second[0])), np.float32)
    for rows, columns, out in zip(first, second, products, strict=True):
        np.matmul(rows, columns.T, out=out)
    return products
