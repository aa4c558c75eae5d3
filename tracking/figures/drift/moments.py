"""Close-ups of single frames, and an episode as a strip of them."""

import numpy as np
import plotly.graph_objects as go

from tracking.analysis.drift import Span
from tracking.analysis.drift.spans import absences, true_boxes
from tracking.figures import style
from tracking.figures.inspection.board import WIDTH, Area, Board
from tracking.figures.inspection.sheet import Sheet
from tracking.figures.shapes import Rect, Shape
from tracking.geometry import Box, Boxes, Frame, crop
from tracking.runs import Run

STRIP_HEIGHT = 132
BEFORE, AFTER = 8, 15


def episode_filmstrip(run: Run, episode: Span, fork: Run | None = None) -> go.Figure:
    """The episode from just before its onset to its recovery or its end, with a fork's box if one is given."""
    moments, board = _moments(run, episode), Board(STRIP_HEIGHT)
    pitch, first = WIDTH / 5, run.sequence.start
    for position, (frame, name) in enumerate(moments.items()):
        other = [Rect(fork.step(frame).box, style.run_color(1), angle=fork.angles[frame], width=4)] if fork else []
        area = position * pitch, 0, pitch - 5, STRIP_HEIGHT
        title, around = f"{name} <b>{first + frame}</b>", other[0].box if other else None
        sheet = closeup(board, area, title, run, frame, *other, around=around)
        x, y, width, height = sheet.window
        for across in (0.2, 0.5, 0.8):
            sheet.spot(x + across * width, y + height / 2, f"Go to frame {first + frame}", str(frame))
    frames = np.array(list(moments))
    return board.figure({"frame": first + frames, "moment": list(moments.values()), "overlap": run.overlaps[frames]})


def closeup(
    board: Board, area: Area, title: str, run: Run, frame: int, *under: Shape, around: Box | None = None
) -> Sheet:
    """The run's box and the true one on a frame, over any other shapes."""
    rects = [Rect(run.step(frame).box, style.OBJECT, angle=run.angles[frame], width=2.5)]
    rects.append(Rect(Box(*true_boxes(run)[frame]), style.TRUTH, dashed=True, width=2.5))
    rects = [rect for rect in rects if np.isfinite(rect.box).all()]
    boxes = [rect.box for rect in rects] + ([around] if around and np.isfinite(around).all() else [])
    subject = enclosing(np.array(boxes or [Box(0, 0, *run.sequence.size)]), 1.3)
    return board.closeup(area, title, run.sequence[frame], subject, [*under, *rects])


def cutout(frame: Frame, box: Box, side: int = 64) -> Frame:
    return crop(frame, box, (side, side))


def enclosing(boxes: Boxes, scale: float = 1.0) -> Box:
    low, high = boxes[:, :2].min(axis=0), (boxes[:, :2] + boxes[:, 2:]).max(axis=0)
    return Box.around(*(low + high) / 2, *(high - low) * scale)


def _moments(run: Run, episode: Span) -> dict[int, str]:
    """Up to five frames. Where two moments share one, the more telling name stays."""
    hidden = episode.start + np.flatnonzero(absences(run)[episode.start : episode.loss + 1])
    middle = (
        {int(hidden[len(hidden) // 2]): "Hidden"}
        if len(hidden)
        else {min(episode.loss + AFTER, (episode.loss + episode.end) // 2): "Later"}
    )
    ending = {episode.end: "End"} if episode.recovery is None else {episode.recovery: "Back"}
    named = {max(episode.start - BEFORE, 0): "Before", **middle, **ending, episode.start: "Onset"}
    named[episode.loss] = "Onset" if episode.loss == episode.start else "Doubt" if episode.suspected else "Loss"
    return dict(sorted(named.items()))
