"""Background work as the user sees it: a bar, a place in the queue, and Cancel."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import streamlit as st

from tracking.runs import Recipe, Run, cached_run, start_run
from tracking.runs.jobs import Job
from tracking.ui import state
from tracking.ui.notices import plain, show_error
from tracking.ui.visitors import visitor

POLL_SECONDS = 0.25


def job_progress(
    job: Job,
    label: str,
    *,
    key: str,
    preview: Callable[[Job], object] | None = None,
    on_cancel: Callable[[], object] | None = None,
) -> None:
    """Follow a job without rerunning the page, and rerun it once the job ends or is cancelled."""
    if job.finished:
        if job.error:
            show_error(job.error)
        elif job.state == "done" and st.session_state.get(f"{key}-ended") != id(job):
            st.session_state[f"{key}-ended"] = id(job)
            st.rerun()  # It ended between the caller's look and this one.
        return

    @st.fragment(run_every=POLL_SECONDS)
    def poll() -> None:
        if pressed := not job.finished and progress_bar(job, label, key=key):
            job.cancel(visitor())
        if on_cancel and (pressed or job.state == "cancelled"):  # Another tab may have cancelled it.
            on_cancel()
        if pressed or job.finished:
            st.rerun()
        if preview:
            preview(job)

    state.tab().followed.append(job)
    poll()


def progress_bar(job: Job, label: str, *, key: str) -> bool:
    """How far a job has come, and whether its Cancel was pressed."""
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.progress(job.fraction, f"{plain(label)}: {_stage(job)}")
        return st.button("Cancel", key=f"{key}-cancel")


def background(
    label: str, start: Callable[[], Job], *, key: str, preview: Callable[[Job], object] | None = None
) -> Any:
    """The result of the job that `start` submits, or None while its progress is shown. `key` names the work."""
    stopped: dict[str, str] = st.session_state.setdefault("stopped-jobs", {})
    watched: dict[str, Job] = st.session_state.setdefault("watched-jobs", {})
    job = watched.pop(key, None)
    if job and job.error:
        stopped[key] = job.error
    if key in stopped:
        if stopped[key]:
            show_error(stopped[key])
        else:
            st.caption(f"{plain(label)}: cancelled.")
        if st.button("Start again", key=f"{key}-again", icon=":material/refresh:"):
            del stopped[key]
            st.rerun()
        return None
    if job is None or job.state == "cancelled":
        job = start()
    if job.state == "done":
        return job.result()
    watched[key] = job
    job_progress(job, label, key=key, preview=preview, on_cancel=partial(stopped.update, {key: ""}))
    return None


def ensure_runs(recipes: Iterable[Recipe], *, key: str) -> list[Run] | None:
    """The recipes' runs, or None while the progress of the missing ones is shown."""
    wanted = list(recipes)
    found = {recipe: cached_run(recipe) for recipe in wanted}
    for recipe, run in found.items():
        if run is None:
            found[recipe] = background(recipe.label, partial(start_run, recipe, visitor()), key=f"{key}-{recipe.key}")
    runs = [run for recipe in wanted if (run := found[recipe]) is not None]
    return runs if len(runs) == len(wanted) else None


def _stage(job: Job) -> str:
    if job.state == "queued":
        return "next in the queue" if job.place <= 1 else f"number {job.place} in the queue"
    return f"{job.done:,} of {job.total:,}" if job.done else "getting ready (slow only the first time)"
