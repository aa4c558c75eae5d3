"""One picture for each cause, made from the episode's evidence."""

from collections.abc import Callable, Mapping

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from tracking.analysis.drift import Cause, Episode
from tracking.analysis.drift.episode import Duel, Finding
from tracking.analysis.drift.spans import absences, true_boxes
from tracking.figures import style
from tracking.figures.drift.moments import closeup, cutout, enclosing
from tracking.figures.drift.updates import example_tiles
from tracking.figures.inspection.board import WIDTH, Area, Board, aspect_of, key
from tracking.figures.inspection.sheet import Tile
from tracking.figures.inspection.timelines import periods
from tracking.figures.shapes import ColorBar, Dots, Json, Line, Picture, Rect
from tracking.geometry import Box, centers
from tracking.runs import Run

HEIGHT = 320
AROUND = 25
"""Frames charted before an onset and after a loss."""

Table = Mapping[str, ArrayLike]

BOXES = key(("tracker", style.OBJECT), ("truth", style.TRUTH))
LEFT: Area = (0, 0, 270, HEIGHT)
RIGHT: Area = (285, 0, WIDTH - 285, HEIGHT)
WIDE: Area = (0, 0, 420, HEIGHT)
NARROW: Area = (432, 0, WIDTH - 432, HEIGHT)


def cause_figure(run: Run, episode: Episode, finding: Finding | None = None) -> go.Figure:
    """The evidence for an episode's cause, or for another of its findings."""
    board, finding = Board(HEIGHT), finding or episode.finding
    return board.figure(_PICTURES.get(finding.cause, _signals)(board, run, episode, finding))


def _unsampled(board: Board, run: Run, episode: Episode, finding: Finding) -> Table:
    evidence, frame = episode.evidence, finding.frame
    if evidence.particles is None:
        return _score_map(board, run, episode, finding)
    points, truth = centers(evidence.particles), centers(true_boxes(run)[frame])
    shapes = Dots(points, style.ACCENT, radius=2), Dots(truth, style.TRUTH, radius=5)
    title = f"{_heading(run, frame)}   {key(('tried', style.ACCENT))}"
    area = WIDE if evidence.duel else (0, 0, WIDTH, HEIGHT)
    closeup(board, area, title, run, frame, *shapes, around=enclosing(np.hstack([points, 0 * points])))
    if evidence.duel:
        _patches(board, NARROW, run, evidence.duel)
    return {"x": points[:, 0], "y": points[:, 1]}


def _score_map(board: Board, run: Run, episode: Episode, finding: Finding) -> Table:
    duel = episode.evidence.duel
    assert duel
    low, high = float(duel.scores.min()), float(duel.scores.max())
    colors = style.colorize(duel.scores, style.MAGNITUDE, low, high)
    colors[..., 3] = 130
    area = (*WIDE[:3], HEIGHT - 34)
    closeup(board, area, _heading(run, duel.frame), run, duel.frame, Picture(colors, duel.region), around=duel.region)
    board.color_bar(0, HEIGHT - 28, WIDE[2], ColorBar(style.MAGNITUDE, low, high), "Score of a box centred there")
    _patches(board, NARROW, run, duel)
    rows, columns = (np.indices(duel.scores.shape) + 0.5) / len(duel.scores) * duel.region.w
    return {"x": duel.region.x + columns, "y": duel.region.y + rows, "score": duel.scores}


def _size(board: Board, run: Run, episode: Episode, finding: Finding) -> Table:
    closeup(board, LEFT, _heading(run, finding.frame), run, finding.frame)
    frames = np.arange(max(2 * episode.start - episode.loss - 2 * AROUND, 0), min(episode.loss + AROUND, len(run)))
    own, truth, shown = run.boxes[frames], true_boxes(run)[frames], run.sequence.start + frames
    for side, name, top, height in ((2, "Width", 0, 130), (3, "Height", 132, HEIGHT - 132)):
        lines = _line(shown, own[:, side], style.OBJECT), _line(shown, truth[:, side], style.TRUTH, "dash")
        x = {"title": "Frame"} if top else {"visible": False}
        board.plot((RIGHT[0], top, RIGHT[2], height), f"<b>{name}</b> in pixels", *lines, x=x, left=36)
    return {"frame": shown, "w": own[:, 2], "h": own[:, 3], "true w": truth[:, 2], "true h": truth[:, 3]}


def _parting(board: Board, run: Run, episode: Episode, finding: Finding) -> Table:
    """The two paths up to the frame, and the distance between them."""
    own, truth, frame = centers(run.boxes), centers(true_boxes(run)), finding.frame
    recent = slice(max(frame - 4, 0), frame + 1)
    trails = [Line(own[recent], style.OBJECT), Line(truth[recent], style.TRUTH)]
    closeup(board, LEFT, _heading(run, frame), run, frame, *trails * (finding.cause is Cause.LEAP))
    frames = np.arange(max(episode.start - AROUND, 0), min(episode.loss + AROUND // 3, len(run)))
    shown, gaps = run.sequence.start + frames, run.center_errors[frames]
    line = _line(shown, gaps, style.ACCENT) | {"mode": "lines+markers", "marker": {"size": 5}}
    title = "<b>From the box to the target</b>, in pixels"
    board.plot(RIGHT, title, line, x={"title": "Frame"}, y={"rangemode": "tozero"}, left=36)
    return {"frame": shown, "distance": gaps}


def _bad_update(board: Board, run: Run, episode: Episode, finding: Finding) -> Table:
    evidence, first = episode.evidence, run.sequence.start
    assert evidence.margins and evidence.duel and evidence.learned
    sheet = board.sheet((0, 0, 270, 134), f"<b>Learned as the target</b> on frame {first + finding.frame}")
    sheet.tiles(example_tiles(run, evidence.learned, positive=True, most=4), aspect_of(run.step(finding.frame).box))
    _patches(board, (0, 138, 270, HEIGHT - 138), run, evidence.duel)
    frames, margins = first + np.array(list(evidence.margins)), np.array(list(evidence.margins.values()))
    colors = np.where(margins > 0, style.TRUTH, style.OBJECT)
    models = _line(frames, margins, style.NEUTRAL) | {"mode": "lines+markers", "marker": {"color": colors, "size": 8}}
    fall = slice(*np.searchsorted(frames, first + finding.frame + np.array([-1, 1])))
    blamed = _line(frames[fall], margins[fall], style.FAILURE) | {"line": {"color": style.FAILURE, "width": 5}}
    title = f"<b>The target's lead on frame {first + evidence.duel.frame}</b>   {key(('the update', style.FAILURE))}"
    x = {"title": "Scored by the model as it was after frame"}
    board.plot(
        RIGHT,
        title,
        models,
        blamed,
        x=x,
        y={"zerolinecolor": style.NEUTRAL, "rangemode": "tozero", "tickformat": "+.0%"},
        left=46,
    )
    return {"model after frame": frames, "margin": margins}


def _hidden(board: Board, run: Run, episode: Episode, finding: Finding) -> Table:
    """Where the annotation runs on, what the true box held before, during and after."""
    cover = episode.evidence.cover
    if not cover or cover.frame != finding.frame:
        return _signals(board, run, episode, finding)
    closeup(board, LEFT, _heading(run, cover.frame), run, cover.frame)
    frames, truth = np.array([cover.before, cover.frame, cover.after]), true_boxes(run)
    shown = run.sequence.start + frames
    tiles = [
        Tile(cutout(run.sequence[frame], Box(*truth[frame]), 128), style.TRUTH, f"frame {number}", f"{name} {number}")
        for frame, number, name in zip(frames, shown, ("Before", "Covered", "After"), strict=True)
    ]
    board.sheet(RIGHT, "<b>In the true box</b>").tiles(tiles, aspect_of(Box(*truth[cover.frame])))
    return {"frame": shown, "overlap": run.overlaps[frames]}


def _signals(board: Board, run: Run, episode: Episode, finding: Finding) -> Table:
    """The deciding frame, and what the tracker made of the frames around it."""
    closeup(board, LEFT, _heading(run, finding.frame), run, finding.frame)
    frames = np.arange(max(episode.start - AROUND, 0), min(episode.loss + AROUND, len(run)))
    shown, hidden = run.sequence.start + frames, absences(run)[frames]
    bands = [periods("out of sight", hidden, style.NEUTRAL, 1.03)] if hidden.any() else []
    bands = [band | {"x": band["x"] + shown[0]} for band in bands]
    lines, names = [_line(shown, run.confidences[frames], style.OBJECT)], [("confidence", style.OBJECT)]
    if not episode.suspected:
        lines.append(_line(shown, run.overlaps[frames], style.TRUTH))
        names += [("overlap", style.TRUTH), *([("out of sight", style.NEUTRAL)] if bands else [])]
    board.plot(RIGHT, key(*names), *bands, *lines, x={"title": "Frame"}, y={"range": (-0.02, 1.03)}, left=32)
    return {"frame": shown, "confidence": run.confidences[frames], "overlap": run.overlaps[frames]}


_PICTURES: dict[Cause, Callable[[Board, Run, Episode, Finding], Table]] = {
    Cause.HIDDEN: _hidden,
    Cause.SIZE: _size,
    Cause.LEAP: _parting,
    Cause.SLIDE: _parting,
    Cause.UNSAMPLED: _unsampled,
    Cause.OUTSCORED: _score_map,
    Cause.BAD_UPDATE: _bad_update,
}


def _heading(run: Run, frame: int) -> str:
    boxes = key(("tracker", style.OBJECT)) if np.isnan(true_boxes(run)[frame]).any() else BOXES
    return f"<b>Frame {run.sequence.start + frame}</b>   {boxes}"


def _patches(board: Board, area: Area, run: Run, duel: Duel) -> None:
    """The target and its rival side by side, each over its score."""
    sheet = board.sheet(area, f"<b>Scores</b> on frame {run.sequence.start + duel.frame}")
    pitch, room, aspect = sheet.window.w / 2, sheet.window.h - 48, aspect_of(duel.true_box)
    sides = (
        ("True box", style.TRUTH, duel.true_box, duel.true_score),
        ("Chosen", style.OBJECT, duel.rival_box, duel.rival_score),
    )
    for position, (name, color, box, score) in enumerate(sides):
        width = min(pitch - 12, room * aspect)
        place = Box((position + 0.5) * pitch - width / 2 - 3, 3, width, width / aspect)
        sheet.picture(cutout(run.sequence[duel.frame], box, 128), place)
        sheet.draw([Rect(place, color, width=3)])
        sheet.write(place.center[0], place.h + 16, name, "center")
        sheet.write(place.center[0], place.h + 35, f"<b>{score:.3g}</b>".replace("-", "−"), "center")


def _line(x: ArrayLike, y: ArrayLike, color: str, dash: str = "solid") -> Json:
    line = {"color": color, "width": 2.5, "dash": dash}
    return {"x": x, "y": y, "mode": "lines", "line": line, "hovertemplate": "frame %{x}: %{y:.3~g}<extra></extra>"}
