"""The Track page's player, and the line above it that says what it shows."""

import math

import streamlit as st

from tracking.figures.drift.marks import episode_marks
from tracking.geometry import Box
from tracking.runs import Run
from tracking.runs.jobs import Job
from tracking.ui import state
from tracking.ui.notices import plain
from tracking.ui.playback import player
from tracking.ui.track.editing import earlier_run
from tracking.ui.track.start_box import draw_box, is_editing


def screen(run: Run | None, job: Job | None) -> None:
    if run:
        state.set_linked("earlier", "")
    running = job is not None and not job.finished
    editing = is_editing() and not running
    shown = None if running or editing else run or earlier_run()
    with st.container(key="headline", horizontal=True, vertical_alignment="center", wrap=False):
        _headline(shown, current=shown is run)
    _player(shown, stale=shown is not run, drawable=shown is None and not running)


def _headline(shown: Run | None, current: bool) -> None:
    sequence = state.sequence()
    name = plain(sequence.name)
    if shown is None:
        facts = f"{len(sequence):,} frames · {sequence.size[0]}×{sequence.size[1]}"
        st.markdown(f"**{name}** &ensp; :gray[{facts} · {'no' if sequence.truth is None else 'with'} ground truth]")
    elif current:
        st.markdown(f"**{plain(shown.label)}** on {name}", width="stretch")
        st.markdown(_scores(shown), width="content", help=_SCORES_HELP if shown.metrics else None)
    else:
        st.markdown(f":orange-badge[Settings changed] This is still the earlier run, **{plain(shown.label)}**.")


_SCORES_HELP = (
    "**AUC** is the area under the success curve, close to the mean overlap with the ground truth. "
    "**Precision** is the share of frames whose centre error is at most 20 px. "
    "**Error** is the mean centre error. **fps** counts the tracker's own time."
)


def _scores(run: Run) -> str:
    if run.metrics:
        auc, precision, error = (run.metrics[name] for name in ("auc", "precision", "center_error"))
        scores = {"AUC": f"{auc:.3f}", "precision": f"{precision:.0%}", "error": f"{error:.1f} px"}
    else:
        scores = {"says it is lost on": f"{run.statuses.count('lost')} of {len(run):,} frames"}
    if math.isfinite(run.fps):
        scores["fps"] = f"{run.fps:,.0f}"
    return " &ensp; ".join(f":gray[{name}] **{value}**" for name, value in scores.items())


@st.fragment
def _player(shown: Run | None, stale: bool, drawable: bool) -> None:
    """A fragment, so that stepping through frames does not redraw the settings."""
    if shown:
        player(shown, labels=["Earlier run" if stale else ""], marks=episode_marks(shown))
        return

    def drawn(frame: int, box: Box) -> None:
        draw_box(frame, box)
        st.rerun()

    box = state.view().box
    hint = "Drag the box or its edges, or draw a new one" if box else "Drag a box around the target"
    player(state.sequence(), box=box, box_frame=0, on_box=drawn if drawable else None, hint=hint * drawable)
