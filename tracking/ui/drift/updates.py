"""The Updates view: what each update of the model learned, and what that did."""

import math
from dataclasses import replace
from functools import partial

import streamlit as st

from tracking import figures
from tracking.analysis.drift import Update, audit_updates
from tracking.analysis.drift.scoring import why_unscored
from tracking.analysis.drift.spans import GONE, has_truth
from tracking.analysis.drift.stored import analysis_key, peek
from tracking.figures.drift.updates import example_shapes
from tracking.runs import Run, jobs
from tracking.ui import state
from tracking.ui.charts import chart
from tracking.ui.drift.asking import estimate_note
from tracking.ui.drift.episodes import episode_screen
from tracking.ui.drift.screen import Screen, lead, open_fork
from tracking.ui.notices import plain
from tracking.ui.progress import background
from tracking.ui.visitors import visitor


def update_view(run: Run) -> Screen:
    if reason := why_unscored(run):
        lead("No updates to audit", f"{plain(reason)}, so what an update did to the target cannot be measured.")
        return episode_screen(run, None)
    identity, frame = analysis_key(run), state.frame()
    updates = _updates(run, identity)
    if not updates:
        if updates is not None:
            lead("No updates to audit", "The model did not change during this run.")
        return episode_screen(run, None)
    update = max((each for each in updates if each.frame <= frame), key=lambda each: each.frame, default=updates[0])
    with st.container(key="of-one-frame"):
        headline = f"The update on frame {run.sequence.start + update.frame}" + " is to blame" * update.blamed
        lead(headline, _effect(run, update))
        examples = partial(figures.update_examples, run, update)
        chart(examples, key="examples", cache=(identity, update.frame), stretch=True)
    chart(partial(figures.update_timeline, run), key="audit", cache=identity, time=True, stretch=True)
    _buttons(run, updates, update)
    estimate_note(run)
    return replace(episode_screen(run, None, shapes=example_shapes(update.learned, frame)), step=("updates", ""))


def _updates(run: Run, identity: str) -> list[Update] | None:
    """Kept with the session, since every step of a frame asks again."""
    key = f"audit-{identity}"
    if st.session_state.get("audited", (None,))[0] != key:
        label = "Replaying every update"
        submit = partial(jobs.submit, visitor(), audit_updates, run, key=key, label=label)
        if (updates := peek("update-audits", run) or background(label, submit, key=key)) is None:
            return None
        st.session_state["audited"] = key, updates
    return st.session_state["audited"][1]


def _effect(run: Run, update: Update) -> str:
    subject = "The target's" if has_truth(run) else "With no ground truth, the tracked box's"
    if run.recipe.box_at(update.frame):
        return "The first model, learned from the box that was drawn."
    if update.tested_on is None or math.isnan(update.margin_change):
        return "Its effect cannot be measured: there is no true box, or no wrong candidate, to test it on."
    rival = "the box that won" if update.blamed else "its best rival"
    return (
        f"{subject} lead over {rival} on frame {run.sequence.start + update.tested_on} went "
        f"from **{update.margin_before:+.0%}** to **{update.margin_after:+.0%}** of the model's range of scores."
    ).replace("-", "−")


def _buttons(run: Run, updates: list[Update], update: Update) -> None:
    place = updates.index(update)
    # Once the target is gone, the margin is only noise.
    measured = [
        each
        for each in updates
        if each.blamed or not (math.isnan(each.margin_change) or run.overlaps[each.frame] < GONE)
    ]
    jumps = (
        ("Previous", "chevron_left", updates[place - 1] if place else None),
        ("Next", "chevron_right", next(iter(updates[place + 1 :]), None)),
        ("Worst", "trending_down", min(measured, key=lambda each: (not each.blamed, each.margin_change), default=None)),
    )
    with st.container(horizontal=True, gap="xsmall"):
        for label, icon, other in jumps:
            frame = other.frame if other else 0
            st.button(label, icon=f":material/{icon}:", disabled=not other, on_click=state.set_frame, args=(frame,))
        st.button(
            "Skip this update",
            icon=":material/call_split:",
            disabled=bool(run.recipe.box_at(update.frame)) or "learning" not in run.parameters_at(0).values(),
            help="Fork the run without this update.",
            on_click=lambda: open_fork(run.recipe.forked(update.frame, until=update.frame + 1, learning=False)),
        )
