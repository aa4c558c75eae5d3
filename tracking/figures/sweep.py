"""A sweep's table as a curve or a heatmap, always with the spread between its repeats.

Every point's `customdata` is the number of a row in the table.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from tracking.analysis import results
from tracking.analysis.noise import ANCHORS, repeats, summarize
from tracking.analysis.results import LOWER_IS_BETTER, axes_of
from tracking.figures import style
from tracking.runs.recipe import shown

HEIGHT = 380
MARKS = {"best": "★ ", "within noise": "≈ "}
LABELLED_CELLS = 100


def sweep_figure(table: pd.DataFrame, measure: str = "auc", reference: object = None) -> go.Figure:
    """A curve for one parameter, a curve for each tracker, or a heatmap for two parameters."""
    table, axes = table.reset_index(drop=True), axes_of(table)
    summary = _with_rows(summarize(table, measure, reference), table, axes)
    summary, title = summary.replace(np.inf, np.nan), _measure_title(table, measure)
    if len(axes) == 2 and "tracker" not in axes:
        return _heatmap(summary, axes, measure, title)
    trackers = results.tracker_titles(table)
    dots = _with_rows(repeats(table, measure), table, [*axes, "seed"])
    across, places = axes[0], {value: place for place, value in enumerate(table[axes[0]].unique().tolist())}
    joined = table[across].dtype.kind in "if"
    summary["place"], dots["place"] = summary[across].map(places), dots[across].map(places)
    if len(axes) == 1:
        traces = [*_noise_band(summary, measure), *_curve(summary, dots, measure, "Mean", style.ACCENT, joined)]
    else:
        traces = []
        for position, (name, part) in enumerate(summary.groupby("tracker", sort=False)):
            own = dots[dots["tracker"] == name]
            traces += _curve(
                part, own, measure, style.label(trackers[name]), style.run_color(position), joined, alone=False
            )
    step = math.ceil(len(places) / 12) if joined and len(places) > 25 else 1
    texts = _texts(map(trackers.get, places) if across == "tracker" else places)
    ticks = {"tickvals": list(places.values())[::step], "ticktext": texts[::step]}
    xaxis = {"title": _title(across), "range": (-0.4, len(places) - 0.6), "zeroline": False, **ticks}
    return style.figure(*traces, height=HEIGHT, xaxis=xaxis, yaxis_title=title, hovermode="closest")


def _measure_title(table: pd.DataFrame, measure: str) -> str:
    protocol = results.protocol_of(table)
    named = f", {protocol.title} protocol" * (measure not in results.OWN_MEASURES)
    return results.check_measure(measure, protocol) + named + ", estimated" * results.is_estimate(table, measure)


def _with_rows(part: pd.DataFrame, table: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    first = table[keys].drop_duplicates().rename_axis("table row").reset_index()
    return part.merge(first, on=keys, how="left")


def _curve(
    summary: pd.DataFrame, dots: pd.DataFrame, measure: str, name: str, color: str, joined: bool, alone: bool = True
) -> Iterator[go.Scatter]:
    known = summary.dropna(subset="mean")
    if joined:
        yield go.Scatter(
            x=[*known["place"], *known["place"][::-1]],
            y=[*known["high"], *known["low"][::-1]],
            name=f"{name}: range",
            fill="toself",
            fillcolor=style.faded(color, 0.15),
            mode="none",
            hoverinfo="skip",
            showlegend=False,
        )
    spread = 0.2 * ((dots["seed"] + 0.5) / (dots["seed"].max() + 1) - 0.5)
    yield go.Scatter(
        x=(dots["place"] + spread).tolist(),
        y=dots[measure].tolist(),
        customdata=dots["table row"].tolist(),
        text=[f"seed {seed}" for seed in dots["seed"]],
        name="One seed and start box" if alone else f"{name}: seeds",
        showlegend=alone,
        mode="markers",
        marker={"color": style.faded(color, 0.5), "size": 8},
        hovertemplate="%{text}: %{y:.3g}<extra></extra>",
    )
    yield go.Scatter(
        x=known["place"].tolist(),
        y=known["mean"].tolist(),
        customdata=known["table row"].tolist(),
        text=known["verdict"].tolist(),
        name=name,
        mode="lines+markers" if joined else "markers",
        line_color=color,
        marker={"size": 13, "symbol": ["star" if word in ANCHORS else "diamond" for word in known["verdict"]]},
        hovertemplate="mean %{y:.3g}, %{text}<extra></extra>",
    )


def _noise_band(summary: pd.DataFrame, measure: str) -> Iterator[go.Scatter]:
    """Under each setting, how far from the best or the reference its mean could lie by chance."""
    anchors = summary[summary["verdict"].isin(ANCHORS)]
    if anchors.empty or summary["margin"].isna().all():
        return
    (middle, kind), known = anchors[["mean", "verdict"]].iloc[0], summary.dropna(subset="margin")
    above = middle + known["margin"] * (kind == "reference" or measure in LOWER_IS_BETTER)
    below = middle - known["margin"] * (kind == "reference" or measure not in LOWER_IS_BETTER)
    low, high = known["low"].min(), known["high"].max()
    room = 0.1 * (high - low)  # A wide margin must not squeeze the points.
    above, below = above.clip(upper=high + room), below.clip(lower=max(low - room, 0))
    x = [side for place in known["place"] for side in (place - 0.5, place + 0.5)]
    yield go.Scatter(
        x=[*x, *x[::-1]],
        y=[*np.repeat(above, 2), *np.repeat(below, 2)[::-1]],
        name=f"Within noise of the {kind}",
        fill="toself",
        fillcolor=style.faded(style.NEUTRAL, 0.18),
        mode="none",
        hoverinfo="skip",
    )


def _heatmap(summary: pd.DataFrame, axes: list[str], measure: str, name: str) -> go.Figure:
    columns, rows = (summary[axis].unique().tolist() for axis in axes)
    cells = summary.set_index(axes).reindex(pd.MultiIndex.from_product([columns, rows]))

    def grid(values: Any) -> list[list[Any]]:
        return np.array(list(values), object).reshape(len(columns), len(rows)).T.tolist()

    decimals = 3 if summary["mean"].max() < 2 else 1

    def text(cell: Any) -> str:
        if math.isnan(cell.mean):
            return ""
        return f"{MARKS.get(cell.verdict, '')}{cell.mean:.{decimals}f}" + (
            "" if math.isnan(cell.std) else f"<br>± {cell.std:.{decimals}f}"
        )

    heatmap = go.Heatmap(
        x=_texts(columns),
        y=_texts(rows),
        z=grid(cells["mean"]),
        text=grid(map(text, cells.itertuples())),
        customdata=grid(cells["table row"]),
        texttemplate="%{text}" if len(cells) <= LABELLED_CELLS else None,
        hovertemplate="%{x}, %{y}: %{text}<extra></extra>",
        hoverongaps=False,
        colorscale=style.MAGNITUDE,
        reversescale=measure in LOWER_IS_BETTER,
        colorbar={"thickness": 12, "outlinewidth": 0},
        xgap=2,
        ygap=2,
    )
    xaxis, yaxis = ({"title": _title(axis), "type": "category", "showgrid": False} for axis in axes)
    legend = f"{name}: mean ± deviation over seeds. ★ best, ≈ within noise of it"
    title = {"text": legend, "font": {"size": 13}, "x": 0}
    return style.figure(heatmap, height=HEIGHT, xaxis=xaxis, yaxis=yaxis, title=title)


def _texts(values: Any) -> list[str]:
    return [style.label(shown(value)) for value in values]


def _title(axis: str) -> str:
    return style.label(axis.replace("_", " ").replace(".", ": ").capitalize())
