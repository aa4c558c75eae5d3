"""What surrounds every page: navigation, styles, the header's tools, and the link in the address bar."""

from functools import cache
from typing import Any

import streamlit as st

from tracking.figures.player import APP_FOLDER
from tracking.ui import state
from tracking.ui.components import mount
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
    state.arrive(page.title.lower())
    tab = state.tab()
    destination, tab.destination = tab.destination, ""
    if destination and destination != tab.view.page:
        st.switch_page(pages[destination])

    st.html(f"<style>{_asset('app.css')}{_asset('presenter.css') if tab.view.presenting else ''}</style>")
    tools = st.container(key="tools", horizontal=True, gap="small", width="content", wrap=False)
    with tools:
        header_tools()
    state.current_sequence()
    with st.empty():
        if tab.warnings:
            _warnings(tab.warnings)
    try:
        with problems():
            page.run()
    except PageEnd:
        pass
    with tools:
        address = {"query": state.current_link(), "page": tab.view.page, "session": tab.session}
        mount("Address", "address", address | {"plotly": script_address("plotly.js")})


def _warnings(warnings: list[str]) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.warning("  \n".join(map(plain, dict.fromkeys(warnings))), icon=":material/link_off:")
        st.button("Dismiss", on_click=warnings.clear)


@cache
def _asset(name: str) -> str:
    return (APP_FOLDER / "assets" / name).read_text("utf-8")
