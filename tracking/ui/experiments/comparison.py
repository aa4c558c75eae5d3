"""Runs of one sequence in one player, with their charts and scores."""

from functools import partial
from typing import TYPE_CHECKING

import streamlit as st

from tracking.analysis import metrics
from tracking.analysis.comparison import compare, differences, labels, parting
from tracking.analysis.reports import Sheet
from tracking.figures import compare as over_time
from tracking.figures import curves, style
from tracking.figures.shapes import Mark
from tracking.runs import Run
from tracking.ui.charts import chart
from tracking.ui.experiments import choices, tables
from tracking.ui.exports import downloads
from tracking.ui.playback import player

if TYPE_CHECKING:
    from collections.abc import Callable

    import plotly.graph_objects as go

CHART_HEIGHT = 225
CHARTS = {
    "time": (over_time.overlap_over_time, over_time.center_error_over_time),
    "curves": (curves.success_plot, curves.precision_plot),
    "agreement": (over_time.agreement_over_time, over_time.confidence_over_time),
}
TITLES = {"time": "Over time", "curves": "Success", "agreement": "Agreement", "settings": "Differences"}
HEADINGS = {"run": "Run", **metrics.TITLES, "fps": "fps", "parting": "Parts on frame"}
UNSCORED_HEADINGS = {"confidence": "Mean confidence", "agreement": "Agreement"}


def comparison_player(runs: list[Run]) -> None:
    names = labels(runs)
    marks = [
        Mark(frame, label=f"{names[position]} parts from {names[0]}", color=style.run_color(position))
        for position, run in enumerate(runs)
        if (frame := parting(run, runs[0])) is not None
    ]
    player(runs, labels=names, marks=marks)


def comparison_charts(runs: list[Run]) -> None:
    """Without ground truth, only agreement and confidence are on offer."""
    offered = {name: title for name, title in TITLES.items() if runs[0].metrics or name not in ("time", "curves")}
    view = choices.views("chart", offered, "Chart")
    if view == "settings":
        _differences(runs)
        return
    identity = [(run.key, run.label) for run in runs], runs[0].sequence.ref.truth, runs[0].sequence.estimated
    for draw in CHARTS[view]:
        key, name = draw.__name__, f"{runs[0].sequence.name}-{draw.__name__}"
        chart(partial(_figure, draw, runs), key=key, name=name, time=view != "curves", cache=identity)


def comparison_downloads(runs: list[Run]) -> None:
    downloads(runs)
    with st.popover("Download", icon=":material/download:"):
        tables.box_downloads(lambda: runs, "comparison")


def comparison_table(runs: list[Run]) -> None:
    table, sequence = compare(runs), runs[0].sequence
    table["parting"] += sequence.start
    headings = HEADINGS if runs[0].metrics else HEADINGS | UNSCORED_HEADINGS
    basis = f"{metrics.basis(sequence)}. " * bool(runs[0].metrics)
    caption = f"{basis}A run parts from the first where their overlap stays below a half. Each is one draw of chance."
    sheet = Sheet("comparison", caption, table.filter(list(headings)).rename(columns=headings))
    tables.show_sheet(sheet, lambda row, text: f':color[■]{{foreground="{style.run_color(row)}"}} {text}')


def _figure(draw: "Callable[[list[Run]], go.Figure]", runs: list[Run]) -> "go.Figure":
    """On the page, the player and the table say which colour is which. A saved picture needs its legend."""
    saved = {"showlegend": True, "width": 720, "height": 420}
    return draw(runs).update_layout(
        height=CHART_HEIGHT, showlegend=False, margin={"t": 6, "r": 12}, meta={"saved": saved}
    )


def _differences(runs: list[Run]) -> None:
    table = differences(runs)
    if table.empty:
        st.markdown("These runs have the same settings." if runs[1:] else "Add a second run to see how they differ.")
        return
    with st.container(height=2 * CHART_HEIGHT, border=False):
        cells = table.reset_index(names="Setting", allow_duplicates=True)
        tables.show_sheet(Sheet("differences", "The settings that differ.", cells))
