"""Runs on one sequence, side by side. Each keeps the colour that it has in the player."""

from collections.abc import Iterable, Sequence
from typing import Any

import plotly.graph_objects as go
from numpy.typing import ArrayLike

from tracking.analysis import comparison, metrics
from tracking.errors import InputError
from tracking.figures import style
from tracking.runs import Run


def overlap_over_time(runs: Sequence[Run]) -> go.Figure:
    return _over_time(runs, (run.overlaps for run in runs), "Overlap", range=(0, 1.02))


def center_error_over_time(runs: Sequence[Run]) -> go.Figure:
    return _over_time(runs, (run.center_errors for run in runs), metrics.TITLES["center_error"], rangemode="tozero")


def confidence_over_time(runs: Sequence[Run]) -> go.Figure:
    return _over_time(runs, (run.confidences for run in runs), "Confidence", range=(0, 1.02))


def agreement_over_time(runs: Sequence[Run]) -> go.Figure:
    """Each run's overlap with the first, which needs no ground truth."""
    return _over_time(runs, comparison.agreement(runs), "Overlap with the first run", range=(0, 1.02))


def success_plot(runs: Sequence[Run]) -> go.Figure:
    """The share of frames above each overlap. The area under it is the AUC."""
    curves = [metrics.success_curve(run.boxes, _truth(run)) for run in runs]
    axes = {"xaxis_title": "Overlap threshold", "yaxis": {"title": "Success", "range": (0, 1.02)}}
    return _lines(runs, curves, {"x": metrics.OVERLAP_THRESHOLDS}, **axes)


def precision_plot(runs: Sequence[Run]) -> go.Figure:
    """The share of frames within each centre error. Its height at 20 pixels is the precision."""
    curves = [metrics.precision_curve(run.boxes, _truth(run)) for run in runs]
    axes = {"xaxis_title": "Centre error threshold (px)", "yaxis": {"title": "Precision", "range": (0, 1.02)}}
    figure = _lines(runs, curves, {"x": metrics.ERROR_THRESHOLDS}, **axes)
    return figure.add_vline(metrics.PRECISION_PIXELS, line={"color": style.NEUTRAL, "dash": "dot", "width": 1})


def _truth(run: Run) -> ArrayLike:
    if run.sequence.truth is None or not run.metrics:
        raise InputError(f"{run.sequence.name} has no ground truth, which this plot needs.")
    return run.sequence.truth


def _over_time(runs: Sequence[Run], series: Iterable[ArrayLike], title: str, **yaxis: Any) -> go.Figure:
    return _lines(runs, series, {}, xaxis_title="Frame", yaxis={"title": title, **yaxis})


def _lines(runs: Sequence[Run], series: Iterable[ArrayLike], trace: dict[str, Any], **layout: Any) -> go.Figure:
    lines = (
        go.Scatter(y=values, name=style.label(label), mode="lines", line_color=style.run_color(position), **trace)
        for position, (label, values) in enumerate(zip(comparison.labels(runs), series, strict=True))
    )
    return style.figure(*lines, hovermode="x unified", yaxis_hoverformat=".3~g", **layout)
