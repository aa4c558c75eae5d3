"""The three features of the chosen box, as pictures."""

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from tracking.explanations.mkb.names import FEATURE_TITLES
from tracking.explanations.parts.common import result_pose
from tracking.figures import style
from tracking.figures.inspection.board import HEIGHT, TITLE_HEIGHT, Board, grown
from tracking.figures.inspection.panel import Card, Focus, Panel
from tracking.figures.shapes import Line
from tracking.geometry import Box, crop
from tracking.runs import Run
from tracking.trackers.mkb.features import FINE_CELLS, LEVELS, Features
from tracking.trackers.mkb.parameters import FEATURES
from tracking.trackers.mkb.tracker import MkbInternals
from tracking.trackers.parts.compiled import LANES
from tracking.trackers.parts.planes import CHANNELS, EDGES, SHADES, SLOPES, fine_grid
from tracking.trackers.parts.poses import Floats
from tracking.trackers.parts.region import Stencil

BINS = LEVELS**3
PANE_HEIGHT = 340
_SHADE_COLORS = {
    "light": "#FFFFFF",
    "dark": "#000000",
    "red": "#FF2020",
    "green": "#10C030",
    "yellow": "#FFE000",
    "blue": "#2040FF",
}


def _described(internals: MkbInternals) -> Features:
    return tuple(rows[0] for rows in internals.scorer_of(result_pose(internals)).describe(result_pose(internals)[None]))


def _cells(internals: MkbInternals, plane: int) -> tuple[NDArray[np.complex128], Box]:
    """The centres of a plane's cells, (rows, columns), and what they cover, both before the box is turned."""
    fine, box = internals.model.settings.fine_features, internals.box
    stencil = fine_grid(plane, FINE_CELLS[plane], internals.model.target) if fine else Stencil.grid(plane, 4, 4)
    points = stencil.points.mean(axis=1).astype(float) * box[2:] + box.center
    centres = (points[:, 0] + 1j * points[:, 1]).reshape(-1, len(np.unique(points[:, 0].round(3))))
    return centres, Box.around(
        *box.center, *np.ptp(points, axis=0) * [count / (count - 1) for count in centres.shape[::-1]]
    )


def _strokes(internals: MkbInternals, plane: int, values: Floats) -> NDArray[np.float64]:
    """A star in each cell, with one ray for each orientation, whose length is the bin's square: (rays, 2 ends, 2)."""
    centres, covered = _cells(internals, plane)
    turns = np.arange(LANES) / LANES
    angles = np.pi * (turns + 0.5) if plane == EDGES else 2 * np.pi * turns
    longest = 0.62 * min(covered.w / centres.shape[1], covered.h / len(centres))
    rays = (values.reshape(-1, LANES) / (values.max() or 1)) ** 2 * longest * np.exp(1j * angles)
    ends = np.stack([centres.reshape(-1, 1) - rays * (plane == EDGES), centres.reshape(-1, 1) + rays], axis=-1)
    return ends.view(float).reshape(-1, 2, 2)


def features_card(focus: Focus) -> Card:
    internals = focus.of(MkbInternals)
    features = _described(internals)
    strokes = _strokes(internals, EDGES, features[1])
    longest = strokes[np.argsort(-np.hypot(*(strokes[:, 1] - strokes[:, 0]).T))[:60]]
    numbers = f"{sum(map(len, features))} numbers a box"
    return Card(
        "Describe",
        numbers,
        "features",
        grown(internals.box, 1.2),
        [Line(each, "#FFFFFF", width=1) for each in longest],
        "Section 5.1",
    )


def feature_pictures(run: Run, frame: int) -> go.Figure:
    """The result's colour histogram, HoG and SIFT, as the SVMs receive them."""
    internals, board = Focus(run, frame).of(MkbInternals), Board()
    colour, hog, sift = features = _described(internals)
    titles = ["The box", *["Colour: shades"] * (len(colour) > BINS), "HoG: edges", "SIFT: gradients"]
    whole, across = _cells(internals, SHADES if len(colour) > BINS else EDGES)[1], 640 / len(titles)
    picture, tall = (
        crop(internals.frame, whole, (128, 128), internals.step.angle),
        min(PANE_HEIGHT, across * whole.h / whole.w + TITLE_HEIGHT),
    )
    panes = [
        board.sheet((at * across, 0, across - 8, tall), f"<b>{title}</b>", whole) for at, title in enumerate(titles)
    ]
    panes[0].picture(picture, whole)
    if len(colour) > BINS:
        panes[1].picture(_shade_picture(colour[BINS:].reshape(*_cells(internals, SHADES)[0].shape, LANES)), whole)
    for pane, plane, values in zip(panes[-2:], (EDGES, SLOPES), (hog, sift), strict=True):
        strokes = _strokes(internals, plane, values)
        pane.picture((picture * 0.3).astype(np.uint8), whole)
        pane.path(np.pad(strokes, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan).reshape(-1, 2), "#FFFFFF", 1.3)

    levels = (np.stack(np.unravel_index(np.arange(BINS), (LEVELS,) * 3), axis=1) + 0.5) * 256 / LEVELS
    colors = ["#" + bytes(level).hex() for level in levels.astype(np.uint8)]
    bars = {"type": "bar", "y": colour[:BINS], "hoverinfo": "x+y"}
    bars["marker"] = {"color": colors, "line": {"color": style.NEUTRAL, "width": 0.7}}
    area = 0, tall + 6, 640, HEIGHT - tall - 6
    board.plot(area, f"<b>Colour: histogram of {BINS} RGB bins</b>", bars, x={"visible": False}, left=36)
    lengths = [len(values) for values in features]
    indices = np.concatenate([np.arange(length) for length in lengths])
    return board.figure({"feature": np.repeat(FEATURES, lengths), "index": indices, "value": np.concatenate(features)})


def _shade_picture(values: Floats) -> NDArray[np.uint8]:
    """Each cell as a mix of its shades, from grey where it has none."""
    amounts = values[..., [CHANNELS[SHADES].index(name) for name in _SHADE_COLORS]]
    pulls = np.array([style.rgb(color) for color in _SHADE_COLORS.values()]) - 128
    mixed = np.clip(128 + amounts / (amounts.max() or 1) @ pulls, 0, 255).astype(np.uint8)
    return mixed.repeat(16, axis=0).repeat(16, axis=1)


def features_panel(focus: Focus) -> Panel:
    lengths = map(len, _described(focus.of(MkbInternals)))
    spaces = (
        rf"f_\text{{{title}}}(x) \in \mathbb R^{{{length}}}"
        for title, length in zip(FEATURE_TITLES.values(), lengths, strict=True)
    )
    return Panel(
        "This is all that the SVMs see of the chosen box: its colours, the direction of the edges in each cell (HoG), "
        "and the directions in which each cell gets brighter (SIFT).",
        r", \quad ".join(spaces),
        feature_pictures(focus.run, focus.frame),
    )
