"""Runs of one sequence in one player, with their charts and scores."""

from functools import partial
from typing import TYPE_CHECKING

import streamlit as st

from tracking import figures
from tracking.analysis.comparison import compare, differences, labels
from tracking.figures import style
from tracking.figures.shapes import Mark
from tracking.runs import Run
from tracking.ui.charts import chart
from tracking.ui.experiments import choices, tables
from tracking.ui.exports import downloads
from tracking.ui.playback import player

if TYPE_CHECKING:
    import plotly.graph_objects as go

CHART_HEIGHT = 195
PICTURE_HEIGHT = 320
CHARTS = {
    "time": ("overlap_over_time", "center_error_over_time"),
    "curves": ("success_plot", "precision_plot"),
    "agreement": ("agreement_over_time", "confidence_over_time"),
}
TITLES = {"time": "Over time", "curves": "Success", "agreement": "Agreement", "settings": "Differences"}


def comparison_player(runs: list[Run]) -> None:
    names = labels(runs)
    marks = [
        Mark(frame, label=f"{names[position]} diverges", color=style.run_color(position))
        for position, run in enumerate(runs)
        if (frame := run.divergence(runs[0])) is not None
    ]
    player(runs, labels=names, marks=marks, height=PICTURE_HEIGHT)


def comparison_charts(runs: list[Run]) -> None:
    """Without ground truth, only agreement and confidence are on offer."""
    offered = {name: title for name, title in TITLES.items() if runs[0].metrics or name not in ("time", "curves")}
    with st.container(horizontal=True, horizontal_alignment="distribute", gap="xsmall"):
        view = choices.views("chart", offered, "Chart")
        downloads(runs)
    if view == "settings":
        _differences(runs)
        return
    identity = [(run.key, run.label) for run in runs], runs[0].sequence.ref.truth
    for name in CHARTS[view]:
        chart(partial(_figure, name, runs), key=name, time=view != "curves", cache=identity)


def comparison_table(runs: list[Run]) -> None:
    table = compare(runs)
    shown = table.drop(columns=["confidence", "agreement"]) if runs[0].metrics else table
    tables.show_table(shown, lambda row, text: f':color[■]{{foreground="{style.run_color(row)}"}} {text}')
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.caption(
            "Divergence and agreement are measured against the first run. One run is one draw of chance: "
            "the Benchmark view and the Sweep page repeat it over seeds."
        )
        tables.downloads(table, lambda: runs, "comparison")


def _figure(name: str, runs: list[Run]) -> "go.Figure":
    """The player and the table already say which colour is which."""
    return getattr(figures, name)(runs).update_layout(height=CHART_HEIGHT, showlegend=False, margin={"t": 6, "r": 28})


def _differences(runs: list[Run]) -> None:
    table = differences(runs)
    if table.empty:
        st.markdown("These runs have the same settings." if runs[1:] else "Add a second run to see how they differ.")
        return
    with st.container(height=2 * CHART_HEIGHT, border=False):
        tables.show_table(table.rename_axis("Setting").reset_index(), headings=False)
