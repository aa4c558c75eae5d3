"""The list of lessons, with the ways to bring one in and to hand work in."""

from contextlib import suppress
from functools import partial

import streamlit as st

from tracking.errors import InputError
from tracking.lessons.authoring import read_lesson_file
from tracking.lessons.files import file_text
from tracking.lessons.lesson import Lesson, lessons
from tracking.lessons.work import KIND, Desk
from tracking.ui import state
from tracking.ui.lessons.common import EDITING, MARKING, desk, shelf, turn_to, words
from tracking.ui.notices import file_stem, guarded, problems, show_refusal
from tracking.ui.page import controls
from tracking.ui.visitors import library

COLUMNS = 3
FILE_MEGABYTES = 50


def contents() -> None:
    turn_to()
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown(
            "Every step asks for a prediction, and then shows the answer on a real run. Each lesson ends with an "
            "exercise. **Present**, at the top right, lets a clicker step through.",
            width="stretch",
        )
        with controls("lessons", horizontal=True, width="content", gap="xsmall"):
            hand_in_button()
            st.button("Check a class", icon=":material/grading:", on_click=partial(turn_to, mode=MARKING))
            _import_button()
    if own := shelf().listed():
        st.markdown("##### Your lessons")
        _cards(own)
        st.markdown("##### Built in")
    _cards(list(lessons().values()))
    st.caption("To make a lesson of your own, press **Add to lesson** at the top of Track, Inspect or Drift.")


def hand_in_button() -> None:
    panel = st.popover("Hand in", icon=":material/assignment_turned_in:", key="hand-in", on_change="rerun")
    if not panel.open:
        return
    with panel, st.container(width=380), problems():
        work, own = desk().work(), desk()
        answers = sum(len(done.answers) for done in work.lessons.values())
        recipes = sum(len(done.recipes) for done in work.lessons.values())
        st.markdown(f"One file for your teacher. Answers: **{answers}**. Exercises tried: **{recipes}**.")
        sign = guarded(KIND, lambda: own.sign(st.session_state["student"]))
        st.text_input("Your name", key=state.mirror("student", work.student), max_chars=100, on_change=sign)
        show_refusal(KIND)
        name = file_stem(work.student, "hand-in") + ".json"
        with st.container(horizontal=True):
            ready = bool(work.student and work.lessons)
            text = partial(_hand_in, own)
            st.download_button("Save my work", text, name, on_click="ignore", type="primary", disabled=not ready)
            with st.popover("Start afresh", type="tertiary", disabled=not work.lessons):
                st.button("Erase my name, answers and recipes", on_click=guarded(KIND, own.clear))


def _hand_in(own: Desk) -> str:
    return file_text(KIND, own.work())


def _import_button() -> None:
    panel = st.popover("Import", icon=":material/upload_file:", key="lesson-import", on_change="rerun")
    if not panel.open:
        return
    with panel, problems():
        key = f"lesson-file-{st.session_state.get('lessons-imported', 0)}"
        if file := st.file_uploader(
            "A lesson file that TrackLens exported", "json", key=key, max_upload_size=FILE_MEGABYTES
        ):
            lesson = shelf().add(read_lesson_file(file.getvalue(), library()))
            st.session_state["lessons-imported"] = st.session_state.get("lessons-imported", 0) + 1
            turn_to(lesson.name, mode=EDITING)
            st.rerun()


def _cards(listed: list[Lesson]) -> None:
    for start in range(0, len(listed), COLUMNS):
        for position, (column, lesson) in enumerate(zip(st.columns(COLUMNS), listed[start:], strict=False), start + 1):
            with column, st.container(border=True, height="stretch", key=f"lesson-card-{lesson.name}", gap="xsmall"):
                _card(lesson, "" if lesson.own else f"{position}. ", first=position == 1 and not lesson.own)


def _card(lesson: Lesson, number: str, first: bool) -> None:
    for trial in list(lesson.runs.values())[:1]:
        with suppress(InputError):  # Its steps say that the clip is gone.
            st.image(library().thumbnail(trial.sequence), width="stretch")
    st.markdown(f"**{number}{words(lesson, lesson.title)}**  \n{words(lesson, lesson.summary)}")
    st.space("stretch")
    with st.container(horizontal=True, gap="xsmall"):
        st.button(
            "Start",
            key=f"start-{lesson.name}",
            icon=":material/play_arrow:",
            shortcut="PageDown" if first else None,
            disabled=not lesson.steps,
            on_click=turn_to,
            args=(lesson.name, 0),
        )
        if lesson.own:
            edit = partial(turn_to, lesson.name, mode=EDITING)
            st.button("Edit", key=f"edit-{lesson.name}", icon=":material/edit:", type="tertiary", on_click=edit)
