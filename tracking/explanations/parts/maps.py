"""Maps over the search region: what a box would score at each place."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tracking.figures import style
from tracking.figures.shapes import ColorBar, Heatmap, Picture
from tracking.geometry import Box
from tracking.runs import Run
from tracking.trackers.search.poses import Poses, shifted, size_of
from tracking.trackers.search.records import Search

GRID_SIDE = 25


@dataclass(frozen=True)
class Places:
    """A square grid of box centres within a search's reach. The boxes have the size and angle that it expected."""

    box: Box
    within: NDArray[np.bool_]
    """Which cells the search region holds: all of them, unless it is turned."""
    poses: Poses
    """One for each such cell."""

    @classmethod
    def over(cls, search: Search[Any], side: int = GRID_SIDE) -> "Places":
        origin, radius = search.origin, search.reach * size_of(search.origin)
        steps = np.linspace(-radius, radius, side)
        shifts = np.stack(np.meshgrid(steps, steps), axis=-1)
        turned = (shifts[..., 0] + 1j * shifts[..., 1]) * np.exp(-1j * math.radians(origin[4]))
        cell = steps[1] - steps[0]
        within = np.maximum(abs(turned.real), abs(turned.imag)) <= radius + cell / 2
        return cls(Box.around(origin[0], origin[1], side * cell, side * cell), within, shifted(origin, shifts[within]))

    def heatmap(self, values: ArrayLike, bar: ColorBar) -> Heatmap:
        grid = np.full(self.within.shape, np.nan, np.float32)
        grid[self.within] = values
        return Heatmap(grid, self.box, bar.scale, bar.low, bar.high)


def signed_bar(limit: float, digits: int = 1) -> ColorBar:
    """Centred on zero, and rounded up."""
    limit = max(math.ceil(limit * 10**digits), 1) / 10**digits
    return ColorBar(style.SIGNED, -limit, limit)


def score_bar(run: Run) -> ColorBar:
    """One scale for a whole run, so that colours can be compared between its frames."""
    return signed_bar(max(float(np.percentile(np.abs(run.series[name]), 90)) for name in ("score", "background")))


def translucent(heatmap: Heatmap) -> Picture:
    """A heatmap through which the video shows."""
    image = heatmap.rgba()
    image[..., 3] //= 2
    return Picture(image, heatmap.box, smooth=True)
