"""An experiment on the page: its estimate, Start, progress, Cancel and Resume."""

import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import streamlit as st

from tracking.analysis.axes import tracker_values
from tracking.analysis.results import counted_noun, listed
from tracking.analysis.saved import SavedExperiment, SavedExperiments
from tracking.analysis.sweeps import Plan, Row
from tracking.errors import InputError
from tracking.runs import jobs
from tracking.runs.batch import Batch, estimate
from tracking.sequences import Sequence
from tracking.ui import state
from tracking.ui.experiments.choices import STARTED
from tracking.ui.experiments.clips import pin
from tracking.ui.visitors import visitor

if TYPE_CHECKING:
    import pandas as pd

POLL_SECONDS = 1.0


@dataclass(frozen=True)
class Form:
    """An experiment as its page defines it."""

    clips: list[Sequence]
    saved: SavedExperiment
    plan: Plan

    @property
    def started(self) -> bool:
        return state.linked(STARTED) == self.saved.options[STARTED]


class Started(Batch):
    deleted = False

    def __init__(self, form: Form) -> None:
        self.plan, self.began = form.plan, time.monotonic()
        plan, key = form.plan, (visitor(), form.saved.key)
        super().__init__(visitor(), plan.recipes, plan.measured, key=key, label=form.saved.title, work=plan.work())


def form_of(
    kind: str,
    title: str,
    clips: list[Sequence],
    options: Mapping[str, object],
    make: Callable[[], Plan],
    trackers: Iterable[str] = (),
    details: Iterable[str] = (),
) -> Form:
    """`options` and `clips` are all that decides the plan, which `make` lists once for each choice of them."""
    texts = {name: str(value) for name, value in options.items() if value != ""} | {STARTED: kind}
    repeats = [counted_noun(int(texts["seeds"]), "seed"), f"{texts['jitter']}% jitter"]
    saved = SavedExperiment(
        state.view().page,
        tuple(clip.id for clip in clips),
        texts,
        f"{title} on {listed([clip.name for clip in clips], 3)}",
        " · ".join([*details, *repeats]),
        {text: tracker_values(text) for text in trackers},
    )
    identity = saved.key, saved.values, [clip.ref for clip in clips]
    held = st.session_state.get("plan")
    if held is None or held[0] != identity:
        st.session_state["plan"] = held = identity, make(), {}
    return Form(clips, saved, held[1])


def batch_of(saved: SavedExperiment) -> Started | None:
    batch = jobs.find((visitor(), saved.key))
    return batch if isinstance(batch, Started) and not batch.deleted else None


def follow(form: Form, show: Callable[["pd.DataFrame"], object]) -> "pd.DataFrame | None":
    """Offer to start the plan, or `show` its table as it fills. Gives the table once nothing is running."""
    batch, plan = batch_of(form.saved), form.plan
    if batch and batch.plan.recipes != plan.recipes:  # The ground truth has changed since.
        batch = None
    if batch is None and not form.started:
        _offer(form, "Start")
        st.caption(
            "Chance moves a score as much as most settings do, so each setting runs once for each seed. "
            "You can leave this page while it runs, and find it again under Saved."
        )
        return None
    pin(form.clips, **form.saved.options)
    if batch and not batch.finished:
        _watch(batch, show)
        return None
    results = _at_hand(plan, dict(batch.results) if batch else {})
    if len(results) < len(plan.recipes):
        _offer(form, "Resume", f"Stopped after {len(results):,} of {len(plan.recipes):,} runs.")
    return plan.table(results) if results or not plan.recipes else None


def note_outcome(form: Form, outcome: str) -> None:
    """Keep a line on how it ended, for the list."""
    store = SavedExperiments(visitor())
    if (saved := store.get(form.saved.key)) and saved.outcome != outcome:
        _save(replace(saved, outcome=outcome))


def _save(saved: SavedExperiment) -> None:
    try:
        SavedExperiments(visitor()).add(saved)
    except InputError as error:  # A full disk is no reason to withhold the results.
        state.tab().warnings.append(str(error))


def _start(form: Form) -> None:
    pin(form.clips, **form.saved.options)
    _save(form.saved)
    Started(form).wait(0.2)


def _at_hand(plan: Plan, results: dict[int, Row]) -> dict[int, Row]:
    """With whatever else is cached: someone else may have run it, or this server before a restart."""
    known: dict[int, Row] = st.session_state["plan"][2]
    for position in range(len(plan.recipes)):
        if position not in results and position not in known and (run := plan.at_hand(position)):
            known[position] = plan.measured(run)
    return known | results


def _watch(batch: Started, show: Callable[["pd.DataFrame"], object]) -> None:
    @st.fragment(run_every=POLL_SECONDS)
    def poll() -> None:
        if batch.finished:
            st.rerun()
        results, total = dict(batch.results), len(batch.plan.recipes)
        text = f"{len(results):,} of {total:,} runs"
        if batch.tracked:
            left = (time.monotonic() - batch.began) / batch.tracked * (total - len(results))
            text += f", about {_duration(left)} left"
        elif place := batch.place:
            text += f", number {place} in the queue"
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.progress(len(results) / max(total, 1), text)
            if st.button("Cancel", key="sweep-cancel"):
                batch.cancel()
                batch.wait(5)
                st.rerun()
        show(batch.plan.table(results))

    poll()


def _offer(form: Form, button: str, note: str = "") -> None:
    plan = form.plan
    estimated, job = st.session_state.get("estimate", (None, None))
    if estimated is None or estimated[0] is not plan or estimated[1] != note:
        if job:
            job.cancel(visitor())
        job = jobs.submit(visitor(), estimate, plan.recipes, key=("estimate", plan.recipes), again=True)
        st.session_state["estimate"] = (plan, note), job
    waiting = not job.finished

    @st.fragment(run_every=POLL_SECONDS / 2 if waiting else None)
    def line() -> None:
        if waiting and job.finished:
            st.rerun()
        text = note or f"**{counted_noun(len(plan.recipes), 'run')}**."
        if job.state == "done":
            count, seconds = job.result()
            new = f"The {count:,} still to run take" if count < len(set(plan.recipes)) else "They take"
            restarts = ", and more for each restart" * plan.protocol.restarts
            text += f" {new} about {_duration(seconds)}{restarts}." if count else " Every run is at hand."
        st.markdown(text + " Estimating the time…" * waiting)

    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.button(button, type="primary", icon=":material/play_arrow:", on_click=_start, args=(form,))
        line()


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(round(seconds), 1)} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
