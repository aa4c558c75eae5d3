"""Sets of trackers over sets of sequences: the user's own choice, or one of the papers' experiments."""

from typing import TYPE_CHECKING

import streamlit as st

from tracking import figures
from tracking.analysis.papers import EXPERIMENTS, Experiment, overall
from tracking.analysis.sweeps import Plan, plan
from tracking.runs import cached_run
from tracking.ui import state
from tracking.ui.charts import chart
from tracking.ui.experiments import choices, results, running, tables
from tracking.ui.notices import plain
from tracking.ui.page import controls
from tracking.ui.visitors import library

if TYPE_CHECKING:
    import pandas as pd

DEMOS_USED = 3


def benchmark() -> None:
    titles = choices.trackers()
    with controls("benchmark", gap="xsmall"):
        wanted = choices.linked_list("trackers", [name for name in ("mkb", "wmil", "pf", "csrt") if name in titles])
        titles |= {text: text for text in wanted if text not in titles}
        options = choices.bound("trackers", wanted, choices.joined)
        st.multiselect("Trackers", list(titles), format_func=choices.numbered(titles), **options)
        with st.container(horizontal=True, gap="xsmall"):
            clips = choices.sequences([state.current_source()])
            seeds, jitter = choices.repeats(jitter=0)
            measure = choices.measure(clips)
    # Not the current box: that changes when one of the benchmark's own runs is opened.
    boxes = [library().start_box(clip.id) or choices.start_of(clip) for clip in clips]
    planned = running.remembered_plan(
        "benchmark",
        ([clip.ref for clip in clips], wanted, seeds, jitter, boxes),
        lambda: plan(clips, "mkb", {"tracker": wanted}, seeds=seeds, jitter=jitter, box=boxes),
    )
    ids = choices.joined(clip.id for clip in clips)
    table = results.show_results("benchmark", planned, measure, on_start=lambda: state.set_linked("on", ids))
    if table is not None:
        st.markdown("**Every metric**, with sequences weighing equally")
        tables.show_table(overall(table))


def paper_experiments() -> None:
    chosen = state.linked("experiment")
    with controls("experiments", horizontal=True, gap="xsmall"):
        for name, each in EXPERIMENTS.items():
            kind = "primary" if name == chosen else "secondary"
            st.button(each.source, type=kind, help=each.question, on_click=_choose, args=(name,))  # type: ignore[arg-type]
    if chosen not in EXPERIMENTS:
        st.markdown("One click reruns an experiment, on the paper's own sequences if they are in the library.")
        st.markdown("\n".join(f"- **{each.source}.** {each.question}" for each in EXPERIMENTS.values()))
        return
    experiment, name = EXPERIMENTS[chosen], f"on.{chosen.partition('-')[0]}"
    with controls("experiment", horizontal=True, gap="xsmall"):
        clips = choices.sequences(_usual_sequences(experiment), name)
        preset = choices.select("Preset", "with", {"paper": "Paper", "tuned": "Tuned"}, width=130)
        seeds, jitter = choices.repeats(jitter=5)
    notes = [experiment.note, *(f"{name.upper()} is left out: this OpenCV lacks it." for name in experiment.missing)]
    if not any(experiment.uses(clip.name) for clip in clips):
        notes.append(f"The paper used {', '.join(experiment.clips.rows)}.")
    st.markdown(f"**{experiment.question}** :gray[{plain(' '.join(notes))}]")
    planned = running.remembered_plan(
        "experiment",
        (chosen, [clip.ref for clip in clips], preset, seeds, jitter),
        lambda: experiment.plan(clips, preset, seeds=seeds, jitter=jitter),
    )
    if st.session_state.pop("start-experiment", False):
        running.start("experiment", planned)
    table = results.show_results("experiment", planned, experiment.measure, experiment)
    if table is not None and experiment.over_time:
        _errors_over_time(planned, table)


def _choose(name: str) -> None:
    state.set_linked("experiment", name)
    st.session_state["start-experiment"] = True


def _usual_sequences(experiment: Experiment) -> list[str]:
    entries = library().entries()
    own = [e.id for e in entries if experiment.uses(e.name) and library().open(e.id).truth is not None]
    return own or [entry.id for entry in entries if entry.kind == "demo"][:DEMOS_USED]


def _errors_over_time(planned: Plan, table: "pd.DataFrame") -> None:
    for number, (name, rows) in enumerate(table[table["seed"] == 0].groupby("sequence", sort=False)):
        if runs := [run for row in rows.index if (run := cached_run(planned.recipes[row]))]:
            st.markdown(f"**{plain(name)}**, seed 0")
            chart(figures.center_error_over_time(runs), key=f"errors-{number}")
