"""The experiments of the trackers' papers, run again with the `paper` preset."""

from typing import TYPE_CHECKING

import streamlit as st

from tracking.analysis.papers import Experiment
from tracking.analysis.sweeps import Plan
from tracking.figures.compare import center_error_over_time
from tracking.figures.inspection.catalog import experiments
from tracking.sequences import Sequence
from tracking.ui import state
from tracking.ui.charts import chart
from tracking.ui.experiments import choices, clips, results, running
from tracking.ui.notices import guarded, plain
from tracking.ui.page import controls
from tracking.ui.visitors import library

if TYPE_CHECKING:
    import pandas as pd

DEMOS_USED = 3


def paper_experiments() -> None:
    known, name = experiments(), state.linked("experiment")
    with controls("experiments", horizontal=True, gap="xsmall"):
        for key, each in known.items():
            kind = "primary" if key == name else "secondary"
            st.button(each.source, type=kind, help=each.question, on_click=guarded("clips", _choose), args=(key,))  # type: ignore[arg-type]
    if name not in known:
        st.markdown("Choose an experiment to run again, on the paper's own sequences if they are in the library.")
        st.markdown("\n".join(f"- **{each.source}.** {each.question}" for each in known.values()))
        return
    experiment = known[name]
    if not (state.view().clips or state.linked(clips.EMPTY)):
        clips.pin(_usual_sequences(experiment))
    chosen = clips.shown_clips()
    with controls("experiment", horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        clips.pick_clips(chosen, lambda _: {})
        seeds, jitter = choices.repeats(jitter=5)
    clips.check_clips(chosen)
    for clip in chosen:
        if clips.true_box(clip) is None or clip.estimated:
            st.info(f"A verdict on a paper needs ground truth from the first frame on. {plain(clip.name)} has none.")
            return
    notes = [experiment.note, *(f"{name.upper()} is left out: this OpenCV lacks it." for name in experiment.missing)]
    if not any(experiment.uses(clip.name) for clip in chosen):
        notes.append(f"The paper used {', '.join(experiment.table.rows)}.")
    st.markdown(f"**{experiment.question}** :gray[{plain(' '.join(['Every run uses the paper preset.', *notes]))}]")
    options = {"view": "papers", "experiment": name, "seeds": seeds, "jitter": jitter}
    form = running.form_of(
        name, experiment.source, chosen, options, lambda: experiment.plan(chosen, seeds=seeds, jitter=jitter / 100)
    )
    table = results.show_results(form, experiment.measure, experiment)
    if table is not None and experiment.over_time:
        _errors_over_time(form.plan, table)


def _choose(name: str) -> None:
    """Another experiment of the same paper keeps the chosen clips."""
    before, after = experiments().get(state.linked("experiment")), experiments()[name]
    if before is None or before.tracker != after.tracker:
        clips.pin(_usual_sequences(after))
    choices.edit(experiment=name)


def _usual_sequences(experiment: Experiment) -> list[Sequence]:
    entries = library().entries()
    named = [library().open(entry.id) for entry in entries if experiment.uses(entry.name)]
    own = [clip for clip in named if clips.true_box(clip) and not clip.estimated]
    return own or [library().open(entry.id) for entry in [e for e in entries if e.kind == "demo"][:DEMOS_USED]]


def _errors_over_time(planned: Plan, table: "pd.DataFrame") -> None:
    for number, (name, rows) in enumerate(table[table["seed"] == 0].groupby("sequence", sort=False)):
        if runs := list(filter(None, map(planned.at_hand, rows.index))):
            st.markdown(f"**{plain(name)}**, seed 0")
            chart(center_error_over_time(runs), key=f"errors-{number}", name=f"{name}-errors")
