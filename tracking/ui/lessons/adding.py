"""Recording what Track, Inspect or Drift shows as a step of a lesson."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import streamlit as st

from tracking.lessons.authoring import new_lesson, with_step
from tracking.lessons.lesson import Screen
from tracking.runs import Run
from tracking.ui import state
from tracking.ui.lessons.common import EDITING, shelf
from tracking.ui.notices import guarded, plain, problems, show_refusal
from tracking.ui.page import distinct, go, pausing
from tracking.ui.view import View

NEW = ""


def offer_step(title: str, runs: Iterable[Run], screen: Screen, labels: Iterable[str] | None = None) -> None:
    """Say what this page shows. The frame and the overlays are added at the press."""
    runs = list(runs)
    state.tab().step = (
        title,
        list(zip(labels or (run.label for run in runs), (run.recipe for run in runs), strict=True)),
        screen,
    )


def add_button() -> None:
    if state.tab().step is None:
        return
    with pausing("lesson", width="content"):
        panel = st.popover(
            "Add to lesson", icon=":material/playlist_add:", type="tertiary", key="add", on_change="rerun"
        )
    if not panel.open:
        st.session_state.pop("step-added", None)
        return
    with panel, st.container(width=380), problems():
        if name := st.session_state.get("step-added"):
            lesson = shelf().find(name)
            st.success(f"Added as step {len(lesson.steps)} of **{plain(lesson.title)}**.")
            edit = partial(go, "lessons", View(), lesson=name, mode=EDITING)
            st.button("Write its question", type="primary", icon=":material/edit:", on_click=edit)
            return
        titles = distinct({lesson.name: lesson.title for lesson in shelf().listed()} | {NEW: "A new lesson"})
        name = st.selectbox("Lesson", list(titles), format_func=titles.__getitem__) if len(titles) > 1 else NEW
        if name == NEW:
            st.text_input("The new lesson's title", placeholder="My lesson", key="new-lesson", max_chars=200)
        st.button("Add this view to a lesson", type="primary", on_click=guarded("add", _add), args=(name,))
        show_refusal("add")
        st.caption("The step shows this run, frame and view.")


def _add(name: str) -> None:
    if (step := state.tab().step) is None:
        return
    (title, runs, screen), view = step, state.view()
    add = partial(
        with_step, title=title, runs=runs, screen=replace(screen, frame=view.frame, overlays=[*view.overlays])
    )
    if name == NEW:
        name = shelf().add(add(new_lesson(st.session_state["new-lesson"]))).name
    else:
        shelf().change(name, add)
    st.session_state["step-added"] = name
