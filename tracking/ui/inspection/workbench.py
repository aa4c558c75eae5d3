"""The player and the open view, side by side on one cursor. What is open lives in the link."""

from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from tracking.figures.inspection.catalog import limits_of, views_of
from tracking.figures.inspection.explanation import View
from tracking.figures.inspection.layers import layer_titles, view_layer
from tracking.figures.inspection.maps import on_player
from tracking.figures.inspection.panel import Card, Focus, Panel
from tracking.figures.inspection.sheet import POINT
from tracking.figures.shapes import Layer
from tracking.lessons.lesson import Screen
from tracking.runs import Run
from tracking.ui import state
from tracking.ui.exports import downloads
from tracking.ui.inspection import panels
from tracking.ui.inspection.layers import ready_layers
from tracking.ui.lessons.adding import offer_step
from tracking.ui.notices import plain, problems
from tracking.ui.page import controls, run_bar
from tracking.ui.playback import player


def workbench(run: Run) -> None:
    panels.styles()
    with problems():
        views = views_of(run)
        name = state.linked("view") if state.linked("view") in views else next(iter(views))
        left, right = st.columns(2, gap="medium")
        with left, st.container(key="screen", gap="xsmall"):
            run_bar()
            screen, row = st.container(), controls("layers", horizontal=True, vertical_alignment="center")
            layers = ready_layers(run, chosen := _layer_picker(run, row))
        shown = Screen(view=name, choice=state.linked("choice"), layers=chosen, point=_point(run))
        offer_step(views[name].title, [run], shown)
        with right, st.container(key="view", gap="xsmall"):
            _view_picker(views, name)
            view = st.container(gap="xsmall")
        with screen:
            mapped = _frame(run, views, name, layers, view)
        with row:
            st.space("stretch")
            downloads(run, layers=[*mapped, *layers])


@st.fragment
def _frame(run: Run, views: dict[str, View], name: str, layers: list[Layer], place: DeltaGenerator) -> list[Layer]:
    """All that changes with the frame, as a fragment, so that a step reruns nothing else. Gives the view's map."""
    focus = Focus(run, state.frame(), state.linked("choice"), _point(run))
    panel = panels.panel_or_reason(views[name], focus)
    target = name if views[name].pointed else "probe"
    on_click = partial(_point_at, target, name) if target in views else None
    player(run, layers=layers, on_click=on_click, **on_player(panel, focus))

    def clicked(point: dict[str, Any]) -> None:
        if views[name].pointed and (point["customdata"] == POINT or isinstance(point["customdata"], list | dict)):
            _point_at(name, name, focus.frame, point["x"], point["y"])
        elif str(point["customdata"]) in panel.options:
            _choose(str(point["customdata"]))

    with place:
        panels.show_reading(panel)
        if panel.cards:
            panels.show_cards(panel.cards, focus, _open_card)
            st.caption(" ".join([panel.note, *_credits(run)]))
            return []
        with panels.show_options(panel, focus, _choose):
            if panel.in_order:
                st.button("Next", type="tertiary", shortcut="N", on_click=_next_stage, args=(panel, focus))
        panels.show_charts(panel, focus, name, clicked if panel.options or views[name].pointed else None)
        panels.show_equation(panel)
        if len(views) == 1:
            st.caption(f":material/visibility_off: {plain(limits_of(run))}")
    return [view_layer(focus, name, panel.map)] if panel.map else []


def _credits(run: Run) -> list[str]:
    entry = run.recipe.entry
    return [f"After {entry.paper}."] * bool(entry.paper) + [f"`tuned` {entry.tuned}"] * bool(entry.tuned)


def _link(**values: str) -> None:
    state.update(options={**state.view().options, **values})
    st.rerun()  # The whole page, which keeps the address up to date.


def _choose(choice: str) -> None:
    _link(choice=choice)


def _open_card(card: Card) -> None:
    _link(view=card.view, choice=card.choice)


def _next_stage(panel: Panel, focus: Focus) -> None:
    stages = list(panel.options)
    frames, position = divmod(stages.index(focus.chosen(panel.options)) + 1, len(stages))
    state.set_frame(focus.frame + frames)
    _choose(stages[position])


def _point_at(view: str, open_view: str, frame: int, x: float, y: float) -> None:
    _link(view=view, choice=state.linked("choice") if view == open_view else "", probe=f"{x:.1f},{y:.1f}")


def _point(run: Run) -> tuple[float, float] | None:
    """None unless the link names a point in the frame."""
    try:
        x, y = map(float, state.linked("probe").split(","))
    except ValueError:
        return None
    width, height = run.sequence.size
    return (x, y) if 0 <= x <= width and 0 <= y <= height else None


def _view_picker(views: dict[str, View], current: str) -> None:
    def switch(name: str) -> None:
        alike = name in views and views[name].chooses and views[name].chooses == views[current].chooses
        state.show(state.view(), view=name, choice=state.linked("choice") if alike else "")

    (first, home), *others = views.items()
    with st.container(key="views", horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
        st.button(
            plain(home.title),
            key="first-view",
            icon=":material/account_tree:" if current == first else ":material/arrow_back:",
            type="primary" if current == first else "secondary",
            on_click=switch,
            args=(first,),
        )
        if others:
            panels.pick("view", {name: view.title for name, view in others}, current, switch, "All views")


def _layer_picker(run: Run, row: DeltaGenerator) -> list[str]:
    titles = layer_titles(run)
    chosen = [name for name in titles if f",{name}," in f",{state.linked('layers')},"]
    if titles:
        row.caption("Play with", width="content")
        row.pills(
            "Layers",
            list(titles),
            format_func=lambda name: plain(titles[name]),
            selection_mode="multi",
            key=state.mirror("layers", chosen),
            on_change=lambda: state.set_linked("layers", ",".join(st.session_state["layers"])),
            label_visibility="collapsed",
        )
    return chosen
