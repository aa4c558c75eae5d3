"""One pass of particles, coloured by weight."""

from dataclasses import dataclass

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from tracking.figures import style
from tracking.figures.inspection.board import HEIGHT, Board, key
from tracking.figures.inspection.catalog import view_figure
from tracking.figures.inspection.panel import Focus
from tracking.figures.inspection.sheet import POINT
from tracking.figures.shapes import ColorBar, Dots, Rect, Shape
from tracking.geometry import Box, Boxes, centers
from tracking.runs import Run

WEIGHT_BAR = ColorBar(style.MAGNITUDE, -6, 0, "10⁻⁶", "1")
"""Weights span many powers of ten, so colour follows their logarithm."""

READING = (
    "Each dot is the centre of a candidate box, and brighter is heavier: one bright clump is a sure tracker, and "
    "several mean that it is torn. Click one to pick it."
)


@dataclass(frozen=True)
class Swarm:
    boxes: Boxes
    scores: NDArray[np.floating]
    weights: NDArray[np.float64]

    @property
    def effective_size(self) -> float:
        return float(1 / np.square(self.weights).sum())

    @property
    def extent(self) -> Box:
        points, size = centers(self.boxes), self.boxes[:, 2:].max(axis=0)
        low, high = points.min(axis=0), points.max(axis=0)
        return Box.around(*(low + high) / 2, *np.maximum(high - low + size / 3, 1.15 * size))

    def dots(self, radius: float = 3) -> Dots:
        """The heaviest come last, and so lie on top."""
        order = np.argsort(self.weights)
        powers = np.log10(np.maximum(self.weights[order], 10**WEIGHT_BAR.low))
        return Dots(centers(self.boxes[order]), values=powers, low=WEIGHT_BAR.low, high=WEIGHT_BAR.high, radius=radius)

    def picked(self, focus: Focus) -> int:
        """The particle nearest to the user's click, or else the heaviest."""
        return int(np.hypot(*(centers(self.boxes) - focus.point).T).argmin() if focus.point else self.weights.argmax())

    def shapes(self, focus: Focus, radius: float) -> list[Shape]:
        return [self.dots(radius), Rect(Box(*self.boxes[self.picked(focus)]), style.PROBE)]

    def figure(self, focus: Focus) -> go.Figure:
        board, step = Board(), focus.internals.step
        shapes = *self.shapes(focus, 3.5), Rect(step.box, style.OBJECT, angle=step.angle, width=3)
        title = "<b>Particle centres</b>   " + key(
            ("result", style.OBJECT), ("picked" if focus.point else "heaviest", style.PROBE)
        )
        sheet = board.closeup((0, 0, 400, HEIGHT - 34), title, focus.pixels, self.extent, shapes, dim=0.85)
        for (x, y), score, weight in zip(centers(self.boxes), self.scores, self.weights, strict=True):
            sheet.spot(x, y, f"score {score:.2f}, weight {weight:.2g}", POINT)
        board.color_bar(0, HEIGHT - 28, 400, WEIGHT_BAR, "weight")

        heaviest = np.sort(self.weights)[::-1][:20]
        marker = {
            "color": np.log10(heaviest + 1e-30),
            "colorscale": WEIGHT_BAR.scale,
            "cmin": WEIGHT_BAR.low,
            "cmax": 0,
        }
        bars = {"type": "bar", "x0": 1, "y": heaviest, "marker": marker, "hovertemplate": "%{y:.3g}<extra></extra>"}
        title = f"<b>{self.effective_size:.1f} effective</b>, of {len(self.weights)}"
        board.plot(
            (416, 0, 224, HEIGHT), title, bars, x={"title": "Heaviest first"}, y={"rangemode": "tozero"}, left=40
        )
        return board.figure(
            {**dict(zip("xywh", self.boxes.T, strict=True)), "score": self.scores, "weight": self.weights}
        )


def particle_weights(run: Run, frame: int, stage: str = "wide") -> go.Figure:
    """One pass of particles on the picture, and how few of them hold the weight: "wide", "peaks" or "fine"."""
    return view_figure(run, frame, "particles", stage)
