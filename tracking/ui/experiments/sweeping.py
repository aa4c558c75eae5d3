"""The sweep of one or two parameters, around the current run's settings.

Starting a sweep pins those settings in the link, so that opening one of its runs does not change the sweep itself.
"""

from collections.abc import Mapping

import streamlit as st

from tracking.analysis.axes import SCENE, WITHOUT, declaration_of, read_tracker, suggested_values
from tracking.analysis.sweeps import is_scene, plan
from tracking.errors import InputError
from tracking.geometry import Box, start_box
from tracking.runs.recipe import shown
from tracking.sequences import Sequence
from tracking.sequences.scenes import Scene
from tracking.trackers.registry import entries, lookup
from tracking.ui import state
from tracking.ui.experiments import choices, results, running
from tracking.ui.notices import plain, show_error
from tracking.ui.page import controls

PINNED = ("base", "on", "from")
VALUES_HELP = "A list such as 1, 2, 5, or LOW:HIGH:COUNT for evenly spaced values."


def parameter_sweep() -> None:
    base = _base()
    with controls("sweep", gap="xsmall"):
        first_row, second_row = (st.container(horizontal=True, gap="xsmall") for _ in range(2))
        with second_row:
            clips = choices.sequences([state.current_source()])
            seeds, jitter = choices.repeats(jitter=5)
            measure = choices.measure(clips)
        with first_row:
            _pick_tracker(base)
            grid = _pick_axes(base, bool(clips) and all(map(is_scene, clips)))
        _describe(base)
    boxes = [_pinned_box(clip) or choices.start_of(clip) for clip in clips]

    def pin() -> None:
        state.set_linked("base", base)
        state.set_linked("on", choices.joined(clip.id for clip in clips))
        for clip, box in zip(clips, boxes, strict=True):
            if clip.id == state.current_source() and not state.linked("from"):
                state.set_linked("from", choices.joined([clip.id, *map(repr, box)]))

    settings = [clip.ref for clip in clips], base, grid, seeds, jitter, boxes
    planned = running.remembered_plan(
        "sweep", settings, lambda: plan(clips, base, grid, seeds=seeds, jitter=jitter, box=boxes)
    )
    results.show_results("sweep", planned, measure, on_start=pin)


def _current_base() -> str:
    view = state.current_view()
    if view.imported:
        return "mkb:tuned"
    return ":".join([view.tracker, view.preset, *(f"{name}={value}" for name, value in sorted(view.changes.items()))])


def _base() -> str:
    """The tracker and settings that the sweep varies, as NAME:PRESET[:KEY=VALUE…]."""
    base = state.linked("base", _current_base())
    try:
        name, preset, changes = read_tracker(base)
        entries()[name].parameters(preset, **changes)
    except (InputError, KeyError) as error:
        show_error(f"The link's settings could not be used. {error}")
        return _current_base()
    return base


def _pinned_box(clip: Sequence) -> Box | None:
    source, *numbers = state.linked("from").split(choices.SEPARATOR)
    return start_box(numbers, *clip.size) if source == clip.id else None  # type: ignore[arg-type]


def _pick_tracker(base: str) -> None:
    name, preset, changes = read_tracker(base)
    titles = {base: lookup(name).title + f" {preset}" * (preset != "tuned") + ", edited" * bool(changes)}
    titles |= {text: title for text, title in choices.trackers().items() if read_tracker(text) != read_tracker(base)}
    st.selectbox("Tracker", list(titles), format_func=titles.__getitem__, width=190, **choices.bound("base", base))


def _pick_axes(base: str, scenes: bool) -> dict[str, str]:
    declarations = lookup(read_tracker(base)[0]).parameters_type.declarations()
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
        suggested, hint = "mkb, wmil, pf", f"Names from: {', '.join(entries())}. Add :paper for that preset."
    else:
        declaration, current = declaration_of(axis, base, "tuned", {})
        suggested = ", ".join(map(shown, suggested_values(declaration, current)))
        span = (
            ""
            if isinstance(current, bool | str)
            else f" From {declaration.low:g} to {declaration.high:g}. {VALUES_HELP}"
        )
        hint = f"{declaration.help}{span}"
    name = f"values.{axis}"
    text = state.linked(name, suggested)
    st.text_input(label, help=plain(hint), **choices.bound(name, text))
    return text


def _describe(base: str) -> None:
    changes = read_tracker(base)[2]
    moved_on = state.linked("base", _current_base()) != _current_base() or _other_start()
    if not (changes or moved_on):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        if changes:
            st.caption(plain(f"With {_listed(changes)}."), width="content")
        if moved_on:
            st.button("Start over from the current run", type="tertiary", icon=":material/refresh:", on_click=_unpin)


def _other_start() -> bool:
    pinned = _pinned_box(state.current_sequence())
    elsewhere = state.current_source() not in choices.linked_list("on", [state.current_source()])
    return elsewhere or pinned not in (None, state.current_box())


def _listed(changes: Mapping[str, str]) -> str:
    return ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in changes.items())


def _unpin() -> None:
    for name in PINNED:
        state.set_linked(name, None)
