"""A clip before a run: its target, start box, range and ground truth."""

import numpy as np
import streamlit as st

from tracking.figures import style
from tracking.runs import cache
from tracking.sequences import Sequence, SequenceId
from tracking.sequences.library.samples import CREDIT
from tracking.sequences.thumbnails import data_address, thumbnail
from tracking.ui import state
from tracking.ui.notices import plain, problems
from tracking.ui.page import controls, go
from tracking.ui.playback import player
from tracking.ui.sequences.ground_truth import truth_panel, unchosen_objects
from tracking.ui.sequences.owning import confirm_deletion, owner_buttons
from tracking.ui.track.start_box import draw_box, start_panel
from tracking.ui.visitors import library

PLAYER_HEIGHT = 440
STRIP_LENGTH = 6


def clip_view() -> None:
    sequence, box = state.view().sequence, state.view().box
    if sequence is None:
        with st.container(border=True, horizontal_alignment="center"):
            st.markdown("No clip is open. Add your own, or choose one.", text_alignment="center")
            st.button("Go to the gallery", type="primary", on_click=state.set_linked, args=("tab", "gallery"))
        return
    left, right = st.columns([3, 2], gap="medium")
    with left:
        shapes = unchosen_objects(sequence, state.frame())
        hint = (
            ""
            if box
            else "Choose an object, or drag a box around the target"
            if shapes
            else "Drag a box around the target"
        )
        player(
            sequence,
            key="clip-player",
            box=box,
            box_frame=0,
            on_box=draw_box,
            shapes=shapes,
            hint=hint,
            height=PLAYER_HEIGHT,
        )
    with right, controls("clip", gap="xsmall"):
        _heading(sequence)
        with st.container(border=True, gap="xsmall"):
            truth_panel(sequence)
        with st.container(border=True, gap="xsmall"):
            st.markdown("**Start box and range**")
            start_panel()
    with left, problems():
        if sequence.truth is not None:
            _strip(sequence, sequence.truth)
    confirm_deletion()
    with problems():
        from_truth = sequence.truth is not None and np.array_equal(sequence.truth[0], box or ())
        library().remember(sequence.id, None if from_truth else box)


def _heading(sequence: Sequence) -> None:
    (width, height), kind = sequence.size, SequenceId.parse(sequence.id).kind
    facts = f"{len(sequence):,} frame{'s' * (len(sequence) > 1)} · {width}×{height} · {sequence.fps:g} fps"
    st.markdown(f"#### {plain(sequence.name)}")
    if len(sequence) < sequence.reader.count:
        facts += f" · frames {sequence.start} to {sequence.stop - 1} of the clip"
    st.caption(facts + {"shared": " · shared with you", "sample": f"  \n{CREDIT}"}.get(kind, ""))
    with st.container(horizontal=True, gap="xsmall"):
        ready = state.view().box is not None
        st.button(
            "Track it",
            type="primary",
            icon=":material/arrow_forward:",
            disabled=not ready,
            help=None if ready else "Draw or type a start box first.",
            on_click=lambda: go("track", state.view().recipe, 0, play=True),
        )
        if kind == "upload":
            owner_buttons(sequence.id)
    for note in sequence.reader.notes:
        st.warning(plain(note), icon=":material/warning:")


def _strip(sequence: Sequence, truth: np.ndarray) -> None:
    """The ground truth on frames from across the clip, where a wrong object or offset shows at a glance."""
    visible = np.flatnonzero(np.isfinite(truth[:, 0]))
    if not visible.size:
        return
    frames = np.unique(visible[np.linspace(0, len(visible) - 1, STRIP_LENGTH).round().astype(int)]).tolist()

    def picture(frame: int) -> bytes:
        key = sequence.start + frame, truth[frame].tolist()
        return cache.value("strip", key, lambda: thumbnail(sequence[frame], truth[frame], style.TRUTH), sequence)

    for frame, column in zip(frames, st.columns(STRIP_LENGTH, gap="xsmall", wrap=False), strict=False):
        column.image(data_address(picture(frame)), f"Frame {sequence.start + frame}", width="stretch")
