"""What the Drift page's views share."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from tracking.runs import Recipe, Run
from tracking.sequences import Sequence
from tracking.ui import state


@dataclass(frozen=True)
class Screen:
    """What a view wants beside it: the player's subject and options, and something to draw under the player."""

    subject: list[Run] | Sequence
    options: dict[str, Any] = field(default_factory=dict)
    below: Callable[[], object] | None = None


def show_view(name: str, frame: int | None = None, **linked: object) -> None:
    for key, value in {"view": name, **linked}.items():
        state.set_linked(key, value)
    if frame is not None:
        state.set_frame(frame)


def open_fork(recipe: Recipe) -> None:
    """Make a fork the current run, and play it beside its parent from just where it starts."""
    state.open_recipe(recipe)
    show_view("fork", episode="", remedy="")
    if recipe.interventions:
        state.set_frame(recipe.interventions[-1].frame, play=True)


def lead(headline: str, sentence: str) -> None:
    """A view's message, large enough to read from the back of a room."""
    with st.container(key="lead", gap=None):
        st.markdown(f"#### {headline}")
        st.markdown(sentence)


def draw_truth_button(**options: Any) -> None:
    st.button("Draw ground truth", icon=":material/edit:", on_click=show_view, args=("truth",), **options)
