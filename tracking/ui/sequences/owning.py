"""What only an upload's owner can do: stop sharing it, and delete it."""

import streamlit as st

from tracking.analysis.saved import forget_experiments
from tracking.runs import forget_clip
from tracking.sequences import Library
from tracking.ui import state
from tracking.ui.notices import guarded, plain, problems, show_refusal
from tracking.ui.view import View
from tracking.ui.visitors import library

_DELETING = "deleting"


def owner_buttons(source: str) -> None:
    if library().is_shared(source):
        st.button(
            "Stop sharing",
            icon=":material/link_off:",
            help="Every link that you have made to this clip stops working at once.",
            on_click=guarded("sharing", library().unshare),
            args=(source,),
        )
    st.button("Delete", icon=":material/delete:", on_click=ask_to_delete, args=(source,))
    show_refusal("sharing")


def ask_to_delete(source: str) -> None:
    st.session_state[_DELETING] = source


def confirm_deletion() -> None:
    if source := st.session_state.get(_DELETING):
        _dialog(source)


def delete_for_good(owners_library: Library, source: str) -> None:
    """Delete an upload, and all that anyone has made from it."""
    deleted = owners_library.delete(source)
    for clip in deleted:
        forget_clip(clip.source, clip.digests)
    ids = {id for clip in deleted for id in clip.ids}
    forget_experiments(lambda id: id.partition("@")[0] in ids)


def _dismiss() -> None:
    st.session_state.pop(_DELETING, None)


@st.dialog("Delete this upload?", on_dismiss=_dismiss)
def _dialog(source: str) -> None:
    with problems():
        doomed = library().deleted_with(source)
        names = ", ".join(f"**{plain(entry.name)}**" for entry in doomed[:8]) + ", …" * bool(doomed[8:])
        if doomed[1:]:
            names = f"These {len(doomed)} sequences are in one zip: {names}. All of them"
        st.markdown(
            f"{names} will be deleted, with the ground truth, runs, experiments and exports. "
            "Shared links stop working. This cannot be undone."
        )
        with st.container(horizontal=True, horizontal_alignment="right"):
            keep, delete = st.button("Keep it"), st.button("Delete for good", type="primary", icon=":material/delete:")
        if delete:
            delete_for_good(library(), source)
            state.show(View(), tab="gallery")
        if keep or delete:
            _dismiss()
            st.rerun()
