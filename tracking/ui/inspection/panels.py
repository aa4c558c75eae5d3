"""One view on the page: its sentence, options, charts and equation."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import streamlit as st
from plotly.graph_objects import Figure
from streamlit.delta_generator import DeltaGenerator

from tracking.figures.inspection.panel import Focus, Panel
from tracking.figures.player import APP_FOLDER
from tracking.runs import Run
from tracking.ui import state
from tracking.ui.charts import chart

LONGEST_ROW = 66
"""Options whose labels have more letters than this go in a list."""


def styles() -> None:
    st.html(f"<style>{_stylesheet()}</style>")


@cache
def _stylesheet() -> str:
    return (APP_FOLDER / "assets" / "inspect.css").read_text("utf-8")


def show_reading(panel: Panel) -> None:
    st.container(key="reading").markdown(panel.reading)


def show_options(panel: Panel, focus: Focus, choose: Callable[[str], object]) -> DeltaGenerator:
    """One row, of one height whatever it holds, so that the charts stay put while the frame changes."""
    row = st.container(key="options", horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall")
    with row:
        if panel.options:
            _picker(panel, focus, choose)
        st.caption(panel.note, width="stretch")
        if panel.stops:
            earlier = max((stop for stop in panel.stops if stop < focus.frame), default=None)
            later = min((stop for stop in panel.stops if stop > focus.frame), default=None)
            for word, icon, stop in (("Previous", "skip_previous", earlier), ("Next", "skip_next", later)):
                st.button(
                    f":material/{icon}:",
                    key=f"stop-{word.lower()}",
                    help=f"{word} {panel.stop_name}",
                    type="tertiary",
                    disabled=stop is None,
                    on_click=state.set_frame,
                    args=(stop,),
                )
    return row


def _picker(panel: Panel, focus: Focus, choose: Callable[[str], object]) -> None:
    labels = {label: choice for choice, label in panel.options.items()}
    in_a_row = sum(len(label) + 2 for label in labels) <= LONGEST_ROW
    key = state.mirror("choice-row" if in_a_row else "choice-list", panel.options[focus.chosen(panel.options)])
    common: dict[str, Any] = {
        "key": key,
        "on_change": lambda: choose(labels.get(st.session_state[key], "")),
        "label_visibility": "collapsed",
    }
    if in_a_row:
        st.segmented_control("Show", list(labels), required=True, **common)
    else:
        st.selectbox("Show", list(labels), width=230, **common)


def show_charts(panel: Panel, focus: Focus, choose: Callable[[str], object] | None = None, scale: float = 1) -> None:
    """`scale` is of their height."""

    def sized(figure: Figure) -> Figure:
        figure.layout.height *= scale
        return figure

    def over_time(timeline: Callable[[Run], Figure]) -> Figure:
        return sized(timeline(run))

    def clicked(point: dict[str, Any]) -> None:
        if choose and str(point["customdata"]) in panel.options:
            choose(str(point["customdata"]))

    run = focus.run
    with st.container(key="charts", gap=None):
        if panel.figure is not None:
            chart(
                sized(panel.figure),
                key="frame-data",
                stretch=True,
                on_click=clicked if choose and panel.options else None,
            )
        for timeline in panel.timelines:
            identity = run.key, hash(run.overlaps.tobytes()), scale
            chart(partial(over_time, timeline), key=timeline.__name__, time=True, stretch=True, cache=identity)


def show_equation(panel: Panel) -> None:
    st.container(key="equation").latex(rf"\textstyle {panel.equation}")
