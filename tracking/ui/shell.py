"""What surrounds every page: navigation, styles, the header's tools, and the link in the address bar."""

from contextlib import suppress
from functools import cache
from typing import Any

import streamlit as st

from tracking.figures.player import APP_FOLDER
from tracking.ui import state
from tracking.ui.addresses import root
from tracking.ui.notices import plain, problems
from tracking.ui.page import PageEnd
from tracking.ui.routes import script_address
from tracking.ui.tools import header_tools


def show(pages: dict[str, Any]) -> None:
    """Draw the page that the address names."""
    st.set_page_config(page_icon=_asset("icon.svg"), layout="wide")
    page = st.navigation(list(pages.values()), position="top")
    st.set_page_config(page_title=f"{page.title} · TrackLens")
    st.logo(_asset("logo.svg"), size="large")
    name, tab = page.title.lower(), state.tab()
    state.arrive(name)
    if tab.leaving:
        st.switch_page(pages[tab.view.page])

    st.html(f"<style>{_asset('app.css')}{_asset('presenter.css') if tab.presenting else ''}</style>")
    tools = st.container(key="tools", horizontal=True, gap="small", width="content", wrap=False)
    with st.empty():
        if tab.warnings:
            _warnings(tab.warnings)
    with suppress(PageEnd), problems():
        page.run()
    with tools:
        header_tools()
        _address(f"{root()}/{page.url_path}".rstrip("/"))


def _address(path: str) -> None:
    query = "&".join(filter(None, [state.note_link(), "present=1" * state.presenting()]))
    tab = state.tab()
    tab.edition += 1
    data = {"query": query, "path": path, "session": tab.session, "edition": tab.edition}
    data |= {name: script_address(f"{name}.js") for name in ("player", "plotly")}
    component = st.components.v2.component("tracklens_address", js=_asset("address.js"))
    component(key="address", data=data, on_playback_change=_played)


def _played() -> None:
    if event := st.session_state["address"].get("playback"):
        state.player_moved(event["cue"], event["frame"], event["overlays"])


def _warnings(warnings: list[str]) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.warning("  \n".join(map(plain, dict.fromkeys(warnings))), icon=":material/warning:")
        st.button("Dismiss", on_click=warnings.clear)


@cache
def _asset(name: str) -> str:
    return (APP_FOLDER / "assets" / name).read_text("utf-8")
