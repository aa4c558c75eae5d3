"""One view on the page: its sentence, options, diagram, charts and equation."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

import streamlit as st
from plotly.graph_objects import Figure
from streamlit.delta_generator import DeltaGenerator

from tracking.errors import InputError
from tracking.exports.cards import card_picture
from tracking.figures.inspection.board import HEIGHT
from tracking.figures.inspection.explanation import View
from tracking.figures.inspection.panel import Card, Focus, Panel
from tracking.figures.player import APP_FOLDER
from tracking.runs import Run
from tracking.ui import state
from tracking.ui.charts import chart
from tracking.ui.notices import file_stem, plain

LONGEST_ROW = 50
"""Options whose labels have more letters than this go in a menu."""


def styles() -> None:
    st.html(f"<style>{_stylesheet()}</style>")


@cache
def _stylesheet() -> str:
    return (APP_FOLDER / "assets" / "inspect.css").read_text("utf-8")


def panel_or_reason(view: View, focus: Focus) -> Panel:
    """A view that cannot be made says why, and the video stays."""
    caveat = ""
    try:
        caveat = focus.internals.note
        panel = view.panel(focus)
    except InputError as error:
        return Panel(f":red[{plain(caveat or error)}]")
    return replace(panel, note=f":orange[{plain(caveat)}]") if caveat else panel


def show_reading(panel: Panel) -> None:
    st.container(key="reading").markdown(panel.reading)


def show_options(panel: Panel, focus: Focus, choose: Callable[[str], object]) -> DeltaGenerator:
    """One row, of one height whatever it holds, so that the charts stay put while the frame changes."""
    row = st.container(key="options", horizontal=True, vertical_alignment="center", gap="xsmall")
    chosen = focus.chosen(panel.options) if panel.chosen is None else panel.chosen
    gone = focus.choice and panel.options and panel.chosen is None and chosen != focus.choice
    with row:
        if panel.options:
            pick("choice", panel.options, chosen, choose)
        st.caption(":orange[What you chose is not there on this frame.]" if gone else panel.note, width="stretch")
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


def pick(
    key: str, options: Mapping[str, str], chosen: str, choose: Callable[[str], object], prompt: str = "Choose"
) -> None:
    """A row of buttons, or a menu. Neither holds on to the arrow keys, which step the video."""
    names = {plain(label): name for name, label in options.items()}
    current = plain(options.get(chosen, prompt))
    in_a_row = chosen in options and sum(len(label) + 2 for label in options.values()) <= LONGEST_ROW
    key = state.mirror(f"{key}-row", current) if in_a_row else f"{key}-menu"

    def picked() -> None:
        choose(names.get(st.session_state[key], ""))

    if in_a_row:
        st.segmented_control(
            "Show", list(names), required=True, key=key, on_change=picked, label_visibility="collapsed"
        )
    else:
        st.menu_button(current, list(names), key=key, on_click=picked)


def show_cards(cards: Sequence[Card], focus: Focus, open_view: Callable[[Card], None] | None = None) -> None:
    with st.container(key="diagram"):
        for number, card in enumerate(cards, 1):
            source = f" :gray[{plain(card.source)}]" * bool(card.source)
            words = f"**{number}&nbsp;{plain(card.title)}**{source} *{plain(card.numbers or '–')}*"
            st.button(
                f"![]({card_picture(card, focus)}) {words}",
                key=f"card-{'idle' if card.idle else 'busy'}-{number}",
                on_click=open_view,
                args=(card,),
                width="stretch",
                wrap=True,
            )


def show_charts(
    panel: Panel, focus: Focus, view: str, on_click: Callable[[dict[str, Any]], object] | None = None
) -> None:
    def sized(figure: Figure) -> Figure:
        figure.layout.height = figure.layout.height or HEIGHT
        return figure

    def over_time(timeline: Callable[[Run], Figure]) -> Figure:
        return sized(timeline(run))

    run, choice = focus.run, focus.chosen(panel.options) if panel.chosen is None else panel.chosen
    subject = f"{run.sequence.name[:40]} {run.recipe.entry.title[:40]}"
    with st.container(key="charts", gap=None):
        if panel.figure is not None:
            what = panel.map.label if panel.map else choice
            name = file_stem(subject, view, what, f"frame {focus.number}")
            chart(sized(panel.figure), key="frame-data", name=name, stretch=True, on_click=on_click)
        for position, timeline in enumerate(panel.timelines, 1):
            identity = run.key, run.sequence.start, hash(run.overlaps.tobytes()), view, choice
            name = file_stem(subject, view, f"over time {position}")
            chart(
                partial(over_time, timeline),
                key=f"over-time-{position}",
                name=name,
                time=True,
                stretch=True,
                cache=identity,
            )


def show_equation(panel: Panel) -> None:
    if panel.equation:
        st.container(key="equation").latex(rf"\textstyle {panel.equation}")
