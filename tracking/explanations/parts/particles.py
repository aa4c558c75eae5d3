"""The particles of one frame, coloured by weight."""

from dataclasses import dataclass

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from tracking.figures import style
from tracking.figures.inspection.board import HEIGHT, Board, key
from tracking.figures.inspection.panel import START_NOTE, Focus, Panel, check_choice, internals_of
from tracking.figures.shapes import ColorBar, Dots, Rect
from tracking.geometry import Box, Boxes, centers
from tracking.runs import Run
from tracking.trackers.baselines.particle_filter import ParticleFilterInternals
from tracking.trackers.protocol import Internals
from tracking.trackers.search.particles import Particles
from tracking.trackers.search.records import SearchInternals

WEIGHT_BAR = ColorBar(style.MAGNITUDE, -6, 0, "10⁻⁶", "1")
"""Weights span many powers of ten, so colour follows their logarithm."""


@dataclass(frozen=True)
class Swarm:
    boxes: Boxes
    weights: NDArray[np.float64]
    effective_size: float

    @classmethod
    def of(cls, internals: Internals, stage: str = "wide") -> "Swarm":
        if isinstance(internals, ParticleFilterInternals):
            return cls(internals.particles, internals.weights, internals.step.series.get("effective_particles", 1))
        passes = weighted_passes(internals)
        check_choice("pass", stage, list(passes))
        return cls(passes[stage].boxes, passes[stage].weights, passes[stage].effective_size)

    def dots(self, radius: float = 3) -> Dots:
        """The heaviest come last, and so lie on top."""
        order = np.argsort(self.weights)
        powers = np.log10(np.maximum(self.weights[order], 10**WEIGHT_BAR.low))
        bar = WEIGHT_BAR
        return Dots(centers(self.boxes[order]), values=powers, low=bar.low, high=bar.high, radius=radius)

    @property
    def extent(self) -> Box:
        points, size = centers(self.boxes), self.boxes[:, 2:].max(axis=0)
        low, high = points.min(axis=0), points.max(axis=0)
        return Box.around(*(low + high) / 2, *np.maximum(high - low + size / 3, 1.15 * size))


def weighted_passes(internals: Internals) -> dict[str, Particles]:
    """The passes whose weights are one distribution over places."""
    passes = internals.search.passes if isinstance(internals, SearchInternals) else ()
    return {each.stage: each for each in passes if each.stage in ("wide", "fine")}


def particle_weights(run: Run, frame: int, stage: str = "wide") -> go.Figure:
    """One pass of particles on the picture, and how few of them hold the weight. `stage` is "wide" or "fine"."""
    kind = ParticleFilterInternals if run.recipe.entry.family == "pf" else SearchInternals
    internals: Internals = internals_of(run, frame, kind)
    swarm, board = Swarm.of(internals, stage), Board()
    pixels = internals.frame if isinstance(internals, SearchInternals) else run.sequence[frame]
    shapes = swarm.dots(3.5), Rect(internals.box, style.OBJECT, angle=internals.step.angle, width=3)
    title = "<b>Particle centres</b>   " + key(("result", style.OBJECT))
    sheet = board.closeup((0, 0, 400, HEIGHT - 34), title, pixels, swarm.extent, shapes, dim=0.85)
    for (x, y), weight in zip(centers(swarm.boxes), swarm.weights, strict=True):
        if weight >= 10**WEIGHT_BAR.low:
            sheet.spot(x, y, f"weight {weight:.2g}")
    board.color_bar(0, HEIGHT - 28, 400, WEIGHT_BAR, "weight")

    heaviest = np.sort(swarm.weights)[::-1][:20]
    marker = {"color": np.log10(heaviest + 1e-30), "colorscale": WEIGHT_BAR.scale, "cmin": WEIGHT_BAR.low, "cmax": 0}
    bars = {"type": "bar", "x0": 1, "y": heaviest, "marker": marker, "hovertemplate": "%{y:.3g}<extra></extra>"}
    title = f"<b>{swarm.effective_size:.1f} effective</b>, of {len(swarm.weights)}"
    board.plot((416, 0, 224, HEIGHT), title, bars, x={"title": "Heaviest first"}, y={"rangemode": "tozero"}, left=36)
    return board.figure({**dict(zip("xywh", swarm.boxes.T, strict=True)), "weight": swarm.weights})


def weight_equation(particles: Particles) -> str:
    best = particles.weights.max()
    if particles.temperature == 0:
        return rf"x^t = \arg\max_i F(x_i), \quad F = {particles.merits.max():.2f}"
    return rf"w_i \propto e^{{F(x_i)/{particles.temperature:.2g}}}, \quad \max_i w_i = {best:.2f}"


def particles_panel(focus: Focus) -> Panel:
    internals = focus.run.inspect(focus.frame)
    passes = weighted_passes(internals)
    options = {stage: f"{stage.capitalize()} pass" for stage in passes} if len(passes) > 1 else {}
    stage = focus.chosen(options) or "wide"
    swarm = Swarm.of(internals, stage)
    equation = rf"N_\text{{eff}} = 1 \big/ \sum_i w_i^2 = {swarm.effective_size:.1f}"
    if options:
        note = "The wide pass finds the peaks; the fine one places the box."
    else:
        note = "The best particle wins alone." if passes and not passes[stage].temperature else ""
    return Panel(
        "Each dot is the centre of a candidate box, and brighter is heavier: one bright clump is a sure tracker, "
        "and several mean that it is torn.",
        rf"{weight_equation(passes[stage])}, \quad {equation}" if passes else equation,
        particle_weights(focus.run, focus.frame, stage),
        shapes=[swarm.dots(2)],
        note=START_NOTE if focus.run.recipe.box_at(focus.frame) else note,
        options=options,
    )


def particle_shapes(focus: Focus) -> list[Dots]:
    return [Swarm.of(focus.internals).dots(2.5)]
