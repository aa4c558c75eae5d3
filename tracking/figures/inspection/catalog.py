"""A run's views and layers: its tracker's own, and those that follow from what any tracker can show or score."""

import pkgutil
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, TypeVar

import plotly.graph_objects as go

from tracking.errors import InputError
from tracking.figures.inspection import diagram, probe, shown
from tracking.figures.inspection.explanation import Explanation, LayerKind, View
from tracking.figures.inspection.panel import Focus, check_choice
from tracking.figures.inspection.timelines import signals_panel
from tracking.figures.inspection.toy import Toy
from tracking.geometry import Box
from tracking.runs import Run
from tracking.runs.recipe import checked_frame
from tracking.trackers.entry import IMPORTED, Entry
from tracking.trackers.registry import entries

if TYPE_CHECKING:
    from tracking.analysis.papers import Experiment

T = TypeVar("T")


def explanation_of(entry: Entry) -> Explanation:
    named = None if entry is IMPORTED else entry.load().explanation
    try:
        found = pkgutil.resolve_name(named) if isinstance(named, str) else named or Explanation()
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"The explanation of {entry.title}, {named!r}, cannot be loaded: {error}") from error
    if not isinstance(found, Explanation):
        raise InputError(f"The explanation of {entry.title} must be a tracking.figures.Explanation, not {found!r}.")
    return found


def experiments() -> dict[str, "Experiment"]:
    """Every tracker's, by name."""
    return {name: each for entry in entries().values() for name, each in explanation_of(entry).experiments.items()}


def toys() -> dict[str, Toy]:
    return {name: each for entry in entries().values() for name, each in explanation_of(entry).toys.items()}


def views_of(run: Run) -> dict[str, View]:
    """The first is the one to open on."""
    own, views = explanation_of(run.recipe.entry), {}
    if own.diagram or run.shown_names or probe.can_score(run):
        views["algorithm"] = View("The algorithm", partial(diagram.diagram_panel, own.diagram or diagram.plain_cards))
    views |= own.views
    general = {shown.link_name(name): View(name, partial(shown.shown_panel, name)) for name in run.shown_names}
    general["scores"] = View("Score map", probe.score_map_panel, probe.can_score)
    general["probe"] = View("Probe any box", probe.probe_panel, probe.can_score, pointed=True)
    general["signals"] = View("Signals over time", signals_panel)
    views |= {name: view for name, view in general.items() if name not in views}
    return {
        name: replace(view, build=_checked(run, view.title, view.build))
        for name, view in views.items()
        if view.applies(run)
    }


def view_figure(run: Run, frame: int, name: str, choice: str = "", box: Box | None = None) -> go.Figure:
    """The figure of any of a run's views, as Inspect shows it. `box` is for the probe."""
    views = views_of(run)
    check_choice("view", name, list(views))
    panel = views[name].panel(Focus(run, checked_frame(frame, len(run)), choice, box=box))
    if choice and panel.chosen is None:
        check_choice("option", choice, list(panel.options))
    if panel.figure is None:
        raise InputError(f"“{views[name].title}” has no figure for this frame. {panel.note}".strip())
    return panel.figure


def layers_of(run: Run) -> dict[str, LayerKind]:
    """From the topmost down."""
    layers = dict(explanation_of(run.recipe.entry).layers)
    layers.setdefault("score", LayerKind("Score", probe.score_shapes, applies=probe.scores_freely))
    for name in run.shown_names:
        if shown.lies_on_video(run, name):
            layers[shown.link_name(name) if name in layers else name] = LayerKind(
                name, partial(shown.shown_shapes, name)
            )
    return {
        name: replace(kind, draw=_checked(run, kind.title, kind.draw))
        for name, kind in layers.items()
        if kind.applies(run)
    }


def limits_of(run: Run) -> str:
    """Why there is nothing to see of this run but its signals. Empty if there is more."""
    entry = run.recipe.entry
    if len(views_of(run)) > 1:
        return ""
    if run.recipe.imported:
        return "An imported result holds only boxes. There is no model behind it to inspect or probe."
    if entry.revision:
        return 'To see more, call self.show("name", value) in your tracker, or give it a score(frame, boxes) method.'
    return f"{entry.title} keeps its model to itself, so there are no scores, maps or samples to show or probe."


def _checked(run: Run, title: str, draw: Callable[[Focus], T]) -> Callable[[Focus], T]:
    """A fault in a user's own code is told in place, like any other bad input."""

    def checked(focus: Focus) -> T:
        try:
            return draw(focus)
        except InputError:
            raise
        except Exception as error:
            raise InputError(
                f"“{title}” of {run.recipe.entry.title} failed on frame {focus.number}: {error!r}"
            ) from error

    return checked if run.recipe.entry.revision else draw
