"""A sweep's results: the chart and its verdict, the run behind a clicked point, and the tables."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import streamlit as st

from tracking import figures
from tracking.analysis.noise import setting_label, summarize, verdict
from tracking.analysis.papers import PUBLISHED, Experiment, by_sequence
from tracking.analysis.sweeps import MEASURES, Plan, axes_of, failures
from tracking.runs import Recipe, cached_run
from tracking.ui import state
from tracking.ui.charts import chart
from tracking.ui.experiments import choices, running, tables
from tracking.ui.experiments.picking import compare_link
from tracking.ui.notices import plain
from tracking.ui.page import go
from tracking.ui.playback import player
from tracking.ui.progress import ensure_runs

if TYPE_CHECKING:
    import pandas as pd

PICTURE_HEIGHT, SUMMARY_HEIGHT = 210, 380
LISTED_FAILURES = 5


def show_results(
    kind: str,
    plan: Plan,
    measure: str,
    experiment: Experiment | None = None,
    on_start: Callable[[], object] | None = None,
) -> "pd.DataFrame | None":
    """The chart, and beside it the summary or the run of a clicked point. Returns the table once it is final."""
    reference = experiment and experiment.reference
    left, right = st.columns([3, 2], gap="medium")
    with left:
        table, over = running.follow(kind, plan, lambda table: _chart(table, measure, reference), on_start)
    if table is None:
        return None
    opened = state.linked("open")
    with right:
        if opened.isdecimal() and len(opened) < 9 and int(opened) < len(table):
            _opened_run(plan, table, int(opened))
        elif over:
            summary = experiment.summary(table) if experiment else summarize(table, measure)
            st.caption("Click a point to play its run, or to adopt its settings.")
            with st.container(height=SUMMARY_HEIGHT, border=False):
                tables.show_table(summary.drop(columns=["low", "high", "repeats", "margin"]))
    if not over:
        return None
    _details(kind, plan, table, measure, bool(experiment and experiment.rivals))
    return table


def _chart(table: "pd.DataFrame", measure: str, reference: object) -> None:
    def open_point(point: dict[str, Any]) -> None:
        state.set_linked("open", point["customdata"])
        st.rerun()

    complete = (table["confidence"].notna() | (table["error"] != "")).all()
    st.markdown(plain(verdict(table, measure, reference)) if complete else ":gray[The verdict waits for every run.]")
    chart(figures.sweep_figure(table, measure, reference), key="sweep", on_click=open_point)


def _details(kind: str, plan: Plan, table: "pd.DataFrame", measure: str, rivals: bool) -> None:
    for failure in failures(table)[:LISTED_FAILURES]:
        st.warning(plain(failure))
    with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"):
        st.markdown(f"**{MEASURES[measure]}** by sequence, as the mean over seeds")
        tables.downloads(table, lambda: filter(None, map(cached_run, plan.recipes)), kind)
    wide = by_sequence(table, measure, rivals)
    marked = any(PUBLISHED in name for name in wide.columns)
    if axes_of(table) != ["tracker"] and len(wide.columns) > len(wide):
        wide = wide.T.rename_axis("Setting")
    tables.show_table(wide.reset_index(names=wide.index.name.capitalize()), headings=False)
    if marked:
        st.caption("Published figures are the papers' own, measured on their authors' annotations.")


def _opened_run(plan: Plan, table: "pd.DataFrame", position: int) -> None:
    row, axes = table.iloc[position], axes_of(table)
    same_setting = table[(table[axes] == row[axes]).all(axis=1)]
    titles = {str(other.Index): f"{other.sequence}, seed {other.seed}" for other in same_setting.itertuples()}
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall"):
        st.markdown(f"**{plain(setting_label(table.iloc[[position]].to_dict('records')[0], axes))}**")
        choices.select("Repeat", "open", titles, label_visibility="collapsed", width=220)
        st.button(
            "", icon=":material/close:", help="Close", type="tertiary", on_click=state.set_linked, args=("open", "")
        )
    recipe = plan.recipes[position]
    if runs := ensure_runs([recipe], key="opened"):
        player(runs[0], key="opened", follow=False, height=PICTURE_HEIGHT)
    rivals = table.index[(table["sequence"] == row["sequence"]) & (table["seed"] == row["seed"])]
    with st.container(horizontal=True, gap="xsmall"):
        st.button("Adopt these settings", type="primary", on_click=_adopt, args=(recipe,))
        st.button("Inspect", on_click=_inspect, args=(recipe,))
        st.button("Compare all", on_click=_compare, args=(recipe, [plan.recipes[other] for other in rivals]))


def _adopt(recipe: Recipe) -> None:
    """The tracker's settings, and the scene if the sweep built it, but not the repeat's seed and shifted box."""
    if recipe.sequence.id not in choices.linked_list("on", [recipe.sequence.id]):
        state.choose_sequence(recipe.sequence.id)
    state.choose_tracker(recipe.tracker, recipe.preset, 0, **dict(recipe.changes))
    if current := state.current_recipe():
        state.open_recipe(current)
    go("track")


def _inspect(recipe: Recipe) -> None:
    state.open_recipe(recipe)
    go("inspect")


def _compare(recipe: Recipe, rivals: list[Recipe]) -> None:
    state.open_recipe(recipe)
    same_frames = [other for other in rivals if other.sequence.fingerprint == recipe.sequence.fingerprint]
    compare_link(list(dict.fromkeys([recipe, *same_frames])))
    go("compare")
