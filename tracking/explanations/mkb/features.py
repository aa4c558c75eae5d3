"""The three features of the chosen box, as pictures."""

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from tracking.explanations.mkb.names import FEATURE_TITLES
from tracking.figures import style
from tracking.figures.inspection.board import HEIGHT, TITLE_HEIGHT, Board, patch
from tracking.figures.inspection.panel import Focus, Panel, internals_of
from tracking.figures.inspection.sheet import Sheet
from tracking.figures.shapes import Picture
from tracking.geometry import Box
from tracking.runs import Run
from tracking.trackers.mkb.features import LEVELS, Grid
from tracking.trackers.mkb.parameters import FEATURES
from tracking.trackers.mkb.tracker import MkbInternals
from tracking.trackers.search.channels import SHADES
from tracking.trackers.search.compiled import LANES
from tracking.trackers.search.poses import Floats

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


def feature_pictures(run: Run, frame: int) -> go.Figure:
    """The result's colour histogram, HoG and SIFT, as the SVMs receive them."""
    internals = internals_of(run, frame, MkbInternals)
    planes = internals.view_of(internals.pose).planes  # type: ignore[attr-defined]
    colour, hog, sift = features = [rows[0] for rows in planes.describe(internals.pose[None])]
    board, count = Board(), 4 if planes.shade_grid else 3
    width, height = planes.region.target
    # The grids cover the box and its context.
    seen = internals.pose.copy()
    cover = np.ptp(planes.hog_grid.stencil.points, axis=(0, 1)) + 2 * np.divide(planes.hog_grid.cell, (width, height))
    seen[2:4] *= cover
    whole, picture = Box(0, 0, width * cover[0], height * cover[1]), patch(internals.frame, seen, 128)
    tall = min(PANE_HEIGHT, 640 / count * whole.h / whole.w + TITLE_HEIGHT)
    panes = ((position * 640 / count, 0, 640 / count - 8, tall) for position in range(count))

    def pane(title: str, brightness: float) -> Sheet:
        sheet = board.sheet(next(panes), f"<b>{title}</b>", whole)
        return sheet.draw([Picture((picture * brightness).astype(np.uint8), whole)])

    pane("The box", 1)
    if planes.shade_grid:
        board.sheet(next(panes), "<b>Colour: shades</b>", whole).picture(
            _shade_picture(colour[BINS:], planes.shade_grid), whole
        )
    edges = _strokes(hog, planes.hog_grid, whole, np.pi * (np.arange(LANES) / LANES + 0.5), both_ways=True)
    pane("HoG: edges", 0.3).path(edges, "#FFFFFF", 1.3)
    slopes = _strokes(sift, planes.sift_grid, whole, 2 * np.pi * np.arange(LANES) / LANES, both_ways=False)
    pane("SIFT: gradients", 0.3).path(slopes, "#FFFFFF", 1.3)

    levels = (np.stack(np.unravel_index(np.arange(BINS), (LEVELS,) * 3), axis=1) + 0.5) * 256 / LEVELS
    colors = ["#" + bytes(level).hex() for level in levels.astype(np.uint8)]
    bars = {"type": "bar", "y": colour[:BINS], "hoverinfo": "x+y"}
    bars["marker"] = {"color": colors, "line": {"color": style.NEUTRAL, "width": 0.7}}
    area = 0, tall + 6, 640, HEIGHT - tall - 6
    board.plot(area, f"<b>Colour: histogram of {BINS} RGB bins</b>", bars, x={"visible": False}, left=36)
    lengths = [len(values) for values in features]
    indices = np.concatenate([np.arange(length) for length in lengths])
    return board.figure({"feature": np.repeat(FEATURES, lengths), "index": indices, "value": np.concatenate(features)})


def _strokes(values: Floats, grid: Grid, whole: Box, angles: NDArray[np.float64], both_ways: bool) -> Floats:
    """A star in each cell, with one ray for each orientation. Its length is the bin's square."""
    across, down = whole.w / grid.columns, whole.h / grid.rows
    rows, columns = np.divmod(np.arange(grid.rows * grid.columns), grid.columns)
    centres = ((columns + 0.5) * across + 1j * (rows + 0.5) * down)[:, None]
    rays = (values.reshape(-1, LANES) / (values.max() or 1)) ** 2 * 0.62 * min(across, down) * np.exp(1j * angles)
    ends = np.stack([centres - rays * both_ways, centres + rays, np.full(rays.shape, np.nan)], axis=-1).ravel()
    return np.column_stack([ends.real, ends.imag])


def _shade_picture(values: Floats, grid: Grid) -> NDArray[np.uint8]:
    """Each cell as a mix of its shades, from grey where it has none."""
    amounts = values.reshape(grid.rows, grid.columns, LANES)[..., [SHADES.index(name) for name in _SHADE_COLORS]]
    pulls = np.array([style.rgb(color) for color in _SHADE_COLORS.values()]) - 128
    mixed = np.clip(128 + amounts / (amounts.max() or 1) @ pulls, 0, 255).astype(np.uint8)
    return mixed.repeat(16, axis=0).repeat(16, axis=1)


def features_panel(focus: Focus) -> Panel:
    lengths = internals_of(focus.run, focus.frame, MkbInternals).model.classifier.lengths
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
