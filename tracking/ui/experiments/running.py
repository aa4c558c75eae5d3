"""A sweep on the page: its estimate, Start, progress, Cancel and Resume. It outlasts reloads."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import streamlit as st

from tracking.analysis.sweeps import Plan, measured
from tracking.runs import jobs
from tracking.runs.batch import Batch, estimate
from tracking.ui import state
from tracking.ui.visitors import visitor

if TYPE_CHECKING:
    import pandas as pd

POLL_SECONDS = 1.0
KEPT_SWEEPS = 200


@dataclass
class Started:
    plan: Plan
    batch: Batch
    began: float = field(default_factory=time.monotonic)


_started: dict[tuple[str, str], Started] = {}
"""Each visitor's latest sweep of each kind."""
_starting = threading.Lock()


def remembered_plan(kind: str, settings: object, make: Callable[[], Plan]) -> Plan:
    """Listing thousands of runs takes a moment, so it is done once for each choice of settings."""
    held = st.session_state.get(f"plan-{kind}")
    if held is None or held[0] != settings:
        st.session_state[f"plan-{kind}"] = held = settings, make()
    return held[1]


def start(kind: str, plan: Plan) -> None:
    """Start or resume. It takes the place of the visitor's earlier sweep of this kind, whose runs stay cached."""
    with _starting:
        if earlier := _started.pop((visitor(), kind), None):
            earlier.batch.cancel()
        _started[visitor(), kind] = Started(plan, Batch(visitor(), plan.recipes, measured))
        for key in [key for key, old in _started.items() if old.batch.finished][:-KEPT_SWEEPS]:
            del _started[key]
    _started[visitor(), kind].batch.wait(0.2)
    state.set_linked("open", None)


def follow(
    kind: str, plan: Plan, show: Callable[["pd.DataFrame"], object], on_start: Callable[[], object] | None = None
) -> "tuple[pd.DataFrame | None, bool]":
    """Offer to start the plan, or show its table as it fills. Returns any table so far, and whether it is final."""

    def begin() -> None:
        if on_start:
            on_start()
        start(kind, plan)

    latest = _started.get((visitor(), kind))
    if latest is None or latest.plan != plan:
        _offer(plan, begin, latest if latest and not latest.batch.finished else None)
        return None, False
    batch, running = latest.batch, not latest.batch.finished

    @st.fragment(run_every=POLL_SECONDS if running else None)
    def results() -> None:
        if running and batch.finished:
            st.rerun()
        with st.empty():
            if running:
                _progress(latest)
            elif len(batch.results) < batch.total:
                with st.container(horizontal=True, vertical_alignment="center"):
                    if st.button("Resume", type="primary", icon=":material/play_arrow:"):
                        begin()
                        st.rerun()
                    st.markdown(f"Stopped after {len(batch.results):,} of {batch.total:,} runs.")
        show(plan.table(dict(batch.results)))

    results()
    return plan.table(dict(batch.results)), not running


def _progress(started: Started) -> None:
    batch = started.batch
    done, tracked = len(batch.results), batch.tracked
    text = f"{done:,} of {batch.total:,} runs"
    if place := batch.place:
        text += f", number {place} in the queue"
    elif tracked:
        text += f", about {_duration((time.monotonic() - started.began) / tracked * (batch.total - done))} left"
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.progress(done / batch.total, text)
        if st.button("Cancel", key="sweep-cancel"):
            batch.cancel()
            batch.wait(5)
            st.rerun()


def _offer(plan: Plan, begin: Callable[[], None], other: Started | None) -> None:
    estimated, job = st.session_state.get("estimate", (None, None))
    if estimated is not plan:
        if job:
            job.cancel(visitor())
        job = jobs.submit(visitor(), estimate, plan.recipes, key=("estimate", plan.recipes), again=True)
        st.session_state["estimate"] = plan, job
    if job.state == "done" and not job.result()[0] and not other:
        begin()
        st.rerun()
    waiting = not job.finished

    @st.fragment(run_every=POLL_SECONDS / 2 if waiting or other else None)
    def line() -> None:
        if (waiting and job.finished) or (other and other.batch.finished):
            st.rerun()
        text = f"**{len(plan.recipes):,} runs**"
        if job.state == "done":
            count, seconds = job.result()
            text += f", of which {count:,} are new" if count < len(set(plan.recipes)) else ""
            text += f": about {_duration(seconds)}."
        st.markdown(text + (": estimating the time…" if waiting else ""))

    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.button("Start", type="primary", icon=":material/play_arrow:", on_click=begin)
        line()
        if other:
            st.caption("Your earlier sweep is still running. Starting this one stops it.")
            st.button("Stop it now", on_click=other.batch.cancel)
    st.caption(
        "Chance moves a score as much as most settings do. So each setting runs once for each seed, and the chart "
        "shows every repeat and says which differences go beyond them. You can leave this page while it runs."
    )


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(round(seconds), 1)} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
