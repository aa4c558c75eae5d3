"""What stands beside the video on a lesson's screen, in the app and in an exported file."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from plotly.graph_objects import Figure

from tracking import figures
from tracking.analysis.drift import audit_updates, find_episodes
from tracking.errors import InputError
from tracking.figures import style
from tracking.figures.drift.updates import example_shapes
from tracking.figures.inspection.catalog import views_of
from tracking.figures.inspection.panel import Focus, Panel
from tracking.figures.shapes import Mark
from tracking.lessons.lesson import OVERLAP_VIEW, Screen
from tracking.runs import Run

OVERLAP_HEIGHT = 460

ANALYSES: dict[str, tuple[str, Callable[[Run], Any]]] = {
    "cause": ("episodes", find_episodes),
    "updates": ("update-audits", audit_updates),
}
"""Drift's views: the name under which each one's analysis is cached, and the function that makes it."""


def focus_of(screen: Screen, run: Run, frame: int) -> Focus:
    return Focus(run, min(max(frame, 0), len(run) - 1), screen.choice, screen.point)


def panel_of(screen: Screen, focus: Focus) -> Panel | None:
    """The view, without the worked numbers and the charts over time that would answer a question too soon."""
    if screen.view in ("", OVERLAP_VIEW):
        return None
    if screen.page == "drift" and screen.view in ANALYSES:
        panel = _cause(focus) if screen.view == "cause" else _update(focus)
    elif view := views_of(focus.run).get(screen.view):
        panel = replace(view.panel(focus), note="")
    else:
        raise InputError(f"{focus.run.recipe.entry.title} no longer has the view {screen.view!r}.")
    equation = panel.equation * screen.revealed if screen.formula is None else screen.formula
    timelines = panel.timelines * (screen.revealed or panel.figure is None)
    return replace(panel, equation=equation, timelines=timelines)


def marks_of(screen: Screen, run: Run) -> list[Mark]:
    return figures.episode_marks(run) if screen.page != "inspect" and screen.revealed else []


def overlap_figure(runs: list[Run], labels: list[str], height: int = OVERLAP_HEIGHT) -> Figure:
    figure = figures.overlap_over_time(runs) if runs[0].metrics else figures.confidence_over_time(runs)
    for trace, label in zip(figure.data, labels, strict=True):
        trace.update(name=style.label(label), line_width=3)
    return figure.update_layout(height=height, showlegend=True)


def _cause(focus: Focus) -> Panel:
    """The choice is an episode's onset and the cause whose evidence is shown. The note is plain text."""
    run, (onset, _, cause) = focus.run, focus.choice.partition(",")
    for episode in find_episodes(run):
        if str(run.sequence.start + episode.start) == onset and not episode.suspected:
            finding = next((each for each in episode.findings if each.cause == cause), None)
            note = f"{episode.headline}. {episode.explanation}"
            return Panel("", figure=figures.cause_figure(run, episode, finding), note=note)
    raise InputError(f"No episode starts on frame {onset} any more. The ground truth or the tracker has changed.")


def _update(focus: Focus) -> Panel:
    run = focus.run
    if not (updates := audit_updates(run)):
        raise InputError("The model did not change during this run.")
    update = next((each for each in reversed(updates) if each.frame <= focus.frame), updates[0])
    return Panel(
        "",
        figure=figures.update_examples(run, update),
        timelines=(figures.update_timeline,),
        shapes=example_shapes(update.learned, focus.frame),
        note=f"The update on frame {run.sequence.start + update.frame}" + " is to blame" * update.blamed,
    )
