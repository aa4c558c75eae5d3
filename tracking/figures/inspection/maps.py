"""Maps over the picture: their colours, their values under the pointer, and the grid that a score map tries."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tracking.figures import style
from tracking.figures.inspection.panel import Focus, Panel
from tracking.figures.shapes import ColorBar, Heatmap, Picture, Regions, Shape
from tracking.geometry import Box, Boxes

GRID_SIDE = 25
DIGITS = 3
"""Of a map's largest value, under the pointer."""


@dataclass(frozen=True)
class Places:
    """Boxes of one size, whose centres form a square grid."""

    box: Box
    """Each centre is the middle of one of its cells."""
    boxes: Boxes
    """(side², 4), row by row."""

    @classmethod
    def around(cls, box: Box, radius: float, side: int = GRID_SIDE) -> "Places":
        steps = np.linspace(-radius, radius, side)
        shifts = np.stack(np.meshgrid(steps, steps, 0, 0), axis=-1).reshape(-1, 4)
        return cls(Box.around(*box.center, *[side * (steps[1] - steps[0])] * 2), shifts + box)

    def heatmap(self, values: ArrayLike, label: str = "", bar: ColorBar | None = None) -> Heatmap:
        return heatmap(np.reshape(values, (math.isqrt(len(self.boxes)), -1)), self.box, label, bar)


def heatmap(values: ArrayLike, box: Box, label: str = "", bar: ColorBar | None = None) -> Heatmap:
    """Coloured by `bar`, or else by one that fits the values."""
    grid = np.asarray(values, np.float32)
    return recolored(Heatmap(np.where(np.isfinite(grid), grid, np.nan), box, label=label), bar or fitted_bar([grid]))


def recolored(shape: Heatmap, bar: ColorBar) -> Heatmap:
    return replace(shape, scale=bar.scale, low=bar.low, high=bar.high)


def fitted_bar(maps: Iterable[ArrayLike]) -> ColorBar:
    """Centred on zero if the values lie well to both sides of it, and otherwise from the least to the greatest."""
    values = np.concatenate([[], *map(np.ravel, maps)])
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
    if min(-low, high) > 0.15 * max(-low, high):
        return signed_bar(max(-low, high))
    return ColorBar(style.MAGNITUDE, low, high if high > low else low + 1)


def signed_bar(limit: float) -> ColorBar:
    """Centred on zero, and rounded up to two digits."""
    unit = 10.0 ** (math.floor(math.log10(limit or 1)) - 1)
    limit = max(math.ceil(limit / unit), 1) * unit
    return ColorBar(style.SIGNED, -limit, limit)


def translucent(shape: Heatmap, opacity: float = 0.6) -> Picture:
    """A heatmap through which the video shows."""
    image = shape.rgba()
    image[..., 3] = image[..., 3] * opacity
    return Picture(image, shape.box, shape.smooth)


def readout(shape: Heatmap) -> Regions:
    """Shows a heatmap's value under the pointer."""
    values = np.asarray(shape.values, float)
    known = np.isfinite(values)
    decimals = DIGITS - 1 - math.floor(math.log10(np.abs(values[known]).max(initial=0) or 1))
    levels, positions = np.unique(values[known].round(decimals) + 0.0, return_inverse=True)
    labels: NDArray[np.intp] = np.full(values.shape, -1)
    labels[known] = positions
    return Regions(labels, shape.box, [f"{shape.label} {level:g}".strip() for level in levels])


def on_video(shape: Heatmap) -> list[Shape]:
    return [translucent(shape), readout(shape)]


def on_player(panel: Panel | None, focus: Focus) -> dict[str, Any]:
    """The player's arguments that draw a panel on the video."""
    if panel is None or panel.map is None:
        return {"shapes": panel.shapes if panel else ()}
    legend = f"{panel.map.label}, frame {focus.number}", panel.map.bar
    return {"shapes": [*on_video(panel.map), *panel.shapes], "legends": [legend]}
