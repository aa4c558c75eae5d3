"""Uploaders that store what they are given at once, since Streamlit forgets it on the next page."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from tracking import limits
from tracking.sequences.library.records import Incoming
from tracking.ui import state
from tracking.ui.internals import free_upload, spooled
from tracking.ui.notices import guarded, show_refusal
from tracking.ui.sequences.tabs import set_up
from tracking.ui.visitors import library, visitor


def uploader(label: str, name: str, store: Callable[[list[Incoming]], object], **options: Any) -> None:
    """Hands its files to `store`, frees them, and starts empty again. `show_refusal(name)` shows why they failed."""
    round_key = f"{name}-round"
    key = f"{name}-{st.session_state.setdefault(round_key, 0)}"

    def arrived() -> None:
        if not (uploads := st.session_state.get(key)):
            return
        st.session_state[round_key] += 1
        try:
            waiting = [spooled(visitor(), upload.file_id) for upload in uploads]
            store([(each.name, path if path.exists() else each) for each, path in zip(uploads, waiting, strict=True)])
        finally:
            for upload in uploads:
                free_upload(visitor(), upload.file_id)

    # The browser then refuses a file that is too large before it sends any of it.
    options = {"accept_multiple_files": True, "max_upload_size": -(-library().room() // limits.MEGABYTE) or 1} | options
    st.file_uploader(label, key=key, on_change=guarded(name, arrived), **options)


def uploaders() -> None:
    files, folder = st.columns(2, vertical_alignment="bottom")
    with files:
        uploader(
            "**Add a video, a zip or images**, with any ground truth",
            "upload",
            _add,
            help="MP4, MOV, AVI, MKV, WebM, MPEG and GIF; JPEG, PNG, BMP, TIFF and WebP. "
            "Ground truth may be a table of boxes, or a file of OTB, VOT, MOT, CVAT, COCO and others.",
        )
    with folder:
        uploader("**Or a whole folder**, such as an OTB sequence", "folder", _add, accept_multiple_files="directory")
    show_refusal("upload")
    show_refusal("folder")


def _add(files: list[Incoming]) -> None:
    entries = library().add(files)
    if len(entries) == 1:
        set_up(entries[0].id)
    else:
        st.toast(f"Added {len(entries)} sequences. Open one from the gallery.", icon=":material/video_library:")
        state.show(state.view(), kind="upload", search="", sheet="")
