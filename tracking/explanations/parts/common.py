"""What the views of both papers' trackers are made of."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from tracking.figures import style
from tracking.figures.inspection.maps import GRID_SIDE, Places
from tracking.figures.inspection.panel import Focus
from tracking.figures.shapes import ColorBar, Heatmap, Line, Rect, Shape
from tracking.geometry import Box, corners
from tracking.runs import Run
from tracking.trackers.parts.internals import PartInternals
from tracking.trackers.parts.model import Model, Scorer
from tracking.trackers.parts.poses import Pose, Poses, box_of, pose_of, shifted, size_of
from tracking.trackers.parts.region import Region

Searched = PartInternals[Any, Any]
Labelled = tuple[Poses, NDArray[np.bool_]]

_CIRCLE = np.exp(1j * np.linspace(0, 2 * np.pi, 48, endpoint=False)).view(float).reshape(-1, 2)


@dataclass(frozen=True)
class Paper:
    """What the shared views must ask of each tracker."""

    symbol: Callable[[Any], str]
    """From the internals: the score's symbol, which is the paper's only where the score is."""
    examples: Callable[[Any], Labelled | None]
    """From the internals: the boxes that the frame gave to learn from, and which of them are the target."""
    updated_on: Callable[[Focus], int]
    """The frame at whose end the model that scored this one was made."""

    def update_note(self, focus: Focus) -> str:
        return f"Model from the update after frame {focus.run.sequence.start + self.updated_on(focus)}."

    def earlier(self, focus: Focus) -> Any | None:
        """The model before that update. None if it was the first."""
        update = Focus(focus.run, self.updated_on(focus))
        return None if update.started else searched(update).model


def searched(focus: Focus) -> Searched:
    return focus.of(PartInternals)


def result_pose(internals: Searched) -> Pose:
    return pose_of(internals.box, internals.step.angle)


def having(switch: str) -> Callable[[Run], bool]:
    """Whether a run has an optional part on any of its frames."""

    def applies(run: Run) -> bool:
        settings = (run.parameters_at(frame) for frame in (0, *(each.frame for each in run.recipe.interventions)))
        return any(switch in each.in_use() and getattr(each, switch) for each in settings)

    return applies


@dataclass(frozen=True)
class Grid:
    """Boxes of the size and angle that a search expected, all over its region."""

    places: Places
    within: NDArray[np.bool_]
    """Which places the region holds: all of them, unless it is turned."""
    poses: Poses
    origin: Pose
    reach: float

    @classmethod
    def over(cls, internals: Searched, side: int = GRID_SIDE) -> "Grid":
        origin, reach = internals.search.origin, max(internals.search.reach, internals.model.settings.reach)
        places = Places.around(box_of(origin), reach * size_of(origin), side)
        shifts = places.boxes[:, :2] - box_of(origin)[:2]
        turned = (shifts[:, 0] + 1j * shifts[:, 1]) * np.exp(-1j * math.radians(origin[4]))
        within = np.maximum(abs(turned.real), abs(turned.imag)) <= places.box.w / 2
        return cls(places, within, shifted(origin, shifts[within]), origin, reach)

    def scorer(self, internals: Searched, model: Model[Scorer] | None = None) -> Any:
        """Of this frame's model, or of another."""
        if model is None and internals.search.reach == self.reach:
            return internals.search.scorer
        return (model or internals.model).on(internals.frame, self.origin, self.reach)

    def heatmap(self, values: ArrayLike, label: str, bar: ColorBar | None = None) -> Heatmap:
        grid = np.full(len(self.within), np.nan)
        grid[self.within] = values
        return self.places.heatmap(grid, label, bar)


def upright(cells: np.ndarray, region: Region, beyond: float, fineness: int = 1) -> tuple[np.ndarray, Box]:
    """A picture of a region, as one of the upright box around it, with `fineness` cells for each of its own."""
    if not region.angle:
        return cells.repeat(fineness, axis=0).repeat(fineness, axis=1), region.box
    points = corners(region.box, region.angle)
    box, side = Box(*points.min(axis=0), *np.ptp(points, axis=0)), fineness * max(cells.shape)
    across, down = box.w / side, box.h / side
    to_frame = np.array([(across, 0, box.x + across / 2), (0, down, box.y + down / 2), (0, 0, 1)])
    to_cells = region.from_frame @ to_frame * np.array(cells.shape[::-1])[:, None] - (0, 0, 0.5)
    flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(cells, to_cells, (side, side), flags=flags, borderValue=beyond)), box


def outline(pose: Pose, color: str, width: float = 2, **options: Any) -> Rect:
    return Rect(box_of(pose), color, angle=float(pose[4]), width=width, **options)


def circle(pose: Pose, reach: float, color: str) -> Line:
    return Line(pose[:2] + _CIRCLE * reach * size_of(pose), color, closed=True, fill=0.1)


def side_color(positive: bool | np.bool_) -> str:
    return style.OBJECT if positive else style.BACKGROUND


def example_outlines(examples: Labelled | None) -> list[Shape]:
    """Positives come last, and so lie on top."""
    pairs = list(zip(*examples, strict=True)) if examples else []
    return [outline(pose, side_color(positive), 2 if len(pairs) < 12 else 1) for pose, positive in reversed(pairs)]


def pose_columns(poses: Poses) -> dict[str, ArrayLike]:
    return dict(zip(("centre x", "centre y", "w", "h", "angle"), poses.T, strict=True))
