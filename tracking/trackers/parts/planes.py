"""Three planes of eight channels, computed once a frame over the search region. Every feature is read from them."""

import math
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from tracking.geometry import Frame
from tracking.trackers.parts.compiled import LANES, compiled
from tracking.trackers.parts.poses import Floats, Poses
from tracking.trackers.parts.region import CONTEXT, RESOLUTION, STRIDE, Region, Shape, Stencil, pooled

SHADES, EDGES, SLOPES = range(3)
CHANNELS = (
    ("light", "dark", "red", "green", "yellow", "blue", "object", "background"),
    tuple(f"edge {22.5 * lane:g}°" for lane in range(LANES)),
    tuple(f"slope {45 * lane}°" for lane in range(LANES)),
)
"""Each plane's channels. The angles are the gradient's: edges are HoG's unsigned ones, and slopes SIFT's signed."""

OBJECT = CHANNELS[SHADES].index("object")

_LANE = np.arange(LANES)
MIRRORED = np.array([_LANE, -_LANE % LANES, (LANES // 2 - _LANE) % LANES])
"""For each plane, the channel that each one becomes in a mirror."""

CELL = 0.16
"""The side, in target sizes, of the square over which every pixel of a plane is a mean."""

BLOCK = 2.2
"""The side, in cells, of the block over which gradients are normalised."""

NOISE, FAINT = 2.0, 0.3
"""Normalising stops amplifying below this contrast in grey levels, and below this share of the region's energy."""

SHADE_CONTEXT = 0.3
CLIP, CHROMA_GAIN, OBJECT_GAIN = 0.5, 6.0, 2.4
GRADIENT_MASK = 0.45
"""How far gradients count for more where the object map says target, and for less where it says background."""


@dataclass(frozen=True)
class Planes:
    region: Region
    object_map: Floats
    """(rows, columns): from −1 for a pixel of the background to 1 for one of the target."""
    values: Floats
    """(3, rows, columns, LANES)"""

    @classmethod
    def of(cls, region: Region, picture: Frame, object_map: Floats, mapped: bool) -> "Planes":
        """`picture` is the region, reduced. The planes show the object map only if they are `mapped`."""
        cell, values = CELL * RESOLUTION / STRIDE, np.empty((3, *object_map.shape, LANES), np.float32)
        for plane, out in zip(
            (shades(picture, object_map, OBJECT_GAIN * mapped), *orientations(region.image)), values, strict=True
        ):
            pooled(plane, cell, cell, out)
        _normalise(values, pooled(_energy(values[EDGES]), BLOCK * cell, BLOCK * cell))
        return cls(region, object_map, values)

    def read(self, stencil: Stencil, poses: Poses, mirrored: bool = False) -> Floats:
        """(N, G × LANES): each pose's readings, or its mirror image's."""
        return self.region.read(self.values, stencil, poses, MIRRORED[stencil.planes[:, 0]] if mirrored else None)


def grid_shape(cells: int, target: Shape) -> tuple[int, int]:
    """The columns and rows of about `cells` squared cells, nearly square, over the box and its context."""
    columns = round(cells * math.sqrt((target[0] + CONTEXT * RESOLUTION) / (target[1] + CONTEXT * RESOLUTION)))
    return columns, round(cells * cells / columns)


def extent_of(plane: int, target: Shape) -> Shape:
    """How many box widths and heights fine features cover. Shades see further, to tell the target from its ground."""
    margin = RESOLUTION * (SHADE_CONTEXT if plane == SHADES else CONTEXT)
    return 1 + margin / target[0], 1 + margin / target[1]


@lru_cache(maxsize=64)
def fine_grid(plane: int, cells: int, target: Shape) -> Stencil:
    return Stencil.grid(plane, *grid_shape(cells, target), extent_of(plane, target))


def orientations(image: Frame) -> tuple[Floats, Floats]:
    """Gradient strength in eight bins over 180° (edges), and in eight over 360° (slopes)."""
    strength, angle = cv2.cartToPolar(*_gradient(image))
    return _bin_orientations(np.asarray(strength), np.asarray(angle))


def shades(picture: Frame, object_map: Floats, gain: float) -> Floats:
    """Each pixel's shades. Light and dark are relative to a surround of the target's size."""
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY).astype(np.float32)
    window = (RESOLUTION // STRIDE | 1,) * 2
    relief = grey - cv2.blur(grey, window)
    return _rectify(picture, relief, np.asarray(cv2.blur(np.abs(relief), window)), object_map, np.float32(gain))


@compiled
def _gradient(image: Frame) -> tuple[Floats, Floats]:
    """Central differences in whichever colour channel changes most."""
    rows, columns, _ = image.shape
    across, down = np.zeros((rows, columns), np.float32), np.zeros((rows, columns), np.float32)
    flat = image.reshape(rows, columns * 3)
    dx, dy = np.zeros(columns * 3 - 6, np.float32), np.zeros(columns * 3 - 6, np.float32)
    for y in range(1, rows - 1):
        left, right, above, below = flat[y], flat[y, 6:], flat[y - 1, 3:], flat[y + 1, 3:]
        for i in range(len(dx)):
            dx[i], dy[i] = np.float32(right[i]) - np.float32(left[i]), np.float32(below[i]) - np.float32(above[i])
        for x in range(columns - 2):
            best_x, best_y = dx[3 * x], dy[3 * x]
            for channel in range(1, 3):
                gx, gy = dx[3 * x + channel], dy[3 * x + channel]
                stronger = gx * gx + gy * gy > best_x * best_x + best_y * best_y
                best_x, best_y = (gx if stronger else best_x), (gy if stronger else best_y)
            across[y, x + 1], down[y, x + 1] = best_x, best_y
    return across, down


@compiled
def _bin_orientations(strength: Floats, angle: Floats) -> tuple[Floats, Floats]:
    rows, columns = strength.shape
    edges = np.zeros((rows // STRIDE, columns // STRIDE, LANES), np.float32)
    slopes = np.zeros_like(edges)
    for y in range(rows):
        for x in range(columns):
            amount = strength[y, x] * np.float32(1 / STRIDE**2)
            turn = angle[y, x] * np.float32(LANES / (2 * math.pi))
            row, column = np.uintp(y // STRIDE), np.uintp(x // STRIDE)
            _vote(slopes, row, column, turn, amount)
            _vote(edges, row, column, turn + turn, amount)
    return edges, slopes


@compiled
def _vote(plane: Floats, row: np.uintp, column: np.uintp, position: np.float32, amount: np.float32) -> None:
    """Share an amount between the two bins on either side of a position."""
    low = np.int32(position)
    upper = amount * (position - np.float32(low))
    plane[row, column, low & (LANES - 1)] += amount - upper
    plane[row, column, (low + 1) & (LANES - 1)] += upper


@compiled
def _energy(plane: Floats) -> Floats:
    flat = plane.ravel()
    energy = np.empty(len(flat) // LANES, np.float32)
    for i in range(len(energy)):
        total = np.float32(0)
        for lane in range(LANES):
            total += flat[i * LANES + lane] * flat[i * LANES + lane]
        energy[i] = total
    return energy.reshape(plane.shape[:2])


@compiled
def _normalise(values: Floats, energy: Floats) -> None:
    """Divide gradients by their block's energy and clip them, as HoG does. Slopes are square-rooted, as in RootSIFT."""
    shade, edge, slope = values[SHADES].ravel(), values[EDGES].ravel(), values[SLOPES].ravel()
    gains = np.float32(1) / np.sqrt(energy.ravel() + np.float32(NOISE**2 + FAINT * energy.mean()))
    spread, favour = np.empty_like(edge), np.empty_like(edge)
    for i in range(len(gains)):
        weight = np.float32(1) + np.float32(GRADIENT_MASK / OBJECT_GAIN) * (
            shade[i * LANES + OBJECT] - shade[i * LANES + OBJECT + 1]
        )
        for lane in range(LANES):
            spread[i * LANES + lane], favour[i * LANES + lane] = gains[i], weight
    for i in range(len(edge)):
        edge[i] = min(edge[i] * spread[i], np.float32(CLIP)) * favour[i]
    for i in range(len(slope)):
        slope[i] = np.sqrt(max(slope[i] * spread[i], np.float32(0))) * np.float32(0.7) * favour[i]


@compiled
def _rectify(image: Frame, relief: Floats, contrast: Floats, object_map: Floats, weight: np.float32) -> Floats:
    rows, columns = relief.shape
    plane = np.empty((rows, columns, LANES), np.float32)
    zero, one = np.float32(0), np.float32(1)
    for y in range(rows):
        for x in range(columns):
            red, green, blue = np.float32(image[y, x, 0]), np.float32(image[y, x, 1]), np.float32(image[y, x, 2])
            gain = np.float32(CHROMA_GAIN) / (red + green + blue + np.float32(60))
            light = min(max(relief[y, x] / (np.float32(2) * contrast[y, x] + np.float32(NOISE)), -one), one)
            redness = min(max((red - green) * gain, -one), one)
            yellowness = min(max(((red + green) * np.float32(0.5) - blue) * gain, -one), one)
            belief = weight * object_map[y, x]
            plane[y, x, 0], plane[y, x, 1] = max(light, zero), max(-light, zero)
            plane[y, x, 2], plane[y, x, 3] = max(redness, zero), max(-redness, zero)
            plane[y, x, 4], plane[y, x, 5] = max(yellowness, zero), max(-yellowness, zero)
            plane[y, x, 6], plane[y, x, 7] = max(belief, zero), max(-belief, zero)
    return plane
