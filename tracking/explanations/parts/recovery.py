"""The test for drift, the widened search, and the pauses in learning."""

from collections.abc import Sequence

import plotly.graph_objects as go

from tracking.errors import InputError
from tracking.explanations.parts.common import Searched, circle, outline, result_pose, searched
from tracking.figures import style
from tracking.figures.inspection.board import Board, extent, grown, key
from tracking.figures.inspection.panel import START_NOTE, Focus, Panel, frames_with
from tracking.figures.inspection.timelines import curve, overlap_curves, periods, timeline
from tracking.figures.shapes import Rect, Shape
from tracking.geometry import Box
from tracking.runs import Run
from tracking.trackers.parts.location import Check
from tracking.trackers.parts.poses import size_of
from tracking.trackers.protocol import Event

FIGURE_HEIGHT = 326
MOST_CHECKS = 4
_MEANINGS = {
    "presence": "presence: score and colours",
    "strength": "score against the usual",
    "evidence": "evidence from the memory",
    "bystander": "likeness to a bystander",
    "likeness": "likeness to the start box",
    "jump": "jump, in pixels",
}
_TESTS = {"drift": "Has it drifted?", "found": "Is this the target again?"}


def _shapes(internals: Searched) -> list[Shape]:
    shapes: list[Shape] = [outline(internals.before.pose, style.NEUTRAL, 3)]
    for search in internals.searches:
        usual = search.guide in ("motion", "flow")
        shapes.append(circle(search.origin, search.reach, style.ACCENT if usual else style.FAILURE))
        if not usual and search is not internals.search:
            shapes.append(outline(search.pose, style.FAILURE, label="refused"))
    return shapes


def recovery_test(run: Run, frame: int) -> go.Figure:
    """This frame's tests against their thresholds, the regions searched, and the box before and after."""
    internals, board = searched(Focus(run, frame)), Board(FIGURE_HEIGHT)
    checks, shapes = internals.location.checks, (*_shapes(internals), outline(result_pose(internals), style.OBJECT))
    title = key(("before", style.NEUTRAL), ("after", style.OBJECT), ("search", style.ACCENT), ("wider", style.FAILURE))
    regions = [
        Box.around(*each.origin[:2], *[2 * each.reach * size_of(each.origin)] * 2) for each in internals.searches
    ]
    subject = grown(extent([*regions, grown(internals.box, 1.4)]), 1.05)
    board.closeup((0, 0, 350, FIGURE_HEIGHT - 6), title, internals.frame, subject, shapes, dim=0.85)
    sheet, y = board.paper, 10.0
    drift = [check for check in checks if check.test == "drift"]
    found = [check for check in checks if check.test == "found"][len(drift) - MOST_CHECKS :]
    answers = (
        (drift, internals.location.held_at is not None or all(check.passed for check in drift), style.FAILURE),
        (found, internals.location.relocated, style.TRUTH),
    )
    for question, (own, yes, color) in zip(_TESTS.values(), answers, strict=True):
        if own:
            sheet.write(366, y, f"<b>{question}</b>  {'Yes' if yes else 'No'}")
            for check in own:
                _gauge(board, Box(366, y + 34, 268, 14), check, color)
                y += 58
            y += 30
    paused = Event.PAUSED in internals.step.events
    sheet.write(366, y, f"<b>Status:</b> {internals.step.status}, {'not ' * paused}learning")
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
    board.paper.write(
        box.x, box.y - 13, f"{_MEANINGS.get(check.name, check.name)} <b>{check.value:.2f}</b>".replace("-", "−")
    )
    board.paper.write(
        threshold, box.y + box.h + 12, f"yes {'under' if check.below else 'over'} {check.threshold:.2g}", "center"
    )


def recovery_over_time(run: Run) -> go.Figure:
    """The best score against its usual height, the pauses in learning, and each drift and recovery."""
    if "strength" not in run.series:
        raise InputError(f"{run.recipe.entry.title} has no test for drift.")
    name, values = "score against the usual", run.series["strength"]
    paused, top = [Event.PAUSED in happened for happened in run.events], 1.3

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
        *overlap_curves(run),
        {**marks(Event.DRIFT, "triangle-down"), "showlegend": False},
        {**marks(Event.RECOVERY, "triangle-up"), "showlegend": False},
        height=170,
        data={"strength": values, "paused": paused, "overlap": run.overlaps},
        yaxis={"range": (0, top)},
    )


def _comparison(checks: Sequence[Check]) -> str:
    signs = {(True, True): "<", (True, False): r"\ge", (False, True): r"\ge", (False, False): "<"}
    return r", \quad ".join(
        rf"\text{{{check.name}}} = {check.value:.2f} {signs[check.below, check.passed]} {check.threshold:.2g}"
        for check in checks
    )


def recovery_panel(focus: Focus) -> Panel:
    run, internals = focus.run, searched(focus)
    checks = internals.location.checks
    latest = [check for check in checks if check.test == checks[-1].test][-2:]
    off = "" if internals.model.settings.recovery else "Recovery is off in this run, so nothing is tested."
    return Panel(
        "When the drift test fires (▼), the tracker stops learning and searches more widely, "
        "until something passes for the target again (▲).",
        _comparison(latest) or rf"\text{{score against the usual}} = {internals.location.chosen.signals.strength:.2f}",
        recovery_test(run, focus.frame),
        (recovery_over_time,),
        _shapes(internals),
        note=START_NOTE if focus.started else off,
        stops=frames_with(run, Event.DRIFT, Event.RECOVERY),
        stop_name="drift or recovery",
    )
