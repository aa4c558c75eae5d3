"""Where the target is expected, what straying from there costs, and how the camera has moved."""

import numpy as np

from tracking.explanations.parts.common import Searched, circle, outline, result_pose, searched
from tracking.figures import style
from tracking.figures.inspection.board import HEIGHT, Board, extent, grown, key
from tracking.figures.inspection.panel import START_NOTE, Card, Focus, Panel
from tracking.figures.shapes import Line, Shape
from tracking.geometry import Box
from tracking.trackers.parts.poses import box_of, size_of


def _shapes(internals: Searched) -> list[Shape]:
    last, first = internals.before.pose, internals.searches[0]
    shapes: list[Shape] = [circle(first.origin, first.reach, style.ACCENT), outline(last, style.NEUTRAL)]
    shapes += outline(first.origin, style.ACCENT), Line([last[:2], first.origin[:2]], style.ACCENT, width=3)
    if internals.location.camera is not None:
        shapes.append(Line([last[:2], last[:2] + internals.location.camera], style.CAMERA, width=3))
    return shapes


def _window(internals: Searched) -> Box:
    first = internals.searches[0]
    reached = Box.around(*first.origin[:2], *[2 * first.reach * size_of(first.origin)] * 2)
    return grown(extent([reached, box_of(first.origin), internals.box]), 1.2)


def motion_card(focus: Focus) -> Card:
    internals = searched(focus)
    ahead = np.hypot(*(internals.searches[0].origin - internals.before.pose)[:2])
    return Card("Predict", f"{ahead:.1f} px ahead", "motion", _window(internals), _shapes(internals), "added")


def motion_panel(focus: Focus) -> Panel:
    internals, board = searched(focus), Board()
    first, camera = internals.searches[0], internals.location.camera
    wide, shapes = first.passes[0], _shapes(internals)
    title = key(("last", style.NEUTRAL), ("expected", style.ACCENT), ("found", style.OBJECT), ("camera", style.CAMERA))
    board.closeup(
        (0, 0, 330, HEIGHT),
        title,
        internals.frame,
        _window(internals),
        [*shapes, outline(result_pose(internals), style.OBJECT)],
    )
    distances = np.hypot(*(wide.poses - first.origin)[:, :2].T)
    dots = (
        {"x": distances, "y": values, "name": name, "mode": "markers", "marker": {"color": color, "size": 6}}
        for name, values, color in (
            ("score", wide.scores, style.NEUTRAL),
            ("less the prior", wide.merits, style.ACCENT),
        )
    )
    title = key(("score", style.NEUTRAL), ("less the prior", style.ACCENT))
    board.plot((344, 0, 296, HEIGHT), title, *dots, x={"title": "px from the expected place"}, left=36)
    (across, down), radius = (first.origin - internals.before.pose)[:2], first.reach * size_of(first.origin)
    moved = (
        "" if camera is None else "The search went poorly, and the camera moved by {:+.0f}, {:+.0f} px.".format(*camera)
    )
    return Panel(
        "The search starts ahead of the last box, by the recent velocity, and a particle loses some of its score for "
        "lying far from there. Steady motion gets a smaller search.",
        rf"\text{{ahead}} = ({across:+.1f}, {down:+.1f}) \text{{ px}}, \quad \text{{reach}} = "
        rf"{radius:.0f} \text{{ px}}, "
        rf"\quad \text{{prior}} \le {wide.penalties.max():.2f}",
        board.figure({"distance": distances, "score": wide.scores, "prior": wide.penalties}),
        shapes=shapes,
        note=START_NOTE if focus.started else moved,
    )
