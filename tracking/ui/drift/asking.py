"""Drift on a clip without ground truth: one question, whose answer becomes a path to judge the run by."""

import streamlit as st

from tracking import figures
from tracking.analysis import metrics
from tracking.analysis.drift import Episode
from tracking.analysis.drift.spans import frame_to_ask
from tracking.runs import Run
from tracking.ui import state
from tracking.ui.drift.screen import Screen, lead, show_view
from tracking.ui.notices import plain
from tracking.ui.playback import mending_of

QUESTION = "Where is the target now?"


def ask(run: Run, episode: Episode | None) -> Screen:
    """Go to a frame after the suspected loss, once, and ask for the target's box."""
    frame = frame_to_ask(run, episode)
    number = run.sequence.start + frame
    if state.linked("asked") != str(number):
        state.show(state.view(), frame, asked=number)
    lead(QUESTION, "Drag a box around it in the player. One box is enough to find when and why the run left it.")
    st.markdown(
        plain(episode.explanation)
        if episode
        else "The tracker gave no sign of a loss, but it can be sure and wrong, and no true box says which."
    )
    st.caption(f"If you cannot see the target on frame {number}, move on to a frame where you can.")
    return _correcting(run, hint=QUESTION)


def mending(run: Run) -> Screen | None:
    """What to show while the path that the run is judged by is still being worked out."""
    mender = mending_of(run.sequence).start() if run.sequence.estimated else None
    if mender is None or mender.problem:
        return None
    lead("Following the target", "Both trackers are tracing it forwards and backwards from your boxes.")
    return _correcting(run)


def path_view(run: Run) -> Screen:
    lead("Correct the target's path", "Pause anywhere and drag its box, or press Not visible. Each edit is saved.")
    if basis := metrics.basis(run.sequence):
        st.markdown(f"The run's scores rest on this: {basis}.")
        st.button("Why did it drift?", type="primary", on_click=show_view, args=("cause",))
    return _correcting(run)


def estimate_note(run: Run) -> None:
    if run.sequence.estimated:
        sure = int(run.sequence.labelled.sum())
        st.caption(f"An estimate, from a path that trackers made. It is sure on {sure:,} of {len(run):,} frames.")


def _correcting(run: Run, hint: str = "") -> Screen:
    return Screen([run], {"marks": figures.episode_marks(run), "hint": hint}, correcting=True)
