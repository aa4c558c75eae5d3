"""Where a run starts: its box and its range of frames."""

import streamlit as st

from tracking.geometry import Box, start_box
from tracking.sequences.library import SequenceId
from tracking.ui import state
from tracking.ui.notices import guarded, show_refusal
from tracking.ui.visitors import library

PANEL_KEY = "track-panel"
PANELS = ("Parameters", START_PANEL := "Start box", "Runs")

_FIELDS = ("x", "y", "width", "height")


def is_editing() -> bool:
    return st.session_state.get(PANEL_KEY) == START_PANEL and not state.presenting()


def draw_box(frame: int, box: Box) -> None:
    """Start from this box. Drawn on a later frame, it makes that frame the first."""
    sequence = state.current_sequence()
    start_box(box, *sequence.size)
    if frame > 0:
        _set_range(sequence.start + frame, sequence.stop)
        st.toast(f"The run now starts on frame {sequence.start + frame} of the clip. Change that under {START_PANEL}.")
    state.set_box(box)
    library().remember(state.current_source(), box)


def start_panel() -> None:
    sequence, box = state.current_sequence(), state.current_box()
    st.caption("Draw on the picture, or type pixels from its top left corner.")
    with st.container(horizontal=True, wrap=False, gap="xsmall"):
        for name, value in zip(_FIELDS, box or [None] * 4, strict=True):
            key = f"box-{name}"
            if box or st.session_state.get("box-source") != sequence.id:  # Keep a box that is only half typed.
                state.mirror(key, value)
            st.number_input(name, value=None, step=1.0, format="%g", key=key, on_change=guarded("start", _typed))
    st.session_state["box-source"] = sequence.id
    if sequence.truth is not None and box != (true_box := Box(*sequence.truth[0])):
        st.button("Use the ground truth's box", on_click=guarded("start", draw_box), args=(0, true_box))
    if (count := sequence.reader.count) > 1:
        st.slider(
            "Frames of the clip to track",
            0,
            count - 1,
            key=state.mirror("range", (sequence.start, sequence.stop - 1)),
            on_change=guarded("start", _ranged),
        )
    show_refusal("start")


def _typed() -> None:
    values = [st.session_state[f"box-{name}"] for name in _FIELDS]
    if None not in values:
        draw_box(0, Box(*values))
        state.set_frame(0)


def _ranged() -> None:
    first, last = st.session_state["range"]
    _set_range(first, last + 1, state.current_box() if first == state.current_sequence().start else None)


def _set_range(start: int, stop: int, box: Box | None = None) -> None:
    source = state.current_source()
    whole = SequenceId.parse(source).changed(start=None, stop=None)
    is_whole = library().untrimmed(str(whole))[1] == range(start, stop)
    state.choose_sequence(str(whole if is_whole else whole.changed(start=start, stop=stop)), box)
