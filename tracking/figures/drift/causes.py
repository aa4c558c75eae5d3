"""One picture for each cause, made from the episode's evidence."""

from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from tracking.analysis.drift import Cause, Episode
from tracking.analysis.drift.audit import learned_on
from tracking.analysis.drift.episode import Duel
from tracking.analysis.drift.scoring import replayed
from tracking.analysis.drift.spans import absences, true_boxes
from tracking.figures import style
from tracking.figures.drift.moments import closeup, enclosing
from tracking.figures.drift.updates import example_tiles
from tracking.figures.inspection.board import WIDTH, Area, Board, aspect_of, key, patch
from tracking.figures.inspection.mkb.names import SVM_TITLES
from tracking.figures.inspection.panel import signed
from tracking.figures.inspection.timelines import periods
from tracking.figures.shapes import Dots, Json, Rect
from tracking.geometry import centers
from tracking.runs import Run
from tracking.trackers.mkb.parameters import SVM_NAMES
from tracking.trackers.search.poses import pose_of

HEIGHT = 320
SHOWN_PARTS = 10
AROUND = 25
"""Frames charted before an onset and after a loss."""

Table = Mapping[str, ArrayLike]

BOXES = key(("tracker", style.OBJECT), ("truth", style.TRUTH))
LEFT: Area = (0, 0, 270, HEIGHT)
RIGHT: Area = (285, 0, WIDTH - 285, HEIGHT)


def cause_figure(run: Run, episode: Episode) -> go.Figure:
    """The evidence for an episode's cause."""
    board = Board(HEIGHT)
    by_cause = {Cause.UNSAMPLED: _unsampled, Cause.SIZE: _size, Cause.BAD_UPDATE: _bad_update}
    signals = episode.cause in (Cause.HIDDEN, Cause.DISTRUSTED) or episode.evidence.duel is None
    return board.figure(by_cause.get(episode.cause, _signals if signals else _outscored)(board, run, episode))


def _unsampled(board: Board, run: Run, episode: Episode) -> Table:
    evidence = episode.evidence
    assert evidence.particles is not None
    points, truth = centers(evidence.particles), centers(true_boxes(run)[evidence.frame])
    shapes = Dots(points, style.ACCENT, radius=2), Dots(truth, style.TRUTH, radius=5)
    title = f"<b>Frame {evidence.frame}</b>   {key(('candidates’ centres', style.ACCENT))}   {BOXES}"
    area = (0, 0, 420 if evidence.duel else WIDTH, HEIGHT)
    closeup(board, area, title, run, evidence.frame, *shapes, around=enclosing(np.hstack([points, 0 * points])))
    if evidence.duel:
        _patches(board, (432, 0, WIDTH - 432, HEIGHT), run, evidence.frame, evidence.duel)
    return {"x": points[:, 0], "y": points[:, 1]}


def _outscored(board: Board, run: Run, episode: Episode) -> Table:
    duel = episode.evidence.duel
    assert duel
    frame, tall = episode.evidence.frame, aspect_of(duel.true_box) < 0.7
    height = HEIGHT if tall else min(80 + 113 / aspect_of(duel.true_box), 185)
    _patches(board, (0, 0, 250, height), run, frame, duel)
    if not tall:
        closeup(board, (0, height, 244, HEIGHT - height), "", run, frame)
    leaning, svms = duel.rival_parts - duel.true_parts, duel.names == SVM_NAMES
    voting = np.flatnonzero((duel.rival_parts != 0) | (duel.true_parts != 0))
    shown = voting[np.argsort(-np.abs(leaning[voting]), kind="stable")[: len(SVM_NAMES) if svms else SHOWN_PARTS]]
    shown = shown[np.argsort(leaning[shown])]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": leaning[shown],
        "y": np.array(SVM_TITLES if svms else duel.names)[shown],
        "marker": {"color": np.where(leaning[shown] > 0, style.OBJECT, style.TRUTH)},
        "hovertemplate": "%{y}: %{x:+.3f}<extra></extra>",
    }
    voters = voting if svms else voting[voting < len(leaning) - 1]
    title = f"<b>{(leaning[voters] > 0).sum()} of {len(voters)} {'SVMs' if svms else 'weak classifiers'}</b>"
    title += " preferred the wrong box"
    limit = 1.1 * float(np.abs(leaning).max())
    x = {"title": "← for the target      for the wrong box →", "range": (-limit, limit), "nticks": 5}
    board.plot((262, 0, WIDTH - 262, HEIGHT), title, bars, x=x, y={"dtick": 1}, left=92 if svms else 124)
    return {"part": duel.names, "target": duel.true_parts, "wrong box": duel.rival_parts}


def _size(board: Board, run: Run, episode: Episode) -> Table:
    closeup(board, LEFT, f"<b>Frame {episode.loss}</b>   {BOXES}", run, episode.loss)
    frames = np.arange(max(2 * episode.start - episode.loss - 2 * AROUND, 0), min(episode.loss + AROUND, len(run)))
    own, truth = run.boxes[frames], true_boxes(run)[frames]
    for side, name, top, height in ((2, "Width", 0, 130), (3, "Height", 132, HEIGHT - 132)):
        lines = _line(frames, own[:, side], style.OBJECT), _line(frames, truth[:, side], style.TRUTH, "dash")
        x = {"title": "Frame"} if top else {"visible": False}
        board.plot((RIGHT[0], top, RIGHT[2], height), f"<b>{name}</b> in pixels", *lines, x=x, left=36)
    return {"frame": frames, "w": own[:, 2], "h": own[:, 3], "true w": truth[:, 2], "true h": truth[:, 3]}


def _bad_update(board: Board, run: Run, episode: Episode) -> Table:
    evidence = episode.evidence
    assert evidence.margins and evidence.duel and evidence.update is not None
    update, learned = evidence.update, learned_on(replayed(run, evidence.update))
    assert learned
    tiles = example_tiles(run, learned, positive=True, most=4)
    sheet = board.sheet((0, 0, 270, 134), f"<b>Learned as the target</b> on frame {update}")
    sheet.tiles(tiles, aspect_of(run.step(update).box))
    _patches(board, (0, 138, 270, HEIGHT - 138), run, evidence.frame, evidence.duel)
    frames, margins = np.array(list(evidence.margins)), np.array(list(evidence.margins.values()))
    colors = np.where(margins > 0, style.TRUTH, style.OBJECT)
    models = _line(frames, margins, style.NEUTRAL) | {"mode": "lines+markers", "marker": {"color": colors, "size": 8}}
    fall = slice(*np.searchsorted(frames, [update - 1, update + 1]))
    blamed = _line(frames[fall], margins[fall], style.FAILURE) | {"line": {"color": style.FAILURE, "width": 5}}
    title = f"<b>The target's lead on frame {evidence.frame}</b>   {key(('the update', style.FAILURE))}"
    x = {"title": "Scored by the model as it was after frame"}
    board.plot(RIGHT, title, models, blamed, x=x, y={"zerolinecolor": style.NEUTRAL, "rangemode": "tozero"}, left=40)
    return {"model after frame": frames, "margin": margins}


def _signals(board: Board, run: Run, episode: Episode) -> Table:
    """The deciding frame, and what the tracker made of the frames around it."""
    frame = episode.evidence.frame
    legend = key(("tracker", style.OBJECT)) if episode.suspected else BOXES
    closeup(board, LEFT, f"<b>Frame {frame}</b>   {legend}", run, frame)
    frames = np.arange(max(episode.start - AROUND, 0), min(episode.loss + AROUND, len(run)))
    hidden = absences(run) & np.isin(np.arange(len(run)), frames)
    bands = [periods("out of sight", hidden, style.NEUTRAL, 1.03)] if hidden.any() else []
    lines, names = [_line(frames, run.confidences[frames], style.OBJECT)], [("confidence", style.OBJECT)]
    if not episode.suspected:
        lines.append(_line(frames, run.overlaps[frames], style.TRUTH))
        names += [("overlap", style.TRUTH), *([("out of sight", style.NEUTRAL)] if bands else [])]
    board.plot(RIGHT, key(*names), *bands, *lines, x={"title": "Frame"}, y={"range": (-0.02, 1.03)}, left=32)
    return {"frame": frames, "confidence": run.confidences[frames], "overlap": run.overlaps[frames]}


def _patches(board: Board, area: Area, run: Run, frame: int, duel: Duel) -> None:
    """The target and its rival side by side, each over its score."""
    sheet, pixels = board.sheet(area, f"<b>Scores</b> on frame {frame}"), run.sequence[frame]
    pitch, room = sheet.window.w / 2, sheet.window.h - 48
    aspect = aspect_of(duel.true_box)
    sides = (
        ("Target", style.TRUTH, duel.true_box, duel.true_score),
        ("Chosen", style.OBJECT, duel.rival_box, duel.rival_score),
    )
    for position, (name, color, box, score) in enumerate(sides):
        width = min(pitch - 12, room * aspect)
        place = box._replace(x=(position + 0.5) * pitch - width / 2 - 3, y=3, w=width, h=width / aspect)
        sheet.picture(patch(pixels, pose_of(box, run.angles[frame]), 128), place)
        sheet.draw([Rect(place, color, width=3)])
        sheet.write(place.center[0], place.h + 16, name, "center")
        sheet.write(place.center[0], place.h + 35, f'<b style="font-size:1.3em">{signed(score)}</b>', "center")


def _line(x: ArrayLike, y: ArrayLike, color: str, dash: str = "solid") -> Json:
    line = {"color": color, "width": 2.5, "dash": dash}
    return {"x": x, "y": y, "mode": "lines", "line": line, "hovertemplate": "frame %{x}: %{y:.3~g}<extra></extra>"}
