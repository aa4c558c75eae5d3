"""Brushes for building sets and subjects. Pictures here are float32, from 0 to 255."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

Picture = NDArray[Any]
Colour = Sequence[float]
Size = tuple[int, int]
"""Width and height."""


@cache
def photograph(name: str) -> Picture:
    """One of the files inside scikit-image's wheel, as RGB. Its own loaders take far longer to import."""
    data = np.frombuffer((files("skimage") / "data" / name).read_bytes(), np.uint8)
    return np.asarray(cv2.imdecode(data, cv2.IMREAD_COLOR_RGB))


def fit(picture: Picture, size: Size) -> Picture:
    shrinking = size[0] < picture.shape[1] and size[1] < picture.shape[0]
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC).astype(np.float32)


def texture(name: str, size: Size, tile: Size = (512, 512)) -> Picture:
    """A grey photograph, resized to `tile` and mirrored to fill `size`, with a mean of 1."""
    piece = fit(photograph(name)[..., 0], tile)
    filled = np.pad(piece, ((0, max(size[1] - tile[1], 0)), (0, max(size[0] - tile[0], 0))), mode="symmetric")
    return filled[: size[1], : size[0]] / piece.mean()


def clouds(size: Size, cell: Size, random: np.random.Generator, octaves: int = 4) -> Picture:
    """Smooth noise around 0, with blobs of about `cell` and finer detail on them."""
    total = np.zeros((2, 2), np.float32)
    for octave in range(octaves):
        columns, rows = (min(side, 2 + side * 2**octave // step) for side, step in zip(size, cell, strict=True))
        total = fit(total, (columns, rows)) + random.standard_normal((rows, columns), np.float32) * 0.55**octave
    return fit(total, size)


def ramp(values: ArrayLike, stops: dict[float, Colour]) -> Picture:
    """Colour each value by interpolating between `stops`."""
    low, high = min(stops), max(stops)
    table = [np.interp(np.linspace(low, high, 256), list(stops), part) for part in zip(*stops.values(), strict=True)]
    places = np.clip((np.asarray(values) - low) * (255 / (high - low)), 0, 255).astype(np.uint8)
    return np.array(table, np.float32).T.take(places, axis=0)


def tint(shade: Picture, colour: Colour) -> Picture:
    return cv2.merge([np.asarray(shade * part, np.float32) for part in colour])


def soften(picture: Picture, sigma: float) -> Picture:
    return cv2.GaussianBlur(picture, (0, 0), sigma)


def polygon(size: Size, *outlines: ArrayLike) -> Picture:
    """The union of filled outlines, from 0 to 1 with smooth edges."""
    mask = np.zeros(size[::-1], np.uint8)
    for outline in outlines:
        cv2.fillPoly(mask, [np.round(np.asarray(outline) * 16).astype(np.int32)], 255, cv2.LINE_AA, shift=4)
    return mask * np.float32(1 / 255)


def oval(cx: float, cy: float, rx: float, ry: float) -> Picture:
    turn = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    return np.column_stack([cx + rx * np.cos(turn), cy + ry * np.sin(turn)])


def capsule(start: ArrayLike, end: ArrayLike, start_radius: float, end_radius: float) -> Picture:
    """The outline of a tapering rod with round ends."""
    circle = oval(0, 0, 1, 1)
    ends = np.vstack([np.add(circle * start_radius, start), np.add(circle * end_radius, end)])
    return cv2.convexHull(ends.astype(np.float32))[:, 0]


def lay(canvas: Picture, paint: ArrayLike, mask: Picture, at: Size = (0, 0)) -> None:
    """Cover `canvas` with a colour or a picture through `mask`, whose top left corner goes `at`."""
    region = canvas[at[1] : at[1] + mask.shape[0], at[0] : at[0] + mask.shape[1]]
    cover = np.empty_like(region)
    cover[:] = paint
    weight = np.asarray(mask, np.float32)
    region[:] = cv2.blendLinear(cover, region, weight, 1 - weight)


def rounded(mask: Picture, depth: float) -> Picture:
    """How brightly a body with this outline, about `depth` thick, is lit from the upper left."""
    height = soften(mask, depth / 2)
    slope = cv2.Sobel(height, -1, 1, 0, scale=0.10 * depth) + cv2.Sobel(height, -1, 0, 1, scale=0.09 * depth)
    return np.clip(0.5 + 0.5 * height + 0.62 * slope, 0.25, 1.4)


class Cutout:
    """A picture with a transparent surround, built up from back to front."""

    def __init__(self, size: Size) -> None:
        self.size = size
        self.colour = np.zeros((size[1], size[0], 3), np.float32)
        self.alpha = np.zeros((size[1], size[0]), np.float32)

    def add(self, paint: ArrayLike, mask: Picture, at: Size = (0, 0)) -> "Cutout":
        lay(self.colour, paint, mask, at)
        lay(self.alpha, 1.0, mask, at)
        return self

    def solid(self, colour: Colour, depth: float, *outlines: Picture, grain: Picture | None = None) -> None:
        """Add a shaded body. `grain` is a texture of the cutout's size."""
        points = np.vstack(outlines)
        left, top = np.maximum(points.min(axis=0) - depth, 0).astype(int).tolist()
        right, bottom = np.minimum(points.max(axis=0) + depth, self.size).astype(int).tolist()
        mask = polygon((right - left, bottom - top), *(outline - (left, top) for outline in outlines))
        shade = rounded(mask, depth) * (1 if grain is None else grain[top:bottom, left:right])
        self.add(tint(shade, colour), mask, (left, top))

    def pixels(self) -> Picture:
        """RGBA bytes, with the colours premultiplied so that resampling leaves no fringe."""
        return to_bytes(np.dstack([self.colour, 255 * self.alpha]))


def to_bytes(picture: Picture) -> Picture:
    return np.clip(picture + 0.5, 0, 255).astype(np.uint8)
