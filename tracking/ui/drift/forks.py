"""The Fork view: change something from a frame on, and see the fork beside its parent."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from tracking import figures
from tracking.analysis.drift.remedies import relevant_parameters
from tracking.analysis.drift.stored import peek
from tracking.figures.drift.marks import divergence_marks
from tracking.figures.inspection.panel import truth_at
from tracking.geometry import Box
from tracking.runs import Recipe, Run
from tracking.ui import state
from tracking.ui.drift.screen import Screen, lead, open_fork
from tracking.ui.experiments.choices import views
from tracking.ui.notices import guarded, plain, show_refusal
from tracking.ui.page import listed_runs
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
        lead(f"Fork: {plain(run.recipe.interventions[-1].label)}", outcome(run, parents[0]))
    else:
        lead("Fork this run", "Move the player to a frame and change something. The frames before it are reused.")
    with st.container(border=True, gap="xsmall"):
        options = _form(run)
    _family(run.recipe)
    if not parents:
        return Screen([run], {"marks": figures.episode_marks(run), **options})
    runs = [run, parents[0]]
    options |= {"labels": ["Fork", "Parent"], "marks": divergence_marks(*runs)}
    return Screen(runs, options)


def outcome(fork: Run, parent: Run) -> str:
    frame = fork.divergence(parent)
    if frame is None:
        return "Its boxes equal its parent's on every frame."
    if not fork.metrics:
        return f"It first differs from its parent on frame {frame}."
    before, after = parent.metrics["auc"], fork.metrics["auc"]
    return (
        f"It first differs on frame {frame}, and takes the whole clip's AUC from **{before:.2f}** to **{after:.2f}**."
    )


def _form(run: Run) -> dict[str, Any]:
    names = run.parameters_at(0).declarations()
    forms: dict[str, tuple[str, Callable[[Run, int], Form]]] = {}
    if names:
        forms["parameters"] = "Change parameters", _parameters
    if "learning" in names:
        forms |= {"freeze": ("Freeze learning", _freeze)}
    forms["box"] = "Redraw the box", _redraw
    how = views("how", {name: title for name, (title, _) in forms.items()}, "What to change")
    if not names:
        st.caption(f"{plain(run.recipe.entry.title)} has no parameters, and its learning cannot be switched off.")
    frame = state.current_frame()
    make, options = forms[how][1](run, frame)
    show_refusal("fork")
    st.button(
        f"Fork from frame {frame}",
        key="fork",
        type="primary",
        icon=":material/call_split:",
        disabled=make is None,
        on_click=guarded("fork", lambda: open_fork(make()) if make else None),
    )
    return options


def _parameters(run: Run, frame: int) -> Form:
    base, key = run.parameters_at(frame), f"fork-{run.recipe.key}"
    episodes = [each for each in peek("episodes", run) or () if str(each.start) == state.linked("episode")]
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
    st.caption(f"Learning is off on frames {frame} to {frame + min(count, most) - 1}.")
    return partial(run.recipe.forked, frame, until=frame + count if count < most else None, learning=False), {}


def _redraw(run: Run, frame: int) -> Form:
    def draw(at: int, box: Box) -> None:
        st.session_state["fork-box"] = run.recipe.key, at, box

    *place, box = st.session_state.get("fork-box", (None,))
    box = box if place == [run.recipe.key, frame] else None
    st.markdown("Drag a box around the target in the player. The tracker starts afresh from it.")
    if truth := truth_at(run, frame):
        st.button("Use the true box", type="tertiary", icon=":material/crop_free:", on_click=draw, args=(frame, truth))
    options = {"box": box, "on_box": draw, "hint": "" if box else "Drag a box around the target"}
    return box and partial(run.recipe.forked, frame, box), options


def _family(current: Recipe) -> None:
    """The first run, and every remembered fork of it, as a tree."""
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
        for steps in sorted(members, key=lambda steps: [(step.frame, step.label, step.box or ()) for step in steps]):
            recipe = replace(current, interventions=steps)
            label = "&emsp;" * (len(steps) - 1) + f"↳ {plain(steps[-1].label)}" if steps else plain(root.label)
            st.button(
                f"**{label}**" if recipe == current else label,
                key=f"fork-{recipe.key}",
                type="tertiary",
                icon=f":material/radio_button_{'checked' if recipe == current else 'unchecked'}:",
                on_click=open_fork,
                args=(recipe,),
            )
