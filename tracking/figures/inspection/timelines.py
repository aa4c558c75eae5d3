"""What charts over the whole run share, and the one that every tracker has."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from tracking.figures import style
from tracking.figures.inspection.board import table
from tracking.figures.inspection.panel import Focus, Panel, check_choice
from tracking.figures.shapes import Json
from tracking.runs import Run


def timeline(
    run: Run, *traces: Json, height: int, data: Mapping[str, ArrayLike], left: int = 48, **layout: Any
) -> go.Figure:
    """A chart over frames. `data` has one row for each frame, unless it has a "frame" column of its own.

    Frames are given as indices, and drawn under their numbers in the source clip.
    """
    start = run.sequence.start
    numbered = (
        {**trace, "x": np.add(trace["x"], start)} if "x" in trace else {**trace, "x0": start} for trace in traces
    )
    usual = {
        "margin": {"l": left, "r": 8, "t": 24, "b": 22},
        "xaxis": {"range": (start - 0.5, start + len(run) - 0.5), "zeroline": False, "showgrid": False},
        "hovermode": "x unified",
        "showlegend": True,
        "legend": {"traceorder": "normal", "itemwidth": 30},
        "meta": table({"frame": (), **data} | {"frame": np.add(data.get("frame", np.arange(len(run))), start)}),
    }
    return style.figure(*({"type": "scatter", **trace} for trace in numbered), height=height, **usual | layout)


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


def signals_over_time(run: Run, height: int = 230) -> go.Figure:
    """The confidence and overlap, and the frames that the tracker reported as lost."""
    lost = np.array(run.statuses) == "lost"
    return timeline(
        run,
        periods("lost", lost, style.FAILURE, 1.05),
        curve("confidence", run.confidences, style.OBJECT),
        *overlap_curves(run),
        height=height,
        data={"confidence": run.confidences, "overlap": run.overlaps, "lost": lost},
        yaxis={"range": (0, 1.05)},
    )


def series_over_time(run: Run, name: str | None = None, height: int = 230) -> go.Figure:
    """One number that the tracker recorded on each frame, or all of them."""
    if name is not None:
        check_choice("series", name, list(run.series))
    series = run.series if name is None else {name: run.series[name]}
    curves = []
    for position, (title, values) in enumerate(series.items()):
        color = style.ACCENT if name else style.run_color(position + 1)
        # A number that is not recorded on every frame may have no neighbour to draw a line to.
        dots = {"mode": "lines+markers", "marker": {"size": 4}} if np.isnan(values[1:]).any() else {}
        curves.append(curve(style.label(title.replace("_", " ")), values, color) | dots)
    return timeline(run, *curves, height=height, data=series)


def signals_panel(focus: Focus) -> Panel:
    run, frame = focus.run, focus.frame
    options = {name: name.replace("_", " ") for name in run.series}
    numbers = {"confidence": run.confidences[frame], "overlap": run.overlaps[frame]}
    timelines: list[Callable[[Run], go.Figure]] = [signals_over_time]
    if name := focus.chosen(options):
        numbers[options[name]] = run.series[name][frame]
        timelines.append(partial(series_over_time, name=name))
    return Panel(
        "The numbers that this tracker reports on each frame; click a chart to move the video there.",
        equations(numbers),
        timelines=tuple(timelines),
        options=options,
    )


def equations(numbers: Mapping[str, float]) -> str:
    """Those that are known, as LaTeX. A name may be a user's text."""
    known = {re.sub(r"[^\w ()+-]|_", " ", name): value for name, value in numbers.items() if np.isfinite(value)}
    return r"\qquad ".join(
        rf"\text{{{name}}} = \text{{{value:.3g}}}".replace("{-", "{−") for name, value in known.items()
    )
