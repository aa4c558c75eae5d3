"""A clip's targets: choosing, adding, naming and exporting them."""

from collections.abc import Callable
from functools import partial

import numpy as np
import streamlit as st

from tracking.exports.targets import DrawnPath, TargetsVideo
from tracking.geometry import overlap
from tracking.runs import jobs
from tracking.sequences import NamedPath, Sequence, SequenceId, format_targets
from tracking.sequences.library import Target
from tracking.sequences.writers import TargetsLayout
from tracking.ui import state
from tracking.ui.mending import Mending
from tracking.ui.notices import file_stem, guarded, plain, problems, show_refusal
from tracking.ui.playback import mending_of
from tracking.ui.progress import background
from tracking.ui.published import publish_file
from tracking.ui.visitors import library, visitor

ELSEWHERE = 0.1
"""A start box that overlaps its target's less than this is on something else."""
_DOWNLOAD = ":material/download:"
_FORMATS: dict[TargetsLayout, tuple[str, str, str]] = {
    "csv": ("CSV", "-targets.csv", "Frame, time, name, box, centre and whether it is sure."),
    "mot": ("MOT", "-gt.txt", "MOTChallenge ground truth."),
    "cvat": ("CVAT", "-annotations.xml", "CVAT for video 1.1."),
}


def target_picker() -> None:
    """The choice of target, if the clip on screen has several, and a way out for a start box that is on none."""
    sequence, box = state.sequence(), state.view().box
    if len(targets := library().targets(sequence.id)) > 1:
        _picker(targets, "target-picker", label_visibility="visible")
    if box and sequence.truth is not None and overlap(box, sequence.truth[0]) < ELSEWHERE:
        name = plain(library().target(sequence.id).name)
        st.warning(f"This box is not on **{name}**, against whose ground truth it would be scored.")
        st.button("Make it a new target", icon=":material/add:", on_click=guarded("target-picker", _add), args=(True,))
    show_refusal("target-picker")


def target_bar() -> None:
    """The row above the player while a path is being corrected."""
    sequence = state.sequence()
    targets, target = library().targets(sequence.id), library().target(sequence.id)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="target-bar"):
        _picker(targets, "target", label_visibility="collapsed", width=200)
        st.button("Add a target", icon=":material/add:", on_click=guarded("target", _add))
        with st.popover("Edit", icon=":material/edit:"):
            rename = _edit(lambda: library().rename_target(target.id, st.session_state["target-name"]))
            st.text_input("Name", key=state.mirror("target-name", target.name), on_change=rename)
            if target.keys:  # This can be undone, and deleting cannot, so it comes first.
                st.button("Remove all its key frames", on_click=_edit(partial(library().clear_keys, target.id)))
            elif target.removable:
                st.button("Delete this target", on_click=guarded("target", _remove), args=(target,))
        panel = st.popover("Export paths", icon=_DOWNLOAD, key="export-paths", on_change="rerun")
        if panel.open:
            with panel, problems():
                _exports(sequence, targets)
    show_refusal("target")


def _picker(targets: list[Target], key: str, **options: object) -> None:
    names, chosen = {target.id: target.name for target in targets}, library().target(state.sequence().id).id
    st.selectbox(  # type: ignore[call-overload]
        "Target",
        list(names),
        format_func=names.__getitem__,
        key=state.mirror(key, chosen if chosen in names else None),
        on_change=guarded(key, lambda: _switch(st.session_state[key])),
        **options,
    )


def _edit(change: Callable[[], object]) -> Callable[[], None]:
    def apply() -> None:
        change()
        mending_of(state.sequence()).start(afresh=True)
        st.rerun()

    return guarded("target", apply)


def _switch(target_id: str, keep_range: bool = False) -> None:
    """Show another target at the same frame. Without a range in the id, each target has its own."""
    view, before = state.view(), state.sequence()
    shown = SequenceId.parse(before.id)
    same = keep_range and range(before.start, before.stop) != library().untrimmed(target_id)[1]
    span = {"start": before.start, "stop": before.stop} if same else {"start": shown.start, "stop": shown.stop}
    after = library().open(str(SequenceId.parse(target_id).changed(**span)))
    state.show(view.on(after, library().start_box(after.id)), before.start + view.frame - after.start)
    st.rerun()


def _add(from_start_box: bool = False) -> None:
    sequence = state.sequence()
    target_id = library().add_target(sequence.id)
    if from_start_box:
        library().set_key(target_id, sequence.start, state.view().box)
    _switch(target_id, keep_range=True)


def _remove(target: Target) -> None:
    library().remove_target(target.id)
    _switch(library().targets(target.id)[0].id)


def _exports(sequence: Sequence, targets: list[Target]) -> None:
    mendings = [mending_of(sequence, target.id) for target in targets]
    stem = file_stem(sequence.reader.name[:60])
    st.caption(f"Every target of this clip, on frames {sequence.start:,} to {sequence.stop - 1:,}.")
    for layout, (title, ending, description) in _FORMATS.items():
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            text = partial(_text, sequence, mendings, layout)
            st.download_button(title, text, stem + ending, on_click="ignore", icon=_DOWNLOAD, width=110)
            st.caption(description)
    if st.session_state.get("video-of") != sequence.id:
        want = partial(st.session_state.update, {"video-of": sequence.id})
        st.button("Make a video", icon=":material/movie:", on_click=want)
        return
    with st.spinner("Mending the paths"):
        video = TargetsVideo(sequence.with_truth(None), [_drawn(mending) for mending in mendings])
    label = "Making the video"
    start = partial(jobs.submit, visitor(), TargetsVideo.make, video, key=video.key, label=label, again=True)
    if path := video.find() or background(label, start, key=video.key):
        del st.session_state["video-of"]
        address = publish_file(path, f"{stem}-targets.mp4")
        st.link_button(f"Download the video ({path.stat().st_size / 1e6:,.1f} MB)", address, icon=_DOWNLOAD)


def _drawn(mending: Mending) -> DrawnPath:
    target, part = mending.finish(), slice(mending.span.start, mending.span.stop)
    return DrawnPath(target.name, target.color, target.boxes[part], target.sure[part])


def _text(sequence: Sequence, mendings: list[Mending], layout: TargetsLayout) -> str:
    paths = [
        NamedPath(path.name, path.boxes, path.sure | np.isfinite(path.boxes[:, 0]), path.sure)
        for path in map(_drawn, mendings)
    ]
    return format_targets(sequence, paths, layout)
