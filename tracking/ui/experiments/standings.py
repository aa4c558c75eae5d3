"""A benchmark's results: the plots, who loses where, and why."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import streamlit as st

from tracking.analysis import reports
from tracking.analysis.results import distinct, protocol_of, setting_labels, waiting
from tracking.analysis.sweeps import Plan
from tracking.figures.curves import curve_charts
from tracking.figures.inspection.catalog import experiments
from tracking.runs import jobs
from tracking.ui.charts import chart
from tracking.ui.experiments import choices, results, tables
from tracking.ui.experiments.running import Form
from tracking.ui.notices import plain
from tracking.ui.page import go
from tracking.ui.progress import background
from tracking.ui.visitors import visitor

if TYPE_CHECKING:
    import pandas as pd


def show_standings(form: Form, table: "pd.DataFrame", measure: str) -> None:
    published = [experiment.table for experiment in experiments().values()]
    by_sequence = partial(reports.by_sequence, table, measure, published)
    attributes, scored = reports.by_attribute(table, measure), "success_curve" in table

    def sheets() -> list[reports.Sheet]:
        return list(filter(None, [reports.overall(table), by_sequence(), attributes]))

    results.conclusion(form, table, measure, sheets)
    titles = {"overall": "Overall", "sequences": "By sequence"}
    titles |= {"attributes": "By attribute"} if attributes else {}
    titles |= {"causes": "By cause"} if scored and not waiting(table).any() else {}
    shown = choices.views("results", titles | {"seeds": "Seeds"}, "Results")
    if shown == "overall":
        charts = curve_charts(table)
        for column, (name, figure) in zip(st.columns(len(charts) or 1), charts.items(), strict=False):
            with column:
                chart(figure, key=name)
        tables.show_sheet(reports.overall(table))
    elif shown == "sequences":
        gap = _pick_gap(table, measure)
        _sequences(form.plan, table, measure, by_sequence(gap=gap), gap)
    elif attributes and shown == "attributes":
        tables.show_sheet(attributes)
    elif shown == "causes":
        _causes(form.plan, table)
    else:
        results.repeats(form.plan, table, measure)


def _pick_gap(table: "pd.DataFrame", measure: str) -> tuple[str, str] | None:
    """At first, the runner-up against the best."""
    names = reports.ranking(table, measure)
    if len(names) < 2:
        return None
    with st.container(horizontal=True, gap="xsmall"):
        loser = choices.select("Sort by where", "loser", {n: n for n in names}, names[1], defines=False, width=260)
        others = {name: name for name in names if name != loser}
        return loser, choices.select("loses to", "winner", others, defines=False, width=260)


def _sequences(
    plan: Plan, table: "pd.DataFrame", measure: str, sheet: reports.Sheet, gap: tuple[str, str] | None
) -> None:
    """`sheet.cells` has the sequences' names for its index."""
    cells = sheet.cells.set_axis(distinct(sheet.cells.columns), axis="columns")
    runs = table.assign(setting=setting_labels(table)).dropna(subset=measure)

    def open_run(sequence: str, setting: str) -> None:
        """The repeat nearest to the mean."""
        scores = runs[(runs["sequence"] == sequence) & (runs["setting"] == setting)][measure]
        if not scores.empty:
            position = scores.index[np.nan_to_num((scores - scores.mean()).abs()).argmin()]
            go("drift", results.recipe_at(plan, position), 0)

    def open_cell() -> None:
        for row, column in st.session_state["by-sequence"].selection.cells:
            open_run(cells.index[row], column)

    with st.container(horizontal=True, vertical_alignment="center"):
        if gap and ((runs["sequence"] == cells.index[0]) & (runs["setting"] == gap[0])).any():
            title = f"Open {plain(gap[0])} on {plain(cells.index[0])} in Drift"
            st.button(title, type="primary", on_click=open_run, args=(cells.index[0], gap[0]))
        st.caption("Click any score to open its run in Drift.")
    number = st.column_config.NumberColumn(format=f"%.{sheet.decimals(1)}f")
    st.dataframe(
        cells,
        hide_index=True,
        column_config=dict.fromkeys(cells.columns[1:], number),
        placeholder="-",
        key="by-sequence",
        on_select=open_cell,
        selection_mode="single-cell",
    )
    tables.sheet_footer(sheet)


def _causes(plan: Plan, table: "pd.DataFrame") -> None:
    rows = reports.diagnosed_rows(table)
    if protocol_of(table).restarts or not rows:
        st.markdown("Causes are counted on one-pass runs, for each tracker that has a run on every sequence.")
        return
    recipes, label = tuple(plan.recipes[row] for row in rows), "Diagnosing a benchmark's losses"
    start = partial(jobs.submit, visitor(), reports.frames_lost, recipes, key=("causes", recipes), label=label)
    if (lost := background(label, start, key=f"causes-{abs(hash(recipes))}")) is not None:
        tables.show_sheet(reports.by_cause(table.loc[rows], lost))
