"""Which part of the Sequences page is open. The link keeps it."""

from collections.abc import Sequence

import streamlit as st
from streamlit.elements.lib.mutable_tab_container import TabContainer

from tracking.figures.player import APP_FOLDER
from tracking.ui import state

TABS = {"gallery": "Gallery", "clip": "Set up the clip", "scene": "Build a scene"}
_KEY = "sequences-tab"


def page_tabs() -> Sequence[TabContainer]:
    def switched() -> None:
        state.set_linked("tab", next(name for name, title in TABS.items() if title == st.session_state[_KEY]))

    # Streamlit forgets the tabs on another page. Whoever comes back from one is looking for the uploader.
    if _KEY not in st.session_state and st.session_state.get("sequences-seen") and state.linked("tab") == "clip":
        state.set_linked("tab", "gallery")
    st.session_state["sequences-seen"] = True
    st.html(APP_FOLDER / "assets" / "sequences.css")
    title = TABS.get(state.linked("tab"), TABS["scene" if state.linked("build") else "gallery"])
    return st.tabs(list(TABS.values()), key=state.mirror(_KEY, title), on_change=switched)


def set_up(source: str) -> None:
    """Make a sequence current, and show it."""
    state.choose_sequence(source)
    state.set_linked("tab", "clip")
