"""An experiment's results: its verdict, its chart of repeats, the run behind a clicked point, and its files."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import streamlit as st

from tracking.analysis import noise, reports
from tracking.analysis.papers import Experiment
from tracking.analysis.results import axes_of, failed, failures, setting_labels, waiting
from tracking.analysis.sweeps import Plan
from tracking.exports.publication import publication_files
from tracking.exports.tables import table_csv
from tracking.figures.curves import result_charts
from tracking.figures.sweep import sweep_figure
from tracking.runs import Recipe
from tracking.ui import state
from tracking.ui.charts import chart
from tracking.ui.experiments import choices, running, tables
from tracking.ui.experiments.picking import MOST_RUNS
from tracking.ui.notices import plain
from tracking.ui.page import go
from tracking.ui.playback import player
from tracking.ui.progress import ensure_runs
from tracking.ui.view import View

if TYPE_CHECKING:
    import pandas as pd

PICTURE_HEIGHT = 200
LISTED_FAILURES = 5


def show_results(form: running.Form, measure: str, experiment: Experiment | None = None) -> "pd.DataFrame | None":
    """A sweep's, or a paper's experiment's. Gives the table once nothing is running."""
    table = results_so_far(form, measure, experiment and experiment.reference)
    if table is None:
        return None
    published = [experiment.table] if experiment else []
    wide = reports.by_sequence(table, measure, published, bool(experiment and experiment.rivals))
    sheets = [reports.verdicts(table, measure, experiment), wide]
    conclusion(form, table, measure, lambda: sheets, experiment and experiment.reference)
    repeats(form.plan, table, measure, experiment)
    if len(form.clips) > 1 or experiment:
        tables.show_sheet(wide)
    return table


def results_so_far(form: running.Form, measure: str, reference: object = None) -> "pd.DataFrame | None":
    def filling(table: "pd.DataFrame") -> None:
        if noise.repeats(table, measure)[measure].notna().any():
            chart(sweep_figure(table, measure, reference), key="filling")

    return running.follow(form, filling)


def conclusion(
    form: running.Form,
    table: "pd.DataFrame",
    measure: str,
    sheets: Callable[[], list[reports.Sheet]],
    reference: object = None,
) -> None:
    """The verdict, the downloads, and any failures."""
    words, plan, name = noise.verdict(table, measure, reference), form.plan, form.saved.options[choices.STARTED]
    ended = len(table) - waiting(table).sum()
    running.note_outcome(form, words if ended == len(table) else f"Stopped after {ended:,} of {len(table):,} runs.")
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.markdown(plain(words), width="stretch")
        with st.popover("Download", icon=":material/download:"):
            tables.zip_button(
                "Charts and tables for a paper",
                lambda: publication_files(result_charts(table, measure, reference), sheets()),
                name,
            )
            st.download_button("Table as CSV", partial(table_csv, table), f"{name}.csv", "text/csv", on_click="ignore")
            tables.box_downloads(partial(plan.runs, table), name)
    sentences = failures(table)
    if more := sentences[LISTED_FAILURES:]:
        sentences[LISTED_FAILURES:] = [f"The table's CSV file has {len(more):,} more."]
    if sentences:
        st.warning("  \n".join(map(plain, sentences)))


def repeats(plan: Plan, table: "pd.DataFrame", measure: str, experiment: Experiment | None = None) -> None:
    """Every repeat as a point, and beside them the verdicts or the run of a clicked point."""

    def open_point(point: dict[str, Any]) -> None:
        state.set_linked("open", point["customdata"])

    left, right = st.columns([3, 2], gap="medium")
    with left:
        figure = sweep_figure(table, measure, experiment and experiment.reference)
        chart(figure, key="sweep", name="spread", on_click=open_point)
    opened = state.linked("open")
    with right:
        if opened.isdecimal() and len(opened) < 9 and int(opened) < len(plan.recipes):
            _opened_run(plan, table, int(opened))
        else:
            st.caption("Click a point to play its run, or to adopt its settings.")
            tables.show_sheet(reports.verdicts(table, measure, experiment))


def _opened_run(plan: Plan, table: "pd.DataFrame", position: int) -> None:
    label, table = setting_labels(table)[position], table.head(len(plan.recipes))
    row, axes = table.iloc[position], axes_of(table)
    same_setting, same_clip = (table[axes] == row[axes]).all(axis=1), table["sequence"] == row["sequence"]
    titles = {str(other.Index): f"{other.sequence}, seed {other.seed}" for other in table[same_setting].itertuples()}
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall"):
        st.markdown(f"**{plain(label[0].upper() + label[1:])}**")
        choices.select("Repeat", "open", titles, defines=False, label_visibility="collapsed", width=220)
        st.button(
            "", icon=":material/close:", help="Close", type="tertiary", on_click=state.set_linked, args=("open", "")
        )
    if row["error"]:
        st.markdown(plain(row["error"]))
        return
    recipe = recipe_at(plan, position)
    first_repeat = plan.recipes[table.index[same_setting & same_clip][0]]
    others = table.index[same_clip & (table["seed"] == row["seed"]) & ~failed(table)]
    with st.container(horizontal=True, gap="xsmall"):
        st.button("Adopt these settings", type="primary", on_click=go, args=("track", first_repeat, 0))
        st.button("Inspect", on_click=go, args=("inspect", recipe, 0))
        st.button("Compare all", on_click=_compare, args=(plan, [position, *others]))
    if runs := ensure_runs([recipe], key="opened"):
        player(runs[0], key="opened", follow=False, height=PICTURE_HEIGHT)


def recipe_at(plan: Plan, position: int) -> Recipe:
    """With its restarts, if it has any."""
    run = plan.at_hand(position)
    return run.recipe if run else plan.recipes[position]


def _compare(plan: Plan, positions: list[int]) -> None:
    frames = plan.recipes[positions[0]].sequence.fingerprint
    same = [place for place in dict.fromkeys(positions) if plan.recipes[place].sequence.fingerprint == frames]
    recipes = tuple(dict.fromkeys(recipe_at(plan, place) for place in same[:MOST_RUNS]))
    for recipe in recipes:
        if recipe.imported:
            state.remember(recipe)
    go("compare", View(runs=recipes))
