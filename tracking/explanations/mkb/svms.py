"""Which SVMs boosting selected, and how the weight moves between the features."""

from functools import partial

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from tracking.errors import InputError
from tracking.explanations.mkb import names
from tracking.explanations.mkb.names import FEATURE_COLORS, FEATURE_TITLES, KERNEL_TITLES, PAPER, SVM_TITLES
from tracking.figures import style
from tracking.figures.inspection.board import Board
from tracking.figures.inspection.panel import Focus, Panel, signed
from tracking.figures.inspection.timelines import curve, overlap_curves, periods, timeline
from tracking.figures.shapes import Json
from tracking.runs import Run
from tracking.sequences.scenes import read_scene
from tracking.trackers.mkb.parameters import FEATURES, SVM_NAMES
from tracking.trackers.mkb.tracker import MkbInternals

HIDDEN_BELOW = 0.8
"""A target counts as hidden when less than this share of it is seen."""
LABEL_WIDTH = 104


def betas_of(run: Run) -> NDArray[np.float64]:
    """(12, frames): the weights that scored each frame. The run records those in force after it."""
    if f"beta {SVM_NAMES[0]}" not in run.series:
        raise InputError(f"{run.recipe.entry.title} has no SVMs.")
    frames = np.arange(len(run)) - 1
    frames[[0, *(each.frame for each in run.recipe.interventions if run.recipe.box_at(each.frame))]] += 1
    return np.array([run.series[f"beta {name}"] for name in SVM_NAMES])[:, frames]


def shares_of(run: Run) -> dict[str, NDArray[np.float64]]:
    betas = betas_of(run)
    return dict(zip(FEATURES, betas.reshape(len(FEATURES), -1, len(run)).sum(axis=1) / betas.sum(axis=0), strict=True))


def hidden_frames(run: Run) -> tuple[NDArray[np.bool_], str]:
    """The frames that stand for an occlusion, and a word for them. Only a generated scene knows for sure."""
    sequence = run.sequence
    if sequence.reader.source.startswith(("demo:", "scene:")):
        return read_scene(sequence.reader.source).facts.visible[sequence.start : sequence.stop] < HIDDEN_BELOW, "hidden"
    return np.isin(run.statuses, ("uncertain", "lost")), "in doubt"


def _cells(values: NDArray[np.floating], run: Run) -> Json:
    """The scale ignores the run's rare extremes."""
    betas = betas_of(run)
    scale = {"colorscale": style.MAGNITUDE, "zmin": 0, "zmax": np.percentile(betas[betas > 0], 98), "showscale": False}
    return {"type": "heatmap", "z": values, "hoverongaps": False, **scale}


def svm_grid(run: Run, frame: int) -> go.Figure:
    """Each SVM's weight β on this frame, by feature and kernel, with its change at the last update."""
    focus = Focus(run, frame)
    betas, earlier = focus.of(MkbInternals).model.betas, PAPER.earlier(focus)
    changes = betas - earlier.betas if earlier else np.full(len(betas), np.nan)
    board, shape = Board(118), (len(FEATURES), len(KERNEL_TITLES))
    shares = betas.reshape(shape).sum(axis=1) / betas.sum()
    rows = [f"{title} <b>{share:.0%}</b>" for title, share in zip(FEATURE_TITLES.values(), shares, strict=True)]
    texts = [
        f"<b>{beta:.2f}</b>" + f" ({signed(change)})" * bool(abs(change) >= 0.005)
        for beta, change in zip(betas, changes, strict=True)
    ]
    cells = _cells(betas.reshape(shape), run) | {
        "text": np.reshape(texts, shape),
        "texttemplate": "%{text}",
        "textfont": {"size": 15},
    }
    cells |= {"x": ("linear", "polynomial", "RBF", "sigmoid"), "y": rows, "xgap": 3, "ygap": 3, "hoverinfo": "none"}
    cells["customdata"] = np.reshape(SVM_NAMES, shape)
    x, y = {"side": "top", "showgrid": False, "visible": True}, {"autorange": "reversed", "showgrid": False}
    board.plot((0, 28, 640, 110), "", cells, x=x, y=y, left=LABEL_WIDTH)
    board.paper.write(1, 14, "<b>β</b> (its change)" if earlier else "<b>β</b>")
    return board.figure({"svm": SVM_NAMES, "beta": betas, "change": changes})


def svm_weights_over_time(run: Run, svm: str | None = None) -> go.Figure:
    """β of the twelve SVMs, or of one, on the frames that it scored."""
    betas, one = betas_of(run), names.svm_index(svm)
    if one is not None:
        line = curve(f"β of {SVM_TITLES[one]}", betas[one], names.SVM_COLORS[one], width=3)
        return timeline(run, line, height=200, left=LABEL_WIDTH, data={SVM_NAMES[one]: betas[one]})
    firsts = np.flatnonzero(np.diff(betas, prepend=-1).any(axis=0))
    cells = _cells(np.where(betas > 0, betas, np.nan)[:, firsts], run)
    cells |= {"x": np.append(firsts, len(run)) - 0.5, "y": SVM_TITLES, "ygap": 1}
    cells["hovertemplate"] = "%{y}: β = %{z:.2f}<extra></extra>"
    return timeline(
        run,
        cells,
        height=216,
        data={"frame": firsts, **dict(zip(SVM_NAMES, betas[:, firsts], strict=True))},
        margin={"l": LABEL_WIDTH, "r": 8, "t": 4, "b": 24},
        yaxis={"autorange": "reversed", "dtick": 1, "showgrid": False},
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
        height=162,
        left=LABEL_WIDTH,
        data={**shares, "overlap": run.overlaps, word: hidden},
        yaxis={"range": (0, 1), "title": "Share of β", "tickvals": (0, 0.5, 1)},
    )


def svms_panel(focus: Focus) -> Panel:
    model, svm = focus.of(MkbInternals).model, names.chosen_svm(focus)
    sums = model.betas.reshape(len(FEATURES), -1).sum(axis=1)
    terms = (rf"{total:.2f} \text{{ ({title})}}" for total, title in zip(sums, FEATURE_TITLES.values(), strict=True))
    return Panel(
        "At each update, boosting gives each of twelve SVMs a weight β: brighter is heavier, and one with none was not "
        "selected. Click one to follow it.",
        rf"\sum \beta = {' + '.join(terms)}"
        if svm is None
        else rf"\beta_\text{{{SVM_TITLES[svm]}}} = {model.betas[svm]:.2f}",
        svm_grid(focus.run, focus.frame),
        (partial(svm_weights_over_time, svm=None if svm is None else SVM_NAMES[svm]), feature_shares),
        note=names.svm_note(focus, svm),
        options=names.svm_options(model, "All SVMs"),
        stops=names.new_models(focus.run),
    )
