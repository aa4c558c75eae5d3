"""Boosting over kernels, and LAC, on points in a plane. The three features are x alone, y alone, and both."""

from collections.abc import Sequence

import numpy as np

from tracking.explanations.mkb.locality import AFFINITY_BAR
from tracking.explanations.mkb.names import KERNEL_TITLES, SVM_COLORS
from tracking.explanations.parts.common import side_color
from tracking.figures import style
from tracking.figures.inspection.board import Board
from tracking.figures.inspection.maps import heatmap, signed_bar
from tracking.figures.inspection.panel import Panel
from tracking.figures.inspection.toy import FIELD, FIELD_SIDE, PLANE, Handle, Points, Toy, in_plane
from tracking.trackers.mkb.boosting import boost
from tracking.trackers.mkb.features import Features
from tracking.trackers.mkb.parameters import MkbParameters
from tracking.trackers.mkb.pool import train
from tracking.trackers.mkb.samples import Samples, Trials

ROUNDS = 5
TARGETS = (35, 45), (13, 27), (90, 49), (65, 53), (68, 35), (6, 53), (9, 13), (9, 64)
BACKGROUND = (35, 7), (84, 28), (34, 88), (52, 69), (74, 66), (86, 69), (53, 95), (75, 14), (88, 6), (90, 94)
LABELS = np.repeat(np.array([1, -1], np.float32), [len(TARGETS), len(BACKGROUND)])
NAMES = [f"{feature} {kernel}" for feature in ("x", "y", "x,y") for kernel in KERNEL_TITLES]
FIELDS = {"svm": "This SVM", "sum": "All so far", "affinity": "LAC's field", "lac": "All, with LAC"}


def features_of(points: Points) -> Features:
    """The SVMs take unit vectors, so each coordinate becomes a point on a short arc."""
    x, y = (np.column_stack([np.cos(angle), np.sin(angle)]).astype(np.float32) for angle in 1.5 * points.T / PLANE.w)
    return x, y, np.hstack([x, y]) / np.float32(np.sqrt(2))


def boosting_toy(points: Points, chosen: Sequence[str]) -> tuple[Panel, list[Handle]]:
    count, nothing = len(points), np.zeros((len(points), 0))
    samples = Samples(features_of(points), LABELS, np.zeros(count, np.intp), nothing, nothing.astype(np.uint8))
    pool = train(samples, None, MkbParameters.preset("paper"))
    boosting = boost(Trials.of(samples, pool.respond(samples.features).outputs), np.ones(len(NAMES), bool), ROUNDS)
    if not len(boosting.picks):
        nowhere = heatmap(np.zeros((2, 2)), PLANE, "no SVM", signed_bar(1))
        note = "No SVM does better than chance on these points."
        return Panel("", map=nowhere, note=note), [
            Handle(side_color(label > 0), square=bool(label < 0)) for label in LABELS
        ]

    at = min(int(chosen[0]), len(boosting.picks)) - 1
    picks, betas, weights = boosting.picks[: at + 1], boosting.round_betas[: at + 1], boosting.sample_weights[at]
    field, pick, error = pool.respond(features_of(FIELD)), picks[-1], boosting.errors[at, picks[-1]]
    label, values = {
        "svm": (f"h(x) of {NAMES[pick]}", field.outputs[pick]),
        "sum": ("Σ β h(x)", betas @ field.outputs[picks]),
        "affinity": (f"A(x) of {NAMES[pick]}", field.affinities[pick]),
        "lac": ("Σ β A(x) h(x)", betas @ (field.affinities * field.outputs)[picks]),
    }[chosen[1]]
    bar = AFFINITY_BAR if chosen[1] == "affinity" else signed_bar(1.5 * (1 if chosen[1] == "svm" else betas.sum()))

    board, ticks = (
        Board(380),
        {"tickvals": list(range(len(NAMES))), "ticktext": [n.replace(" ", "<br>") for n in NAMES]},
    )
    colors = [color if svm == pick else style.faded(color, 0.35) for svm, color in enumerate(SVM_COLORS)]
    errors = np.where(np.isin(np.arange(len(NAMES)), picks[:-1]), np.nan, boosting.errors[at])
    so_far = np.bincount(picks, betas, len(NAMES))
    for area, title, heights, axis in (
        ((0, 0, 640, 160), f"<b>Errors in round {at + 1}</b>: the least is picked", errors, {"visible": False}),
        ((0, 176, 640, 180), "<b>Weights β so far</b>", so_far, ticks | {"tickangle": 0}),
    ):
        bars = {"type": "bar", "y": heights, "marker": {"color": colors}, "hovertemplate": "%{y:.3f}<extra></extra>"}
        board.plot(area, title, bars, x=axis | {"range": [-0.5, len(NAMES) - 0.5]})
    wrong = np.sign(betas @ boosting.trials.outputs[picks]) != LABELS
    heaviest = np.full(len(NAMES), count * weights.max())
    ended = int(chosen[0]) > at + 1
    remark = f"Boosting ended after round {at + 1}." if ended else "A point's size is its weight."
    panel = Panel(
        "",
        rf"\varepsilon = {error:.3f}, \quad "
        rf"\beta = \frac12 \ln \frac{{1 - \varepsilon}}{{\varepsilon}} = {betas[-1]:.2f}",
        board.figure({"svm": NAMES, "error": errors, "beta": so_far, "heaviest": heaviest}),
        map=heatmap(values.reshape(FIELD_SIDE, -1), PLANE, label, bar),
        note=f"{remark} The sum so far has {wrong.sum()} of {count} wrong.",
    )
    handles = [
        Handle(side_color(side > 0), float(np.clip(2 * np.sqrt(count * weight), 1.2, 6)), square=bool(side < 0))
        for side, weight in zip(LABELS, weights, strict=True)
    ]
    return panel, handles


TOY = Toy(
    (PLANE.w, PLANE.h),
    np.array([*TARGETS, *BACKGROUND], float),
    in_plane(len(LABELS)),
    {"Round": {str(number): str(number) for number in range(1, ROUNDS + 1)}, "Show": FIELDS},
    boosting_toy,
)
