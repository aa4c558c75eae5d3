"""The positive and negative bags, and what the instance weights change."""

import numpy as np
import plotly.graph_objects as go

from tracking.explanations.parts.stages import example_outlines, pose_columns
from tracking.figures import style
from tracking.figures.inspection.board import HEIGHT, Board, aspect_of, key, patch
from tracking.figures.inspection.panel import Focus, Panel, internals_of, last_learned, signed, truth_at
from tracking.figures.inspection.sheet import Tile
from tracking.figures.shapes import Json
from tracking.geometry import overlap
from tracking.runs import Run
from tracking.trackers.wmil.learning import Bags
from tracking.trackers.wmil.tracker import WmilInternals


def latest_bags(run: Run, frame: int) -> tuple[WmilInternals, Bags]:
    """This frame's, or while learning is paused, the last that there were."""
    internals = internals_of(run, last_learned(run, frame), WmilInternals)
    assert internals.bags
    return internals, internals.bags


def paused_note(focus: Focus, internals: WmilInternals) -> str:
    return "" if internals.index == focus.frame else f"Learning is paused. This is frame {internals.index}."


def training_bags(run: Run, frame: int) -> go.Figure:
    """The positive bag with its weights, the negative bag, and what uniform weights would have given."""
    internals, bags = latest_bags(run, frame)
    relearned = internals.relearned(instance_weights=False)
    assert internals.examples and relearned
    board, poses, count, aspect = Board(), internals.examples.poses, len(bags.weights), aspect_of(internals.box)
    order = np.argsort(-bags.weights, kind="stable")
    positives = [
        Tile(
            patch(internals.frame, pose, 48),
            style.OBJECT,
            tip,
            f"{weight:.3f}" * (count <= 16),
            weight / bags.weights.max(),
        )
        for pose, weight, response in zip(poses[order], bags.weights[order], bags.responses[order], strict=True)
        for tip in [f"weight {weight:.3f}<br>mean confidence {signed(response)}"]
    ]
    board.sheet((0, 0, 400, 280), f"<b>Positive bag</b> of {count}, heaviest first").tiles(positives, aspect)
    negatives = [
        Tile(
            patch(internals.frame, pose, 32), style.BACKGROUND, f"{np.hypot(*(pose - internals.pose)[:2]):.0f} px away"
        )
        for pose in poses[count:]
    ]
    title = f"<b>Negative bag</b> of {len(negatives)}, all of one weight"
    board.sheet((0, 284, 400, HEIGHT - 284), title).tiles(negatives, aspect)

    weights = {"type": "bar", "x0": 1, "y": bags.weights[order], "marker": {"color": style.OBJECT}, "hoverinfo": "y"}
    even: Json = {"x": (0.5, count + 0.5), "y": (1 / count,) * 2, "mode": "lines", "hoverinfo": "skip"}
    even["line"] = {"color": style.NEUTRAL, "dash": "dash", "width": 3}
    title = key(("weights", style.OBJECT), ("uniform", style.NEUTRAL))
    board.plot((412, 0, 228, 274), title, weights, even, x={"visible": False}, left=44)

    ours, uniform = bags.selection, relearned[1].selection
    lines = [
        "<b>With uniform weights</b>",
        f"{len(np.setdiff1d(uniform.picks, ours.picks))} of the {len(ours.picks)} features",
    ]
    lines += ["selected would differ.", "", "<b>p(y = 1 | X⁺)</b>"]
    lines += [f"{np.exp(each.terms[0]):.4f} {name}" for name, each in (("weighted", ours), ("uniform", uniform))]
    for position, line in enumerate(lines):
        board.paper.write(416, 294 + 22 * position, line)
    missing = np.full(len(negatives), np.nan)
    weighing = {"response": [*bags.responses, *missing], "weight": [*bags.weights, *missing]}
    weighing["overlap"] = overlap(internals.examples.boxes, truth_at(run, internals.index) or [np.nan] * 4).tolist()
    return board.figure({"positive": internals.examples.positive, **pose_columns(poses), **weighing})


def bags_panel(focus: Focus) -> Panel:
    internals, bags = latest_bags(focus.run, focus.frame)
    return Panel(
        "The result may be a little off, so a whole bag of boxes around it counts as the target, and a box counts "
        "for more (the bar under it) the more of the confidence map it holds.",
        rf"p(y{{=}}1 \mid X^+) = \sum_j w_j \, p(y{{=}}1 \mid x_j) = {np.exp(bags.selection.terms[0]):.3f}, "
        rf"\quad {bags.weights.min():.3f} \le w_j \le {bags.weights.max():.3f}",
        training_bags(focus.run, focus.frame),
        shapes=example_outlines(internals) if internals.index == focus.frame else (),
        note=paused_note(focus, internals),
    )
