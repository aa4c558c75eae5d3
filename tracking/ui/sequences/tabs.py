"""Which part of the Sequences page is open. The link keeps it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import streamlit as st

from tracking.errors import InputError
from tracking.figures.player import APP_FOLDER
from tracking.ui import state
from tracking.ui.view import View
from tracking.ui.visitors import library

TABS = {"gallery": "Gallery", "clip": "Set up the clip", "scene": "Build a scene"}
_KEY, _LAST_CLIP = "sequences-tab", "sequences-last-clip"


def page_tabs() -> Sequence[Any]:
    st.html(APP_FOLDER / "assets" / "sequences.css")
    name = state.linked("tab")
    if name not in TABS:
        name = "scene" if state.linked("build") else "gallery" if state.view().sequence is None else "clip"
    if name == "gallery":
        state.show(View())
    elif name == "clip" and state.view().sequence is not None:
        st.session_state[_LAST_CLIP] = state.came_from(), state.view()
    return st.tabs(list(TABS.values()), key=state.mirror(_KEY, TABS[name]), on_change=_switched)


def set_up(source: str) -> None:
    state.show(library().open(source), 0, tab="clip", kind="", search="", sheet="")


def _switched() -> None:
    name = next(name for name, title in TABS.items() if title == st.session_state[_KEY])
    state.set_linked("tab", name)
    if name == "clip" and state.view().sequence is None and (last := _last_clip()):
        with suppress(InputError):  # It has been deleted since.
            state.show(replace(last.reopened(library().open), page="", runs=(), clips=(), options={}))


def _last_clip() -> View | None:
    """The clip last set up during this visit to the page, else the one that the user came from."""
    arrival, own = st.session_state.get(_LAST_CLIP, (None, None))
    before = state.came_from()
    return before if before is not arrival and before and before.sequence is not None else own
