"""A lesson's toy."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from tracking.figures.inspection.catalog import toys
from tracking.figures.shapes import Json
from tracking.lessons.lesson import Screen
from tracking.ui import state
from tracking.ui.charts import chart
from tracking.ui.components import mount
from tracking.ui.inspection.panels import show_equation


def toy_screen(screen: Screen, beside: DeltaGenerator) -> None:
    toy = toys()[screen.toy]
    chosen = toy.chosen(state.linked("choice") or screen.choice)
    panel, drawn = toy.shown(toy.placed(state.linked("points")), chosen)

    def moved(event: Json) -> None:
        st.session_state["toy-acknowledged"] = event["serial"]
        state.set_linked("points", ",".join(f"{float(each):g}" for each in event["points"]))

    def choose() -> None:
        state.set_linked("choice", ",".join(st.session_state[f"toy-{label}"] for label in toy.choices))

    mount("Toy", f"toy-{screen.toy}", drawn | {"acknowledged": st.session_state.get("toy-acknowledged")}, moved=moved)
    with beside:
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            for (label, options), now in zip(toy.choices.items(), chosen, strict=True):
                with st.container(horizontal=True, vertical_alignment="center", width="content", gap="xsmall"):
                    st.caption(label, width="content")
                    st.segmented_control(
                        label,
                        list(options),
                        format_func=options.__getitem__,
                        required=True,
                        key=state.mirror(f"toy-{label}", now),
                        on_change=choose,
                        label_visibility="collapsed",
                    )
        if panel.figure:
            with st.container(key="charts"):
                chart(panel.figure, key="toy-chart", name=screen.toy, stretch=True)
        if screen.revealed:
            show_equation(panel)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.caption(panel.note, width="stretch")
        moved_points = bool(state.linked("points"))
        st.button(
            "Put back", type="tertiary", disabled=not moved_points, on_click=state.set_linked, args=("points", "")
        )
