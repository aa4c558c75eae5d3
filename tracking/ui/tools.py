"""The header's tools: share a link, present, and help with the server's storage."""

from urllib.parse import urlsplit

import streamlit as st

from tracking.runs import cache, clear_cache
from tracking.sequences.base import SCENE_PREFIXES
from tracking.trackers.registry import entries
from tracking.ui import state
from tracking.ui.activity import running_jobs
from tracking.ui.addresses import is_loopback, network_urls, root
from tracking.ui.lessons.adding import add_button
from tracking.ui.notices import plain, problems
from tracking.ui.page import pausing
from tracking.ui.queries import write_link
from tracking.ui.visitors import is_host, library

KEYS = """
| Key | Does |
|---|---|
| Space | Play or pause |
| ← →, or a clicker | Step one frame; with Shift, ten |
| Home, End | First or last frame |
| − + | Slower or faster |
| B, G, T, S | Box, ground truth, trail, status |
| Z, L, F | Zoom to target, loop, full screen |
"""


def header_tools() -> None:
    if state.presenting():
        st.button("Leave", type="tertiary", shortcut="Esc", on_click=_present, args=(False,))
        return
    running_jobs()
    add_button()
    with pausing("share", width="content"):
        share = st.popover("Share", icon=":material/link:", type="tertiary", key="share", on_change="rerun")
    if share.open:
        with share, st.container(width=460), problems():
            _share()
    else:
        st.session_state.pop("agreed-to-share", None)
    st.button("Present", key="present", icon=":material/co_present:", type="tertiary", on_click=_present, args=(True,))
    more = st.popover("Help", icon=":material/help:", type="tertiary", key="help", on_change="rerun")
    if more.open:
        with more, st.container(width=400), problems():
            st.link_button("Read the manual", f"{root()}/manual", icon=":material/menu_book:", type="primary")
            st.markdown(KEYS)
            for entry in entries().values():
                if entry.paper and not entry.variant_of:
                    st.caption(f"**{plain(entry.title)}**: {plain(entry.paper)}")
            _storage()


def _present(presenting: bool) -> None:
    state.tab().presenting = presenting


def _share() -> None:
    make, private = state.tab().sharing or (state.view, [])
    uploads = [source for source in state.view().sources if source.startswith("upload:")]
    if private := list(dict.fromkeys([*private, *(library().open(source).name for source in uploads)])):
        names = ", ".join(f"**{plain(name)}**" for name in private)
        st.markdown(f"This page shows your own {names}, so the address above opens only in this browser.")
        if st.button("Make a link that others can open", type="primary"):
            st.session_state["agreed-to-share"] = private, uploads
        if st.session_state.get("agreed-to-share") != (private, uploads):
            return
    view = make()
    here = urlsplit(st.context.url or "")
    is_local = is_loopback(here.hostname or "")
    machine = urlsplit(urls[0]).netloc if is_local and (urls := network_urls()) else here.netloc
    link = here._replace(netloc=machine, path=here.path or "/", query=write_link(view, library().share)).geturl()
    st.code(link, language=None, wrap_lines=True)
    notes = ["It opens what this page shows."]
    imported = any(recipe and recipe.imported for recipe in (view.recipe, *view.runs))
    if private or imported or not all(source.startswith(SCENE_PREFIXES) for source in view.sources):
        notes.append("Whoever has it can watch and track its clips, but cannot change them.")
    else:
        notes.append("With that server's address in front, it works on any TrackLens.")
    if is_local and machine == here.netloc:
        notes.append("This server answers only on this computer. For a class, start it with `--host 0.0.0.0`.")
    st.caption(" ".join(notes))


def _storage() -> None:
    if is_host() and st.session_state.get("clear-cache"):
        clear_cache()
    st.markdown(f"**Cache:** {cache.size() / 1e6:,.0f} MB of at most {cache.limit() / 1e6:,.0f} MB")
    if is_host():
        st.button("Clear", key="clear-cache", icon=":material/delete_sweep:")
        st.caption("Uploads, ground truth and the list of runs are kept. A run is computed again when it is opened.")
    else:
        st.caption(
            "Your uploads and runs belong to this browser. To clear the cache, open the host's link "
            "that the server printed in its terminal."
        )
