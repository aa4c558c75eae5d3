"""Boxes, their overlap, and crops.

Coordinates are continuous and 0-based: the first pixel covers [0, 1) × [0, 1).
Angles are in degrees, clockwise on the screen, about the box's centre.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tracking.errors import InputError

Frame = NDArray[np.uint8]
"""An RGB image, (height, width, 3)."""

Boxes = NDArray[np.float64]
"""Rows of x, y, width, height, (N, 4). A row of NaN means that the target is absent."""

SMALLEST_SIDE = 2.0


class Box(NamedTuple):
    """An upright rectangle, by its top-left corner and size."""

    x: float
    y: float
    w: float
    h: float

    @classmethod
    def around(cls, cx: float, cy: float, w: float, h: float) -> "Box":
        return cls(float(cx - w / 2), float(cy - h / 2), float(w), float(h))

    @property
    def center(self) -> tuple[float, float]:
        return self.x + self.w / 2, self.y + self.h / 2

    @property
    def size(self) -> float:
        """The side of the square with the same area."""
        return math.sqrt(self.w * self.h)


def start_box(values: Iterable[float], width: int, height: int) -> Box:
    """Check that a tracker can start from `values` on a frame of this size."""
    try:
        box = Box(*(float(value) for value in values))
    except (TypeError, ValueError):
        raise InputError(f"A box is four numbers (x, y, width, height), not {values!r}.") from None
    shown = "The box " + ", ".join(f"{value:g}" for value in box)
    if not all(map(math.isfinite, box)):
        raise InputError(f"{shown} is not four finite numbers. Start on a frame where the target is visible.")
    if min(box.w, box.h) < SMALLEST_SIDE:
        raise InputError(f"{shown} is too small: its width and height must be at least {SMALLEST_SIDE:g} pixels.")
    if min(box.x + box.w, width) - max(box.x, 0) < 1 or min(box.y + box.h, height) - max(box.y, 0) < 1:
        raise InputError(f"{shown} lies outside the {width}×{height} frame.")
    if box.w > 2 * width or box.h > 2 * height:
        raise InputError(f"{shown} is more than twice as large as the {width}×{height} frame.")
    return box


def centers(boxes: ArrayLike) -> NDArray[np.float64]:
    """The centres of (..., 4) boxes, (..., 2)."""
    array = np.asarray(boxes, float)
    return array[..., :2] + array[..., 2:] / 2


def intersection(first: ArrayLike, second: ArrayLike) -> NDArray[np.float64]:
    """The area that (..., 4) boxes share, broadcast against each other."""
    a, b = np.asarray(first, float), np.asarray(second, float)
    sides = np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])
    sides = np.maximum(sides, 0)
    return sides[..., 0] * sides[..., 1]


def overlap(first: ArrayLike, second: ArrayLike) -> NDArray[np.float64]:
    """Intersection over union of (..., 4) boxes, broadcast against each other. NaN where either is absent."""
    a, b = np.asarray(first, float), np.asarray(second, float)
    shared = intersection(a, b)
    union = a[..., 2] * a[..., 3] + b[..., 2] * b[..., 3] - shared
    return np.minimum(shared / np.maximum(union, np.finfo(float).tiny), 1.0)


def corners(box: Box, angle: float = 0.0) -> NDArray[np.float64]:
    """The four corners of a box turned by `angle`, clockwise from the top left, (4, 2)."""
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    upright = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * (box.w / 2, box.h / 2)
    return upright @ np.array([(cos, sin), (-sin, cos)]) + box.center


def crop(frame: Frame, box: Box, size: tuple[int, int], angle: float = 0.0, smooth: bool = True) -> Frame:
    """Resample a box, turned by `angle`, to `size` (width, height). Beyond the frame, its edge repeats.

    The cost depends on `size` alone, however large the box or the frame.
    """
    import cv2

    width, height = size
    # Reading twice as densely and averaging keeps fine texture from aliasing in a large box.
    density = 2 if smooth and box.w * box.h > 2.25 * width * height else 1
    columns, rows = width * density, height * density
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    (cx, cy), across, down = box.center, box.w / columns, box.h / rows
    u, v = across * (1 - columns) / 2, down * (1 - rows) / 2
    to_frame = np.array(
        [
            (cos * across, -sin * down, cx - 0.5 + cos * u - sin * v),
            (sin * across, cos * down, cy - 0.5 + sin * u + cos * v),
        ]
    )
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    patch = cv2.warpAffine(frame, to_frame, (columns, rows), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(patch if density == 1 else cv2.resize(patch, size, interpolation=cv2.INTER_AREA), np.uint8)
