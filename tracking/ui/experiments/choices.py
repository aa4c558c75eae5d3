"""Widgets whose values are the view's options, so that a reload or a shared link finds the same experiment."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import streamlit as st

from tracking.analysis.axes import tracker_title
from tracking.analysis.protocols import PROTOCOLS, Protocol, choose_protocol
from tracking.analysis.results import OWN_MEASURES, distinct, measures_of
from tracking.sequences import Sequence
from tracking.sequences.base import digest_of
from tracking.trackers.registry import entries
from tracking.ui import state

SEPARATOR, NOTHING = "|", "none"
STARTED = "started"
"""The option which says that the experiment on screen is no longer a draft."""
MOST_SEEDS = 50


def edit(**options: object) -> None:
    """Change what the experiment is, which makes it a draft again."""
    state.update(options={**state.view().options, **options, STARTED: "", "open": ""})


def bound(
    name: str, value: Any, encode: Callable[[Any], object] = str, defines: bool = True, offer: object = None
) -> dict[str, Any]:
    """What makes a widget show `value`, and keep its edits in the view. Some define the experiment, others show it.

    A widget with another `offer` is a new one, or a slow browser could send its old default back as an edit.
    """
    key = state.mirror(f"{state.view().page}-{name}" + f"-{digest_of(offer)[:8]}" * bool(offer), value)

    def changed() -> None:
        text = encode(st.session_state[key])
        edit(**{name: text}) if defines else state.set_linked(name, text)

    return {"key": key, "on_change": changed}


def linked_choice(name: str, options: Iterable[str], default: str | None = None) -> str:
    """The link's value if it is one of the options, and otherwise the default or the first."""
    allowed = list(options)
    return state.linked(name) if state.linked(name) in allowed else default if default in allowed else allowed[0]


def linked_list(name: str, default: Iterable[str] = ()) -> list[str]:
    text = state.linked(name)
    return [] if text == NOTHING else list(dict.fromkeys(text.split(SEPARATOR) if text else default))


def joined(items: Iterable[str]) -> str:
    return SEPARATOR.join(items) or NOTHING


def numbered(titles: Mapping[str, str]) -> Callable[[str], str]:
    """A select box tells its options apart by their text."""
    return dict(zip(titles, distinct(titles.values()), strict=True)).__getitem__


def select(
    label: str, name: str, titles: Mapping[str, str], default: str | None = None, defines: bool = True, **options: Any
) -> str:
    value = linked_choice(name, titles, default)
    options |= bound(name, value, defines=defines, offer=[*titles, default])
    st.selectbox(label, list(titles), format_func=numbered(titles), **options)
    return value


def views(name: str, titles: Mapping[str, str], label: str = "View") -> str:
    value = linked_choice(name, titles)
    options = {"format_func": titles.__getitem__, "required": True, "label_visibility": "collapsed"}
    st.segmented_control(label, list(titles), **options, **bound(name, value, defines=False))  # type: ignore[call-overload]
    return value


def repeats(jitter: int) -> tuple[int, int]:
    """The number of seeds, and the jitter in percent of the box's size."""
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
    return seeds, percent


def protocol(clips: list[Sequence]) -> Protocol:
    titles = {name: each.title + ", with restarts" * each.restarts for name, each in PROTOCOLS.items()}
    about = "How runs are scored. It starts as the data set's own. VOT's restarts the tracker after each failure."
    return PROTOCOLS[select("Protocol", "protocol", titles, choose_protocol(None, clips).name, help=about, width=180)]


def measure(clips: list[Sequence], protocol: Protocol) -> str:
    """Accuracy is on offer only where there is ground truth."""
    titles = OWN_MEASURES if clips and all(clip.truth is None for clip in clips) else measures_of(protocol)
    return select("Measure", "measure", titles, defines=False, width=190)


def trackers() -> dict[str, str]:
    """Each tracker's title under each of its presets, by its NAME[:PRESET]."""
    texts = (
        name + f":{preset}" * (preset != "tuned")
        for name, entry in entries().items()
        for preset in entry.parameters_type.presets
    )
    return {text: tracker_title(text) for text in texts}
