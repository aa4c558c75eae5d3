"""One frame in slow motion: sample, score, choose, learn."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from tracking.explanations.parts.maps import score_bar
from tracking.explanations.parts.particles import WEIGHT_BAR, Swarm, weight_equation, weighted_passes
from tracking.figures import style
from tracking.figures.inspection.board import HEIGHT, Board, aspect_of, key, patch
from tracking.figures.inspection.panel import START_NOTE, Focus, Panel, check_choice, internals_of, signed
from tracking.figures.inspection.sheet import Tile
from tracking.figures.shapes import ColorBar, Dots, Rect, Shape
from tracking.geometry import Box, Boxes
from tracking.runs import Run
from tracking.trackers.protocol import Event
from tracking.trackers.search.poses import Indices, Pose, Poses, box_of, size_of
from tracking.trackers.search.records import SearchInternals

Searched = SearchInternals[Any, Any]

SHOWN = 12
_PLACES = {
    "motion": "around the place where it expects the target",
    "flow": "where optical flow has carried the box, since the expected place scored worse",
    "roaming": "over one more part of the picture, since the target has long been lost",
}


@dataclass(frozen=True)
class Stage:
    reading: str
    equation: str
    title: str
    shapes: list[Shape]
    tiles_title: str
    tiles: list[Tile]
    data: dict[str, ArrayLike]
    bar: ColorBar | None = None
    bar_title: str = ""
    subject: Box | None = None
    """What the picture must hold, if not the particles."""


def outline(pose: Pose, color: str, width: float = 2, **options: Any) -> Rect:
    return Rect(box_of(pose), color, angle=float(pose[4]), width=width, **options)


def is_recovering(internals: Searched) -> bool:
    return any(check.test == "found" for check in internals.checks)


def is_held(internals: Searched) -> bool:
    """Whether the result is elsewhere than the best box found."""
    return not np.allclose(internals.pose[:2], internals.search.pose[:2])


def pose_columns(poses: Poses) -> dict[str, ArrayLike]:
    return dict(zip(("centre x", "centre y", "w", "h", "angle"), poses.T, strict=True))


def _some(internals: Searched) -> Indices:
    """A few particles, from the best to the worst, and more of the good ones."""
    order = np.argsort(-internals.search.passes[0].scores)
    return order[np.unique(np.geomspace(1, len(order), SHOWN + 2).round().astype(int) - 1)][-SHOWN:]


def _sample(run: Run, internals: Searched) -> Stage:
    search = internals.search
    poses, (x, y) = search.passes[0].poses, search.origin[:2]
    shown = poses[np.random.default_rng(0).permutation(_some(internals))]
    radius = search.reach * size_of(search.origin)
    return Stage(
        f"The tracker scatters candidate boxes, the particles, {_PLACES[search.guide]}.",
        rf"x_i \sim p(x^t \mid x^{{t-1}}): \quad {len(poses)} \text{{ boxes, out to about }} {radius:.0f}"
        rf"\text{{ px from }} ({x:.0f}, {y:.0f})",
        "<b>Particle centres</b>   " + key(("expected box", style.ACCENT)),
        [Dots(poses[:, :2], "#FFFFFF", radius=3), outline(search.origin, style.ACCENT, 3)],
        "<b>Some candidates</b>",
        [Tile(patch(internals.frame, pose), style.NEUTRAL, f"at {pose[0]:.0f}, {pose[1]:.0f}", "?") for pose in shown],
        pose_columns(poses),
    )


def _score(run: Run, internals: Searched) -> Stage:
    wide, bar = internals.search.passes[0], score_bar(run)
    order, best = np.argsort(wide.scores), wide.scores.max()
    tiles = [
        Tile(patch(internals.frame, pose), side_color(score > 0), f"score {signed(score, 3)}", signed(score))
        for pose, score in zip(wide.poses[_some(internals)], wide.scores[_some(internals)], strict=True)
    ]
    return Stage(
        "The classifier scores every candidate: orange looks like the target, and blue like the background.",
        rf"\max_i F(x_i) = {best:+.2f}, \qquad \operatorname{{median}}_i F(x_i) = {np.median(wide.scores):+.2f}",
        "<b>Particles by score</b>",
        [Dots(wide.poses[order, :2], values=wide.scores[order], scale=bar.scale, low=bar.low, high=bar.high, radius=4)],
        "<b>The same, scored</b>",
        tiles,
        {**pose_columns(wide.poses), "score": wide.scores},
        bar,
        "score",
    )


def _choose(run: Run, internals: Searched) -> Stage:
    passes = weighted_passes(internals)
    last, (x, y) = list(passes.values())[-1], internals.search.pose[:2]
    heaviest = np.lexsort((-last.merits, -last.weights))[:SHOWN]
    tiles = [
        Tile(patch(internals.frame, pose), style.OBJECT, f"weight {weight:.3g}", f"{weight:.2f}", weight)
        for pose, weight in zip(last.poses[heaviest], last.weights[heaviest], strict=True)
    ]
    rule = r"\sum_i w_i x_i =" if last.temperature else r"\text{at }"
    if len(passes) > 1:
        reading = "Finer passes look around the best peaks, and the weighted mean of the last one places the box."
    elif last.temperature:
        reading = "Scores become weights, and the weighted mean of the particles is the new box."
    else:
        reading = "The particle with the best score is the new box."
    return Stage(
        reading,
        rf"{weight_equation(last)}, \quad {rule} ({x:.1f}, {y:.1f})",
        "<b>Particles by weight</b>   " + key(("best box", style.OBJECT)),
        [*(Swarm.of(internals, stage).dots(4) for stage in passes), outline(internals.search.pose, style.OBJECT, 3)],
        "<b>The heaviest</b>",
        tiles,
        {**pose_columns(last.poses), "score": last.scores, "weight": last.weights},
        WEIGHT_BAR,
        "weight",
    )


def _learn(run: Run, internals: Searched) -> Stage:
    examples = internals.examples
    if examples is None:
        return Stage(
            "Nothing is learned from this frame, so the model that scores the next one stays as it is.",
            rf"\text{{learning is paused, at }} {internals.search.strength:.2f} \times \text{{the usual score}}",
            "<b>No examples</b>",
            [outline(internals.pose, style.NEUTRAL, 3)],
            "",
            [],
            {"positive": []},
        )
    positives, negatives = examples.poses[examples.positive], examples.poses[~examples.positive]
    shown = [(pose, True) for pose in positives[:4]] + [(pose, False) for pose in negatives[: SHOWN - 4]]
    rebuilt = r"\text{, and the model is rebuilt}" if Event.UPDATE in internals.step.events else ""
    return Stage(
        "The tracker trusts its own answer: the new box becomes an example of the target, "
        "and boxes around it become examples of the background.",
        rf"{len(positives)} \text{{ with }} y = +1, \quad {len(negatives)} \text{{ with }} y = -1 {rebuilt}",
        "<b>Examples</b>   " + key(("target", style.OBJECT), ("background", style.BACKGROUND)),
        example_outlines(internals),
        "<b>What it is taught</b>",
        [
            Tile(patch(internals.frame, pose), side_color(positive), f"y = {label}", label)
            for pose, positive in shown
            for label in [signed(2 * positive - 1, 0)]
        ],
        {**pose_columns(examples.poses), "positive": examples.positive},
        subject=_around(examples.boxes),
    )


def _around(boxes: Boxes) -> Box:
    low, high = boxes[:, :2].min(axis=0), (boxes[:, :2] + boxes[:, 2:]).max(axis=0)
    return Box.around(*(low + high) / 2, *1.1 * (high - low))


STAGES = {"sample": _sample, "score": _score, "choose": _choose, "learn": _learn}


def side_color(positive: bool | np.bool_) -> str:
    return style.OBJECT if positive else style.BACKGROUND


def example_outlines(internals: Searched) -> list[Shape]:
    """Positives come last, and so lie on top."""
    if internals.examples is None:
        return []
    pairs = list(zip(internals.examples.poses, internals.examples.positive, strict=True))
    return [outline(pose, side_color(positive), 2 if len(pairs) < 12 else 1) for pose, positive in reversed(pairs)]


def frame_stage(run: Run, frame: int, stage: str = "sample") -> go.Figure:
    """One stage of a frame: "sample", "score", "choose" or "learn"."""
    check_choice("stage", stage, list(STAGES))
    internals = internals_of(run, frame, SearchInternals)
    return _figure(internals, STAGES[stage](run, internals))


def _figure(internals: Searched, stage: Stage) -> go.Figure:
    board = Board()
    subject = stage.subject or Swarm.of(internals).extent
    board.closeup((0, 0, 400, HEIGHT - 34), stage.title, internals.frame, subject, stage.shapes, dim=0.85)
    board.sheet((416, 0, 224, HEIGHT), stage.tiles_title).tiles(stage.tiles, aspect_of(internals.box))
    if stage.bar:
        board.color_bar(0, HEIGHT - 28, 400, stage.bar, stage.bar_title)
    return board.figure(stage.data)


def stages_panel(focus: Focus) -> Panel:
    options = {name: f"{number} {name.capitalize()}" for number, name in enumerate(STAGES, 1)}
    internals = internals_of(focus.run, focus.frame, SearchInternals)
    stage = STAGES[focus.chosen(options)](focus.run, internals)
    note = "The target was lost, so the search is wider." if is_recovering(internals) else ""
    return Panel(
        stage.reading,
        stage.equation,
        _figure(internals, stage),
        shapes=[replace(shape, radius=2) if isinstance(shape, Dots) else shape for shape in stage.shapes],
        note=START_NOTE if focus.run.recipe.box_at(focus.frame) else note,
        options=options,
        in_order=True,
    )
