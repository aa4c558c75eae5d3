"""The player beside one of the Drift page's views. What is open lives in the link."""

from collections.abc import Callable

import streamlit as st

from tracking.figures.player import APP_FOLDER
from tracking.runs import Run
from tracking.ui import state
from tracking.ui.drift.causes import cause_view
from tracking.ui.drift.fixes import fix_view
from tracking.ui.drift.forks import fork_view
from tracking.ui.drift.screen import Screen, draw_truth_button
from tracking.ui.drift.truth import truth_view
from tracking.ui.drift.updates import update_view
from tracking.ui.experiments.choices import views
from tracking.ui.exports import downloads
from tracking.ui.page import controls, run_bar
from tracking.ui.playback import player

TITLES = {"cause": "Cause", "fix": "Fix", "updates": "Updates", "fork": "Fork", "truth": "Ground truth"}
RUN_VIEWS: dict[str, Callable[[Run], Screen]] = {
    "cause": cause_view,
    "fix": fix_view,
    "updates": update_view,
    "fork": fork_view,
}


def is_drawing_truth() -> bool:
    return state.linked("view") == "truth"


def offer_to_draw_truth() -> None:
    """Ground truth can be drawn before there is any run."""
    if not state.current_view().wanted:
        with st.container(horizontal_alignment="center"):
            draw_truth_button()


def workbench(run: Run | None) -> None:
    st.html(APP_FOLDER / "assets" / "drift.css")
    left, right = st.columns([3, 2] if is_drawing_truth() else 2, gap="medium")
    with right, st.container(key="view", gap="xsmall" if state.presenting() else "small"):
        bar = st.container(horizontal=True, horizontal_alignment="distribute", gap="xsmall")
        with bar:
            name = views("view", TITLES)
        screen = RUN_VIEWS[name](run) if run and name in RUN_VIEWS else truth_view(run)
    with left, st.container(key="screen", gap="xsmall"):
        run_bar()
        player(screen.subject, **screen.options)
        if screen.below:
            screen.below()
    if isinstance(screen.subject, list):
        with bar, controls("export", width="content"):
            downloads(screen.subject, marks=screen.options.get("marks", ()))
