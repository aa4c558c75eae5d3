"""The choice of runs to compare. The link holds each one as a link of its own."""

from dataclasses import replace
from pathlib import PurePath
from urllib.parse import parse_qs

import streamlit as st

from tracking import limits
from tracking.errors import InputError
from tracking.runs import Recipe
from tracking.sequences import parse_boxes
from tracking.trackers.registry import entries
from tracking.ui import state
from tracking.ui.experiments import choices
from tracking.ui.links import View, read_link, write_link
from tracking.ui.notices import guarded, plain, show_error, show_refusal
from tracking.ui.visitors import history, library

MOST_RUNS = 8
"""Each has a colour of its own."""


def pick_runs() -> list[Recipe]:
    """The chosen runs of the current sequence. At first: the current one, and its parent or a rival."""
    sequence = state.current_sequence()
    chosen = _chosen()
    earlier = [
        replace(item.recipe, sequence=sequence.ref)
        for item in history().list()
        if item.recipe.sequence.fingerprint == sequence.fingerprint
    ]
    current = [recipe for recipe in [state.current_recipe()] if recipe]
    offered = {_link(recipe): recipe for recipe in (*chosen, *current, *earlier)}
    st.multiselect(
        "Runs",
        list(offered),
        format_func=choices.numbered({link: recipe.label for link, recipe in offered.items()}),
        max_selections=MOST_RUNS,
        placeholder=f"Choose runs on {sequence.name}",
        label_visibility="collapsed",
        **choices.bound("runs", list(map(_link, chosen)), choices.joined),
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
    return chosen


def compare_link(recipes: list[Recipe]) -> None:
    """Make these the runs of the Compare page."""
    state.set_linked("view", "runs", page="compare")
    state.set_linked("runs", choices.joined(map(_link, recipes[:MOST_RUNS])), page="compare")


def _chosen() -> list[Recipe]:
    if state.linked("runs"):
        return list(dict.fromkeys(filter(None, map(_recipe, choices.linked_list("runs", [])[:MOST_RUNS]))))
    if (current := state.current_recipe()) is None:
        return []
    if current.parent:
        return [current.parent, current]
    return [
        current,
        _fresh("wmil" if current.tracker == "mkb" else "mkb", "paper" if current.preset == "paper" else "tuned"),
    ]


def _link(recipe: Recipe) -> str:
    view = View(state.current_source(), wanted=True, overlays=())
    view.adopt(recipe)
    return write_link(view, recipe.key).removesuffix("&frame=0&overlays=")


def _recipe(link: str) -> Recipe | None:
    """After a change of sequence, a run's tracker and settings carry over, and its box and forks do not."""
    view, problems = read_link(parse_qs(link), "compare", library(), history())
    if problems:
        show_error(f"A run could not be compared. {problems[0]}")
        return None
    if view.source != state.current_source():
        if view.imported:
            return None
        view.box, view.interventions = state.current_box(), ()
    return view.recipe(state.current_sequence())


def _fresh(tracker: str, preset: str) -> Recipe:
    if state.current_box() is None:
        raise InputError("Draw a start box on the Track page first.")
    return Recipe.of(state.current_sequence(), tracker, state.current_box(), preset)


def _add(recipe: Recipe) -> None:
    state.remember(recipe)
    compare_link([*_chosen(), recipe])


def _trackers() -> None:
    st.caption("Run from the current start box")
    add = guarded("add-run", lambda name, preset: _add(_fresh(name, preset)))
    with st.container(horizontal=True, gap="xsmall", width=520):
        for name, entry in entries().items():
            for preset in ["tuned"] if entry.variant_of else entry.parameters_type.presets:
                title = entry.title if preset == "tuned" else f"{entry.title} {preset}"
                st.button(plain(title), key=f"add-{name}-{preset}", on_click=add, args=(name, preset))


def _import() -> None:
    upload = st.session_state[f"result-{st.session_state['results-imported']}"]
    st.session_state["results-imported"] += 1
    sequence, boxes = state.current_sequence(), parse_boxes(upload.name, upload.getvalue())
    if len(boxes) == sequence.reader.count:  # A result for the whole clip serves any range of it.
        boxes = boxes[sequence.start : sequence.stop]
    _add(Recipe.of_result(sequence, boxes, PurePath(upload.name).stem))
