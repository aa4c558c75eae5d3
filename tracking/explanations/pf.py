"""The colour particle filter's own views."""

import numpy as np

from tracking.explanations.swarm import READING, WEIGHT_BAR, Swarm
from tracking.figures import style
from tracking.figures.inspection.board import Board
from tracking.figures.inspection.diagram import bars, chart_card, result_card
from tracking.figures.inspection.explanation import Explanation, LayerKind, View
from tracking.figures.inspection.panel import START_NOTE, Card, Focus, Panel
from tracking.figures.shapes import Dots
from tracking.geometry import centers
from tracking.trackers.baselines.particle_filter import ParticleFilterInternals

COLOURS = 24


def _swarm(focus: Focus) -> Swarm:
    internals = focus.of(ParticleFilterInternals)
    return Swarm(internals.particles, internals.scores, internals.weights)


def _commonest(focus: Focus) -> tuple[np.ndarray, list[str]]:
    """The shares and colours of the histogram's fullest bins."""
    histogram = focus.of(ParticleFilterInternals).histogram
    side, bins = round(len(histogram) ** (1 / 3)), np.argsort(-histogram, kind="stable")[:COLOURS]
    levels = (np.column_stack(np.unravel_index(bins, (side,) * 3)) + 0.5) * 256 / side
    return histogram[bins], ["#" + bytes(level).hex() for level in levels.astype(np.uint8)]


def particles_panel(focus: Focus) -> Panel:
    swarm = _swarm(focus)
    picked = swarm.picked(focus)
    return Panel(
        READING,
        rf"\rho = {swarm.scores[picked]:.3f}, \quad w \propto e^{{\rho / 2\sigma^2}}, \quad w = "
        rf"{swarm.weights[picked]:.3f}",
        swarm.figure(focus),
        shapes=swarm.shapes(focus, 2),
        note=START_NOTE * focus.started,
        options={"wide": "One pass"},
    )


def colours_panel(focus: Focus) -> Panel:
    board, (shares, colors) = Board(), _commonest(focus)
    marker = {"color": colors, "line": {"color": style.NEUTRAL, "width": 1}}
    trace = {"type": "bar", "y": shares, "marker": marker, "hoverinfo": "y"}
    board.plot((0, 0, 640, board.height), "<b>The target's commonest colours</b>", trace, x={"visible": False})
    return Panel(
        "This histogram is all that the filter knows of the target, and a box scores by how alike its own is.",
        rf"\rho = \sum_u \sqrt{{p_u q_u}} = {focus.internals.step.confidence:.2f} \text{{ for the result}}",
        board.figure({"colour": colors, "share": shares}),
    )


def cards(focus: Focus) -> list[Card]:
    swarm = _swarm(focus)
    return [
        Card(
            "Sample",
            f"{len(swarm.boxes)} boxes",
            "particles",
            swarm.extent,
            [Dots(centers(swarm.boxes), "#FFFFFF", radius=2)],
        ),
        chart_card("Compare colours", f"best likeness {swarm.scores.max():.2f}", "colours", bars(*_commonest(focus))),
        Card("Weigh", f"{swarm.effective_size:.1f} effective", "particles", swarm.extent, [swarm.dots(2)]),
        result_card(focus),
    ]


EXPLANATION = Explanation(
    views={"particles": View("Particles", particles_panel, pointed=True), "colours": View("Colours", colours_panel)},
    layers={"particles": LayerKind("Particles", lambda focus: [_swarm(focus).dots(2.5)], WEIGHT_BAR)},
    diagram=cards,
)
