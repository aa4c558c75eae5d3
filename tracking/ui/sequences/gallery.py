"""Every sequence that this visitor can open, as cards."""

import streamlit as st

from tracking.errors import InputError
from tracking.sequences import Entry, SequenceId
from tracking.ui import state
from tracking.ui.notices import guarded, plain, show_refusal
from tracking.ui.sequences.owning import ask_to_delete, confirm_deletion
from tracking.ui.sequences.tabs import set_up
from tracking.ui.visitors import is_host, library

KINDS = {"all": "All", "upload": "Your uploads", "data": "Data folder", "demo": "Demos"}
PAGE_SIZE = 30


def gallery() -> None:
    everything = library().entries()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.session_state.setdefault("gallery-kind", "all")
        kind = st.segmented_control(
            "Show",
            list(KINDS),
            format_func=KINDS.__getitem__,
            required=True,
            key="gallery-kind",
            label_visibility="collapsed",
        )
        words = st.text_input(
            "Search",
            key="gallery-search",
            placeholder="Search",
            icon=":material/search:",
            label_visibility="collapsed",
            width=260,
        )
        entries = [
            entry
            for entry in everything
            if kind in ("all", entry.kind)
            and all(word in f"{entry.name} {entry.summary}".casefold() for word in words.casefold().split())
        ]
        pages, page = -(-len(entries) // PAGE_SIZE), 1
        if pages > 1:
            page = st.pagination(pages, key=f"gallery-page-{kind}-{len(entries)}", width=320)
    show_refusal("gallery")
    if not entries:
        st.info(_why_empty(kind, words), icon=":material/info:")
    with st.container(horizontal=True, key="gallery"):
        for entry in entries[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]:
            _card(entry)
    confirm_deletion()


def _why_empty(kind: str | None, words: str) -> str:
    if words:
        return f"No sequence here matches “{plain(words)}”."
    if kind == "upload":
        return "You have uploaded nothing yet. Drop a video above. Only you will see it, unless you share a link."
    if library().data_folder:
        return "The data folder holds no videos, zips or folders of images."
    how = " To browse sequences in place, start with `tracklens --data FOLDER`." if is_host() else ""
    return f"This server has no data folder.{how}"


def _card(entry: Entry) -> None:
    base = SequenceId.parse(entry.id).base
    is_current = base == SequenceId.parse(state.current_source()).base
    with st.container(border=True, key=f"card-{base}", gap="xsmall"):
        try:
            st.image(library().thumbnail(entry.id), width="stretch")
        except InputError as error:
            st.caption(f":material/broken_image: {plain(error)}")
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
            st.button(
                plain(entry.name),
                key=f"open-{base}",
                type="primary" if is_current else "secondary",
                width="stretch",
                on_click=guarded("gallery", set_up),
                args=(state.current_source() if is_current else entry.id,),
            )
            if entry.kind == "upload":
                st.button(
                    "",
                    icon=":material/delete:",
                    key=f"delete-{base}",
                    help="Delete",
                    on_click=ask_to_delete,
                    args=(entry.id,),
                )
        st.caption(plain(entry.summary))
