"""The sweep of one or two parameters, around the settings of a run."""

import streamlit as st

from tracking.analysis.axes import (
    SCENE,
    WITHOUT,
    declaration_of,
    read_tracker,
    suggested_values,
    tracker_text,
    tracker_title,
    usual_trackers,
)
from tracking.analysis.protocols import choose_protocol
from tracking.analysis.results import listed
from tracking.analysis.sweeps import is_scene, plan
from tracking.errors import InputError
from tracking.runs import Recipe
from tracking.runs.recipe import shown
from tracking.sequences import Sequence
from tracking.sequences.scenes import Scene
from tracking.trackers.registry import entries, lookup
from tracking.ui import state
from tracking.ui.experiments import choices, clips, results, running
from tracking.ui.experiments.picking import run_left
from tracking.ui.notices import plain, show_error
from tracking.ui.page import controls, go

VALUES_HELP = "A list such as 1, 2, 5, or LOW:HIGH:COUNT for evenly spaced values."


def parameter_sweep() -> None:
    base, chosen = _base(), clips.shown_clips()

    def held(sequences: list[Sequence]) -> dict[str, str]:
        return {"base": base, **clips.box_options(sequences, clips.own_box)}

    with controls("sweep", gap="xsmall"):
        with st.container(horizontal=True, gap="xsmall"):
            _pick_tracker(base)
            grid = _pick_axes(base, bool(chosen) and all(map(is_scene, chosen)))
        with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
            clips.pick_clips(chosen, held)
            seeds, jitter = choices.repeats(jitter=5)
            measure = choices.measure(chosen, choose_protocol(None, chosen))
        _describe(base, chosen)
    clips.check_clips(chosen)
    boxes = clips.required_boxes(chosen, clips.own_box)
    options = {"view": "parameters", "seeds": seeds, "jitter": jitter, **held(chosen)}
    options |= dict(zip("xy", grid, strict=False)) | {f"values.{axis}": text for axis, text in grid.items()}
    names = {axis: axis.replace("_", " ").replace(".", " ") for axis in grid}
    form = running.form_of(
        "sweep",
        f"{tracker_title(base)} by {listed(list(names.values()))}",
        chosen,
        options,
        lambda: plan(chosen, base, grid, seeds=seeds, jitter=jitter / 100, box=boxes),
        [base],
        [f"{names[axis]} {text}" for axis, text in grid.items()] + _moved(chosen),
    )
    results.show_results(form, measure)


def _text_of(recipe: Recipe | None) -> str:
    if recipe is None or recipe.imported:
        return tracker_text(usual_trackers()[0], "tuned", {})
    return tracker_text(recipe.tracker, recipe.preset, dict(recipe.changes))


def _base() -> str:
    """The tracker and settings that the sweep varies, as NAME[:PRESET][:KEY=VALUE…]."""
    fallback = _text_of(state.view().settings)
    try:
        tracker_title(state.linked("base", fallback))
    except InputError as error:
        show_error(f"The link's settings could not be used. {error}")
        return fallback
    return tracker_text(*read_tracker(state.linked("base", fallback)))


def _pick_tracker(base: str) -> None:
    name, preset, changes = read_tracker(base)
    titles = {base: tracker_title(name, preset) + ", edited"} if changes else {}
    titles |= choices.trackers()
    titles.setdefault(base, tracker_title(base))
    st.selectbox(
        "Tracker", list(titles), format_func=choices.numbered(titles), width=190, **choices.bound("base", base)
    )


def _pick_axes(base: str, scenes: bool) -> dict[str, str]:
    name, preset, changes = read_tracker(base)
    declarations = lookup(name).parameters(preset, **changes).in_use()
    titles = {name: each.label for name, each in sorted(declarations.items(), key=lambda item: item[1].advanced)}
    if scenes:
        titles |= {SCENE + name: f"Scene: {each.label.lower()}" for name, each in Scene.declarations().items()}
    titles |= {WITHOUT: "One part off at a time", "tracker": "Tracker"}
    numeric = [name for name, each in declarations.items() if not isinstance(each.default, bool | str)]
    first = choices.select("Vary", "x", titles, next((name for name in titles if name in numeric), None))
    grid = {first: _values(first, base, "Values")}
    second = choices.select("And", "y", {"none": "Nothing else"} | {k: v for k, v in titles.items() if k != first})
    return grid if second == "none" else grid | {second: _values(second, base, "Its values")}


def _values(axis: str, base: str, label: str) -> str:
    if axis == "tracker":
        suggested = ", ".join(usual_trackers())
        hint = f"Names from: {', '.join(entries())}. Add :paper for that preset."
    else:
        declaration, current = declaration_of(axis, base, "tuned", {})
        suggested, hint = ", ".join(map(shown, suggested_values(declaration, current))), declaration.help
        if not isinstance(current, bool | str):
            hint += f" From {declaration.low:g} to {declaration.high:g}. {VALUES_HELP}"
    name = f"values.{axis}"
    text = state.linked(name, suggested)
    st.text_input(label, help=plain(hint), **choices.bound(name, text, offer=suggested))
    return text


def _moved(chosen: list[Sequence]) -> list[str]:
    """A phrase for each clip that does not start from the ground truth's box."""
    boxes = ((clip, clips.own_box(clip)) for clip in chosen)
    own = [(clip.name, *box) for clip, box in boxes if box and box != clips.true_box(clip)]
    return ["{} starts from the box {:.0f}, {:.0f}, {:.0f}×{:.0f}".format(*each) for each in own]


def _describe(base: str, chosen: list[Sequence]) -> None:
    """What the widgets do not show, and the ways to undo it."""

    def use_truth() -> None:
        clips.pin(chosen, base=base, **clips.box_options(chosen, clips.fixed_box))
        choices.edit()

    notes = [tracker_title(base)] * bool(read_tracker(base)[2]) + _moved(chosen)
    left = run_left() if state.view().clips else None
    if left and _text_of(left) == base and [left.sequence.id] == [clip.id for clip in chosen]:
        left = None
    if not (notes or left):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        if notes:
            st.caption(plain(". ".join(notes) + "."), width="content")
        if any(clips.own_box(clip) != clips.fixed_box(clip) for clip in chosen):
            st.button("Use the ground truth's box", type="tertiary", on_click=use_truth)
        if left:
            title = f"Start over from {plain(left.label)} on {plain(left.sequence.name)}"
            st.button(title, type="tertiary", icon=":material/refresh:", on_click=go, args=("sweep", left))
