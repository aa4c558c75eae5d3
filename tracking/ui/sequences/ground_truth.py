"""Adding a file of ground truth, picking its columns and object, and aligning its rows with the frames."""

import io
from typing import Any

import numpy as np
import streamlit as st

from tracking import limits
from tracking.errors import InputError
from tracking.figures import style
from tracking.figures.shapes import Rect
from tracking.geometry import Box
from tracking.sequences import Sequence, SequenceId
from tracking.sequences.annotations import AnnotatedObject, UnclearColumns
from tracking.sequences.annotations.table import read_table
from tracking.sequences.files import File, locate
from tracking.sequences.layouts import offered_files
from tracking.sequences.library.records import Incoming
from tracking.sequences.sources import Clip
from tracking.sequences.truth import counts_differ, known_first_frame
from tracking.ui import state
from tracking.ui.notices import guarded, plain, problems, show_error, show_refusal
from tracking.ui.sequences.column_picker import column_picker
from tracking.ui.sequences.uploading import uploader
from tracking.ui.visitors import library

ORIGIN_HELP = (
    "What the file calls the first pixel. OTB, GOT-10k, LaSOT, UAV123 and MOT count from 1, most others from 0."
)
AFRESH = dict.fromkeys(("target", "first", "origin", "columns", "start", "stop"))
MOST_OFFERS = 3


def truth_panel(sequence: Sequence) -> None:
    key, whole = SequenceId.parse(sequence.id), Sequence(sequence.reader).changed(name=sequence.name, id=sequence.id)
    st.markdown("**Ground truth**")
    files, objects, unclear = library().truth_files(sequence.id), [], False
    try:
        objects = library().objects(sequence.id)
    except UnclearColumns as error:
        unclear = True
        st.warning(plain(error.doubt), icon=":material/warning:")
    except InputError as error:
        show_error(error)
    target = library().target(sequence.id)
    found = None if target.removable else _object_picker(key, objects) if objects[1:] else next(iter(objects), None)
    if found:
        _alignment(key, found, whole)
        for note in found.notes:
            st.warning(plain(note), icon=":material/warning:")
    if sequence.truth is not None:
        st.caption(_summary(sequence, found, len(target.keys)))
    elif not files:
        st.caption("Optional. With it, runs are scored. A few boxes drawn on the Track page make one too.")
        _offers(key, sequence)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        if _is_table(files) and st.button("Choose the columns", type="primary" if unclear else "secondary"):
            _pick_columns(files[0], whole, key.columns)
        with st.popover("Use another file" if files else "Add a file", icon=":material/upload_file:"):
            uploader("A table of boxes, or a file of OTB, VOT, MOT, CVAT, COCO and others", "truth", _attach, width=420)
        if found:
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
        Rect(Box(*box - (found.origin, found.origin, 0, 0)), style.TRUTH, found.id, dashed=True)
        for found in objects
        if (first := known_first_frame(whole, found)) is not None
        for box in found.values[found.rows + first == sequence.start + frame]
        if np.isfinite(box).all()
    ]


def _summary(sequence: Sequence, found: AnnotatedObject | None, keys: int) -> str:
    assert sequence.truth is not None
    own = f"{keys} key frame{'s' * (keys > 1)} of yours"
    source = f"From a file ({found.format})" if found else "From " + own if keys else "Exact, from the scene"
    visible, labelled = np.isfinite(sequence.truth[:, 0]).sum(), sequence.labelled.sum()
    rest = {"absent": labelled - visible, "unlabelled": len(sequence) - labelled}
    others = "".join(f", {word} on {count:,}" for word, count in rest.items() if count)
    source += f" and {own}" * bool(found and keys)
    return f"{source}. The target is visible on {visible:,} of {len(sequence):,} frames{others}."


def _offers(key: SequenceId, sequence: Sequence) -> None:
    """A shared clip does not give away the other files of its upload."""

    def use(file: File) -> None:
        _attach([(file.name, io.BytesIO(file.read(limits.ANNOTATION_BYTES)))])

    offered = offered_files(Clip(locate(sequence.reader.source))) if key.kind in ("data", "upload") else []
    if offered:
        st.info("A file beside the frames looks like boxes.", icon=":material/description:")
    for place, file in enumerate(offered[:MOST_OFFERS]):
        label = f"Use {plain(file.name)}"
        st.button(label, key=f"truth-offer-{place}", on_click=guarded("truth", use), args=(file,))


def _is_table(files: list[File]) -> bool:
    return len(files) == 1 and not files[0].is_folder() and files[0].suffix not in (".xml", ".json")


def _pick_columns(file: File, whole: Sequence, columns: str | None) -> None:
    with problems():
        table = read_table(file.name, file.read(limits.ANNOTATION_BYTES))
        column_picker(table, whole, columns, guarded("truth", lambda chosen: _change(**AFRESH | {"columns": chosen})))


def _object_picker(key: SequenceId, objects: list[AnnotatedObject]) -> AnnotatedObject | None:
    by_id = {found.id: found for found in objects}

    def title(target: str) -> str:
        found = by_id[target]
        seen = found.rows[np.isfinite(found.values[:, 0])] + (found.first or 0)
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
    is_settled = found.length == frames or (found.first is not None and (found.numbered_from or 0) <= 1)
    if known is not None and is_settled and key.first is None:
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
        if (low := found.numbered_from) and low + found.length <= frames + 1:
            st.button("They count from 0", on_click=guarded("truth", align), args=(low,))
            st.button("They count from 1", on_click=guarded("truth", align), args=(low - 1,))
            return
        st.button("Same start", on_click=guarded("truth", align), args=(0,))
        st.button("Same end", on_click=guarded("truth", align), args=(frames - found.length,))


def _attach(files: list[Incoming]) -> None:
    library().attach_truth(state.sequence().id, files)
    _change(**AFRESH)


def _change(**options: Any) -> None:
    """Reopen the clip with other options. A drawn start box stays, unless the ground truth gives one."""
    before, box = state.sequence(), state.view().box
    after = library().open(str(SequenceId.parse(before.id).changed(**options)))
    drawn = after.start == before.start and (before.truth is None or not np.array_equal(before.truth[0], box or ()))
    state.show(state.view().on(after, library().start_box(after.id) or (box if drawn else None)), 0)
