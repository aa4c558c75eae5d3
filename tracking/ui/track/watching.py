"""The Track page's player, and the line above it that says what it shows."""

from typing import Any

import streamlit as st

from tracking.figures.drift.marks import episode_marks
from tracking.geometry import Box
from tracking.lessons.lesson import Screen
from tracking.runs import Run
from tracking.runs.jobs import Job
from tracking.ui import scores, state
from tracking.ui.correcting import correcting_player
from tracking.ui.lessons.adding import offer_step
from tracking.ui.notices import plain
from tracking.ui.page import controls, go
from tracking.ui.playback import player
from tracking.ui.queries import HOME_SOURCE
from tracking.ui.track.editing import earlier_run
from tracking.ui.track.filming import is_filming
from tracking.ui.track.settings import add_clip
from tracking.ui.track.start_box import draw_box, is_correcting, is_editing


def welcome() -> None:
    """On the demo that the app opens with: what this is for, and what to try next."""
    with st.empty():
        if state.sequence().id != HOME_SOURCE or is_filming():
            return
        with controls("welcome", horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.markdown("**Watch a tracker follow a target, look inside it, and find out why it drifts.** Next:")
            st.button("Take a lesson", icon=":material/school:", type="tertiary", on_click=go, args=("lessons",))
            st.button("Bring your own clip", icon=":material/upload:", type="tertiary", on_click=add_clip)


def screen(run: Run | None, job: Job | None) -> None:
    if run:
        state.set_linked("earlier", "")
        offer_step("Watch the run", [run], Screen(page="track"))
    running = job is not None and not job.finished
    editing = is_editing() and not running
    shown = None if running or editing else run or earlier_run()
    with st.container(key="headline", horizontal=True, horizontal_alignment="distribute", gap="xxsmall"):
        _headline(shown, current=shown is run)
    _player(
        shown,
        stale=shown is not run,
        drawable=shown is None and not running,
        correcting=is_correcting() and not running,
    )


def _headline(shown: Run | None, current: bool) -> None:
    sequence = state.sequence()
    name = plain(sequence.name)
    if shown is None:
        facts = f"{len(sequence):,} frames · {sequence.size[0]}×{sequence.size[1]}"
        st.markdown(f"**{name}** &ensp; :gray[{facts} · {'no' if sequence.truth is None else 'with'} ground truth]")
    elif current:
        st.markdown(f"**{plain(shown.label)}** on {name}", width="content")
        st.markdown(scores.all_scores(shown), width="content", help=scores.HELP if shown.metrics else None)
    else:
        st.markdown(f":orange-badge[Settings changed] This is still the earlier run, **{plain(shown.label)}**.")


@st.fragment
def _player(shown: Run | None, stale: bool, drawable: bool, correcting: bool) -> None:
    """A fragment, so that stepping through frames does not redraw the settings."""
    options: dict[str, Any] = {"labels": ["Earlier run" * stale], "marks": episode_marks(shown)} if shown else {}
    if correcting:
        correcting_player(shown, **options)
        return
    if shown:
        player(shown, **options)
        return

    def drawn(frame: int, box: Box) -> None:
        draw_box(frame, box)
        st.rerun()

    box = state.view().box
    hint = "Drag the box or its edges, or draw a new one" if box else "Drag a box around the target"
    player(state.sequence(), box=box, box_frame=0, on_box=drawn if drawable else None, hint=hint * drawable)
