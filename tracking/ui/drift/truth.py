"""The Ground truth view: boxes drawn on key frames, with the frames between filled in. Every edit is saved at once."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import streamlit as st

from tracking import figures
from tracking.analysis.metrics import visible
from tracking.geometry import Box
from tracking.runs import Run
from tracking.sequences import format_boxes
from tracking.sequences.keyframes import interpolate
from tracking.sequences.library.ids import SequenceId
from tracking.sequences.library.notes import Keyframes
from tracking.sequences.writers import Layout
from tracking.ui import state
from tracking.ui.drift.screen import Screen, lead, show_view
from tracking.ui.notices import guarded, show_refusal
from tracking.ui.visitors import library

STRIDE = 10
UNDO_DEPTH = 200
EXPORTS: tuple[tuple[str, Layout, str], ...] = (
    ("CSV", "csv", "groundtruth.csv"),
    ("OTB", "otb", "groundtruth_rect.txt"),
)


@dataclass(frozen=True)
class Editor:
    """Works on the untrimmed sequence, so that key frames on both sides of a trim stay joined."""

    source: str
    offset: int
    """The untrimmed number of the first frame shown."""

    @classmethod
    def current(cls) -> "Editor":
        sequence = state.current_sequence()
        whole = SequenceId.parse(state.current_source()).changed(start=0, stop=sequence.reader.count)
        return cls(str(whole), sequence.start)

    @property
    def keyframes(self) -> Keyframes:
        return library().keyframes(self.source)

    @property
    def earlier(self) -> list[Keyframes]:
        return st.session_state.setdefault("truth-undo", {}).setdefault(self.source, [])

    def put(self, frame: int, box: Box | None) -> None:
        keyframes, start = self.keyframes, state.current_box()
        if not keyframes and start and state.current_sequence().truth is None:
            keyframes[self.offset] = start
        self.edit(keyframes | {self.offset + frame: box})

    def remove(self, frame: int) -> None:
        self.edit({at: box for at, box in self.keyframes.items() if at != self.offset + frame})

    def edit(self, keyframes: Keyframes) -> None:
        before = self.keyframes
        self._save(keyframes)
        self.earlier.append(before)
        del self.earlier[:-UNDO_DEPTH]

    def undo(self) -> None:
        if self.earlier:
            self._save(self.earlier[-1])
            self.earlier.pop()

    def _save(self, keyframes: Keyframes) -> None:
        if keyframes:
            whole = library().untrimmed(self.source, drawn=False)[0]
            base = np.full((len(whole), 4), np.nan) if whole.truth is None else whole.truth
            library().save_truth(self.source, interpolate(keyframes, base), keyframes)
        else:
            library().discard_truth(self.source)
        state.refresh_sequence()


def truth_view(run: Run | None) -> Screen:
    editor, sequence, frame = Editor.current(), state.current_sequence(), state.current_frame()
    everywhere = editor.keyframes
    keyframes = {at - editor.offset: box for at, box in everywhere.items() if sequence.start <= at < sequence.stop}
    lead(
        "Draw the ground truth",
        "Drag a box around the target on a few frames. Those between are filled in, and each edit is saved.",
    )
    if sequence.truth is not None and not everywhere:
        st.caption("This clip has ground truth. Yours will replace it from your first key frame to your last.")
    show_refusal("truth")
    with st.container(border=True, gap="xsmall"):
        _this_frame(editor, run, frame, keyframes)
    _navigation(frame, keyframes)
    boxed = 0 if sequence.truth is None else int(visible(sequence.truth).sum())
    st.markdown(f"Key frames: **{len(keyframes)}** · Frames with a box: **{boxed:,}** of {len(sequence):,}")
    with st.container(horizontal=True, gap="xsmall"):
        undo, discard = guarded("truth", editor.undo), guarded("truth", partial(editor.edit, {}))
        st.button("Undo", icon=":material/undo:", shortcut="Mod+Z", disabled=not editor.earlier, on_click=undo)
        for label, layout, name in EXPORTS:
            text = partial(format_boxes, [] if sequence.truth is None else sequence.truth, layout)
            st.download_button(label, text, name, icon=":material/download:", disabled=not boxed, on_click="ignore")
        with st.popover("Discard", icon=":material/delete:", disabled=not everywhere):
            st.button(f"Discard all {len(everywhere)} key frames", type="primary", on_click=discard)
    if run and everywhere:
        st.button(
            "Diagnose the run with it",
            type="primary",
            icon=":material/troubleshoot:",
            on_click=show_view,
            args=("cause",),
        )
    hint, marks = "" if boxed else "Drag a box around the target", figures.episode_marks(run) if run else []
    return Screen(sequence, {"keyframes": keyframes, "on_box": editor.put, "hint": hint, "marks": marks})


def _this_frame(editor: Editor, run: Run | None, frame: int, keyframes: Keyframes) -> None:
    truth = state.current_sequence().truth
    if frame in keyframes:
        what = "is a key frame." if keyframes[frame] else "is a key frame: the target is absent until the next box."
    elif truth is not None and visible(truth[frame]):
        what = "has a box. Drag it or its edges to make this a key frame."
    else:
        what = "has no box."
    st.markdown(f"**Frame {frame}** {what}")
    put, remove = guarded("truth", partial(editor.put, frame)), guarded("truth", partial(editor.remove, frame))
    with st.container(horizontal=True, gap="xsmall"):
        st.button("Target absent", icon=":material/visibility_off:", on_click=put, args=(None,))
        if run and visible(run.boxes[frame]):
            st.button("Take the tracker's box", icon=":material/crop_free:", on_click=put, args=(run.step(frame).box,))
        st.button("Remove key frame", icon=":material/close:", disabled=frame not in keyframes, on_click=remove)


def _navigation(frame: int, keyframes: Keyframes) -> None:
    last = len(state.current_sequence()) - 1
    jumps = (
        ("Previous key", "first_page", max((at for at in keyframes if at < frame), default=frame)),
        ("Next key", "last_page", min((at for at in keyframes if at > frame), default=frame)),
        (f"Back {STRIDE}", "fast_rewind", max(frame - STRIDE, 0)),
        (f"On {STRIDE}", "fast_forward", min(frame + STRIDE, last)),
    )
    with st.container(horizontal=True, gap="xsmall"):
        for label, icon, to in jumps:
            st.button(label, icon=f":material/{icon}:", disabled=to == frame, on_click=state.set_frame, args=(to,))
