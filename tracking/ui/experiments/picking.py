"""The choice of runs to compare."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import PurePath

import streamlit as st

from tracking import limits
from tracking.analysis.axes import read_tracker, usual_trackers
from tracking.errors import InputError
from tracking.runs import Recipe
from tracking.sequences import read_result
from tracking.trackers.registry import entries
from tracking.ui import state
from tracking.ui.experiments import choices, clips
from tracking.ui.notices import guarded, plain, show_refusal
from tracking.ui.page import go
from tracking.ui.queries import HOME_SOURCE
from tracking.ui.visitors import history, library

MOST_RUNS = 8
"""Each has a colour of its own."""
NO_RUNS = "norun"


def pick_runs() -> list[Recipe]:
    """The chosen runs. At first: the one on screen, and its parent or a rival."""
    _leave_benchmark()
    sequence, chosen = state.sequence(), _chosen()
    earlier = [
        replace(item.recipe, sequence=sequence.ref) for item in history().list() if item.sequence_id == sequence.id
    ]
    offered = {recipe.key: recipe for recipe in filter(None, (*chosen, state.view().recipe, *earlier))}
    key = state.mirror("compare-runs", [recipe.key for recipe in chosen])
    st.multiselect(
        "Runs",
        list(offered),
        format_func=choices.numbered(_titles(offered)),
        max_selections=MOST_RUNS,
        placeholder=f"Choose runs on {sequence.name}",
        label_visibility="collapsed",
        key=key,
        on_change=lambda: _choose(offered[each] for each in st.session_state[key]),
    )
    with st.popover("Add", icon=":material/add:", disabled=len(chosen) >= MOST_RUNS):
        _trackers()
        st.file_uploader(
            "Or import another tracker's result",
            key=f"result-{st.session_state.setdefault('results-imported', 0)}",
            help="One row of x, y, width and height for each frame, in any format that ground truth may have.",
            max_upload_size=limits.ANNOTATION_BYTES // limits.MEGABYTE,
            on_change=guarded("add-run", _import),
        )
        show_refusal("add-run")
    if state.view().runs and (left := run_left()) and left.key not in offered:
        title = f"Compare on {plain(left.sequence.name)}"
        st.button(title, icon=":material/refresh:", type="tertiary", on_click=go, args=("compare", left))
    return chosen


def run_left() -> Recipe | None:
    """The run on the page that the user came from."""
    view = state.came_from()
    return view.recipe if view and view.page in state.RUN_PAGES else None


def _leave_benchmark() -> None:
    """A benchmark shows no clip of its own, so its first one takes that place."""
    view = state.view()
    if view.sequence is None:
        clip = view.clips[0] if view.clips else library().open(HOME_SOURCE)
        state.show(view.on(clip, clips.fixed_box(clip)))


def _titles(recipes: dict[str, Recipe]) -> dict[str, str]:
    """With the start box, where that is all that tells two runs apart."""
    names = [recipe.label for recipe in recipes.values()]
    return {
        key: recipe.label
        + (" from {:.0f}, {:.0f}, {:.0f}×{:.0f}".format(*recipe.box) * (names.count(recipe.label) > 1))
        for key, recipe in recipes.items()
    }


def _chosen() -> list[Recipe]:
    view = state.view()
    if view.runs or state.linked(NO_RUNS) or view.recipe is None:
        return [run for run in view.runs if run.sequence.fingerprint == state.sequence().fingerprint][:MOST_RUNS]
    if view.recipe.parent:
        return [view.recipe.parent, view.recipe]
    rival = next(name for name in usual_trackers() if name != view.recipe.entry.family)
    return [view.recipe, _fresh(rival, "paper" if view.recipe.preset == "paper" else "tuned")]


def _choose(recipes: Iterable[Recipe]) -> None:
    runs = tuple(dict.fromkeys(recipes))
    state.show(replace(state.view(), runs=runs), **{NO_RUNS: "" if runs else "1"})  # type: ignore[arg-type]


def _fresh(tracker: str, preset: str) -> Recipe:
    if state.view().box is None:
        raise InputError("Draw a start box on the Track page first.")
    return Recipe.of(state.sequence(), tracker, state.view().box, preset)


def _add(recipe: Recipe) -> None:
    state.remember(recipe)
    _choose([*_chosen(), recipe])


def _trackers() -> None:
    st.caption("Run from the same start box")
    add = guarded("add-run", lambda name, preset: _add(_fresh(name, preset)))
    with st.container(horizontal=True, gap="xsmall", width=520):
        for text, title in choices.trackers().items():
            name, preset, _ = read_tracker(text)
            if preset == "tuned" or not entries()[name].variant_of:
                st.button(plain(title), key=f"add-{name}-{preset}", on_click=add, args=(name, preset))


def _import() -> None:
    upload = st.session_state[f"result-{st.session_state['results-imported']}"]
    st.session_state["results-imported"] += 1
    boxes = read_result(state.sequence(), upload.name, upload.getvalue())
    _add(Recipe.of_result(state.sequence(), boxes, PurePath(upload.name).stem))
