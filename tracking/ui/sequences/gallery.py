"""Every sequence that this visitor can open or fetch, as cards."""

import streamlit as st

from tracking import limits
from tracking.errors import InputError
from tracking.sequences import Entry, SequenceId
from tracking.sequences.library import samples
from tracking.sequences.thumbnails import data_address
from tracking.ui import state
from tracking.ui.notices import guarded, plain, problems, show_refusal
from tracking.ui.sequences.owning import ask_to_delete, confirm_deletion
from tracking.ui.sequences.tabs import set_up
from tracking.ui.visitors import is_host, library

KINDS = {"all": "All", "upload": "Your uploads", "data": "Data folder", "sample": "Real footage", "demo": "Demos"}
PAGE_SIZE = 30


def gallery() -> None:
    absent = [name for name in samples.SAMPLES if not samples.is_fetched(name)]
    offers = [Entry(f"sample:{name}", name, "sample", samples.SAMPLES[name].summary) for name in absent]
    everything = sorted(library().entries() + offers, key=lambda entry: list(KINDS).index(entry.kind))
    kind, words = state.linked("kind") if state.linked("kind") in KINDS else "all", state.linked("search")
    entries = [
        entry
        for entry in everything
        if kind in ("all", entry.kind)
        and all(word in f"{entry.name} {entry.summary}".casefold() for word in words.casefold().split())
    ]
    sheets = -(-len(entries) // PAGE_SIZE)
    sheet = next((number for number in range(1, sheets + 1) if str(number) == state.linked("sheet")), 1)
    _filters(kind, words, sheet, sheets)
    show_refusal("gallery")
    if not entries:
        st.info(_why_empty(kind, words), icon=":material/info:")
    shown = entries[(sheet - 1) * PAGE_SIZE : sheet * PAGE_SIZE]
    with st.container(horizontal=True, key="gallery"):
        for entry in shown:
            (_offer if entry in offers else _card)(entry)
    if any(entry.kind == "sample" for entry in shown):
        st.caption(f"{' and '.join(samples.SAMPLES)} are real footage from the WMIL paper. {samples.CREDIT}")
    confirm_deletion()


def _filters(kind: str, words: str, sheet: int, sheets: int) -> None:
    def linked(name: str, value: object) -> dict:
        def changed() -> None:
            state.show(state.view(), **{"sheet": "", name: st.session_state[f"gallery-{name}"]})

        return {"key": state.mirror(f"gallery-{name}", value), "on_change": changed}

    with st.container(horizontal=True, vertical_alignment="center"):
        st.segmented_control(
            "Show",
            list(KINDS),
            format_func=KINDS.__getitem__,
            required=True,
            label_visibility="collapsed",
            **linked("kind", kind),
        )
        st.text_input(
            "Search",
            placeholder="Search",
            icon=":material/search:",
            label_visibility="collapsed",
            width=260,
            **linked("search", words),
        )
        if sheets > 1:
            st.pagination(sheets, width=320, **linked("sheet", sheet))
        if (quota := library().quota) is not None:
            used = -(-library().used() // limits.MEGABYTE)
            st.caption(f"You use {used:,} of your {quota // limits.MEGABYTE:,} MB here.", width="content")


def _why_empty(kind: str, words: str) -> str:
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
    with st.container(border=True, key=f"card-{base}", gap="xsmall"):
        try:
            st.image(data_address(library().thumbnail(entry.id)), width="stretch")
        except InputError as error:
            st.caption(f":material/broken_image: {plain(error)}")
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
            opening = guarded("gallery", set_up)
            st.button(plain(entry.name), key=f"open-{base}", width="stretch", on_click=opening, args=(entry.id,))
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


def _offer(entry: Entry) -> None:
    with st.container(border=True, key=f"card-{entry.id}", gap="xsmall"):
        with st.container(key=f"blank-{entry.name}", horizontal_alignment="center", vertical_alignment="center"):
            status = st.empty()
        megabytes = samples.SAMPLES[entry.name].size / limits.MEGABYTE
        status.caption(f"Real footage: {megabytes:.0f} MB from GitHub", text_alignment="center")
        wanted = st.button(f"Fetch {entry.name}", icon=":material/download:", key=f"open-{entry.id}", width="stretch")
        st.caption(entry.summary)
        if wanted:
            with problems():
                try:
                    status.progress(0, "Connecting")
                    samples.fetch(entry.name, lambda share: status.progress(share, "Fetching"))
                finally:
                    status.empty()
                set_up(entry.id)
                st.rerun()
