"""What moves against the background, which the confidence takes into account."""

import numpy as np
import plotly.graph_objects as go

from tracking.explanations.parts.common import outline, result_pose, searched
from tracking.figures import style
from tracking.figures.inspection.board import Board, key
from tracking.figures.inspection.maps import heatmap
from tracking.figures.inspection.panel import Focus, Panel
from tracking.figures.inspection.timelines import curve, overlap_curves, timeline
from tracking.figures.shapes import ColorBar
from tracking.runs import Run

FIGURE_HEIGHT = 326
BAR = ColorBar(style.MAGNITUDE, 0, 1, "with the background", "against it")


def movement_panel(focus: Focus) -> Panel:
    internals, board = searched(focus), Board(FIGURE_HEIGHT)
    movement, mobility = internals.decision.movement, internals.track.mobility
    box, area = outline(result_pose(internals), style.OBJECT), mobility.surroundings.box
    board.closeup(
        (0, 0, 310, 290), "<b>Surroundings</b>   " + key(("result", style.OBJECT)), internals.frame, area, [box]
    )
    shown = heatmap(movement.moving, movement.box, "movement", BAR) if movement else None
    if shown:
        board.sheet((330, 0, 310, 290), "<b>What moves</b>", shown.box).draw([shown, box])
        board.color_bar(335, 298, 300, BAR)
    now = rf"\text{{now}} = {movement.contrast:.2f}, \quad " if movement else ""
    return Panel(
        "Once the background's own move is taken out, what still changes is moving. A box whose content used to move, "
        "and no longer does, may have settled on the background, so the confidence falls.",
        rf"{now}\text{{lately}} = {mobility.recent:.2f}, \quad \text{{usually}} = {mobility.usual:.2f}",
        board.figure({"now": [movement.contrast if movement else np.nan], "lately": [mobility.recent]}),
        (movement_over_time,),
        map=shown,
        note="" if movement else "It is measured on every second frame, while the target is held.",
    )


def movement_over_time(run: Run) -> go.Figure:
    curves = curve("movement", run.series["movement"], style.ACCENT), curve("confidence", run.confidences, style.OBJECT)
    data = {"movement": run.series["movement"], "confidence": run.confidences, "overlap": run.overlaps}
    return timeline(run, *curves, *overlap_curves(run), height=170, data=data, yaxis={"range": (-0.1, 1.05)})
