"""The cues for the box's size: the spread of its points, a template, and its outline in the object map."""

import math

import numpy as np

from tracking.explanations.parts.common import Searched, outline, searched, upright
from tracking.figures import style
from tracking.figures.inspection.board import HEIGHT, Board, grown, key
from tracking.figures.inspection.maps import heatmap, translucent
from tracking.figures.inspection.panel import START_NOTE, Card, Focus, Panel
from tracking.figures.inspection.probe import map_figure
from tracking.figures.shapes import ColorBar, Dots, Heatmap, Json, Line, Shape
from tracking.trackers.parts.outline import CUES, OFFSETS, SIDES, SPAN
from tracking.trackers.parts.poses import box_of
from tracking.trackers.parts.sizing import Sizing

OBJECT_BAR = ColorBar(style.SIGNED, -1, 1, "−1 background", "+1 target")
_BEFORE_AND_AFTER = key(("as found", style.NEUTRAL), ("resized", style.OBJECT))


def _boxes(sizing: Sizing) -> list[Shape]:
    return [outline(sizing.before, style.NEUTRAL), outline(sizing.outlined, style.OBJECT)]


def _points(sizing: Sizing) -> list[Shape]:
    if not sizing.stretch:
        return []
    moves = zip(sizing.stretch.starts, sizing.stretch.ends, strict=True)
    return [*(Line([start, end], style.ACCENT) for start, end in moves), Dots(sizing.stretch.ends, "#FFFFFF", radius=2)]


def _percent(logarithm: float) -> str:
    return rf"{100 * math.expm1(logarithm):+.1f}\%"


def _unsized(focus: Focus, reading: str) -> Panel:
    held = searched(focus).location.held_at is not None
    return Panel(
        reading, note=START_NOTE if focus.started else "The box is held, at its size." if held else "It is off here."
    )


def size_card(focus: Focus, view: str) -> Card:
    internals = searched(focus)
    sizing, window = internals.decision.sizing, grown(internals.box, 1.4)
    if not sizing:
        return Card("Resize", "not on this frame", view, window, source="added", idle=True)
    numbers = "width {:+.1%}, height {:+.1%}".format(*(sizing.outlined / np.maximum(sizing.before, 1e-9))[2:4] - 1)
    return Card("Resize", numbers, view, window, [*_points(sizing), *_boxes(sizing)], "added")


def size_panel(focus: Focus) -> Panel:
    internals, board = searched(focus), Board()
    reading = (
        "The box grows as the points inside it spread apart, and then toward the size and proportions at which it best "
        "matches a template of the target."
    )
    sizing = internals.decision.sizing
    if not (sizing and sizing.match):
        return _unsized(focus, reading)
    match, stretch = sizing.match, sizing.stretch
    shapes = [*_points(sizing), *_boxes(sizing)]
    board.closeup(
        (0, 0, 370, HEIGHT),
        f"{_BEFORE_AND_AFTER}   {key(('moves', style.ACCENT))}",
        internals.frame,
        grown(internals.box, 1.3),
        shapes,
    )
    widths = 100 * (match.poses[:, 2].reshape(2, -1) / match.poses[len(match.poses) // 4, 2] - 1)
    for row, (title, x, y) in enumerate(
        zip(("size", "proportions"), widths, match.correlations.reshape(2, -1), strict=True)
    ):
        line = {"x": x, "y": y, "mode": "lines+markers", "line": {"color": style.ACCENT}, "hoverinfo": "x+y"}
        board.plot(
            (384, row * HEIGHT / 2, 256, HEIGHT / 2 - 6),
            f"<b>Match, by {title}</b>",
            line,
            x={"title": "Width, %"},
            left=50,
        )
    total = math.log(sizing.outlined[2:4].prod() / sizing.before[2:4].prod()) / 2
    flow = rf"\text{{points }} {_percent(stretch.scale)}, \quad " if stretch else ""
    return Panel(
        reading,
        rf"{flow}\text{{template }} {_percent(match.change[0])}, \quad \text{{in all }} {_percent(total)}",
        board.figure({"w": match.poses[:, 2], "h": match.poses[:, 3], "correlation": match.correlations}),
        shapes=shapes,
        note=f"{stretch.agreement:.0%} of the points moved as one." if stretch else "",
    )


def outline_panel(focus: Focus) -> Panel:
    internals, board = searched(focus), Board()
    reading = "Each side of the box moves to where the target seems to end, by four cues. Choose one to see its map."
    sizing = internals.decision.sizing
    if not (sizing and sizing.outline):
        return _unsized(focus, reading)
    found, window = sizing.outline, grown(box_of(sizing.before), SPAN)
    options = {cue: cue.capitalize() for cue in CUES}
    cue = focus.chosen(options)
    shown = heatmap(found.cues[CUES.index(cue)], window, cue)
    board.closeup(
        (0, 0, 370, HEIGHT - 34), _BEFORE_AND_AFTER, internals.frame, window, [translucent(shown), *_boxes(sizing)]
    )
    board.color_bar(0, HEIGHT - 28, 370, shown.bar, cue)
    for row, (side, chances) in enumerate(zip(SIDES, found.chances, strict=True)):
        bars = {"type": "bar", "x": 100 * OFFSETS, "y": chances, "marker": {"color": style.ACCENT}, "hoverinfo": "x+y"}
        x: Json = {"zerolinecolor": style.NEUTRAL, "zeroline": True} | (
            {"title": "Outward, % of the box"} if row == 3 else {}
        )
        board.plot(
            (384, row * 118, 256, 114 + 24 * (row == 3)),
            f"<b>Where the {side} side belongs</b>",
            bars,
            x=x,
            y={"nticks": 3},
            left=36,
        )
    return Panel(
        reading,
        r", \;".join(rf"\text{{{side} }} {100 * move:+.0f}\%" for side, move in zip(SIDES, found.moves, strict=True)),
        board.figure({"offset": OFFSETS, **dict(zip(SIDES, found.chances, strict=True))}),
        shapes=_boxes(sizing),
        map=shown,
        options=options,
    )


def object_heatmap(internals: Searched) -> Heatmap:
    planes = internals.search.scorer.planes
    values, box = upright(planes.object_map, planes.region, np.nan)
    return heatmap(values, box, "object map", OBJECT_BAR)


def object_panel(focus: Focus) -> Panel:
    shown = object_heatmap(searched(focus))
    return Panel(
        "A pixel is orange if its colour has been seen more on the target than around it. The features see this map, "
        "and count gradients for more where it is orange.",
        rf"\tfrac{{p_\text{{on}} - p_\text{{around}}}}{{p_\text{{on}} + p_\text{{around}}}} > 0 \text{{ on }}"
        rf" {100 * np.mean(np.asarray(shown.values) > 0):.0f}\% \text{{ of the region}}",
        map_figure(focus, shown),
        map=shown,
    )
