"""What only an upload's owner can do: share it and delete it."""

from urllib.parse import urlencode

import streamlit as st

from tracking.sequences import SequenceId
from tracking.ui import state
from tracking.ui.links import HOME_SOURCE
from tracking.ui.notices import guarded, plain, problems, show_refusal
from tracking.ui.visitors import library

_DELETING = "deleting"


def share_button(source: str) -> None:
    panel = st.popover("Share link", icon=":material/link:", key="share-upload", on_change="rerun")
    if not panel.open:
        return
    with panel, problems():
        if library().is_shared(source):
            st.code(
                f"{st.context.url}?{urlencode({'sequence': library().share(source), 'tab': 'clip'}, safe=':/@=,')}",
                None,
                wrap_lines=True,
                width=420,
            )
            st.caption("Anyone on this server who has the link can watch and track the clip, but cannot change it.")
            st.button("Stop sharing", on_click=guarded("sharing", library().unshare), args=(source,))
        else:
            st.markdown("Only you can see this upload.")
            st.button("Make a link", type="primary", on_click=guarded("sharing", library().share), args=(source,))
        show_refusal("sharing")


def ask_to_delete(source: str) -> None:
    st.session_state[_DELETING] = source


def confirm_deletion() -> None:
    if source := st.session_state.get(_DELETING):
        _dialog(source)


def _forget() -> None:
    st.session_state.pop(_DELETING, None)


@st.dialog("Delete this upload?", on_dismiss=_forget)
def _dialog(source: str) -> None:
    doomed = [entry for entry in library().entries() if _upload_of(entry.id) == _upload_of(source)]
    names = ", ".join(f"**{plain(entry.name)}**" for entry in doomed[:8]) + ", …" * bool(doomed[8:])
    if doomed[1:]:
        names = f"These {len(doomed)} sequences came in one upload: {names}. All of them"
    st.markdown(f"{names} will be deleted, with the ground truth that you added. This cannot be undone.")
    with st.container(horizontal=True, horizontal_alignment="right"):
        keep, delete = st.button("Keep it"), st.button("Delete for good", type="primary", icon=":material/delete:")
    with problems():
        if delete:
            was_current = _upload_of(state.current_source()) == _upload_of(source)
            library().delete(source)
            if was_current:
                state.choose_sequence(HOME_SOURCE)
            state.set_linked("tab", "gallery")
        if keep or delete:
            _forget()
            st.rerun()


def _upload_of(source: str) -> tuple[str, str]:
    key = SequenceId.parse(source)
    return key.kind, key.path.partition("/")[0]
