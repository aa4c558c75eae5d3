"""Weighted bags on points in a plane. A feature is a point's place along one of twelve directions."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from tracking.figures import style
from tracking.figures.inspection.board import Board
from tracking.figures.inspection.maps import heatmap
from tracking.figures.inspection.panel import Panel
from tracking.figures.inspection.toy import FIELD, FIELD_SIDE, PLANE, Handle, Points, Toy, in_plane
from tracking.figures.shapes import ColorBar, Line
from tracking.trackers.parts.poses import Floats
from tracking.trackers.wmil.bags import select, softening
from tracking.trackers.wmil.weak import LIMIT, Gaussians, log_ratios, weak_table

BAG = (24, 26), (34, 20), (32, 34), (18, 38), (58, 52), (50, 66)
NEGATIVES = (70, 22), (84, 42), (66, 62), (82, 76), (58, 84), (34, 76), (14, 80), (62, 40), (44, 56)
FIRST_WEIGHTS = np.array([1, 1, 1, 1, 0.15, 0.15])
SLIDERS, TOP, BOTTOM = 106 + 8 * np.arange(len(BAG)), 10.0, 90.0
"""Where each weight's slider stands, beside the plane, and its ends."""
LEAST_WEIGHT, PICKS = 0.02, 3
ANGLES = np.linspace(0, np.pi, 12, endpoint=False)
BAR = ColorBar(style.SIGNED, 0, 1, "0 background", "1 target")


def values_of(points: Points) -> Floats:
    return (points @ np.array([np.cos(ANGLES), np.sin(ANGLES)]) / PLANE.w).astype(np.float32)


def bags_toy(points: Points, chosen: Sequence[str]) -> tuple[Panel, list[Handle]]:
    size, count = len(BAG), int(chosen[1])
    values, heights = values_of(points[:-size]), (BOTTOM - points[-size:, 1]) / (BOTTOM - TOP)
    raw = np.maximum(heights, LEAST_WEIGHT) if chosen[0] == "own" else np.ones(size)
    weights, even = (raw / raw.sum()).astype(np.float32), np.full(len(NEGATIVES), 1 / len(NEGATIVES), np.float32)
    table = weak_table(Gaussians.of(values[:size], weights), Gaussians.of(values[size:], even))
    selection = select(log_ratios(values, table, LIMIT), weights, count)

    def chances(features: Floats) -> Floats:
        return expit(log_ratios(features, table, LIMIT)[:, selection.picks].sum(axis=1) / softening(count))

    last, own = selection.picks[-1], chances(values[:size])
    positive, negative = selection.positive_bag[-1, last], selection.negative_bag[-1, last]
    likelihoods = selection.log_likelihoods[np.arange(count), selection.picks]
    board, numbers, hover = Board(380), np.arange(1, size + 1), "%{y:.3f}<extra></extra>"
    board.plot(
        (0, 0, 640, 190),
        "<b>Each instance's weight w</b>, and the part w·p that counts as target",
        {
            "type": "bar",
            "x": numbers,
            "y": weights,
            "marker": {"color": style.faded(style.OBJECT, 0.3)},
            "offset": -0.4,
        },
        {"type": "bar", "x": numbers, "y": weights * own, "marker": {"color": style.OBJECT}, "offset": -0.4},
        x={"dtick": 1},
    )
    board.plot(
        (0, 200, 640, 180),
        "<b>The log-likelihood L(H)</b> after each pick",
        {"x": numbers[:count], "y": likelihoods, "marker": {"color": style.ACCENT, "size": 11}, "hovertemplate": hover},
        x={"dtick": 1, "range": [0.5, PICKS + 0.5]},
        y={"rangemode": "tozero"},
    )
    data = {"instance": numbers, "weight": weights, "p": own, "log-likelihood": np.full(size, likelihoods[-1])}
    panel = Panel(
        "",
        rf"L(H) = \ln \sum_j w_j p_j + \ln \overline{{1 - p}} = \ln {positive:.2f} + \ln {negative:.2f}"
        rf" = {likelihoods[-1]:.2f}",
        board.figure(data).update_layout(barmode="overlay").update_traces(width=0.8, selector={"type": "bar"}),
        shapes=[Line([(x, TOP), (x, BOTTOM)], style.NEUTRAL) for x in SLIDERS.tolist()],
        map=heatmap(chances(values_of(FIELD)).reshape(FIELD_SIDE, -1), PLANE, "p(target)", BAR),
        note="Drag the points, or each one's weight on the right.",
    )
    slider = style.OBJECT if chosen[0] == "own" else style.NEUTRAL
    return panel, [
        *(Handle(style.OBJECT, 2.4 + 6 * float(each), str(number)) for number, each in enumerate(weights, 1)),
        *[Handle(style.BACKGROUND, square=True)] * len(NEGATIVES),
        *(Handle(slider, 3.2, str(number)) for number in numbers),
    ]


TOY = Toy(
    (float(SLIDERS[-1] + 5), PLANE.h),
    np.vstack([BAG, NEGATIVES, np.column_stack([SLIDERS, BOTTOM - FIRST_WEIGHTS * (BOTTOM - TOP)])]),
    np.vstack([in_plane(len(BAG) + len(NEGATIVES)), [[(x, TOP), (x, BOTTOM)] for x in SLIDERS]]),
    {
        "Weights": {"own": "As set", "equal": "All alike"},
        "Picks": {str(number): str(number) for number in range(1, PICKS + 1)},
    },
    bags_toy,
)
