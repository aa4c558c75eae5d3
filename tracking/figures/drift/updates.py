"""The audit of a run's updates: all of them over time, and one with its examples."""

import numpy as np
import plotly.graph_objects as go

from tracking.analysis.drift import Update, audit_updates
from tracking.analysis.drift.examples import Learned
from tracking.analysis.drift.spans import absences, has_truth, true_boxes
from tracking.figures import style
from tracking.figures.drift.moments import cutout
from tracking.figures.inspection.board import WIDTH, Board, aspect_of
from tracking.figures.inspection.sheet import Tile
from tracking.figures.shapes import Dots, Rect, Shape
from tracking.geometry import Box, centers
from tracking.runs import Run

MOST_TILES = 12
EXAMPLES_HEIGHT = 250


def update_timeline(run: Run) -> go.Figure:
    """For every update, how wrong its examples were, above how it moved the target's margin."""
    updates = audit_updates(run)
    first, changes = run.sequence.start, np.array([each.margin_change for each in updates])
    frames = [first + each.frame for each in updates]
    colors = np.where(changes < 0, style.FAILURE, style.TRUTH)
    width = max(np.median(np.diff(frames)) * 0.8 if frames[1:] else 1, len(run) / 400)
    traces = [
        go.Bar(
            x=frames,
            y=changes,
            name="change of the lead",
            marker_color=colors,
            marker_line_width=0,
            width=width,
            showlegend=False,
        )
    ]
    axes = {"yaxis": {"title": "Δ lead", "tickformat": "+.0%", "nticks": 4}}
    if has_truth(run):
        mistakes = (
            ("background in the positives", style.OBJECT, [each.background_in_positives for each in updates]),
            ("target in the negatives", style.BACKGROUND, [each.target_in_negatives for each in updates]),
        )
        traces += [
            go.Scatter(x=frames, y=shares, name=name, mode="lines", line_color=color, yaxis="y2")
            for name, color, shares in mistakes
        ]
        axes["yaxis"]["domain"] = (0, 0.44)
        axes["yaxis2"] = {"domain": (0.52, 1), "range": (-0.03, 1.03), "tickformat": ".0%", "dtick": 0.5}
    if blamed := [place for place, each in enumerate(updates) if each.blamed]:
        marker = {"color": style.ACCENT, "size": 11, "symbol": "diamond"}
        traces.append(
            go.Scatter(x=np.take(frames, blamed), y=changes[blamed], name="to blame", mode="markers", marker=marker)
        )
    xaxis = {"range": (first - 0.5, first + len(run) - 0.5)}
    return style.figure(*traces, height=200, hovermode="x unified", hoversubplots="axis", xaxis=xaxis, **axes)


def update_examples(run: Run, update: Update) -> go.Figure:
    """What one update learned as the target and as the background, with how much of each really was the target."""
    learned, aspect, half = update.learned, aspect_of(run.step(update.frame).box), EXAMPLES_HEIGHT // 2
    rows = 1 if learned.positive.all() else 2
    board = Board(rows * half)
    sides = (
        (True, "the target", update.background_in_positives, "background"),
        (False, "background", update.target_in_negatives, "the target"),
    )
    for row, (positive, name, mistaken, other) in enumerate(sides[:rows]):
        count = int((learned.positive == positive).sum())
        title = f"<b>Learned as {name}</b>: {count} example{'s' * (count != 1)}"
        title += "" if np.isnan(mistaken) else f". Really {other}: <b>{mistaken:.0%}</b> of their area"
        tiles = example_tiles(run, learned, positive, MOST_TILES if aspect < 1.3 else 8)
        board.sheet((0, row * half, WIDTH, half), title).tiles(tiles, aspect)
    columns = dict(zip("xywh", learned.boxes.T, strict=True))
    frames, shares = run.sequence.start + learned.frames, learned.target_shares(true_boxes(run), absences(run))
    return board.figure({"frame": frames, "positive": learned.positive, **columns, "share on the target": shares})


def example_tiles(run: Run, learned: Learned, positive: bool, most: int) -> list[Tile]:
    """An even choice from one side's examples, the most mistaken first, each over the share of it that is wrong."""
    shares = learned.target_shares(true_boxes(run), absences(run))
    wrong = 1 - shares if positive else shares
    side = np.flatnonzero(learned.positive == positive)
    side = side[np.argsort(-wrong[side], kind="stable")]
    chosen = side[np.unique(np.linspace(0, len(side) - 1, min(most, len(side))).round().astype(int))]
    pixels = {frame: run.sequence[frame] for frame in np.unique(learned.frames[chosen])}
    tiles = []
    for example in chosen:
        frame, share = learned.frames[example], wrong[example]
        caption = "" if np.isnan(share) else f"{share:.0%}"
        tip = f"frame {run.sequence.start + frame}" + (
            caption and f": {caption} {'background' if positive else 'target'}"
        )
        color = style.OBJECT if positive else style.BACKGROUND
        tiles.append(Tile(cutout(pixels[frame], Box(*learned.boxes[example])), color, tip, caption))
    return tiles


def example_shapes(learned: Learned, frame: int) -> list[Shape]:
    """The examples cut from one frame: as boxes, or as their centres where boxes would hide the target."""
    here, shapes = learned.frames == frame, list[Shape]()
    for side, color in ((here & ~learned.positive, style.BACKGROUND), (here & learned.positive, style.OBJECT)):
        if here.sum() > MOST_TILES:
            shapes.append(Dots(centers(learned.boxes[side]), color, radius=2))
        else:
            shapes += [Rect(Box(*box), color, width=1.5) for box in learned.boxes[side]]
    return shapes
