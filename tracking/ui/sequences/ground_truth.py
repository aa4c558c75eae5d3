"""Adding a file of ground truth, picking its object, and aligning its rows with the frames."""

from typing import Any

import numpy as np
import streamlit as st

from tracking.errors import InputError
from tracking.figures import style
from tracking.figures.shapes import Rect
from tracking.geometry import Box
from tracking.sequences import Sequence, SequenceId
from tracking.sequences.annotations.objects import AnnotatedObject
from tracking.sequences.library.records import Incoming
from tracking.sequences.truth import counts_differ, known_first_frame
from tracking.ui import state
from tracking.ui.notices import guarded, plain, show_error, show_refusal
from tracking.ui.sequences.uploading import uploader
from tracking.ui.visitors import library

ORIGIN_HELP = (
    "What the file calls the first pixel. OTB, GOT-10k, LaSOT, UAV123 and MOT count from 1, most others from 0."
)


def truth_panel(sequence: Sequence) -> None:
    key = SequenceId.parse(sequence.id)
    st.markdown("**Ground truth**")
    try:
        objects = library().objects(sequence.id)
    except InputError as error:
        objects = []
        show_error(error)
    found = _object_picker(key, objects) if objects[1:] else next(iter(objects), None)
    drawn = library().has_drawn_truth(sequence.id)
    if found and not drawn:
        _alignment(key, found, Sequence(sequence.reader).changed(name=sequence.name))
    if sequence.truth is not None:
        origin = "Drawn by you" if drawn else f"From a file ({found.format})" if found else "Exact, from the scene"
        visible = np.isfinite(sequence.truth[:, 0]).sum()
        st.caption(f"{origin}. The target is visible on {visible:,} of {len(sequence):,} frames.")
    elif not objects:
        st.caption("Optional. With it, runs are scored. You can also draw it, on the Drift page.")
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        if drawn:
            st.caption("What you drew takes the place of any file. Edit or discard it on the Drift page.")
        else:
            with st.popover("Use another file" if objects else "Add a file", icon=":material/upload_file:"):
                uploader("OTB, GOT-10k, LaSOT, UAV123, VOT, MOT, CVAT, CAVIAR or a table", "truth", _attach, width=420)
        if found and not drawn:
            st.segmented_control(
                "Pixel origin",
                (0, 1),
                format_func="Pixels from {}".format,
                required=True,
                help=ORIGIN_HELP,
                label_visibility="collapsed",
                key=state.mirror("truth-origin", found.origin if key.origin is None else key.origin),
                on_change=guarded("truth", lambda: _change(origin=st.session_state["truth-origin"])),
            )
    show_refusal("truth")


def unchosen_objects(sequence: Sequence, frame: int) -> list[Rect]:
    """Every object on a frame with its id, for as long as none is the target."""
    try:
        objects = library().objects(sequence.id) if sequence.truth is None else []
    except InputError:
        return []
    whole = Sequence(sequence.reader)
    return [
        Rect(Box(*box), style.TRUTH, found.id, dashed=True)
        for found in objects
        if known_first_frame(whole, found) is not None
        for box in found.values[found.rows == sequence.start + frame]
        if np.isfinite(box).all()
    ]


def _object_picker(key: SequenceId, objects: list[AnnotatedObject]) -> AnnotatedObject | None:
    by_id = {found.id: found for found in objects}

    def title(target: str) -> str:
        found = by_id[target]
        seen = found.rows[np.isfinite(found.values[:, 0])]
        where = f"frames {seen.min()} to {seen.max()}" if seen.size else "never visible"
        return f"Object {target}{found.label and f' ({found.label})'}, {where}"

    st.selectbox(
        f"The file has {len(objects)} objects. Which is the target?",
        list(by_id),
        None,
        title,
        placeholder="Choose an object",
        key=state.mirror("truth-object", key.target if key.target in by_id else None),
        on_change=guarded("truth", lambda: _change(target=st.session_state["truth-object"], start=None, stop=None)),
    )
    return by_id.get(key.target or "")


def _alignment(key: SequenceId, found: AnnotatedObject, whole: Sequence) -> None:
    frames, known = len(whole), known_first_frame(whole, found)
    if found.length == frames and key.first is None:
        return
    first = known if key.first is None else key.first

    def align(frame: int | None) -> None:
        _change(first=frame, start=None, stop=None)

    if first is None:
        st.warning(f"{plain(counts_differ(whole, found))} Say how they line up.", icon=":material/warning:")
    else:
        st.caption(plain(counts_differ(whole, found)))
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        st.number_input(
            "The first row is frame",
            1 - found.length,
            frames - 1,
            None,
            help="Frames count from 0. A negative number skips that many rows.",
            key=state.mirror("truth-first", None if first is None else min(max(first, 1 - found.length), frames - 1)),
            on_change=guarded("truth", lambda: align(st.session_state["truth-first"])),
            width=170,
        )
        st.button("Same start", on_click=guarded("truth", align), args=(0,))
        st.button("Same end", on_click=guarded("truth", align), args=(frames - found.length,))


def _attach(files: list[Incoming]) -> None:
    library().attach_truth(state.current_source(), files)
    _change(target=None, first=None, origin=None)


def _change(**options: Any) -> None:
    """Reopen the clip with other options. A drawn start box stays, unless the ground truth gives one."""
    before, box = state.current_sequence(), state.current_box()
    after = state.choose_sequence(str(SequenceId.parse(before.id).changed(**options)))
    own_box = before.truth is None or not np.array_equal(before.truth[0], box or ())
    if box and own_box and after.start == before.start and state.current_box() is None:
        state.set_box(box)
