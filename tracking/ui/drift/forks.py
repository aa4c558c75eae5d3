"""The Fork view: change something from a frame on, and see the fork beside its parent."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from tracking import figures
from tracking.analysis.drift.remedies import relevant_parameters
from tracking.analysis.drift.spans import true_boxes
from tracking.analysis.drift.stored import peek
from tracking.analysis.metrics import visible
from tracking.errors import InputError
from tracking.geometry import Box
from tracking.runs import Recipe, Run
from tracking.runs.engine import Engine
from tracking.ui import state
from tracking.ui.drift.screen import Screen, beside, lead, open_fork, outcome, tabs
from tracking.ui.notices import plain, problems
from tracking.ui.page import listed_runs, pausing
from tracking.ui.parameters import changes_from, parameter_widgets
from tracking.ui.progress import ensure_runs

FROZEN_FRAMES = 30

Form = tuple[Callable[[], Recipe] | None, dict[str, Any]]
"""What makes the fork, if the form is ready, and options for the player."""


def fork_view(run: Run) -> Screen:
    if run.recipe.imported:
        lead("This run cannot be forked", "An imported result is a list of boxes, with no tracker behind it.")
        return Screen([run], {"marks": figures.episode_marks(run)})
    parents = ensure_runs([run.recipe.parent], key="parent") if run.recipe.parent else None
    if parents:
        changes = "; ".join(each.described(run.sequence.start) for each in run.recipe.interventions)
        lead(f"Fork: {plain(changes)}", outcome(run, parents[0]))
    else:
        lead("Fork this run", "Move the player to a frame and change something. The frames before it are reused.")
    with pausing("fork", border=True, gap="xsmall"):
        options = _form(run)
    _family(run)
    if not parents:
        return Screen([run], {"marks": figures.episode_marks(run), **options})
    return Screen([parents[0], run], options | beside(parents[0], run, ("Parent", "Fork")))


def _form(run: Run) -> dict[str, Any]:
    changeable = {name for name, declared in run.parameters_at(0).declarations().items() if not declared.fixed}
    forms: dict[str, tuple[str, Callable[[Run, int], Form]]] = {}
    if changeable:
        forms["parameters"] = "Change parameters", _parameters
    if "learning" in changeable:
        forms["freeze"] = "Freeze learning", _freeze
    forms["box"] = "Redraw the box", _redraw
    how = tabs("how", {name: title for name, (title, _) in forms.items()}, "What to change")
    make, options = forms[how][1](run, state.frame())
    press = partial(st.session_state.update, {"fork-pressed": True})
    icon = ":material/call_split:"
    st.button("Fork from this frame", key="fork", type="primary", icon=icon, disabled=make is None, on_click=press)
    # The fork is made after every callback, one of which may be the player's report of the frame on screen.
    if st.session_state.pop("fork-pressed", False) and make:
        with problems():
            open_fork(_new(run, make()))
            st.rerun()
    return options


def _new(run: Run, fork: Recipe) -> Recipe:
    if Engine(fork, run.sequence).key == run.key:
        raise InputError("This run already has that change, so the fork would be the same run.")
    return fork


def _parameters(run: Run, frame: int) -> Form:
    base, key = run.parameters_at(frame), f"fork-{run.recipe.key}"
    episodes = [
        each for each in peek("episodes", run) or () if str(run.sequence.start + each.start) == state.linked("episode")
    ]
    relevant = relevant_parameters(run, episodes[0]) if episodes else None
    if relevant and not st.toggle("Only those that bear on the episode's cause", True, key="fork-relevant"):
        relevant = None
    with st.container(gap="xsmall"):
        edited = parameter_widgets(base, key=key, only=relevant or None, mid_run=True, columns=2)
        if fixed := [each.label.lower() for each in base.declarations().values() if each.fixed and not relevant]:
            st.caption(f"The model is built on these, so a fork cannot change them: {plain(', '.join(fixed))}.")
    changes: dict[str, Any] = changes_from(base, edited)
    return partial(run.recipe.forked, frame, **changes) if changes else None, {}


def _freeze(run: Run, frame: int) -> Form:
    most = len(run) - frame
    count = st.number_input(
        "Frames on which nothing is learned", 1, value=FROZEN_FRAMES, key="frozen-frames", width=260
    )
    return partial(run.recipe.forked, frame, until=frame + count if count < most else None, learning=False), {}


def _redraw(run: Run, frame: int) -> Form:
    def draw(at: int, box: Box) -> None:
        st.session_state["fork-box"] = run.recipe.key, at, box

    *place, box = st.session_state.get("fork-box", (None,))
    box = box if place == [run.recipe.key, frame] else None
    st.markdown("Drag a box around the target in the player. The tracker starts afresh from it.")
    if visible(truth := true_boxes(run)[frame]):
        st.button(
            "Use the true box", type="tertiary", icon=":material/crop_free:", on_click=draw, args=(frame, Box(*truth))
        )
    options = {"box": box, "on_box": draw, "hint": "" if box else "Drag a box around the target"}
    return box and partial(run.recipe.forked, frame, box), options


def _family(run: Run) -> None:
    """The first run, and every remembered fork of it, as a tree."""
    current, first = run.recipe, run.sequence.start
    root = replace(current, interventions=())
    remembered = (
        replace(item.recipe, sequence=current.sequence)
        for item in listed_runs()
        if item.recipe.interventions and replace(item.recipe, interventions=()).key == root.key
    )
    members = {
        recipe.interventions[:depth]
        for recipe in (current, *remembered)
        for depth in range(len(recipe.interventions) + 1)
    }
    if len(members) < 2:
        return
    with st.container(key="forks", gap=None):
        st.caption("Forks of this run")
        for steps in sorted(
            members, key=lambda steps: [(step.frame, step.described(first), step.box or ()) for step in steps]
        ):
            recipe = replace(current, interventions=steps)
            label = (
                "&emsp;" * (len(steps) - 1) + f"↳ {plain(steps[-1].described(first))}" if steps else plain(root.label)
            )
            st.button(
                f"**{label}**" if recipe == current else label,
                key=f"fork-{recipe.key}",
                type="tertiary",
                icon=f":material/radio_button_{'checked' if recipe == current else 'unchecked'}:",
                on_click=open_fork,
                args=(recipe,),
            )
