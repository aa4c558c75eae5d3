"""Where a run starts: its box and its range of frames."""

import numpy as np
import streamlit as st

from tracking.geometry import Box, start_box
from tracking.sequences import Sequence, SequenceId
from tracking.ui import state
from tracking.ui.notices import guarded, show_refusal
from tracking.ui.visitors import library

START_PANEL, PATH_PANEL = "start", "path"

_FIELDS = ("x", "y", "width", "height")


def is_editing() -> bool:
    return state.linked("panel") == START_PANEL and not state.presenting()


def is_correcting() -> bool:
    return state.linked("panel") == PATH_PANEL and not state.presenting()


def draw_box(frame: int, box: Box) -> None:
    """Start from this box. Drawn on a later frame, it makes that frame the first."""
    sequence = state.sequence()
    start_box(box, *sequence.size)
    if frame > 0:
        sequence = _range_of(sequence, sequence.start + frame, sequence.stop)
        st.toast(f"The run now starts on frame {sequence.start}. Change that under Start box.")
    state.show(state.view().on(sequence, box), 0)
    library().remember(sequence.id, box)


def start_panel() -> None:
    sequence, box = state.sequence(), state.view().box
    st.caption("Draw on the picture, or type pixels from its top left corner.")
    with st.container(horizontal=True, wrap=False, gap="xsmall"):
        for name, value in zip(_FIELDS, box or [None] * 4, strict=True):
            key = f"box-{name}"
            if box or st.session_state.get("box-source") != sequence.id:  # Keep a box that is only half typed.
                state.mirror(key, value)
            st.number_input(name, value=None, step=1.0, format="%g", key=key, on_change=guarded("start", _typed))
    st.session_state["box-source"] = sequence.id
    if (true_box := _true_box(sequence)) and box != true_box:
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


def _true_box(sequence: Sequence) -> Box | None:
    return None if sequence.truth is None or np.isnan(sequence.truth[0]).any() else Box(*sequence.truth[0].tolist())


def _typed() -> None:
    values = [st.session_state[f"box-{name}"] for name in _FIELDS]
    if None not in values:
        draw_box(0, Box(*values))


def _ranged() -> None:
    """A box belongs to its frame. It is put by when the range starts elsewhere, and is there again on a return."""
    view, before, (first, last) = state.view(), state.sequence(), st.session_state["range"]
    boxes, target = st.session_state.setdefault("start-boxes", {}), _unranged(before)
    boxes[target, before.start] = view.box
    after = _range_of(before, first, last + 1)
    state.show(view.on(after, boxes.get((target, first)) or library().start_box(after.id)), 0)


def _unranged(sequence: Sequence) -> SequenceId:
    return SequenceId.parse(sequence.id).changed(start=None, stop=None)


def _range_of(sequence: Sequence, start: int, stop: int) -> Sequence:
    whole = _unranged(sequence)
    is_whole = library().untrimmed(str(whole))[1] == range(start, stop)
    return library().open(str(whole if is_whole else whole.changed(start=start, stop=stop)))
