"""The player and the open view, side by side on one cursor. What is open lives in the link."""

from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from tracking.figures.inspection.catalog import limits_of, views_of
from tracking.figures.inspection.layers import layer_titles
from tracking.figures.inspection.panel import Focus
from tracking.figures.inspection.stages import STAGES
from tracking.figures.shapes import Layer
from tracking.runs import Run
from tracking.ui import state
from tracking.ui.exports import downloads
from tracking.ui.inspection import panels
from tracking.ui.inspection.layers import ready_layers
from tracking.ui.notices import plain
from tracking.ui.page import controls, run_bar
from tracking.ui.playback import player


def workbench(run: Run) -> None:
    panels.styles()
    left, right = st.columns(2, gap="medium")
    with left, st.container(key="screen", gap="xsmall"):
        run_bar()
        screen = st.container()
        layers = _layer_picker(run)
    with right, st.container(key="view", gap="xsmall"):
        name = _view_picker(run)
        view = st.container(gap="xsmall")
    with screen:
        _frame(run, name, layers, view)


@st.fragment
def _frame(run: Run, name: str, layers: list[Layer], place: DeltaGenerator) -> None:
    """All that changes with the frame. It is a fragment, so that a step reruns nothing else."""
    views = views_of(run)
    focus = Focus(run, state.current_frame(), state.linked("choice"), _probe_point(run))
    panel = views[name].panel(focus)
    if limits := limits_of(run):
        panel = replace(panel, note=f":blue[:material/visibility_off: {plain(limits)}]")
    on_click = _place_probe if "probe" in views else None
    player(run, shapes=panel.shapes, layers=layers, on_click=on_click)
    with place:
        panels.show_reading(panel)
        with panels.show_options(panel, focus, _choose):
            if name == "stages":
                st.button(
                    "Next", type="tertiary", shortcut="N", on_click=_next_stage, args=(focus.chosen(panel.options),)
                )
        panels.show_charts(panel, focus, _choose)
        panels.show_equation(panel)


def _link(**values: str) -> None:
    for name, value in values.items():
        state.set_linked(name, value)
    st.rerun()  # The whole page, which keeps the address up to date.


def _choose(choice: str) -> None:
    _link(choice=choice)


def _next_stage(stage: str) -> None:
    """After a frame's last stage comes the next frame's first."""
    stages = list(STAGES)
    frames, position = divmod(stages.index(stage) + 1, len(stages))
    state.set_frame(state.current_frame() + frames)
    _choose(stages[position])


def _place_probe(frame: int, x: float, y: float) -> None:
    choice = state.linked("choice") if state.linked("view") == "probe" else ""
    _link(view="probe", choice=choice, probe=f"{x:.1f},{y:.1f}")


def _probe_point(run: Run) -> tuple[float, float] | None:
    """None unless the link names a point in the frame."""
    try:
        x, y = map(float, state.linked("probe").split(","))
    except ValueError:
        return None
    width, height = run.sequence.size
    return (x, y) if 0 <= x <= width and 0 <= y <= height else None


def _view_picker(run: Run) -> str:
    views = views_of(run)
    names = {view.title: name for name, view in views.items()}
    current = state.linked("view") if state.linked("view") in views else next(iter(views))

    def switch() -> None:
        state.set_linked("view", names.get(st.session_state["views"]))
        state.set_linked("choice", "")

    key = state.mirror("views", views[current].title)
    st.segmented_control(
        "View", list(names), key=key, required=True, on_change=switch, label_visibility="collapsed", width="stretch"
    )
    return current


def _layer_picker(run: Run) -> list[Layer]:
    titles = layer_titles(run)
    chosen = [name for name in titles if name in state.linked("layers").split(",")]
    row = controls("layers", horizontal=True, vertical_alignment="center", wrap=False)
    layers = ready_layers(run, chosen)
    with row:
        if titles:
            st.caption("Play with", width="content")
            st.pills(
                "Layers",
                list(titles),
                format_func=titles.__getitem__,
                selection_mode="multi",
                key=state.mirror("layers", chosen),
                on_change=lambda: state.set_linked("layers", ",".join(st.session_state["layers"])),
                label_visibility="collapsed",
            )
        st.space("stretch")
        downloads(run, layers=layers)
    return layers
