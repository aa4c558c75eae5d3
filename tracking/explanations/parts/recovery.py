"""The test for drift, the widened search, and the pauses in learning."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from tracking.errors import InputError
from tracking.explanations.parts.stages import Searched, is_held, is_recovering, outline
from tracking.figures import style
from tracking.figures.inspection.board import Board, aspect_of, key, patch
from tracking.figures.inspection.panel import START_NOTE, Focus, Panel, frames_with, internals_of
from tracking.figures.inspection.sheet import Tile
from tracking.figures.inspection.timelines import curve, overlap_curves, periods, timeline
from tracking.figures.shapes import Line, Rect, Shape
from tracking.geometry import Box
from tracking.runs import Run
from tracking.trackers.protocol import Event
from tracking.trackers.search.parameters import SearchParameters
from tracking.trackers.search.poses import size_of
from tracking.trackers.search.records import Check, SearchInternals

FIGURE_HEIGHT = 316
_TESTS = {"drift": "Has it drifted?", "found": "Is this the target again?"}
_ORIGINS = {"motion": "expected", "flow": "by flow", "roaming": "roaming"}
_CIRCLE = np.exp(1j * np.linspace(0, 2 * np.pi, 48, endpoint=False)).view(float).reshape(-1, 2)


def _shapes(run: Run, internals: Searched) -> list[Shape]:
    shapes: list[Shape] = []
    for search in internals.searches:
        widened = search is internals.search and is_recovering(internals)
        edge = search.origin[:2] + _CIRCLE * search.reach * size_of(search.origin)
        shapes.append(Line(edge, style.FAILURE if widened else style.ACCENT, closed=True, fill=0.1))
    if not run.recipe.box_at(internals.index):
        before = internals.index - 1
        shapes.append(Rect(Box(*run.boxes[before]), style.NEUTRAL, angle=run.angles[before], width=3))
        if is_held(internals):
            shapes.append(outline(internals.search.pose, style.FAILURE, dashed=True, label="refused"))
    return shapes


def recovery_test(run: Run, frame: int) -> go.Figure:
    """This frame's tests against their thresholds, the regions searched, and the box before and after."""
    internals = internals_of(run, frame, SearchInternals)
    board, checks = Board(FIGURE_HEIGHT), internals.checks
    shapes = *_shapes(run, internals), outline(internals.pose, style.OBJECT)
    title = key(
        ("before", style.NEUTRAL), ("after", style.OBJECT), ("search", style.ACCENT), ("widened", style.FAILURE)
    )
    search = internals.search
    subject = Box.around(
        *search.origin[:2], *np.maximum(2.1 * search.reach * size_of(search.origin), 1.5 * search.origin[2:4])
    )
    board.closeup((0, 0, 350, FIGURE_HEIGHT - 6), title, internals.frame, subject, shapes, dim=0.85)
    sheet, y = board.paper, 10.0
    for test, question in _TESTS.items():
        if not (own := [check for check in checks if check.test == test]):
            continue
        sheet.write(366, y, f"<b>{question}</b>  {'Yes' if all(check.passed for check in own) else 'No'}")
        for check in own:
            _gauge(board, Box(366, y + 34, 268, 14), check, style.FAILURE if test == "drift" else style.TRUTH)
            y += 58
        y += 36
    paused = Event.PAUSED in internals.step.events
    sheet.write(366, y, f"<b>Status:</b> {internals.step.status}, {'not ' * paused}learning")
    if (room := FIGURE_HEIGHT - y - 20) > 80:
        places = (_ORIGINS[search.guide], style.NEUTRAL, search.origin), ("best found", style.OBJECT, search.pose)
        tiles = [Tile(patch(internals.frame, pose), color, name, name) for name, color, pose in places]
        board.sheet((366, y + 16, 274, room)).tiles(tiles, aspect_of(internals.box))
    columns = ("test", "name", "value", "threshold", "passed")
    return board.figure({name: [getattr(check, name) for check in checks] for name in columns})


def _gauge(board: Board, box: Box, check: Check, color: str) -> None:
    """A scale on which the side that says yes is coloured."""
    low = min(check.value, 0 if check.threshold > 0 else -1)
    high = max(1.1 * check.value, 2 * check.threshold, 1)
    value, threshold = (box.x + (each - low) / (high - low) * box.w for each in (check.value, check.threshold))
    start, stop = (box.x, threshold) if check.below else (threshold, box.x + box.w)
    yes = Box(start, box.y, stop - start, box.h)
    board.paper.draw([Rect(box, style.NEUTRAL, fill=0.2, width=0), Rect(yes, color, fill=0.55, width=0)])
    board.paper.path([(value, box.y - 4), (value, box.y + box.h + 4)], style.ACCENT, 5)
    board.paper.write(box.x, box.y - 13, f"{check.name} <b>{check.value:.2f}</b>".replace("-", "−"))
    board.paper.write(
        threshold, box.y + box.h + 12, f"yes {'under' if check.below else 'over'} {check.threshold:.2g}", "center"
    )


def recovery_over_time(run: Run) -> go.Figure:
    """The score that the drift test watches, its threshold, the pauses in learning, and each drift and recovery."""
    settings = [run.parameters_at(frame) for frame in (range(len(run)) if run.recipe.interventions else [0])]
    if not isinstance(settings[0], SearchParameters):
        raise InputError(f"{run.recipe.entry.title} has no test for drift.")
    relative = getattr(settings[0], "relative_drift_test", True)
    name, limit = ("strength", "lost_below") if relative else ("posterior", "drift_score")
    values, thresholds = run.series[name], np.resize([getattr(each, limit) for each in settings], len(run))
    paused, top = [Event.PAUSED in happened for happened in run.events], 1.5 if relative else 1.1

    def marks(event: Event, symbol: str) -> dict[str, object]:
        frames = frames_with(run, event)
        marker = {"symbol": symbol, "size": 11, "color": style.EVENTS[event]}
        return {
            "x": frames,
            "y": values[frames],
            "name": str(event),
            "mode": "markers",
            "marker": marker,
            "hoverinfo": "skip",
        }

    return timeline(
        run,
        periods("paused", paused, style.NEUTRAL, top),
        curve(name, values, style.OBJECT),
        curve("threshold", thresholds, style.FAILURE, "dot"),
        *overlap_curves(run),
        {**marks(Event.DRIFT, "triangle-down"), "showlegend": False},
        {**marks(Event.RECOVERY, "triangle-up"), "showlegend": False},
        height=180,
        data={name: values, "threshold": thresholds, "paused": paused, "overlap": run.overlaps},
        yaxis={"range": (0, top)},
    )


def _comparison(checks: Sequence[Check]) -> str:
    signs = {(True, True): "<", (True, False): r"\ge", (False, True): r"\ge", (False, False): "<"}
    return r", \quad ".join(
        rf"\text{{{check.name}}} = {check.value:.2f} {signs[check.below, check.passed]} {check.threshold:.2g}"
        for check in checks
    )


def recovery_panel(focus: Focus) -> Panel:
    run = focus.run
    internals = internals_of(run, focus.frame, SearchInternals)
    checks, search = internals.checks, internals.search
    equation = _comparison([check for check in checks if check.test == checks[-1].test])
    if not checks or checks[0].name == "strength":
        ratio = (
            r"\tfrac{\text{best} - \text{median}}{\text{usual}} = "
            rf"\tfrac{{{search.score:.2f} - ({search.background:.2f})}}{{{search.usual:.2f}}} ="
        )
        equation = (equation or rf"\text{{strength}} = {search.strength:.2f}").replace("=", f"= {ratio}", 1)
    off = "" if internals.model.settings.recovery else "Recovery is off in this run, so a drift changes nothing."
    return Panel(
        "When the drift test fires (▼), the tracker holds its box, stops learning and searches more widely "
        "until something passes for the target again (▲).",
        equation,
        recovery_test(run, focus.frame),
        (recovery_over_time,),
        _shapes(run, internals),
        note=START_NOTE if run.recipe.box_at(focus.frame) else off,
        stops=frames_with(run, Event.DRIFT, Event.RECOVERY),
        stop_name="drift or recovery",
    )
