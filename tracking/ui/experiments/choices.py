"""Widgets whose values live in the page's link, so that a reload or a shared link finds the same experiment."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import streamlit as st

from tracking.analysis.metrics import TITLES
from tracking.analysis.sweeps import MEASURES
from tracking.errors import InputError
from tracking.geometry import Box
from tracking.sequences import Sequence
from tracking.trackers.registry import entries
from tracking.ui import state
from tracking.ui.notices import plain, show_error
from tracking.ui.page import distinct, go, stop
from tracking.ui.visitors import library

SEPARATOR, NOTHING = "|", "none"
MOST_SEEDS = 50


def bound(name: str, value: Any, encode: Callable[[Any], object] = str) -> dict[str, Any]:
    """The options that make a widget show `value`, and write its edits to the link."""
    key = state.mirror(f"{state.current_view().page}-{name}", value)
    return {"key": key, "on_change": lambda: state.set_linked(name, encode(st.session_state[key]))}


def linked_choice(name: str, options: Iterable[str], default: str | None = None) -> str:
    """The link's value if it is one of the options, and otherwise the default or the first."""
    allowed = list(options)
    return state.linked(name) if state.linked(name) in allowed else default if default in allowed else allowed[0]


def linked_list(name: str, default: Iterable[str]) -> list[str]:
    text = state.linked(name)
    return [] if text == NOTHING else list(dict.fromkeys(text.split(SEPARATOR) if text else default))


def joined(items: Iterable[str]) -> str:
    return SEPARATOR.join(items) or NOTHING


def numbered(titles: Mapping[str, str]) -> Callable[[str], str]:
    return distinct(dict(titles)).__getitem__


def select(label: str, name: str, titles: Mapping[str, str], default: str | None = None, **options: Any) -> str:
    value = linked_choice(name, titles, default)
    st.selectbox(label, list(titles), format_func=numbered(titles), **bound(name, value), **options)
    return value


def views(name: str, titles: Mapping[str, str], label: str = "View") -> str:
    value = linked_choice(name, titles)
    options = {"format_func": titles.__getitem__, "required": True, "label_visibility": "collapsed"}
    st.segmented_control(label, list(titles), **options, **bound(name, value))  # type: ignore[call-overload]
    return value


def sequences(default: Iterable[str], name: str = "on") -> list[Sequence]:
    titles = {entry.id: entry.name for entry in library().entries()}
    chosen = []
    for source in linked_list(name, default):
        try:
            chosen.append(library().open(source))
        except InputError as error:
            show_error(error)
            continue
        clip = chosen[-1]
        trimmed = len(clip) < clip.reader.count
        titles.setdefault(source, clip.name + f", frames {clip.start}–{clip.stop - 1}" * trimmed)
    ids = [clip.id for clip in chosen]
    st.multiselect("Sequences", list(titles), format_func=numbered(titles), **bound(name, ids, joined))
    return chosen


def repeats(jitter: int) -> tuple[int, float]:
    """The number of seeds, and the jitter as a share of the box's size."""
    seeds = int(linked_choice("seeds", map(str, range(1, MOST_SEEDS + 1)), "3"))
    percent = int(linked_choice("jitter", map(str, range(51)), str(jitter)))
    st.number_input(
        "Seeds",
        1,
        MOST_SEEDS,
        width=120,
        help="How often each setting is repeated. More seeds tell smaller differences from chance.",
        **bound("seeds", seeds),
    )
    st.number_input(
        "Jitter (%)",
        0,
        50,
        width=120,
        help="Each seed after the first also moves and resizes the start box, by up to this share of its size.",
        **bound("jitter", percent),
    )
    return seeds, percent / 100


def measure(clips: list[Sequence]) -> str:
    """Accuracy is on offer only where there is ground truth."""
    scored = any(clip.truth is not None for clip in clips)
    titles = {name: title for name, title in MEASURES.items() if scored or name not in TITLES}
    return select("Measure", "measure", titles, width=200)


def trackers() -> dict[str, str]:
    """Each tracker's title under each of its presets, by its NAME[:PRESET]."""
    return {
        name + f":{preset}" * (preset != "tuned"): entry.title + f" {preset}" * (preset != "tuned")
        for name, entry in entries().items()
        for preset in entry.parameters_type.presets
    }


def start_of(clip: Sequence) -> Box:
    """The box that runs on this sequence start from. Without one, the page ends with the way to draw it."""
    box = state.current_box() if clip.id == state.current_source() else library().start_box(clip.id)
    if box is None:
        st.markdown(f"**{plain(clip.name)}** has no start box yet.")
        if st.button("Draw a start box", type="primary"):
            state.choose_sequence(clip.id)
            go("track")
        stop()
    return box
