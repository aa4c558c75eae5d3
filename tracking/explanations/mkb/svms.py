"""Which SVMs boosting selected, and how the weight moves between the features."""

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from tracking.errors import InputError
from tracking.explanations.mkb.names import FEATURE_COLORS, FEATURE_TITLES, KERNEL_TITLES, SVM_TITLES
from tracking.figures import style
from tracking.figures.inspection.board import Board
from tracking.figures.inspection.panel import Focus, Panel, frames_with, internals_of
from tracking.figures.inspection.timelines import curve, overlap_curves, periods, timeline
from tracking.figures.shapes import Json
from tracking.runs import Run
from tracking.sequences.scenes import read_scene
from tracking.trackers.mkb.parameters import FEATURES, SVM_NAMES
from tracking.trackers.mkb.tracker import MkbInternals
from tracking.trackers.protocol import Event

HIDDEN_BELOW = 0.8
"""A target counts as hidden when less than this share of it is seen."""
TAKEOVER = 0.1
"""How much of the weight HoG must gain, besides leading, to be said to take over."""
LABEL_WIDTH = 96


def betas_of(run: Run) -> NDArray[np.float64]:
    """(12, frames): the weights in force after each frame."""
    if run.recipe.entry.family != "mkb":
        raise InputError(f"{run.recipe.entry.title} has no SVMs.")
    return np.array([run.series[f"beta {name}"] for name in SVM_NAMES])


def shares_of(run: Run) -> dict[str, NDArray[np.float64]]:
    return dict(zip(FEATURES, betas_of(run).reshape(len(FEATURES), -1, len(run)).sum(axis=1), strict=True))


def hidden_frames(run: Run) -> tuple[NDArray[np.bool_], str]:
    """The frames that stand for an occlusion, and a word for them. Only a generated scene knows for sure."""
    sequence = run.sequence
    if sequence.reader.source.startswith(("demo:", "scene:")):
        return read_scene(sequence.reader.source).facts.visible[sequence.start : sequence.stop] < HIDDEN_BELOW, "hidden"
    return np.isin(run.statuses, ("uncertain", "lost")), "in doubt"


def _cells(values: NDArray[np.floating], run: Run) -> Json:
    """An SVM that was not selected is left blank. The scale ignores the run's rare extremes."""
    betas = betas_of(run)
    return {
        "type": "heatmap",
        "z": np.where(values > 0, values, np.nan),
        "colorscale": style.MAGNITUDE,
        "zmin": 0,
        "zmax": np.percentile(betas[betas > 0], 98),
        "showscale": False,
        "hoverongaps": False,
    }


def svm_grid(run: Run, frame: int) -> go.Figure:
    """Each SVM's weight β after this frame, by feature and kernel."""
    betas = internals_of(run, frame, MkbInternals).learned.classifier.betas
    board, shares = Board(104), betas.reshape(len(FEATURES), -1).sum(axis=1)
    rows = [f"{title} <b>{share:.0%}</b>" for title, share in zip(FEATURE_TITLES.values(), shares, strict=True)]
    cells = _cells(betas.reshape(len(FEATURES), -1), run)
    cells |= {"x": ("linear", "polynomial", "RBF", "sigmoid"), "y": rows, "xgap": 3, "ygap": 3, "hoverinfo": "skip"}
    cells["text"] = np.reshape([f"{beta:.2f}" if beta else "" for beta in betas], (-1, len(KERNEL_TITLES)))
    cells["texttemplate"] = "%{text}"
    x, y = {"side": "top", "showgrid": False, "visible": True}, {"autorange": "reversed", "showgrid": False}
    board.plot((0, 20, 640, 104), "", cells, x=x, y=y, left=LABEL_WIDTH)
    board.paper.write(1, 10, "<b>β now</b>")
    return board.figure({"svm": SVM_NAMES, "beta": betas})


def svm_weights_over_time(run: Run) -> go.Figure:
    """β of the twelve SVMs at each update. A column lasts until the next update."""
    updates, betas = frames_with(run, Event.UPDATE), betas_of(run)
    cells = _cells(betas[:, updates], run)
    cells |= {"x": np.array([*updates, len(run)]) - 0.5, "y": SVM_TITLES, "ygap": 1}
    cells["hovertemplate"] = "%{y}: β = %{z:.2f}<extra></extra>"
    return timeline(
        run,
        cells,
        height=202,
        data={"frame": updates, **dict(zip(SVM_NAMES, betas[:, updates], strict=True))},
        margin={"l": LABEL_WIDTH, "r": 8, "t": 4, "b": 22},
        yaxis={"autorange": "reversed", "dtick": 1, "showgrid": False, "tickfont": {"size": 12}},
        hovermode="closest",
        showlegend=False,
    )


def feature_shares(run: Run) -> go.Figure:
    """Each feature's share of β over time, against the overlap."""
    shares, (hidden, word) = shares_of(run), hidden_frames(run)
    lines = (
        curve(FEATURE_TITLES[feature], values, FEATURE_COLORS[feature], width=3) for feature, values in shares.items()
    )
    return timeline(
        run,
        periods(word, hidden, style.NEUTRAL, 1),
        *lines,
        *overlap_curves(run),
        height=190,
        left=LABEL_WIDTH,
        data={**shares, "overlap": run.overlaps, word: hidden},
        yaxis={"range": (0, 1), "title": "Share of β", "tickvals": (0, 0.5, 1)},
    )


def takeover_verdict(run: Run) -> str:
    """Whether HoG takes over during an occlusion, as the paper says."""
    shares, (hidden, word) = shares_of(run), hidden_frames(run)
    if hidden.all() or not hidden.any():
        return f"The target is {'always' if hidden.any() else 'never'} {word}, so this run cannot show HoG taking over."
    during, otherwise = shares["hog"][hidden].mean(), shares["hog"][~hidden].mean()
    leads = during >= max(values[hidden].mean() for values in shares.values())
    answer = "takes over" if leads and during >= otherwise + TAKEOVER else "does not take over"
    return f"**HoG {answer}:** it has {during:.0%} of β while the target is {word}, and {otherwise:.0%} otherwise."


def svms_panel(focus: Focus) -> Panel:
    shares = (
        rf"{values[focus.frame]:.2f} \text{{ ({FEATURE_TITLES[feature]})}}"
        for feature, values in shares_of(focus.run).items()
    )
    return Panel(
        "At each update, boosting shares the weight β among twelve SVMs: "
        "brighter is heavier, and a blank one was not selected.",
        rf"\sum_m \beta_m = {' + '.join(shares)}",
        svm_grid(focus.run, focus.frame),
        (svm_weights_over_time, feature_shares),
        note=takeover_verdict(focus.run),
        stops=frames_with(focus.run, Event.UPDATE),
    )
