"""Uploaders that store what they are given at once, since Streamlit forgets it on the next page."""

from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from tracking.sequences.library.records import Incoming
from tracking.ui.notices import guarded, show_refusal
from tracking.ui.sequences.spooling import spooled
from tracking.ui.sequences.tabs import set_up
from tracking.ui.visitors import library


def uploader(label: str, name: str, store: Callable[[list[Incoming]], object], **options: Any) -> None:
    """Hands its files to `store`, frees them, and starts empty again. `show_refusal(name)` shows why they failed."""
    round_key = f"{name}-round"
    key = f"{name}-{st.session_state.setdefault(round_key, 0)}"

    def arrived() -> None:
        if not (uploads := st.session_state.get(key)):
            return
        st.session_state[round_key] += 1
        try:
            store([(upload.name, path if (path := spooled(upload.file_id)).exists() else upload) for upload in uploads])
        finally:
            context = get_script_run_ctx()
            for upload in uploads:
                spooled(upload.file_id).unlink(missing_ok=True)
                if context:
                    context.uploaded_file_mgr.remove_file(context.session_id, upload.file_id)  # type: ignore[attr-defined]

    st.file_uploader(label, key=key, on_change=guarded(name, arrived), **{"accept_multiple_files": True, **options})


def uploaders() -> None:
    files, folder = st.columns(2, vertical_alignment="bottom")
    with files:
        uploader(
            "**Add a video, a zip or images**, with any ground truth",
            "upload",
            _add,
            help="MP4, MOV, AVI, MKV, WebM, MPEG and GIF; JPEG, PNG, BMP, TIFF and WebP. "
            "Ground truth may be OTB, GOT-10k, LaSOT, UAV123, VOT, MOT, CVAT, CAVIAR or a plain table.",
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
        st.session_state.update({"gallery-kind": "upload", "gallery-search": ""})
