"""Segmenting the surrounding region into superpixels, and describing each (section 2.2)."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from tracking.geometry import Frame
from tracking.trackers.parts.compiled import compiled
from tracking.trackers.parts.planes import orientations
from tracking.trackers.parts.poses import Floats
from tracking.trackers.parts.region import RESOLUTION, STRIDE, Region

Labels = NDArray[np.int32]

SIZE, COMPACTNESS = 0.18, 15.0
"""A superpixel's typical side in target sizes, and SLIC's balance of shape against colour."""

SLIC_ROUNDS = 2
TEMPLATE_SIDE = 8


@dataclass(frozen=True)
class Superpixels:
    labels: Labels
    """Each pixel's superpixel, over the region at the resolution of the feature planes."""
    areas: Floats
    features: Floats
    """f: (superpixels, length)"""
    colours: NDArray[np.uint8]
    """Each superpixel's RGB colour."""


def draw_templates(count: int, random: np.random.Generator) -> Floats:
    """Haar-like templates: 2 to 4 random rectangles with weights in (0, 1], in a superpixel's own coordinates."""
    templates = np.full((count, TEMPLATE_SIDE, TEMPLATE_SIDE), 1e-3, np.float32)
    for template in templates:
        for _ in range(random.integers(2, 5)):
            width, height = random.integers(TEMPLATE_SIDE // 2, TEMPLATE_SIDE + 1, 2)
            x, y = random.integers(0, (TEMPLATE_SIDE - width + 1, TEMPLATE_SIDE - height + 1))
            template[y : y + height, x : x + width] += 1 - random.random()
    return templates


_FLAT = np.ones((1, TEMPLATE_SIDE, TEMPLATE_SIDE), np.float32)


def segment(region: Region, picture: Frame, feature: str, templates: Floats) -> Superpixels:
    """The reduced region's superpixels, with the Haar-like feature or one of Table 4's others."""
    lab = cv2.cvtColor(picture, cv2.COLOR_RGB2Lab).astype(np.float32)
    lab[..., 0] *= 100 / 255
    labels, centres = slic(np.ascontiguousarray(lab.transpose(2, 0, 1)), SIZE * RESOLUTION / STRIDE, COMPACTNESS)
    areas = np.bincount(labels.ravel(), minlength=len(centres)).astype(np.float32)
    if feature == "haar":
        features = _describe(labels, len(areas), lab, templates) * np.float32(0.01 / np.sqrt(len(templates)))
    elif feature == "grey":
        features = _describe(labels, len(areas), lab[..., :1] / np.float32(100), _FLAT)
    elif feature == "hsi":
        features = _describe(labels, len(areas), _hsi_bins(picture), _FLAT) * np.float32(0.15)
    else:
        quadrants = np.kron(np.eye(4).reshape(4, 2, 2), np.ones((TEMPLATE_SIDE // 2,) * 2)).astype(np.float32) + 1e-3
        features = _describe(labels, len(areas), orientations(region.image)[1], quadrants)
        features = np.sqrt(features / (features.sum(axis=1, keepdims=True) + 1)) * np.float32(0.12)
    colours = cv2.cvtColor((centres[None] * (2.55, 1, 1)).astype(np.uint8), cv2.COLOR_Lab2RGB)[0]
    return Superpixels(labels, areas, features, colours)


def _hsi_bins(picture: Frame) -> Floats:
    """Each pixel's vote in eight bins each of hue, saturation and intensity."""
    hue = cv2.cvtColor(picture, cv2.COLOR_RGB2HSV_FULL)[..., 0]
    intensity = picture.mean(axis=2)
    saturation = 255 * (1 - picture.min(axis=2) / np.maximum(intensity, 1))
    bins = np.stack([hue, saturation, intensity], axis=-1).astype(np.intp) // 32
    return np.eye(8, dtype=np.float32)[bins].reshape(*hue.shape, 24)


@compiled
def slic(lab: Floats, step: float, compactness: float) -> tuple[Labels, Floats]:
    """SLIC: k-means on (3, rows, columns) colour and position, each centre looking one step around itself.

    Returns the labels and each centre's colour.
    scikit-image's gives like superpixels in as many rounds, but takes as long as all the rest of a frame.
    """
    _, rows, columns = lab.shape
    down, across = max(round(rows / step), 1), max(round(columns / step), 1)
    labels, nearest = np.empty((rows, columns), np.int32), np.empty((rows, columns), np.float32)
    for y in range(rows):
        for x in range(columns):
            labels[y, x] = y * down // rows * across + x * across // columns
    colours = np.zeros((down * across, 3), np.float32)
    stiffness = np.float32((compactness / step) ** 2)
    for _ in range(SLIC_ROUNDS):
        sums = np.zeros((down * across, 6), np.float32)
        for y in range(rows):
            for x in range(columns):
                k = np.uintp(labels[y, x])
                sums[k, 0] += lab[0, y, x]
                sums[k, 1] += lab[1, y, x]
                sums[k, 2] += lab[2, y, x]
                sums[k, 3] += y
                sums[k, 4] += x
                sums[k, 5] += 1
                nearest[y, x] = 1e30
        for centre in range(len(sums)):
            if sums[centre, 5] == 0:
                continue
            share = np.float32(1) / sums[centre, 5]
            light, a, b = sums[centre, 0] * share, sums[centre, 1] * share, sums[centre, 2] * share
            colours[centre, 0], colours[centre, 1], colours[centre, 2] = light, a, b
            cy, cx = sums[centre, 3] * share, sums[centre, 4] * share
            for row in range(np.uintp(max(cy - step + 1, 0)), np.uintp(min(cy + step + 1, rows))):
                for column in range(np.uintp(max(cx - step + 1, 0)), np.uintp(min(cx + step + 1, columns))):
                    dl, da, db = lab[0, row, column] - light, lab[1, row, column] - a, lab[2, row, column] - b
                    dy, dx = np.float32(row) - cy, np.float32(column) - cx
                    distance = dl * dl + da * da + db * db + stiffness * (dy * dy + dx * dx)
                    closer = distance < nearest[row, column]
                    labels[row, column] = np.int32(centre) if closer else labels[row, column]
                    nearest[row, column] = min(distance, nearest[row, column])
    return labels, colours


@compiled
def _describe(labels: Labels, count: int, plane: Floats, templates: Floats) -> Floats:
    """Each superpixel's mean of each channel under each template, stretched over the superpixel's bounds."""
    rows, columns, channels = plane.shape
    bounds = np.empty((count, 4), np.int32)
    for k in range(count):
        bounds[k, 0], bounds[k, 1], bounds[k, 2], bounds[k, 3] = rows, columns, 0, 0
    for y in range(rows):
        for x in range(columns):
            k = labels[y, x]
            bounds[k, 0], bounds[k, 1] = min(bounds[k, 0], y), min(bounds[k, 1], x)
            bounds[k, 2], bounds[k, 3] = max(bounds[k, 2], y + 1), max(bounds[k, 3], x + 1)
    sums, totals = (
        np.zeros((count, len(templates) * channels), np.float32),
        np.zeros((count, len(templates)), np.float32),
    )
    for y in range(rows):
        for x in range(columns):
            k = labels[y, x]
            v = np.uintp((y - bounds[k, 0] + 0.5) * TEMPLATE_SIDE / (bounds[k, 2] - bounds[k, 0]))
            u = np.uintp((x - bounds[k, 1] + 0.5) * TEMPLATE_SIDE / (bounds[k, 3] - bounds[k, 1]))
            for template in range(len(templates)):
                weight = templates[template, v, u]
                totals[k, template] += weight
                for channel in range(channels):
                    sums[k, template * channels + channel] += weight * plane[y, x, channel]
    for k in range(count):
        for i in range(sums.shape[1]):
            sums[k, i] /= max(totals[k, i // channels], np.float32(1e-9))
    return sums
