"""What the Drift page's views share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from tracking.analysis import metrics
from tracking.analysis.drift.spans import has_truth
from tracking.figures.drift.marks import divergence_marks
from tracking.lessons.lesson import OVERLAP_VIEW
from tracking.runs import Recipe, Run
from tracking.ui import state


@dataclass(frozen=True)
class Screen:
    """What a view wants beside it: the player's runs and options, and something to draw under the player."""

    runs: list[Run]
    options: dict[str, Any] = field(default_factory=dict)
    below: Callable[[], object] | None = None
    correcting: bool = False
    """The player edits the target's path."""
    step: tuple[str, str] = OVERLAP_VIEW, ""
    """The view and the choice that a lesson records of it."""


def show_view(name: str, frame: int | None = None, **options: Any) -> None:
    state.show(state.view(), frame, view=name, **options)


def open_fork(recipe: Recipe) -> None:
    """Show a fork, and play it beside its parent from just where it starts."""
    frame = recipe.interventions[-1].frame if recipe.interventions else None
    state.show(recipe, frame, frame is not None, view="fork", episode="", remedy="", every="", finding="")


def tabs(name: str, titles: Mapping[str, str], label: str) -> str:
    """A choice that lives in the link, under `name`."""
    value = state.linked(name) if state.linked(name) in titles else next(iter(titles))
    st.segmented_control(
        label,
        list(titles),
        format_func=titles.__getitem__,
        required=True,
        label_visibility="collapsed",
        key=state.mirror(f"drift-{name}", value),
        on_change=lambda: state.set_linked(name, st.session_state[f"drift-{name}"]),
    )
    return value


def lead(headline: str, sentence: str) -> None:
    """A view's message, large enough to read from the back of a room."""
    with st.container(key="lead", gap=None):
        st.markdown(f"#### {headline}")
        st.markdown(sentence)


def beside(run: Run, fork: Run, names: tuple[str, str]) -> dict[str, Any]:
    """The player's options for a run and its fork, which keep their colours from view to view."""
    return {"labels": names, "marks": divergence_marks(fork, run)}


def outcome(fork: Run, parent: Run) -> str:
    frame = fork.divergence(parent)
    if frame is None:
        return "Its boxes equal its parent's on every frame."
    first = f"It first differs on frame {fork.sequence.start + frame}"
    if not (fork.metrics and has_truth(fork)):
        return f"{first}."
    before, after, sequence = parent.metrics["auc"], fork.metrics["auc"], fork.sequence
    return (
        f"{first}, and takes the {'estimated ' * sequence.estimated}AUC from **{before:.2f}** to **{after:.2f}**, "
        f"over {metrics.scored_frames(sequence):,} of {len(sequence):,} frames."
    )
