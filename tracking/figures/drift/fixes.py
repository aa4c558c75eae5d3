"""The remedies for an episode, ranked beside their control."""

import numpy as np
import plotly.graph_objects as go

from tracking.analysis.drift import FixSearch
from tracking.analysis.drift.spans import BACK
from tracking.figures import style

ROW_HEIGHT = 32
COLORS = {"cure": style.TRUTH, "helps": style.TRUTH, "no better": style.NEUTRAL, "control": style.OBJECT}
"""The control is the run as it is, whose box has that colour in the player too."""


def fix_figure(search: FixSearch, final: bool = True) -> go.Figure:
    """A row for each remedy and a dot for each seed. Until the search is `final`, no verdict is given."""
    rows = [*search.trials, search.control]
    traces, tallies = [], []
    for position, trial in enumerate(rows):
        verdict = "control" if trial is search.control else search.verdict(trial) if final else ""
        color = COLORS.get(verdict, style.ACCENT)
        traces.append(
            go.Scatter(
                x=trial.overlaps,
                y=position + 0.5 * (np.arange(len(trial.seeds)) % 4 / 3 - 0.5),
                name=style.label(trial.remedy.title),
                mode="markers",
                marker={"color": color, "size": 10, "opacity": 0.8},
                customdata=trial.seeds,
                hovertemplate=("take" if search.shaken else "seed") + " %{customdata}: overlap %{x:.2f}<extra></extra>",
            )
        )
        tally = f"{trial.held}/{len(trial.seeds)}"
        gain = "" if trial is search.control else f" {search.gain(trial):+.2f}".replace("-", "−")
        tallies.append(f'<b>{tally}</b>{gain} <span style="color:{color}">●</span> {verdict}')
    places = {"tickvals": list(range(len(rows))), "range": (len(rows) - 0.5, -0.5), "zeroline": False}
    figure = style.figure(
        *traces,
        go.Scatter(yaxis="y2", name=""),
        height=ROW_HEIGHT * len(rows) + 70,
        showlegend=False,
        margin_t=22,
        xaxis={"title": "Mean overlap on frames {}–{}".format(*search.judged), "range": (-0.04, 1), "showgrid": False},
        yaxis={"ticktext": [style.label(trial.remedy.title) for trial in rows], **places},
        yaxis2={"ticktext": tallies, "overlaying": "y", "side": "right", "showgrid": False, **places},
    )
    line = {"color": style.NEUTRAL, "dash": "dot", "width": 1.5}
    return figure.add_vline(BACK, line=line).add_annotation(
        x=BACK, y=1, yref="paper", text="lost  |  held", showarrow=False, yanchor="bottom"
    )
