"""The player beside one of the Drift page's views. What is open lives in the link."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from tracking.figures.player import APP_FOLDER
from tracking.lessons import lesson
from tracking.runs import Run
from tracking.ui.correcting import correcting_player
from tracking.ui.drift.asking import path_view
from tracking.ui.drift.causes import cause_view
from tracking.ui.drift.episodes import with_episode
from tracking.ui.drift.fixes import fix_view
from tracking.ui.drift.forks import fork_view
from tracking.ui.drift.screen import Screen, tabs
from tracking.ui.drift.updates import update_view
from tracking.ui.exports import downloads
from tracking.ui.lessons.adding import offer_step
from tracking.ui.page import controls, run_bar
from tracking.ui.playback import player

VIEWS: dict[str, tuple[str, Callable[[Run], Screen]]] = {
    "cause": ("Cause", partial(with_episode, cause_view)),
    "fix": ("Fix", partial(with_episode, fix_view)),
    "updates": ("Updates", update_view),
    "fork": ("Fork", fork_view),
    "truth": ("True path", path_view),
}


def workbench(run: Run) -> None:
    st.html(APP_FOLDER / "assets" / "drift.css")
    left, right = st.columns(2, gap="medium")
    with right, st.container(key="view", gap="xsmall"):
        bar = st.container(horizontal=True, horizontal_alignment="distribute", gap="xsmall")
        with bar:
            name = tabs("view", {name: title for name, (title, _) in VIEWS.items()}, "View")
        screen = VIEWS[name][1](run)
    shown = lesson.Screen(page="drift", view=screen.step[0], choice=screen.step[1])
    offer_step(VIEWS[name][0], screen.runs, shown, screen.options.get("labels"))
    with left, st.container(key="screen", gap="xsmall"):
        run_bar()
        if screen.correcting:
            correcting_player(run, events=False, **screen.options)
        else:
            player(screen.runs, events=name == "updates", **screen.options)
        if screen.below:
            screen.below()
    with bar, controls("export", width="content"):
        downloads(screen.runs, marks=screen.options.get("marks", ()))
