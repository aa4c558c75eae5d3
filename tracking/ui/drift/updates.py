"""The Updates view: what each update of the model learned, and what that did."""

import math
from functools import partial

import streamlit as st

from tracking import figures
from tracking.analysis.drift import Update, audit_updates
from tracking.analysis.drift.scoring import can_score
from tracking.analysis.drift.spans import GONE, has_truth
from tracking.analysis.drift.stored import analysis_key, peek
from tracking.figures.drift.updates import example_shapes
from tracking.figures.inspection.panel import signed
from tracking.runs import Run, jobs
from tracking.ui import state
from tracking.ui.charts import chart
from tracking.ui.drift.episodes import episode_screen
from tracking.ui.drift.screen import Screen, lead, open_fork
from tracking.ui.notices import plain
from tracking.ui.progress import background
from tracking.ui.visitors import visitor


def update_view(run: Run) -> Screen:
    if not can_score(run):
        name = "An imported result" if run.recipe.imported else plain(run.recipe.entry.title)
        lead("No updates to audit", f"{name} does not show the examples that it learns from. MKB and WMIL do.")
        return episode_screen(run, None)
    identity, frame = analysis_key(run), state.current_frame()
    updates = _updates(run, identity)
    if not updates:
        return episode_screen(run, None)
    update = max((each for each in updates if each.frame <= frame), key=lambda each: each.frame, default=updates[0])
    with st.container(key="of-one-frame"):
        lead(f"The update on frame {update.frame}", _effect(run, update))
        examples = partial(figures.update_examples, run, update)
        chart(examples, key="examples", cache=(identity, update.frame), stretch=True)
    chart(partial(figures.update_timeline, run), key="audit", cache=identity, time=True, stretch=True)
    _buttons(run, updates, update)
    return episode_screen(run, None, shapes=example_shapes(update.learned, frame))


def _updates(run: Run, identity: str) -> list[Update] | None:
    """Kept with the session, since every step of a frame asks again."""
    key = f"audit-{identity}"
    if st.session_state.get("audited", (None,))[0] != key:
        submit = partial(jobs.submit, visitor(), audit_updates, run, key=key)
        if not (updates := peek("update-audits", run) or background("Replaying every update", submit, key=key)):
            return None
        st.session_state["audited"] = key, updates
    return st.session_state["audited"][1]


def _effect(run: Run, update: Update) -> str:
    subject = "The target's" if has_truth(run) else "With no ground truth, the tracked box's"
    if run.recipe.box_at(update.frame):
        return "The first model, learned from the box that was drawn."
    if math.isnan(update.margin_change):
        return "Its effect cannot be measured: there is no true box, or no wrong candidate, to test it on."
    return (
        f"{subject} margin over its best rival on frame {update.tested_on} went "
        f"from **{signed(update.margin_before)}** to **{signed(update.margin_after)}**."
    )


def _buttons(run: Run, updates: list[Update], update: Update) -> None:
    place = updates.index(update)
    # Once the target is gone, the margin is only noise.
    measured = [each for each in updates if not (math.isnan(each.margin_change) or run.overlaps[each.frame] < GONE)]
    jumps = (
        ("Previous", "chevron_left", updates[place - 1] if place else None),
        ("Next", "chevron_right", next(iter(updates[place + 1 :]), None)),
        ("Worst", "trending_down", min(measured, key=lambda each: each.margin_change, default=None)),
    )
    with st.container(horizontal=True, gap="xsmall"):
        for label, icon, other in jumps:
            frame = other.frame if other else 0
            st.button(label, icon=f":material/{icon}:", disabled=not other, on_click=state.set_frame, args=(frame,))
        st.button(
            "Skip this update",
            icon=":material/call_split:",
            disabled=run.recipe.box_at(update.frame) is not None,
            help="Fork the run without this update.",
            on_click=lambda: open_fork(run.recipe.forked(update.frame, until=update.frame + 1, learning=False)),
        )
