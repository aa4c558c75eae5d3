"""Success and precision plots, with a curve for each tracker over all its sequences and its score in the legend."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from tracking.analysis import metrics, results
from tracking.analysis.comparison import labels
from tracking.analysis.noise import repeats
from tracking.analysis.protocols import NORMALISED_THRESHOLDS, choose_protocol
from tracking.errors import InputError
from tracking.figures import style
from tracking.figures.sweep import sweep_figure
from tracking.runs import Run
from tracking.trackers.entry import IMPORTED

Results: TypeAlias = Iterable[Run] | pd.DataFrame
"""Runs, or the table of a benchmark or a sweep."""
DASHES = ("solid", "dash", "dot", "dashdot")
HEIGHT = 320


def success_plot(runs: Results) -> go.Figure:
    """The share of frames above each overlap. The area under it is the AUC."""
    table = _table(runs)
    return _plot(table, "success", results.protocol_of(table).measures[0], 1, "Overlap threshold", "Success")


def precision_plot(runs: Results) -> go.Figure:
    """The share of frames within each centre error. Its height at 20 pixels is the precision."""
    last = metrics.ERROR_THRESHOLDS[-1]
    figure = _plot(_table(runs), "precision", "precision", last, "Centre error threshold (px)", "Precision")
    return _marked(figure, metrics.PRECISION_PIXELS)


def result_charts(table: pd.DataFrame, measure: str, reference: object = None) -> dict[str, go.Figure]:
    """Every chart of a table, by the name of its files."""
    return curve_charts(table) | {"spread": sweep_figure(table, measure, reference)}


def curve_charts(table: pd.DataFrame) -> dict[str, go.Figure]:
    """The plots that a table of trackers has under its protocol."""
    if results.axes_of(table) != ["tracker"] or "success_curve" not in table:
        return {}
    charts = {"success": success_plot(table), "precision": precision_plot(table)}
    if "norm_precision_curve" in table:
        axes = "Centre error threshold, over the target's size", "Normalised precision"
        figure = _plot(table, "norm_precision", "norm_precision", NORMALISED_THRESHOLDS[-1], *axes)
        charts["normalised-precision"] = _marked(figure, NORMALISED_THRESHOLDS[metrics.PRECISION_PIXELS])
    return charts


def _table(runs: Results) -> pd.DataFrame:
    """Runs of one sequence get a curve each. Over several, those that differ only in their seed share one."""
    if isinstance(runs, pd.DataFrame):
        if "success_curve" not in runs:
            raise InputError("This table has no curves: none of its runs was scored against ground truth.")
        return runs
    runs = list(runs)
    if not runs:
        raise InputError("Choose at least one run to plot.")
    for run in runs:
        if not run.metrics:
            raise InputError(f"{run.sequence.name} has no ground truth, which this plot needs.")
    clips = dict.fromkeys(run.sequence.ref for run in runs)
    titles = dict(zip(clips, results.distinct(clip.name for clip in clips), strict=True))
    names = labels(runs) if len(clips) == 1 else [replace(run.recipe, seed=0).label for run in runs]
    protocol = choose_protocol("otb" if len(clips) == 1 else None, (run.sequence for run in runs))
    rows = [
        {"sequence": titles[run.sequence.ref], "tracker": name, "estimated": run.sequence.estimated}
        | protocol.score(run)
        for run, name in zip(runs, names, strict=True)
    ]
    table = pd.DataFrame(rows).assign(preset=IMPORTED.name, confidence=1.0, protocol=protocol.name)
    for name, own in table.groupby("tracker")["sequence"]:
        for lacking in sorted(set(titles.values()) - set(own)):
            raise InputError(f"{name} has no run on {lacking}. Every tracker needs the same sequences.")
    return table.assign(seed=table.groupby(["tracker", "sequence"]).cumcount())


def _plot(table: pd.DataFrame, curve: str, measure: str, last: float, across: str, up: str) -> go.Figure:
    axes, each = results.axes_of(table), repeats(table, measure)
    each["setting"] = results.setting_labels(table, each)
    rows = results.counted(table, measure).merge(each.dropna(subset=measure).drop(columns=measure), on=[*axes, "seed"])
    scores = each.groupby("setting", sort=False)[measure].mean()
    ranks, lines = scores.rank(ascending=False, method="first"), []
    for position, (name, score) in enumerate(scores.items()):
        own = rows[(rows["setting"] == name) & (rows["weight"] > 0)]
        if own.empty:
            continue
        heights = np.mean([_mean_curve(part, f"{curve}_curve") for _, part in own.groupby("seed")], axis=0)
        lines.append(
            go.Scatter(
                x=np.linspace(0, last, len(heights)),
                y=heights,
                name=f"{style.label(name)} [{score:.3f}]",
                legendrank=int(ranks[name]),
                mode="lines",
                line={"color": style.run_color(position), "dash": DASHES[position // len(style.RUNS) % len(DASHES)]},
            )
        )
    protocol = results.protocol_of(table)
    title = f"{results.check_measure(measure, protocol)}, {protocol.title} protocol"
    title += ", estimated" * results.is_estimate(table, measure)
    return style.figure(
        *lines,
        height=HEIGHT,
        hovermode="x unified",
        showlegend=True,
        legend={"title": {"text": title, "side": "top"}, "orientation": "v", "x": 1.02, "y": 1, "yanchor": "top"},
        xaxis={"title": across, "range": (0, last)},
        yaxis={"title": up, "range": (0, 1.02), "hoverformat": ".3~g"},
    )


def _mean_curve(rows: pd.DataFrame, name: str) -> metrics.Vector:
    curves = [np.array(cell.split() if isinstance(cell, str) else cell, float) for cell in rows[name]]
    return np.average(curves, axis=0, weights=rows["weight"])


def _marked(figure: go.Figure, threshold: float) -> go.Figure:
    return figure.add_vline(threshold, line={"color": style.NEUTRAL, "dash": "dot", "width": 1})
