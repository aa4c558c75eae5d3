"""Planes of eight channels each, computed once a frame over the search region."""

import math

import cv2
import numpy as np

from tracking.geometry import Frame
from tracking.trackers.search.compiled import LANES, compiled
from tracking.trackers.search.poses import Floats
from tracking.trackers.search.region import STRIDE, pooled

SHADES = ("light", "dark", "red", "green", "yellow", "blue", "object", "background")
"""The channels of `shades`."""

_LANE = np.arange(LANES)
MIRRORED = np.array([_LANE, -_LANE % LANES, (LANES // 2 - _LANE) % LANES])
"""For shades, edges and slopes: the channel that each one becomes in a mirror."""

NOISE = 2.0
"""Contrast, in grey levels, below which normalising stops amplifying."""

CLIP = 0.5
CHROMA_GAIN = 6.0


def orientations(image: Frame) -> tuple[Floats, Floats]:
    """Gradient strength in eight bins over 180° (edges), and in eight over 360° (slopes)."""
    strength, angle = cv2.cartToPolar(*_gradient(image))
    return _bin_orientations(np.asarray(strength), np.asarray(angle))


def normalised(plane: Floats, block: tuple[float, float]) -> Floats:
    """Divide pooled orientations by the gradient energy of the block around them, and clip, as HoG does."""
    return _divide(plane, pooled(_energy(plane), *block))


def shades(image: Frame, objectness: Floats, surround: tuple[float, float], weight: float) -> Floats:
    """Each pixel's `SHADES`. `objectness` runs from −1 to 1; light and dark are relative to the `surround`."""
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY).astype(np.float32)
    window = (2 * round(surround[0] / 2) + 1, 2 * round(surround[1] / 2) + 1)
    relief = grey - cv2.blur(grey, window)
    contrast = np.asarray(cv2.blur(np.abs(relief), window))
    return _rectify(image, relief, contrast, objectness, np.float32(weight))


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
def _divide(plane: Floats, energy: Floats) -> Floats:
    flat, gains = plane.ravel(), np.float32(1) / np.sqrt(energy.ravel() + np.float32(NOISE**2))
    out = np.empty_like(flat)
    for i in range(len(gains)):
        for lane in range(LANES):
            out[i * LANES + lane] = min(flat[i * LANES + lane] * gains[i], np.float32(CLIP))
    return out.reshape(plane.shape)


@compiled
def _rectify(image: Frame, relief: Floats, contrast: Floats, objectness: Floats, weight: np.float32) -> Floats:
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
            belief = weight * objectness[y, x]
            plane[y, x, 0], plane[y, x, 1] = max(light, zero), max(-light, zero)
            plane[y, x, 2], plane[y, x, 3] = max(redness, zero), max(-redness, zero)
            plane[y, x, 4], plane[y, x, 5] = max(yellowness, zero), max(-yellowness, zero)
            plane[y, x, 6], plane[y, x, 7] = max(belief, zero), max(-belief, zero)
    return plane
