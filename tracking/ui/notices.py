"""Messages, with users' text kept as text."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st

from tracking.errors import InputError


def plain(text: object) -> str:
    """Text that Markdown shows as it is, on one line."""
    escaped = re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", " ".join(str(text).split()))
    # Streamlit finds links, icons and emoji after escapes are undone, so an invisible joiner breaks those up.
    return re.sub(r"(?i)\\:(?=\S)|\\@|www(?=\\\.)", "\\g<0>\u2060", escaped)


def file_stem(*words: str) -> str:
    """Users' text as the name of a download."""
    return re.sub(r"\W+", "-", " ".join(words)).strip("-")


def show_error(error: object) -> None:
    st.error(plain(error), icon=":material/error:")


@contextmanager
def problems() -> Iterator[None]:
    """Show an InputError where it happened, and go on after the block."""
    try:
        yield
    except InputError as error:
        show_error(error)


def guarded(key: str, callback: Callable[..., object]) -> Callable[..., None]:
    """A widget callback whose InputError waits for `show_refusal(key)`, since a callback has no place on the page."""

    def call(*arguments: Any) -> None:
        try:
            callback(*arguments)
        except InputError as error:
            st.session_state[f"{key}-refusal"] = str(error)

    return call


def show_refusal(key: str) -> None:
    """Always takes one slot of the page, so that what follows is not mounted afresh when a message comes or goes."""
    with st.empty():
        if message := st.session_state.pop(f"{key}-refusal", ""):
            show_error(message)
