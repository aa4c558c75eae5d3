"""The manual, read inside the app, so that Help needs no network."""

import re
from pathlib import Path

import streamlit as st

from tracking.figures.player import APP_FOLDER
from tracking.ui import state

FOLDER, FIRST_TOPIC = APP_FOLDER / "docs", "tour"
_PICTURE = re.compile(r"^!\[(.*?)\]\((.+?)\)$", re.MULTILINE)
_LINK = re.compile(r"\]\(([\w-]+)\.md(#[\w-]+)?\)")


def manual() -> None:
    pages = {path.stem: path for path in sorted(FOLDER.glob("*.md"), key=lambda path: (path.stem != FIRST_TOPIC, path))}
    topic = state.linked("topic") if state.linked("topic") in pages else FIRST_TOPIC
    contents, page = st.columns([1, 3], gap="medium")
    contents.radio(
        "The manual",
        list(pages),
        format_func=lambda name: _title(pages[name]),
        key=state.mirror("topic", topic),
        on_change=lambda: state.set_linked("topic", st.session_state["topic"]),
    )
    text, *rest = _PICTURE.split(_LINK.sub(r"](manual?topic=\1\2)", pages[topic].read_text("utf-8")))
    with page, st.container(width=900):
        st.markdown(text)
        for caption, picture, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            st.image(FOLDER / picture, caption)
            st.markdown(after)


def _title(path: Path) -> str:
    return path.read_text("utf-8").partition("\n")[0].lstrip("# ")
