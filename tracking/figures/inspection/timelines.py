"""What charts over the whole run share, and the one that every tracker has."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from tracking.figures import style
from tracking.figures.inspection.board import table
from tracking.figures.inspection.panel import Focus, Panel
from tracking.figures.shapes import Json
from tracking.runs import Run


def timeline(
    run: Run, *traces: Json, height: int, data: Mapping[str, ArrayLike], left: int = 48, **layout: Any
) -> go.Figure:
    """A chart over frames. `data` has one row for each frame, unless it has a "frame" column of its own."""
    usual = {
        "margin": {"l": left, "r": 8, "t": 24, "b": 22},
        "xaxis": {"range": (-0.5, len(run) - 0.5), "zeroline": False, "showgrid": False},
        "hovermode": "x unified",
        "showlegend": True,
        "legend": {"traceorder": "normal", "itemwidth": 30},
        "meta": table({"frame": np.arange(len(run)), **data}),
    }
    return style.figure(*({"type": "scatter", **trace} for trace in traces), height=height, **usual | layout)


def curve(name: str, values: ArrayLike, color: str, dash: str = "solid", width: float = 2) -> Json:
    line = {"color": color, "width": width, "dash": dash}
    return {"y": np.asarray(values), "name": name, "mode": "lines", "line": line, "yhoverformat": ".3~f"}


def overlap_curves(run: Run) -> list[Json]:
    return [curve("overlap", run.overlaps, style.TRUTH, "dash")] if run.metrics else []


def periods(name: str, during: ArrayLike, color: str, top: float) -> Json:
    """Shades the frames on which something holds, from 0 up to `top`."""
    edges = np.flatnonzero(np.diff(np.asarray(during, int), prepend=0, append=0)) - 0.5
    return {
        "x": edges.repeat(2),
        "y": np.resize([0, top, top, 0], 2 * len(edges)),
        "name": name,
        "mode": "none",
        "fill": "toself",
        "fillcolor": style.faded(color, 0.25),
        "hoverinfo": "skip",
    }


def signals_over_time(run: Run) -> go.Figure:
    """The confidence and overlap, and the frames that the tracker reported as lost."""
    lost = np.array(run.statuses) == "lost"
    return timeline(
        run,
        periods("lost", lost, style.FAILURE, 1.05),
        curve("confidence", run.confidences, style.OBJECT),
        *overlap_curves(run),
        height=230,
        data={"confidence": run.confidences, "overlap": run.overlaps, "lost": lost},
        yaxis={"range": (0, 1.05)},
    )


def series_over_time(run: Run) -> go.Figure:
    """Every number that the tracker recorded on each frame."""
    curves = (
        curve(style.label(name.replace("_", " ")), values, style.run_color(position + 1))
        for position, (name, values) in enumerate(run.series.items())
    )
    return timeline(run, *curves, height=200, data=run.series)


def signals_panel(focus: Focus) -> Panel:
    run, frame = focus.run, focus.frame
    numbers = {"confidence": run.confidences[frame], "overlap": run.overlaps[frame]}
    return Panel(
        "All that this tracker reports on each frame; click a chart to move the video there.",
        r"\qquad ".join(rf"\text{{{name}}} = {value:.2f}" for name, value in numbers.items() if np.isfinite(value)),
        timelines=(signals_over_time, series_over_time) if run.series else (signals_over_time,),
    )
