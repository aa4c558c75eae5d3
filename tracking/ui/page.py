"""What most pages share: the name of the run on screen, the way to get that run, and the ways out."""

from dataclasses import replace
from datetime import datetime, timedelta, timezone
from typing import Any, NoReturn

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from tracking.analysis import results
from tracking.runs import Recipe, Remembered, Run, run_job, start_run
from tracking.runs.jobs import Job
from tracking.trackers.registry import entries
from tracking.ui import state
from tracking.ui.notices import guarded, plain, show_refusal
from tracking.ui.playback import live_preview, player
from tracking.ui.progress import job_progress
from tracking.ui.visitors import history, visitor

LISTED_RUNS = 50


class PageEnd(Exception):
    """Ends a page's script, but lets the shell finish."""


def stop() -> NoReturn:
    raise PageEnd


def go(
    page: str, subject: state.Subject | None = None, frame: int | None = None, play: bool = False, **options: object
) -> NoReturn:
    """Open another page on `subject`, by default the run on screen, with only these options. Callbacks can too."""
    state.leave_for(page, subject, frame, play, options)
    st.rerun()


def pausing(key: str, **options: Any) -> DeltaGenerator:
    """A container for what acts on the frame on screen. A press inside it pauses the player there."""
    return st.container(key=f"pause-{key}", **options)


def controls(key: str, **options: Any) -> DeltaGenerator:
    """A container that presenter mode hides."""
    return st.container(key=f"controls-{key}", **options)


def empty_state(message: str, button: str, page: str) -> None:
    """Say what is missing, with the button that leads to it."""
    with st.container(border=True, horizontal_alignment="center"):
        st.markdown(message, text_alignment="center")
        st.button(button, type="primary", on_click=go, args=(page,))


def request_run() -> None:
    state.update(draft=False)
    if recipe := state.view().recipe:
        start_run(recipe, visitor())
        state.remember(recipe, "not finished")


def pending_job() -> Job | None:
    """The job for the recipe on screen, if it is to be run. Call it when `state.run` gives None."""
    recipe = state.view().recipe
    if recipe is None or state.view().draft:
        return None
    job = run_job(recipe)
    return job if job and job.state == "failed" else start_run(recipe, visitor())


def cancel(job: Job) -> None:
    """Stop a job. The list of runs says so of a run."""
    job.cancel(visitor())
    match job.key:
        case (Recipe() as recipe, _) if run_job(recipe) is job:
            state.remember(recipe, "cancelled")


def run_progress(job: Job) -> None:
    """The progress of the run on screen, with its latest box on the page's player."""

    def preview(job: Job) -> None:
        if job.preview and job.done:
            live_preview(job.done - 1, job.preview)

    def withdraw() -> None:
        cancel(job)
        state.update(draft=True)
        state.set_frame(0)

    job_progress(job, job.label, key="run", preview=preview, on_cancel=withdraw)


def require_run() -> Run:
    """The run on screen. Without one, the page shows how to get it, and ends."""
    run_bar()
    if run := state.run():
        return run
    recipe = state.view().recipe
    if recipe is None:
        empty_state("This page explains a run, and this clip has no start box yet.", "Draw a start box", "track")
        stop()
    left, right = st.columns([3, 2])
    with left:
        player(state.sequence(), key="waiting-player", box=recipe.box, box_frame=0)
    with right:
        job = pending_job()
        if job:
            run_progress(job)
        if job is None or job.error:
            st.markdown(f"**{plain(recipe.label)}** has not been run on this clip yet.")
            st.button("Run", type="primary", icon=":material/play_arrow:", on_click=request_run)
    stop()


def run_bar() -> None:
    """One line that names the run on screen, and switches to an earlier one."""
    recipe = state.view().recipe
    items = {item.key: item for item in listed_runs()[:LISTED_RUNS]}
    titles = {key: f"{run_title(item.recipe)} · {run_details(item)}" for key, item in items.items()}
    shown = next((key for key, item in items.items() if recipe and item.recipe.key == recipe.key), "")
    titles[shown] = run_title(recipe) if recipe else state.sequence().name

    key = f"run-bar-{recipe and recipe.key}"  # A select box that has moved on the page sends its old value again.

    def switch() -> None:
        if item := items.get(st.session_state[key]):
            open_remembered(item)

    with controls("run-bar", horizontal=True, vertical_alignment="center", wrap=False):
        st.selectbox(
            "Run",
            list(titles),
            format_func=distinct(titles).__getitem__,
            key=state.mirror(key, shown),
            on_change=guarded("run-bar", switch),
            label_visibility="collapsed",
            width=560,
        )
        st.button("Change settings", icon=":material/tune:", type="tertiary", on_click=go, args=("track",))
    show_refusal("run-bar")


def listed_runs() -> list[Remembered]:
    """This visitor's runs, newest first, less those of a tracker that is not installed at present."""
    installed = entries()
    return [item for item in history().list() if item.recipe.imported or item.recipe.tracker in installed]


def run_title(recipe: Recipe) -> str:
    return f"{recipe.label} on {recipe.sequence.name}"


def run_details(item: Remembered, outcome: str = "") -> str:
    """What tells a run from others of the same name: its outcome, box, range and time."""
    zone = timezone(-timedelta(minutes=st.context.timezone_offset or 0))
    when = datetime.fromtimestamp(item.time, zone).strftime("%d %b %H:%M")
    return " · ".join(filter(None, [outcome or item.outcome, item.details, when]))


def open_remembered(item: Remembered) -> None:
    state.show(replace(item.recipe, sequence=replace(item.recipe.sequence, id=item.sequence_id)))


def distinct(titles: dict[str, str]) -> dict[str, str]:
    """A select box tells its options apart by their text."""
    return dict(zip(titles, results.distinct(titles.values()), strict=True))
