"""A toy: one of a tracker's ideas on a few points in a plane, which can be dragged."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass

import numpy as np
from numpy.typing import NDArray

from tracking.figures.inspection.panel import Panel
from tracking.figures.player import legend_json
from tracking.figures.shapes import Json
from tracking.geometry import Box

Points = NDArray[np.float64]

PLANE = Box(0, 0, 100, 100)
FIELD_SIDE = 50
FIELD = (np.stack(np.meshgrid(*[np.arange(FIELD_SIDE) + 0.5] * 2), axis=-1) * PLANE.w / FIELD_SIDE).reshape(-1, 2)
"""The centres of a field's cells, row by row."""


@dataclass(frozen=True)
class Handle:
    """How one of the points is drawn."""

    color: str
    radius: float = 2.0
    label: str = ""
    square: bool = False


@dataclass(frozen=True, eq=False)
class Toy:
    size: tuple[float, float]
    """Of all that it draws: the plane, and anything beside it."""
    points: Points
    """(N, 2), as it starts."""
    limits: Points
    """(N, 2, 2): each point's least and greatest x and y."""
    choices: Mapping[str, Mapping[str, str]]
    """For each row of buttons, its options' labels."""
    build: Callable[[Points, Sequence[str]], tuple[Panel, Sequence[Handle]]]
    """From the points, and one option of each row. The panel's map and shapes lie under the handles."""

    def placed(self, text: str) -> Points:
        """The points that a link gives, or else those of the start."""
        with suppress(ValueError):
            points = np.nan_to_num(np.array(text.split(","), float)).reshape(self.points.shape)
            return points.clip(self.limits[:, 0], self.limits[:, 1])
        return self.points

    def chosen(self, text: str) -> list[str]:
        """One option of each row, from any of them with commas between."""
        return [
            next((name for name in text.split(",") if name in row), next(iter(row))) for row in self.choices.values()
        ]

    def shown(self, points: Points, chosen: Sequence[str]) -> tuple[Panel, Json]:
        """The panel, and what assets/player/toy.js draws."""
        panel, handles = self.build(points, chosen)
        assert panel.map
        return panel, {
            "size": self.size,
            "shapes": [shape.to_json() for shape in (panel.map, *panel.shapes)],
            "legend": legend_json(panel.map.label, panel.map.bar),
            "handles": [
                asdict(handle) | {"at": point, "limits": limits}
                for handle, point, limits in zip(handles, points.tolist(), self.limits.tolist(), strict=True)
            ],
        }


def in_plane(count: int) -> Points:
    """The limits of points that may go anywhere in the plane."""
    return np.tile([(3.0, 3.0), (PLANE.w - 3, PLANE.h - 3)], (count, 1, 1))
