"""One frame in slow motion: sample, score, choose, learn."""

from dataclasses import dataclass, replace

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from tracking.explanations.parts.common import (
    Paper,
    Searched,
    example_outlines,
    outline,
    pose_columns,
    result_pose,
    searched,
    side_color,
)
from tracking.explanations.parts.particles import swarm_of, weight_rule
from tracking.explanations.swarm import WEIGHT_BAR
from tracking.figures import style
from tracking.figures.inspection.board import HEIGHT, Board, aspect_of, extent, grown, key, patch
from tracking.figures.inspection.catalog import view_figure
from tracking.figures.inspection.maps import signed_bar
from tracking.figures.inspection.panel import START_NOTE, Card, Focus, Panel, signed
from tracking.figures.inspection.sheet import Tile
from tracking.figures.shapes import ColorBar, Dots, Shape
from tracking.geometry import Box
from tracking.runs import Run
from tracking.trackers.parts.poses import Indices, Pose, boxes_of, size_of

SHOWN = 12
_PLACES = {
    "motion": "around the place where it expects the target",
    "flow": "where the camera's move has carried the box, since the expected place scored worse",
    "widened": "over a wider region, since the drift test has fired",
    "map": "where the confidence map points, since the drift test has fired",
    "redetection": "where a scan has found something like the remembered target",
}


@dataclass(frozen=True)
class Patch:
    pose: Pose
    color: str
    caption: str
    share: float | None = None


@dataclass(frozen=True)
class Stage:
    reading: str
    equation: str
    brief: str
    """For the diagram."""
    title: str
    shapes: list[Shape]
    subject: Box
    patches_title: str
    patches: list[Patch]
    data: dict[str, ArrayLike]
    bar: tuple[ColorBar, str] | None = None


def _some(internals: Searched) -> Indices:
    """A few particles, from the best to the worst, and more of the good ones."""
    order = np.argsort(-internals.search.passes[0].scores)
    return order[np.unique(np.geomspace(1, len(order), SHOWN + 2).round().astype(int) - 1)][-SHOWN:]


def _sample(paper: Paper, internals: Searched) -> Stage:
    search = internals.search
    wide, (x, y), radius = search.passes[0], search.origin[:2], search.reach * size_of(search.origin)
    return Stage(
        f"The tracker scatters candidate boxes, the particles, {_PLACES[search.guide]}.",
        rf"x_i \sim p(x^t \mid x^{{t-1}}): \quad {len(wide.poses)} \text{{ boxes, out to about }} {radius:.0f}"
        rf"\text{{ px from }} ({x:.0f}, {y:.0f})",
        f"{len(wide.poses)} boxes within {radius:.0f} px",
        "<b>Particle centres</b>   " + key(("expected box", style.ACCENT)),
        [Dots(wide.poses[:, :2], "#FFFFFF", radius=3), outline(search.origin, style.ACCENT, 3)],
        swarm_of(wide).extent,
        "Some candidates",
        [
            Patch(pose, style.NEUTRAL, "?")
            for pose in wide.poses[np.random.default_rng(0).permutation(_some(internals))]
        ],
        pose_columns(wide.poses),
    )


def _score(paper: Paper, internals: Searched) -> Stage:
    wide, symbol = internals.search.passes[0], paper.symbol(internals)
    order, best, bar = np.argsort(wide.scores), wide.scores.max(), signed_bar(float(np.abs(wide.scores).max()))
    return Stage(
        "The classifier scores every candidate: orange looks like the target, and blue like the background.",
        rf"\max_i {symbol}(x_i) = {best:+.2f}, \qquad \operatorname{{median}}_i {symbol}(x_i) = "
        rf"{np.median(wide.scores):+.2f}",
        f"best {signed(best)}, worst {signed(wide.scores.min())}",
        "<b>Particles by score</b>",
        [Dots(wide.poses[order, :2], values=wide.scores[order], scale=bar.scale, low=bar.low, high=bar.high, radius=4)],
        swarm_of(wide).extent,
        "The same, scored",
        [Patch(wide.poses[at], side_color(wide.scores[at] > 0), signed(wide.scores[at])) for at in _some(internals)],
        {**pose_columns(wide.poses), "score": wide.scores},
        (bar, "score"),
    )


def _choose(paper: Paper, internals: Searched) -> Stage:
    passes, (x, y) = internals.search.passes, internals.search.pose[:2]
    last, weights = passes[-1], passes[-1].weights
    heaviest = np.lexsort((-last.merits, -weights))[:SHOWN]
    if len(passes) > 1:
        reading = "Finer passes look around the best peaks, and the weighted mean of the last one places the box."
    elif last.temperature:
        reading = "Scores become weights, and the weighted mean of the particles is the new box."
    else:
        reading = "The particle with the best score is the new box."
    rule = r", \quad \sum_i w_i x_i" * bool(last.temperature)
    return Stage(
        reading,
        rf"{weight_rule(last, paper.symbol(internals))}{rule} = ({x:.1f}, {y:.1f})",
        f"{'weighted mean' if last.temperature else 'the best is'} at {x:.0f}, {y:.0f}",
        "<b>Particles by weight</b>   " + key(("the find", style.OBJECT)),
        [
            swarm_of(passes[0]).dots(4),
            *([swarm_of(last).dots(4)] if passes[1:] else []),
            outline(internals.search.pose, style.OBJECT, 3),
        ],
        swarm_of(passes[0]).extent,
        "The heaviest",
        [Patch(last.poses[at], style.OBJECT, f"{weights[at]:.2f}", weights[at]) for at in heaviest],
        {**pose_columns(last.poses), "score": last.scores, "weight": weights},
        (WEIGHT_BAR, "weight"),
    )


def _learn(paper: Paper, internals: Searched) -> Stage:
    examples = paper.examples(internals)
    if examples is None:
        return Stage(
            "Nothing is learned from this frame, so the model that scores the next one stays as it is.",
            r"0 \text{ examples: learning is " + ("paused}" if internals.model.settings.learning else "off}"),
            "nothing from this frame",
            "<b>No examples</b>",
            [outline(result_pose(internals), style.NEUTRAL, 3)],
            grown(internals.box, 2),
            "",
            [],
            {"positive": []},
        )
    poses, positive = examples
    count, shown = int(positive.sum()), [*np.flatnonzero(positive)[:4], *np.flatnonzero(~positive)[: SHOWN - 4]]
    return Stage(
        "The tracker trusts its own answer: the new box becomes an example of the target, "
        "and boxes around it become examples of the background.",
        rf"{count} \text{{ of the target}}, \quad {len(poses) - count} \text{{ of the background}}",
        f"{count} target, {len(poses) - count} background",
        "<b>Examples</b>   " + key(("target", style.OBJECT), ("background", style.BACKGROUND)),
        example_outlines(examples),
        grown(extent(boxes_of(poses)), 1.1),
        "What it is taught",
        [Patch(poses[at], side_color(positive[at]), "yes" if positive[at] else "no") for at in shown],
        {**pose_columns(poses), "positive": positive},
    )


STAGES = {"sample": _sample, "score": _score, "choose": _choose, "learn": _learn}


def frame_stage(run: Run, frame: int, stage: str = "sample") -> go.Figure:
    """One stage of a frame: "sample", "score", "choose" or "learn"."""
    return view_figure(run, frame, "stages", stage)


def stage_card(paper: Paper, focus: Focus, name: str, title: str, source: str) -> Card:
    stage = STAGES[name](paper, searched(focus))
    return Card(title, stage.brief, "stages", stage.subject, _finer(stage.shapes), source, name, idle=not stage.patches)


def _finer(shapes: list[Shape]) -> list[Shape]:
    return [replace(shape, radius=2) if isinstance(shape, Dots) else shape for shape in shapes]


def stages_panel(paper: Paper, focus: Focus) -> Panel:
    options = {name: f"{number} {name.capitalize()}" for number, name in enumerate(STAGES, 1)}
    internals, board = searched(focus), Board()
    stage = STAGES[focus.chosen(options)](paper, internals)
    board.closeup((0, 0, 400, HEIGHT - 34), stage.title, internals.frame, stage.subject, stage.shapes, dim=0.85)
    tiles = [
        Tile(
            patch(internals.frame, each.pose),
            each.color,
            "at {:.0f}, {:.0f}".format(*each.pose),
            each.caption,
            each.share,
        )
        for each in stage.patches
    ]
    if tiles:
        board.sheet((416, 0, 224, HEIGHT), f"<b>{stage.patches_title}</b>").tiles(tiles, aspect_of(internals.box))
    if stage.bar:
        board.color_bar(0, HEIGHT - 28, 400, *stage.bar)
    return Panel(
        stage.reading,
        stage.equation,
        board.figure(stage.data),
        shapes=_finer(stage.shapes),
        note=START_NOTE * focus.started,
        options=options,
        in_order=True,
    )
