"""Runs on one sequence, side by side. Each keeps the colour that it has in the player."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from tracking.analysis import comparison, metrics
from tracking.figures import style
from tracking.runs import Run


def overlap_over_time(runs: Sequence[Run]) -> go.Figure:
    return _over_time(runs, (run.overlaps for run in runs), _against_truth(runs, "Overlap"), range=(0, 1.02))


def center_error_over_time(runs: Sequence[Run]) -> go.Figure:
    title = _against_truth(runs, metrics.TITLES["center_error"])
    return _over_time(runs, (run.center_errors for run in runs), title, rangemode="tozero")


def confidence_over_time(runs: Sequence[Run]) -> go.Figure:
    return _over_time(runs, (run.confidences for run in runs), "Confidence", range=(0, 1.02))


def agreement_over_time(runs: Sequence[Run]) -> go.Figure:
    """Each run's overlap with the first, which needs no ground truth."""
    return _over_time(runs, comparison.agreement(runs), "Overlap with the first run", range=(0, 1.02))


def _over_time(runs: Sequence[Run], series: Iterable[ArrayLike], title: str, **yaxis: Any) -> go.Figure:
    lines = (
        go.Scatter(
            x=run.sequence.start + np.arange(len(run)),
            y=y,
            name=style.label(label),
            mode="lines",
            line_color=style.run_color(place),
        )
        for place, (run, label, y) in enumerate(zip(runs, comparison.labels(runs), series, strict=True))
    )
    yaxis = {"title": title, "hoverformat": ".3~g", **yaxis}
    return style.figure(*lines, hovermode="x unified", xaxis_title="Frame", yaxis=yaxis)


def _against_truth(runs: Sequence[Run], title: str) -> str:
    return title + ", estimated" * any(run.sequence.estimated for run in runs)
