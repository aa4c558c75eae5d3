"""Taking a lesson away: as a page that needs no server, or as a file for another TrackLens."""

from functools import partial

import streamlit as st

from tracking.lessons.authoring import lesson_file
from tracking.lessons.lesson import Lesson
from tracking.lessons.offline import lesson_page
from tracking.runs import jobs
from tracking.sequences.reader import digest_of
from tracking.ui import state
from tracking.ui.lessons.common import shelf
from tracking.ui.notices import file_stem, problems
from tracking.ui.progress import background
from tracking.ui.visitors import library, visitor

_DOWNLOAD = ":material/download:"


def save_button(lesson: Lesson) -> None:
    panel = st.popover("Export", icon=_DOWNLOAD, type="tertiary", key="lesson-export", on_change="rerun")
    if not panel.open:
        return
    own, name = library(), file_stem(lesson.title[:80]) or "lesson"
    with panel, st.container(width=400), problems():
        recipes = lesson.recipes(opener=own.open)
        st.markdown("**One HTML file** with the video, views and questions. It opens from disk, or on a course page.")
        key = "lesson-" + digest_of(repr(lesson), [(each.key, each.sequence.truth) for each in recipes.values()])
        label = "Making the page"
        start = partial(jobs.submit, visitor(), lesson_page, lesson, recipes, key=key, label=label)

        def checked(page: bytes) -> bytes:
            for trial in lesson.runs.values():
                own.verify(trial.sequence)  # A download comes without a rerun.
            return page

        if st.session_state.get("page-wanted") != key:
            st.button("Make the page", type="primary", on_click=st.session_state.update, args=({"page-wanted": key},))
        elif page := background(label, start, key=key):
            title = f"Download the page ({len(page) / 1e6:.1f} MB)"
            st.download_button(
                title, partial(checked, page), f"{name}.html", on_click="ignore", type="primary", icon=_DOWNLOAD
            )
        if shelf().owns(state.linked("lesson")):
            st.markdown("**A lesson file** for another TrackLens. It holds no footage, so send your clips with it.")
            text = partial(lesson_file, lesson, own)
            st.download_button(
                "Download the lesson file", text, f"{name}.lesson.json", on_click="ignore", icon=_DOWNLOAD
            )
