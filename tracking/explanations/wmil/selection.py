"""The greedy selection of weak classifiers by bag log-likelihood."""

import numpy as np
import plotly.graph_objects as go

from tracking.errors import InputError
from tracking.explanations.wmil.bags import bags_note, latest_bags, likelihood_equation
from tracking.figures import style
from tracking.figures.inspection.board import Board, key
from tracking.figures.inspection.diagram import chart_card, sparkline
from tracking.figures.inspection.panel import Card, Focus, Panel, check_choice, signed
from tracking.figures.inspection.timelines import curve, timeline
from tracking.figures.shapes import Json
from tracking.runs import Run
from tracking.trackers.parts.poses import Indices
from tracking.trackers.wmil.bags import Selection

RUNNERS_UP = 7
TERMS = (("positive term", style.OBJECT), ("negative term", style.BACKGROUND))


def _leaders(selection: Selection) -> list[Indices]:
    """For each step, its first pick, and then the best of the candidates that were left behind."""
    leaders = []
    for step, likelihoods in enumerate(selection.log_likelihoods):
        ranking = np.argsort(-likelihoods, kind="stable")
        left = ranking[~np.isin(ranking, selection.picks[: (step + 1) * selection.per_step])]
        leaders.append(np.concatenate([selection.picks[step * selection.per_step :][:1], left[:RUNNERS_UP]]))
    return leaders


def greedy_steps(run: Run, frame: int, step: int | None = None) -> go.Figure:
    """The bag log-likelihood after each greedy step, and the pick and runners-up of one `step`: from 1, or the last."""
    internals, bags = latest_bags(run, frame)
    selection, board, leaders = bags.selection, Board(320), _leaders(bags.selection)
    step = len(leaders) if step is None else step
    check_choice("step", step, range(1, len(leaders) + 1))
    steps = np.concatenate([np.full(len(each), position) for position, each in enumerate(leaders)])
    features, picked = np.concatenate(leaders), np.diff(steps, prepend=-1) > 0
    terms = np.log(selection.positive_bag[steps, features]), np.log(selection.negative_bag[steps, features])
    likelihoods = selection.log_likelihoods[steps, features]
    names = np.array([f"{internals.model.pool.channel(feature)} #{feature}" for feature in features])

    def stacked(rows: np.ndarray, along: str, options: Json) -> list[Json]:
        """The two terms as one bar, whose length is the log-likelihood."""
        bar = {"type": "bar", "width": 0.8, "offset": -0.4, "hovertext": names[rows], **options}
        return [
            {**bar, along: values[rows], "base": base, "name": name, "marker": {"color": color}}
            | {"hoverinfo": f"{along}+text+name"}
            for (name, color), values, base in zip(TERMS, terms, (0, terms[0][rows]), strict=True)
        ]

    numbers = steps[picked] + 1
    rivals = {"x": steps[~picked] + 1, "y": likelihoods[~picked], "mode": "markers", "hoverinfo": "skip"}
    rivals["marker"] = {"color": style.NEUTRAL, "size": 5}
    cursor = {"x": [step], "y": [0], "mode": "markers", "hoverinfo": "skip", "cliponaxis": False}
    cursor["marker"] = {"symbol": "triangle-down", "size": 13, "color": style.ACCENT}
    title = "<b>L(H)</b>   " + key(
        ("positive", style.OBJECT), ("negative", style.BACKGROUND), ("others", style.NEUTRAL)
    )
    per_step = f": the first of its {selection.per_step} picks" if selection.per_step > 1 else ""
    bars = stacked(picked, "y", {"x": numbers, "customdata": numbers.astype(str)})
    board.plot((0, 0, 370, 320), title, *bars, rivals, cursor, x={"title": f"Greedy step{per_step}"}, left=40)

    rows = np.flatnonzero(steps == step - 1)
    labels = [f"<b>{names[rows[0]]}</b>", *names[rows[1:]]]
    bars = stacked(rows, "x", {"y": labels, "orientation": "h"})
    bars.append({"x": likelihoods[rows] / 2, "y": labels, "mode": "text", "hoverinfo": "skip"})
    bars[-1] |= {"text": [signed(value, 4) for value in likelihoods[rows]], "textfont": {"color": "#10131C"}}
    title, x = f"<b>Step {step}:</b> the best picks", {"title": "L(H)", "nticks": 3}
    board.plot((384, 0, 256, 320), title, *bars, x=x, y={"autorange": "reversed"}, left=134)
    data = {"step": steps + 1, "feature": names, "picked": picked, "positive term": terms[0], "negative term": terms[1]}
    return board.figure({**data, "log-likelihood": likelihoods})


def wmil_series(run: Run, name: str) -> np.ndarray:
    if "turnover" not in run.series:
        raise InputError(f"{run.recipe.entry.title} has no weak classifiers.")
    return run.series[name]


def likelihood_over_time(run: Run) -> go.Figure:
    """The bag log-likelihood of each frame, and its two terms. A gap is a pause in learning."""
    terms = {name: wmil_series(run, name) for name, _ in TERMS}
    total = np.sum([*terms.values()], axis=0)
    return timeline(
        run,
        curve("L(H)", total, style.ACCENT),
        *(curve(name, terms[name], color) for name, color in TERMS),
        height=176,
        data={**terms, "log-likelihood": total},
    )


def selection_card(focus: Focus) -> Card:
    internals, bags = latest_bags(focus.run, focus.frame)
    selection, idle = bags.selection, internals.index != focus.frame
    climb = selection.log_likelihoods[np.arange(len(selection.positive_bag)), selection.picks[:: selection.per_step]]
    numbers = "not on this frame" if idle else f"{len(selection.picks)} features, L(H) {signed(sum(bags.terms))}"
    return chart_card("Select", numbers, "selection", sparkline(climb), "Eq. 9 to 11", idle=idle)


def selection_panel(focus: Focus) -> Panel:
    internals, bags = latest_bags(focus.run, focus.frame)
    selection, terms = bags.selection, bags.terms
    options = {"all": "All steps"} | {
        str(step): f"Greedy step {step}" for step in range(1, len(selection.positive_bag) + 1)
    }
    step = None if focus.chosen(options) == "all" else int(focus.choice)
    if step:
        pick = selection.picks[(step - 1) * selection.per_step]
        terms = np.log(selection.positive_bag[step - 1, pick]), np.log(selection.negative_bag[step - 1, pick])
    return Panel(
        "Each step adds the weak classifier that explains both bags best, so the log-likelihood climbs toward 0; "
        "a dip over time is a frame whose bags were hard to tell apart.",
        likelihood_equation(*terms),
        greedy_steps(focus.run, focus.frame, step),
        (likelihood_over_time,),
        note=bags_note(focus, internals, bags),
        options=options,
    )
