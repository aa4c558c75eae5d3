"""The choice of sequence and tracker, and the Run button."""

import streamlit as st

from tracking.figures.drift.marks import episode_marks
from tracking.runs import Run
from tracking.runs.jobs import Job
from tracking.trackers.entry import Entry
from tracking.trackers.registry import entries
from tracking.ui import state
from tracking.ui.exports import downloads
from tracking.ui.notices import guarded, plain, show_refusal
from tracking.ui.page import distinct, go, request_run, run_progress
from tracking.ui.queries import LARGEST_SEED
from tracking.ui.targets import target_picker
from tracking.ui.track.editing import edit, settings, switch
from tracking.ui.track.filming import CAMERA, choose_camera, is_filming
from tracking.ui.track.start_box import is_correcting, is_editing
from tracking.ui.view import View
from tracking.ui.visitors import library


def add_clip() -> None:
    go("sequences", View(), tab="gallery")


def sequence_picker() -> None:
    sequence = state.sequence()
    titles = {CAMERA: "Camera"} | {entry.id: entry.name for entry in library().entries()}
    if sequence.id not in titles:
        trimmed = len(sequence) < sequence.reader.count
        titles = {sequence.id: sequence.name + f", frames {sequence.start}–{sequence.stop - 1}" * trimmed} | titles
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False, gap="xsmall"):
        st.selectbox(
            "Sequence",
            list(titles),
            format_func=distinct(titles).__getitem__,
            key=state.mirror("sequence", CAMERA if is_filming() else sequence.id),
            on_change=guarded("sequence", _sequence_chosen),
        )
        st.button("Add", icon=":material/upload:", help="Bring your own clip", on_click=add_clip)
    show_refusal("sequence")
    with st.container(gap="xsmall"):
        if not (is_correcting() or is_filming()):  # While correcting, the targets are above the player.
            target_picker()
    for note in sequence.notes:
        st.caption(plain(note))


def tracker_picker() -> None:
    now = settings()
    entry = now.entry
    titles = {name: each.title for name, each in (entries() | {entry.name: entry}).items()}
    presets = list(entry.parameters_type.presets)
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False, gap="xsmall"):
        key = state.mirror("tracker", entry.name)
        st.selectbox(
            "Tracker",
            list(titles),
            format_func=titles.__getitem__,
            key=key,
            on_change=lambda: switch(st.session_state["tracker"], now.preset),
        )
        if len(presets) > 1:
            st.segmented_control(
                "Preset",
                presets,
                required=True,
                size="large",
                format_func=str.capitalize,
                key=state.mirror("preset", now.preset),
                on_change=lambda: switch(now.tracker, st.session_state["preset"]),
            )
    st.caption(_description(entry, now.preset))


def _description(entry: Entry, preset: str) -> str:
    if entry.variant_of or not entry.paper:
        return plain(entry.summary)
    cited = f"**{plain(entry.full_name)}**, after {plain(entry.paper)}."
    return f"{cited}  \n**Tuned** {plain(entry.tuned)}" if preset == "tuned" and entry.tuned else cited


def seed_input() -> None:
    st.number_input(
        "Seed",
        0,
        LARGEST_SEED,
        key=state.mirror("seed", settings().seed),
        help="The same seed gives the same run. Try a few before you trust a difference between two settings.",
        on_change=lambda: edit(seed=st.session_state["seed"]),
    )


def run_button(run: Run | None, job: Job | None) -> None:
    with st.container(key="run-area", gap="xsmall"):
        if job:
            run_progress(job)
        if job and not job.finished:
            return
        if run and not is_editing():
            _next_steps(run)
            return
        ready = state.view().boxed
        label = "Run" if ready else "Draw a box to run"
        options = {"icon": ":material/play_arrow:", "width": "stretch", "disabled": not ready}
        st.button(label, type="primary", key="run", on_click=guarded("run", _run), **options)  # type: ignore[arg-type]
        show_refusal("run")


def _next_steps(run: Run) -> None:
    marks = episode_marks(run)
    with st.container(horizontal=True, wrap=False, gap="xsmall"):
        st.button(
            "Run",
            icon=":material/play_arrow:",
            key="run",
            on_click=_run,
            help="Nothing has changed, so this plays the run again.",
        )
        if marks:
            st.button(
                "Why did it drift?", type="primary", width="stretch", on_click=go, args=("drift", run, marks[0].start)
            )
        else:
            st.button("Look inside", icon=":material/troubleshoot:", width="stretch", on_click=go, args=("inspect",))
        downloads([run], marks=marks)


def _sequence_chosen() -> None:
    if (source := st.session_state["sequence"]) == CAMERA:
        choose_camera()
    else:
        state.show(state.view().on(library().open(source), library().start_box(source)), 0, camera="")


def _run() -> None:
    if state.run() is None:
        request_run()
    state.show(state.view(), 0, play=True, panel="" if is_editing() else state.linked("panel"))
